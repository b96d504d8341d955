"""Sorts controls into groups, so that of many alike only a few are tried."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

from agent_test.checks.contracts.exports import exports_a_list
from agent_test.checks.contracts.lists import main_list
from agent_test.engine.exclusions import NOT_A_PAGE, exclusion
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import query_of, route_path
from agent_test.sweep.gestures import advances, stage_of

_SHORT_LIST = 12  # in a list this short, items with different names do different things
_CROWD = 2 * _SHORT_LIST  # more choices than this that are built alike get a few tries
_MONTH = (
    r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(uary|ruary|ch|il|e|y|ust|tember|ober|ember)?\b"
)
_VARYING = re.compile(rf"\d+|{_MONTH}|\b(seconds?|minutes?|hours?|days?|ago|am|pm)\b|[^\w\s]")
_DATE = re.compile(rf"(?:\d(?:st|nd|rd|th)?|{_MONTH}|\b[a-z]{{3,6}}day\b|choose|[ ,:-])+")


@dataclass(frozen=True)
class ControlGroup:
    """What makes controls alike, and how many of them are worth trying."""

    key: Hashable  # alike within the route
    extra_tries: int  # how many more of the group are worth a try, time permitting
    widget: Hashable  # alike on any route, though it may act differently there
    shared_key: Hashable | None = None  # set for what acts the same on every route
    parameters: frozenset[tuple[str, str]] = frozenset()  # those that a link adds to the page's
    uniform: bool = False  # the rows that they are in do not set them apart
    component: Hashable | None = None  # alike for it in each copy of its component, on any route


def stable_name(name: str) -> str:
    """A name without counts, dates and times. One that has nothing else keeps its symbols."""
    return " ".join(_VARYING.sub(" ", name.lower()).split()) or re.sub(r"[\d\s]+", "0", name)


class ControlGrouper:
    """Gives each control of one snapshot its group."""

    def __init__(self, page: Snapshot, pattern: Callable[[str], str]) -> None:
        self._page = page
        self._pattern = pattern
        self._query = query_of(page.url)
        self._path = route_path(page.url)
        self._names = Counter(
            (c.row.list, c.shape, _name_without_row(c)) for c in page.controls if c.row
        )
        self._options = sum(c.role == "option" for c in page.controls)
        self._twins: Counter[Hashable] = Counter()
        self._crowd = Counter((c.shape, c.role, c.gesture) for c in page.controls if not c.row)
        looks = {(build_of(c), c.name, c.icon) for c in page.controls if _may_be_one_of_many(c)}
        self._built_alike = Counter(build for build, *_ in looks)
        self._has_rows = any(c.row and c.row.is_record and c.row.size > 1 for c in page.controls)
        layers: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
        for each in page.controls:
            if each.floating and not each.shared:
                layers[each.dialog].add((each.role, each.name, each.glyph))
        self._layers = {dialog: frozenset(held) for dialog, held in layers.items()}
        self._addresses: defaultdict[str, set[str]] = defaultdict(set)  # by the links' shape
        for each in page.controls:
            if each.href:
                self._addresses[each.shape].add(each.href)
        self._targets: dict[str, Counter[str]] = {}
        parts = ["", *(c.part for c in page.controls), ""]
        self._beside = {
            (c.ref, c.frame): (parts[i], parts[i + 2]) for i, c in enumerate(page.controls)
        }

    def group(self, control: Control, opener: Hashable) -> ControlGroup:
        """`opener` is the group of the control that opened the menu or dialog it may be in."""
        return replace(self._group(control, opener), component=self._component(control))

    def _component(self, control: Control) -> Hashable | None:
        """None for what sends a form or acts on a record, since the data decide what that does."""
        build, row = build_of(control), control.row
        if control.href and control.gesture == "click":
            return build, control.name, control.href
        if control.gesture == "hover" and (row or not control.name):
            return build
        if advances(control) or control.heading or (row and row.is_record and not control.floating):
            return None
        around = (
            self._layers.get(control.dialog)
            if control.floating and not control.shared
            else self._beside.get((control.ref, control.frame))
        )
        field = control.entry.key if control.entry else ""
        # A filter shows nothing of what it does on a page with no rows.
        state = (control.on, self._has_rows)
        return build, control.name, control.icon, field, control.dialog, around, state

    def _group(self, control: Control, opener: Hashable) -> ControlGroup:
        if control.href and control.gesture == "click" and (link := self._link(control)):
            return self._for_each_view(link, control.href) if _gives_a_file(control) else link
        if unit := _calendar_unit(control):
            cell = (unit, control.gesture, control.disabled)
            return ControlGroup((*cell, opener, control.dialog), 2, cell, uniform=True)
        if _may_be_one_of_many(control) and self._built_alike[build_of(control)] > _CROWD:
            kind = (*build_of(control), control.disabled)
            key: tuple[Hashable, ...] = (*kind, control.panel, control.frame, opener)
            shared_key = (control.shared, key) if control.shared else None
            return ControlGroup(key, 3, kind, shared_key, uniform=True)
        name, extra_tries = self._name(control)
        icon = "" if re.search(r"\w\w", control.name) else control.icon
        widget = (control.role, control.gesture, name, icon, control.disabled)
        key = (*widget, control.shape, control.panel, control.frame)
        if control.row:
            # A field with a handler of its own is not like the plain ones that it is listed with.
            key += (control.row.list, *(["plain"] if control.plain else []))
        elif name is not None and not control.entry and re.search(r"\D", control.name or "-"):
            # Two "Edit" buttons in two sections of a page are two controls.
            self._twins[key] += 1
            key += (min(self._twins[key], _SHORT_LIST),)
        if control.floating:
            key += (opener, stable_name(control.dialog or ""))
        if advances(control):
            key += (stage_of(control, self._page), control.dialog)
        return ControlGroup(
            key, extra_tries, widget, (control.shared, key) if control.shared else None
        )

    def _name(self, control: Control) -> tuple[str | None, int]:
        """The name, or None where it is a record's and says nothing of what the control does."""
        row = control.row
        field = re.sub(r"\d+", "", control.entry.key) if control.entry else ""
        if control.role == "option":
            return None, 9 if self._options <= _SHORT_LIST else 3
        if row is None:
            crowd = self._crowd[control.shape, control.role, control.gesture]
            is_choice = control.floating or control.role not in ("button", "tab", "menuitem")
            if crowd > _CROWD and is_choice and not control.entry:
                return None, 3
            return stable_name(control.name) + field, 2
        repeated = self._names[row.list, control.shape, _name_without_row(control)] > 1
        each_row = row.size - 1 if row.size <= _SHORT_LIST and acts_on_its_record(control) else 0
        if row.tabular:
            # A row that opens its record by script gives up its address only when clicked.
            others = max(each_row, 4 if control.role == "row" else 0)
            return _name_without_row(control) if repeated else None, others
        # Each card or accordion section of a few may have code of its own.
        few = row.size <= _SHORT_LIST and not re.search(r"\d", control.name)
        others = row.size - 1 if few else each_row
        if repeated:
            return _name_without_row(control) + field, others
        # A long run of bare buttons, each with a name of its own, is a toolbar and no list.
        if row.size <= _SHORT_LIST or (
            control.role == "button" and row.label == control.name and not control.floating
        ):
            return stable_name(control.name) + field, others
        return None, 2

    def _link(self, control: Control) -> ControlGroup | None:
        href = control.href
        assert href is not None
        query = query_of(href)
        if route_path(href) == self._path and self._pattern(href) == self._pattern(self._page.url):
            if query == self._query:
                return None  # it leads nowhere, so what it does is up to its script
            added = query - self._query
            names = tuple(sorted({name for name, _ in added}))
            # A link with a name and a number leads to a saved view, and each is another.
            paging = all(value.isdigit() for _, value in added) and not _is_named(control)
            key = ("query", control.heading, names, control.disabled)
            return ControlGroup(
                key,
                12 if control.heading else 2 if paging else 6,
                ("query", names),
                parameters=added,
            )
        row = control.row
        target = (self._pattern(href), tuple(sorted({name for name, _ in query - self._query})))
        is_record = ":" in target[0] or (row is not None and row.tabular)
        label = None if is_record else stable_name(control.name)
        link = ("link", label, target, control.disabled)
        shared_key: Hashable = link
        if is_record and not control.shared:
            # A list's links are tried from that list, since each list builds them in its own way.
            place = (control.shape, control.part, stable_name(control.name))
            where = place if self._is_in_a_menu(control) else self._pattern(self._page.url)
            shared_key = (*link, where)
        return ControlGroup(link, 2 if target[1] else 0, link, shared_key=shared_key)

    def _is_in_a_menu(self, link: Control) -> bool:
        """Whether the links beside it lead to other routes, as a project's tabs do."""
        assert link.href is not None
        if link.row and link.row.is_record:
            return False
        if link.shape not in self._targets:
            self._targets[link.shape] = Counter(map(self._pattern, self._addresses[link.shape]))
        targets = self._targets[link.shape]
        return len(targets) > 1 and targets[self._pattern(link.href)] == 1

    def _for_each_view(self, link: ControlGroup, href: str) -> ControlGroup:
        """An export is made of what the page shows, so other columns or filters run other code."""
        names = sorted({name.partition("[")[0] for name, _ in query_of(href)})
        listing = main_list(self._page)
        columns = (*map(stable_name, listing.headings), listing.grouped) if listing else ()
        view = (tuple(names), columns) if names else None
        return replace(
            link,
            key=(link.key, view) if view else link.key,
            shared_key=(link.shared_key, view) if view and link.shared_key else link.shared_key,
        )


