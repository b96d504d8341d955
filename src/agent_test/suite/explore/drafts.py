"""Turns what a sweep did into sketches of scenarios: sorted into kinds, titled, and ranked."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from agent_test.engine.site import ControlUse, Site
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import is_parameter, query_of, segments_of
from agent_test.model.steps import Step
from agent_test.model.text import split_words
from agent_test.policy import words
from agent_test.suite.explore.effects import (
    ControlAction,
    is_lasting,
    main_list,
    of_an_act,
    telling_word,
)
from agent_test.suite.records import StageId
from agent_test.sweep.control_groups import plain

NO_MATCH = "zzqx"
_LONGEST_WAY = 8
_MOST_OF_A_KIND = {"link": 6, "fold": 1, "hover": 1}
_ALIKE = 2  # scenarios for one kind of control, over all routes
_OF_A_KIND_ON_A_ROUTE = {"search": 1, "no-match": 1, "sort": 1, "page": 1, "record": 1, "link": 2}
_EDGE = ("no-match", "message", "dismiss")
_TITLES = {
    "entry": "what is entered in {name} shows on the page",
    "search": "a search narrows the list",
    "no-match": "a search with no match lists nothing",
    "filter": "the filter {name} narrows the list",
    "record": "a row opens its record",
    "sort": "the list sorts by {name}",
    "page": "the list turns its page",
    "dialog": "{name} opens a dialog",
    "dismiss": "{name} closes the dialog",
    "tab": "the tab {name} shows its panel",
    "message": "{name} is answered with a message",
    "remove": "{name} takes the entry away",
    "toggle": "ticking {name} updates the page",
    "edit": "{name} opens the entry for editing",
    "menu": "{name} opens its menu",
    "change": "{name} updates the page",
    "fold": "{name} changes its state",
    "hover": "pointing at {name} shows more",
    "link": "{name} leads to {destination}",
}


@dataclass(frozen=True)
class Draft:
    route: str
    kind: str
    title: str
    way: tuple[Step, ...]  # from a page load
    steps: tuple[Step, ...] = ()  # that use the control
    widget: str = ""  # alike for like controls on any route

    @property
    def stage(self) -> StageId:
        return "smoke" if not self.steps else "edge" if self.kind in _EDGE else "core"


def page_name(route: str, base: str) -> str:
    """ "Orders detail" for `/orders/:id`."""
    parts = [e for e in segments_of(f"{route}/".removeprefix(base)) if e.strip("#!")]
    named = [re.sub(r"\.\w+#?$", "", each) for each in parts if not is_parameter(each)][-2:]
    named += ["detail"] if parts and is_parameter(parts[-1]) else []
    return " ".join(split_words(" ".join(named))).capitalize() or "Home"


def act_of(
    control: Control, way: Sequence[Step], seen: Sequence[Observation], site: Site, *, bare: bool
) -> ControlAction:
    """`bare`: the page loaded with no data, and asked the server for none."""
    entered = tuple(step.value for step in way if step.action == "fill" and step.value)
    quiet = not any(e.resource in ("data", "document") for each in seen for e in each.exchanges)
    typed = bool(entered) or any(each.step.action == "fill" for each in seen)
    pattern = site.folder.pattern(seen[-1].after.url)
    return ControlAction(control, seen, pattern, bare and quiet and typed, entered)


def is_bare(page: Snapshot) -> bool:
    return main_list(page) is None


def sketches_of(deed: ControlUse, site: Site) -> list[Draft]:
    """Empty for what failed, left the page's own tab, or changed nothing that a test could see."""
    last = deed.seen[-1]
    if deed.faulty or last.native or last.popups or not site.holds(last.after.url):
        return []
    if len(deed.way) > _LONGEST_WAY or len(deed.seen) < len(deed.steps):
        return []
    # Whether the page began bare is not known here. The rehearsal finds out.
    act = act_of(deed.control, deed.way, deed.seen, site, bare=True)
    sketch = retitled(Draft(deed.route, "", "", deed.way, deed.steps), act, site)
    if act.search and act.stays and (word := telling_word(act.before)):
        searches = (("search", word), ("no-match", NO_MATCH))
        return [] if act.search.shared else [_search(sketch, *each, site) for each in searches]
    if act.is_dated or (sketch.kind == "change" and re.search(r"\d", deed.control.name)):
        return []
    if sketch.kind == "link" and _has_id(deed.route):
        return []  # it would only tie a test of the navigation to one record
    return [sketch] if of_an_act(act) or of_an_act(replace(act, own_data=False)) else []


def _search(sketch: Draft, kind: str, word: str, site: Site) -> Draft:
    steps = (
        e.model_copy(update={"value": word}) if e.action == "fill" else e for e in sketch.steps
    )
    title = f"{page_name(sketch.route, site.base)}: {_TITLES[kind]}"
    return Draft(sketch.route, kind, title, sketch.way, tuple(steps), f"{kind} {sketch.route}")


