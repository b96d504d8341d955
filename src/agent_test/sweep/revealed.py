"""How a control relates to the move that revealed it, such as the click that opened its menu."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from agent_test.model.page import Control, Snapshot
from agent_test.policy.controls import is_search
from agent_test.sweep.control_groups import stable_name
from agent_test.sweep.gestures import advances, stage_of
from agent_test.sweep.move import Move, Tier
from agent_test.sweep.page_state import PageState
from agent_test.sweep.similar_controls import in_its_place

_NOTICE_CONTROLS = 12


class _Dialog(NamedTuple):
    opener: Hashable
    ticked: bool


def whatever_is_ticked(layer: Hashable) -> Hashable:
    """A dialog's buttons may act on the ticked rows, but its fields are the same without them."""
    return layer._replace(ticked=False) if isinstance(layer, _Dialog) else layer


def layer_of(control: Control, opener: Move | None) -> Hashable:
    """Like-named controls differ if different controls opened their dialogs or menus."""
    if not control.floating or not opener or not opener.control or not opener.group:
        return None
    by = opener.control
    if by.floating and by.dialog == control.dialog:
        return opener.layer
    if by.shared or by.entry or by.href:
        return None
    # The items of a bulk menu act only once a row is ticked.
    earlier = opener.opener.control if opener.opener else None
    ticked = earlier is not None and earlier.role == "checkbox" and earlier.row is not None
    if control.dialog is not None:
        return _Dialog(opener.group.widget, ticked)
    if by.row:
        return opener.group.key, by.row.label or by.row.index
    return by.css, by.panel, stable_name(by.name), opener.layer, ticked  # by click or hover alike


def across_rows(move: Move) -> Hashable:
    """Alike for one action, or one item of the row menu, in all kinds of row."""
    assert move.control and move.group
    if move.control.floating and move.opener and move.opener.control:
        return move.group.widget, move.control.dialog, across_rows(move.opener)
    return move.group.key if move.control.row and move.control.row.tabular else move


def appearance_of(control: Control) -> Hashable:
    return control.role, control.name, control.icon, control.shape, control.dialog, control.href


def floating_before(state: PageState) -> set[Hashable]:
    """What floated above the page on the way here was not opened by the last move."""
    standing: set[Hashable] = set()
    while state.parent:
        state = state.parent
        standing.update(
            appearance_of(c) for c in state.page.controls if c.floating and not c.disabled
        )
    return standing


def led_here(control: Control, page: Snapshot, opener: Move | None) -> bool:
    """Whether it was used on the way to this page, as "Undo" is when "Redo" brings it back."""

    def look(each: Control) -> Hashable:
        place = (each.dialog, each.panel, each.frame, each.row and each.row.label)
        return each.role, each.gesture, each.name, each.icon, each.href, place

    while opener and not control.disabled:
        used, opener = opener.control, opener.opener
        if used is None or used.name != control.name or look(used) != look(control):
            continue
        is_rebuilt = bool(used.part) and (used.part, used.wiring) == (control.part, control.wiring)
        is_alone = sum(look(each) == look(control) for each in page.controls) == 1
        if used.css == control.css or (is_rebuilt and is_alone):
            return not advances(control)  # each step of a wizard has the same "Next"
    return False


def shows_the_choice(control: Control, opener: Move | None) -> bool:
    """A custom select shows its choice as its name, and is the same control under each."""
    trigger = opener.opener.control if opener and opener.opener else None
    if not (opener and opener.control and opener.control.floating and trigger):
        return False
    if control.css == trigger.css and opener.node.type == "dropdown_item":
        return True
    nested = control.css.startswith(trigger.css) or trigger.css.startswith(control.css)
    same_layer = (control.floating, control.dialog) == (trigger.floating, trigger.dialog)
    return nested and same_layer and control.name == opener.control.name


def other_state_of(opener: Move | None, page: Snapshot) -> Control | None:
    """The icon button that was just used, if it is drawn anew or shows another icon now."""
    used = opener.control if opener else None
    if opener is None or used is None or used.name or used.row or not used.part:
        return None

    def alike(controls: list[Control]) -> list[Control]:
        build = (used.role, used.gesture, used.part, used.dialog, "")
        return [c for c in controls if (c.role, c.gesture, c.part, c.dialog, c.name) == build]

    before, now = alike(opener.state.page.controls), alike(page.controls)
    if len(before) != len(now):
        return None
    return next((new for old, new in zip(before, now, strict=True) if old.ref == used.ref), None)


def was_enabled_before(control: Control, page: Snapshot, opener: Move | None) -> bool:
    """Whether the last move disabled it, as a form that has been sent does with its button."""
    before = opener.state.page if opener else None
    if before is None or (old := in_its_place(control, before)) is None or old.disabled:
        return False
    return old.name == control.name and stage_of(old, before) == stage_of(control, page)


def is_for_a_further_row(move: Move | None) -> bool:
    """Whether the move, or one that led to it, repeats an action in a row like an earlier one."""
    while move and not (move.tier is Tier.EXTRA and move.control and move.control.row):
        move = move.opener
    return move is not None


def is_notice(state: PageState) -> bool:
    controls = state.page.controls
    return len(controls) <= _NOTICE_CONTROLS and all(c.floating for c in controls)


def choice_made(state: PageState, opener: Move | None) -> Hashable:
    """Names the custom select, or the group of cards, in which the last move chose something."""
    by = opener.control if opener else None
    if not opener or not by or by.entry or by.gesture != "click" or advances(by):
        return None
    if len(state.page.controls) > len(opener.state.page.controls):
        return None  # it only opened the list
    return by.shape, opener.order[:-1]


def second_tick_in(state: PageState, opener: Move | None) -> Control | None:
    """Another row to tick, if a button such as "Compare" is still disabled with one."""
    assert opener and opener.control
    controls, shape = state.page.controls, opener.control.shape
    if not any(c.disabled and may_be_bulk_action(replace(c, disabled=False)) for c in controls):
        return None
    return next((c for c in controls if c.shape == shape and c.on is False), None)


def only_searches(control: Control, page: Snapshot) -> bool:
    """Whether it sends a form that has nothing but a search box, whichever rows are ticked."""
    fields = [c for c in page.controls if c.entry and c.form == control.form]
    return control.submits and bool(fields) and all(map(is_search, fields))


def may_be_bulk_action(control: Control) -> bool:
    in_table = control.heading or (control.row is not None and control.row.tabular)
    return control.role == "button" and not (in_table or control.shared or control.disabled)
