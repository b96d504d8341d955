"""Recognises a sign-in page, and the fields on it."""

import re
from dataclasses import dataclass

from agent_test.core import words
from agent_test.core.page import Control, Snapshot
from agent_test.core.patterns import route_path

_SIGN_IN_PATH = re.compile(
    r"/(log[-_]?[io]n|sign[-_]?in|sso|oauth2?|authorize|select-identity|sessions?/new)(\.\w+)?(/|$)",
    re.IGNORECASE,
)
_USER = re.compile(r"user|e-?mail|login|account|identi|benutzer|usuario|utilisateur", re.IGNORECASE)
_CODE = re.compile(r"one-time|otp|2fa|mfa|code|digit|authenticator|token", re.IGNORECASE)
_OTHER_WAY = re.compile(r"\b(with|via|sso|google|github|microsoft|apple|passkey)\b", re.IGNORECASE)
_SMALL_PAGE = 25  # controls


@dataclass(frozen=True)
class LoginForm:
    user: Control | None
    password: Control | None
    code: list[Control]  # one box, or one for each digit
    submit: Control | None


def is_sign_in_path(url: str) -> bool:
    return _SIGN_IN_PATH.search(route_path(url)) is not None


def read_form(page: Snapshot) -> LoginForm:
    fields = [c for c in page.controls if c.gesture == "fill" and c.entry and not c.disabled]
    password = next(filter(_is_password, fields), None)
    if password:
        fields = [each for each in fields if each.form == password.form]
    texts = [each for each in fields if not _is_password(each) and each.role != "searchbox"]
    code = [each for each in fields if _CODE.search(_said(each)) or _takes_one_digit(each)]
    user = next((each for each in texts if _USER.search(_said(each))), None)
    if password and not user:
        user = next((each for each in texts if each not in code), None)
    anchor = password or user or next(iter(code), None)
    return LoginForm(user, password, [c for c in code if c is not user], _submit(page, anchor))


def is_wall(page: Snapshot) -> bool:
    """Whether the page asks for a sign-in and offers little else."""
    fields = [each for each in page.controls if each.gesture == "fill"]
    passwords = list(filter(_is_password, fields))
    if len(passwords) > 1 or len(fields) > 4:
        return False
    titled = any(map(words.signs_in, page.headings[:2]))
    addressed = is_sign_in_path(page.url)
    small = len(page.controls) < _SMALL_PAGE
    if passwords:
        form = read_form(page)
        asks = titled or (form.submit is not None and words.signs_in(form.submit.name))
        bare = len(page.controls) < 8 and form.user is not None
        return addressed or bare or (asks and (small or not passwords[0].shared))
    if not (small and (titled or addressed)) or page.info.row_count:
        return False
    return read_form(page).user is not None or way_in(page) is not None


def way_in(page: Snapshot) -> Control | None:
    """The link or button that leads to the sign-in form."""
    ways = [
        each
        for each in page.controls
        if each.gesture == "click"
        and (words.signs_in(each.name) or (each.href and is_sign_in_path(each.href)))
    ]
    return min(ways, key=lambda each: bool(_OTHER_WAY.search(each.name)), default=None)


def _submit(page: Snapshot, anchor: Control | None) -> Control | None:
    if anchor is None:
        return None
    buttons = [
        each
        for each in page.controls[page.controls.index(anchor) :]
        if each.gesture == "click" and each.form == anchor.form and not each.href
        if each.role in ("button", "generic") and not _OTHER_WAY.search(each.name)
    ]
    named = (each for each in buttons if words.signs_in(each.name) or words.advances(each.name))
    return next(named, None) or next((each for each in buttons if each.submits and each.name), None)


def _is_password(control: Control) -> bool:
    return control.entry is not None and control.entry.type == "password"


def _takes_one_digit(control: Control) -> bool:
    return control.entry is not None and control.entry.max_length == 1


def _said(control: Control) -> str:
    entry = control.entry
    assert entry is not None
    return " ".join((control.name, entry.key, entry.type, entry.autocomplete, entry.placeholder))
