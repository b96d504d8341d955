"""Which control of a changed page is the one that a step was recorded on."""

import difflib
import re
from collections import Counter
from dataclasses import dataclass

from agent_test.model.page import Control, Snapshot
from agent_test.model.steps import Locator, Step
from agent_test.model.text import split_words
from agent_test.policy import lexicon
from agent_test.policy.guardrails import GuardrailVerbs
from agent_test.suite.fingerprints import (
    ControlFingerprint,
    control_key,
    fingerprint_of_control,
    neighbours,
)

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
_IDENTIFYING = frozenset({"test id", "name", "link", "field name"})
_WEIGHTS = dict.fromkeys(_IDENTIFYING, 3) | {"place": 2, "sort of name": 2, "markup": 1}
_ENOUGH = 2
_ALIKE = 0.6


@dataclass(frozen=True)
class RepairCandidate:
    """A control that may be the recorded one, changed."""

    control: Control
    shares: tuple[str, ...]  # what it has in common with the recorded control

    @property
    def weight(self) -> int:
        return sum(_WEIGHTS[each] for each in self.shares)

    @property
    def has_identifying_feature(self) -> bool:
        """Whether more than its place and its looks say that it is the same."""
        return not _IDENTIFYING.isdisjoint(self.shares)


def repair_candidates(
    step: Step, recorded: ControlFingerprint, page: Snapshot
) -> list[RepairCandidate]:
    """The controls on the page that could be the step's, the likeliest first."""
    old = step.locator
    assert old is not None
    found = {
        (control.frame, control.ref): RepairCandidate(control, _in_common(old, recorded, control))
        for control in page.controls
        if _could_be(step, recorded, control) and _is_new(control, recorded, page)
    }
    return sorted(found.values(), key=lambda each: -each.weight)


def clear_choice(found: list[RepairCandidate]) -> RepairCandidate | None:
    """The one that can be taken with no model: it has enough in common, and more than the rest."""
    if found and found[0].weight >= _ENOUGH and all(found[0].weight > e.weight for e in found[1:]):
        return found[0]
    return None


def is_risky(control: Control, guardrail_verbs: GuardrailVerbs) -> bool:
    """Whether using the control might destroy something, or sign out."""
    labels = [f"{control.name} {control.hint}".strip(), control.name]
    if control.dialog and not lexicon.dismisses(control.name):  # "Yes" is as bad as its question
        labels.append(control.dialog)
    return (
        control.asks_first
        or guardrail_verbs.verb_in(labels) is not None
        or any(lexicon.is_destructive(label) or lexicon.signs_out(label) for label in labels)
    )


def _could_be(step: Step, recorded: ControlFingerprint, control: Control) -> bool:
    old, new, now = step.locator, control.locator(), fingerprint_of_control(control)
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
        and now.in_table == recorded.in_table
        and _in_its_row(old, recorded, control)
        and not (recorded.link and now.link and recorded.link != now.link)
        # A label that is lost or garbled is a bug, and no new wording.
        and bool(new.name or not old.name)
        and (new.name == old.name or not _BROKEN_LABEL.search(new.name))
    )


def _in_its_row(old: Locator, recorded: ControlFingerprint, control: Control) -> bool:
    row = control.row.label if control.row else None
    if recorded.in_table:  # a control that has no row of its own in its locator is what names it
        return row == (old.row or old.name)
    if old.row and row:
        # A label may be all of a row's text, and so hold the control's own name.
        return row.replace(control.name, "") == old.row.replace(old.name, "")
    return True


def _is_new(control: Control, recorded: ControlFingerprint, page: Snapshot) -> bool:
    """One that stood beside the recorded control is another control, however alike."""
    now = Counter(map(control_key, neighbours(control, page)))
    return now[control_key(control)] > recorded.others.split().count(control_key(control))


def _in_common(old: Locator, recorded: ControlFingerprint, control: Control) -> tuple[str, ...]:
    now, names = fingerprint_of_control(control), (old.name.casefold(), control.name.casefold())
    same_name = bool(old.name) and names[0] == names[1]
    features = {
        "test id": bool(old.test_id) and old.test_id == control.test_id,
        "name": same_name,
        "link": bool(recorded.link) and recorded.link == now.link,
        "field name": bool(recorded.field) and recorded.field == now.field,
        "place": old.css == control.css,
        "sort of name": not same_name and _reads_alike(*names),
        "markup": recorded.shape == now.shape,
    }
    return tuple(feature for feature, shared in features.items() if shared)


def _reads_alike(one: str, other: str) -> bool:
    if not (one and other):
        return False
    fewer, more = sorted((set(split_words(name)) for name in (one, other)), key=len)
    within = bool(fewer) and fewer <= more
    return within or difflib.SequenceMatcher(None, one, other).ratio() >= _ALIKE
