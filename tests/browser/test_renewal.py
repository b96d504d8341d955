"""When a tab's context holds so much that it is replaced."""

import pytest

from agent_test.browser.events.app_behavior import AppBehavior
from agent_test.browser.events.page_history import PageHistory
from agent_test.model.observation import Observation
from agent_test.model.steps import navigate
from tests.pages import snapshot


@pytest.mark.parametrize(("script_bytes", "loads"), [(1000, 100), (3_000_000, 7)])
def test_a_context_lasts_for_fewer_loads_of_a_heavy_app(script_bytes, loads):
    history, needs = PageHistory(AppBehavior()), []
    for number in range(loads):
        page = snapshot(document=f"load {number}", script_bytes=script_bytes)
        history.update(Observation(navigate(page.url), snapshot(), page), strict=False)
        needs.append(history.needs_new_context)

    assert needs == [False] * (loads - 1) + [True]
