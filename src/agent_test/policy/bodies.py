"""Reads a request's body, and finds the writes that it asks for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl

from agent_test.model.text import read_page_json
from agent_test.policy.lexicon import names
from agent_test.policy.lexicon.names import word_set, words_of

ACTION_KEYS = word_set(
    "action act do op operation cmd command task mode method func function fn intent subaction"
    " aktion accion acción acao ação azione actie akcja"
)
UNKNOWN = object()

_SQL_WRITE = (
    r"insert\s+(or\s+\w+\s+)?into\s|update\s+\S+\s+set\s|delete\s+from\s|(merge|replace)\s+into\s"
    r"|(drop|alter|create|truncate)\s+(table|database|schema|index|view|user)\s"
)
_CHANGES = re.compile(rf"(^|;)\s{{0,80}}({_SQL_WRITE})", re.I)
_STATEMENT = re.compile(
    rf"{_SQL_WRITE}|\bselect\s.{{1,2000}}?\sfrom\s|^\s*select\s+[\w.]+\(|^\s*(call|exec)\s+[\w.]+\("
    r"|^\s*(match|create|merge)\s*\(|\.(insert|update|delete|drop|remove)\w*\("
    r"|^\s*(mutation\b[^{]{0,200}|(insert|delete)\s+(data|where)\s*)\{",
    re.I | re.S,
)
_SELECT = re.compile(r"\s*(select|with)\s[^;]*\bfrom\s[^;]*;?\s*", re.I)
_CHANGING_CLAUSE = re.compile(r"\b(into|insert|update|delete|merge|for\s+share)\b", re.I)
# Any other function may be the app's own, and may write.
_PURE_SQL = word_set(
    """select from where and or not in on as by over filter exists join using with values count sum
    avg min max round abs floor coalesce nullif cast lower upper length concat now date date_trunc
    to_char extract row_number rank time_bucket"""
)
_PART = re.compile(r'; name="([^"]*)"(; filename)?[^\r\n]*\r\n(?:[^\r\n]+\r\n)*\r\n(.*)\r\n', re.S)


def parse_json(text: str) -> Any:
    try:
        return read_page_json(text)
    except (ValueError, RecursionError):
        return UNKNOWN


def parse_body(body: str | None, headers: Mapping[str, str], *, without_files: bool = False) -> Any:
    """Parses a body: JSON as it is, a form as a dict, no body as `{}`, all else as `UNKNOWN`."""
    if body is None:
        return UNKNOWN
    if not body.strip():
        return {}
    # Clients send JSON under other types, to spare themselves a preflight.
    if (data := parse_json(body)) is not UNKNOWN:
        return {} if data is None else data
    kind = headers.get("content-type", "")
    if "ndjson" in kind:
        lines = [parse_json(line) for line in body.splitlines() if line.strip()]
        return UNKNOWN if UNKNOWN in lines else lines
    if kind.lower().startswith("application/graphql"):
        return {"query": body}
    if boundary := re.search(r'boundary="?([^";]+)', kind):
        parts = [found for part in body.split(f"--{boundary[1]}") if (found := _PART.search(part))]
        parts = [part for part in parts if not (without_files and part[2])]
        if not parts or any(part[2] for part in parts):
            return UNKNOWN
        return {part[1]: part[3] for part in parts}
    if is_plain_select(body):
        return {"sql": body}
    if "urlencoded" in kind or re.fullmatch(r"[\w.%\[\]-]+=\S*", body):
        return dict(parse_qsl(body, keep_blank_values=True))
    return UNKNOWN


def keys_of(data: Any) -> set[str]:
    """The top-level keys, in lower case and without separators."""
    return {"".join(words_of(key)) for key in data} if isinstance(data, dict) else set()


def changes_by_sql(text: str) -> bool:
    return _CHANGES.search(text) is not None


def is_plain_select(text: str) -> bool:
    """Whether it is one SELECT that stores nothing, and calls only built-ins and macros."""
    if len(text) > 20_000 or not _SELECT.fullmatch(text) or _CHANGING_CLAUSE.search(text):
        return False
    called = re.findall(r'(?<![\w$."`])([\w$."`]+)\s*\(', text.lower())
    return all(name in _PURE_SQL or name.startswith("$__") for name in called)


def holds_text(data: Any, texts: Sequence[str]) -> bool:
    strings = (value for _, _, value in _entries(data) if isinstance(value, str)) if texts else ()
    return any(text in value for value in strings for text in texts)


def short_texts(data: Any) -> list[str]:
    """Returns the keys and the one-word values, any of which may name what a call does."""
    texts = (text for _, key, value in _entries(data) for text in (key, value))
    return [text for text in texts if isinstance(text, str) and re.fullmatch(r"\S{1,40}", text)]


def write_in_body(data: Any) -> str | None:
    """Returns why a body may write although its call is named like a read, or None."""
    if keys_of(data) >= {"email", "message"}:
        return "the body is that of a contact form"
    for depth, key, value in _entries(data):
        words = words_of(key)
        if isinstance(value, str) and value:
            is_statement = words[-1:] == ("sql",) or _STATEMENT.search(value[:4000])
            if is_statement and not is_plain_select(value):
                return "the body holds a database statement"
            names_act = depth <= 1 and "".join(words) in ACTION_KEYS and words != ("mode",)
            if names_act and names.write_word(words_of(value)):
                return f'the body has "{key}": "{value[:40]}"'
        switched_on = value is True or value in ("true", "on")
        if words[-1:] in (("read",), ("seen",)) and (switched_on or value in (1, "1")):
            return f'the body has "{key}", which may mark something as read'
        asked = switched_on or (len(words) == 1 and value and value not in ("false", "0"))
        if depth <= 1 and asked and words != ("saved",) and names.write_word(words[:1]):
            return f'the body has "{key}"'
    return None


def _entries(data: Any) -> Iterator[tuple[int, str, Any]]:
    """Yields every nested value, with its depth and its key."""
    pending = [(0, "", data)]
    while pending:
        depth, key, value = pending.pop()
        yield depth, key, value
        if isinstance(value, dict):
            pending.extend((depth + 1, name, item) for name, item in value.items())
        elif isinstance(value, list):
            pending.extend((depth, key, item) for item in value)