def _has_id(route: str) -> bool:
    return any(map(is_parameter, segments_of(route)))


def retitled(sketch: Draft, act: ControlAction, site: Site) -> Draft:
    kind, name = _kind(act), _name(act, sketch.steps[-1])
    if kind == "search" and not (act.lists[1] and act.lists[1].rows):
        kind = "no-match"
    title = _TITLES[kind].format(name=name, destination=page_name(act.pattern, site.base))
    title = title.replace("the filter the ", "the ")
    widget = f"{kind} {plain(name) if '{name}' in _TITLES[kind] else sketch.route}"
    page = page_name(sketch.route, site.base)
    return replace(sketch, kind=kind, title=f"{page}: {title}", widget=widget)


def distance(route: str, home: str) -> tuple[bool, bool, int]:
    return not route.startswith(home), _has_id(route), len(segments_of(route))


def ranked(sketches: Iterable[Draft], home: str) -> list[Draft]:
    """Each is the most unlike those before it, so that any number of the first is a fair choice."""
    kinds = list(_TITLES)
    shortest: dict[str, Draft] = {}
    for each in sorted(
        sketches,
        key=lambda e: (distance(e.route, home), len(e.way), "?" in e.way[0].target, e.title),
    ):
        shortest.setdefault(each.title, each)
    left, order = list(shortest.values()), []
    taken: Counter[tuple[str, ...]] = Counter()

    def rank(each: Draft) -> tuple[int, ...]:
        turn = taken["kind", each.kind] * (2 if each.kind in ("link", *_EDGE) else 1)
        news = taken["widget", each.widget], taken["route", each.route] // 8
        return turn, kinds.index(each.kind), *news

    while left:
        order.append(best := min(left, key=rank))
        taken.update([("kind", best.kind), ("route", best.route), ("widget", best.widget)])
        taken[best.route, best.kind] += 1
        left = [
            each
            for each in left
            if each is not best and taken["widget", each.widget] < _ALIKE
            if taken["kind", each.kind] < _MOST_OF_A_KIND.get(each.kind, len(shortest))
            if taken[each.route, each.kind] < _OF_A_KIND_ON_A_ROUTE.get(each.kind, 3)
        ]
    return order


def _kind(act: ControlAction) -> str:
    control, (before, after) = act.control, act.lists
    dialogs = [each for each in (*act.opened, *act.closed) if each.startswith("dialog:")]
    added = query_of(act.after.url) - query_of(act.before.url)
    reordered = bool(act.stays and before and after and before.rows != after.rows)
    lost = any(e in act.before.text and e not in act.after.text for e in act.entered)
    rules = {
        "entry": bool(act.shows_its_text),
        "search": act.search is not None and act.narrows,
        "dialog": bool(dialogs and act.opened),
        "tab": control.role == "tab",
        "message": bool(act.alerts) and act.stays,
        "dismiss": bool(dialogs) and words.dismisses(control.name),
        "menu": bool(act.opened),
        "sort": control.heading and not control.entry and act.stays and (reordered or bool(added)),
        "page": reordered and _turns_a_page(control),
        "remove": lost and act.stays and not control.href and control.on is None,
        "toggle": act.own_data and control.role in ("checkbox", "switch"),
        "edit": act.editor is not None,
        "filter": act.narrows or (lost and act.own_data),
        "record": not act.stays and control.row is not None and ":" in act.pattern,
        "link": not act.stays,
        "hover": control.gesture == "hover",
        "fold": control.role == "button" and control.on is not None and not reordered,
    }
    other = "toggle" if control.role in ("checkbox", "switch", "radio") else "change"
    return next((kind for kind, fits in rules.items() if fits), other)


def _turns_a_page(control: Control) -> bool:
    return re.fullmatch(r"\W*((page )?\d+|next( page)?)\W*", control.name, re.I) is not None


def _name(act: ControlAction, step: Step) -> str:
    control, row = act.control, act.control.row
    if step.action == "select":
        return f'"{step.value}"'
    name = control.name
    if control.heading and (place := act.before.contents.places.get(control.ref)):
        column = act.before.contents.lists[place.listing].heading(place.column)
        name = next(filter(is_lasting, column.splitlines()), name)
    elif row and row.tabular and (name != row.label or not control.href):
        name = name.replace(row.label, "").strip()
    name = re.sub(r"\s*\(\d+\)", "", name or control.column).rstrip(": *")
    if (is_lasting(name, numbers=True) or 0 < len(name) < 3) and name not in act.entered:
        return f'"{name}"'
    role = "text" if control.role == "generic" else control.role
    use = "double-clicking " if step.action == "dblclick" else ""
    said = (control.test_id, control.entry and control.entry.key, *control.hint.split()[-1:])
    if role != "text" and (word := next((e for e in said if e and is_lasting(e)), None)):
        role = f"{word} {role}"
    return use + (f"a row's {role}" if row else f"the {role}")
