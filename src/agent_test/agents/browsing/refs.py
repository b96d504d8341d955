"""Refs such as @e3. One is never given to a second control, so a stale one cannot misfire."""

from collections.abc import Hashable

from agent_test.model.page import Control, Snapshot


class Refs:
    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._issued = 0
        self._present: dict[int, Control] = {}
        self._by_element: dict[Hashable, int] = {}

    def update(self, page: Snapshot) -> None:
        """A control keeps its ref if it is the same element, or was drawn again just as it was."""
        self._present, self._by_element = {}, {}
        path = page.url.partition("?")[0]
        # Elements that are known claim their numbers before any look-alike can.
        for control in sorted(page.controls, key=lambda c: _element(page, c) not in self._numbers):
            if (control.frame, control.ref) in self._by_element:
                number = self._by_element[control.frame, control.ref]
                if self._present[number].gesture == "hover":
                    self._present[number] = control
                continue
            element, look = _element(page, control), (path, *_look(control))
            number = self._numbers.get(element) or self._numbers.get(look, 0)
            if not number or number in self._present:
                number = self._issued = self._issued + 1
            self._numbers[element] = self._numbers[look] = number
            self._by_element[control.frame, control.ref] = number
            self._present[number] = control

    def name(self, control: Control) -> str:
        return f"@e{self._by_element[control.frame, control.ref]}"

    def find(self, number: int) -> Control | None:
        return self._present.get(number)

    def was_issued(self, number: int) -> bool:
        return 0 < number <= self._issued


def _element(page: Snapshot, control: Control) -> Hashable:
    # A frame that loads anew numbers its elements anew, with no change of the page's document.
    within_frame = _look(control) if control.frame else None
    return page.document, within_frame, control.ref, control.row and control.row.label


def _look(control: Control) -> tuple[Hashable, ...]:
    place = control.row.label if control.row and control.row.label else control.css
    return (
        control.frame,
        control.dialog,
        place,
        control.shape,
        control.role,
        control.name,
        control.href,
    )
