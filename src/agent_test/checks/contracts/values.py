"""Reads what cells say as numbers, dates or text.

A format is never guessed: "1.200" and "03/04/2024" have two readings, and a rule holds if it
holds under either.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

Reading = list[float]
_BLANK = re.compile(r"\W*|n/?a|none|null|never|unknown|tb[acd]|\(none\)|not set", re.IGNORECASE)
_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₽₩₺₪฿₫]|[A-Z]{3}(?![-\d])|kr\.?|zł"
_AMOUNT = re.compile(
    rf"(?P<open>[-−–+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<sign>[-−]?)"
    r"(?P<digits>\d(?:[\d.,'’ ]*\d)?) ?(?P<unit>[^\d\s()]{0,12})\)?"
)
_FORMATS = {
    ".": re.compile(r"(\d+|\d{1,3}([,'’ ]\d{2,3})*[,'’ ]\d{3})(\.\d+)?"),
    ",": re.compile(r"(\d+|\d{1,3}([.'’ ]\d{3})+)(,\d+)?"),
}
_SCALES: tuple[dict[str, float], ...] = (
    {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9},
    {"b": 1, "byte": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2**10, "mib": 2**20, "gib": 2**30},
    {"g": 1, "kg": 1e3, "t": 1e6},
    {"mm": 1, "cm": 10, "m": 1e3, "km": 1e6},
    {"m": 60, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600, "d": 86400}
    | {"ms": 1e-3, "s": 1, "sec": 1, "second": 1, "day": 86400, "week": 604800}
    | {"month": 2.63e6, "year": 3.16e7},
)
_MONTHS = (
    "jan|ene|gen", "feb|fev", "mar|mrz|mrt", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|dic",
)  # fmt: skip
_CLOCK = re.compile(
    r"[ ,t]*(?:at )?(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)? ?(?:([ap])\.?m\.?)?.{0,7}$"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_AGE = re.compile(r"(?:about )?(\d+|an?) ?([a-z]+) ago")
_FLEETING = re.compile(r"\bago\b|just now|^vor \d|^il y a|^hace |^in \d+ |\d:\d\d:\d\d", re.I)


def is_blank(text: str) -> bool:
    return _BLANK.fullmatch(text) is not None


def changes_by_itself(text: str) -> bool:
    """Whether it may read otherwise a moment later."""
    return _FLEETING.search(text) is not None


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """Only its words, in lower case."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def mentions(text: str, value: str) -> bool:
    return bool(plain(value)) and f" {plain(value)} " in f" {plain(text)} "


@lru_cache(maxsize=20_000)
def amount(text: str, point: str) -> tuple[float, str, str] | None:
    """The figure, its currency and its unit, with `point` as the decimal mark."""
    found = _AMOUNT.fullmatch(" ".join(text.split()))
    if not found or not _FORMATS[point].fullmatch(found["digits"]):
        return None
    figure = float(re.sub(rf"[^\d{point}]", "", found["digits"]).replace(",", "."))
    negative = found["sign"] or found["open"] not in ("", "+")
    unit = found["unit"].casefold()
    unit = unit.removesuffix("s") if len(unit) > 2 else unit
    return -figure if negative else figure, found["currency"] or "", unit


def decimals(text: str, point: str) -> int:
    found = re.search(rf"\d[{point}](\d+)\D*$", text)
    return len(found[1]) if found else 0


def as_numbers(texts: Sequence[str]) -> list[Reading]:
    readings = []
    for point in _FORMATS:
        amounts = [found for text in texts if (found := amount(text, point))]
        if len(amounts) < len(texts) or len({currency for _, currency, _ in amounts}) > 1:
            continue
        units = {unit for _, _, unit in amounts}
        for scale in [dict.fromkeys(units, 1.0)] if len(units) == 1 else _SCALES:
            if units <= scale.keys():
                readings.append([figure * scale[unit] for figure, _, unit in amounts])
    return readings


def as_dates(texts: Sequence[str]) -> list[Reading]:
    readings = []
    for day_first in (True, False):
        moments = [_moment(text, day_first) for text in texts]
        if None not in moments:
            readings.append([moment or 0 for moment in moments])
    return readings


def as_ages(texts: Sequence[str]) -> list[Reading]:
    ages = []
    for text in texts:
        said = {"just now": "0 s ago", "today": "0 s ago", "yesterday": "1 d ago"}
        found = _AGE.fullmatch(said.get(text.lower(), text.lower()))
        unit = _SCALES[-1].get(found[2].removesuffix("s") or "s") if found else None
        if not found or unit is None:
            return []
        ages.append(unit * (int(found[1]) if found[1].isdigit() else 1))
    return [ages]


@lru_cache(maxsize=20_000)
def _moment(text: str, day_first: bool) -> float | None:
    """A number that orders as the date does."""
    text = _WEEKDAY.sub("", " ".join(unaccented(text).lower().split()))
    text = text.replace("noon", "12:00").replace("midnight", "0:00")
    text = re.sub(r"(?<![\d:])(\d\d?)(?= ?[ap]\.?m\b)", r"\1:00", text)
    seconds = 0
    if clock := _CLOCK.search(text):
        hour = int(clock[1]) % 12 + 12 * (clock[4] == "p") if clock[4] else int(clock[1])
        seconds = hour * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)
        text = text[: clock.start()]
    parts = re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th|er)\b|\bde\b", "", text))
    figures = [int(part) for part in parts if part.isdigit()]
    if len(parts) != 3 or len(figures) < 2 or (len(figures) == 3 and not _is_dated(text)):
        return None
    if len(figures) == 2:
        name = next(part for part in parts if not part.isdigit())
        month = next((i for i, names in enumerate(_MONTHS, 1) if re.match(names, name)), 0)
        day, year = sorted(figures) if max(figures) > 31 else figures
    elif len(parts[0]) == 4:
        year, month, day = figures
    else:
        day, month, year = figures if day_first else (figures[1], figures[0], figures[2])
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    return ((year * 13 + month) * 32 + day) * 86400.0 + seconds


def _is_dated(text: str) -> bool:
    """Versions have three figures too, but no year."""
    return (
        re.fullmatch(r"\d{4}\D+\d\d?\D+\d\d?\D?|\d\d?\W+\d\d?\W+\d{4}|\d\d?/\d\d?/\d\d", text)
        is not None
    )


def as_words(texts: Sequence[str]) -> list[Sequence[str]]:
    """The keys of each usual way to order text."""
    folded = [unaccented(text).casefold() for text in texts]
    ways = (
        texts,
        folded,
        [text.upper() for text in folded],
        [plain(text) for text in folded],
        [plain(text).replace(" ", "") for text in folded],
        [re.sub(r"^(the|an?|dr|mrs?|ms|prof) ", "", plain(text)) for text in folded],
        [plain(text).rpartition(" ")[2] for text in folded],
        [plain(text).partition(" ")[2] for text in folded],
        [plain(text).partition(" ")[0] for text in folded],
    )
    natural = [[re.sub(r"\d+", lambda run: run[0].zfill(20), key) for key in way] for way in ways]
    return [*ways, *natural]
