"""Which control of a changed page is the one that a step was recorded on."""

import difflib
import re
from collections import Counter
from dataclasses import dataclass

from agent_test.model.page import Control, Snapshot
from agent_test.model.steps import Locator, Step
from agent_test.model.text import split_words
from agent_test.policy import words
from agent_test.policy.guardrails import BarredVerbs
from agent_test.suite.sightings import Sighting, identity, marks_of, neighbours

_BROKEN_LABEL = re.compile(
    r"\b(undefined|null|NaN)\b|\[object |\{\{|\$\{|%[sd]\b|\ufffd|^[a-z]\w*(\.[a-z]\w*)+$|"
    r"(?i:translation missing|missing translation)"
)
# A role may change within its family, as when a button becomes a link.
_FAMILIES = (
    {"button", "link", "menuitem", "tab"},
    {"textbox", "searchbox", "combobox", "spinbutton"},
    {"checkbox", "switch", "menuitemcheckbox"},
    {"radio", "menuitemradio"},
)
_OWN_MARKS = frozenset({"test id", "name", "link", "field name"})
_WEIGHTS = dict.fromkeys(_OWN_MARKS, 3) | {"place": 2, "wording": 2, "markup": 1}
_ENOUGH = 2
_ALIKE = 0.6


@dataclass(frozen=True)
class Successor:
    control: Control
    shares: tuple[str, ...]  # what it has in common with the recorded control

    @property
    def weight(self) -> int:
        return sum(_WEIGHTS[each] for each in self.shares)

    @property
    def bears_own_mark(self) -> bool:
        """Whether more than its place and its looks say that it is the same."""
        return not _OWN_MARKS.isdisjoint(self.shares)


def successors(step: Step, then: Sighting, page: Snapshot) -> list[Successor]:
    """The controls that could be it, the likeliest first."""
    old = step.locator
    assert old is not None
    found = {
        (control.frame, control.ref): Successor(control, _in_common(old, then, control))
        for control in page.controls
        if _could_be(step, then, control) and _is_new(control, then, page)
    }
    return sorted(found.values(), key=lambda each: -each.weight)


def clear_choice(found: list[Successor]) -> Successor | None:
    """The one that code may take with no model: well marked, and ahead of all others."""
    if found and found[0].weight >= _ENOUGH and all(found[0].weight > e.weight for e in found[1:]):
        return found[0]
    return None


def is_risky(control: Control, barred_verbs: BarredVerbs) -> bool:
    labels = [f"{control.name} {control.hint}".strip(), control.name]
    if control.dialog and not words.dismisses(control.name):  # "Yes" is as bad as its question
        labels.append(control.dialog)
    return (
        control.asks_first
        or barred_verbs.verb_in(labels) is not None
        or any(words.is_destructive(label) or words.signs_out(label) for label in labels)
    )


def _could_be(step: Step, then: Sighting, control: Control) -> bool:
    old, new, now = step.locator, control.locator(), marks_of(control)
    assert old is not None
    roles = {old.role, new.role}
    gestures = {
        "press": ("fill", "click"),
        "hover": ("hover", "click"),
        "upload": ("click", "fill"),
    }
    return (
        control.gesture in gestures.get(step.action, (step.action,))
        and (len(roles) == 1 or any(roles <= family for family in _FAMILIES))
        and not control.disabled
        and (new.frame, new.dialog) == (old.frame, old.dialog)
        and now.in_table == then.in_table
        and _in_its_row(old, then, control)
        and not (then.link and now.link and then.link != now.link)
        # A label that is lost or garbled is a bug, and no new wording.
        and bool(new.name or not old.name)
        and (new.name == old.name or not _BROKEN_LABEL.search(new.name))
    )


def _in_its_row(old: Locator, then: Sighting, control: Control) -> bool:
    row = control.row.label if control.row else None
    if then.in_table:  # a control that has no row of its own in its locator is what names it
        return row == (old.row or old.name)
    if old.row and row:
        # A label may be all of a row's text, and so hold the control's own name.
        return row.replace(control.name, "") == old.row.replace(old.name, "")
    return True


def _is_new(control: Control, then: Sighting, page: Snapshot) -> bool:
    """One that stood beside the recorded control is another control, however alike."""
    now = Counter(map(identity, neighbours(control, page)))
    return now[identity(control)] > then.others.split().count(identity(control))


def _in_common(old: Locator, then: Sighting, control: Control) -> tuple[str, ...]:
    now, names = marks_of(control), (old.name.casefold(), control.name.casefold())
    same_name = bool(old.name) and names[0] == names[1]
    marks = {
        "test id": bool(old.test_id) and old.test_id == control.test_id,
        "name": same_name,
        "link": bool(then.link) and then.link == now.link,
        "field name": bool(then.field) and then.field == now.field,
        "place": old.css == control.css,
        "wording": not same_name and _reads_alike(*names),
        "markup": then.shape == now.shape,
    }
    return tuple(mark for mark, shared in marks.items() if shared)


def _reads_alike(one: str, other: str) -> bool:
    if not (one and other):
        return False
    fewer, more = sorted((set(split_words(name)) for name in (one, other)), key=len)
    within = bool(fewer) and fewer <= more
    return within or difflib.SequenceMatcher(None, one, other).ratio() >= _ALIKE
