"""Recognises a sign-in page, and the fields on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import route_path
from agent_test.policy import lexicon

_SIGN_IN_PATH = re.compile(
    r"/(log[-_]?[io]n|sign[-_]?in|sso|oauth2?|authorize|select-identity|sessions?/new)(\.\w+)?(/|$)",
    re.IGNORECASE,
)
_IN_OTHER_LANGUAGES = re.compile(
    r"/(anmelden|einloggen|connexion|se-connecter|iniciar-ses(ion|sao)|entrar|accedi|inloggen"
    r"|logowanie|giris)(\.\w+)?/?$",
    re.IGNORECASE,
)
# A heading names the act with a noun, where a button has a verb.
_SIGN_IN_NOUN = re.compile(
    r"\W*(anmeldung|authenti[cf]\w+tion|identification|inicio de sesión|acceso|acesso|accesso"
    r"|logowanie|авторизация|welcome back)\W*$",
    re.IGNORECASE,
)
_ACCOUNT_NAME = re.compile(
    r"user ?(name|id)|login|benutzer|kennung|usuario|utilisateur|identifiant", re.IGNORECASE
)
_SIGN_IN_SETTINGS = re.compile(
    r"/(settings|preferences|config(uration)?|integrations)/|/(admin|security)/(sso|oauth2?)/?$",
    re.IGNORECASE,
)
_ACKNOWLEDGES = re.compile(
    r"\b(reject|decline|necessary|essential|ablehnen|refuser|rechazar)\b"
    r"|(?P<agrees>\b(accept\w*|agree|allow|got it|ok|akzeptieren|aceptar)\b)",
    re.IGNORECASE,
)
_USER = re.compile(r"user|e-?mail|login|account|identi|benutzer|usuario|utilisateur", re.IGNORECASE)
_CODE = re.compile(r"code|digit|token|pin\b", re.IGNORECASE)
_SECOND_FACTOR = re.compile(
    r"one.time|(?<![a-z])t?otp|2fa|mfa|authenticator|(two|2|second|multi).?(factor|step)"
    r"|(verification|authentication|security|log.?in|\d.digit).?code",
    re.IGNORECASE,
)
_VERIFYING = re.compile(r"verif|authenticat|challenge|enter (the|your) code", re.IGNORECASE)
_NOT_SIGNING_IN = re.compile(
    r"\b(save|update|change|add|create|connect|invite|register|sign ?up|forgot|reset|resend)\b",
    re.IGNORECASE,
)
_ASKS_A_PROVIDER = re.compile(r"[?&](client_id|redirect_uri|SAMLRequest|service)=")
_OTHER_METHOD = re.compile(
    r"\b(with|via|sso|google|github|microsoft|apple|passkey)\b", re.IGNORECASE
)
_CONSENT = re.compile(
    r"consent|authori[sz]|grant access|(wants|would like) (to )?access|permissions? requested",
    re.IGNORECASE,
)
_CONSENTS = re.compile(
    r"(yes\W*)?(allow|accept|authori[sz]e|approve|grant|continue|yes)( access| app\w*)?",
    re.IGNORECASE,
)
_BUTTONS = ("button", "generic")
_SMALL_PAGE = 25  # controls
_FEW_WORDS = 300  # characters


@dataclass(frozen=True)
class LoginForm:
    """The controls of a sign-in form, as far as one page shows them."""

    user: Control | None
    password: Control | None
    code: list[Control]  # one box, or one for each digit
    submit: Control | None

    @property
    def signature(self) -> tuple[str, ...] | None:
        """Tells this form from others, on whichever page it is shown."""
        if not (self.password and self.password.entry):
            return None
        parts = filter(None, (self.user, self.password, self.submit))
        return self.password.entry.key, *(each.name for each in parts)


class SignInLikelihood(IntEnum):
    """How much a form is like a sign-in, as opposed to a sign-up or a page of settings."""

    NONE = 0
    POSSIBLE = 1  # it asks for more than a user and a password
    LIKELY = 2
    CERTAIN = 3


def is_sign_in_path(url: str) -> bool:
    path = route_path(url)
    named = _SIGN_IN_PATH.search(path) or _IN_OTHER_LANGUAGES.search(path)
    return named is not None and not _SIGN_IN_SETTINGS.search(path)


def is_sign_in_address(url: str) -> bool:
    """Whether the URL is the app's own sign-in page, or an identity provider's."""
    return is_sign_in_path(url) or _ASKS_A_PROVIDER.search(url) is not None


def read_form(page: Snapshot, taken: Sequence[Control] = ()) -> LoginForm:
    """Finds the sign-in form's controls. The fields in `taken` are for something else."""
    fields = [each for each in _fields(page) if each not in taken]
    password = _password(page, fields)
    if password:
        fields = [each for each in fields if each.form == password.form]
    texts = [each for each in fields if not _is_password(each) and each.role != "searchbox"]
    code = _code_boxes(page, fields)
    texts = [each for each in texts if each not in code]
    if password:  # the nearest before it, as a company or a server may be asked for first
        texts = [each for each in texts if fields.index(each) < fields.index(password)][::-1]
    user = next(filter(_is_for_the_user, texts), None)
    user = user or next((each for each in texts if _USER.search(_description(each))), None)
    if password and not user:
        user = next(iter(texts), None)
    if password in code:
        password = None
    anchor = password or next(iter(code), None) or user
    return LoginForm(user, password, code, _submit(page, anchor))


