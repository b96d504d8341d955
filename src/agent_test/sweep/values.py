"""Made-up values that a form field will accept."""

import re
from datetime import date, timedelta

from agent_test.model.made_up import ANY_TEXT
from agent_test.model.page import Control, FieldInfo
from agent_test.model.text import split_words
from agent_test.policy.controls import is_search

_BY_WORD = (
    (r"e-?mail", "agent.test@example.com"),
    (r"\burl\b|website|\blink\b", "https://example.com"),
    (r"phone|mobile|\btel\b", "2025550143"),
    (r"\bzip|post.?(al|code)", "10115"),
    (r"\byear\b", "2024"),
    (r"amount|price|quantity|\bqty\b|\bage\b|count\b|number|total|limit|stock", "2"),
)
_FOR_PATTERNS = ("12345", "1234", "123456", "123", "ABC", "AB", "abc", "agenttest", "AB1234")
_PATTERN_PART = re.compile(r"(\[[^\]]+\]|\\.|[^\\\[(){}|*+?^$])(\{(\d+)[,\d]*\}|[*+?])?")


def value_for(control: Control, sample_word: str = "") -> str:
    """`sample_word` is one that the page shows, so that a search for it finds something."""
    entry = control.entry
    assert entry is not None
    said = f"{control.name} {entry.key} {entry.placeholder} {entry.autocomplete}".lower()
    if typed := _by_type(entry, said) or _by_its_class(control):
        return typed
    if is_search(control) or control.role == "combobox":
        return sample_word or "a"
    value = next((value for word, value in _BY_WORD if re.search(word, said)), ANY_TEXT)
    if entry.pattern:
        example = re.sub(r"^e\.?g\.?\s*", "", entry.placeholder)
        candidates = (value, example, _spelled_out(entry.pattern), *_FOR_PATTERNS)
        return next((each for each in candidates if each and _matches(entry.pattern, each)), value)
    value = value.ljust(min(entry.min_length, 500), "x")
    return value[: entry.max_length or None]


def _by_type(entry: FieldInfo, said: str) -> str | None:
    # Today is both "not in the past" and "not in the future"; an end has to come after a start.
    day = date.today() + timedelta(days=7 if re.search(r"\b(end|to|until|due)", said) else 0)
    dated = {
        "date": day.isoformat(),
        "datetime-local": f"{day.isoformat()}T23:30",
        "month": f"{day:%Y-%m}",
        "week": f"{day:%G-W%V}",
        "time": "10:30",
    }
    if entry.type in dated:
        value = max(dated[entry.type], entry.min)
        return min(value, entry.max) if entry.max else value
    if entry.type in ("number", "range"):
        return entry.min if _number(entry.min, 0) > 0 else _within(entry)
    if entry.pattern:
        return None
    if entry.type == "text" and re.search(r"\bdate\b|yyyy-mm-dd", said) and "search" not in said:
        return day.isoformat()
    if entry.inputmode in ("numeric", "decimal"):
        return "2" * max(1, min(entry.min_length, 30))
    return {
        "email": "agent.test@example.com",
        "url": "https://example.com",
        "tel": "2025550143",
        "password": "Agent-test-2468!",
    }.get(entry.type)


def _by_its_class(control: Control) -> str | None:
    """A date picker's text field may say what it is only there."""
    words = split_words(control.hint) if control.entry and control.entry.type == "text" else ()
    if is_search(control) or not {"date", "datepicker", "time", "timepicker"} & {*words}:
        return None
    return date.today().isoformat() if {"date", "datepicker"} & {*words} else "10:30"


def _within(entry: FieldInfo) -> str:
    return "2" if _number(entry.max, 2) >= 2 else entry.max


def _number(text: str, default: float) -> float:
    try:
        return float(text)
    except ValueError:
        return default


def _spelled_out(pattern: str) -> str:
    """One string that a simple pattern, such as `[A-Z]{3}-\\d{4}`, describes."""
    letters = []
    for part, _, times in _PATTERN_PART.findall(pattern):
        options = (letter for letter in f"1Aa{part[-1]} -" if _matches(part, letter))
        letters.append(next(options, "") * min(int(times or 1), 64))
    return "".join(letters)


def _matches(pattern: str, value: str) -> bool:
    # A page's pattern may backtrack without end on a long value.
    if len(value) > 24 and re.search(r"\)[*+{]", pattern):
        return False
    try:
        return re.fullmatch(pattern, value) is not None
    except (re.error, OverflowError, RecursionError):
        return False
