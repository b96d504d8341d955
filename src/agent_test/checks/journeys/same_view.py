"""The way does not matter: a view shows the same, however it was reached."""

from collections import Counter
from collections.abc import Iterator

from agent_test.checks.contracts import labels
from agent_test.checks.contracts.values import mentions, plain
from agent_test.checks.journeys.differences import (
    EXCLUSIVE,
    TextChange,
    how_it_moved,
    in_words,
    is_marked,
    is_one_place,
    is_sorted_alike,
    moved,
    paired_controls,
    pieces_of,
    places_of,
    set_otherwise,
    text_change,
    texts_of,
    value_of,
)
from agent_test.checks.journeys.trip import Trip, control_of, way_of
from agent_test.checks.symptom import Symptom
from agent_test.model.findings import Severity
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import same_page
from agent_test.model.text import quoted
from agent_test.model.views import Piece

_FAR = 16  # pixels
_MANY = 3  # pieces of text
_MAY_BE_KEPT = "The app may keep that on purpose."


def shows_the_same_view(trip: Trip) -> Iterator[Symptom]:
    page, references = trip.page, trip.references
    if not all(is_one_place(page, each) for each in references):
        yield from _does_nothing_now(trip)
        yield from _stops_short(trip)
        return
    if not all(is_sorted_alike(page, each) for each in references) or page.awaits_content:
        yield from _keeps_loading(trip)
        return
    used = {control.css for each in trip.seen if (control := control_of(each))}
    unlike = [set_otherwise(page, each, used) for each in references]
    change = text_change(page, references)
    if all(unlike):
        yield from _is_set_otherwise(trip, unlike, change)
    elif not any(unlike) and change:
        yield from _shows_other_text(trip, change)
    elif not any(unlike):
        yield from list(_looks_otherwise(trip))[:1]


def address_restores_the_view(trip: Trip) -> Iterator[Symptom]:
    """For steps that change the address, and then a reload. The direct way lacks the reload."""
    page, shown = trip.page, trip.references[0]
    start = trip.direct[0][0].after
    if not is_one_place(page, shown) or same_page(start.url, shown.url):
        return
    change = text_change(page, trip.references)
    unlike = set_otherwise(page, shown)
    if len(change.extra + change.missing) >= _MANY and not text_change(page, [start]):
        yield _symptom(
            trip,
            "address",
            f"A reload forgets {way_of(trip.direct[0])}, though the address still names it",
            change,
        )
    elif not unlike:
        yield from shows_the_same_view(trip)
    elif not change and text_change(shown, [start]):
        used = {control.css for each in trip.seen if (control := control_of(each))}
        for control, twin in [each for each in unlike if each[0].css in used][:1]:
            if (value_of(twin) or is_marked(twin, shown)) and not (twin.floating or twin.href):
                yield trip.symptom(
                    "unset",
                    f"After a reload {_named(control)} is reset, but still applies",
                    f"It was set by {way_of(trip.direct[0])}. The page still shows the result.",
                    "The controls show what the page is filtered or sorted by.",
                    culprit=control.css,
                    severity="minor",
                )


def _symptom(
    trip: Trip,
    rule: str,
    title: str,
    change: TextChange | str,
    severity: Severity = "major",
    doubt: str | None = None,
    culprit: str | None = None,
) -> Symptom:
    if isinstance(change, TextChange):
        culprit = next((each.row or each.css for each in change.extra), None)
        parts = (("It has", change.extra), ("It lacks", change.missing))
        change = " ".join(f"{words} {in_words(pieces)}." for words, pieces in parts if pieces)
    detail = f"{change} That is against the same view after only {way_of(trip.direct[0])}."
    expected = "A view is the same, whichever way leads to it."
    return trip.symptom(
        rule, title, detail, expected, culprit=culprit, severity=severity, doubt=doubt
    )


def _after(trip: Trip) -> str:
    return f"After {way_of(trip.seen)},"


def _does_nothing_now(trip: Trip) -> Iterator[Symptom]:
    last, direct = trip.last, [Trip(each, (), trip.pattern).last for each in trip.direct]
    is_idle = not (last.changed or last.data_requests or last.native)
    if last.step.locator and is_idle and all(e.step == last.step and e.changed for e in direct):
        title = f"{_after(trip)} the last of these does nothing"
        control = control_of(last)
        culprit = control.css if control else None
        yield _symptom(trip, "dead", title, "Nothing changes.", culprit=culprit)


