"""What a page shows, or an action changes, as assertions that will still hold next month."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from agent_test.model.listings import Listing
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import (
    is_id,
    is_parameter,
    query_of,
    route_path,
    same_page,
    same_path,
    segments_of,
)
from agent_test.model.secrets.masking import MASK
from agent_test.model.steps import Locator, Step, expect
from agent_test.policy.controls import is_search

_CHANGES_OVER_TIME = re.compile(
    r"\d:\d\d|\d{4}|\d[/.-]\d\d?[/.-]\d|[0-9a-f]{8}"
    r"|\b(ago|today|yesterday|tomorrow|just now|good (morning|afternoon|evening))\b"
    r"|\b(january|february|march|april|june|july|august|(septem|octo|novem|decem)ber)\b"
    r"|\b(mon|tues|wednes|thurs|fri|satur|sun)day\b",
    re.IGNORECASE,
)
_LONGEST_TEXT = 80
_STATES = {  # by role: off, on
    **dict.fromkeys(("checkbox", "switch", "radio"), ("unchecked", "checked")),
    **dict.fromkeys(("tab", "option"), ("unselected", "selected")),
}


@dataclass(frozen=True)
class ControlAction:
    """The use of one control, and what it changed.

    With `own_data`, the page holds only what the test has entered.
    """

    control: Control
    observations: Sequence[Observation]
    pattern: str  # of the route that it ends on
    own_data: bool = False
    entered: tuple[str, ...] = ()  # on the way to the control

    @property
    def before(self) -> Snapshot:
        return self.observations[0].before

    @property
    def after(self) -> Snapshot:
        return self.observations[-1].after

    @property
    def typed(self) -> list[str]:
        return [e.step.value for e in self.observations if e.step.action == "fill" and e.step.value]

    @property
    def search(self) -> Control | None:
        """The search field that it types into, if that is the only one."""
        fields = [locate(e.step, e.before) for e in self.observations if e.step.action == "fill"]
        field = fields[0] if len(fields) == 1 else None
        return field if field and is_search(field) else None

    @property
    def stays_on_page(self) -> bool:
        return same_path(self.before.url, self.after.url)

    @property
    def depends_on_date(self) -> bool:
        """Whether it will do something else tomorrow, as a filter for "Today" will."""
        added = query_of(self.after.url) - query_of(self.before.url)
        said = [value for _, value in added] if self.stays_on_page else []
        said += [] if self.control.row and self.control.row.tabular else [self.control.name]
        return any(map(_CHANGES_OVER_TIME.search, said))

    @property
    def opened(self) -> list[str]:
        return [each for each in self.after.overlays if each not in self.before.overlays]

    @property
    def closed(self) -> list[str]:
        gone = [each for each in self.before.overlays if each not in self.after.overlays]
        return gone if self.stays_on_page else []

    @property
    def alerts(self) -> list[str]:
        return [e for e in self.after.alerts if e not in self.before.alerts and is_stable_text(e)]

    @property
    def lists(self) -> tuple[Listing | None, Listing | None]:
        """The page's main list, before and after."""
        before = main_list(self.before)
        alike = (e for e in self.after.contents.lists if before and e.css == before.css)
        return before, next(alike, None)

    @property
    def narrows(self) -> bool:
        before, after = self.lists
        return bool(self.stays_on_page and before and before.size > (after.size if after else 0))

    @property
    def editor(self) -> Control | None:
        """A field that has come up, and holds what was entered on the way."""
        known = {each.css for each in self.before.controls}
        new = (each for each in self.after.controls if each.css not in known)
        return next((e for e in new if e.entry and e.entry.value in self.entered), None)

    @property
    def echoed_text(self) -> list[str]:
        if self.search:
            return []
        before, after = self.before.text, self.after.text
        return [e for e in self.typed if len(e) > 3 and after.count(e) > before.count(e)]


