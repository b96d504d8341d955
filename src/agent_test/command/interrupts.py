"""Ctrl-C and SIGTERM cancel the work, so that the browser is closed and the files are whole.

Work that does not end in time is ended by force. Each file is written whole or not at all, so the
next run resumes either way.
"""

import asyncio
import contextlib
import gc
import os
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, NoReturn, TypeVar

from agent_test.config.processes import kill_children
from agent_test.model.errors import INTERRUPTED

T = TypeVar("T")

_SECONDS_TO_CLOSE = 2.0  # then the browser is killed, which frees whatever waits for it
_SECONDS_TO_REPORT = 2.0  # more, and the process exits wherever it is
# By default Python looks for cycles after 700 new objects, several times in each scan of a page.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_FORCED = b"\nInterrupted before the report was written. Run the same command again to go on.\n"


def run_cancellable(work: Coroutine[Any, Any, T]) -> T:
    """Raises KeyboardInterrupt if the work lets its cancellation through."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    ended = threading.Event()
    with contextlib.ExitStack() as stack:
        stack.callback(ended.set)

        async def guarded() -> T:
            loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)

            def interrupt(*_: object) -> None:
                threading.Thread(target=_force_an_end, args=(ended,), daemon=True).start()
                if not loop.is_closed():
                    loop.call_soon_threadsafe(task.cancel)

            # Not loop.add_signal_handler, which Windows lacks, and which a busy loop never calls.
            # It stays for as long as the loop waits for leftover tasks and threads.
            stack.enter_context(_on_signal(interrupt))
            return await task

        try:
            return asyncio.run(guarded())
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None


def _force_an_end(ended: threading.Event) -> None:
    if ended.wait(_SECONDS_TO_CLOSE):
        return
    kill_children()
    if ended.wait(_SECONDS_TO_REPORT):
        return
    kill_children()
    with contextlib.suppress(OSError):
        os.write(2, _FORCED)
    os._exit(INTERRUPTED)


@contextlib.contextmanager
def blocking() -> Iterator[None]:
    """For a prompt or other work that holds up the event loop: Ctrl-C cancels it at once."""

    def cancel(*_: object) -> NoReturn:
        raise asyncio.CancelledError

    try:
        with _on_signal(cancel):
            yield
    except EOFError:
        cancel()


@contextlib.contextmanager
def _on_signal(handler: Callable[..., object]) -> Iterator[None]:
    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    earlier = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, previous in earlier.items():
            signal.signal(number, previous)
