"""The `wait` verb: however long it takes, it is recorded as one step."""

import time
from collections.abc import Awaitable, Callable
from fnmatch import fnmatchcase

from agent_test.agents.browsing.actions import conclude
from agent_test.agents.browsing.replies import Misuse, Reply
from agent_test.agents.browsing.session import Session
from agent_test.model.observation import Observation
from agent_test.model.steps import Step

MOST_SECONDS = 10.0
_GLANCE = Step(action="wait", value="0.2")

Condition = Callable[[], Awaitable[bool]]


async def wait(session: Session, words: list[str]) -> Reply:
    seconds, condition = _read(session, words)
    began = time.monotonic()
    if condition:
        await session.look()
        await condition()  # a bad target is refused before anything is observed and lost
    seen = await session.tab.perform(_GLANCE)
    met = False
    while not seen.died:
        session.refs.update(seen.after)
        met = condition is not None and await condition()
        if met or time.monotonic() - began >= seconds:
            break
        _extend(seen, await session.tab.perform(_GLANCE))
    trouble = f"It did not come within {seconds:g} s." if condition and not met else None
    step = Step(action="wait", value=f"{time.monotonic() - began:.1f}")
    return await conclude(session, seen, step, trouble=trouble)


def _read(session: Session, words: list[str]) -> tuple[float, Condition | None]:
    mask = session.site.masker.text  # or waiting could be used to guess at a secret

    async def shows_text() -> bool:
        text = mask((await session.probe("body")).text)
        return " ".join(words[1].split()) in " ".join(text.split())

    async def is_at() -> bool:
        url = mask(session.tab.snapshot.url)
        return words[1] in url or fnmatchcase(url, words[1])

    async def shows_target() -> bool:
        return (await session.probe(words[0])).count > 0

    match words:
        case ["--text" | "-t", _]:
            return MOST_SECONDS, shows_text
        case ["--url" | "-u", _]:
            return MOST_SECONDS, is_at
        case ["--load" | "-l", _]:
            return 0, None
        case [number] if number.isdecimal():
            return min(float(number) / 1000, MOST_SECONDS), None
        case [target] if not target.startswith("-"):
            return MOST_SECONDS, shows_target
    raise Misuse


def _extend(seen: Observation, later: Observation) -> None:
    seen.after, seen.died, seen.deprived = later.after, later.died, later.deprived
    seen.exchanges += later.exchanges
    seen.complaints += later.complaints
    seen.stops += later.stops
    seen.posts_allowed += later.posts_allowed
    seen.native += later.native
    seen.popups += later.popups
