"""The flow of `browser-test`: plan the request, ask before any write, run the cases, report."""

import asyncio
import os
import sys
from dataclasses import dataclass, replace
from functools import partial

from agent_test.agents.cost import CostMeter
from agent_test.agents.jobs import LimitReached
from agent_test.agents.scheduler import Scheduler
from agent_test.browser.page.agent_browser import find_agent_browser
from agent_test.browser_test.agents.progress import BrowserTestRun
from agent_test.browser_test.folder import BrowserTestFolder
from agent_test.browser_test.options import BrowserTestOptions, Driver
from agent_test.browser_test.phases import BrowserTestPhases
from agent_test.browser_test.report import render_case_report
from agent_test.browser_test.results import Verdict
from agent_test.browser_test.saving import save_cases
from agent_test.command.agent_sources import budget_usd, models_by_agent
from agent_test.command.base import Context
from agent_test.command.consent import Answer, AskToWrite, refusal_in
from agent_test.command.settings import build_settings
from agent_test.command.starting import started_if_asked
from agent_test.config.files import write_text
from agent_test.config.settings import Settings
from agent_test.engine import permitted_hosts
from agent_test.engine.engine import open_engine
from agent_test.engine.sign_in.by_hand import sign_in_by_hand
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.events import Notice
from agent_test.model.secrets.masking import without_secrets
from agent_test.model.text import printable
from agent_test.model.urls import origin_of

_CANCELLED = "Cancelled. Nothing more was run."
_SIGN_IN_SECONDS = 10 * 60
_HOW_TO_SIGN_IN = (
    "Set AGENT_TEST_USERNAME and AGENT_TEST_PASSWORD, name a file that does with --env-file, or "
    "run `agent-test login URL` where there is a screen and pass its file with --storage-state."
)


@dataclass(frozen=True)
class BrowserTestResult:
    """How a `browser-test` run ended."""

    report: str | None
    verdicts: tuple[Verdict, ...]
    cut_short: str | None = None  # why, if so
    cancelled: bool = False


class _NeedsLogin(Exception):
    def __init__(self, url: str) -> None:
        self.url = url


async def run_browser_test(
    options: BrowserTestOptions, context: Context[AskToWrite]
) -> BrowserTestResult:
    """Goes on from the run's files. Raises AnswerNeeded, BadInput or, early on, Blocked."""
    folder = BrowserTestFolder.find(options.out, options.run)
    with folder.locked():
        run = BrowserTestRun(folder, folder.load())
        test, report, cut_short = run.test, None, None
        token = options.confirm_writes
        if token and (test.plan is None or token != folder.token_for(test.plan)):
            raise BadInput(
                "--confirm-writes: that is not the token of this run's plan. Leave the flag out "
                "to see the writes and their token."
            )
        try:
            options = replace(options, safe_to_mutate=options.safe_to_mutate or options.app.sandbox)
            url = options.words[0] if options.words else test.url
            settings = partial(build_settings, url, options, context)
            async with started_if_asked(
                options.app, url, context, settings, allow_host=options.allow_host
            ) as started:
                folder.copy = started.sandbox.copy.folder.name if started.sandbox else ""
                await _Flow(options, started, run).run()
        except (Blocked, LimitReached) as error:
            cut_short = run.masker.text(str(error))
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
    cancelled = test.answer == "cancel"
    return BrowserTestResult(report, verdicts, _CANCELLED if cancelled else cut_short, cancelled)


