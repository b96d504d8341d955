"""What `--safe-to-mutate` still does not allow: paying, and touching the account's own access."""

import re
from urllib.parse import unquote_plus, urlsplit

from agent_test.core.page import Control
from agent_test.core.traffic import Request
from agent_test.core.words import split_words

PAYS = "it pays"
OF_THE_ACCOUNT = "it concerns a password or the account's access"

_PAYING = re.compile(
    r"\b(pay|payments?|payouts?|check ?out|buy|purchase|place (my |the |your )?order|charges?"
    r"|refund|subscribe|upgrade|donate|top ?up|withdraw|(be)?zahlen|kaufen|zahlungspflichtig"
    r"|payer|acheter|pagar|comprar|paga|acquista|betalen|kopen|card number|cvc|cvv|cc \w+|iban)\b"
    r"|支付|付款|購入|оплатить|купить"
)
_SECRETS = re.compile(
    r"\b(passw(or)?d|passwort|kennwort|passphrase|passkeys?|mot de passe|contrase\w+|senha"
    r"|wachtwoord|2 ?fa|mfa|totp|two factor|sso|api (keys?|tokens?)|impersonat\w+|sudo)\b"
    r"|密码|пароль"
)
_ACCESS = re.compile(
    r"\b(user ?name|login|roles?|permissions?|privileges?|admin|superuser|staff|owner(ship)?"
    r"|access|security|sessions?|maintenance|locked|allowlist|whitelist)\b"
)
_OWN_PAGE = re.compile(r"\b(me|my|self|profile|account|security|konto|profil|compte|cuenta)\b")
_PEOPLE_PAGE = re.compile(
    r"\b(users?|members?|team|roles?|groups?|permissions?|staff|auth|iam|benutzer|utilisateurs)\b"
)
_LEAVING = re.compile(
    r"\b(delete|close|deactivate|disable|remove|leave|transfer)( my| this| your| own)?"
    r" (account|organi[sz]ation|workspace|team|ownership)\b"
)
_FIELD = re.compile(r'([\w-]+)"?\s*(?::\s*"?|=|(?:\r?\n){2})([^"&,}\r\n]*)')
_IDENTITY = re.compile(r"\b(user ?name|login|e ?mail)\b")


def _spelled(text: str) -> str:
    return " ".join(split_words(text))


def why_not_label(label: str) -> str | None:
    text = _spelled(label)
    if _PAYING.search(text):
        return PAYS
    return OF_THE_ACCOUNT if _SECRETS.search(text) or _LEAVING.search(text) else None


def why_not_field(field: Control) -> str | None:
    """Whether a form that has this field must not be sent at all."""
    entry = field.entry
    if entry is None or field.gesture != "fill":
        return None
    if entry.type == "password":
        return OF_THE_ACCOUNT
    card = re.search(r"\b(card number|cvc|cvv|cc \w+)\b", _spelled(_words_of(field)))
    return PAYS if card else None


def governs_access(field: Control, *, own_page: bool) -> bool:
    """Whether the field must be left as it is."""
    text = _spelled(_words_of(field))
    return bool(
        _ACCESS.search(text) or _SECRETS.search(text) or (own_page and _IDENTITY.search(text))
    )


def is_own_page(path: str) -> bool:
    """Whether it is about the account that is signed in, as opposed to one of many records."""
    return ":" not in path and _OWN_PAGE.search(_spelled(path)) is not None


def lists_people(path: str) -> bool:
    """Whether the account itself may be among its records."""
    return _PEOPLE_PAGE.search(_spelled(path)) is not None


def names_the_account(text: str, username: str) -> bool:
    pattern = rf"(?<![\w@.]){re.escape(username)}(?![\w@])|\((you|me)\)"
    return bool(username) and re.search(pattern, text, re.IGNORECASE) is not None


def why_not_request(request: Request, operation: str | None, username: str) -> str | None:
    """The last line, for a control whose label gave nothing away and for a model's choices."""
    path = urlsplit(request.url).path
    segments = [each for each in path.split("/") if each and not each.isdigit()]
    name = f"{' '.join(segments[-2:])} {operation or ''}"
    if reason := why_not_label(name):
        return reason
    fields = [
        (_spelled(k), v.strip())
        for k, v in _FIELD.findall(unquote_plus((request.body or "")[:200_000]))
    ]
    given = [(key, value) for key, value in fields if value not in ("", "null", "false")]
    if any(re.search(r"\bpassw(or)?d|\bpassphrase", key) for key, _ in given):
        return OF_THE_ACCOUNT
    if any(re.search(r"\b(card number|cvc|cvv)\b", key) for key, _ in given):
        return PAYS
    of_itself = not re.search(r"\d", path) and is_own_page("/".join(segments[-2:]))
    is_named = bool(username) and any(
        _IDENTITY.search(key) and value.lower() == username.lower() for key, value in given
    )
    if of_itself:
        ends = request.method == "DELETE" or re.search(
            r"\b(delete|close|deactivate)\b", _spelled(name)
        )
        renamed = (
            "@" in username and not is_named and any("mail" in key and "@" in v for key, v in given)
        )
        return OF_THE_ACCOUNT if ends or renamed else None
    is_subject = is_named or (bool(username) and username in unquote_plus(path).split("/")[-2:])
    return OF_THE_ACCOUNT if is_subject and lists_people(name) else None


def _words_of(field: Control) -> str:
    entry = field.entry
    return f"{field.name} {entry.key} {entry.autocomplete}" if entry else field.name
