"""Loading should end."""

from collections.abc import Iterator

from agent_test.checks.flaws import component_of, flaw_of, script_or_request_failed, since_load
from agent_test.checks.registry import builtin_check
from agent_test.checks.symptom import Scene, Symptom
from agent_test.model.findings import Expectation
from agent_test.model.flaws import LOADING_SECONDS
from agent_test.model.observation import Observation
from agent_test.model.steps import Step

WAIT_FOR_LOADING = Step(action="wait", until_loaded=True, value=str(LOADING_SECONDS))


def began_loading(seen: Observation) -> str | None:
    """The component of a spinner that came with this step, and that no failure explains."""
    spinner, earlier = flaw_of(seen.after, "spinner"), flaw_of(seen.before, "spinner")
    if spinner is None or (earlier and earlier.css == spinner.css and not seen.arrived):
        return None
    excused = (
        seen.load_request_stopped
        or any(stop.matters for stop in seen.stops)
        or script_or_request_failed(seen)
    )
    return None if excused else spinner.component


def _was_left_by_a_crash(words: str, load: Observation) -> bool:
    """Whether the page came with these words and an uncaught error, which is then the finding."""
    return load.arrived and load.threw and words in load.after.text


@builtin_check(order=100)
def finishes_loading(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    spinner = flaw_of(seen.after, "spinner")
    if not seen.step.until_loaded or not scene.earlier or spinner is None or seen.arrived:
        return
    start = scene.earlier[-1]
    first = flaw_of(start.after, "spinner")
    if (
        first is None
        or first.component != spinner.component
        or any(map(script_or_request_failed, (start, seen)))
    ):
        return
    if spinner.found and any(_was_left_by_a_crash(spinner.found, e) for e in since_load(scene)):
        return
    # A page that keeps asking, or that tells how far it is, may be waiting for a long job.
    asked = {each.url.partition("?")[0] for each in start.exchanges if each.resource == "data"}
    polls = any(each.url.partition("?")[0] in asked for each in seen.exchanges)
    progresses = first.text.rstrip(". ") != spinner.text.rstrip(". ")
    needs_another_host = any(each.failure and not each.own for each in start.exchanges)
    pattern = scene.pattern(scene.url)
    locator = None if start.arrived else start.step.locator
    after = f" after {start.step.describe()}" if locator else ""
    yield Symptom(
        "stuck-loading",
        "major",
        # One spinner component serves many causes, so it is known by where it is.
        cause=f"{'' if spinner.shared else pattern} {component_of(scene, spinner)}",
        title=f"{pattern} never finishes loading{after}",
        detail=f"After {LOADING_SECONDS} s it still shows "
        + (f'"{spinner.found}"' if spinner.found else "a loading indicator")
        + ("." if polls else ", and waits for no request."),
        expected="The content, or a message, takes the place of the loading indicator.",
        url=scene.url,
        lead=polls
        or progresses
        or needs_another_host
        or bool(spinner.hints)
        or seen.load_request_stopped,
        culprit=spinner.css,
        expectation=Expectation(
            rule="loading-ends", given={"css": spinner.css, "text": spinner.found.rstrip(".…")}
        ),
    )
