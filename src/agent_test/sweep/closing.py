"""What is done once every route has been swept."""

from collections.abc import Container
from functools import partial

from agent_test.browser.tab import Tab
from agent_test.engine.engine import Engine
from agent_test.model.results import RouteResult
from agent_test.sweep.evidence import screenshots_of
from agent_test.sweep.languages import sweep_languages
from agent_test.sweep.replay.bad_links import with_their_links
from agent_test.sweep.run_store import RunStore


async def close_sweep(engine: Engine, run_store: RunStore, swept: Container[str], tab: Tab) -> None:
    """`swept` has the routes of this sweep, without those that an earlier run finished."""
    site = engine.site
    if site.sweep.on_control_used or engine.settings.desktop or site.is_out_of_time:
        return

    def results() -> list[RouteResult]:
        return [each for each in run_store.results() if each.route in swept and not each.bookmark]

    screenshots = partial(screenshots_of, run_store)
    linked_from = {route.path: route.linked_from for route in run_store.known().routes}
    async for result in with_their_links(results(), linked_from, tab, site, screenshots):
        run_store.finish(result)
    async for result in sweep_languages(results(), engine.home.after, tab, site, screenshots):
        run_store.finish(result)
