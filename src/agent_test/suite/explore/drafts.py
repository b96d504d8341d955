"""Turns what a sweep did into drafts of scenarios: sorted into kinds, titled, and ranked."""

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
from agent_test.policy import lexicon
from agent_test.suite.explore.effects import (
    ControlAction,
    assertions_for_action,
    is_stable_text,
    main_list,
    search_word,
)
from agent_test.suite.records import StageId
from agent_test.sweep.control_groups import stable_name

NO_MATCH = "zzqx"
_MAX_SETUP_STEPS = 8
_MAX_OF_A_KIND = {"link": 6, "fold": 1, "hover": 1}
_MAX_OF_A_WIDGET = 2  # scenarios for similar controls, over all routes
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
class ScenarioDraft:
    """Steps that may become a test, once a dry run has found assertions that hold."""

    route: str
    kind: str
    title: str
    setup: tuple[Step, ...]  # a page load, and the steps that lead to the control
    steps: tuple[Step, ...] = ()  # that use the control
    widget: str = ""  # the same for similar controls on any route

    @property
    def stage(self) -> StageId:
        return "smoke" if not self.steps else "edge" if self.kind in _EDGE else "core"


def page_name(route: str, base: str) -> str:
    """A name for the route: "Orders detail" for `/orders/:id`."""
    parts = [e for e in segments_of(f"{route}/".removeprefix(base)) if e.strip("#!")]
    named = [re.sub(r"\.\w+#?$", "", each) for each in parts if not is_parameter(each)][-2:]
    named += ["detail"] if parts and is_parameter(parts[-1]) else []
    return " ".join(split_words(" ".join(named))).capitalize() or "Home"


def action_of(
    control: Control,
    setup: Sequence[Step],
    observations: Sequence[Observation],
    site: Site,
    *,
    starts_empty: bool,
) -> ControlAction:
    """`starts_empty`: the page loaded with no data, and asked the server for none."""
    entered = tuple(step.value for step in setup if step.action == "fill" and step.value)
    quiet = not any(
        e.resource in ("data", "document") for each in observations for e in each.exchanges
    )
    typed = bool(entered) or any(each.step.action == "fill" for each in observations)
    pattern = site.patterns.pattern(observations[-1].after.url)
    return ControlAction(control, observations, pattern, starts_empty and quiet and typed, entered)


def has_no_data(page: Snapshot) -> bool:
    return main_list(page) is None


def drafts_from(use: ControlUse, site: Site) -> list[ScenarioDraft]:
    """Empty for what failed, left the page's own tab, or changed nothing that a test could see."""
    last = use.observations[-1]
    if use.faulty or last.native or last.popups or not site.contains(last.after.url):
        return []
    if len(use.path) > _MAX_SETUP_STEPS or len(use.observations) < len(use.steps):
        return []
    # Whether the page started with no data is not known here. The dry run finds out.
    action = action_of(use.control, use.path, use.observations, site, starts_empty=True)
    draft = with_title(ScenarioDraft(use.route, "", "", use.path, use.steps), action, site)
    if action.search and action.stays_on_page and (word := search_word(action.before)):
        searches = (("search", word), ("no-match", NO_MATCH))
        return [] if action.search.shared else [_search(draft, *each, site) for each in searches]
    if action.depends_on_date or (draft.kind == "change" and re.search(r"\d", use.control.name)):
        return []
    if draft.kind == "link" and _has_id(use.route):
        return []  # it would only tie a test of the navigation to one record
    return (
        [draft]
        if assertions_for_action(action) or assertions_for_action(replace(action, own_data=False))
        else []
    )


def _search(draft: ScenarioDraft, kind: str, word: str, site: Site) -> ScenarioDraft:
    steps = (e.model_copy(update={"value": word}) if e.action == "fill" else e for e in draft.steps)
    title = f"{page_name(draft.route, site.base)}: {_TITLES[kind]}"
    return ScenarioDraft(
        draft.route, kind, title, draft.setup, tuple(steps), f"{kind} {draft.route}"
    )


def _has_id(route: str) -> bool:
    return any(map(is_parameter, segments_of(route)))


def with_title(draft: ScenarioDraft, action: ControlAction, site: Site) -> ScenarioDraft:
    kind, name = _kind(action), _name(action, draft.steps[-1])
    if kind == "search" and not (action.lists[1] and action.lists[1].rows):
        kind = "no-match"
    title = _TITLES[kind].format(name=name, destination=page_name(action.pattern, site.base))
    title = title.replace("the filter the ", "the ")
    widget = f"{kind} {stable_name(name) if '{name}' in _TITLES[kind] else draft.route}"
    page = page_name(draft.route, site.base)
    return replace(draft, kind=kind, title=f"{page}: {title}", widget=widget)


