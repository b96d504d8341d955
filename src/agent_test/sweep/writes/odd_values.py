"""Sends a form with values that it should refuse or take calmly. Only on a copy of the data."""

import re
from collections.abc import Sequence
from typing import get_args

from agent_test.checks import writes
from agent_test.checks.writes import WriteFault
from agent_test.model.findings import Expectation, OddValue
from agent_test.model.page import Control
from agent_test.model.sample_files import ANY_SAMPLE
from agent_test.model.steps import Assertion, Locator, Step
from agent_test.model.text import split_words
from agent_test.policy import off_limits
from agent_test.sweep.values import value_for
from agent_test.sweep.writes import entries
from agent_test.sweep.writes.approach import Approach
from agent_test.sweep.writes.write_tab import WriteTab

LONG_TEXT = 1000  # characters, which is more than the usual varchar(255)
# No sanitiser knows this element, and no browser does anything with it.
_ELEMENT = "x-text"
_TAKES_MARKUP = re.compile(r"\b(html|code|markup|template|embed|script)\b")
_START = re.compile(r"\b(starts?|begins?|from|check in|arrival|opens?|departure date)\b")
_END = re.compile(r"\b(ends?|to|until|check out|closes?|due|return|expir\w+)\b")
_COUNTS = re.compile(r"\b(quantity|qty|price|stock|age|seats|capacity|guests|weight|duration)\b")


def kinds_for(fields: Sequence[Control]) -> list[OddValue]:
    return [kind for kind in get_args(OddValue) if _steps(kind, fields, "x")]


async def send(
    write_tab: WriteTab, approach: Approach, fields: list[Control], mark: str, kind: OddValue
) -> None:
    """Any crash is reported as the write is made. To refuse the value is right."""
    odd = _steps(kind, fields, mark)
    usual = entries.for_a_new_record(fields, mark, approach.filled)
    await write_tab.enter(each for each in usual if each.locator not in [s.locator for s in odd])
    entered = await write_tab.enter(odd)
    names = ", ".join(f'"{each.locator.name.strip(" *:")}"' for each in entered if each.locator)
    write_tab.odd_input = f"{_SAID[kind]} {names}."
    if not (entered and (await write_tab.write(approach.last)).accepted):
        return
    view = approach.home[0] if approach.home else approach.view
    if kind == "markup":
        is_plain = any(e.entry and e.entry.type != "textarea" for e in _texts(fields, markup=True))
        for steps in ((), view):
            await write_tab.follow(steps)
            if await write_tab.tab.evaluate("(css) => !!document.querySelector(css)", _ELEMENT):
                await _report_markup(write_tab, names, sure=is_plain)
                return
    elif kind in ("negative", "out of order"):
        counts = kind == "negative" and any(_COUNTS.search(_words(e)) for e in _numbers(fields))
        holding = writes.rows_holding(mark, await write_tab.follow(view))
        if holding and (counts or kind == "out of order"):
            what = f"a negative {names}" if counts else "an end before its start"
            fault = WriteFault(
                kind,
                f"accepts {what}",
                f"{write_tab.odd_input} A record was made.",
                "The form is refused.",
                sure=not counts and approach.home is not None,
                severity="minor",
            )
            await write_tab.report_rows(fault, holding[0], "add none", mark, noted_at=1)


_SAID: dict[OddValue, str] = {
    "empty": "These were left empty:",
    "too long": "Too much was entered in",
    "negative": "-1 was entered in",
    "out of order": "The later date was entered first in",
    "upload": "A small file was chosen for",
    "markup": "An HTML element was typed into",
}


def _steps(kind: OddValue, fields: Sequence[Control], mark: str) -> list[Step]:
    """Only values that the browser lets a user send."""
    fields = [e for e in fields if not off_limits.governs_access(e, own_page=True) or not _value(e)]
    match kind:
        case "empty":
            typed = [each for each in fields if each.gesture == "fill" and each.entry]
            return [entries.fill(e, "") for e in typed if e.entry and not e.entry.required]
        case "too long":
            text = mark.ljust(LONG_TEXT, "x")
            steps = [entries.fill(e, text[: _longest(e)]) for e in _texts(fields)]
            return steps + [entries.fill(e, "9" * 20) for e in _numbers(fields, bound="max")]
        case "negative":
            return [entries.fill(each, "-1") for each in _numbers(fields)]
        case "out of order":
            return _reversed_dates(fields)
        case "upload":
            files = (
                e for e in fields if e.entry and e.entry.type == "file" and not e.entry.required
            )
            return [
                Step(action="upload", locator=each.locator(), value=ANY_SAMPLE) for each in files
            ]
        case "markup":
            text = f"{mark}<{_ELEMENT}>x</{_ELEMENT}>"
            return [entries.fill(e, text) for e in _texts(fields, markup=True) if _longest(e) >= 40]


def _value(field: Control) -> str:
    return field.entry.value if field.entry else ""


def _longest(field: Control) -> int:
    return min(LONG_TEXT, (field.entry and field.entry.max_length) or LONG_TEXT)


def _words(field: Control) -> str:
    return " ".join(split_words(f"{field.name} {field.entry.key if field.entry else ''}"))


def _texts(fields: Sequence[Control], *, markup: bool = False) -> list[Control]:
    texts = filter(entries.is_free_text, fields)
    return [each for each in texts if not (markup and _TAKES_MARKUP.search(_words(each)))]


def _numbers(fields: Sequence[Control], bound: str = "min") -> list[Control]:
    """Those that the browser does not bound on that side."""
    return [
        each
        for each in fields
        if each.gesture == "fill" and each.entry and not getattr(each.entry, bound)
        if each.entry.type == "number" or (value_for(each) == "2" and not each.entry.pattern)
    ]


def _reversed_dates(fields: Sequence[Control]) -> list[Step]:
    dates = [
        each
        for each in fields
        if each.gesture == "fill" and re.match(r"\d{4}-\d\d-\d\d", value_for(each))
    ]
    start = next((each for each in dates if _START.search(_words(each))), None)
    end = next((e for e in dates if e is not start and _END.search(_words(e))), None)
    if not (start and end):
        return []
    # The usual value of an end is a week after that of a start.
    earlier, later = sorted(map(value_for, (start, end)))
    return [entries.fill(start, later), entries.fill(end, earlier)] if earlier < later else []


async def _report_markup(write_tab: WriteTab, names: str, *, sure: bool) -> None:
    fault = WriteFault(
        "markup",
        "stores text that is then shown as HTML",
        f"<{_ELEMENT}> was typed into {names}, and is now an element of {write_tab.page.url}. "
        "A script could be put there in the same way.",
        "What was typed is shown as text.",
        sure,
    )
    none = Step(
        action="assert",
        locator=Locator(selector=_ELEMENT),
        assertion=Assertion(kind="count", expected="0"),
    )
    await write_tab.report(fault, Expectation(rule="", assertions=[none]))
