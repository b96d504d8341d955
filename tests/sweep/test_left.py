"""Which of the controls that could not be used count as left."""

from dataclasses import replace

import pytest

from agent_test.model.page import Control, FieldInfo, Snapshot
from agent_test.model.results import ActionNode
from agent_test.sweep.move import Move, Tier
from agent_test.sweep.page_state import PageState
from agent_test.sweep.revealed import was_enabled_before
from agent_test.sweep.similar_controls import SimilarControls


@pytest.mark.parametrize(("result", "outcome"), [("no_response", "same"), (None, "unreachable")])
def test_a_control_that_left_the_page_is_left_unless_its_like_was_used(result, outcome):
    lost = ActionNode(label="Bug 1", outcome="unreachable", action_result="not_clickable")
    similar, models = SimilarControls(), [lost]
    similar.add_lost(lost, models)
    models.append(ActionNode(label="Bug 2", action_result=result))

    similar.settle()

    assert lost.outcome == outcome


@pytest.mark.parametrize(("field", "expected"), [("Name", True), ("Address", False)])
def test_a_button_that_a_move_disabled_is_told_from_that_of_a_next_step(field, expected):
    name = Control(1, "textbox", "Name", "fill", "a", "#field", entry=FieldInfo("text"), form=1)
    button = Control(2, "button", "Apply", "click", "b", "#apply", submits=True, form=1)
    before = PageState(Snapshot(controls=[name, button]), (), ())
    opener = Move(Tier.NOVEL, (), before, (), ActionNode(label="Name"), name)
    disabled = replace(button, disabled=True)
    after = Snapshot(controls=[replace(name, name=field), disabled])

    assert was_enabled_before(disabled, after, opener) is expected
