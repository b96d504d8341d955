"""The stages of `browser-test` that need agents: planning, working the cases, settling."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from agent_test.agents.browsing.sessions import Equipment, Handler, Sessions, open_sessions
from agent_test.agents.scheduler import Scheduler
from agent_test.browser.agent_browser import open_agent_browser
from agent_test.browser_test.agents.check_verb import check
from agent_test.browser_test.agents.planner import Planning
from agent_test.browser_test.agents.progress import BrowserTestProgress, CaseProgress
from agent_test.browser_test.agents.screenshot_judge import Settling, unsure_checks
from agent_test.browser_test.agents.worker import Working
from agent_test.browser_test.agents.write_verb import WriteVerb
from agent_test.browser_test.results import NOT_CONFIRMED
from agent_test.engine.engine import Engine
from agent_test.model.urls import origin_of
from agent_test.policy.gate import WriteGate


@dataclass
class CaseStages:
    book: BrowserTestProgress
    scheduler: Scheduler
    check_host: Callable[[str], None]
    agent_browser: Path | None

    async def plan(self, engine: Engine) -> str | None:
        """Returns the address of the sign-in page, if that is all that the planner found."""
        planning = Planning(self.book, engine.url)
        assert planning.job.session
        async with contextlib.AsyncExitStack() as stack:
            equipment = await self._equipment(stack, engine, None)
            sessions = await stack.enter_async_context(open_sessions(engine))
            sessions.equip(planning.job.session, equipment)
            await self.scheduler.run_batch([planning], sessions)
        return planning.wall

    def due(self) -> list[CaseProgress]:
        """The cases that need a worker. One that can check nothing without its write needs none."""
        for sheet in self.book.sheets():
            if not sheet.result.finished and not sheet.check_numbers:
                sheet.result.finished, sheet.result.incomplete = True, NOT_CONFIRMED
        self.book.save()
        return [sheet for sheet in self.book.sheets() if not sheet.result.finished]

    async def work(self, engine: Engine) -> None:
        """Readers go first, as their checks were planned on the data as it was."""
        due = self.due()
        for writing in (False, True):
            if batch := [sheet for sheet in due if sheet.may_write == writing]:
                await self._work_on(batch, engine)

    async def settle(self) -> None:
        if batch := [Settling(sheet) for sheet in self.book.sheets() if unsure_checks(sheet)]:
            await self.scheduler.run_batch(batch)

    async def _work_on(self, sheets: Sequence[CaseProgress], engine: Engine) -> None:
        batch = [Working(sheet, origin_of(engine.url)) for sheet in sheets]
        async with contextlib.AsyncExitStack() as stack:
            stack.callback(self.book.save)
            equipment = [await self._equipment(stack, engine, work) for work in batch]
            sessions: Sessions = await stack.enter_async_context(open_sessions(engine))
            for work, its in zip(batch, equipment, strict=True):
                sessions.equip(work.session, its)
                stack.callback(work.take_in)
            await self.scheduler.run_batch(batch, sessions)

    async def _equipment(
        self, stack: contextlib.AsyncExitStack, engine: Engine, work: Working | None
    ) -> Equipment:
        verbs: dict[str, Handler] = {"check": partial(check, work.sheet)} if work else {}
        gate = driver = new_tab = None
        if work and work.sheet.may_write:
            gate = WriteGate(self.check_host)
            verbs["write"] = WriteVerb(work.sheet, gate).write
        if self.agent_browser:
            driver = stack.enter_context(open_agent_browser(self.agent_browser))
        if gate or driver:
            new_tab = await stack.enter_async_context(engine.own_browser(gate, driver))
        return Equipment(verbs, new_tab, work.begin if work else None)
