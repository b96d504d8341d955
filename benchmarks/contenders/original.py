"""Our own command, slowed to the original's method: it waits after each use of a control.

    python -m contenders.original run URL ...

Loads, ways back and replays get no wait, and no model's time is added. Both favour the original.
"""

import asyncio

from agent_test.browser.page.observer import PageObserver
from agent_test.cli.main import main
from agent_test.model.observation import Observation

WAIT_SECONDS = 2
WORKERS = 3
WAITED = "(waited)"  # the line by which the benchmark sees that the waits took place


def add_waits() -> None:
    observe = PageObserver.observe

    async def wait_and_observe(
        observer: PageObserver, seen: Observation, picture: bool, short_wait: bool
    ) -> None:
        if picture and seen.step.locator:
            print(WAITED, flush=True)
            await asyncio.sleep(WAIT_SECONDS)
        await observe(observer, seen, picture, short_wait=short_wait)

    PageObserver.observe = wait_and_observe


if __name__ == "__main__":
    add_waits()
    main()