def sign_in_likelihood(page: Snapshot) -> SignInLikelihood:
    """Rates a signed-out page's form by its markup, whatever its language."""
    form = read_form(page)
    password = form.password
    if not (password and password.entry):
        return SignInLikelihood.NONE
    if form.submit and lexicon.signs_in(form.submit.name):
        return SignInLikelihood.CERTAIN
    own = [c for c in page.controls if (c.form, c.shared) == (password.form, password.shared)]
    typed = [each for each in own if each in _fields(page) and each.role != "searchbox"]
    sets_one = "new-password" in password.entry.autocomplete or bool(password.entry.value)
    does_else = not form.submit and bool(_buttons(page, password))
    if not form.user or len(typed) > 3 or sets_one or does_else:
        return SignInLikelihood.NONE
    if "current-password" in password.entry.autocomplete or is_sign_in_address(page.url):
        return SignInLikelihood.CERTAIN
    entries = [each.entry for each in own if each.entry and each is not password]
    if any(each.value and each.type in ("text", "email", "url") for each in entries):
        return SignInLikelihood.NONE  # settings show what they hold
    wants_consent = any(each.type == "checkbox" and each.required for each in entries)
    asks_more = len(typed) > 2 or wants_consent or password.entry.min_length > 0
    return SignInLikelihood.POSSIBLE if asks_more else SignInLikelihood.LIKELY


def is_sign_in_page(page: Snapshot) -> bool:
    """Whether the page asks for a sign-in and offers little else."""
    titled = any(map(lexicon.signs_in, page.headings[:2])) or _asks_only_who(page)
    addressed = is_sign_in_path(page.url)
    if not (titled or addressed or any(map(_is_password, page.controls))) or offers_sign_out(page):
        return False
    form = read_form(page)
    small = len(page.controls) < _SMALL_PAGE
    if password := form.password:
        if sum(each.form == password.form for each in _fields(page)) > 4:
            return False
        label = form.submit.name if form.submit else ""
        if titled or lexicon.signs_in(label):
            return addressed or small or not password.shared
        # Settings have password fields too, and their buttons say so.
        if not form.submit and _buttons(page, password):
            return False
        return addressed or (len(page.controls) < 8 and form.user is not None)
    if not (small and (titled or addressed)) or page.info.row_count or len(_fields(page)) > 4:
        return False
    return form.user is not None or sign_in_link(page) is not None


