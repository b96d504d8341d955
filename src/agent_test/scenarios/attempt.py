"""One attempt at a scenario: its steps in a fresh tab, and the evidence of each."""

import asyncio
import contextlib
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from agent_test.browser.appearance import BrowserError, masked_screenshot, read_tree
from agent_test.browser.overload import load_factor
from agent_test.browser.tab import Tab
from agent_test.checks.screens import lacks_stopped_data
from agent_test.config.files import write_bytes, writing
from agent_test.engine.player import Player
from agent_test.engine.site import SessionCheck
from agent_test.model.errors import BadInput
from agent_test.model.observation import AssertionResult, Observation
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step
from agent_test.model.traffic import SentWrite
from agent_test.model.urls import address_of, origin_of
from agent_test.policy.gate import WriteGate
from agent_test.policy.login_form import asks_for_code, is_sign_in_page
from agent_test.scenarios.binding import BoundScenario
from agent_test.scenarios.model import (
    DEFAULT_SECONDS,
    Part,
    ScenarioStep,
    TokenCheck,
    VisualCheck,
    is_prose,
)
from agent_test.scenarios.reader.steps import slug
from agent_test.scenarios.results import Attempt, ErrorType, ProseAssertion, StepResult
from agent_test.scenarios.visual import Baselines, check_tokens
from agent_test.sweep.writes.write_tab import written_on_load

_ACTION_SECONDS = 10.0
_LOOK_SECONDS = 5.0
_FROZEN = "the page has stopped answering"
_GATEWAY = (502, 503, 504)
# An element that is in one of these states may yet get out of it.
_MAY_PASS = ("gone", "disabled", "covered", "frame-covered", "out-of-view", "no-such-option")


@dataclass(frozen=True)
class AttemptSetup:
    """What an attempt is given."""

    tab: Tab
    masker: Masker
    baselines: Baselines
    gate: WriteGate | None  # None: it may neither write nor sign in
    may_write: bool
    own_session: bool  # no one else shares its sign-in
    # For the first page only: later ones are for the scenario to judge.
    check_session: SessionCheck | None


class _Failed(Exception):
    def __init__(self, kind: ErrorType, message: str, *, not_run: bool = False) -> None:
        self.kind, self.message = kind, message
        self.not_run = not_run or kind == "infrastructure"


