"""Things stay put under the pointer, and a popup waits for its item's click."""

from collections.abc import Iterator

from agent_test.checks.journeys.differences import (
    distance,
    how_it_moved,
    is_one_place,
    moved,
    places_of,
    set_otherwise,
    text_change,
    value_of,
)
from agent_test.checks.journeys.trip import Trip, control_of, name_of
from agent_test.checks.symptom import Symptom
from agent_test.model.page import Snapshot
from agent_test.model.views import Piece

_NOTICED = 2  # pixels
_ON_PURPOSE = 24  # what grows by so many pixels is meant to unfold


def stays_put(trip: Trip) -> Iterator[Symptom]:
    """For a hover or a focus. The direct way is the page as it was before."""
    page, step, view = trip.page, trip.last.step, trip.page.view
    if view is None or not all(is_one_place(page, each) for each in trip.references):
        return
    shifts = moved(page, trip.references, _NOTICED)
    own = [each for each in shifts if each[0].css in view.pointed_at]
    others = [each for each in shifts if each[0].css not in view.pointed_at]
    has_revealed = bool(places_of(page) - places_of(trip.references[0]))
    if any(_growth(*each) >= _ON_PURPOSE for each in own):
        return
    if has_revealed:  # it needs room beside it, but should not push the rest of the page around
        shifts = [e for e in others if _NOTICED <= abs(e[0].box[1] - e[1].box[1]) < _ON_PURPOSE]
    elif not others:  # only what is pointed at changes: a box that holds others must not shrink
        shifts = [e for e in own if _growth(*e) < -_NOTICED and len({*view.pointed_at}) > 1]
    if not shifts:
        return
    piece, was = max(shifts, key=lambda each: (each[0].box[2:] != each[1].box[2:], distance(*each)))
    name = (
        name_of(step) if step.locator and step.locator.name else _first_text(page, view.pointed_at)
    )
    gesture = "Hovering over" if step.action == "hover" else "Focusing"
    does = "moves" if piece.box[2:] == was.box[2:] else "resizes"
    yield trip.symptom(
        f"{step.action} moves",
        f"{gesture} {name} {does} other things",
        f"{how_it_moved(piece, was)} than before.",
        "Nothing else moves or changes its size.",
        culprit=piece.css,
        kind="layout",
        severity="minor",
        place="" if piece.zone == "frame" else None,
        doubt="It may be meant to unfold." if _growth(piece, was) >= _ON_PURPOSE else None,
    )


def _growth(piece: Piece, was: Piece) -> int:
    return max((piece.box[2] - was.box[2], piece.box[3] - was.box[3]), key=abs)


def _first_text(page: Snapshot, places: list[str]) -> str:
    pieces = page.view.pieces if page.view else ()
    texts = (e.text for e in pieces if e.css in places and e.text and e.kind != "picture")
    return next((f'the part with "{each[:30]}"' for each in texts), "a part of the page")


def takes_a_slow_click(trip: Trip) -> Iterator[Symptom]:
    """For a slow click on a popup's item. The direct way has a quick one."""
    click, page = trip.last, trip.page
    item, view = control_of(click), click.after.view
    if not (item and view and view.lost_the_press) or click.arrived or click.native or click.popups:
        return
    closed = [each.before for each in trip.seen[1 : trip.seen.index(click)]]
    values = {each.css: value_of(each) for each in click.before.controls}
    is_as_before = any(not text_change(page, [each]) for each in closed) and all(
        value_of(each) == values.get(each.css, value_of(each)) for each in page.controls
    )
    if not is_as_before or click.data_requests or click.stops or page.stored != click.before.stored:
        return
    quick_works = all(
        not is_one_place(page, each) or text_change(page, [each]) or set_otherwise(page, each)
        for each in trip.references
    )
    # An item that acts at the press is gone as well by the time the button comes up.
    waits_for_the_click = quick_works or item.href or item.role == "option"
    yield trip.symptom(
        "lost click",
        f"A popup closes before {name_of(click.step)} takes the click",
        "It was gone before the mouse button came up, and nothing came of the click."
        + " A very quick click works." * quick_works,
        "The item acts, however long the click takes.",
        culprit=item.css,
        kind="dead-control",
        doubt=None if waits_for_the_click else "It may have acted unseen, as the button went down.",
    )