def _gives_a_file(link: Control) -> bool:
    return exclusion(link.href or "") == NOT_A_PAGE or exports_a_list(link)


def _is_named(link: Control) -> bool:
    return bool(re.search(r"[^\W\d]{2}", link.name)) and not re.search(r"\d", link.name)


def acts_on_its_record(control: Control) -> bool:
    """Whether it is a row's action, whose outcome may depend on data that the row does not show."""
    is_a_tick = control.role in ("checkbox", "radio")
    is_action = control.gesture in ("click", "dblclick") and not is_a_tick
    return is_action and not control.href and control.row is not None and control.row.is_record


def build_of(control: Control) -> tuple[str, ...]:
    return control.role, control.gesture, control.part or control.shape, control.wiring


def _may_be_one_of_many(control: Control) -> bool:
    """Whether it may be one of many icons, letters, languages or tree nodes, however nested."""
    if control.entry or control.href or control.heading or advances(control):
        return False
    if control.row and control.row.is_record:
        return False
    is_bare_icon = not control.name and control.role != "button"  # not an editor's toolbar
    is_a_character = len(control.name) == 1  # it names a value, and no command
    return control.floating or control.role == "treeitem" or is_bare_icon or is_a_character


def _calendar_unit(control: Control) -> str | None:
    """Which of its days, months or years a control of a date picker is, if any."""
    name = control.name.lower()
    if not control.floating or control.entry or control.role not in ("button", "generic", "radio"):
        return None
    if (control.dialog is None and control.row is None) or not _DATE.fullmatch(name):
        return None
    if not re.search(r"\b\d\d?(?!\d)", name):
        return "year" if re.search(r"\d", name) else "month"
    return "day"


def _name_without_row(control: Control) -> str:
    """A row control's name without the row's own, as in "Edit Ada Lovelace"."""
    assert control.row is not None
    label = control.row.label
    return stable_name(control.name.replace(label, "") if label != control.name else control.name)
