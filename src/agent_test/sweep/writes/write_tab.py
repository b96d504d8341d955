"""The tab in which one write is tried. Its gate opens only for the step that writes."""

import contextlib
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from pydantic import JsonValue

from agent_test.browser.inspection import read_view
from agent_test.browser.tab import Tab
from agent_test.checks.acceptance import is_accepted
from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene, Symptom
from agent_test.checks.tables import Stored, has_changed
from agent_test.checks.writes import WriteFault, doubling_cause, rows_holding
from agent_test.engine.player import Player, assertion_failed, unless_died
from agent_test.engine.site import Site
from agent_test.model.findings import Expectation, Finding
from agent_test.model.listings import Listing
from agent_test.model.observation import CONFIRMED, Exchange, Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.proof import Proof
from agent_test.model.steps import Step, Steps
from agent_test.model.trace import Trace
from agent_test.model.traffic import SentWrite
from agent_test.policy import lexicon, off_limits
from agent_test.policy.controls import is_search
from agent_test.policy.gate import WriteGate, request_kind
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sweep.evidence import RouteScreenshots, finding_of
from agent_test.sweep.replay.proof import signal_of
from agent_test.sweep.writes.entries import fill, mark_in

_PHASE = "10-write"
_SIGNALS = ("js-error", "console-error", "http-5xx", "http-4xx", "request-failed", "error-screen")
_CRASHES = ("js-error", "http-5xx")
_YES = re.compile(r"\W*(yes|ok|confirm|continue|proceed|ja|oui|s[ií])\b", re.IGNORECASE)


class WriteNotTried(Exception):
    """Says why a write could not be tried, or must not be."""


@dataclass(frozen=True)
class WriteResponse:
    """How the app took a write."""

    seen: Observation
    sent: bool
    accepted: bool


