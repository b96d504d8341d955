"""Which of the controls that could not be used count as left."""

import time
from dataclasses import replace

import pytest

from agent_test.config.settings import Limits
from agent_test.engine.site import Site
from agent_test.model.page import Control, FieldInfo, Snapshot
from agent_test.model.patterns import RoutePatterns
from agent_test.model.results import ActionNode
from agent_test.model.secrets.masking import Masker
from agent_test.sweep.earlier_nodes import EarlierNodes
from agent_test.sweep.move import Move, Tier
from agent_test.sweep.page_state import PageState
from agent_test.sweep.revealed import was_enabled_before
from agent_test.sweep.similar_controls import SimilarControls
from agent_test.sweep.walk import Walk


@pytest.mark.parametrize(("result", "outcome"), [("no_response", "same"), (None, "unreachable")])
def test_a_control_that_left_the_page_is_left_unless_its_like_was_used(result, outcome):
    lost = ActionNode(label="Bug 1", outcome="unreachable", action_result="not_clickable")
    similar, models = SimilarControls(), [lost]
    similar.add_lost(lost, models)
    models.append(ActionNode(label="Bug 2", action_result=result))

    similar.settle()

    assert lost.outcome == outcome


@pytest.mark.parametrize(("result", "outcome"), [("page_navigated", "same"), (None, "unreachable")])
def test_a_link_that_did_not_show_again_is_left_unless_another_route_used_it(result, outcome):
    recent = ActionNode(label="Port", outcome="unreachable", waits=True, marks=[1, 2])
    other = ActionNode(label="Office", outcome="unreachable", waits=True, marks=[3, 4])

    shared = [ActionNode(label="Port", action_result=result, marks=[1, 5])]
    EarlierNodes([recent, other]).give_up_unmet(shared)

    assert (recent.outcome, other.outcome) == (outcome, "unreachable")


@pytest.mark.parametrize(("field", "expected"), [("Name", True), ("Address", False)])
def test_a_button_that_a_move_disabled_is_told_from_that_of_a_next_step(field, expected):
    name = Control(1, "textbox", "Name", "fill", "a", "#field", entry=FieldInfo("text"), form=1)
    button = Control(2, "button", "Apply", "click", "b", "#apply", submits=True, form=1)
    before = PageState(Snapshot(controls=[name, button]), (), ())
    opener = Move(Tier.NOVEL, (), before, (), ActionNode(label="Name"), name)
    disabled = replace(button, disabled=True)
    after = Snapshot(controls=[replace(name, name=field), disabled])

    assert was_enabled_before(disabled, after, opener) is expected


async def test_a_shared_control_that_failed_for_good_elsewhere_is_not_queued_again_and_again():
    site = Site("http://shop.test", "/", RoutePatterns(), Limits(), Masker(), print, None, None)
    site.sweep.shared_controls[7] = "/"
    site.sweep.shared_nodes[7] = ActionNode(label="Deutsch", outcome="unreachable", shared_mark=7)
    walk, node = Walk(site, "/boats"), ActionNode(label="Deutsch")
    walk.deadline = time.monotonic() + 5
    walk.move_queue.push(
        Move(Tier.NOVEL, (), PageState(Snapshot(), (), ()), (), node, shared_key=7)
    )

    assert await walk.next_move(None, stay=True) is None
    assert (len(walk.move_queue), walk.has_time) == (0, True)
