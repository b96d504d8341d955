"""Cuts the steps of a finding to the fewest that still show it."""

import time
from collections.abc import Awaitable, Callable, Iterator

from agent_test.model.locate import locate
from agent_test.model.page import Snapshot
from agent_test.model.patterns import same_page
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step, Steps, navigate
from agent_test.sweep.replay.playback import SHORT_WAIT, Replay

_MAX_TRIALS = 8
_MAX_SECONDS = 20.0
_MAY_COME_LATE = ("js-error", "console-error", "http-4xx", "http-5xx", "request-failed")
_WAITED_OUT = ("hang", "slow", "stuck-loading")  # each trial that shows one takes seconds


async def minimize(
    replay: Replay, attempt: Callable[[Steps], Awaitable[Replay | None]], masker: Masker
) -> Replay:
    """`attempt` gives the replay of some steps, if they show the finding."""
    assert replay.symptom is not None
    most = 2 if replay.symptom.kind in _WAITED_OUT else _MAX_TRIALS
    give_up = time.monotonic() + _MAX_SECONDS
    tried: list[Steps] = [replay.steps]
    while len(tried) <= most and time.monotonic() < give_up:
        steps = next((each for each in _shorter(replay, masker) if each not in tried), None)
        if steps is None:
            break
        tried.append(steps)
        shown = await attempt(steps)
        if shown and _length(shown.steps) < _length(replay.steps):
            replay = shown
    return replay


def _length(steps: Steps) -> int:
    return sum(step.action != "wait" for step in steps)


def _may_offer(page: Snapshot, step: Step) -> bool:
    return page.busy or not (step.locator and step.locator.css) or locate(step, page) is not None


def _shorter(replay: Replay, masker: Masker) -> Iterator[Steps]:
    """The boldest cuts come first."""
    assert replay.symptom is not None
    steps, observation = replay.steps, replay.observations
    last = max(index for index, step in enumerate(steps) if step.action != "wait")
    if last == 0:
        return
    # The fix for a page that fails may be in the link to it, so that click has to stay.
    of_a_page = any(each.began == replay.symptom.at for each in observation[last].documents)
    if replay.symptom.kind in _MAY_COME_LATE and not of_a_page and last == len(steps) - 1:
        yield steps[:-1] + SHORT_WAIT  # it may have been on its way before the last step was taken
    for index in range(last - 1 if of_a_page else last, 0, -1):
        before, after = observation[index].before.url, observation[index].after.url
        can_be_stored = masker.address(after) == after  # or the click has to supply its token
        if after.startswith("http") and can_be_stored and not same_page(before, after):
            yield (navigate(after), *steps[index + 1 :])
    width = last - 1
    while width:
        for start in range(1, last - width + 1, width):
            following = steps[start + width]
            if not following.locator or _may_offer(observation[start - 1].after, following):
                yield steps[:start] + steps[start + width :]
        width //= 2
