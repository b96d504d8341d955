"""Runs that take away what was ours in a fault: our input, our own load, or our haste."""

from collections.abc import Awaitable, Callable

from agent_test.browser.overload import load_factor
from agent_test.browser.tab import Tab
from agent_test.engine.site import Site
from agent_test.model.load import patience
from agent_test.model.steps import Step, Steps, navigate
from agent_test.sweep.evidence import UnconfirmedFinding
from agent_test.sweep.page_state import paths_to_try
from agent_test.sweep.replay.playback import SHORT_WAIT, Replay

Attempt = Callable[[Steps], Awaitable[Replay | None]]

_OF_AN_ERROR = ("js-error", "console-error", "http-4xx", "http-5xx", "request-failed")
_MAX_PAUSES_IN_VAIN = 8
_LONG_WAIT = Step(action="wait", value="4")


async def first_showing(
    candidate: UnconfirmedFinding, attempt: Attempt, misses: list[Replay], tab: Tab, site: Site
) -> Replay | None:
    """A replay that shows the fault with nothing of ours to explain it.

    `attempt` gives the replay of some steps if they show it, and otherwise adds it to `misses`.
    """
    finding, steps = candidate.finding, tuple(candidate.finding.steps)
    doubt = candidate.symptom.doubt if candidate.symptom else None
    if doubt == "input":
        plain = without_our_input(steps, tab)
        return await attempt(plain + SHORT_WAIT) if plain else None
    if doubt == "load" and tab.turns.in_vain >= _MAX_PAUSES_IN_VAIN:
        return None
    paths = paths_to_try(steps, candidate.steps_taken)
    is_timed = finding.kind in ("slow", "hang") and finding.id not in site.sweep.confirmed
    if is_timed or doubt == "load":
        # Our other tabs may have kept the server or the machine busy.
        async with tab.turns.alone(tab):
            replay = await _first_of(paths, attempt)
        tab.turns.in_vain += replay is None
        return replay
    replay = await _first_of(paths, attempt)
    if replay is None and finding.kind in _OF_AN_ERROR and _was_hurried(candidate, misses):
        return await attempt((*(e for step in steps for e in (step, *SHORT_WAIT)), _LONG_WAIT))
    return replay


def without_our_input(steps: Steps, tab: Tab) -> Steps:
    """The same steps with nothing typed, and none of our values in an address."""
    kept = []
    for step in steps:
        if step.action == "navigate":
            if (url := tab.carried.without(step.target)) is None:
                return ()
            kept.append(navigate(url))
        elif step.action != "fill":
            kept.append(step)
    return tuple(kept)


async def draws_late(tab: Tab) -> bool:
    """Whether a page that a replay has left blank shows something, given more time."""
    was = tab.snapshot
    wait = Step(action="wait", value=str(float(_LONG_WAIT.value or 0) * load_factor()))
    later = await tab.perform(wait)
    return not later.died and later.after.text_length > was.text_length and not later.after.blank


async def _first_of(paths: list[Steps], attempt: Attempt) -> Replay | None:
    for path in paths:
        if replay := await attempt(path + SHORT_WAIT):
            return replay
    return None


def _was_hurried(candidate: UnconfirmedFinding, misses: list[Replay]) -> bool:
    """Whether a busy machine, or a late control, may be why the steps did not get to the fault."""
    observations = (each for replay in misses for each in replay.observations)
    came_early = any(each.obstacle and each.obstacle.code == "gone" for each in misses)
    was_busy = any(patience(each.slowdown) > 1.5 for each in observations)
    return not candidate.is_artificial and (came_early or was_busy)
