"""Which controls are alike, how one is found again, and what is typed into it."""

import re

import pytest

from agent_test.model.locate import locate
from agent_test.model.page import FieldInfo
from agent_test.model.patterns import RoutePatterns
from agent_test.model.steps import Step
from agent_test.sweep.control_groups import ControlGrouper
from agent_test.sweep.values import value_for
from tests.pages import control, link, row, snapshot


def kinds(*controls) -> int:
    grouper = ControlGrouper(snapshot("/", *controls), RoutePatterns().pattern)
    return len({grouper.group(each, None).key for each in controls})


def test_repeated_things_are_one_kind():
    assert kinds(*(control(f"Edit {n}", row=row(n)) for n in ("Ada", "Bo", "Cy"))) == 1
    assert kinds(*(link(f"/orders/{n}") for n in range(9))) == 1
    assert kinds(*(link(f"/?page={n}") for n in range(9))) == 1
    assert kinds(*(control(str(day)) for day in range(1, 32))) == 1


def test_a_long_run_of_choices_is_one_kind_however_it_is_nested():
    def icons(count: int, role: str = "generic", **more):
        return [
            control("", role, icon=str(n), shape=str(n // 7), part="cell", **more)
            for n in range(count)
        ]

    assert kinds(*icons(40, floating=True)) == kinds(*icons(40, "treeitem")) == 1
    assert kinds(*icons(9, floating=True)) == 9
    assert kinds(*icons(40, "button")) == 40  # an editor's toolbar
    letters = [control(each, shape=each, part="key") for each in "àáâãäåæçèéêëìíîïðñòóôõöøùúûü"]
    assert (kinds(*letters), kinds(*letters[:9])) == (1, 9)


def test_a_date_picker_has_days_months_and_years_and_no_more():
    names = ["7", "31", "May", "June", "2024", "2025", "Monday, May 6th, 2024"]
    assert kinds(*(control(n, shape=n, floating=True, dialog="") for n in names)) == 3


def test_namesakes_in_different_places_are_not():
    assert kinds(control("Edit"), control("Edit")) == 2
    assert kinds(control("Edit", panel="Sea"), control("Edit", panel="Air")) == 2
    assert kinds(control("", icon="gear"), control("", icon="bell")) == 2
    assert kinds(link("/?sort=a"), link("/?view=a")) == 2


def test_a_count_or_a_time_in_a_name_makes_no_new_kind():
    keys = set()
    for name in ("Synced 5 minutes ago", "Synced 1 hour ago", "Synced May 4, 10:31 AM"):
        page = snapshot("/", control(name))
        keys.add(ControlGrouper(page, RoutePatterns().pattern).group(page.controls[0], None).key)
    assert len(keys) == 1


def test_a_control_is_found_again_when_the_page_has_shifted():
    def found(wanted, *controls):
        return locate(Step(action="click", locator=wanted.locator()), snapshot("/", *controls))

    ada, bo = (control("Edit", row=row(name), css=name) for name in ("Ada", "Bo"))
    moved = control("Edit", row=row("Ada"), css="lower")
    assert found(ada, bo, moved) is moved
    assert found(ada, bo) is None
    assert found(control("Inbox (3)"), control("Inbox (4)")).name == "Inbox (4)"
    assert found(control("Save"), control("Delete", css="#Save")) is None
    inner = control("Close", dialog="Inner")
    assert found(inner, control("Close", dialog="Outer"), inner) is inner


@pytest.mark.parametrize(
    ("name", "entry", "valid"),
    [
        ("Contact", FieldInfo("email"), r"\S+@\S+\.\w+"),
        ("E-mail", FieldInfo("text"), r"\S+@\S+\.\w+"),
        ("Code", FieldInfo("text", pattern=r"[A-Z]{3}-\d{4}"), r"[A-Z]{3}-\d{4}"),
        ("Seats", FieldInfo("number", min="5", max="9"), "[5-9]"),
        ("Share", FieldInfo("number", max="1"), "[01]"),
        ("Notes", FieldInfo("textarea", min_length=40), ".{40,}"),
        ("Initials", FieldInfo("text", max_length=2), "..?"),
        ("Born", FieldInfo("date", max="2001-01-01"), "2001-01-01"),
        ("Search", FieldInfo("text"), "Harbour"),
    ],
)
def test_made_up_values_are_valid(name, entry, valid):
    assert re.fullmatch(valid, value_for(control(name, "textbox", entry=entry), "Harbour"))