class _Flow:
    def __init__(
        self, options: BrowserTestOptions, context: Context[AskToWrite], run: BrowserTestRun
    ) -> None:
        assert context.agents is not None
        self._options, self._context, self._run = options, context, run
        self._agents, self._emit, config = context.agents, context.emit, context.config
        self._ask = None if options.yes else context.ask
        # The URL as it was given may hold a token, which the stored one lacks.
        self._url = options.words[0] if options.words else run.test.url
        self._check_host = permitted_hosts.for_writing(config, options.allow_host)
        budget = budget_usd(options.agents.max_usd, config)
        dispatcher = self._agents.dispatcher(CostMeter(budget, run.test.cost_usd, self._save_cost))
        models = models_by_agent(options.agents.model, config)
        scheduler = Scheduler(dispatcher, run.folder, self._emit, models)
        binary = find_agent_browser() if options.driver == Driver.agent_browser else None
        self._phases = BrowserTestPhases(run, scheduler, self._check_host, binary)

    async def run(self) -> None:
        test = self._run.test
        if self._options.cancel:
            test.answer = "cancel"
            self._run.save()
        if test.answer == "cancel" or (test.plan and not self._decide()):
            return
        if test.plan is None or self._phases.due():
            await self._agents.check()
            try:
                await self._plan_and_run()
            except _NeedsLogin as needed:
                await self._sign_in(needed.url)
                try:
                    await self._plan_and_run()
                except _NeedsLogin:
                    raise self._still_signed_out() from None
        if test.answer in ("write", "read-only"):
            await self._phases.judge_screenshots()

    async def _plan_and_run(self) -> None:
        async with open_engine(self._settings(), self._emit) as engine:
            self._run.masker = engine.masker
            self._run.test.signed_in = engine.signed_in
            if self._run.test.plan is None:
                self._emit(Notice("Planning."))
                if sign_in_page := await self._phases.plan(engine):
                    raise _NeedsLogin(
                        sign_in_page
                        if origin_of(sign_in_page) == origin_of(self._url)
                        else self._url
                    )
                if not self._decide():
                    return
            self._emit(Notice("Running the cases."))
            await self._phases.run_cases(engine)

    def _decide(self) -> bool:
        """Settles whether the plan's writes may be made. Returns whether to go on."""
        test, folder = self._run.test, self._run.folder
        assert test.plan is not None
        if test.answer != "cancel":
            test.answer = refusal_in(self._options) or test.answer
        # A yes holds only for the plan that it was given to.
        if test.answer is None or (test.answer == "write" and not folder.has_consent(test.plan)):
            writes = [printable(line) for line in test.plan.describe_writes()]
            test.answer = self._answer(writes, folder.token_for(test.plan))
            if test.answer == "write":
                folder.save_consent(test.plan)
        self._run.save()
        return test.answer != "cancel"

    def _answer(self, writes: list[str], token: str) -> Answer:
        if not writes:
            return "read-only"
        try:
            self._check_host(self._url)
        except BadInput as refusal:
            self._emit(Notice(f"The run is read-only: {refusal}"))
            return "read-only"
        if self._options.confirm_writes == token or self._options.safe_to_mutate:
            return "write"
        if self._ask:
            return self._ask(writes, token)
        self._emit(Notice("No one confirmed the plan's writes, so the run is read-only."))
        return "read-only"

    def _settings(self) -> Settings:
        def stop_at_sign_in() -> None:
            raise _NeedsLogin(self._url)

        context = replace(self._context, ask_credentials=stop_at_sign_in)
        settings = build_settings(self._url, self._options, context)
        found = self._run.test.login_url
        identity = settings.identity
        if found and identity.credentials:
            identity = replace(identity, login_url=identity.login_url or found, storage_state=None)
        elif self._run.test.signed_in_by_hand:
            identity = replace(identity, storage_state=saved_sign_in(self._url))
        return replace(settings, identity=identity)

    async def _sign_in(self, sign_in_page: str) -> None:
        test = self._run.test
        if self._settings().identity.credentials:
            test.login_url = without_secrets(sign_in_page)
        elif test.signed_in_by_hand and test.plan is None:
            raise self._still_signed_out()
        elif self._ask and _has_screen():
            try:
                async with asyncio.timeout(_SIGN_IN_SECONDS):
                    saved = saved_sign_in(self._url)
                    await sign_in_by_hand(sign_in_page, saved, self._emit, self._settings().network)
            except TimeoutError:
                raise Blocked(f"No one signed in in the window. {_HOW_TO_SIGN_IN}") from None
            test.signed_in_by_hand = True
        else:
            lack = "no one to sign in" if _has_screen() else "no screen to sign in on"
            raise Blocked(f"NEEDS LOGIN: there is {lack}. {_HOW_TO_SIGN_IN}")
        self._run.save()

    def _still_signed_out(self) -> Blocked:
        return Blocked(f"NEEDS LOGIN: the app still asks for a sign-in. {_HOW_TO_SIGN_IN}")

    def _save_cost(self, usd: float) -> None:
        self._run.test.cost_usd = usd
        self._run.save()


def _has_screen() -> bool:
    if sys.platform in ("darwin", "win32"):
        return not os.environ.get("SSH_CONNECTION")
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