def _asks_only_who(page: Snapshot) -> bool:
    """Whether the page is a sign-in's first step: one field for the account, and little else."""
    fields = _fields(page)
    if len(fields) != 1 or len(page.controls) >= 8 or fields[0].role == "searchbox":
        return False
    description = _description(fields[0])
    titled = any(map(_SIGN_IN_NOUN.match, page.headings[:2]))
    return bool(
        _USER.search(description)
        if titled
        else _ACCOUNT_NAME.search(description) and _is_alone(page)
    )


def _is_alone(page: Snapshot) -> bool:
    return not any(control.shared for control in page.controls) and len(page.controls) <= 4


def offers_sign_out(page: Snapshot) -> bool:
    return any(each.gesture == "click" and lexicon.signs_out(each.name) for each in page.controls)


def asks_for_code(page: Snapshot) -> bool:
    """Whether the page is the step of a sign-in that wants a one-time code."""
    code = read_form(page).code
    in_dialog = any(each.dialog is not None for each in code)
    return bool(code) and (in_dialog or len(page.controls) < _SMALL_PAGE + len(code))


def boxes_like_a_code(page: Snapshot) -> list[Control]:
    """The fields of a page that asks only for six digits, whatever it calls them."""
    fields = _fields(page)
    if len(page.controls) >= 8 + len(fields) or _has_menu(page) or page.info.row_count:
        return []
    if len(fields) == 6 and len({each.shape for each in fields}) == 1:
        return fields
    entry = fields[0].entry if len(fields) == 1 else None
    return fields if entry and (entry.max_length == 6 or entry.inputmode == "numeric") else []


def lone_field(page: Snapshot) -> Control | None:
    """The text field of a page that has nothing else to fill in, and little else to use."""
    fields = _fields(page)
    if len(fields) != 1 or len(page.controls) >= 8 or _has_menu(page) or page.info.row_count:
        return None
    [field] = fields
    is_text = field.entry is not None and field.entry.type in ("text", "email", "tel")
    return field if is_text and field.role == "textbox" and not field.shared else None


def is_dead_end(page: Snapshot) -> bool:
    """Whether it has only a message, or a form for a new password or a code, and no links."""
    code = boxes_like_a_code(page)
    left = [
        each
        for each in page.controls
        if not (each.submits or _is_password(each) or each in code or lexicon.signs_out(each.name))
        if not (each.href and route_path(each.href) in ("/", route_path(page.url)))
    ]
    return not left and 0 < page.text_length < 2 * _FEW_WORDS and not page.info.row_count


def plain_buttons(page: Snapshot, field: Control) -> list[Control]:
    """Returns the first few buttons after `field` that might submit it, whatever their labels."""
    refs = [each.ref for each in page.controls]
    later = page.controls[refs.index(field.ref) :] if field.ref in refs else []
    return [
        each
        for each in later
        if each.gesture == "click" and (each.form, each.shared) == (field.form, field.shared)
        if each.role in (*_BUTTONS, "link") and not (each.href or each.disabled) and each.on is None
        if not (_NOT_SIGNING_IN.search(each.name) or _OTHER_METHOD.search(each.name))
        if not lexicon.dismisses(each.name)
    ][:3]


def sign_in_link(page: Snapshot) -> Control | None:
    """The link or button that leads to the sign-in form."""
    links = [
        each
        for each in page.controls
        if each.gesture == "click"
        and (lexicon.signs_in(each.name) or (each.href and is_sign_in_path(each.href)))
    ]
    return min(links, key=lambda each: bool(_OTHER_METHOD.search(each.name)), default=None)


def continue_button(page: Snapshot) -> Control | None:
    """Returns the only button, such as "Continue", of a page with no content. Sign-out aside."""
    own = [each for each in page.controls if not each.shared and not lexicon.signs_out(each.name)]
    bare = len(page.controls) < 8 and page.text_length < _FEW_WORDS and not _fields(page)
    buttons = [each for each in own if each.gesture == "click" and not each.href] or own
    return buttons[0] if bare and len(buttons) == 1 and not _has_menu(page) else None


def _has_menu(page: Snapshot) -> bool:
    return sum(bool(each.shared and each.href) for each in page.controls) > 2


