"""Tells what kind of write a control makes, whether it may be tried, and tries it."""

import re
from dataclasses import dataclass
from enum import IntEnum

from agent_test.model.findings import OddValue
from agent_test.model.locate import locate
from agent_test.model.page import Control, Snapshot
from agent_test.model.steps import Steps
from agent_test.policy import lexicon, off_limits
from agent_test.policy.controls import is_search
from agent_test.sweep.gestures import advances, fields_beside, saves
from agent_test.sweep.writes import entries, forms, odd_values
from agent_test.sweep.writes.approach import Approach, go_to_control
from agent_test.sweep.writes.entries import new_mark
from agent_test.sweep.writes.records import act_on_a_record
from agent_test.sweep.writes.write_tab import WriteNotTried, WriteTab

BUTTON_STANDS_FOR_IT = "its form's button stands for it"

_OPENERS = ("button", "link", "menuitem", "generic")
_ALL_RECORDS = re.compile(
    r"\b(all|every\w*|reset|purge|wipe|flush|shut ?down|restart|alle[sn]?|tou[st])\b", re.I
)


class WriteOrder(IntEnum):
    """Records are created first, so that later trials can use those and not the user's."""

    CREATE = 0
    EDIT = 1
    CHANGE = 2
    DELETE = 3


@dataclass(frozen=True)
class WriteTrial:
    """A write that may be tried, with the tab at its control and nothing sent yet."""

    write_tab: WriteTab
    approach: Approach
    fields: list[Control]
    order: WriteOrder
    mark: str
    odd: OddValue | None = None
    goes_deep: bool = True  # a new record is also sent twice, and with a field empty

    async def run(self) -> None:
        write_tab, approach, fields = self.write_tab, self.approach, self.fields
        if self.odd:
            await odd_values.send(write_tab, approach, fields, self.mark, self.odd)
        elif self.order is WriteOrder.CREATE:
            await forms.create(write_tab, approach, fields, self.mark, goes_deep=self.goes_deep)
        elif self.order is WriteOrder.EDIT:
            mark = write_tab.used + self.mark[-2:] if write_tab.used else self.mark
            await forms.edit(write_tab, approach, fields, mark)
        else:
            await write_tab.enter(entries.for_a_new_record(fields, self.mark, set()))
            await act_on_a_record(write_tab, approach, deletes=self.order is WriteOrder.DELETE)
        if write_tab.stale and not write_tab.findings:
            finding, is_sure = write_tab.stale
            (write_tab.findings if is_sure else write_tab.leads).append(finding)


async def prepare(write_tab: WriteTab, path: Steps, home: str | None) -> WriteTrial:
    """Goes up to the control, and sends nothing. Raises WriteNotTried."""
    labels = [
        step.value or "" if step.action == "select" else step.locator.name
        for step in path
        if step.locator
    ]
    # Whatever led to a plain "Confirm" says what it confirms.
    openers = [s.locator.name for s in path if s.locator and s.locator.role in _OPENERS]
    _refuse_by_labels([*openers, *labels[-1:]], priced=False)
    mark = new_mark()
    approach = await go_to_control(write_tab, path, mark, home)
    _refuse_by_labels([*openers, *labels[-1:]], priced=write_tab.is_priced)
    neighbours = (
        each for each in write_tab.page.controls if each.form == approach.control.form != 0
    )
    if approach.last.action == "press" and any(map(advances, neighbours)):
        raise WriteNotTried(BUTTON_STANDS_FOR_IT)
    fields = _fields_of(approach, write_tab)
    if _is_for_another_button(approach, write_tab.page):
        raise WriteNotTried("the action that was chosen on the way belongs to another button")
    order = _order_of(approach, fields, labels, write_tab.route)
    _refuse_if_off_limits(write_tab, approach, fields, order)
    return WriteTrial(write_tab, approach, fields, order, mark)


def _refuse_by_labels(labels: list[str], *, priced: bool) -> None:
    for label in labels:
        if reason := off_limits.why_not_label(label, priced=priced):
            raise WriteNotTried(reason)


