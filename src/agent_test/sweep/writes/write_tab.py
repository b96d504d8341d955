"""The tab in which one write is tried. Its gate opens only for the step that writes."""

import contextlib
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from pydantic import JsonValue

from agent_test.browser.inspection import read_view
from agent_test.browser.tab import Tab
from agent_test.checks.acceptance import is_accepted
from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene, Symptom
from agent_test.checks.writes import WriteFault, doubling_cause
from agent_test.engine.player import Player, unless_died
from agent_test.engine.site import Site
from agent_test.model.findings import Expectation, Finding
from agent_test.model.observation import CONFIRMED, Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.proof import Proof
from agent_test.model.steps import Step, Steps
from agent_test.model.trace import Trace
from agent_test.model.traffic import SentWrite
from agent_test.policy import lexicon, off_limits
from agent_test.policy.gate import WriteGate, request_kind
from agent_test.sweep.evidence import RouteScreenshots, finding_of
from agent_test.sweep.replay.proof import signal_of
from agent_test.sweep.writes.entries import mark_in

_PHASE = "10-write"
_SIGNALS = ("js-error", "console-error", "http-5xx", "http-4xx", "request-failed", "error-screen")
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
    was_accepted: bool = False
    changed_nothing: bool = False
    has_shown_a_change: bool = False  # a fresh load after the write differs from the page before
    stale: tuple[Finding, bool] | None = None  # and whether it is sure; any other fault explains it
    screenshot: str | None = None
    made: dict[str, Steps] = field(default_factory=dict)  # the steps that made a record, by mark
    made_a_spare: bool = False  # a second record, which no later trial needs
    used: str | None = None  # the mark of the record that was acted on
    used_up: Collection[str] = ()
    _last_write: Step = field(init=False)

    def may_use(self, row: str) -> bool:
        """Whether it is a record of the run's own, and not the evidence for a finding."""
        return (mark := mark_in(row)) is not None and mark not in self.used_up

    @property
    def page(self) -> Snapshot:
        return self.tab.snapshot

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

    async def write(self, step: Step) -> WriteResponse:
        """Performs the step with the gate open. Also confirms, once, if the app asks to."""
        before, self._last_write = len(self.sent), step
        observation = await self._through_the_gate(step)
        yes = _confirm_button(observation)
        if yes and not _changes_data(self.sent[before:], observation):
            if reason := off_limits.why_not_control(yes, observation.after):
                raise WriteNotTried(reason)
            observation = await self._through_the_gate(Step(action="click", locator=yes.locator()))
        sent = self.sent[before:]
        if observation.stopped and not _changes_data(sent, observation):
            raise WriteNotTried(observation.stopped[0].request.reason)
        self.screenshot = self._save(await self.tab.picture())
        scene = Scene(observation, self.site.patterns.pattern, self.site.limits)
        signals = [each for each in examine(scene) if each.kind in _SIGNALS]
        for symptom in signals if sent else ():
            proof = Proof(by="check", signal=signal_of(symptom, scene))
            (self.leads if symptom.lead else self.findings).append(self._finding(symptom, proof))
        accepted = not (signals or observation.stopped) and is_accepted(sent, observation)
        self.was_accepted |= accepted
        return WriteResponse(observation, bool(sent), accepted)

    async def report(self, fault: WriteFault, rule: str, **given: JsonValue) -> None:
        """Adds a finding, or a lead if the fault is not sure. Its test runs `rule` with `given`."""
        finding = self.finding_for(fault, rule, given, await self.tab.picture())
        (self.findings if fault.sure else self.leads).append(finding)

    def finding_for(
        self, fault: WriteFault, rule: str, given: Mapping[str, JsonValue], picture: bytes | None
    ) -> Finding:
        self.screenshot = self._save(picture, "-error")
        name = re.sub(r"\d+", "0", self.label)
        symptom = Symptom(
            "failed-write",
            "critical" if fault.rule == "other" else "major",
            cause=f"{self.route} {name} {fault.rule}",
            title=f'"{self.label}" {fault.title}',
            detail=fault.detail,
            expected=fault.expected,
            url=self.page.url,
        )
        if fault.rule == "twice":
            symptom = replace(symptom, same_cause=doubling_cause(self.route, self._last_write))
        return self._finding(symptom, Proof(by="check"), Expectation(rule=rule, given={**given}))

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

        with self.gate.opened(note, written_on_load(self.tab)):
            return (await self._play([step])).observations[0]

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
