"""Deletes a record or changes its state, and compares its list after a reload."""

from dataclasses import replace

from agent_test.checks.tables import check_deleted
from agent_test.checks.writes import (
    WriteFault,
    check_change,
    check_delete,
    compare,
    same_list_after_reload,
)
from agent_test.model.locate import locate
from agent_test.model.page import Control
from agent_test.sweep.writes.approach import Approach, name_of, reloaded
from agent_test.sweep.writes.freshness import write_and_look_around
from agent_test.sweep.writes.write_tab import WriteResponse, WriteTab


async def act_on_a_record(write_tab: WriteTab, approach: Approach, *, deletes: bool) -> None:
    target = approach.target if approach.rows_chosen <= 1 else None
    name = name_of(target) if target else None
    stored_as = (write_tab.used or (name and name[1])) if deletes and target else None
    was_stored = await write_tab.stored(stored_as) if stored_as else None
    answer = await write_and_look_around(write_tab, approach)
    if answer.accepted:
        await _check_the_page(write_tab, approach, answer, deletes=deletes)
    if answer.accepted and stored_as and was_stored and not write_tab.findings:
        stored = await write_tab.stored(stored_as)
        if stored and (fault := check_deleted(stored_as, was_stored, stored)):
            write_tab.leads.clear()  # the tables know better
            await write_tab.report(fault, None)


async def _check_the_page(
    write_tab: WriteTab, approach: Approach, answer: WriteResponse, *, deletes: bool
) -> None:
    target = approach.target if approach.rows_chosen <= 1 else None
    switched = (
        locate(approach.last, answer.seen.after)
        if approach.control.on is not None or approach.control.entry
        else None
    )
    if target and (name := name_of(target)):
        column, chosen = name
        at_once = compare(
            target.listing,
            same_list_after_reload(target.listing, answer.seen.after) or target.listing,
            column,
        )
        now = await reloaded(write_tab, target)
        if now is None and len(target.listing.rows) > 1:
            return
        change = compare(target.listing, now, column)
        if deletes:
            fault = check_delete(change, chosen, nested=target.listing.grouped)
        else:
            label = (
                approach.last.value if approach.last.action == "select" else approach.control.name
            )
            others = [each for each in target.neighbours if each != label]
            fault = check_change(change, at_once, chosen, label or "", others)
        write_tab.changed_nothing = not (change.gone or change.changed or switched)
        if fault:
            # A list that moves by itself, or a delete that is only queued, shows in a second load.
            again = compare(now, await reloaded(write_tab, target), column) if now else None
            is_still = not (
                again and (again.gone or again.changed or set(again.after) - set(again.before))
            )
            wrong = change.altered(chosen) if fault.rule == "label" else []
            await write_tab.report_rows(
                replace(fault, sure=fault.sure and is_still),
                target.listing,
                "delete" if deletes else "change",
                chosen,
                target.noted_at,
                shows=wrong[0][2] if wrong else "",
            )
            return
    if switched and state_of(switched) != state_of(approach.control):
        await _check_the_switch(write_tab, approach, switched)


async def _check_the_switch(write_tab: WriteTab, approach: Approach, switched: Control) -> None:
    """A toggle or a select that saves by itself."""
    was = approach.control
    again = locate(approach.last, await write_tab.follow(approach.path))
    if again is None or (again.row and again.row.label) != (was.row and was.row.label):
        return
    if state_of(again) == state_of(was) and was.role in ("checkbox", "switch", "combobox", "radio"):
        detail = f"It was set to {state_of(switched)!r}, and is {state_of(was)!r} after a reload."
        fault = WriteFault("lost", "is not saved", detail, "The change outlasts a reload.")
        # A ticked row may only be selected, and a select may only offer actions.
        is_setting = was.role == "switch" or bool(was.name) or was.row is None
        fault = replace(fault, sure=is_setting and was.gesture == "click")
        await write_tab.report_field(fault, again.css, was.name, state_of(was))
    elif state_of(again) == state_of(switched) and was.gesture == "click" and was.role != "radio":
        await write_tab.write(approach.last)  # sets it back, which may fail by itself


def state_of(control: Control) -> str | bool:
    return control.entry.value if control.entry and control.gesture != "click" else bool(control.on)
