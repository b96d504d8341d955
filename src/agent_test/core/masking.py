"""Keeps passwords and tokens out of everything that is written or shown."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel

from agent_test.core.spellings import base64_pattern, escaped_pattern
from agent_test.core.words import split_words

MASK = "***"
M = TypeVar("M", bound=BaseModel)

# Other files are found by these.
_REFERENCES = frozenset({"id", "screenshot"})
# A replay needs these whole, so only a secret that cannot be there by chance is masked.
_STRUCTURE = frozenset(
    {"route", "routes", "path", "parent", "examples", "linked_from", "css", "locator", "rule"}
    | {"role", "test_id", "type", "state", "source", "method", "action_result", "tested_at"}
)

_PARAMETER = re.compile(r"(?:(?<=[?&#;])|^)([\w.\[\]%-]{1,60})=([^&#\s\"'<>]+)")
_JSON_FIELD = re.compile(r'"([\w-]{1,60})"\s{0,4}:\s{0,4}"((?:[^"\\]|\\.){1,4096})"')
_SECRET_NAME = re.compile(
    r"(token|password|passwd|pwd|secret|signature|credential|jwt|sessionid|samlresponse"
    r"|(api|access|secret|private|auth|license)key)\d?$|^(pass|otp|totp|sig)$"
)
_PAGING_NAME = re.compile("page|next|continuation|cursor")
_MAYBE_SECRET_NAMES = frozenset({"key", "code", "auth", "session", "sid"})
_TOKENS = re.compile(
    r"(?<![\w-])eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*"
    r"|(?<=\b[Bb]earer )(?=[\w.~+/|-]{0,20}\d|[\w.~+/|-]{20})[\w.~+/|-]{6,}=*"
    r"|(?<=\bBasic )(?=[A-Za-z+/]{0,20}[\d=]|[A-Za-z]{1,20}[A-Z][a-z]{1,9}[A-Z])[\w+/]{8,}=*"
    r"|(?<=://)[^\s/:@]{0,200}:[^\s/@]{1,200}(?=@)"
)
_URL = r"(?:\b(?:https?|wss?)://|(?<![\w<])/)[^\s\"'<>]*"


class Masker:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._secrets: set[str] = set()
        self._anywhere: re.Pattern[str] | None = None
        self._as_words: re.Pattern[str] | None = None
        for secret in secrets:
            self.add(secret)

    def add(self, secret: str) -> None:
        if not secret.strip() or secret in self._secrets:
            return
        self._secrets.add(secret)
        ordered = sorted(self._secrets, key=len, reverse=True)
        forms = [escaped_pattern(each) for each in ordered if not _is_ordinary(each)]
        self._anywhere = re.compile("|".join([*forms, *map(base64_pattern, ordered)]))
        if words := "|".join(escaped_pattern(each) for each in ordered if _is_ordinary(each)):
            self._as_words = re.compile(
                rf"(?<![\w/-])(?<!\w\.)(?P<secret>{words})(?![\w/-]|\.\w)|{_URL}"
            )

    def text(self, text: str) -> str:
        """A password that is an ordinary word is masked where it stands alone, outside URLs."""
        text = self._distinctive(_TOKENS.sub(MASK, text))
        text = _JSON_FIELD.sub(_mask_named, _PARAMETER.sub(_mask_named, text))
        if self._as_words:
            text = self._as_words.sub(lambda found: MASK if found["secret"] else found[0], text)
        return text

    def record(self, model: M) -> M:
        """A masked deep copy."""
        return self._model(model, self.text)

    def _distinctive(self, text: str) -> str:
        return self._anywhere.sub(MASK, text) if self._anywhere else text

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
        return self._value(value, self._distinctive if name in _STRUCTURE else mask)

    def _value(self, value: Any, mask: Callable[[str], str]) -> Any:
        if isinstance(value, str):
            return mask(value)
        if isinstance(value, BaseModel):
            return self._model(value, mask)
        if isinstance(value, dict):
            return {key: self._field(key, item, mask) for key, item in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)(self._value(item, mask) for item in value)
        return value


def _is_ordinary(secret: str) -> bool:
    """Whether pages and URLs are likely to hold it by chance, as they do "admin" and "1234"."""
    return len(secret) <= 3 or bool(re.fullmatch(r"[A-Za-z][a-z]{0,12}|\d{1,6}", secret))


def _is_literal(annotation: object) -> bool:
    return get_origin(annotation) is Literal or any(map(_is_literal, get_args(annotation)))


def names_secret(name: str, value: str) -> bool:
    """Whether a parameter, field or header of this name and value holds a secret."""
    name = "".join(split_words(re.sub("%5[BbDd]", " ", name)))
    if name in _MAYBE_SECRET_NAMES:
        mixed = re.search(r"\d", value) and re.search("[a-z]", value)
        return len(value) >= 20 or bool(mixed and len(value) >= 6)
    return bool(_SECRET_NAME.search(name)) and not _PAGING_NAME.search(name)


def _mask_named(found: re.Match[str]) -> str:
    if not names_secret(found[1], found[2]):
        return found[0]
    text = found.string
    return text[found.start() : found.start(2)] + MASK + text[found.end(2) : found.end()]
