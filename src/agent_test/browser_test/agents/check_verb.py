"""The `check` verb: code compares the page with what the plan expects, and records it."""

import contextlib

from agent_test.agents.browsing import questions
from agent_test.agents.browsing.record import RecordedStep, SessionRecord
from agent_test.agents.browsing.replies import Draft, Misuse, Refusal, Reply
from agent_test.agents.browsing.session import Session
from agent_test.browser.reading import Probe
from agent_test.browser_test.agents.progress import CaseProgress
from agent_test.browser_test.plans import PlannedCheck
from agent_test.browser_test.results import CheckResult, Verdict
from agent_test.model.matchers import find_text, is_at, is_count, squeezed
from agent_test.model.page import Control
from agent_test.model.urls import address_of


async def check(sheet: CaseProgress, session: Session, words: list[str]) -> Reply:
    if not 1 <= len(words) <= 2 or words[0] not in map(str, sheet.check_numbers):
        raise Misuse
    number = int(words[0])
    planned = sheet.case.checks[number - 1]
    _require_its_turn(sheet, planned, session.record)
    word = _target(planned, words[1] if len(words) == 2 else None)
    await questions.errors(session, [])  # takes in what has happened since the last step
    await session.look()
    target = session.find(word) if word else None
    if word and not planned.target and planned.kind != "count":
        await session.visible(word)
    if planned.kind == "count" and not isinstance(target, str):
        raise Refusal("A count needs a CSS selector, not a ref.")
    verdict, evidence = _evaluate(planned, await session.probe(word or "body"), word, session)
    since = _since_opening(session.record)
    if stop := next((e for s in since for e in (s.unsent if s.starved else s.stopped)), None):
        verdict = "INCOMPLETE"
        evidence = f"it follows {stop.method} {stop.url}, which was stopped: {stop.reason}"
    elif verdict == "FAIL" and (stop := next((e for s in since for e in s.unsent), None)):
        evidence += f" ({stop.method} {stop.url} was stopped as the page loaded)"
    if verdict == "FAIL" and any(not log.passed for log in sheet.result.writes.values()):
        evidence += " (a confirmed write sent no request)"
    earlier = sheet.result.checks.get(number)
    if verdict == "PASS" and earlier and earlier.verdict == "FAIL":
        evidence += " (it failed on an earlier try)"
    made = CheckResult(
        check=planned.model_copy(update={"target": target if isinstance(target, str) else None}),
        locator=target.locator() if isinstance(target, Control) else None,
        steps_before=len(sheet.result.steps) + len(session.record.steps),
        url=session.tab.snapshot.url,
        verdict=verdict,
        evidence=evidence,
    )
    if verdict in ("FAIL", "UNSURE"):
        with contextlib.suppress(Refusal):
            picture = await session.photograph(f"check {number}")
            made.screenshot = sheet.book.folder.relative(picture)
    sheet.result.checks[number] = session.site.masker.record(made)
    sheet.book.save()
    return _tell(number, made, session)


def _require_its_turn(sheet: CaseProgress, planned: PlannedCheck, record: SessionRecord) -> None:
    for number, write in enumerate(sheet.case.writes, 1):
        if write.step <= planned.after and number not in sheet.result.writes:
            raise Refusal(f"That check comes after write {number}, which has not been made.")
    if planned.after < sheet.last_spent_step:
        raise Refusal("That check comes before a write that has been made, so its time is past.")
    if planned.after > sheet.last_spent_step and len(record.steps) < 2:
        raise Refusal(f"That check comes after step {planned.after}, and you have done no step.")


def _target(planned: PlannedCheck, given: str | None) -> str | None:
    if given and (planned.target or planned.kind not in ("text", "count", "value")):
        raise Refusal("That check takes no target: the plan says where to look.")
    if planned.kind in ("count", "value") and not (given or planned.target):
        raise Refusal("That check needs a target: a field's ref, or a selector for what to count.")
    return planned.target or given


def _evaluate(
    planned: PlannedCheck, found: Probe, target: str | None, session: Session
) -> tuple[Verdict, str]:
    mask, expected = session.site.masker.text, squeezed(planned.expected)
    address = mask(address_of(session.tab.snapshot.url))
    place = f"{target} on {address}" if target and not target.startswith("@") else address
    if planned.kind in ("text", "no-text", "value") and not found.count:
        return "UNSURE", f"nothing matches {place}"
    match planned.kind:
        case "text" | "no-text":
            quote = find_text(expected, squeezed(mask(found.text)))
            holds = (quote is not None) == (planned.kind == "text")
            evidence = f'{place} shows "{quote}"' if quote else f'"{expected}" is not in {place}'
            if not holds and not quote and 0 < len(said := squeezed(mask(found.text))) <= 120:
                evidence += f', which says "{said}"'
        case "url":
            holds = is_at(expected, mask(session.tab.snapshot.url))
            evidence = f"the address is {address}"
        case "count":
            holds = is_count(expected, found.count)
            evidence = f"counted {found.count} of {place}, expected {expected}"
        case "value":
            value = squeezed(mask(_value_of(found, expected)))
            if session.holds_password:
                return "UNSURE", "values are hidden on a page that holds the password"
            holds, evidence = value == expected, f'it is "{value[:200]}", expected "{expected}"'
        case "no-errors":
            errors = _errors(session.record)
            holds = not errors
            evidence = "; ".join(errors[:3]) or "no failed request, script error or error screen"
        case "judgment":
            return "UNSURE", f"seen on {address}, but not judged"
    return "PASS" if holds else "FAIL", evidence


def _value_of(found: Probe, expected: str) -> str:
    if expected in ("checked", "unchecked"):
        return "checked" if found.checked else "unchecked"
    if expected in ("enabled", "disabled"):
        return "enabled" if found.enabled else "disabled"
    return found.text if found.value is None else found.value


def _errors(record: SessionRecord) -> list[str]:
    symptoms = (each for step in record.steps for each in step.symptoms)
    return list(dict.fromkeys(e.title for e in symptoms if not e.doubtful and e.kind != "slow"))


def _since_opening(record: SessionRecord) -> list[RecordedStep]:
    """After a stopped request a page may show anything, until it is opened anew."""
    return record.steps[-len(record.way_to(len(record.steps))) :]


def _tell(number: int, made: CheckResult, session: Session) -> Reply:
    draft = Draft(session.site.masker)
    if made.check.kind == "judgment" and made.verdict == "UNSURE":
        draft.say(f"Check {number} is recorded with a screenshot. Give your verdict in the result.")
    else:
        draft.say(f"Check {number}: {made.verdict}")
        draft.quote(made.evidence, 600)
    return draft.reply()
