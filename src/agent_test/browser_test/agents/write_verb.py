"""The `write` verb: uses a confirmed control, once, with the gate open until the page settles."""

import re
from dataclasses import dataclass

from agent_test.agents.browsing.actions import finish_step
from agent_test.agents.browsing.replies import BadArguments, CommandRefused, Reply, ReplyBuilder
from agent_test.agents.browsing.session import Session
from agent_test.browser import reading
from agent_test.browser_test.agents.progress import CaseProgress
from agent_test.browser_test.plans import PlannedWrite
from agent_test.browser_test.results import WriteLog
from agent_test.model.observation import CONFIRMED, Observation
from agent_test.model.page import Control
from agent_test.model.patterns import fits, route_path
from agent_test.model.steps import Step
from agent_test.model.traffic import SentWrite
from agent_test.policy import lexicon
from agent_test.policy.gate import WriteGate
from agent_test.sweep.writes.write_tab import written_on_load

# What may come between a control and its confirmation, as when a name has to be typed.
_HARMLESS = ("fill", "wait", "hover", "scroll", "resize")


@dataclass(frozen=True)
class _PendingConfirmation:
    """A write whose control has so far only brought up the app's confirmation."""

    number: int
    session: Session
    steps: int  # that the session had recorded by then
    answers: frozenset[tuple[str, str]]  # the name and selector of each control that says yes


class WriteVerb:
    """The `write` command of one case's agent. It checks that the control is the confirmed one."""

    def __init__(self, progress: CaseProgress, gate: WriteGate) -> None:
        self._progress = progress
        self._gate = gate
        self._pending: _PendingConfirmation | None = None
        self._warned: set[int] = set()  # the steps of writes whose form was found unfinished

    async def write(self, session: Session, words: list[str]) -> Reply:
        writes = self._progress.case.writes
        if len(words) != 2 or words[0] not in map(str, range(1, len(writes) + 1)):
            raise BadArguments
        number, written = int(words[0]), self._progress.result.writes
        is_answer = number in written
        if is_answer:
            step = await self._answer(number, session, words[1])
        else:
            step = await self._write_step(writes[number - 1], session, words[1])
        log = written.setdefault(number, WriteLog())
        self._progress.run.save()  # before anything is sent, so that no crash can bring a repeat
        pending, self._pending = self._pending, None
        observation = await self._perform(step, log, session)
        if reason := observation.missed or observation.refused:
            if not log.passed and not is_answer:
                del written[number]
            self._pending = pending
            self._progress.run.save()
            raise CommandRefused("That was not done, because:", [reason])
        reply = await finish_step(session, observation, step)
        log.steps.append(len(self._progress.result.steps) + len(session.record.steps))
        self._progress.run.save()
        if (
            writes[number - 1].confirm
            and not is_answer
            and (answers := _confirming_controls(observation, log))
        ):
            self._pending = _PendingConfirmation(
                number, session, len(session.record.steps), answers
            )
        return Reply(reply.ok, f"{self._describe_write(number, log, session)}\n{reply.text}")

    async def _write_step(self, write: PlannedWrite, session: Session, word: str) -> Step:
        progress, mask = self._progress, session.site.masker.text
        if any(each.step < write.step for n, each in _writes_left(progress)):
            raise CommandRefused("An earlier write has not been made.")
        for number, check in enumerate(progress.case.checks, 1):
            if progress.last_written_step <= check.after < write.step and (
                number not in progress.result.checks
            ):
                raise CommandRefused(f"Check {number} comes before this write. Make it first.")
        control = await session.control(word)
        url = session.tab.snapshot.url
        if not session.site.contains(url) or not _is_page(write.page, mask(route_path(url))):
            raise CommandRefused(
                "This is not the page that the user confirmed, which is:", [write.page]
            )
        is_named = await _is_named(control, write.control, session)
        if not is_named or (write.row and not _is_in_row(control, write.row, session)):
            raise CommandRefused(
                "That is not the control that the user confirmed. Confirmed, and given:",
                [write.describe(), control.locator().describe()],
            )
        if not write.row and _is_in_several_rows(control, session):
            raise CommandRefused(
                "Several rows have such a control, and the user confirmed none of them."
            )
        if control.disabled:
            raise CommandRefused("That control is disabled.")
        if write.step not in self._warned and (empty := _empty_fields(control, session)):
            self._warned.add(write.step)
            raise CommandRefused(
                "Not made yet: these required fields are empty, and you have one try. Fill them "
                "with plain test data, unless the case wants them empty. Then repeat the command.",
                empty,
            )
        if write.action == "enter":
            return Step(action="press", locator=control.locator(), value="Enter")
        return Step(action=write.action, locator=control.locator(), value=write.option)

    async def _answer(self, number: int, session: Session, word: str) -> Step:
        pending = self._pending
        if (
            pending is None
            or pending.number != number
            or pending.session is not session
            or any(e.step.action not in _HARMLESS for e in session.record.steps[pending.steps :])
        ):
            raise CommandRefused(f"Write {number} has been made, and is never made twice. Go on.")
        control = await session.control(word)
        if (control.name, control.css) not in pending.answers or control.disabled:
            raise CommandRefused("That control does not answer the confirmation, or is disabled.")
        return Step(action="click", locator=control.locator())

    async def _perform(self, step: Step, log: WriteLog, session: Session) -> Observation:
        passed: list[tuple[SentWrite, SentWrite]] = []

        def note(write: SentWrite) -> None:
            log.passed.append(session.site.masker.record(write))
            passed.append((write, log.passed[-1]))
            self._progress.run.save()

        with self._gate.opened(note, written_on_load(session.tab)):
            observation = await session.tab.perform(step)
        unclaimed = list(observation.exchanges)
        for sent, logged in passed:
            for exchange in unclaimed:
                if (exchange.method, exchange.url) == (sent.method, sent.url):
                    logged.status = exchange.status
                    unclaimed.remove(exchange)
                    break
        return observation

    def _describe_write(self, number: int, log: WriteLog, session: Session) -> str:
        draft = ReplyBuilder(session.site.masker)
        if self._pending:
            draft.add(f"The app asks for a confirmation: `write {number} TARGET` on its button.")
        elif log.passed:
            sent = [f"{each.method} {each.url} {each.status or ''}" for each in log.passed]
            draft.quote_some(f"Write {number} is made, and cannot be made again. Sent:", sent, 6)
        else:
            draft.add(
                f"Write {number} cannot be repeated. No request that writes left the browser."
            )
        return draft.build().text


