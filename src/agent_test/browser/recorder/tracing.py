"""Records a tab's steps as a Playwright trace."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from playwright.async_api import BrowserContext, Error

from agent_test.browser.overload import load_factor
from agent_test.browser.recorder.trace_file import masked_trace
from agent_test.model.locate import locate
from agent_test.model.page import Snapshot
from agent_test.model.secrets.masking import MASK, Masker
from agent_test.model.steps import Step

_STOP_SECONDS = 30


class TraceRecording:
    """The steps of one tab, through all its contexts. `folder` holds them unmasked meanwhile."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._parts: list[Path] = []
        self._passwords: list[str] = []
        self._context: BrowserContext | None = None
        self._has_steps = False

    async def start(self, context: BrowserContext) -> None:
        # No screenshots, since a secret cannot be masked in them.
        await context.tracing.start(snapshots=True, screenshots=False, sources=False)
        self._context, self._has_steps = context, False

    async def stop(self) -> None:
        context, self._context = self._context, None
        if context and self._has_steps:
            path = self._folder / f"{len(self._parts)}.zip"
            with contextlib.suppress(Error, TimeoutError):
                async with asyncio.timeout(_STOP_SECONDS * load_factor()):
                    await context.tracing.stop(path=path)
                self._parts.append(path)

    @contextlib.asynccontextmanager
    async def step(self, step: Step, page: Snapshot) -> AsyncIterator[None]:
        """Groups the calls that make up the step."""
        control = locate(step, page) if step.action == "fill" else None
        if control and control.entry and control.entry.type == "password" and step.value:
            self._passwords.append(step.value)
            step = step.model_copy(update={"value": MASK})
        if context := self._context:
            self._has_steps = True
            await context.tracing.group(step.describe())
        try:
            yield
        finally:
            if context and context is self._context:  # a page that dies takes its context along
                with contextlib.suppress(Error):
                    await context.tracing.group_end()

    async def finish(self, title: str, masker: Masker) -> bytes | None:
        """The masked zip, or None if no step was recorded."""
        await self.stop()
        return masked_trace(self._parts, title, masker, self._passwords) if self._parts else None