def _stops_short(trip: Trip) -> Iterator[Symptom]:
    """The router stays at an address that has no content, from which a page load leads on."""
    page, load = trip.page, trip.direct[0][0]
    is_its_address = load.step.target == page.url and trip.references[0].url == load.after.url
    change = text_change(page, trip.references)
    leads_on = load.after.url.startswith(page.url.rstrip("/") + "/") and not page.overlays
    if is_its_address and leads_on and len(change.missing) >= _MANY and not change.extra:
        yield _symptom(trip, "empty", f"{_after(trip)} the page has no content", change)


def _keeps_loading(trip: Trip) -> Iterator[Symptom]:
    if trip.page.awaits_content and not any(each.busy for each in trip.references):
        title = f"{_after(trip)} the page does not stop loading"
        yield _symptom(trip, "loading", title, "It shows a spinner.")


def _is_set_otherwise(
    trip: Trip, unlike: list[list[tuple[Control, Control]]], change: TextChange
) -> Iterator[Symptom]:
    """An app may remember a filter or a tab. It may not carry one record's values to the next."""
    page, reference = trip.page, trip.references[0]
    steady = set.intersection(*({own.css for own, _ in each} for each in unlike))
    pairs = [(own, twin) for own, twin in unlike[0] if own.css in steady]
    entered = {c.css for e in trip.seen if (c := control_of(e)) and c.entry}
    was_there = trip.last.step in [each.step for each in trip.seen if each is not trip.last]
    for own, twin in pairs:
        state = (value_of(own), own.on)
        is_of_a_form = own.entry and not (labels.searches(own) or own.shared or own.row)
        earlier = (c for each in trip.seen[1:-1] for c in each.after.controls if c.css == own.css)
        is_carried = state != (value_of(twin), twin.on) and any(
            (value_of(each), each.on) == state for each in earlier
        )
        if is_of_a_form and is_carried and (own.css not in entered or own.dialog is not None):
            said, right = (quoted(value_of(e)) if e.on is None else e.on for e in (own, twin))
            is_a_draft = own.css in entered and was_there
            yield _symptom(
                trip,
                "field",
                f"{_after(trip)} {_named(own)} keeps its earlier value",
                f"It holds {said}, and should hold {right}.",
                doubt=_MAY_BE_KEPT if is_a_draft else None,
                culprit=own.css,
            )
            return
    marks = [own for own, twin in pairs if is_marked(own, page) != is_marked(twin, reference)]
    is_a_bar = all(each.role == "tab" or (each.on is None and not each.entry) for each in marks)
    if marks and is_a_bar and not change and len(marks) == len(pairs):
        wrong = max(marks, key=lambda each: is_marked(each, page))
        how = "is marked" if is_marked(wrong, page) else "is not marked"
        title = f"{_after(trip)} {_named(wrong)} {how} as the current one"
        yield _symptom(trip, "mark", title, "The content is right.", "minor", culprit=wrong.css)


def _shows_other_text(trip: Trip, change: TextChange) -> Iterator[Symptom]:
    if _adds_up(trip, change):
        return
    right = texts_of(trip.references[0])
    earlier = {
        text for each in trip.seen if each is not trip.last for text in _new_texts(each.after, trip)
    }
    doubled = [each for each in change.extra if each.text in right]
    left = [each for each in change.extra if each.text in earlier and each.text not in right]
    control = control_of(trip.last)
    if not change.missing:
        left = [each for each in left if not _tells_where_we_were(each, trip)]
    if len(doubled) >= 2 and not change.missing and not left:
        yield _symptom(trip, "twice", f"{_after(trip)} {in_words(doubled[:1])} shows twice", change)
    elif left:
        # A form that was changed and changed back may say that it has unsaved changes.
        is_dirty = not change.missing and control and control.role in ("checkbox", "switch")
        title = f"{_after(trip)} {in_words(left[:1])} is left over"
        yield _symptom(trip, "left over", title, change, doubt=_MAY_BE_KEPT if is_dirty else None)
    elif change.missing:
        is_gone = len(change.missing) >= _MANY or change.replaced or change.missing[0].row
        shows = (
            "shows other content" if change.replaced else f"lacks {in_words(change.missing[:1])}"
        )
        doubt = None if is_gone else "It may be a hint that is shown only once."
        yield _symptom(trip, "missing", f"{_after(trip)} the page {shows}", change, doubt=doubt)