@dataclass
class WriteTab:
    """Performs the steps of one write trial, and collects its requests and findings."""

    tab: Tab
    site: Site
    gate: WriteGate
    log: Callable[[SentWrite], None]
    route: str
    label: str
    screenshots: RouteScreenshots | None
    username: str
    new_tab: Callable[[], Awaitable[Tab]]
    steps: list[Step] = field(default_factory=list)
    pages: list[Snapshot] = field(default_factory=list)  # after each step, with their views
    findings: list[Finding] = field(default_factory=list)
    leads: list[Finding] = field(default_factory=list)
    sent: list[SentWrite] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)  # of those, with their bodies
    was_accepted: bool = False
    changed_nothing: bool = False
    has_shown_a_change: bool = False  # a fresh load after the write differs from the page before
    stale: tuple[Finding, bool] | None = None  # and whether it is sure; any other fault explains it
    screenshot: str | None = None
    made: dict[str, Steps] = field(default_factory=dict)  # the steps that made a record, by mark
    made_a_spare: bool = False  # a second record, which no later trial needs
    used: str | None = None  # the mark of the record that was acted on
    used_up: Collection[str] = ()
    sandbox: Sandbox | None = None
    own_mark: str | None = None  # of a record that was made for this trial, and is to be used
    has_stored: bool | None = None  # a write has changed a table; None if that cannot be seen
    has_found_its_record: bool = False  # the one that it has created
    odd_input: str | None = None  # says what was entered, if the app may rightly refuse it
    shown_by_tables: set[str] = field(default_factory=set)  # the ids of such findings
    _last_write: Step = field(init=False)

    def may_use(self, row: str) -> bool:
        """Whether it is a record of the run's own, and not the evidence for a finding."""
        mark = mark_in(row)
        return mark is not None and mark not in self.used_up and self.own_mark in (None, mark)

    @property
    def page(self) -> Snapshot:
        return self.tab.snapshot

    @property
    def is_sound(self) -> bool:
        faults = (*self.findings, *self.leads)
        return self.was_accepted and all(each.severity == "minor" for each in faults)

    @property
    def is_priced(self) -> bool:
        return any(map(off_limits.shows_a_price, self.pages))

    def lists(self, mark: str) -> bool:
        """With only one record there may be no list. A field may hold what was searched for."""
        return bool(rows_holding(mark, self.page)) or mark.lower() in self.page.text.lower()

    def search_for_own(self) -> Iterator[Step]:
        """The steps that bring up its own record, if a long list does not show it."""
        if self.own_mark and not rows_holding(self.own_mark, self.page):
            yield from self.search_for(self.own_mark)

    def search_for(self, text: str) -> Iterator[Step]:
        """Each step is chosen when the one before has been taken: a box may have to be unfolded."""

        def box() -> Control | None:
            boxes = (
                each for each in self.page.controls if each.gesture == "fill" and is_search(each)
            )
            return min(boxes, key=lambda each: each.shared is not None, default=None)

        icons = (each for each in self.page.controls if each.glyph == "search" and not each.href)
        if box() is None and (icon := next(icons, None)):
            yield Step(action="click", locator=icon.locator())
        if found := box():
            yield fill(found, text)
            yield Step(action="press", locator=found.locator(), value="Enter")

    async def stored(self, name: str) -> Stored | None:
        """The tables now, with the rows that hold a record's name. None if they cannot be read."""
        if self.sandbox is None or (tables := await self.sandbox.tables()) is None:
            return None
        return Stored(tables, await self.sandbox.rows_holding(name, tables) if name else {})

    @contextlib.asynccontextmanager
    async def other_tab(self) -> AsyncIterator[Tab]:
        tab = await self.new_tab()
        try:
            yield tab
        finally:
            await tab.close()

    async def follow(self, steps: Iterable[Step]) -> Snapshot:
        """Raises WriteNotTried unless all of them can be performed."""
        await self._play(steps)
        return self.page

    async def enter(self, steps: Iterable[Step]) -> list[Step]:
        """Returns those that could be performed: one field's value may take another field away."""
        performed = []
        for step in steps:
            with contextlib.suppress(WriteNotTried):
                await self._play([step])
                performed.append(step)
        return performed

    async def make_a_record(self, creation: Steps, mark: str) -> None:
        """For the trial that follows, to which these writes do not count."""
        await self.follow(creation[:-1])
        is_accepted = (await self.write(creation[-1])).accepted
        self.sent, self.findings, self.leads, self.was_accepted = [], [], [], False
        self.has_stored = None
        if not is_accepted:
            raise WriteNotTried("the record that it needs could not be made")
        self.own_mark = mark

    async def play_with_writes(self, steps: Iterable[Step]) -> None:
        """As a scenario plays them. Raises WriteNotTried unless each assertion holds."""
        for step in steps:
            if failure := assertion_failed(await self._through_the_gate(step)):
                raise WriteNotTried(failure.message)

    async def write(self, step: Step) -> WriteResponse:
        """Performs the step with the gate open. Also confirms, once, if the app asks to."""
        before, self._last_write = len(self.sent), step
        was_stored = await self.stored("")
        observation = await self._through_the_gate(step)
        yes = _confirm_button(observation)
        if yes and not _changes_data(self.sent[before:], observation):
            if reason := off_limits.why_not_control(yes, observation.after, priced=self.is_priced):
                raise WriteNotTried(reason)
            observation = await self._through_the_gate(Step(action="click", locator=yes.locator()))
        sent = self.sent[before:]
        if observation.stopped and not _changes_data(sent, observation):
            raise WriteNotTried(observation.stopped[0].request.reason)
        self.screenshot = self._save(await self.tab.picture())
        scene = Scene(observation, self.site.patterns.pattern, self.site.limits)
        # What the pages show with no write, such as a missing file, is not the write's doing.
        known = self.site.sweep.confirmed
        signals = [e for e in examine(scene) if e.kind in _SIGNALS and e.id not in known]
        for symptom in signals if sent else ():
            if self.odd_input:
                if symptom.kind not in _CRASHES:
                    continue
                symptom = replace(symptom, detail=f"{self.odd_input}\n{symptom.detail}")
            proof = Proof(by="check", signal=signal_of(symptom, scene))
            (self.leads if symptom.lead else self.findings).append(self._finding(symptom, proof))
        has_failed = any(each.severity != "minor" for each in signals)
        accepted = not (has_failed or observation.stopped) and is_accepted(sent, observation)
        accepted &= not sent or _changes_data(sent, observation)
        self.was_accepted |= accepted
        if was_stored and (stored := await self.stored("")):
            self.has_stored = bool(self.has_stored) or has_changed(was_stored, stored)
        return WriteResponse(observation, bool(sent), accepted)

    async def report(self, fault: WriteFault, test: Expectation | None) -> None:
        """Adds a finding, or a lead if the fault is not sure. With no `test`, no page shows it."""
        finding = self.finding_for(fault, test, await self.tab.picture())
        (self.findings if fault.sure else self.leads).append(finding)
        self.shown_by_tables.update([finding.id] * (test is None))

    async def report_rows(
        self,
        fault: WriteFault,
        listing: Listing,
        should: str,
        text: str,
        noted_at: int,
        **more: str,
    ) -> None:
        """Its test compares the list with how it was after `noted_at` steps."""
        given: dict[str, JsonValue] = {
            "rows": listing.row_css,
            "should": should,
            "text": text,
            **more,
        }
        given["noted_before_step"] = noted_at
        await self.report(fault, Expectation(rule="written-rows", given=given))

    async def report_field(self, fault: WriteFault, css: str, label: str, old: str | bool) -> None:
        given: dict[str, JsonValue] = {"css": css, "label": label, "old": old}
        await self.report(fault, Expectation(rule="saved-field", given=given))

    def finding_for(
        self, fault: WriteFault, test: Expectation | None, picture: bytes | None
    ) -> Finding:
        self.screenshot = self._save(picture, "-error")
        name = re.sub(r"\d+", "0", self.label)
        symptom = Symptom(
            "failed-write",
            "critical" if fault.rule == "other" else fault.severity,
            cause=f"{self.route} {name} {fault.rule}",
            title=f'"{self.label}" {fault.title}',
            detail=fault.detail,
            expected=fault.expected,
            url=self.page.url,
        )
        if fault.rule == "twice":
            symptom = replace(symptom, same_cause=doubling_cause(self.route, self._last_write))
        return self._finding(symptom, Proof(by="check"), test)

    def _finding(self, symptom: Symptom, proof: Proof, test: Expectation | None = None) -> Finding:
        symptom = replace(
            symptom, url=self.page.url, expectation=test, culprit=None, former_cause=""
        )
        shot = self.screenshots.path_of(self.screenshot) if self.screenshots else None
        finding = finding_of(symptom, self.route, self.steps, shot)
        return finding.model_copy(update={"writes": True, "proof": proof})

    async def _through_the_gate(self, step: Step) -> Observation:
        def note(write: SentWrite) -> None:
            self.log(write)
            self.sent.append(write)

        with self.gate.opened(note, written_on_load(self.tab), priced=self.is_priced):
            observation = (await self._play([step])).observations[0]
        passed = {(each.method, each.url) for each in self.sent if each.method != "GET"}
        self.exchanges += [e for e in observation.exchanges if (e.method, e.url) in passed]
        return observation

    async def _play(self, steps: Iterable[Step]) -> Trace:
        trace = await Player(self.tab, check_session=unless_died(self._after_step)).play(steps)
        if trace.obstacle:
            is_interrupted = trace.obstacle.code == "interrupted"
            raise WriteNotTried(trace.obstacle.message if is_interrupted else trace.failure)
        return trace

    async def _after_step(self, tab: Tab, observation: Observation) -> None:
        self.steps.append(observation.step)
        await self.site.check_session(tab, observation)
        await read_view(tab, observation.after)
        self.pages.append(observation.after)

    def _save(self, picture: bytes | None, suffix: str = "") -> str | None:
        if self.screenshots is None:
            return None
        label = self.site.masker.text(self.label)
        return self.screenshots.save(_PHASE, label, picture, suffix)


def written_on_load(tab: Tab) -> set[str]:
    """The kinds of request that pages send by themselves, which an open gate still stops."""
    return {request_kind(method, path, name) for method, path, name in tab.writes_on_load}


def _changes_data(sent: list[SentWrite], observation: Observation) -> bool:
    """A page such as /items/7/delete needs the gate in order to load, though it only asks."""
    shown = {each.url for each in observation.documents if each.status == 200}
    return CONFIRMED in observation.native or any(
        e.method != "GET" or e.url not in shown for e in sent
    )


def _confirm_button(observation: Observation) -> Control | None:
    known = {
        (each.name, each.css) for each in observation.before.controls if not observation.arrived
    }
    answers = (
        each
        for each in observation.after.controls
        if (each.name, each.css) not in known and each.gesture == "click" and not each.shared
        if each.dialog is not None or each.submits
        if (_YES.match(each.name) or lexicon.is_destructive(each.name)) and not each.disabled
    )
    return next((each for each in answers if not lexicon.dismisses(each.name)), None)
