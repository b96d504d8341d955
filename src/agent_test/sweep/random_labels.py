"""Recognises a control whose text is random, so that each new text is not a new control."""

from collections import Counter

from agent_test.model.page import Control, Snapshot
from agent_test.sweep.control_groups import plain
from agent_test.sweep.gestures import advances

_RENAMINGS = 2  # one is a button that turns from "Edit" to "Done"


class RandomLabels:
    def __init__(self) -> None:
        self._names: dict[str, set[str]] = {}
        self._renamings: Counter[str] = Counter()

    def __contains__(self, control: Control) -> bool:
        return self._renamings[control.css] >= _RENAMINGS

    def watch(self, used: Control, before: Snapshot, after: Snapshot) -> None:
        """Notes a control that took yet another name when used, though nothing else came of it."""
        now = in_its_place(used, after)
        if now is None or advances(now) or _layout(before) != _layout(after):
            return
        names = self._names.setdefault(used.css, set())
        names.add(plain(used.name))
        self._renamings[used.css] += plain(now.name) not in names
        names.add(plain(now.name))


def in_its_place(control: Control, page: Snapshot) -> Control | None:
    """What the page has where the control was, whatever it is called now."""
    place = (control.css, control.role, control.gesture, control.frame, control.panel)
    return next(
        (c for c in page.controls if (c.css, c.role, c.gesture, c.frame, c.panel) == place), None
    )


def _layout(page: Snapshot) -> tuple[object, ...]:
    return [control.css for control in page.controls], page.headings
