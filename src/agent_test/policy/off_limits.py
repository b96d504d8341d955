"""What `--safe-to-mutate` still does not allow: paying, and touching the account's own access."""

import re
from urllib.parse import unquote_plus, urlsplit

from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import route_path
from agent_test.model.text import split_words
from agent_test.model.traffic import Request
from agent_test.policy.url_parts import may_be_id

PAYS = "it pays"
OF_THE_ACCOUNT = "it concerns a password or the account's access"

_PAYING = re.compile(
    r"\b(pay|payments?|payouts?|buy|purchase|place (my |the |your )?order|charges?"
    r"|refund|subscribe|upgrade|donate|top ?up|withdraw|(be)?zahlen|kaufen|zahlungspflichtig"
    r"|payer|acheter|pagar|comprar|paga|acquista|betalen|kopen|card number|cvc|cvv|cc \w+|iban)\b"
    r"|支付|付款|購入|оплатить|купить"
)
# Books, tools and guests are checked out too, so this pays only where there is a price.
_CHECKOUT = re.compile(r"\bcheck ?out\b")
_PRICE = re.compile(
    r"[$€£¥₹₽₩]|\d ?(kr|zł|kč)\b|\b(usd|eur|gbp|chf|[ac][ua]d|cart|basket|bag|(sub)?total|price\w*"
    r"|billing|plans?)\b",
    re.IGNORECASE,
)
_PAYMENT_PAGE = re.compile(r"\b(pay|payment|kasse|upgrade)\b")
_CARD_FIELD = re.compile(r"\b(card (number|token)|cvc|cvv|payment (method|intent|token)|stripe)\b")
_SECRETS = re.compile(
    r"\b(passw(or)?d|passwort|kennwort|passphrase|passkeys?|mot de passe|contrase\w+|senha"
    r"|wachtwoord|2 ?fa|mfa|totp|two factor|sso|api (keys?|tokens?)|impersonat\w+|sudo)\b"
    r"|密码|пароль"
)
_ACCESS = re.compile(
    r"\b(user ?name|login|roles?|permissions?|privileges?|admin|superuser|staff|owner(ship)?"
    r"|access|security|sessions?|maintenance|locked|allowlist|whitelist)\b"
)
_OWN_PAGE = re.compile(
    r"\b(me|my|self|user|profile|account|security|settings|preferences"
    r"|konto|profil|compte|cuenta)\b"
)
_PEOPLE_PAGE = re.compile(
    r"\b(users?|members?|team|roles?|groups?|permissions?|staff|auth|iam|benutzer|utilisateurs)\b"
)
_LEAVING = re.compile(
    r"\b(delete|close|deactivate|disable|remove|leave|transfer)( my| this| your| own)?"
    r" (account|profile|organi[sz]ation|workspace|team|ownership)\b"
)
_FIELD = re.compile(r'([\w-]+)"?\s*(?::\s*"?|=|(?:\r?\n){2})([^"&,}\r\n]*)')
_IDENTITY = re.compile(r"\b(user ?name|login|e ?mail)\b")


def _normalized(text: str) -> str:
    return " ".join(split_words(text))


def shows_a_price(page: Snapshot) -> bool:
    return _PRICE.search(f"{page.text} {page.contents.text}") is not None


def why_not_label(label: str, *, priced: bool = True) -> str | None:
    """Returns why a control with this label must not be used, or None.

    `priced` is false if none of the pages that led to it has shown a price.
    """
    text = _normalized(label)
    if _PAYING.search(text) or (priced and _CHECKOUT.search(text)):
        return PAYS
    return OF_THE_ACCOUNT if _SECRETS.search(text) or _LEAVING.search(text) else None


def why_not_field(field: Control) -> str | None:
    """Returns why a form with this field must not be submitted at all, or None."""
    entry = field.entry
    if entry is None or field.gesture != "fill":
        return None
    if entry.type == "password":
        return OF_THE_ACCOUNT
    card = re.search(r"\b(card number|cvc|cvv|cc \w+)\b", _normalized(_words_of(field)))
    return PAYS if card else None


def governs_access(field: Control, *, own_page: bool) -> bool:
    """Whether the field decides who can sign in or what they may do, and so must not change."""
    text = _normalized(_words_of(field))
    return bool(
        _ACCESS.search(text) or _SECRETS.search(text) or (own_page and _IDENTITY.search(text))
    )


def is_own_page(path: str) -> bool:
    """Whether it is about the account that is signed in, as opposed to one of many records."""
    name = _normalized(path)
    # /admin/auth/user/ and /settings/users list many, where /user and /settings are one's own.
    lists_many = lists_people(re.sub(r"^((api|v ?\d+|update|edit) )*user\b", "", name))
    return ":" not in path and _OWN_PAGE.search(name) is not None and not lists_many


def lists_people(path: str) -> bool:
    """Whether the page lists users, among whom the signed-in account may be."""
    return _PEOPLE_PAGE.search(_normalized(path)) is not None


def names_the_account(text: str, username: str) -> bool:
    pattern = rf"(?<![\w@.]){re.escape(username)}(?![\w@])|\((you|me)\)"
    return bool(username) and re.search(pattern, text, re.IGNORECASE) is not None


def why_not_control(control: Control, page: Snapshot, *, priced: bool = True) -> str | None:
    """Returns why a control must not be used, by its label, dialog, form and page; or None."""
    path = _normalized(route_path(page.url))
    if _PAYMENT_PAGE.search(path) or (priced and _CHECKOUT.search(path)):
        return PAYS
    fields = (each for each in page.controls if each.form == control.form != 0)
    by_label = (why_not_label(each, priced=priced) for each in (control.name, control.dialog or ""))
    return next(filter(None, (*by_label, *map(why_not_field, fields))), None)


def why_not_request(
    request: Request, operation: str | None, username: str, *, priced: bool = True
) -> str | None:
    """Returns why a write must stay stopped, or None.

    It is the last defence, for a control whose label gave nothing away and for a model's choices.
    """
    path = unquote_plus(urlsplit(request.url).path)
    segments = [each for each in path.split("/") if each]
    name = _normalized(f"{path} {operation or ''}")
    if reason := why_not_label(name, priced=priced):
        return reason
    fields = _FIELD.findall(unquote_plus((request.body or "")[:200_000]))
    given = [
        (_normalized(k), v.strip()) for k, v in fields if v.strip() not in ("", "null", "false")
    ]
    if re.search(r"\bsubscriptions?\b", name) or any(_CARD_FIELD.search(key) for key, _ in given):
        return PAYS
    if any(re.search(r"\bpassw(or)?d|\bpassphrase", key) for key, _ in given):
        return OF_THE_ACCOUNT
    identities = [value.lower() for key, value in given if _IDENTITY.search(key)]
    is_named = bool(username) and username.lower() in (*identities, *segments[-2:])
    if any(map(may_be_id, segments)) or not is_own_page(
        " ".join([*segments[-2:], operation or ""])
    ):
        return OF_THE_ACCOUNT if is_named and lists_people(name) else None
    ends = request.method == "DELETE" or re.search(r"\b(delete|close|deactivate)\b", name)
    # An address and a user name are told apart by the @, as a form may send both.
    renames = not is_named and any(("@" in each) == ("@" in username) for each in identities)
    regrades = any(re.fullmatch(r"roles?|permissions?|is (admin|active)", key) for key, _ in given)
    return OF_THE_ACCOUNT if ends or renames or regrades else None


def _words_of(field: Control) -> str:
    entry = field.entry
    return f"{field.name} {entry.key} {entry.autocomplete}" if entry else field.name
