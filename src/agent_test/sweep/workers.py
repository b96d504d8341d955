"""The tabs that crawl and sweep in parallel: as many as suit this machine and this app."""

import os

import psutil

from agent_test.browser.tab import Tab
from agent_test.engine.engine import Engine
from agent_test.sweep.client_routing import HEAVY_SCRIPT_BYTES, learn_shortcut

_MEMORY_PER_WORKER = 500 * 2**20
_MOST = 8
_MANY_ROUTES = 8


async def worker_tabs(engine: Engine, routes: int = 0) -> list[Tab]:
    """Opens those that are not open yet. `routes` is how many there are to sweep."""
    settings, home, tabs = engine.settings, engine.home.after, engine.kept_tabs
    is_heavy = home.script_bytes >= HEAVY_SCRIPT_BYTES
    usual = 1 if settings.desktop else _tabs_for_this_machine(routes, is_heavy=is_heavy)
    while len(tabs) < (settings.workers or usual):
        tabs.append(await engine.new_tab())
        if len(tabs) == 1:
            await learn_shortcut(engine.site, tabs[0], home)
    return tabs


def _tabs_for_this_machine(routes: int, *, is_heavy: bool) -> int:
    """A tab often waits for its page, the more so the less script that has to run."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for_a_core = 1.5 if is_heavy else 3 if routes >= _MANY_ROUTES else 2
    room = psutil.virtual_memory().available // _MEMORY_PER_WORKER
    return max(1, min(round(for_a_core * (cores or 1)), _MOST, room))
