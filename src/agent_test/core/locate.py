"""Finds the control that a locator names, though the page may have shifted since."""

import re

from agent_test.core.page import Control, Snapshot
from agent_test.core.steps import Step

_COUNT = re.compile(r"\s*\([\d.,]+\)")
_NOT_LETTERS = re.compile(r"[\W\d_]+")


def locate(step: Step, snapshot: Snapshot) -> Control | None:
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
