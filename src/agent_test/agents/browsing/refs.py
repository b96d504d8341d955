"""Refs such as @e3, by which an agent names controls."""

from collections import Counter
from collections.abc import Hashable

from agent_test.model.listings import HEADING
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
        elements = {(each.frame, each.ref): each for each in page.controls}.values()
        alike = Counter(_description(page, each) for each in elements)
        # Elements that are known claim their numbers before any look-alike can.
        for control in sorted(page.controls, key=lambda c: _element(page, c) not in self._numbers):
            if (control.frame, control.ref) in self._by_element:
                number = self._by_element[control.frame, control.ref]
                if self._present[number].gesture == "hover":
                    self._present[number] = control
                continue
            element, described = _element(page, control), _description(page, control)
            # What fits several controls could pass a ref to the wrong one.
            description = (path, *described) if alike[described] < 2 else element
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
    within_frame = _description(page, control) if control.frame else None
    return page.document, within_frame, control.ref, _record(page, control)


def _record(page: Snapshot, control: Control) -> tuple[str, ...]:
    """What its row shows. A page may keep an element, and give it to another record."""
    place = None if control.frame else page.contents.places.get(control.ref)
    label = control.row.label if control.row else ""
    if place is None or place.row == HEADING:
        return (label,)
    cells = page.contents.lists[place.listing].rows[place.row : place.row + 1]
    return label, *[each for row in cells for each in row if each.strip()][:1]


def _description(page: Snapshot, control: Control) -> tuple[Hashable, ...]:
    """Describes a control well enough to recognise it when it is rendered again."""
    place = control.row.label if control.row and control.row.label else control.css
    return (
        control.frame,
        control.dialog,
        place,
        _record(page, control),
        control.shape,
        control.role,
        control.name,
        control.href,
    )
