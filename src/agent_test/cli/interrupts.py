"""Ctrl-C and SIGTERM cancel the work, so that the browser is closed and the files are whole."""

import asyncio
import contextlib
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")


def run_cancellable(work: Coroutine[Any, Any, T]) -> T:
    """Raises KeyboardInterrupt if the work lets its cancellation through."""

    async def guarded() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)
        # Not loop.add_signal_handler, which Windows lacks.
        with _on_signal(lambda *_: loop.call_soon_threadsafe(task.cancel)):
            return await task

    try:
        return asyncio.run(guarded())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


@contextlib.contextmanager
def waiting_for_user() -> Iterator[None]:
    """A prompt holds up the event loop, so there the signal itself must raise the cancellation."""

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
