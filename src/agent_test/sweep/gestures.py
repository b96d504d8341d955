"""The steps that use a control, fill in its form, or undo its use."""

import re

from agent_test.model.page import Control, Snapshot
from agent_test.model.steps import Step, Steps
from agent_test.policy import lexicon
from agent_test.policy.controls import is_search
from agent_test.sweep.values import value_for

_MAX_FIELDS = 25
_NEXT_IN_A_CALENDAR = re.compile(r"next (month|year|week|decade)$", re.IGNORECASE)
_NEXT = re.compile(
    r"\W*(next|continu|proceed|weiter|suivant|siguiente|avanti|volgende|dalej|далее|下一步|次へ)",
    re.I,
)


def uses_of(control: Control, page: Snapshot) -> list[tuple[str, Steps]]:
    """Each use as (what sets it apart, its steps). A select has one for each option."""
    locator = control.locator()
    entry = control.entry
    if control.gesture == "select" and entry:
        return [
            (option, (Step(action="select", locator=locator, value=option),))
            for option in entry.options
        ]
    if control.gesture == "fill" and entry:
        fill = Step(action="fill", locator=locator, value=value_for(control, page.sample_word))
        if entry.type in ("textarea", "range"):
            return [("", (fill,))]
        typed: Steps = (fill, Step(action="press", locator=locator, value="Enter"))
        if control.role == "combobox":  # it also opens a list
            return [("list", (Step(action="click", locator=locator),)), ("", typed)]
        return [("", typed)]
    use = Step(action=control.gesture, locator=locator)
    return [("", (*_filling(control, page), use) if advances(control) else (use,))]


def advances(control: Control) -> bool:
    """Whether it sends a form, or goes on to its next step."""
    if control.gesture != "click" or control.href or control.entry:
        return False
    if control.shared:  # a page's header may hold the button of its form
        return _saves_by_icon(control)
    if lexicon.dismisses(control.name) or (control.row and control.row.tabular):
        return False
    named = lexicon.advances(control.name) and not _NEXT_IN_A_CALENDAR.match(control.name)
    return control.submits or named or _saves_by_icon(control)


def saves(control: Control) -> bool:
    return lexicon.saves(control.name) or _saves_by_icon(control)


def _saves_by_icon(control: Control) -> bool:
    return not (control.name or control.row) and control.glyph in ("check", "done", "save")


def leads_a_wizard(control: Control, page: Snapshot) -> bool:
    """Whether further controls may lie behind it, once its form is valid."""
    turns_a_step = _NEXT.match(control.name) is not None and not page.info.has_table
    return advances(control) and (control.dialog is not None or turns_a_step)


def fields_beside(control: Control, page: Snapshot) -> list[Control]:
    """Those of its form. A dialog's button may stand below the form that it sends."""
    fields = [
        each
        for each in page.controls
        if each.entry and each.frame == control.frame
        if not each.shared and not (each.row and each.row.tabular)
    ]
    above = [e for e in fields if control.floating and e.floating and e.dialog == control.dialog]
    own = [each for each in fields if each.form == control.form]
    return above if above and not {e.ref for e in above} & {e.ref for e in own} else own


def stage_of(control: Control, page: Snapshot) -> frozenset[str]:
    """Tells the steps of a wizard apart, whose buttons are all alike."""
    fields = frozenset(each.name or each.css for each in fields_beside(control, page))
    return fields or frozenset(page.headings if leads_a_wizard(control, page) else ())


def undoing(control: Control, before: Snapshot) -> Steps:
    """The steps that take back the use of a control, where its kind has a known way."""
    locator = control.locator()
    entry = control.entry
    if control.gesture == "select" and entry:
        return (Step(action="select", locator=locator, value=entry.value),)
    if control.gesture == "fill" and entry and is_search(control):
        return (
            Step(action="fill", locator=locator, value=entry.value),
            Step(action="press", locator=locator, value="Enter"),
        )
    if control.role in ("tab", "radio"):
        siblings = (
            c for c in before.controls if (c.role, c.shape) == (control.role, control.shape)
        )
        chosen = next((each for each in siblings if each.on), None)
        return (Step(action="click", locator=chosen.locator()),) if chosen else ()
    if control.gesture == "click" and control.on is not None:
        return (Step(action="click", locator=locator),)
    return ()


def _filling(button: Control, page: Snapshot) -> Steps:
    """The steps that give each empty field of a button's form a valid value."""
    fields = [each for each in fields_beside(button, page) if not each.disabled]
    if not button.form:  # with no form around it, a "Next" may just turn a list's page
        fields = [] if page.info.has_table else [each for each in fields if not is_search(each)]
    chosen = {each.entry.key for each in fields if each.entry and each.role == "radio" and each.on}
    checkboxes = sum(each.role == "checkbox" for each in fields)
    asks_consent = checkboxes == 1 and button.dialog is not None
    steps = []
    for field in fields[:_MAX_FIELDS]:
        entry, locator = field.entry, field.locator()
        assert entry is not None
        if field.gesture == "fill" and not entry.value:
            value = value_for(field, page.sample_word)
            steps.append(Step(action="fill", locator=locator, value=value))
        elif field.gesture == "select" and not entry.value and entry.options:
            steps.append(Step(action="select", locator=locator, value=entry.options[0]))
        elif field.role == "radio" and entry.key not in chosen:
            chosen.add(entry.key)
            steps.append(Step(action="click", locator=locator))
        elif field.role == "checkbox" and not field.on and (entry.required or asks_consent):
            steps.append(Step(action="click", locator=locator))
    return tuple(steps)
