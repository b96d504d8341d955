"""What no repair may do, and which controls it may choose from."""

import pytest

from agent_test.model.observation import Observation
from agent_test.model.page import Control, Row, Snapshot
from agent_test.model.steps import Locator, Step, expect, navigate
from agent_test.policy.guardrails import GuardrailVerbs
from agent_test.suite.fingerprints import fingerprint_of_step
from agent_test.suite.healing.candidates import clear_choice, is_risky, repair_candidates
from agent_test.suite.healing.limits import why_not_repair
from agent_test.suite.records import Recording

TAB = Locator(role="tab", name="Stock", css="#stock")
RENAMED = Locator(role="tab", name="Inventory", css="#stock")
OTHER = Locator(role="tab", name="Reviews", css="#reviews")
HEADING = Locator(role="heading", name="In stock")
WAIT = Step(action="wait", value="2")


def click(locator):
    return Step(action="click", locator=locator)


def selected(locator):
    return expect("state", "selected", locator)


def recording(*steps):
    return Recording(steps=[navigate("/"), *steps], routes=["/"] * (len(steps) + 1))


SHOWN = expect("visible", locator=HEADING)
BEFORE = recording(click(TAB), selected(TAB), SHOWN)


@pytest.mark.parametrize(
    ("steps", "waited_at", "why"),
    [
        ((click(RENAMED), selected(RENAMED), SHOWN), None, None),
        ((WAIT, click(TAB), selected(TAB), SHOWN), 1, None),
        ((click(RENAMED), selected(OTHER), SHOWN), None, "points the assertion of step 3"),
        ((click(TAB), selected(OTHER), SHOWN), None, "points the assertion of step 3"),
        ((click(RENAMED), selected(TAB), expect("visible", "", RENAMED)), None, "of step 4"),
        ((click(TAB), expect("visible", "", TAB), SHOWN), None, "more than the locator"),
        ((click(TAB), selected(TAB), expect("visible")), None, "more than the locator"),
        ((Step(action="hover", locator=TAB), selected(TAB), SHOWN), None, "more than the locator"),
        ((click(TAB), selected(TAB)), None, "drops"),
        ((click(OTHER), click(TAB), selected(TAB), SHOWN), 1, "no wait"),
        ((Step(action="wait", value="31"), *BEFORE.steps[1:]), 1, "at most 30"),
    ],
)
def test_a_repair_may_change_only_locators_and_add_a_wait(steps, waited_at, why):
    found = why_not_repair(BEFORE, recording(*steps), waited_at)
    assert found is None if why is None else why in found


def test_no_wait_may_let_an_error_message_go_away():
    clean = expect("no-text", "Failed")
    found = why_not_repair(recording(click(TAB), clean), recording(click(TAB), WAIT, clean), 2)
    assert "absent" in found


def button(ref, name, role="button", **more):
    return Control(ref, role, name, "click", **{"shape": "bar", "css": f"#c{ref}", **more})


def in_row(ref, name, label):
    return button(ref, name, row=Row("orders", ref, 2, label, tabular=True, traits=()))


def choice(then, now):
    """The name that code takes for the first control of `then`."""
    step, page = click(then[0].locator()), Snapshot(controls=then)
    found = repair_candidates(
        step, fingerprint_of_step(Observation(step, page, page)), Snapshot(controls=now)
    )
    return (chosen := clear_choice(found)) and chosen.control.name


EXPORT, PRINT = button(1, "Export"), button(2, "Print")


@pytest.mark.parametrize(
    ("then", "now", "chosen"),
    [
        ([EXPORT, PRINT], [button(1, "Download"), PRINT], "Download"),
        ([EXPORT, PRINT], [button(1, "Print"), button(2, "Export all")], "Export all"),
        ([EXPORT], [button(7, "Export", "link", shape="menu")], "Export"),
        ([EXPORT, button(2, "Export all")], [button(1, "Export all")], None),
        ([EXPORT, button(2, "Export")], [EXPORT], None),
        ([EXPORT, button(2, "Inbox 3")], [button(1, "Inbox 4")], None),
        ([EXPORT], [button(5, "Export CSV"), button(6, "Export PDF")], None),
        ([EXPORT], [button(5, "Share", shape="menu")], None),
        ([EXPORT], [button(1, "undefined")], None),
        ([EXPORT], [button(1, "orders.export")], None),
        ([EXPORT], [button(1, "")], None),
        ([EXPORT], [button(1, "Export", disabled=True)], None),
        ([EXPORT], [button(1, "Export", dialog="Share")], None),
        ([EXPORT], [button(1, "Export", "checkbox")], None),
        ([button(1, "All", href="/a")], [button(1, "See all", href="/b")], None),
        ([in_row(1, "Open", "Ann"), in_row(2, "Open", "Bo")], [in_row(1, "Open", "Bo")], None),
        ([in_row(1, "Open", "Ann")], [in_row(1, "View", "Bo"), in_row(2, "Show", "Ann")], None),
        ([in_row(1, "Open", "Ann")], [in_row(1, "View", "Ann"), in_row(2, "Show", "Bo")], "View"),
    ],
)
def test_code_takes_only_a_control_that_is_plainly_the_same(then, now, chosen):
    assert choice(then, now) == chosen


def test_destructive_controls_and_those_of_the_guardrails_are_risky():
    risky = [
        button(1, "Delete"),
        button(1, "Sign out"),
        button(1, "Yes", dialog="Delete this order?"),
        button(1, "Reconcile"),
    ]
    harmless = [EXPORT, button(1, "Cancel", dialog="Delete this order?")]
    guardrails = GuardrailVerbs(("reconcile",))
    assert [each for each in (*risky, *harmless) if is_risky(each, guardrails)] == risky
