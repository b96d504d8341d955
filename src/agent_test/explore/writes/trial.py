"""Tells what kind of write a control makes, whether it may be tried, and tries it."""

import re
from dataclasses import dataclass
from enum import IntEnum

from agent_test.core import lexicon, words
from agent_test.core.page import Control
from agent_test.core.policy import off_limits
from agent_test.core.policy.controls import is_search
from agent_test.explore.gestures import Steps, advances, fields_beside
from agent_test.explore.writes import entries, forms
from agent_test.explore.writes.approach import Approach, approach
from agent_test.explore.writes.bench import Bench, Hindered
from agent_test.explore.writes.marks import new_mark
from agent_test.explore.writes.records import act_on_a_record

_OPENERS = ("button", "link", "menuitem", "generic")
_WHOLESALE = re.compile(
    r"\b(all|every\w*|reset|purge|wipe|flush|shut ?down|restart|alle[sn]?|tou[st])\b", re.I
)


class Turn(IntEnum):
    """Records are made first, so that the later turns can use them and spare the user's."""

    CREATE = 0
    EDIT = 1
    CHANGE = 2
    DELETE = 3


@dataclass(frozen=True)
class Trial:
    bench: Bench
    near: Approach
    fields: list[Control]
    turn: Turn
    mark: str

    async def carry_out(self) -> None:
        bench, near, fields = self.bench, self.near, self.fields
        if self.turn is Turn.CREATE:
            await forms.create(bench, near, fields, self.mark)
        elif self.turn is Turn.EDIT:
            mark = bench.used + self.mark[-2:] if bench.used else self.mark
            await forms.edit(
                bench, near, fields, mark, own_page=off_limits.is_own_page(bench.route)
            )
        else:
            await bench.enter(entries.for_a_new_record(fields, self.mark, set()))
            await act_on_a_record(bench, near, deletes=self.turn is Turn.DELETE)


async def prepare(bench: Bench, way: Steps, home: str | None) -> Trial:
    """Goes up to the control, and sends nothing. Raises Hindered."""
    labels = [
        step.value or "" if step.action == "select" else step.locator.name
        for step in way
        if step.locator
    ]
    # Whatever led to a plain "Confirm" says what it confirms.
    openers = [s.locator.name for s in way if s.locator and s.locator.role in _OPENERS]
    if reason := next(filter(None, map(off_limits.why_not_label, [*openers, *labels[-1:]])), None):
        raise Hindered(reason)
    mark = new_mark()
    near = await approach(bench, way, mark, home)
    neighbours = (each for each in bench.page.controls if each.form == near.control.form != 0)
    if near.last.action == "press" and any(map(advances, neighbours)):
        raise Hindered("its form's button stands for it")
    fields = _fields_of(near, bench)
    turn = _turn_of(near, fields, labels, bench.route)
    _refuse_if_off_limits(bench, near, fields, turn)
    return Trial(bench, near, fields, turn, mark)


def _fields_of(near: Approach, bench: Bench) -> list[Control]:
    """Those that are sent with the control: none, if it is no form's button."""
    control = near.control
    if near.last.action == "press" and not control.form:
        return [control]
    if near.last.action == "select" or control.on is not None or control.href:
        return []
    if (control.row and control.row.tabular) or words.is_destructive(control.name):
        return []
    if not (
        control.submits
        or near.last.action == "press"
        or control.dialog is not None
        or lexicon.saves(control.name)
    ):
        return []
    fields = fields_beside(control, bench.page)
    return [each for each in fields if not (each.disabled or (is_search(each) and not each.dialog))]


def _turn_of(near: Approach, fields: list[Control], labels: list[str], route: str) -> Turn:
    if any(map(lexicon.deletes, [*labels[-3:], near.control.hint])):
        return Turn.DELETE
    texts = [each for each in fields if entries.is_free_text(each)]
    is_blank = not any(
        each.entry and each.entry.value for each in texts if each.css not in near.filled
    )
    says_new = lexicon.creates(" ".join([route.replace("/", " "), *labels[:-1]]))
    if near.rows_chosen and (is_blank or not texts):
        return Turn.CHANGE  # a reason to give, or a state to choose
    if texts and (is_blank or (says_new and not near.subject)):
        return Turn.CREATE
    return Turn.EDIT if fields and not says_new else Turn.CHANGE


def _refuse_if_off_limits(bench: Bench, near: Approach, fields: list[Control], turn: Turn) -> None:
    own_page, username = off_limits.is_own_page(bench.route), bench.username
    if reason := off_limits.why_not_control(near.control, bench.page):
        raise Hindered(reason)
    if reason := next(filter(None, map(off_limits.why_not_field, fields)), None):
        raise Hindered(reason)
    if turn is Turn.CREATE or near.is_ours:
        return
    values = " ".join(each.entry.value for each in fields if each.entry and not own_page)
    record = f"{near.subject.text if near.subject else ''} {values}"
    if off_limits.lists_people(bench.route) and not own_page:
        # The account may be listed under a name that we do not know.
        knows_it = off_limits.names_the_account(bench.page.contents.text, username)
        is_other = near.subject is not None and not off_limits.names_the_account(record, username)
        listed = near.subject and off_limits.names_the_account(
            str(near.subject.listing.rows), username
        )
        if not (knows_it and is_other and listed):
            raise Hindered("the account itself may be among these records")
    if turn is Turn.EDIT:
        return
    control = near.control
    if off_limits.governs_access(control, own_page=own_page) or (own_page and turn is Turn.DELETE):
        raise Hindered(off_limits.OF_THE_ACCOUNT)
    of_one_record = near.rows_chosen or control.row or ":" in bench.route
    asked = f"{control.name} {control.dialog or ''}"
    if not of_one_record and (_WHOLESALE.search(asked) or words.is_destructive(asked)):
        raise Hindered("it may act on all records at once")
