"""Keeps passwords and tokens out of everything that is written or shown."""

import dataclasses
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeVar, get_args, get_origin
from urllib.parse import unquote

from pydantic import BaseModel

from agent_test.model.secrets.detection import (
    FoundSecret,
    is_path_token,
    looks_random,
    names_secret,
    secrets_in,
    secrets_in_header,
)
from agent_test.model.secrets.known import KnownSecrets, Rarity, Secret, rarity_of
from agent_test.model.steps import Step
from agent_test.model.traffic import Request

MASK = "***"
M = TypeVar("M", bound=BaseModel)

# Other files are found by these, or they hold words of our own.
_REFERENCES = frozenset(
    {"id", "former_id", "screenshot", "role", "type", "method", "action_result", "tested_at"}
    | {"same_cause", "also", "causes", "link_marks", "before_picture", "after_picture"}
)
# A replay needs these whole, so a common word is left in them.
_STRUCTURE = frozenset(
    {"route", "routes", "path", "parent", "examples", "linked_from", "css", "locator", "rule"}
    | {"test_id", "state", "source"}
)

_PARAMETER = re.compile(r"(?:(?<=[?&#;])|^)(?P<name>[\w.\[\]%-]{1,60})=(?P<value>[^&#\s\"'<>]+)")
_JSON_FIELD = re.compile(
    r'"(?P<name>[\w-]{1,60})"\s{0,4}:\s{0,4}"(?P<value>(?:[^"\\]|\\.){1,4096})"'
)
_QUOTE = r"(?:\\{0,3}[\"'`]|&quot;|&#(?:x27|0?39|34);)"
_IN_A_VALUE = r"[^\s\"'`,;&<>()\[\]{}\\]"
_WHOLE_VALUE = re.compile(rf"{_IN_A_VALUE}*(?<![.:])")
# A name and the start of its value as logs, dumps and error pages print them, in any syntax.
_LABELLED = re.compile(
    rf"(?:(?<![\w/.\\-])|(?<=\\n))(?=(?P<name>[A-Za-z](?:[\w.-]|(?<=API) ){{1,60}})(?![\w.-])"
    rf"(?:{_QUOTE}?\]? {{0,40}}(?:=>|[:=\t]|</t[dh]>\s{{0,40}}<td[^<>]{{0,80}}>)|{_QUOTE},)"
    rf"[ \t]{{0,40}}\[?b?{_QUOTE}?(?:(?i:bearer|basic|token|jwt|api-?key) )?"
    rf"(?P<value>{_IN_A_VALUE}{{6,100}}))"
)
_COOKIES = re.compile(rf"(?i)(cookie{_QUOTE}? ?(?:=>|[:=\t]) ?{_QUOTE}?)([^\n\"'<]+)")
_TOKENS = re.compile(
    r"(?<![\w-])eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*"
    r"|(?<![\w-])(?:[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abps]-|sk-ant-)[\w-]{16,}"
    r"|(?<=\b[Bb]earer )(?=[\w.~+/|-]{0,20}\d|[\w.~+/|-]{20})[\w.~+/|-]{6,}=*"
    r"|(?<=\bBasic )(?=[A-Za-z+/]{0,20}[\d=]|[A-Za-z]{1,20}[A-Z][a-z]{1,9}[A-Z])[\w+/]{8,}=*"
    r"|(?<=://)[^\s/:@]{0,200}:[^\s/@]{1,200}(?=@)"
)
_URL = re.compile(r"(?:\b(?:https?|wss?)://|(?<![\w<])/)[^\s\"'<>]*")
# An app is often served under its name, which may be its password too: /grafana/.
_HOST_AND_SECTION = re.compile(r"(?:\b(?:https?|wss?)://[^\s/?#]*/?|(?<![\w<*])/)[\w.-]*")
_LONG_SEGMENT = re.compile(r"(?<=/)[\w~%=-][\w.~%=-]{14,}[\w~=-]")
_MAX_BODY_CHARACTERS = 20_000