def is_stable_text(text: str, *, numbers: bool = False) -> bool:
    """Whether it reads as the app's own wording, and not as a count, a date or an id."""
    if not re.search(r"[^\W\d_]{2}", text) or len(text) > _LONGEST_TEXT or MASK in text:
        return False
    return not _CHANGES_OVER_TIME.search(text) and (numbers or not re.search(r"\d", text))


def main_list(page: Snapshot) -> Listing | None:
    lists = [each for each in page.contents.lists if each.rows and not each.aside]
    return max(lists, key=lambda each: (each.tabular, each.size), default=None)


def search_word(page: Snapshot) -> str | None:
    """A word from the first row of the main list that some other row lacks."""
    listing = main_list(page)
    if listing is None:
        return None
    rows = [" ".join(row).lower() for row in listing.rows]
    found = re.findall(r"\b[^\W\d_]{3,20}\b", " ".join(listing.rows[0]))
    return next(
        (e for e in found if is_stable_text(e) and any(e.lower() not in r for r in rows)), None
    )


def assertions_for_page(page: Snapshot) -> list[Step]:
    """Assertions that the page has opened: its title, headings and columns, or some controls."""
    found = [_heading(text) for text in page.headings[:3] if is_stable_text(text)][:2]
    listing = main_list(page)
    columns = [
        e for e in (listing.headings if listing else ()) if is_stable_text(e) and "\n" not in e
    ]
    found += [expect("text", each, Locator(role="table")) for each in columns[:2]]
    if not found:
        own = (e for e in page.controls if not (e.shared or e.row) and is_stable_text(e.name))
        found = [expect("visible", locator=each.locator()) for each in own][:2]
    if found and is_stable_text(page.info.title):
        found.insert(0, expect("title", page.info.title))
    return found


def assertions_for_action(action: ControlAction) -> list[Step]:
    """Assertions about what the action changed.

    What appeared comes before what went away, since a page that is loading lacks everything.
    """
    outcome = [*_url_changed(action), *_appeared(action), *_disappeared(action)]
    if action.stays_on_page and not (action.narrows or action.own_data or action.search):
        outcome += _first_row(action)
    states = list(_state_changed(action))
    # The browser ticks a plain checkbox by itself, so that alone says nothing of the app.
    if not outcome and (action.control.entry or not states):
        outcome = _revealed(action)
        return [*states, *outcome] if outcome else []
    return [*states, *(outcome or _revealed(action))]


def address_pattern(url: str, pattern: str) -> str:
    """The address with `*` for each record's id, and for each value that will not last."""
    path, query = route_path(url), urlsplit(url)
    ids = {a for a, b in zip(segments_of(path), segments_of(pattern), strict=False) if a != b}
    ids = ids if any(map(is_parameter, segments_of(pattern))) else set()
    parts = ("*" if each in ids or is_id(each) else unquote(each) for each in path.split("/"))
    asked = query.fragment.partition("?")[2] if "#" in path else query.query
    pairs = parse_qsl(asked, keep_blank_values=True)
    if any(
        _CHANGES_OVER_TIME.search(value) or not re.fullmatch(r"[\w.,-]*", value)
        for _, value in pairs
    ):
        return f"{'/'.join(parts)}?*{pairs[0][0]}=*"
    return "/".join(parts) + (f"?{unquote(asked)}" if asked else "")


def _url_changed(action: ControlAction) -> Iterator[Step]:
    if not same_page(action.before.url, action.after.url):
        address = address_pattern(action.after.url, action.pattern)
        yield expect("url", address if action.stays_on_page else address.partition("?*")[0])