def banner_button(page: Snapshot) -> Control | None:
    """The button that clears a cookie notice or the like off the page; one that declines first."""
    buttons = [c for c in page.controls if c.floating and c.gesture == "click" and not c.href]
    closers = [c for c in buttons if lexicon.dismisses(c.name)]
    answers = [(c, found) for c in buttons if (found := _ACKNOWLEDGES.search(c.name))]
    answers.sort(key=lambda answer: answer[1]["agrees"] is not None)
    return next(iter(closers + [control for control, _ in answers]), None)


def consent_button(page: Snapshot) -> Control | None:
    """The button by which a provider's page lets the app know who has signed in."""
    about = " ".join((route_path(page.url), *page.headings[:2]))
    if not _CONSENT.search(about) or _fields(page) or len(page.controls) >= _SMALL_PAGE:
        return None
    buttons = (c for c in page.controls if c.gesture == "click" and not c.href and not c.floating)
    return next((each for each in buttons if _CONSENTS.fullmatch(each.name.strip())), None)


def _fields(page: Snapshot) -> list[Control]:
    return [c for c in page.controls if c.gesture == "fill" and c.entry and not c.disabled]


def _password(page: Snapshot, fields: list[Control]) -> Control | None:
    """Returns the password field of the sign-in form.

    A form with two of them sets a password; beside the sign-in there may be a sign-up.
    """
    passwords = list(filter(_is_password, fields))
    lone = [each for each in passwords if sum(each.form == p.form for p in passwords) == 1]
    named = (each for each in lone if any(lexicon.signs_in(b.name) for b in _buttons(page, each)))
    return next(named, None) or next(iter(lone), None)


def _code_boxes(page: Snapshot, fields: list[Control]) -> list[Control]:
    """Returns the fields for a one-time code, and not those for a postal or a voucher code."""
    if len(digits := list(filter(_takes_one_digit, fields))) >= 4:
        return digits
    if named := [each for each in fields if _SECOND_FACTOR.search(_description(each))]:
        alike = [each for each in fields if each.shape == named[0].shape]
        return alike if len(alike) >= 6 else named[:1]
    about = " ".join((route_path(page.url), *page.headings[:3]))
    if any(map(_is_password, fields)):
        return []
    if _SECOND_FACTOR.search(about) or _VERIFYING.search(about):
        others = [each for each in fields if each.role != "searchbox"]
        if len(others) == 6:
            return others
    elif not is_sign_in_path(page.url):
        return []
    return [each for each in fields if _CODE.search(_description(each))][:1]


def _buttons(page: Snapshot, anchor: Control) -> list[Control]:
    """Returns the buttons that may submit the form that `anchor` is in."""
    return [
        each
        for each in page.controls[page.controls.index(anchor) :]
        if each.gesture == "click" and each.form == anchor.form and each.role in _BUTTONS
        if not each.href and not _OTHER_METHOD.search(each.name)
        if lexicon.signs_in(each.name)
        or lexicon.advances(each.name)
        or (each.submits and each.name)
    ]


def _submit(page: Snapshot, anchor: Control | None) -> Control | None:
    def fitness(button: Control) -> tuple[bool, ...]:
        return lexicon.signs_in(button.name), lexicon.advances(button.name), button.submits

    buttons = _buttons(page, anchor) if anchor else []
    fitting = (b for b in buttons if lexicon.signs_in(b.name) or not _NOT_SIGNING_IN.search(b.name))
    return max(fitting, key=fitness, default=None)


def _is_password(control: Control) -> bool:
    return control.entry is not None and control.entry.type == "password"


def _is_for_the_user(control: Control) -> bool:
    entry = control.entry
    return entry is not None and (entry.type == "email" or "username" in entry.autocomplete)


def _takes_one_digit(control: Control) -> bool:
    return control.entry is not None and control.entry.max_length == 1


def _description(control: Control) -> str:
    entry = control.entry
    assert entry is not None
    return " ".join((control.name, entry.key, entry.type, entry.autocomplete, entry.placeholder))