def _new_texts(page: Snapshot, trip: Trip) -> Counter[str]:
    return Counter() if page is trip.page else texts_of(page)


def _tells_where_we_were(piece: Piece, trip: Trip) -> bool:
    """Open tabs, breadcrumbs and lists of recent records rightly grow on a journey."""
    locators = [each.step.locator for each in trip.seen if each.step.locator]
    names = [name for each in locators for name in (each.name, each.row) if name]
    names += [each.step.value or "" for each in trip.seen if each.step.action == "fill"]
    is_named = any(
        name and (mentions(piece.text, name) or mentions(name, piece.text)) for name in names
    )
    return not plain(piece.text) or (is_named and piece.in_control)


def _adds_up(trip: Trip, change: TextChange) -> bool:
    """Whether all that an earlier step brought has stayed, as with sections that unfold."""
    last, control = trip.last, control_of(trip.last)
    if control is None or control.entry or control.role in EXCLUSIVE or last.arrived:
        return False
    extra = {each.text for each in change.extra}
    for index, each in enumerate(trip.seen[1:], 1):
        brought = texts_of(each.after) - texts_of(each.before)
        is_another = each.step.locator and each.step != last.step and not each.step.value
        then, *later = (texts_of(seen.after) for seen in trip.seen[index:])
        has_stayed = all(shown[text] >= then[text] for shown in later for text in brought)
        if is_another and extra & set(brought) and has_stayed and not change.missing:
            return True
    return False


def _looks_otherwise(trip: Trip) -> Iterator[Symptom]:
    """For two views that have the same texts."""
    page, references = trip.page, trip.references

    def agreed(read: list[object]) -> bool:
        own, first, *others = read
        return own == first or any(each != first for each in others)

    pages = [page, *references]
    rows = [[p.text for p in pieces_of(each) if p.row] for each in pages]
    if not agreed([*rows]) and sorted(rows[0]) == sorted(rows[1]):
        first = next(own for own, right in zip(*rows[:2], strict=True) if own != right)
        title = f"{_after(trip)} the rows are in another order"
        yield _symptom(trip, "order", title, f"The first that is out of place has {quoted(first)}.")
    drawn = [{p.css: p.text for p in pieces_of(each, "picture")} for each in pages]
    for css in drawn[1]:
        if len(drawn[0]) == len(drawn[1]) and css not in drawn[0]:
            continue  # it stands elsewhere in the markup
        if not agreed([each.get(css) for each in drawn]):
            title = f"{_after(trip)} a chart or a picture is not the right one"
            yield _symptom(trip, "picture", title, "Its pixels differ.", culprit=css)
    locked = [{(c.css, c.disabled) for c in each.controls} for each in references]
    for own, twin in paired_controls(page, references[0]):
        is_stuck = own.disabled and all((twin.css, False) in each for each in locked)
        if is_stuck and not own.submits:
            title = f"{_after(trip)} {_named(own)} is disabled"
            has_moved = trip.direct[0][0].step != trip.seen[0].step
            doubt = "It may depend on the list that led here." if has_moved else None
            yield _symptom(
                trip, "disabled", title, "It cannot be used.", doubt=doubt, culprit=own.css
            )
    titles = [each.info.title for each in pages]
    if not agreed([*titles]) and titles[0] in [each.after.info.title for each in trip.seen[:-1]]:
        title = f"{_after(trip)} the window keeps the title {quoted(titles[0])}"
        yield _symptom(trip, "title", title, f"It should be {quoted(titles[1])}.", "minor")
    if places_of(page) != places_of(references[0]):
        return  # a panel that has come or gone explains any shift
    shifted = [e for e in moved(page, references, _FAR) if e[0].zone != "frame"]
    if charts := [each for each in shifted if each[0].kind == "picture"] or shifted[_MANY - 1 :]:
        piece, was = (charts if charts[0][0].kind == "picture" else shifted)[0]
        title = f"{_after(trip)} the page is laid out differently"
        how = f"{how_it_moved(piece, was)}."
        yield _symptom(trip, "layout", title, how, "minor", culprit=piece.css)


def _named(control: Control) -> str:
    return quoted(control.name[:40]) if control.name else f"a {control.role}"
