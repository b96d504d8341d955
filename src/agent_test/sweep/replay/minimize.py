"""Cuts the steps of a finding to the fewest that still show it."""

from collections.abc import Awaitable, Callable, Iterator, Sequence

from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import same_page
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step, Steps, last_action
from agent_test.sweep.replay.playback import SHORT_WAIT, Replay

# Replays are counted and not timed, so that a slow app gets the same steps as a quick one.
_MAX_REPLAYS = 30
_MAY_COME_LATE = ("js-error", "console-error", "http-4xx", "http-5xx", "request-failed")


async def minimize(
    replay: Replay, attempt: Callable[[Steps], Awaitable[Replay | None]], masker: Masker
) -> Replay:
    """`attempt` gives the replay of some steps, if they show the finding."""
    tried: list[Steps] = [replay.steps]
    while len(tried) <= _MAX_REPLAYS:
        shorter = (it for it in _cuts(replay, masker) if _length(it) < _length(replay.steps))
        steps = next((each for each in shorter if each not in tried), None)
        if steps is None:
            break
        tried.append(steps)
        replay = await attempt(steps) or replay
    return replay


def _length(steps: Steps) -> int:
    return sum(step.action != "wait" for step in steps)


def _may_offer(page: Snapshot, step: Step) -> bool:
    return page.busy or not (step.locator and step.locator.css) or locate(step, page) is not None


def _cuts(replay: Replay, masker: Masker) -> Iterator[Steps]:
    """Other steps that may show it, the likeliest of the short ones first."""
    assert replay.symptom is not None
    steps, seen = replay.steps, replay.observations
    last = last_action(steps)
    if last == 0:
        return

    def from_its_address(index: int, rest: Sequence[Step]) -> Iterator[Steps]:
        url = seen[index].after.url
        if same_page(url, seen[0].after.url):
            yield (steps[0], *rest)
        elif url.startswith("http") and masker.address(url) == url:  # or a click supplies a token
            yield (steps[0].model_copy(update={"target": url}), *rest)

    # The fix for a page that fails may be in the link to it, so that click has to stay.
    of_a_page = any(each.began == replay.symptom.at for each in seen[last].documents)
    moves = [
        index
        for index in range(1, last if of_a_page else last + 1)
        if not same_page(seen[index].before.url, seen[index].after.url)
    ]
    if last in moves:
        yield from from_its_address(last, steps[last + 1 :])
    for kept in _likeliest(seen, last):
        yield from from_its_address(kept[0] - 1, [*(steps[at] for at in kept), *steps[last + 1 :]])
    if replay.symptom.kind in _MAY_COME_LATE and not of_a_page and last == len(steps) - 1:
        yield steps[:-1] + SHORT_WAIT  # it may have been on its way before the last step was taken
    for index in reversed(moves):
        yield from from_its_address(index, steps[index + 1 :])
    width = last - 1
    while width:
        for start in range(1, last - width + 1, width):
            following = steps[start + width]
            if not following.locator or _may_offer(seen[start - 1].after, following):
                yield steps[:start] + steps[start + width :]
        width //= 2


def _likeliest(seen: Sequence[Observation], last: int) -> Iterator[list[int]]:
    """The last step and those that brought up its control; then also those that gave it input."""
    needed = [last]
    for index in range(last - 1, 0, -1):
        each, following = seen[index], seen[needed[0]].step
        if not same_page(each.before.url, each.after.url):
            break  # the address may stand for all before it, also for what opened a dialog
        if following.locator and not _may_offer(each.before, following):
            needed = [index, *needed]
    yield needed
    inputs = [
        index
        for index in range(1, last)
        if seen[index].step.action in ("fill", "select")
        and same_page(seen[index].before.url, seen[last].before.url)
    ]
    yield sorted({*needed, *inputs})