class Masker:
    """Masks the values that it was given or has learned, and others by their names and shapes."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._known = KnownSecrets()
        for secret in secrets:
            self.add(secret)

    def add(self, secret: str) -> None:
        if secret.strip():
            self._known.add(secret, rarity_of(secret))

    def learn_sent(self, request: Request) -> None:
        """Remembers the credentials in a request, since the app may repeat them."""
        for name, value in request.headers.items():
            self._learn(secrets_in_header(name, value))
        for text in (request.url, (request.body or "")[:_MAX_BODY_CHARACTERS]):
            for found in (*_PARAMETER.finditer(text), *_JSON_FIELD.finditer(text)):
                name, value = found["name"], found["value"]
                # What a step has typed into a form is shorter, or not random.
                if len(value) >= 16 and looks_random(value) and names_secret(name, ""):
                    self._learn(secrets_in(name, value))

    def learn_stored(self, items: Iterable[tuple[str, str]]) -> None:
        """Remembers the credentials among a page's cookies and stored items."""
        for name, value in items:
            self._learn(secrets_in(name, value))

    def _learn(self, secrets: Iterable[FoundSecret]) -> None:
        for value, is_sure in secrets:
            self._known.add(value, Rarity.UNIQUE if is_sure else Rarity.COMMON)

    def text(self, text: str) -> str:
        """Masks the secrets in a text.

        A password that is a common word is masked where it stands alone, outside URLs.
        """
        return self._masked(text, common=True)

    def address(self, text: str) -> str:
        """Masks a URL or selector that must stay usable: a common word is left as it is."""
        return self._masked(text, common=False)

    def record(self, model: M) -> M:
        """Returns a masked deep copy of the model."""
        return self._model(model, self.text)

    def _masked(self, text: str, *, common: bool) -> str:
        for secret in self._known.suspected_in(text := _TOKENS.sub(MASK, text)):
            text = secret.encoded.sub(MASK, text)
            if common or secret.rarity is not Rarity.COMMON:
                text = _without(secret, text)
        for start, end in self._known.cut_short_in(text):
            text = text[:start] + MASK + text[end:]
        text = _JSON_FIELD.sub(_mask_named, _PARAMETER.sub(_mask_named, text))
        text = _COOKIES.sub(_mask_cookies, _mask_labelled(text))
        return _LONG_SEGMENT.sub(_mask_segment, text)

    def _model(self, model: M, mask: Callable[[str], str]) -> M:
        fields = type(model).model_fields
        changes = {
            name: self._field(name, value, mask)
            for name, value in model
            if name not in fields or not _is_literal(fields[name].annotation)
        }
        return model.model_copy(update=changes)

    def _field(self, name: object, value: Any, mask: Callable[[str], str]) -> Any:
        if name in _REFERENCES:
            return self._value(value, str)
        return self._value(value, self.address if name in _STRUCTURE else mask)

    def _value(self, value: Any, mask: Callable[[str], str]) -> Any:
        if isinstance(value, str):
            return mask(value)
        if isinstance(value, BaseModel):
            return self._model(value, mask)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            names = (each.name for each in dataclasses.fields(value) if not _is_literal(each.type))
            changes = {name: self._field(name, getattr(value, name), mask) for name in names}
            return dataclasses.replace(value, **changes)
        if isinstance(value, tuple) and hasattr(value, "_make"):  # a named tuple
            return value._make(self._value(item, mask) for item in value)
        if isinstance(value, dict):
            return {key: self._field(key, item, mask) for key, item in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)(self._value(item, mask) for item in value)
        return value


def loads_masked_path(steps: Iterable[Step]) -> bool:
    """Whether stored steps go to an address that cannot be loaded without the token in its path."""
    return any(
        step.action == "navigate" and MASK in step.target.partition("?")[0] for step in steps
    )


def _is_literal(annotation: object) -> bool:
    return get_origin(annotation) is Literal or any(map(_is_literal, get_args(annotation)))


def _without(secret: Secret, text: str) -> str:
    if secret.rarity is Rarity.UNIQUE or not secret.plain.search(text):
        return secret.plain.sub(MASK, text)
    exempt = _HOST_AND_SECTION if secret.rarity is Rarity.WORD else _URL
    either = re.compile(f"(?P<secret>{secret.plain.pattern})|{exempt.pattern}")
    return either.sub(lambda found: MASK if found["secret"] else found[0], text)


def _mask_named(found: re.Match[str]) -> str:
    if not names_secret(found["name"], found["value"]):
        return found[0]
    text, (start, end) = found.string, found.span("value")
    return text[found.start() : start] + MASK + text[end : found.end()]


def _mask_labelled(text: str) -> str:
    """Masks the values that follow a secret's name, as in `token: abc123`.

    Prose has such labels too, as in "Invalid token: expired", so a word is no secret here.
    """
    parts, done = [], 0
    for found in _LABELLED.finditer(text):
        name, value, start = found["name"], found["value"], found.start("value")
        # With no value given, a bare "key" or "code" is no secret: those name records and errors.
        if start < done or not names_secret(name, "") or value.startswith(MASK):
            continue
        if re.search(r"\d|[A-Za-z]{20}", value) and (whole := _WHOLE_VALUE.match(text, start)):
            parts += [text[done:start], MASK]
            done = whole.end()
    return "".join(parts) + text[done:]


def _mask_cookies(found: re.Match[str]) -> str:
    def mask(pair: re.Match[str]) -> str:
        return f"={MASK}" if looks_random(pair[0]) else pair[0]

    return found[1] + re.sub(r"=[^\s;,]+", mask, found[2])


def _mask_segment(found: re.Match[str]) -> str:
    lead = re.split(r"[\s\"'(=]", found.string[max(0, found.start() - 200) : found.start()])[-1]
    if lead.endswith("//"):  # it is a host
        return found[0]
    before = [unquote(each) for each in re.sub(r".*//[^/]*", "", lead).split("/") if each]
    return MASK if is_path_token(before, found[0]) else found[0]


def without_secrets(url: str) -> str:
    """Returns the URL as it may be stored: without its query, if that holds a token."""
    mask = Masker().text
    return url if mask(url) == url else mask(re.split("[?#]", url)[0])
