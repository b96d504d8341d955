"""The `check` verb: code compares the page with what the plan expects, and records it."""

import contextlib

from agent_test.agents.browsing import read_verbs
from agent_test.agents.browsing.record import RecordedStep, SessionRecord
from agent_test.agents.browsing.replies import BadArguments, CommandRefused, Reply, ReplyBuilder
from agent_test.agents.browsing.session import Session
from agent_test.browser.page import assertions
from agent_test.browser_test.agents.progress import CaseProgress
from agent_test.browser_test.plans import PlannedCheck
from agent_test.browser_test.results import CheckResult, Verdict
from agent_test.model.page import Control
from agent_test.model.steps import Locator
from agent_test.model.text import quoted
from agent_test.model.urls import address_of

_MAX_EVIDENCE = 500  # characters


async def check(progress: CaseProgress, session: Session, words: list[str]) -> Reply:
    if not 1 <= len(words) <= 2 or words[0] not in map(str, progress.check_numbers):
        raise BadArguments
    number = int(words[0])
    planned = progress.case.checks[number - 1]
    _require_due(progress, planned, session.record)
    word = _target(planned, words[1] if len(words) == 2 else None)
    await read_verbs.errors(session, [])  # records what has happened since the last step
    await session.scan()
    target = session.find(word) if word else None
    if word and not planned.target and planned.kind != "count":
        await session.visible(word)
    if planned.kind == "count" and not isinstance(target, str):
        raise CommandRefused("A count needs a CSS selector, not a ref.")
    planned = planned.model_copy(update={"target": target if isinstance(target, str) else None})
    locator = target.locator() if isinstance(target, Control) else None
    verdict, evidence = await _evaluate(planned, locator, word, session)
    since = _since_opening(session.record)
    if stop := next((e for s in since for e in (s.unsent if s.lacks_content else s.stopped)), None):
        verdict = "INCOMPLETE"
        evidence = f"it follows {stop.method} {stop.url}, which was stopped: {stop.reason}"
    elif verdict == "FAIL" and (stop := next((e for s in since for e in s.unsent), None)):
        evidence += f" ({stop.method} {stop.url} was stopped as the page loaded)"
    if verdict == "FAIL" and any(not log.passed for log in progress.result.writes.values()):
        evidence += " (a confirmed write sent no request)"
    earlier = progress.result.checks.get(number)
    if verdict == "PASS" and earlier and earlier.verdict == "FAIL":
        evidence += " (it failed on an earlier try)"
    made = CheckResult(
        check=planned,
        locator=locator,
        steps_before=len(progress.result.steps) + len(session.record.steps),
        url=session.tab.snapshot.url,
        verdict=verdict,
        evidence=evidence,
    )
    if verdict in ("FAIL", "UNSURE"):
        with contextlib.suppress(CommandRefused):
            picture = await session.save_screenshot(f"check {number}")
            made.screenshot = progress.run.folder.relative(picture)
    progress.result.checks[number] = session.site.masker.record(made)
    progress.run.save()
    return _reply(number, made, session)


def _require_due(progress: CaseProgress, planned: PlannedCheck, record: SessionRecord) -> None:
    for number, write in enumerate(progress.case.writes, 1):
        if write.step <= planned.after and number not in progress.result.writes:
            raise CommandRefused(f"That check comes after write {number}, which has not been made.")
    if planned.after < progress.last_written_step:
        raise CommandRefused(
            "That check comes before a write that has been made, so it is too late for it."
        )
    if planned.after > progress.last_written_step and len(record.steps) < 2:
        raise CommandRefused(
            f"That check comes after step {planned.after}, and you have done no step."
        )


def _target(planned: PlannedCheck, given: str | None) -> str | None:
    if given and (planned.target or planned.kind not in ("text", "count", "value")):
        raise CommandRefused("That check takes no target: the plan says where to look.")
    if planned.kind in ("count", "value") and not (given or planned.target):
        raise CommandRefused(
            "That check needs a target: a field's ref, or a selector for what to count."
        )
    return planned.target or given


async def _evaluate(
    planned: PlannedCheck, locator: Locator | None, word: str | None, session: Session
) -> tuple[Verdict, str]:
    """`word` is the ref or selector that says where to look, and `locator` is a ref's."""
    mask, elements = session.site.masker.text, session.tab.elements
    address = mask(address_of(session.tab.snapshot.url))
    place = f"{word} on {address}" if word and not word.startswith("@") else address
    is_there = (await session.probe(word or "body")).count > 0
    if planned.kind == "judgment":
        return "UNSURE", f"seen on {address}, but not judged"
    if planned.kind in ("text", "no-text", "value") and not is_there:
        return "UNSURE", f"nothing matches {place}"
    if planned.kind == "value" and session.holds_password:
        return "UNSURE", "values are hidden on a page that holds the password"
    if planned.kind == "no-errors":
        result = assertions.check_errors(_errors(session.record))
    else:
        elements.mask = mask
        step = planned.as_step(locator).model_copy(update={"timeout": 0})
        try:
            result = await assertions.check(elements, step, place)
        except TimeoutError:
            return "UNSURE", f"{address} did not answer"
    expected = f", expected {quoted(planned.expected)}" if planned.kind == "value" else ""
    expected = f", expected {planned.expected}" if planned.kind == "count" else expected
    return "PASS" if result.holds else "FAIL", mask(result.evidence)[:_MAX_EVIDENCE] + expected


def _errors(record: SessionRecord) -> list[str]:
    symptoms = (each for step in record.steps for each in step.symptoms if each.is_error)
    return list(dict.fromkeys(e.title for e in symptoms if not e.doubtful and e.kind != "slow"))


def _since_opening(record: SessionRecord) -> list[RecordedStep]:
    """After a stopped request a page may show anything, until it is opened anew."""
    return record.steps[-len(record.steps_to(len(record.steps))) :]


def _reply(number: int, made: CheckResult, session: Session) -> Reply:
    draft = ReplyBuilder(session.site.masker)
    if made.check.kind == "judgment" and made.verdict == "UNSURE":
        draft.add(f"Check {number} is recorded with a screenshot. Give your verdict in the result.")
    else:
        draft.add(f"Check {number}: {made.verdict}")
        draft.quote(made.evidence, 600)
    return draft.build()
