"""Refs such as @e3, by which an agent names controls."""

from collections.abc import Hashable

from agent_test.model.page import Control, Snapshot


class Refs:
    """Numbers a session's controls. A ref is never reused, so a stale one cannot hit another."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._issued = 0
        self._present: dict[int, Control] = {}
        self._by_element: dict[Hashable, int] = {}

    def update(self, page: Snapshot) -> None:
        """Assigns refs to the controls of a new snapshot.

        A control keeps its ref if it is the same element, or was drawn again just as it was.
        """
        self._present, self._by_element = {}, {}
        path = page.url.partition("?")[0]
        # Elements that are known claim their numbers before any look-alike can.
        for control in sorted(page.controls, key=lambda c: _element(page, c) not in self._numbers):
            if (control.frame, control.ref) in self._by_element:
                number = self._by_element[control.frame, control.ref]
                if self._present[number].gesture == "hover":
                    self._present[number] = control
                continue
            element, description = _element(page, control), (path, *_description(control))
            number = self._numbers.get(element) or self._numbers.get(description, 0)
            if not number or number in self._present:
                number = self._issued = self._issued + 1
            self._numbers[element] = self._numbers[description] = number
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
    within_frame = _description(control) if control.frame else None
    return page.document, within_frame, control.ref, control.row and control.row.label


def _description(control: Control) -> tuple[Hashable, ...]:
    """Describes a control well enough to recognise it when it is rendered again."""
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
