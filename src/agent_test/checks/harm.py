"""What the user suffers in a step. That decides a fault's severity, and may be why it counts."""

import re

from agent_test.checks.flaws import flaw_of
from agent_test.checks.frameworks import broke_a_component
from agent_test.checks.screens import error_title, new_error_alerts
from agent_test.checks.symptom import Scene
from agent_test.model.locate import locate
from agent_test.model.observation import Complaint, Observation
from agent_test.policy import lexicon

FAILED_TO_LOAD = re.compile(
    r"(failed to|unable to|could ?n.?t|could not) (load|fetch|get)|error (loading|fetching)", re.I
)
# The language throws these at a mistake in the code. An app refuses input with other errors.
_MISTAKE = re.compile(r"\b(TypeError|ReferenceError)\b")
_UNHANDLED = re.compile(r"(Range|Syntax|URI|Eval)Error\b|\w*Error: Failed to (execute|construct)")


def is_crash(complaint: Complaint) -> bool:
    """Whether the code broke, as opposed to giving up on purpose."""
    line = complaint.message.strip().partition("\n")[0]
    return bool(
        _MISTAKE.search(line)
        or (complaint.uncaught and _UNHANDLED.match(line))
        or broke_a_component(complaint)
    )


def loses_the_page(seen: Observation) -> bool:
    """Whether the step left nothing to work with."""
    return bool(seen.died or (seen.after.blank and (seen.arrived or not seen.before.blank)))


def does_harm(seen: Observation) -> bool:
    """Whether the user can see that something went wrong, without opening the console."""
    before, after = seen.before, seen.after
    is_emptied = flaw_of(after, "void") and (seen.arrived or not flaw_of(before, "void"))
    screen = error_title(after)
    return bool(
        loses_the_page(seen)
        or is_emptied
        or (screen and (seen.arrived or screen != error_title(before)))
        or (after.busy and (seen.arrived or not before.busy))
        or _tells_of_a_failure(seen)
        or _came_to_nothing(seen)
    )


def was_cut_short(scene: Scene) -> bool:
    """Whether a control only closed its menu, or took text away and put nothing in its place."""
    seen, before, after = scene.seen, scene.seen.before, scene.seen.after
    control = None if seen.arrived else locate(seen.step, before)
    if control is None:
        return False
    if control.floating and any(each.before.digest == after.digest for each in scene.earlier):
        return bool(control.name) and not lexicon.dismisses(control.name)
    was, now = ((len(p.controls), p.info.row_count, p.overlays) for p in (before, after))
    return was == now and after.text_length < before.text_length


def newly_says(seen: Observation, phrase: re.Pattern[str]) -> bool:
    earlier = "" if seen.arrived else seen.before.text
    return len(phrase.findall(seen.after.text)) > len(phrase.findall(earlier))


def _tells_of_a_failure(seen: Observation) -> bool:
    # An alert that comes with a fault tells of it, in whatever language. A page loads with others.
    answers = not seen.arrived and not set(seen.after.alerts) <= set(seen.before.alerts)
    return answers or bool(new_error_alerts(seen)) or newly_says(seen, FAILED_TO_LOAD)


def _came_to_nothing(seen: Observation) -> bool:
    """Whether a control was used, and the page shows no more than the input itself."""
    before, after = seen.before, seen.after
    if seen.step.locator is None or seen.step.action == "hover" or seen.native or seen.popups:
        return False
    is_same = (before.digest, before.overlays) == (after.digest, after.overlays)
    return is_same and before.document == after.document
