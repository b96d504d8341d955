"""What is done once every route has been swept."""

from functools import partial

from agent_test.browser.tab import Tab
from agent_test.engine.engine import Engine
from agent_test.model.results import RouteResult
from agent_test.sweep.evidence import screenshots_of
from agent_test.sweep.languages import sweep_languages
from agent_test.sweep.replay.bad_links import with_their_links
from agent_test.sweep.run_store import RunStore

_CUT_SHORT = "a run's whole time was too short to load pages in other languages (--max-minutes)"


async def close_sweep(
    engine: Engine, run_store: RunStore, tab: Tab, *, is_all_it_does: bool
) -> None:
    """If time runs out, the next run begins it anew, unless this one had nothing else to do."""
    site = engine.site

    def results() -> list[RouteResult]:
        return [each for each in run_store.results() if each.closing]

    if site.is_out_of_time or not results():
        return
    if not engine.settings.desktop:
        for language in (e for r in results() if r.closing for e in r.closing.languages):
            site.sweep.languages.setdefault(language.name, language)
        screenshots, home = partial(screenshots_of, run_store), engine.home.after
        linked_from = {route.path: route.linked_from for route in run_store.known().routes}
        async for result in with_their_links(results(), linked_from, tab, site, screenshots):
            run_store.finish(result)
        async for result in sweep_languages(results(), home, tab, site, screenshots):
            run_store.finish(result)
    notes: list[str] = [_CUT_SHORT] if site.is_out_of_time else []
    for result in results() if is_all_it_does or not notes else ():
        changes = {"closing": None, "left_out": [*result.left_out, *notes]}
        run_store.finish(result.model_copy(update=changes))
