"""The tabs that crawl and sweep in parallel: as many as suit this machine and this app."""

import asyncio
import contextlib
import os
import time

import psutil

from agent_test.browser.tab import Tab
from agent_test.engine.engine import Engine
from agent_test.engine.site import Site
from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path, same_page
from agent_test.model.steps import navigate
from agent_test.sweep.control_groups import stable_name
from agent_test.sweep.links import links_on

_MEMORY_PER_WORKER = 500 * 2**20
_MAX_TABS = 6
_RENEW_BYTES = 1400 * 2**20  # of the whole run, which is to stay under 2 GB
_RETIRE_BYTES = 1600 * 2**20
_WATCH_SECONDS = 3.0
_MANY_ROUTES = 8
_HEAVY_SCRIPT_BYTES = 1_000_000
_ALIKE = 0.8
_CANDIDATES = 3


async def worker_tabs(engine: Engine, routes: int = 0) -> list[Tab]:
    """Opens those that are not open yet. `routes` is how many there are to sweep."""
    home, tabs, wanted = engine.home.after, engine.kept_tabs, usual_tabs(engine, routes)
    while len(tabs) < wanted:
        tabs.append(await engine.new_tab())
        if len(tabs) == 1:
            await _learn_client_routing(engine.site, tabs[0], home)
    return tabs


def usual_tabs(engine: Engine, routes: int = 0) -> int:
    settings, home = engine.settings, engine.home.after
    usual = 1 if settings.desktop else _tabs_for_this_machine(routes, is_heavy=is_heavy(home))
    return settings.workers or usual


def is_heavy(page: Snapshot) -> bool:
    """Whether it has so much script that a load takes long."""
    return page.script_bytes >= _HEAVY_SCRIPT_BYTES


class MemoryWatch:
    """Keeps the run's memory down by renewing tabs, and by closing some if that is not enough."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._looked_at = time.monotonic()

    async def has_room_for(self, tab: Tab, *, may_close: bool = True) -> bool:
        """For a tab between two pieces of work. False if it has been closed."""
        engine, tabs = self._engine, self._engine.kept_tabs
        if engine.settings.desktop or time.monotonic() < self._looked_at + _WATCH_SECONDS:
            return True
        self._looked_at = time.monotonic()
        used = await asyncio.to_thread(_memory_used)
        if may_close and used > _RETIRE_BYTES and len(tabs) > 2 and not engine.settings.workers:
            tabs.remove(tab)
            await tab.close()
            return False
        if used > _RENEW_BYTES:
            await engine.site.reset(tab)
        return True


def _memory_used() -> int:
    """Of this process, Playwright's driver and the browser, but not of an app that it started."""
    own, total = psutil.Process(), 0
    processes = [own]
    for child in own.children():
        with contextlib.suppress(psutil.Error):
            if "run-driver" in child.cmdline():
                processes += [child, *child.children(recursive=True)]
    for process in processes:
        with contextlib.suppress(psutil.Error):
            info = process.memory_full_info()
            total += getattr(info, "pss", info.uss)
    return total


def _tabs_for_this_machine(routes: int, *, is_heavy: bool) -> int:
    """A tab often waits for its page, the more so the less script that has to run."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for_a_core = 1.5 if is_heavy else 2.5 if routes >= _MANY_ROUTES else 2
    room = psutil.virtual_memory().available // _MEMORY_PER_WORKER
    return max(1, min(round(for_a_core * (cores or 1)), _MAX_TABS, room))


async def _learn_client_routing(site: Site, tab: Tab, home: Snapshot) -> None:
    """Finds out whether the app's own router shows two pages just as a page load does.

    A large single-page app takes seconds to start and a fraction of that to change page. The first
    load of each route, and the replay of each finding, are always real ones.
    """
    others = (
        link.url
        for link in links_on(home)
        if link.in_navigation and site.contains(link.url)
        if not route_path(home.url).startswith(route_path(link.url))
    )
    if not is_heavy(home):
        return
    for url in list(dict.fromkeys(others))[:_CANDIDATES]:
        other = (await tab.perform(navigate(url))).after
        if route_path(other.url) != route_path(home.url) and not _look_alike(home, other):
            break
    else:
        return
    for page, detour in ((home, other), (other, home)):
        observation = await tab.perform(navigate(page.url), via_url=detour.url)
        if not (
            observation.in_app
            and same_page(observation.after.url, page.url)
            and _look_alike(observation.after, page)
        ):
            return
    site.sweep.router_pages = tuple(
        page.url for page in sorted((home, other), key=lambda p: len(p.controls))
    )


def _look_alike(one: Snapshot, other: Snapshot) -> bool:
    a, b = (
        {(each.role, stable_name(each.name)) for each in page.controls if not each.shared}
        | {("heading", stable_name(heading)) for heading in page.headings}
        for page in (one, other)
    )
    return len(a & b) >= _ALIKE * len(a | b)