def _is_for_another_button(approach: Approach, page: Snapshot) -> bool:
    """A list's form may have "Go" beside its select of actions, and "Save" below its rows."""
    actions = (locate(each, page) for each in approach.path if each.action == "select")
    select = next((each for each in actions if each and not each.row), None)
    if not (select and approach.rows_chosen and approach.control.submits):
        return False
    after = page.controls[page.controls.index(select) :]
    nearest = next((each for each in after if each.submits and each.form == select.form), None)
    return nearest is not None and nearest.name != approach.control.name


def _fields_of(approach: Approach, write_tab: WriteTab) -> list[Control]:
    """Those that are sent with the control: none, if it is no form's button."""
    control = approach.control
    if approach.last.action == "press" and not control.form:
        return [control]
    if approach.last.action == "select" or control.on is not None or control.href:
        return []
    if (control.row and control.row.tabular) or lexicon.is_destructive(control.name):
        return []
    if not (
        control.submits
        or control.disabled  # until something is entered
        or approach.last.action == "press"
        or control.dialog is not None
        or saves(control)
    ):
        return []
    fields = fields_beside(control, write_tab.page)
    return [each for each in fields if not (each.disabled or (is_search(each) and not each.dialog))]


def _order_of(
    approach: Approach, fields: list[Control], labels: list[str], route: str
) -> WriteOrder:
    last_part = route.rstrip("/").rpartition("/")[2] if not fields else ""
    if any(map(lexicon.deletes, [*labels[-3:], approach.control.hint, last_part])):
        return WriteOrder.DELETE
    texts = [each for each in fields if entries.is_free_text(each)]
    is_blank = not any(
        each.entry and each.entry.value for each in texts if each.css not in approach.filled
    )
    says_new = lexicon.creates(" ".join([route.replace("/", " "), *labels[:-1]]))
    if approach.rows_chosen and (is_blank or not texts):
        return WriteOrder.CHANGE  # a reason to give, or a state to choose
    if texts and (is_blank or (says_new and not approach.target)):
        return WriteOrder.CREATE
    says_new = says_new or lexicon.creates(approach.control.name)
    # A select under "Move" or "Go" says what to do, and is not meant to keep its value.
    keeps_values = saves(approach.control) or any(
        each.gesture == "fill" and each.entry and each.entry.value for each in fields
    )
    return WriteOrder.EDIT if fields and keeps_values and not says_new else WriteOrder.CHANGE


def _refuse_if_off_limits(
    write_tab: WriteTab, approach: Approach, fields: list[Control], order: WriteOrder
) -> None:
    own_page, username = off_limits.is_own_page(write_tab.route), write_tab.username
    if reason := off_limits.why_not_control(
        approach.control, write_tab.page, priced=write_tab.is_priced
    ):
        raise WriteNotTried(reason)
    if reason := next(filter(None, map(off_limits.why_not_field, fields)), None):
        raise WriteNotTried(reason)
    if order is WriteOrder.CREATE or approach.is_ours:
        return
    values = " ".join(each.entry.value for each in fields if each.entry and not own_page)
    record = f"{approach.target.text if approach.target else ''} {values}"
    if off_limits.lists_people(write_tab.route) and not own_page:
        # The account may be listed under a name that we do not know.
        knows_it = off_limits.names_the_account(write_tab.page.contents.text, username)
        is_other = approach.target is not None and not off_limits.names_the_account(
            record, username
        )
        listed = approach.target and off_limits.names_the_account(
            str(approach.target.listing.rows), username
        )
        if not (knows_it and is_other and listed):
            raise WriteNotTried("the account itself may be among these records")
    if order is WriteOrder.EDIT:
        return
    control = approach.control
    if off_limits.governs_access(control, own_page=own_page) or (
        own_page and order is WriteOrder.DELETE
    ):
        raise WriteNotTried(off_limits.OF_THE_ACCOUNT)
    of_one_record = approach.rows_chosen or control.row or ":" in write_tab.route
    asked = f"{control.name} {control.dialog or ''}"
    if not of_one_record and (_ALL_RECORDS.search(asked) or lexicon.is_destructive(asked)):
        raise WriteNotTried("it may act on all records at once")
