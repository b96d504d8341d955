"""Which of the ways to a write are one write."""

from agent_test.model.results import ActionNode, RouteResult
from agent_test.model.steps import Step, navigate
from agent_test.sweep.writes.untried import mark_as_tried, untried
from tests.pages import ORIGIN, control, row

CREATE, LABELS, PEOPLE = control("Create"), control("Labels"), control("People")
BUG = control("Bug", "menuitem")


def write(*controls, to: str = "/tickets") -> ActionNode:
    way = [navigate(ORIGIN), *(Step(action="click", locator=each.locator()) for each in controls)]
    label = " > ".join(each.name for each in controls)
    return ActionNode(label=label, outcome="stopped", note=f"POST {to} was stopped", way=way)


def result_of(*nodes: ActionNode) -> RouteResult:
    return RouteResult(route="/", tested_at="", status="pass", actions=list(nodes))


def test_a_form_is_sent_once_whichever_of_its_pickers_was_opened():
    result = result_of(
        write(CREATE), write(LABELS, CREATE), write(LABELS, BUG, CREATE), write(PEOPLE, CREATE)
    )

    [chosen] = untried(result)
    assert chosen.label == "Labels > Bug > Create"
    mark_as_tried(result, chosen)
    assert untried(result) == []


def test_the_same_button_is_another_write_with_another_address_tab_row_or_opener():
    tick, save = control("Tick", "checkbox", row=row("Rope")), control("Save")
    result = result_of(
        write(CREATE),
        write(LABELS, CREATE, to="/labels"),
        write(control("Drafts", "tab"), CREATE),
        write(tick, CREATE),
        write(control("Edit name"), save),
        write(control("Edit address"), save),
    )

    assert len(untried(result)) == 6
