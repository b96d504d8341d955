"""The report of a `browser-test` run. Only this module's own words can be lines, rows or marks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from agent_test.browser_test.plans import Case, Plan
from agent_test.browser_test.results import BrowserTest, CaseResult, ErrorKind, Verdict
from agent_test.model.text import command_word, counted, markdown, shortened
from agent_test.model.traffic import SentWrite
from agent_test.model.urls import origin_of
from agent_test.report.markdown import document, table_of_markup

_MARKS = {"PASS": "✅", "FAIL": "❌", "UNSURE": "⚠️", "INCOMPLETE": "⚠️"}
# Ticks, crosses, warning signs and coloured dots, which a reader would take for a verdict.
_LOOKS_LIKE_A_MARK = re.compile(
    "[\u2610-\u2612\u26a0\u26d4\u2705\u2713-\u2718\u274c\u274e\u2757"
    "\U0001f534\U0001f6ab\U0001f7e0-\U0001f7e9]\ufe0f?"
)
_MAX_TEXT = 600

Numbered = tuple[int, Case, CaseResult]


def render_case_report(test: BrowserTest, saved: Sequence[int] = (), folder: Path = Path()) -> str:
    """`saved` are the cases that are scenarios now, in `folder`."""
    plan = test.plan or Plan()
    cases = [(n, *both) for n, both in enumerate(zip(plan.cases, test.results, strict=True), 1)]
    return document(
        f"Browser test {test.run_id} — {origin_of(test.url)} — {counted(len(cases), 'case')} — "
        + _verdict_counts([result.verdict for result in test.results]),
        *_incidental_lines(cases),
        *_writes(cases),
        table_of_markup(
            ("case", "check", "verdict", "evidence", "screenshot"), list(_checks(cases))
        ),
        table_of_markup(("case", "page", "kind", "detail", "screenshot"), _errors(cases)),
        *(
            f"{_mark('INCOMPLETE')} ({_text(result.incomplete)}): case {n} — {_text(case.title)}"
            for n, case, result in cases
            if result.incomplete
        ),
        *(
            f"WRITE CANDIDATE: {f'case {each.case} — ' if each.case else ''}{_text(each.text)}"
            for each in plan.write_candidates
        ),
        *(f"UNPLANNABLE: {_text(part)}" for part in plan.unplannable),
        _how_to_repeat([case for case in cases if case[0] in saved], folder),
    )


def _how_to_repeat(saved: Sequence[Numbered], folder: Path) -> str:
    if not saved:
        return ""
    modes = (f"case {n} ({'write' if result.writes else 'read'})" for n, _, result in saved)
    kinds = {made.check.kind for _, _, result in saved for made in result.checks.values()}
    writes = any(result.writes for _, _, result in saved)
    return (
        f"SAVED: {', '.join(modes)}. To run again in seconds, with no model: "
        f"`agent-test scenario {command_word(folder)} --no-model`."
        + " A case that writes needs your consent again." * writes
        + " A check by judgment is then reported as not judged." * ("judgment" in kinds)
    )


def _verdict_counts(verdicts: Sequence[Verdict]) -> str:
    count = Counter(verdicts)
    if set(count) == {"PASS"}:
        return "PASS"
    return f"{count['FAIL']} failed, {count['UNSURE']} unsure, {count['INCOMPLETE']} incomplete"


def _incidental_lines(cases: Sequence[Numbered]) -> Iterator[str]:
    for number, _, result in cases:
        for log in result.writes.values():
            for request in _requests(result.incidental_writes(log)):
                yield (
                    f"**DATA CHANGED: case {number} — {request}, "
                    "sent by the page while a confirmed write was under way**"
                )


def _writes(cases: Sequence[Numbered]) -> Iterator[str]:
    for number, case, result in cases:
        for index, log in sorted(result.writes.items()):
            others = result.incidental_writes(log)
            if own := [each for each in log.passed if each not in others]:
                control = _text(f'"{case.writes[index - 1].control}"')
                yield f"WROTE: case {number} — {control} — {'; '.join(_requests(own))}"


def _requests(passed: Sequence[SentWrite]) -> list[str]:
    def spell(each: SentWrite) -> str:
        answer = "" if each.method == "WS" else f"→ {each.status or 'no answer seen'}"
        return " ".join(filter(None, (each.method, each.url[:300], each.operation, answer)))

    counts = Counter(map(spell, passed))
    return [_text(text) + (f" ({n} times)" if n > 1 else "") for text, n in counts.items()]


def _checks(cases: Sequence[Numbered]) -> Iterator[Sequence[str]]:
    for number, case, result in cases:
        for index, check in enumerate(case.checks, 1):
            if made := result.checks.get(index):
                verdict = _mark(made.verdict) + " (from screenshot)" * made.from_screenshot
                rest = verdict, _text(made.evidence), _text(made.screenshot or "")
            else:
                rest = _mark("INCOMPLETE"), "not checked", ""
            yield str(number), _text(check.says), *rest


def _errors(cases: Sequence[Numbered]) -> list[Sequence[str]]:
    errors = [(number, error) for number, _, result in cases for error in result.errors]
    errors.sort(key=lambda pair: get_args(ErrorKind).index(pair[1].kind))
    return [
        (str(n), _text(error.page), error.kind, _text(error.detail), _text(error.screenshot or ""))
        for n, error in errors
    ]


def _mark(verdict: Verdict) -> str:
    return f"{_MARKS[verdict]} {verdict}"


def _text(text: str) -> str:
    cut = shortened(text, _MAX_TEXT)
    return markdown(_LOOKS_LIKE_A_MARK.sub(lambda found: f"U+{ord(found[0][0]):04X}", cut))
