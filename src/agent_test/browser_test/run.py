"""`browser-test`: from a request in plain words to a report, by way of a plan and a consent."""

import asyncio
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from agent_test.agents.cost import Meter
from agent_test.agents.jobs import CapReached
from agent_test.agents.scheduler import Scheduler
from agent_test.browser.agent_browser import find_agent_browser
from agent_test.browser_test.agents.progress import BrowserTestProgress
from agent_test.browser_test.folder import CaseFolder
from agent_test.browser_test.report import render_case_report
from agent_test.browser_test.results import Verdict
from agent_test.browser_test.saving import save_cases
from agent_test.browser_test.stages import CaseStages
from agent_test.command.agent_pool import AgentSource
from agent_test.command.consent import Consent
from agent_test.command.options import EngineOptions, build_settings, without_secrets
from agent_test.config.config import Config
from agent_test.config.files import write_text
from agent_test.config.settings import Settings
from agent_test.engine import permitted_hosts
from agent_test.engine.engine import open_engine
from agent_test.engine.sign_in.by_hand import sign_in_by_hand
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.model.errors import Blocked
from agent_test.model.events import Listener, Notice
from agent_test.model.urls import origin_of

CANCELLED = "Cancelled. Nothing more was run."

_SIGN_IN_SECONDS = 10 * 60
_HOW_TO_SIGN_IN = (
    "Set AGENT_TEST_USERNAME and AGENT_TEST_PASSWORD, name a file that does with --env-file, or "
    "run `agent-test login URL` where there is a screen and pass its file with --storage-state."
)


@dataclass(frozen=True)
class CaseRequest:
    folder: CaseFolder
    agents: AgentSource
    config: Config
    url: str | None = None  # with any token that the stored one lacks
    options: EngineOptions = field(default_factory=EngineOptions)
    consent: Consent = field(default_factory=Consent)
    attended: bool = False  # someone may be there to sign in
    allow_host: bool = False
    agent_browser: bool = False
    models: Mapping[str, str] = field(default_factory=dict)
    max_usd: float | None = None


@dataclass(frozen=True)
class Ending:
    report: str | None
    verdicts: tuple[Verdict, ...]
    cut_short: str | None = None  # why, if so


class _NeedsLogin(Exception):
    def __init__(self, url: str) -> None:
        self.url = url


async def browser_test(request: CaseRequest, emit: Listener) -> Ending:
    """Goes on from the run's files. Raises Unanswered, BadInput or, with no plan yet, Blocked."""
    folder = request.folder
    with folder.locked():
        book = BrowserTestProgress(folder, folder.load())
        request.consent.check_token(book)
        test, report, cut_short = book.test, None, None
        try:
            await _Flow(request, book, emit).run()
        except (Blocked, CapReached) as error:
            cut_short = book.masker.text(str(error))
            if test.answer is None:
                raise Blocked(cut_short) from None
        finally:
            # Whatever ends the run, the user must be able to see what was written.
            has_written = any(result.writes for result in test.results)
            if test.answer in ("write", "read-only") or has_written:
                saved = save_cases(test, folder.scenarios)
                report = render_case_report(test, saved, folder.scenarios)
                write_text(folder.final_report, report)
    verdicts = tuple(result.verdict for result in test.results)
    return Ending(report, verdicts, CANCELLED if test.answer == "cancel" else cut_short)


class _Flow:
    def __init__(self, request: CaseRequest, book: BrowserTestProgress, emit: Listener) -> None:
        self._request, self._book, self._emit = request, book, emit
        self._url = request.url or book.test.url
        config = request.config
        self._check_host = permitted_hosts.for_writing(config, request.allow_host)
        meter = Meter(request.max_usd or config.max_usd or 5, book.test.cost_usd, self._note_cost)
        models = {**config.models, **request.models}
        scheduler = Scheduler(request.agents.dispatcher(meter), book.folder, emit, models)
        binary = find_agent_browser() if request.agent_browser else None
        self._stages = CaseStages(book, scheduler, self._check_host, binary)

    async def run(self) -> None:
        test = self._book.test
        if self._request.consent.refusal == "cancel":
            test.answer = "cancel"
            self._book.save()
        if test.answer == "cancel" or (test.plan and not self._decide()):
            return
        if test.plan is None or self._stages.due():
            await self._request.agents.check()
            try:
                await self._in_the_app()
            except _NeedsLogin as wall:
                await self._sign_in(wall.url)
                try:
                    await self._in_the_app()
                except _NeedsLogin:
                    raise self._still_shut_out() from None
        if test.answer in ("write", "read-only"):
            await self._stages.settle()

    async def _in_the_app(self) -> None:
        def meet_wall() -> None:
            raise _NeedsLogin(self._url)

        settings = self._settings()
        settings = replace(settings, identity=replace(settings.identity, ask_credentials=meet_wall))
        async with open_engine(settings, self._emit) as engine:
            self._book.masker = engine.masker
            self._book.test.signed_in = engine.signed_in
            if self._book.test.plan is None:
                self._emit(Notice("Planning."))
                if wall := await self._stages.plan(engine):
                    raise _NeedsLogin(
                        wall if origin_of(wall) == origin_of(self._url) else self._url
                    )
                if not self._decide():
                    return
            self._emit(Notice("Running the cases."))
            await self._stages.work(engine)

    def _decide(self) -> bool:
        """Whether to go on."""
        self._request.consent.decide(self._book, partial(self._check_host, self._url), self._emit)
        return self._book.test.answer != "cancel"

    def _settings(self) -> Settings:
        request, found = self._request, self._book.test.login_url
        settings = build_settings(self._url, request.options, request.config, {}, self._emit)
        identity = settings.identity
        if found and identity.credentials:
            identity = replace(identity, login_url=identity.login_url or found, storage_state=None)
        elif self._book.test.signed_in_by_hand:
            identity = replace(identity, storage_state=saved_sign_in(self._url))
        return replace(settings, identity=identity)

    async def _sign_in(self, wall: str) -> None:
        test = self._book.test
        if self._settings().identity.credentials:
            test.login_url = without_secrets(wall)
        elif test.signed_in_by_hand and test.plan is None:
            raise self._still_shut_out()
        elif self._request.attended and _has_screen():
            try:
                async with asyncio.timeout(_SIGN_IN_SECONDS):
                    saved = saved_sign_in(self._url)
                    await sign_in_by_hand(wall, saved, self._emit, self._settings().network)
            except TimeoutError:
                raise Blocked(f"No one signed in in the window. {_HOW_TO_SIGN_IN}") from None
            test.signed_in_by_hand = True
        else:
            lack = "no one to sign in" if _has_screen() else "no screen to sign in on"
            raise Blocked(f"NEEDS LOGIN: there is {lack}. {_HOW_TO_SIGN_IN}")
        self._book.save()

    def _still_shut_out(self) -> Blocked:
        return Blocked(f"NEEDS LOGIN: the app still asks for a sign-in. {_HOW_TO_SIGN_IN}")

    def _note_cost(self, usd: float) -> None:
        self._book.test.cost_usd = usd
        self._book.save()


def _has_screen() -> bool:
    if sys.platform in ("darwin", "win32"):
        return not os.environ.get("SSH_CONNECTION")
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