def _writes_left(progress: CaseProgress) -> list[tuple[int, PlannedWrite]]:
    return [
        (n, w) for n, w in enumerate(progress.case.writes, 1) if n not in progress.result.writes
    ]


def _is_page(pattern: str, path: str) -> bool:
    return pattern.rstrip("/") == path.rstrip("/") or fits(pattern, path)


async def _is_named(control: Control, wanted: str, session: Session) -> bool:
    """A control with no label goes by a selector."""
    if control.name:
        return _normalized(session.site.masker.text(control.name)) == _normalized(wanted)
    found = await reading.probe(session.tab, f":is({control.css}):is({wanted})")
    return not control.frame and found.count == 1 and control.ref in found.refs


def _is_in_row(control: Control, wanted: str, session: Session) -> bool:
    """A few words of a row's label name it, provided that they name no other row."""
    mask, rows = session.site.masker.text, (each.row for each in session.tab.snapshot.controls)
    if control.row is None:
        return False
    own, wanted = _normalized(mask(control.row.label)), _normalized(wanted)
    named = {_normalized(mask(row.label)) for row in rows if row and row.list == control.row.list}
    words = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)")
    return own == wanted or set(filter(words.search, named)) == {own}


def _is_in_several_rows(control: Control, session: Session) -> bool:
    row = control.row
    return row is not None and any(
        each.row and each.row.label != row.label and each.row.list == row.list
        for each in session.tab.snapshot.controls
        if (each.shape, each.name) == (control.shape, control.name)
    )


def _empty_fields(control: Control, session: Session) -> list[str]:
    return [
        each.locator().describe()
        for each in session.tab.snapshot.controls
        if control.form and each.form == control.form and each.gesture != "click"
        if each.entry and each.entry.required and not each.entry.value
    ]


def _confirming_controls(observation: Observation, log: WriteLog) -> frozenset[tuple[str, str]]:
    """The controls that could confirm. None, if the first control may itself have written."""
    # A page such as /items/7/delete needs the gate in order to load, though it only asks.
    shown = {each.url for each in observation.documents if each.status == 200}
    if CONFIRMED in observation.native or any(
        e.method != "GET" or e.url not in shown for e in log.passed
    ):
        return frozenset()
    known = {
        (each.name, each.css) for each in observation.before.controls if not observation.arrived
    }
    return frozenset(
        (each.name, each.css)
        for each in observation.after.controls
        if (each.name, each.css) not in known
        and each.gesture == "click"
        and (each.dialog or each.floating or each.submits or not observation.arrived)
        and not (each.shared or lexicon.dismisses(each.name))
    )


def _normalized(label: str) -> str:
    return re.sub(r"\s+", " ", label.replace("’", "'")).strip().casefold()
