"""Finds the control that a locator names, though the page may have shifted since."""

import re

from agent_test.model.page import Control, Snapshot
from agent_test.model.steps import Locator, Step

_COUNT = re.compile(r"\s*\([\d.,]+\)")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_SCOPES = ("row", "dialog")


def locate(step: Step, snapshot: Snapshot) -> Control | None:
    """Returns the control that best fits the step's locator. Counts in its name may differ."""
    wanted = step.locator
    if wanted is None:
        return None
    gesture = "fill" if step.action == "press" else step.action
    letters = _letters(wanted.name)

    def score(control: Control) -> tuple[bool, ...]:
        row = control.row.label if control.row else None
        return (
            control.name == wanted.name,
            wanted.row is not None and row == wanted.row,
            (control.dialog or None) == wanted.dialog,
            control.css == wanted.css,
            control.gesture == gesture,
            not control.disabled,
        )

    def fits(control: Control) -> bool:
        if control.role != wanted.role or control.frame != wanted.frame:
            return False
        in_place = control.css == wanted.css
        if wanted.row and not in_place and (not control.row or control.row.label != wanted.row):
            return False
        if not letters:
            return in_place or (
                control.name == wanted.name
                and bool(wanted.name or (wanted.test_id and control.test_id == wanted.test_id))
            )
        if wanted.role == "option":  # a virtual list puts "Part 241" where "Part 3" was
            return _COUNT.sub("", control.name) == _COUNT.sub("", wanted.name)
        # Counts, clocks and sort arrows come and go in a name.
        return control.name == wanted.name or (
            (in_place or not control.row) and _letters(control.name) == letters
        )

    return max(filter(fits, snapshot.controls), key=score, default=None)


def _letters(name: str) -> str:
    return _NOT_LETTERS.sub("", name)


def same_controls(wanted: Locator, snapshot: Snapshot) -> list[Control]:
    """Returns the controls with exactly this role and name, as an assertion needs them.

    Unlike `locate`, it makes no allowance for a page that has changed.
    """

    def fits(control: Control) -> bool:
        found = control.locator()
        if (found.role, found.frame) != (wanted.role, wanted.frame):
            return False
        if any(getattr(wanted, key) not in (None, getattr(found, key)) for key in _SCOPES):
            return False
        if wanted.name or not wanted.css:
            return bool(wanted.name) and found.name == wanted.name
        return found.css == wanted.css or (
            not found.name and bool(wanted.test_id) and found.test_id == wanted.test_id
        )

    # An element is listed once for each gesture that it takes.
    found = list({each.ref: each for each in filter(fits, snapshot.controls)}.values())
    found = [each for each in found if each.css == wanted.css] or found
    return found if wanted.nth is None else found[wanted.nth : wanted.nth + 1]
