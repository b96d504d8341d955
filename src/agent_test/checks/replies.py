"""Reads the app's own explanation out of an error reply."""

import html
import re
from http import HTTPStatus

from agent_test.model.text import read_page_json

_MARKUP = re.compile(r"<(script|style|head|nav|header|footer)\b.*?</\1>|<[^>]*>", re.DOTALL | re.I)
_STOCK_PHRASES = (
    *(status.phrase for status in HTTPStatus),
    "an unexpected error occurred on this server",
    "something went wrong, please try again later",
)
_STOCK_WORDS = frozenset(re.findall(r"\w+", " ".join(_STOCK_PHRASES).lower())) | {"a", "the"}


def explanation(body: str) -> str:
    try:
        text = _message_in(read_page_json(body))
    except (ValueError, RecursionError):
        # A reply that was cut short is no JSON any more, but its message comes early.
        cut = re.match(r'\s*[{\[].*?"message"\s*:\s*"((?:[^"\\]|\\.)*)', body, re.DOTALL)
        text = cut[1] if cut else html.unescape(_MARKUP.sub(" ", body))
    return " ".join(text.split())[:300]


def is_specific(text: str) -> bool:
    """Whether it says more than "Internal Server Error" does."""
    return len(set(re.findall(r"[^\W\d]+", text.lower())) - _STOCK_WORDS) >= 2


def _message_in(value: object) -> str:
    if isinstance(value, list):
        return _message_in(value[0]) if value else ""
    if isinstance(value, dict):
        keys = ("message", "detail", "errors", "error", "title")
        return next(filter(None, (_message_in(value.get(key)) for key in keys)), "")
    return value if isinstance(value, str) else ""
