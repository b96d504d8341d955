"""What a repair may not do. Every repair passes these rules, whoever chose it."""

from collections.abc import Sequence

from agent_test.model.steps import Locator, Step
from agent_test.suite.fingerprints import StepEffect
from agent_test.suite.records import Recording

LONGEST_WAIT = 30.0


def is_same_locator(one: Locator | None, other: Locator | None) -> bool:
    if one is None or other is None:
        return False
    return one.model_dump(exclude={"query"}) == other.model_dump(exclude={"query"})


def assertions_about_control(recording: Recording, index: int) -> list[int]:
    """The assertions about the very control that the action at `index` uses, on its page."""
    return [
        at
        for at, step in enumerate(recording.steps)
        if step.assertion
        and recording.routes[at] == recording.routes[index]
        and is_same_locator(step.locator, recording.steps[index].locator)
    ]


def why_not_wait(steps: Sequence[Step], index: int, seconds: float) -> str | None:
    if not 0 < seconds <= LONGEST_WAIT:
        return f"a wait must be above 0 and at most {LONGEST_WAIT:g} seconds"
    if any(map(_asserts_absence, steps[index:])):
        return "a later step asserts that something is absent, and a wait could let it go away"
    return None


def why_not_repair(before: Recording, after: Recording, waited_at: int | None) -> str | None:
    """Checks a repaired recording as a whole. `waited_at` is the index of an added wait."""
    steps = list(after.steps)
    if waited_at is not None:
        wait = steps.pop(waited_at)
        if wait.action != "wait" or wait.locator or wait.assertion:
            return "it adds a step that is no wait"
        if why := why_not_wait(before.steps, waited_at, float(wait.value or 0)):
            return why
    if len(steps) != len(before.steps) or after.writes != before.writes:
        return "it adds, drops or skips steps"
    if after.sent != before.sent:
        return "it changes what the test may send"
    free = {"locator", "target"}
    for at, (old, new) in enumerate(zip(before.steps, steps, strict=True)):
        if old == new:
            continue
        if not (old.locator and new.locator) or (
            old.model_dump(exclude=free) != new.model_dump(exclude=free)
        ):
            return f"it changes more than the locator of step {at + 1}"
        if old.assertion and not any(
            at in assertions_about_control(before, action)
            and is_same_locator(step.locator, new.locator)
            for action, step in enumerate(steps)
            if not step.assertion
        ):
            return f"it points the assertion of step {at + 1} at something else"
    return None


def how_it_differs(recorded: StepEffect, now: StepEffect, *, closely: bool) -> str | None:
    """How the effect of a step differs from the recorded one, if it does.

    `closely` also compares what appeared on the page, for a control that is a replacement.
    """
    if now.address != recorded.address:
        if now.route == recorded.route:
            return f"it ends at another address of {recorded.route}"
        return f"it ends on {now.route}, and no longer on {recorded.route}"
    if now.errors and not recorded.errors:
        return "it now causes an error"
    if now.overlays != recorded.overlays:
        if now.overlays and recorded.overlays:
            return "it leaves another dialog or menu open"
        return f"it {'now' if now.overlays else 'no longer'} leaves a dialog or menu open"
    if missing := sorted(set(recorded.requests) - set(now.requests)):
        return f"it no longer sends the same {missing[0].rpartition(' ')[0]}"
    if now.native != recorded.native:
        return "it no longer brings up the same download, window or prompt"
    old, new = set(recorded.shown.split()), set(now.shown.split())
    if closely and old and len(old & new) * 2 <= max(len(old), len(new)):
        return "it shows something else" if new else "it shows nothing new"
    return None


def _asserts_absence(step: Step) -> bool:
    wanted = step.assertion
    if wanted is None:
        return False
    few = wanted.kind == "count" and not wanted.expected.startswith("at least")
    return few or wanted.kind in ("hidden", "no-text")
