"""How two views differ: in how their controls are set, and in what they show."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from agent_test.checks.contracts.interaction import quoted_list
from agent_test.checks.contracts.values import changes_by_itself
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import same_page
from agent_test.model.views import Piece

CONTENT = ("main", "layer")
EXCLUSIVE = ("tab", "option", "radio", "menuitemradio")  # roles of which one at a time is chosen


def pieces_of(page: Snapshot, kind: str = "text", zones: Collection[str] = CONTENT) -> list[Piece]:
    pieces = page.view.pieces if page.view else ()
    found = (each for each in pieces if each.kind == kind and each.zone in zones)
    return [each for each in found if kind != "text" or not _is_a_clock(each.text)]


def _is_a_clock(text: str) -> bool:
    return changes_by_itself(text) or re.fullmatch(r"\d+:\d\d|[\d.,]+ ?[mµ]?s", text) is not None


def texts_of(page: Snapshot) -> Counter[str]:
    return Counter(each.text for each in pieces_of(page))


def drop_counters(page: Snapshot, earlier: Snapshot) -> None:
    """Takes from the page's view each text whose figures have moved on while nothing was done."""
    were = {each.css: each.text for each in pieces_of(earlier)}

    def counts(piece: Piece) -> bool:
        was = were.get(piece.css, piece.text) if piece.kind == "text" else piece.text
        return was != piece.text and re.sub(r"\d+", "", was) == re.sub(r"\d+", "", piece.text)

    if page.view:
        page.view.pieces = [each for each in page.view.pieces if not counts(each)]


def places_of(page: Snapshot) -> set[str]:
    return {each.css for each in page.view.pieces if each.zone != "notice"} if page.view else set()


def in_words(pieces: Iterable[Piece]) -> str:
    return quoted_list(list(dict.fromkeys(each.text for each in pieces)), 5)


@dataclass(frozen=True)
class TextChange:
    """What a page has that no reference has, and lacks that all of them have."""

    extra: list[Piece]
    missing: list[Piece]

    def __bool__(self) -> bool:
        return bool(self.extra or self.missing)

    @property
    def replaced(self) -> list[tuple[Piece, Piece]]:
        """Each extra piece that stands where a missing one should, with that one."""
        places = {each.css: each for each in self.missing}
        return [(each, places[each.css]) for each in self.extra if each.css in places]


def text_change(
    page: Snapshot, references: Sequence[Snapshot], zones: Collection[str] = CONTENT
) -> TextChange:
    """Without what the references disagree on, since that changes by itself."""
    own, others = pieces_of(page, zones=zones), [pieces_of(e, zones=zones) for e in references]
    counts = [Counter(each.text for each in pieces) for pieces in others]
    most, least = Counter[str](), counts[0].copy()
    for each in counts:
        most, least = most | each, least & each
    unsteady = {p.css for pieces in others for p in pieces if most[p.text] != least[p.text]}
    shown = Counter(each.text for each in own)
    return TextChange(
        [each for each in _picked(own, shown - most, others[0]) if each.css not in unsteady],
        [each for each in _picked(others[0], least - shown, own) if each.css not in unsteady],
    )


def _picked(pieces: list[Piece], surplus: Counter[str], others: list[Piece]) -> list[Piece]:
    """Of equal texts, first those that the other page does not have in the same place."""
    placed, picked = {(each.css, each.text) for each in others}, set()
    for piece in sorted(pieces, key=lambda each: (each.css, each.text) in placed):
        if surplus[piece.text] > 0:
            surplus[piece.text] -= 1
            picked.add(piece)
    return [each for each in pieces if each in picked]


def is_one_place(page: Snapshot, other: Snapshot) -> bool:
    """Whether both were read whole, at one address and with the same kinds of layer open."""
    if not (page.view and other.view) or page.view.is_cut or other.view.is_cut:
        return False
    layers = [[name.partition(":")[0] for name in each.overlays] for each in (page, other)]
    return same_page(page.url, other.url) and layers[0] == layers[1]


def paired_controls(page: Snapshot, other: Snapshot) -> list[tuple[Control, Control]]:
    known = {(c.css, c.frame, c.role, c.gesture, c.name): c for c in other.controls}
    pairs = ((c, known.get((c.css, c.frame, c.role, c.gesture, c.name))) for c in page.controls)
    return [(own, twin) for own, twin in pairs if twin]


def is_marked(control: Control, page: Snapshot) -> bool:
    return bool(control.on) or (not control.frame and control.ref in page.contents.chosen)


def value_of(control: Control) -> str:
    return control.entry.value if control.entry and control.gesture != "click" else ""


def set_otherwise(
    page: Snapshot, other: Snapshot, used: Collection[str] = ()
) -> list[tuple[Control, Control]]:
    """The controls that are set in another way on the other page, each with its twin there.

    Of those whose selectors are in `used`, any other class counts too: it may be all their state.
    """

    def setting(control: Control, on: Snapshot) -> object:
        look = on.view.looks.get(control.css) if on.view and control.css in used else None
        return is_marked(control, on), value_of(control), look

    pairs = paired_controls(page, other)
    return [(own, twin) for own, twin in pairs if setting(own, page) != setting(twin, other)]


def is_sorted_alike(page: Snapshot, other: Snapshot) -> bool:
    marks = [[e.marks for e in each.contents.lists if any(e.marks)] for each in (page, other)]
    return marks[0] == marks[1]


def is_set_alike(page: Snapshot, other: Snapshot) -> bool:
    is_comparable = is_one_place(page, other) and is_sorted_alike(page, other)
    return is_comparable and not set_otherwise(page, other)


def is_alike(page: Snapshot, other: Snapshot) -> bool:
    """Whether they are set alike, and have the same texts in the same order."""
    texts = [[piece.text for piece in pieces_of(each)] for each in (page, other)]
    return is_set_alike(page, other) and texts[0] == texts[1]


def moved(page: Snapshot, references: Sequence[Snapshot], least: int) -> list[tuple[Piece, Piece]]:
    """The pieces whose box is off by `least` pixels, each with itself in a reference."""

    def by_place(each: Snapshot) -> dict[tuple[str, str], Piece]:
        pieces = each.view.pieces if each.view else ()
        return {(p.kind, p.css): p for p in pieces if p.zone != "notice"}

    first, *others = map(by_place, references)
    return [
        (piece, first[key])
        for key, piece in by_place(page).items()
        if key in first and all(key in e and e[key].box == first[key].box for e in others)
        if distance(piece, first[key]) >= least
    ]


def distance(piece: Piece, other: Piece) -> int:
    return max(abs(a - b) for a, b in zip(piece.box, other.box, strict=True))


def how_it_moved(piece: Piece, was: Piece) -> str:
    name = f'"{piece.text[:40]}"' if piece.text and piece.kind != "picture" else f"A {piece.kind}"
    changes = [now - then for now, then in zip(piece.box, was.box, strict=True)]
    index = max((2, 3, 0, 1), key=lambda each: abs(changes[each]))
    words = (
        ("further right", "further left"),
        ("lower", "higher"),
        ("wider", "narrower"),
        ("taller", "shorter"),
    )
    return f"{name} is {abs(changes[index])} px {words[index][changes[index] < 0]}"
