"""What two copies of one version may differ in, each of them steadily: times and random ids."""

import re
from datetime import date, timedelta
from functools import lru_cache

from agent_test.checks.contracts.values import changes_by_itself

_CLOCK = re.compile(
    r"(?<![\d:])(\d\d?):(\d\d)(:\d\d)?(?:[.,]\d+)?(?: ?([ap])\.?m\b\.?)?", re.IGNORECASE
)
_RANDOM = re.compile(
    r"(?i:[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})"
    r"|(?<![a-zA-Z\d])(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,}(?![a-zA-Z\d])"
    r"|(?<![a-zA-Z\d])(?=(?:[a-zA-Z]*\d+[a-zA-Z]){2})[a-zA-Z\d]{12,}"
    r"|(?<==)(?=\d*[a-f])[\da-f]{6}\b"  # a short signature in an address
    r"|(?<![\d.])1\d{9}(\d{3})?(\.\d+)?(?!\d)"  # seconds since 1970
)
_DURATION = re.compile(r"\d[\d.,]* ?[mµn]s\b|\d+[.,]\d+ ?s(ec|econds)?\b")
_AMOUNT = r"(?:about |over |almost |less than )?(?:\d+|an?|a few) ?[a-z]+"
_AGE = re.compile(rf"\b(?:just now|{_AMOUNT}(?:,? {_AMOUNT})? ago|in {_AMOUNT})\b", re.IGNORECASE)
_WORD = re.compile(r"\d+|[^\W\d_]+")
_TIME_ZONE_MINUTES = 30


@lru_cache(maxsize=50_000)
def steady(text: str) -> str:
    """The text with a sign in the place of each time, age, duration and random id."""
    folded = _DURATION.sub("⏱", _CLOCK.sub("◷", _RANDOM.sub("※", text)))
    if not changes_by_itself(folded):
        return folded
    folded, ages = _AGE.subn("⏱", folded)
    return folded if ages else re.sub(r"\d+", "⏱", folded)


def is_shifted(before: str, after: str) -> bool:
    """Whether a time has moved as another zone moves it. The passing of time moves it anyhow."""
    pairs = zip(_CLOCK.findall(before), _CLOCK.findall(after), strict=False)
    return any(
        old != new and old[2] == new[2] and (int(old[1]) - int(new[1])) % _TIME_ZONE_MINUTES == 0
        for old, new in pairs
    )


def shows_the_day(before: str, after: str, then: str, now: str) -> bool:
    """Whether the texts differ only in that each names the day on which it was read."""
    old, new = (set(_WORD.findall(steady(each).lower())) for each in (before, after))
    is_dated = all(len(own & _words_for(day)) > 1 for own, day in ((old, then), (new, now)))
    is_all = old - new <= _words_for(then) and new - old <= _words_for(now)
    return then != now and is_dated and is_all


@lru_cache(maxsize=8)
def _words_for(day: str) -> frozenset[str]:
    """With those for the days beside it, as the app may be in another zone."""
    days = [date.fromisoformat(day) + timedelta(days=more) for more in (-1, 0, 1)]
    names = " ".join(f"{each:%d %m %Y %y %a %A %b %B} {each.day} {each.month}" for each in days)
    return frozenset(f"{names} st nd rd th".lower().split())
