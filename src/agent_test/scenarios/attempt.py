"""One attempt at a scenario: its steps in a fresh tab, and the evidence of each."""

import asyncio
import contextlib
import time
from collections.abc import Iterable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from agent_test.browser.appearance import BrowserError, masked_screenshot, read_tree
from agent_test.browser.overload import load_factor
from agent_test.browser.resend import Resender
from agent_test.browser.tab import Tab
from agent_test.checks.screens import lacks_stopped_data
from agent_test.config.files import make_folder, write_bytes
from agent_test.engine.player import Player
from agent_test.engine.site import SessionCheck
from agent_test.model.errors import BadInput
from agent_test.model.observation import AssertionResult, Observation
from agent_test.model.obstacles import Obstacle, ObstacleCode
from agent_test.model.offers import OfferedRequest
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step
from agent_test.model.traffic import SentWrite
from agent_test.model.urls import address_of, origin_of
from agent_test.policy.gate import WriteGate
from agent_test.policy.login_form import asks_for_code, is_sign_in_page
from agent_test.scenarios.binding import BoundScenario, with_saved
from agent_test.scenarios.model import (
    DEFAULT_SECONDS,
    ApiRequest,
    Part,
    ScenarioStep,
    TokenCheck,
    VisualCheck,
    is_prose,
)
from agent_test.scenarios.reader.steps import slug
from agent_test.scenarios.replies import check_answer
from agent_test.scenarios.results import Attempt, ErrorType, ProseAssertion, StepResult
from agent_test.scenarios.visual import Baselines, check_tokens
from agent_test.sweep.writes.write_tab import written_on_load

_ACTION_SECONDS = 10.0
_STYLE_CHECK_SECONDS = 5.0
_FROZEN = "timed out: the page has stopped answering"
_GATEWAY = (502, 503, 504)
# An element that is in one of these states may yet get out of it.
_TEMPORARY = ("gone", "disabled", "covered", "frame-covered", "out-of-view", "no-such-option")
# Any other obstacle is an `agent_error`.
_ERROR_TYPES: dict[ObstacleCode, ErrorType] = {
    "timed-out": "timeout",
    "assertion-failed": "assertion",
    "http-error": "assertion",
    "crashed": "infrastructure",
    "no-answer": "infrastructure",
    "interrupted": "infrastructure",
}


class _LoadTimedOut(Exception):
    """A `navigate` took longer than its own `timeout:`."""