class AttemptRunner:
    def __init__(self, bound: BoundScenario, stage: AttemptSetup, folder: Path) -> None:
        self._scenario, self._secrets, self._stage = bound.scenario, bound.secrets, stage
        self._tab, self._mask = stage.tab, stage.masker.text
        steps = [StepResult(n, s.name) for n, s in enumerate(self._scenario.steps)]
        self.attempt = Attempt(folder, steps, not_run="it was cut short")
        self._opened = contextlib.ExitStack()
        self._hints: list[str] = []  # what may explain a failure that comes later
        self._has_entered = False
        # It was written to be run with its writes, and may not make them.
        self._is_held_back = self._scenario.mode is None and not stage.may_write
        self._was_deprived = False

    async def play(self) -> None:
        scenario = self._scenario
        self._tab.leave_notices(scenario.mode is None)
        self._tab.elements.mask = self._mask
        seconds = scenario.timeout or DEFAULT_SECONDS * load_factor()
        deadline = asyncio.get_running_loop().time() + seconds
        with self._opened:
            for step, result in zip(scenario.steps, self.attempt.steps, strict=True):
                await self._take(step, result, deadline, seconds)
                if result.status == "failed":
                    return
        self.attempt.not_run = None
        if scenario.expected_result:
            self.attempt.outcome = await self._claim(
                scenario.expected_result, "expected-result.png"
            )

    async def _take(
        self, step: ScenarioStep, result: StepResult, deadline: float, seconds: float
    ) -> None:
        began, limit = time.monotonic(), asyncio.timeout_at(deadline)
        stem = f"step-{result.index + 1}-{slug(result.name)}"
        try:
            async with limit:
                for part in step.parts:
                    await self._do(part, step, result, stem)
            result.status = "not_judged" if result.claims or result.has_unjudged_check else "passed"
        except _Failed as failure:
            self._fail(result, failure)
        except BadInput as error:
            self._fail(result, _Failed("agent_error", str(error)))
        except TimeoutError:
            why = f"the scenario took longer than {seconds:g} s" if limit.expired() else _FROZEN
            self._fail(result, _Failed("timeout", f"timed out: {why}"))
        except BrowserError as error:
            kind: ErrorType = "agent_error" if self._tab.is_open else "infrastructure"
            self._fail(result, _Failed(kind, self._mask(error.message).partition("\n")[0]))
        result.duration_ms = round((time.monotonic() - began) * 1000)
        if result.error:
            self._opened.close()
            result.screenshot = await self._photograph(f"{stem}_FAILED.png")
        elif step.screenshot and not result.screenshot:
            result.screenshot = await self._photograph(f"{stem}.png")

    def _fail(self, result: StepResult, failure: _Failed) -> None:
        hints = "".join(f" ({hint})" for hint in list(dict.fromkeys(self._hints))[-3:])
        result.status, result.error_type = "failed", failure.kind
        result.error = self._mask(failure.message + hints)
        self.attempt.needs_consent = self._was_deprived and failure.kind != "infrastructure"
        self.attempt.not_run = result.error if failure.not_run or self._was_deprived else None

    async def _do(self, part: Part, step: ScenarioStep, result: StepResult, stem: str) -> None:
        if isinstance(part, Step) and not part.assertion:
            await self._act(part, step, result)
            return
        if isinstance(part, Step) and part.assertion and is_prose(part):
            result.claims.append(claim := await self._claim(part.assertion.expected, f"{stem}.png"))
            result.screenshot = claim.picture.name if claim.picture else None
            return
        if isinstance(part, Step):
            seen = await self._perform(part.model_copy(update={"timeout": step.timeout}))
            assert seen.checked and part.assertion
            checked = seen.checked
            wanted = "" if part.assertion.kind == "aria" else f"{part.describe()}: "
        else:
            checked, wanted = await self._look(part, step, result, stem), ""
        if checked.holds is False:
            raise _Failed("assertion", wanted + checked.evidence)
        result.has_unjudged_check |= checked.holds is None
        result.notes.append(self._mask(checked.evidence))

    async def _act(self, step: Step, entry: ScenarioStep, result: StepResult) -> None:
        seconds = entry.timeout or _ACTION_SECONDS * load_factor()
        if step.action == "navigate":
            # The page that a scenario starts on is opened within its first step, whatever that is.
            seen = await self._load(step, entry.timeout if entry.action == "navigate" else None)
        else:
            seen = await self._perform(step.model_copy(update={"timeout": seconds}))
        doing = f"{'wait for' if step.action == 'wait' else step.action} {step.target}".strip()
        obstacle = seen.obstacle
        if obstacle and obstacle.is_refusal:
            shared = ", which would end the sign-in that others share"
            why = obstacle.message + (shared if obstacle.code == "signs-out" else "")
            raise _Failed("agent_error", f"will not {doing}: {why}")
        if obstacle and obstacle.code in _MAY_PASS:
            why = self._absence(step) if obstacle.code == "gone" else obstacle.message
            raise _Failed("timeout", f"timed out after {seconds:g} s to {doing}: {why}")
        if obstacle and step.action != "scroll":
            raise _Failed("agent_error", f"cannot {doing}: {obstacle}")
        if step.action == "navigate":
            self._vet_page(seen, result)

    async def _load(self, step: Step, seconds: float | None) -> Observation:
        try:
            async with asyncio.timeout(seconds):
                return await self._perform(step)
        except TimeoutError:
            message = f"timed out after {seconds:g} s to load {step.target}"
            raise _Failed("timeout", message) from None

    async def _perform(self, step: Step) -> Observation:
        self._ready_gate(step)
        if self._has_entered:
            seen = await self._tab.perform(step)
        else:
            self._has_entered = True
            seen = await Player(self._tab, check_session=self._stage.check_session).load(step)
        if seen.died == "frozen":
            raise _Failed("timeout", f"timed out: {_FROZEN}")
        if seen.died or not self._tab.is_open:
            raise _Failed("infrastructure", "the browser's tab has crashed or closed")
        self._note_hints(seen)
        page = seen.documents[-1] if seen.documents else None
        if page and page.own and not any(stop.navigation for stop in seen.stops):
            lost = page.failure or ""
            if page.status in _GATEWAY or "ERR_CONNECTION" in lost or "ERR_NAME" in lost:
                why = lost or f"status {page.status}"
                raise _Failed("infrastructure", f"{page.url} does not answer ({why})")
        self._vet_stops(seen)
        return seen

    def _vet_stops(self, seen: Observation) -> None:
        """What follows a stopped request is neither a pass nor a failure."""
        if self._is_held_back:
            own = (each for each in seen.stops if self._tab.owns(each.request.url))
            asked = "confirm" in seen.native
            self._was_deprived |= asked or bool(seen.refused) or any(e.matters for e in own)
            if asked:
                raise _Failed("agent_error", "the page's question was declined")
        starved = seen.arrived and lacks_stopped_data(seen)
        for stop in [each for each in seen.stops if each.matters] if starved else seen.stopped:
            sent = stop.request
            why = sent.reason if self._stage.may_write else "this scenario may only read"
            message = f"{sent.method} {sent.url} was stopped, as {why}"
            if self._tab.owns(sent.url) or self._scenario.mode:
                raise _Failed("agent_error", message, not_run=True)
            # A third party's widget may post at any click, and the author's assertions decide.
            self._hints.append(message)
            self.attempt.stopped.append(self._mask(f"{sent.method} {origin_of(sent.url)}"))

    def _vet_page(self, seen: Observation, result: StepResult) -> None:
        page = seen.documents[-1] if seen.documents else None
        if stop := next((each for each in seen.stops if each.navigation), None):
            self._hints.clear()
            message = f"the way to {stop.request.url} was stopped, as {stop.request.reason}"
            raise _Failed("agent_error", f"{message}. See origins in the config.", not_run=True)
        if page is None or "download" in seen.native:
            return
        if page.status is None:
            if page.failure and "ABORTED" not in page.failure:
                raise _Failed("assertion", f"{page.url} did not load ({page.failure})")
            raise _Failed("timeout", f"timed out to load {page.url}")
        # A scenario may be about a page of refusal, but then it says what it expects there.
        later = (part for step in self._scenario.steps[result.index :] for part in step.parts)
        is_checked = any(not isinstance(p, Step) or p.assertion or p.locator for p in later)
        if page.status >= (500 if is_checked else 400):
            self._hints.clear()
            raise _Failed("assertion", f"{page.url} answered {page.status}")

    def _ready_gate(self, step: Step) -> None:
        """It stays open from one step to the next, as a page may save after a pause."""
        gate, is_recorded = self._stage.gate, self._scenario.mode is not None
        self._opened.close()
        if gate is None or (is_recorded and step.action == "navigate"):
            return
        background = written_on_load(self._tab) if is_recorded else ()
        page = self._tab.snapshot
        signing_in = is_sign_in_page(page) or asks_for_code(page)
        if not (self._stage.may_write or signing_in):
            return
        log = partial(self._log, signing_in)
        opening = gate.opened(log, background, signing_out=self._stage.own_session)
        self._opened.enter_context(opening)

    def _log(self, signing_in: bool, passage: SentWrite) -> None:
        words = (passage.method, passage.url.partition("?")[0], passage.operation)
        self.attempt.writes.append(self._mask(" ".join(filter(None, words))))
        self.attempt.changed_data |= not signing_in

    def _note_hints(self, seen: Observation) -> None:
        if seen.step.action == "navigate":
            self._hints.clear()
        for stop in seen.stops:
            sent = stop.request
            if stop.navigation and sent.category == "external":
                self._hints.append(f"the way to {origin_of(sent.url)} is not among the origins")
            elif stop.matters and stop.ambient:
                self._hints.append(f"{sent.method} {sent.url} was stopped as the page loaded")
        for each in seen.exchanges:
            if each.own and (each.status or 0) >= (400 if each.resource == "document" else 500):
                self._hints.append(
                    f"{each.method} {urlsplit(each.url).path} answered {each.status}"
                )

    def _absence(self, step: Step) -> str:
        page, wanted = self._tab.snapshot, step.locator
        said = f"nothing visible matches on {address_of(page.url)}"
        if is_sign_in_page(page):
            return f"{said}, which asks for a sign-in"
        name = (wanted.name or wanted.label or wanted.text or "").casefold() if wanted else ""
        alike = (each for each in page.controls if name and name in each.name.casefold())
        near = next(alike, None)
        return f'{said}, though there is {near.role} "{near.name}"' if near else said

    async def _look(
        self, check: TokenCheck | VisualCheck, step: ScenarioStep, result: StepResult, stem: str
    ) -> AssertionResult:
        give_up = time.monotonic() + (step.timeout or _LOOK_SECONDS)
        while True:
            pictures: dict[str, bytes] = {}
            if isinstance(check, TokenCheck):
                checked = await check_tokens(self._tab, check)
            else:
                comparison = await self._stage.baselines.check(self._tab, check, self._secrets)
                checked, pictures = comparison.checked, comparison.pictures
            if checked.holds is not False or time.monotonic() > give_up:
                result.files += [self._keep(f"{stem}_{n}.png", p) for n, p in pictures.items()]
                return checked
            await self._tab.elements.next_change()

    async def _claim(self, says: str, picture: str) -> ProseAssertion:
        name = await self._photograph(picture)
        url, tree = address_of(self._tab.snapshot.url), await read_tree(self._tab)
        path = self.attempt.folder / name if name else None
        return ProseAssertion(self._mask(says), self._mask(url), self._mask(tree), path)

    async def _photograph(self, name: str) -> str | None:
        picture = await masked_screenshot(self._tab, self._secrets) if self._tab.is_open else None
        return self._keep(name, picture) if picture else None

    def _keep(self, name: str, picture: bytes) -> str:
        with writing(self.attempt.folder):
            self.attempt.folder.mkdir(parents=True, exist_ok=True)
        write_bytes(self.attempt.folder / name, picture)
        return name
