"""Fixtures for tests that drive a real browser. `site_kit.py` has the parts."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from agent_test.browser import guarded
from agent_test.browser.finder import ensure_browser
from agent_test.browser.guarded import Launcher, open_launcher
from agent_test.browser.tab import Tab
from agent_test.config.credentials import PASSWORD, TOTP_SECRET, USERNAME
from agent_test.config.settings import Limits
from agent_test.model.steps import navigate
from agent_test.policy import Policy
from tests.shared_driver import SharedDriver, open_shared_driver, remove_proxies
from tests.site_kit import PATIENT, Run, Site, run_on


@pytest.fixture(autouse=True)
def _no_sign_in_of_the_developer(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    for name in (USERNAME, PASSWORD, TOTP_SECRET):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "user-state"))
    monkeypatch.setenv("AGENT_TEST_STATE_DIR", str(tmp_path / "user-state" / "agent-test"))


@pytest.fixture(autouse=True)
def _no_model_of_the_developer(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _no_proxy_of_the_developer(monkeypatch: pytest.MonkeyPatch, request: Any) -> None:
    if not request.node.get_closest_marker("slow"):  # those may have packages to install
        remove_proxies(monkeypatch)


@pytest.fixture(autouse=True)
async def _no_task_left_behind() -> AsyncIterator[None]:
    """A worker's tests share one event loop, for the sake of `_driver`."""
    earlier = asyncio.all_tasks()
    yield
    left = asyncio.all_tasks() - earlier - {asyncio.current_task()}
    for task in left:
        task.cancel()
    await asyncio.gather(*left, return_exceptions=True)


@pytest.fixture(scope="session")
async def _driver() -> AsyncIterator[SharedDriver]:
    async with open_shared_driver() as driver:
        yield driver


@pytest.fixture
def _on_the_shared_driver(monkeypatch: pytest.MonkeyPatch, _driver: SharedDriver) -> None:
    monkeypatch.setattr(guarded, "async_playwright", _driver.borrow)


@pytest.fixture(scope="session")
def _chromium() -> Path:
    return ensure_browser(say=print)


@pytest.fixture
def serve() -> Iterator[Callable[..., Site]]:
    """`site = serve({"/": page("<button>Go</button>")})`"""
    with contextlib.ExitStack() as stack:
        yield lambda routes, **how: stack.enter_context(Site(routes, **how))


@pytest.fixture
async def launcher(_on_the_shared_driver: None, _chromium: Path) -> AsyncIterator[Launcher]:
    async with open_launcher(_chromium) as launcher:
        yield launcher


@pytest.fixture
async def visit(launcher: Launcher) -> AsyncIterator[Callable[..., Awaitable[Tab]]]:
    """`tab = await visit(site)`: a new guarded tab on its page. A site's tabs share a browser."""
    browsers = {}
    async with contextlib.AsyncExitStack() as stack:

        async def visit(site: Site, path: str = "/", limits: Limits = PATIENT) -> Tab:
            if site not in browsers:
                opening = launcher.browser(Policy(frozenset({site.url})), limits=limits)
                browsers[site] = await stack.enter_async_context(opening)
            tab = await stack.enter_async_context(browsers[site].tab())
            await tab.perform(navigate(site.url + path))
            return tab

        yield visit


@pytest.fixture
def sweep(tmp_path: Path, _on_the_shared_driver: None) -> Callable[..., Awaitable[Run]]:
    """`run = await sweep(site)`: the whole `run` flow. A second call uses the same folder."""

    async def sweep(site: Site, path: str = "/", **options: Any) -> Run:
        return await run_on(site.url + path, tmp_path / "out", **options)

    return sweep