def distance(route: str, home: str) -> tuple[bool, bool, int]:
    """A sort key that puts the routes nearest to the start page first."""
    return not route.startswith(home), _has_id(route), len(segments_of(route))


def ranked(drafts: Iterable[ScenarioDraft], home: str) -> list[ScenarioDraft]:
    """Orders them for variety: each is as unlike those before it as can be."""
    kinds = list(_TITLES)
    shortest: dict[str, ScenarioDraft] = {}
    for each in sorted(
        drafts,
        key=lambda e: (distance(e.route, home), len(e.setup), "?" in e.setup[0].target, e.title),
    ):
        shortest.setdefault(each.title, each)
    left, order = list(shortest.values()), []
    taken: Counter[tuple[str, ...]] = Counter()

    def rank(each: ScenarioDraft) -> tuple[int, ...]:
        turn = taken["kind", each.kind] * (2 if each.kind in ("link", *_EDGE) else 1)
        repeats = taken["widget", each.widget], taken["route", each.route] // 8
        return turn, kinds.index(each.kind), *repeats

    while left:
        order.append(best := min(left, key=rank))
        taken.update([("kind", best.kind), ("route", best.route), ("widget", best.widget)])
        taken[best.route, best.kind] += 1
        left = [
            each
            for each in left
            if each is not best and taken["widget", each.widget] < _MAX_OF_A_WIDGET
            if taken["kind", each.kind] < _MAX_OF_A_KIND.get(each.kind, len(shortest))
            if taken[each.route, each.kind] < _OF_A_KIND_ON_A_ROUTE.get(each.kind, 3)
        ]
    return order


def _kind(action: ControlAction) -> str:
    control, (before, after) = action.control, action.lists
    dialogs = [each for each in (*action.opened, *action.closed) if each.startswith("dialog:")]
    added = query_of(action.after.url) - query_of(action.before.url)
    reordered = bool(action.stays_on_page and before and after and before.rows != after.rows)
    lost = any(e in action.before.text and e not in action.after.text for e in action.entered)
    rules = {
        "entry": bool(action.echoed_text),
        "search": action.search is not None and action.narrows,
        "dialog": bool(dialogs and action.opened),
        "tab": control.role == "tab",
        "message": bool(action.alerts) and action.stays_on_page,
        "dismiss": bool(dialogs) and lexicon.dismisses(control.name),
        "menu": bool(action.opened),
        "sort": control.heading
        and not control.entry
        and action.stays_on_page
        and (reordered or bool(added)),
        "page": reordered and _turns_a_page(control),
        "remove": lost and action.stays_on_page and not control.href and control.on is None,
        "toggle": action.own_data and control.role in ("checkbox", "switch"),
        "edit": action.editor is not None,
        "filter": action.narrows or (lost and action.own_data),
        "record": not action.stays_on_page and control.row is not None and ":" in action.pattern,
        "link": not action.stays_on_page,
        "hover": control.gesture == "hover",
        "fold": control.role == "button" and control.on is not None and not reordered,
    }
    other = "toggle" if control.role in ("checkbox", "switch", "radio") else "change"
    return next((kind for kind, fits in rules.items() if fits), other)


def _turns_a_page(control: Control) -> bool:
    return re.fullmatch(r"\W*((page )?\d+|next( page)?)\W*", control.name, re.I) is not None


def _name(action: ControlAction, step: Step) -> str:
    control, row = action.control, action.control.row
    if step.action == "select":
        return f'"{step.value}"'
    name = control.name
    if control.heading and (place := action.before.contents.places.get(control.ref)):
        column = action.before.contents.lists[place.listing].heading(place.column)
        name = next(filter(is_stable_text, column.splitlines()), name)
    elif row and row.tabular and (name != row.label or not control.href):
        name = name.replace(row.label, "").strip()
    name = re.sub(r"\s*\(\d+\)", "", name or control.column).rstrip(": *")
    if (is_stable_text(name, numbers=True) or 0 < len(name) < 3) and name not in action.entered:
        return f'"{name}"'
    role = "text" if control.role == "generic" else control.role
    use = "double-clicking " if step.action == "dblclick" else ""
    said = (control.test_id, control.entry and control.entry.key, *control.hint.split()[-1:])
    if role != "text" and (word := next((e for e in said if e and is_stable_text(e)), None)):
        role = f"{word} {role}"
    return use + (f"a row's {role}" if row else f"the {role}")
