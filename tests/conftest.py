"""The order and the time limits of all tests, and fixtures for those that drive a real browser."""

import asyncio
import contextlib
import gc
import os
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from pytest_asyncio import is_async_test

from agent_test.browser import guarded, overload
from agent_test.browser.guarded import Launcher, open_launcher
from agent_test.browser.launch.finder import ensure_browser
from agent_test.browser.tab import Tab
from agent_test.config.credentials import PASSWORD, TOTP_SECRET, USERNAME
from agent_test.config.settings import Limits
from agent_test.model.steps import navigate
from agent_test.policy import Policy
from agent_test.sweep.replay import minimize
from tests import spared
from tests.shared_browser import BrowserPool, open_browser_pool, remove_proxies
from tests.site_kit import PATIENT, Run, Site, run_on

_SLOW_TIMEOUT_SECONDS = 600  # a quick test has the `timeout` of pyproject.toml


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Workers take whole files in this order. The longest go first, so that all end together."""
    seconds: Counter[Path] = Counter()
    for item in items:
        seconds[item.path] += _expected_seconds(item)
        if item.get_closest_marker("slow") and not item.get_closest_marker("timeout"):
            item.add_marker(pytest.mark.timeout(_SLOW_TIMEOUT_SECONDS))
    items.sort(key=lambda item: (-seconds[item.path], item.path))


def pytest_collection_finish() -> None:
    """Spares each search for cycles the thousands of tests, and all that they have imported."""
    gc.freeze()
    gc.set_threshold(20_000)  # as in the command


def _expected_seconds(item: Any) -> float:
    """A rough guess. A test that is among the longest says so with a `timeout` of its own."""
    if timeout := item.get_closest_marker("timeout"):
        return timeout.args[0] / 6
    if item.get_closest_marker("slow"):
        return 20
    if {"sweep", "machine", "command"} & {*item.fixturenames}:
        return 8
    return 3 if "serve" in item.fixturenames else 0


@pytest.fixture(autouse=True)
def _isolated_environment(
    monkeypatch: pytest.MonkeyPatch, request: Any, tmp_path_factory: pytest.TempPathFactory
) -> None:
    """No test sees the developer's sign-ins, model key or proxy."""
    for name in list(os.environ):
        if name in (USERNAME, PASSWORD, TOTP_SECRET) or name.startswith(("ANTHROPIC_", "CLAUDE")):
            monkeypatch.delenv(name)
    if not request.node.get_closest_marker("slow"):  # those may have packages to install
        remove_proxies(monkeypatch)
    if "tmp_path" in request.fixturenames:
        state = request.getfixturevalue("tmp_path") / "user-state"
    else:  # making a folder would take longer than most of these tests do
        state = tmp_path_factory.getbasetemp() / f"user-state-{uuid.uuid4().hex[:8]}"
    monkeypatch.setenv("XDG_STATE_HOME", str(state))
    monkeypatch.setenv("AGENT_TEST_STATE_DIR", str(state / "agent-test"))


@pytest.fixture(autouse=True)
def _shared_browser(monkeypatch: pytest.MonkeyPatch, request: Any) -> None:
    """An async test borrows its browsers from the worker, unless it is marked `own_browser`."""
    if is_async_test(request.node):
        pool = request.getfixturevalue("_browser_pool")
        request.getfixturevalue("_cancel_leftover_tasks")
        if not request.node.get_closest_marker("own_browser"):
            monkeypatch.setattr(guarded, "async_playwright", pool.async_playwright)


@pytest.fixture(scope="session")
async def _browser_pool() -> AsyncIterator[BrowserPool]:
    async with open_browser_pool() as pool:
        yield pool


@pytest.fixture
async def _cancel_leftover_tasks() -> AsyncIterator[None]:
    """A worker's tests share one event loop, as they share a browser."""
    earlier = asyncio.all_tasks()
    yield
    left = asyncio.all_tasks() - earlier - {asyncio.current_task()}
    for task in left:
        task.cancel()
    await asyncio.gather(*left, return_exceptions=True)


