"""Records a tab's steps as a Playwright trace."""

import asyncio
import contextlib
from pathlib import Path

from playwright.async_api import BrowserContext, Error

from agent_test.browser.overload import load_factor
from agent_test.browser.scripts import read_script
from agent_test.browser.tracing.trace_file import masked_trace
from agent_test.model.locate import locate
from agent_test.model.page import Snapshot
from agent_test.model.secrets.detection import secrets_in
from agent_test.model.secrets.masking import MASK, Masker
from agent_test.model.steps import Step

_READ_SECONDS = 3
_STOP_SECONDS = 30


class TraceRecording:
    """The steps of one tab, through all its contexts. `folder` holds them unmasked meanwhile."""

    def __init__(self, folder: Path, masker: Masker) -> None:
        self._folder = folder
        self._masker = masker
        self._parts: list[Path] = []
        self._secrets: list[str] = []
        self._context: BrowserContext | None = None
        self._has_steps = False

    async def start(self, context: BrowserContext) -> None:
        # No screenshots, since a secret cannot be masked in them.
        await context.tracing.start(snapshots=True, screenshots=False, sources=False)
        self._context, self._has_steps = context, False

    async def begin(self, step: Step, page: Snapshot) -> None:
        """Groups all calls from here to the next step."""
        control = locate(step, page) if step.action == "fill" else None
        if control and control.entry and control.entry.type == "password" and step.value:
            self._secrets.append(step.value)
            step = step.model_copy(update={"value": MASK})
        if self._context:
            if self._has_steps:
                await self._context.tracing.group_end()
            await self._context.tracing.group(step.describe())
            self._has_steps = True

    async def stop(self) -> None:
        context, self._context = self._context, None
        if not (context and self._has_steps):
            return
        for page in context.pages:
            with contextlib.suppress(Error, TimeoutError):  # it may have frozen
                async with asyncio.timeout(_READ_SECONDS * load_factor()):
                    stored = await page.evaluate(read_script("read_stored"))
                # Also what a report would leave in an address, since it may be a record's id.
                self._secrets += (each.value for item in stored for each in secrets_in(*item))
        path = self._folder / f"{len(self._parts)}.zip"
        with contextlib.suppress(Error, TimeoutError):
            async with asyncio.timeout(_STOP_SECONDS * load_factor()):
                await context.tracing.stop(path=path)
            self._parts.append(path)

    async def finish(self, title: str) -> bytes | None:
        """The masked zip, or None if no step was recorded."""
        await self.stop()
        if not self._parts:
            return None
        return masked_trace(self._parts, title, self._masker, self._secrets)