def _appeared(action: ControlAction) -> Iterator[Step]:
    before, after = action.before, action.after
    for role, _, name in (each.partition(":") for each in action.opened[:1]):
        yield expect("visible", locator=Locator(role=role))
        if is_stable_text(name):
            yield expect("text", name, Locator(role=role))
    if not action.opened:
        new = (e for e in after.headings if e not in before.headings and is_stable_text(e))
        yield from map(_heading, list(new)[:2])
    yield from (expect("text", each) for each in [*action.alerts[:1], *action.echoed_text[:1]])
    if (field := action.search) and action.typed:
        if after.document != before.document:
            yield expect("value", action.typed[0], field.locator())
        if action.narrows and (rows := action.lists[1]) and action.typed[0] in str(rows.rows):
            yield expect("text", action.typed[0], _locator_of(rows))
    if (editor := action.editor) and editor.entry:
        yield expect("value", editor.entry.value, editor.locator())
    if action.own_data:
        known = {note.text for note in before.contents.notes}
        notes = (note.text for note in after.contents.notes if note.text not in known)
        yield from [expect("text", e) for e in notes if is_stable_text(e, numbers=True)][:1]
    if action.narrows and not main_list(after):
        lines = (e for e in after.contents.text.splitlines() if e not in before.contents.text)
        yield from [expect("text", e.strip()) for e in lines if is_stable_text(e)][:1]


def _disappeared(action: ControlAction) -> Iterator[Step]:
    for role, _, _ in (each.partition(":") for each in action.closed[:1]):
        yield expect("hidden", locator=Locator(role=role))
    if action.own_data and not action.editor:
        gone = (e for e in action.entered if e in action.before.text and e not in action.after.text)
        yield from [expect("no-text", each) for each in gone][:1]
    elif action.narrows and not action.own_data and (listing := action.lists[0]):
        shown = f"{action.after.contents.text} {action.after.contents.lists}".lower()
        names = (name for row in listing.rows if (name := _name_of(row, listing)))
        yield from [expect("no-text", each) for each in names if each.lower() not in shown][:1]


def _state_changed(action: ControlAction) -> Iterator[Step]:
    control = action.control
    now = locate(action.observations[-1].step, action.after) if action.stays_on_page else None
    if (
        now
        and now.css == control.css
        and now.name == control.name
        and now.on is not None
        and now.on != control.on
    ):
        pairs = [("collapsed", "expanded"), ("unpressed", "pressed")]  # the replay tells which
        for pair in [_STATES[control.role]] if control.role in _STATES else pairs:
            yield expect("state", pair[now.on], control.locator())


def _revealed(action: ControlAction) -> list[Step]:
    known = {each.name for each in action.before.controls}
    new = (
        e for e in action.after.controls if e.name not in known and not (e.row and e.row.tabular)
    )
    first = next((each for each in new if is_stable_text(each.name)), None)
    return [expect("visible", locator=first.locator())] if first else []


def _first_row(action: ControlAction) -> list[Step]:
    """For a sort or a pager. It holds for as long as the data does."""
    before, after = action.lists
    if not (before and after and after.rows and after.row_css) or before.rows[0] == after.rows[0]:
        return []
    name = _name_of(after.rows[0], after)
    first = Locator(selector=after.row_css, nth=0)
    if (
        after.tabular
        and after.headings
        and after.row_css.endswith("tr")
        and _has_one_table(action.after)
    ):
        first = Locator(role="row", nth=1)
    return [expect("text", name, first)] if name else []


def _has_one_table(page: Snapshot) -> bool:
    """Whether no table stands before the main one, as one in a sidebar may."""
    listing = main_list(page)
    return listing is not None and page.info.row_count == listing.size


def _name_of(row: list[str], listing: Listing) -> str | None:
    """The first line of the row that no other row has."""
    lines = [line for other in listing.rows for cell in other for line in cell.splitlines()]
    own = (line for cell in row for line in cell.splitlines() if lines.count(line) == 1)
    return next((e for e in own if len(e) > 3 and is_stable_text(e, numbers=True)), None)


def _locator_of(listing: Listing) -> Locator | None:
    return Locator(role="table") if listing.tabular else None


def _heading(text: str) -> Step:
    return expect("visible", locator=Locator(role="heading", name=text))