@pytest.fixture(scope="session")
def chromium() -> Path:
    """The browser's executable."""
    return ensure_browser(say=print)


@pytest.fixture(autouse=True)
def _never_beyond_patience(monkeypatch: pytest.MonkeyPatch) -> None:
    """Other tests can slow a machine over nine times, when a run takes any hang for a lead."""
    since = overload._gauge.since
    monkeypatch.setattr(overload._gauge, "since", lambda began: min(since(began), 9.0))


@pytest.fixture
def idle_machine(monkeypatch: pytest.MonkeyPatch) -> None:
    """For a test whose server is slow on purpose, which other tests' load must not excuse."""
    monkeypatch.setattr("agent_test.browser.overload._gauge.since", lambda _: 1.0)


@pytest.fixture
def without_axe(monkeypatch: pytest.MonkeyPatch) -> None:
    """For sweeps that ask nothing about accessibility: axe-core takes 0.15 s for each route."""
    spared.spare(monkeypatch.setattr, "axe")


@pytest.fixture
def without_pictures(monkeypatch: pytest.MonkeyPatch) -> None:
    """For sweeps that ask nothing about screenshots, which are a third of the cost of a step."""
    spared.spare(monkeypatch.setattr, "pictures", "outlines")


@pytest.fixture
def lean_commands(monkeypatch: pytest.MonkeyPatch) -> None:
    """A `Command` sweeps with no axe-core, pictures, languages, widget trials or journeys."""
    monkeypatch.setenv(spared.VARIABLE, "axe pictures outlines languages trials journeys")


@pytest.fixture(autouse=True)
def _one_language(monkeypatch: pytest.MonkeyPatch, request: Any) -> None:
    """Spares each sweep the load that asks for another language, unless its test is about that."""
    if "with_other_languages" not in request.fixturenames:
        spared.spare(monkeypatch.setattr, "languages")


@pytest.fixture
def with_other_languages() -> None:
    """The sweep asks whether the app heeds the browser's language, as a user's run does."""


@pytest.fixture(autouse=True)
def _no_journeys(monkeypatch: pytest.MonkeyPatch, request: Any) -> None:
    """A sweep in this process notes no edges, and so no journeys follow it."""
    if "with_journeys" not in request.fixturenames:
        spared.spare(monkeypatch.setattr, "journeys")


@pytest.fixture
def with_journeys() -> None:
    """Journeys follow the sweep, as in a user's run."""


@pytest.fixture
def without_minimizing(monkeypatch: pytest.MonkeyPatch) -> None:
    """For sweeps that ask nothing about a finding's steps: each try at fewer takes a new context.

    Every finding is still confirmed by a replay.
    """
    monkeypatch.setattr(minimize, "_MAX_REPLAYS", 0)


@pytest.fixture
def without_widget_trials(monkeypatch: pytest.MonkeyPatch) -> None:
    """For sweeps that ask nothing about sorts, filters or dialogs: each trial loads the page."""
    spared.spare(monkeypatch.setattr, "trials")


@pytest.fixture
def serve() -> Iterator[Callable[..., Site]]:
    """`site = serve({"/": page("<button>Go</button>")})`"""
    with contextlib.ExitStack() as stack:
        yield lambda routes, **how: stack.enter_context(Site(routes, **how))


@pytest.fixture
async def launcher(chromium: Path) -> AsyncIterator[Launcher]:
    """Starts guarded browsers, each under a policy that the test gives."""
    async with open_launcher(chromium) as launcher:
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
def sweep(tmp_path: Path) -> Callable[..., Awaitable[Run]]:
    """`run = await sweep(site)`: the whole `run` flow. A second call uses the same folder."""

    async def sweep(site: Site, path: str = "/", **options: Any) -> Run:
        return await run_on(site.url + path, tmp_path / "out", **options)

    return sweep