class AttemptRunner:
    """Plays a scenario once, and fills in its `attempt`.

    Without a `gate` it may neither write nor sign in. `check_session` is given if it shares the
    engine's sign-in, and is used for the first page only: later ones are for the scenario to judge.
    """

    def __init__(
        self,
        bound: BoundScenario,
        folder: Path,
        tab: Tab,
        masker: Masker,
        baselines: Baselines,
        gate: WriteGate | None,
        may_write: bool,
        check_session: SessionCheck | None,
    ) -> None:
        self._scenario, self._secrets = bound.scenario, bound.secrets
        self._tab, self._mask, self._baselines = tab, masker.text, baselines
        self._gate, self._may_write, self._check_session = gate, may_write, check_session
        self._player, self._resender, self._masker = Player(tab), Resender(tab), masker
        self._saved: dict[str, Any] = {}  # from the replies to its requests
        steps = [StepResult(n, s.name) for n, s in enumerate(self._scenario.steps)]
        self.attempt = Attempt(folder, steps, not_run="it was cut short")
        self._open_gate = contextlib.ExitStack()
        self._hints: list[str] = []  # what may explain a failure that comes later
        self._has_started = False
        self._lacked_consent = False  # the page was kept from a write that its author may expect

    async def play(self) -> None:
        scenario = self._scenario
        self._tab.leave_notices(scenario.mode is None)
        self._tab.elements.mask = self._mask
        seconds = scenario.timeout or DEFAULT_SECONDS * load_factor()
        deadline = asyncio.get_running_loop().time() + seconds
        with self._open_gate:
            for entry, result in zip(scenario.steps, self.attempt.steps, strict=True):
                await self._play_entry(entry, result, deadline, seconds)
                if result.status == "failed":
                    return
        self.attempt.not_run = None
        if scenario.expected_result:
            self.attempt.outcome = await self._claim(
                scenario.expected_result, "expected-result.png"
            )

    async def _play_entry(
        self, entry: ScenarioStep, result: StepResult, deadline: float, seconds: float
    ) -> None:
        """Plays one entry of `steps:`, and fills in its `result`."""
        began, limit = time.monotonic(), asyncio.timeout_at(deadline)
        try:
            async with limit:
                obstacle = await self._play_parts(with_saved(entry, self._saved), result)
            if obstacle:
                kind = _ERROR_TYPES.get(obstacle.code, "agent_error")
                self._fail(result, kind, obstacle.message, stopped=obstacle.code == "write-stopped")
            else:
                result.status = (
                    "not_judged" if result.claims or result.has_unjudged_check else "passed"
                )
        except BadInput as error:
            self._fail(result, "agent_error", str(error))
        except _LoadTimedOut as error:
            self._fail(result, "timeout", str(error))
        except TimeoutError:
            too_long = f"timed out: the scenario took longer than {seconds:g} s"
            self._fail(result, "timeout", too_long if limit.expired() else _FROZEN)
        except BrowserError as error:
            kind = "agent_error" if self._tab.is_open else "infrastructure"
            self._fail(result, kind, self._mask(error.message).partition("\n")[0])
        result.duration_ms = round((time.monotonic() - began) * 1000)
        if result.error:
            self._open_gate.close()
            result.screenshot = await self._screenshot(f"{_stem(result)}_FAILED.png")
        elif entry.screenshot and not result.screenshot:
            result.screenshot = await self._screenshot(f"{_stem(result)}.png")

    def _fail(
        self, result: StepResult, kind: ErrorType, message: str, *, stopped: bool = False
    ) -> None:
        """What follows a `stopped` request is neither a pass nor a failure."""
        hints = "".join(f" ({hint})" for hint in list(dict.fromkeys(self._hints))[-3:])
        result.status, result.error_type = "failed", kind
        result.error = self._mask(message + hints)
        self.attempt.needs_consent = self._lacked_consent and kind != "infrastructure"
        not_run = stopped or self._lacked_consent or kind == "infrastructure"
        self.attempt.not_run = result.error if not_run else None

    async def _play_parts(self, entry: ScenarioStep, result: StepResult) -> Obstacle | None:
        """The player gets each run of browser steps. The other checks are made between those."""
        rules = (
            self._page_died,
            self._app_is_down,
            self._request_stopped,
            partial(self._action_failed, entry),
            partial(self._load_failed, result),
            partial(self._assertion_failed, result),
        )
        for are_steps, group in groupby(entry.parts, _is_browser_step):
            parts = list(group)
            if isinstance(parts[0], ApiRequest):
                obstacle = await self._request(parts[0], entry, result)
            elif are_steps:
                trace = await self._player.play(
                    (part for part in parts if isinstance(part, Step)),
                    stop_at=rules,
                    perform=lambda _, step: self._perform(entry, step),
                )
                obstacle = trace.obstacle
            else:
                obstacle = await self._check_appearance(parts, entry, result)
            if obstacle:
                return obstacle
        return None

    async def _perform(self, entry: ScenarioStep, step: Step) -> Observation:
        self._prepare_gate(step)
        if step.action == "navigate":
            # The page that a scenario starts on is opened within its first step, whatever that is.
            observation = await self._load(
                step, entry.timeout if entry.action == "navigate" else None
            )
        else:
            seconds = entry.timeout if step.assertion else _action_seconds(entry)
            observation = await self._player.perform(step.model_copy(update={"timeout": seconds}))
        if not observation.died:
            self._note_hints(observation)
        return observation

    async def _request(
        self, request: ApiRequest, entry: ScenarioStep, result: StepResult
    ) -> Obstacle | None:
        self._prepare_gate(step := request.as_step())
        is_json = not isinstance(request.body, str | None)
        sent = OfferedRequest(
            method=request.method,
            url=request.url,
            type=request.headers.get("content-type", "application/json" if is_json else ""),
            body=step.value if is_json else request.body or "",
            steps=[],
        )
        answer = await self._resender.send(sent, request.headers, _action_seconds(entry))
        stops = self._tab.take_stops()
        if answer:
            return self._record_check(
                result, check_answer(request, answer, self._saved, self._masker)
            )
        if stop := next(
            (each.request for each in stops if each.request.method == sent.method), None
        ):
            self._lacked_consent |= self._scenario.mode is None and not self._may_write
            why = stop.reason if self._may_write else "this scenario may only read"
            return Obstacle("write-stopped", f"{step.target} was stopped, as {why}")
        cors = (
            ""
            if origin_of(sent.url) == origin_of(self._tab.snapshot.url)
            else ", or allows no CORS"
        )
        return Obstacle("no-answer", f"{step.target} does not answer{cors}")

    async def _load(self, step: Step, seconds: float | None) -> Observation:
        check = None if self._has_started else self._check_session
        self._has_started = True
        try:
            async with asyncio.timeout(seconds):
                return await Player(self._tab, check_session=check).load(step)
        except TimeoutError:
            if seconds is None:
                raise
            raise _LoadTimedOut(f"timed out after {seconds:g} s to load {step.target}") from None

    def _page_died(self, observation: Observation) -> Obstacle | None:
        if observation.died == "frozen":
            return Obstacle("timed-out", _FROZEN)
        if observation.died or not self._tab.is_open:
            return Obstacle("crashed", "the browser's tab has crashed or closed")
        return None

    def _app_is_down(self, observation: Observation) -> Obstacle | None:
        page = observation.documents[-1] if observation.documents else None
        if page and page.own and not any(stop.navigation for stop in observation.stops):
            failure = page.failure or ""
            if page.status in _GATEWAY or "ERR_CONNECTION" in failure or "ERR_NAME" in failure:
                why = failure or f"status {page.status}"
                return Obstacle("no-answer", f"{page.url} does not answer ({why})")
        return None

    def _request_stopped(self, observation: Observation) -> Obstacle | None:
        stops = [each for each in observation.stops if each.matters]
        # A file with no mode was written to be run with its writes.
        if self._scenario.mode is None and not self._may_write:
            asked = "confirm" in observation.native
            is_own = any(self._tab.owns(each.request.url) for each in stops)
            self._lacked_consent |= asked or bool(observation.refused) or is_own
            if asked:
                return Obstacle("write-stopped", "the page's question was declined")
        lacks_data = observation.arrived and lacks_stopped_data(observation)
        for stop in stops if lacks_data else observation.stopped:
            sent = stop.request
            why = sent.reason if self._may_write else "this scenario may only read"
            message = f"{sent.method} {sent.url} was stopped, as {why}"
            if self._tab.owns(sent.url) or self._scenario.mode:
                return Obstacle("write-stopped", message)
            # A third party's widget may post at any click, and the author's assertions decide.
            self._hints.append(message)
            self.attempt.stopped.append(self._mask(f"{sent.method} {origin_of(sent.url)}"))
        return None

    def _action_failed(self, entry: ScenarioStep, observation: Observation) -> Obstacle | None:
        step, obstacle = observation.step, observation.obstacle
        if obstacle is None or step.assertion:
            return None
        doing = f"{'wait for' if step.action == 'wait' else step.action} {step.target}".strip()
        if obstacle.is_refusal:
            shared = ", which would end the sign-in that others share"
            why = obstacle.message + (shared if obstacle.code == "signs-out" else "")
            return Obstacle(obstacle.code, f"will not {doing}: {why}")
        if obstacle.code in _TEMPORARY:
            why = self._why_absent(step) if obstacle.code == "gone" else obstacle.message
            seconds = _action_seconds(entry)
            return Obstacle("timed-out", f"timed out after {seconds:g} s to {doing}: {why}")
        if step.action == "scroll":
            return None
        return Obstacle(obstacle.code, f"cannot {doing}: {obstacle}")

    def _load_failed(self, result: StepResult, observation: Observation) -> Obstacle | None:
        if observation.step.action != "navigate":
            return None
        page = observation.documents[-1] if observation.documents else None
        if stop := next((each for each in observation.stops if each.navigation), None):
            self._hints.clear()
            message = f"the way to {stop.request.url} was stopped, as {stop.request.reason}"
            return Obstacle("write-stopped", f"{message}. See origins in the config.")
        if page is None or "download" in observation.native:
            return None
        if page.status is None:
            if page.failure and "ABORTED" not in page.failure:
                return Obstacle("http-error", f"{page.url} did not load ({page.failure})")
            return Obstacle("timed-out", f"timed out to load {page.url}")
        # A scenario may be about a page of refusal, but then it says what it expects there.
        later = (part for step in self._scenario.steps[result.index :] for part in step.parts)
        is_checked = any(not isinstance(p, Step) or p.assertion or p.locator for p in later)
        if page.status < (500 if is_checked else 400):
            return None
        self._hints.clear()
        return Obstacle("http-error", f"{page.url} answered {page.status}")

    def _assertion_failed(self, result: StepResult, observation: Observation) -> Obstacle | None:
        step = observation.step
        if step.assertion is None:
            return None
        assert observation.checked
        wanted = "" if step.assertion.kind == "aria" else f"{step.describe()}: "
        return self._record_check(result, observation.checked, wanted)

    def _record_check(
        self, result: StepResult, checked: AssertionResult, wanted: str = ""
    ) -> Obstacle | None:
        if checked.holds is False:
            return Obstacle("assertion-failed", wanted + checked.evidence)
        result.has_unjudged_check |= checked.holds is None
        result.notes.append(self._mask(checked.evidence))
        return None

    def _prepare_gate(self, step: Step) -> None:
        """It stays open from one step to the next, as a page may save after a pause."""
        gate, is_recorded = self._gate, self._scenario.mode is not None
        self._open_gate.close()
        if gate is None or (is_recorded and step.action == "navigate"):
            return
        background = written_on_load(self._tab) if is_recorded else ()
        page = self._tab.snapshot
        signing_in = is_sign_in_page(page) or asks_for_code(page)
        if not (self._may_write or signing_in):
            return
        log = partial(self._log, signing_in)
        opening = gate.opened(log, background, signing_out=self._check_session is None)
        self._open_gate.enter_context(opening)

    def _log(self, signing_in: bool, write: SentWrite) -> None:
        words = (write.method, write.url.partition("?")[0], write.operation)
        self.attempt.writes.append(self._mask(" ".join(filter(None, words))))
        self.attempt.changed_data |= not signing_in

    def _note_hints(self, observation: Observation) -> None:
        if observation.step.action == "navigate":
            self._hints.clear()
        for stop in observation.stops:
            sent = stop.request
            if stop.navigation and sent.category == "external":
                self._hints.append(f"the way to {origin_of(sent.url)} is not among the origins")
            elif stop.matters and stop.ambient:
                self._hints.append(f"{sent.method} {sent.url} was stopped as the page loaded")
        for each in observation.exchanges:
            if each.own and (each.status or 0) >= (400 if each.resource == "document" else 500):
                self._hints.append(
                    f"{each.method} {urlsplit(each.url).path} answered {each.status}"
                )

    def _why_absent(self, step: Step) -> str:
        page, wanted = self._tab.snapshot, step.locator
        said = f"nothing visible matches on {address_of(page.url)}"
        if is_sign_in_page(page):
            return f"{said}, which asks for a sign-in"
        name = (wanted.name or wanted.label or wanted.text or "").casefold() if wanted else ""
        alike = (each for each in page.controls if name and name in each.name.casefold())
        near = next(alike, None)
        return f'{said}, though there is {near.role} "{near.name}"' if near else said

    async def _check_appearance(
        self, checks: Iterable[Part], entry: ScenarioStep, result: StepResult
    ) -> Obstacle | None:
        """Checks design tokens and baselines. For prose it keeps the page, for a model to judge."""
        for check in checks:
            if isinstance(check, Step):
                assert check.assertion
                claim = await self._claim(check.assertion.expected, f"{_stem(result)}.png")
                result.claims.append(claim)
                result.screenshot = claim.picture.name if claim.picture else None
            elif not isinstance(check, ApiRequest):
                checked = await self._compare(check, entry, result)
                if obstacle := self._record_check(result, checked):
                    return obstacle
        return None

    async def _compare(
        self, check: TokenCheck | VisualCheck, entry: ScenarioStep, result: StepResult
    ) -> AssertionResult:
        """Tries again at each change of the page, until it holds or the time is up."""
        give_up = time.monotonic() + (entry.timeout or _STYLE_CHECK_SECONDS)
        while True:
            pictures: dict[str, bytes] = {}
            if isinstance(check, TokenCheck):
                checked = await check_tokens(self._tab, check)
            else:
                comparison = await self._baselines.check(self._tab, check, self._secrets)
                checked, pictures = comparison.checked, comparison.pictures
            if checked.holds is not False or time.monotonic() > give_up:
                result.files += [
                    self._keep(f"{_stem(result)}_{n}.png", p) for n, p in pictures.items()
                ]
                return checked
            await self._tab.elements.next_change()

    async def _claim(self, says: str, picture: str) -> ProseAssertion:
        name = await self._screenshot(picture)
        url, tree = address_of(self._tab.snapshot.url), await read_tree(self._tab)
        path = self.attempt.folder / name if name else None
        return ProseAssertion(self._mask(says), self._mask(url), self._mask(tree), path)

    async def _screenshot(self, name: str) -> str | None:
        picture = await masked_screenshot(self._tab, self._secrets) if self._tab.is_open else None
        return self._keep(name, picture) if picture else None

    def _keep(self, name: str, picture: bytes) -> str:
        make_folder(self.attempt.folder)
        write_bytes(self.attempt.folder / name, picture)
        return name


def _is_browser_step(part: Part) -> bool:
    return isinstance(part, Step) and not is_prose(part)


def _action_seconds(entry: ScenarioStep) -> float:
    return entry.timeout or _ACTION_SECONDS * load_factor()


def _stem(result: StepResult) -> str:
    """What the names of the step's pictures begin with."""
    return f"step-{result.index + 1}-{slug(result.name)}"
