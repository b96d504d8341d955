"""Begins a piece of work again when its browser dies, as a resume would."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from agent_test.browser.launch.scratch import require_disk_space
from agent_test.model.errors import Blocked
from agent_test.model.events import Listener, Notice

T = TypeVar("T")

_ATTEMPTS = 3


async def retry_on_browser_death(
    lost: asyncio.Event, start: Callable[[], Coroutine[Any, Any, T]], emit: Listener
) -> T:
    """Cancels the work as soon as `lost` is set, since a dead browser's pages only look empty."""
    for attempt in range(_ATTEMPTS):
        if attempt:
            emit(Notice("The browser has died. A new one takes over."))
        lost.clear()
        work, loss = asyncio.create_task(start()), asyncio.create_task(lost.wait())
        try:
            await asyncio.wait((work, loss), return_when=asyncio.FIRST_COMPLETED)
        finally:
            loss.cancel()
            await stop(work)
        if not lost.is_set():
            return work.result()
        require_disk_space()
    raise Blocked(
        f"The browser has died {_ATTEMPTS} times. If the machine is short of memory, run again "
        "with fewer --workers."
    )


async def stop(task: asyncio.Task[Any], patience: float = 1) -> None:
    """Cancels the task, and again every `patience` seconds, until it has ended."""
    while not task.done():  # a wait that ends just then may swallow a cancellation
        task.cancel()
        await asyncio.wait((task,), timeout=patience)
    if not task.cancelled():
        task.exception()  # or asyncio would print it
