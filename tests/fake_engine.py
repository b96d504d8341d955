"""A scripted engine, to test state, reports and commands without a browser.

`python -m tests.fake_engine ARGS` is the real command line over it. There, the sweep waits for
ever at the route named by FAKE_HANG_AT, and FAKE_LOGIN_WALL makes it ask for credentials.
"""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from unittest.mock import patch

from agent_test.config.settings import Limits, Settings
from agent_test.model.errors import Blocked
from agent_test.model.events import (
    ActionPerformed,
    FindingConfirmed,
    Listener,
    Notice,
    RouteFinished,
    RoutesFound,
    RouteStarted,
)
from agent_test.model.findings import Finding, Severity, finding_id
from agent_test.model.results import ActionNode, RouteResult
from agent_test.model.routes import Discovery, ExcludedPath, Route
from agent_test.model.scope import match_route, path_of
from agent_test.model.steps import Locator, Step, navigate
from agent_test.sweep.run_store import RunStore

URL = "http://localhost:3000/"
ALL = ["/", "/orders", "/orders/:id", "/settings"]


def a_finding(route: str, title: str = "Export fails", severity: Severity = "major") -> Finding:
    url = URL + route.lstrip("/")
    return Finding(
        id=finding_id("http-5xx", title),
        kind="http-5xx",
        severity=severity,
        title=title,
        detail="GET /api/export returned 500",
        route=route,
        routes=[route],
        url=url,
        steps=[navigate(url), Step(action="click", locator=Locator(role="button", name="Export"))],
    )


def a_result(route: str, **fields: object) -> RouteResult:
    usual = {
        "route": route,
        "tested_at": "2025-01-02T03:04:05Z",
        "status": "partial" if fields.get("findings") else "pass",
        "actions": [ActionNode(label="Export")],
    }
    return RouteResult.model_validate(usual | fields)


def _shop() -> Discovery:
    return Discovery(
        routes=[
            Route(path="/", category="Home", page_type="dashboard"),
            Route(path="/orders", category="Orders", page_type="list", known_actions=["export"]),
            Route(path="/orders/:id", category="Orders", examples=["/orders/7"], linked_from="/"),
            Route(path="/settings", category="Settings"),
        ],
        excluded=[ExcludedPath(path="/logout", reason="signs out")],
    )


@dataclass
class FakeEngine:
    """Gives the routes and results that a test has set, in place of crawling and sweeping."""

    app: Discovery = field(default_factory=_shop)
    results: dict[str, RouteResult] = field(default_factory=dict)
    # What happens on reaching a route: an exception is raised, a string is the route's breakdown.
    troubles: dict[str, BaseException | str] = field(default_factory=dict)
    on_route: Callable[[str, RunStore], None] | None = None
    down: str | None = None
    cap: int | None = None
    hang_at: str | None = None
    login_wall: bool = False
    recorded_sign_in: None = None
    swept: list[Route] = field(default_factory=list)
    crawls: list[bool] = field(default_factory=list)  # each crawl's `open_menus`
    opened: list[Settings] = field(default_factory=list)

    site = SimpleNamespace(limits=Limits())

    @property
    def paths(self) -> list[str]:
        return [route.path for route in self.swept]

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        """Takes the place of the engine, and of each function that a run would give it to."""
        fakes = {
            "data.open_engine": self.open,
            "list_routes.open_engine": self.open,
            "list_routes.discover": type(self).discover,
            "scoping.discover": type(self).discover,
            "pipeline.sweep_routes": lambda engine, run_store, _: engine.sweep(run_store),
            "agents.phases.open_sessions": contextlib.nullcontext,
        }
        with contextlib.ExitStack() as stack:
            for name, fake in fakes.items():
                stack.enter_context(patch(f"agent_test.run.{name}", fake))
            yield

    @contextlib.asynccontextmanager
    async def open(self, settings: Settings, emit: Listener) -> AsyncIterator["FakeEngine"]:
        self.opened.append(settings)
        self._emit = emit
        if self.down:
            raise Blocked(self.down)
        try:
            ask = settings.identity.ask_credentials
            if self.login_wall and ask and (got := ask()):
                emit(Notice(f"Signed in as {got.username} with {len(got.password)} characters."))
            yield self
        finally:
            emit(Notice("Browser closed."))

    def keep_side_effects(self, known, store) -> None:
        """It sends no request."""

    def use_routes(self, routes) -> None:
        """It folds no address."""

    async def discover(
        self, listed: Sequence[str] = (), *, open_menus: bool, keep_loads: bool = False
    ) -> Discovery:
        site = self.app.model_copy(deep=True)
        self._emit(RoutesFound(len(site.routes)))
        if not listed:
            self.crawls.append(open_menus)
            return site
        known = {route.path: route for route in site.routes}
        excluded = [item for item in site.excluded if item.path in listed]
        routes = []
        for name in listed:
            if name not in [item.path for item in excluded]:
                route = known.get(match_route(name, known) or "") or Route(path=path_of(name))
                examples = route.examples if name == route.path else [name]
                routes.append(route.model_copy(update={"examples": examples}))
        return Discovery(routes=routes, excluded=excluded)

    async def sweep(self, run_store: RunStore) -> bool:
        while due := run_store.pending():
            if self.cap is not None and len(self.swept) >= self.cap:
                return False
            await self._visit(due[0], run_store)
        return True

    async def _visit(self, route: Route, run_store: RunStore) -> None:
        self._emit(RouteStarted(route.path, *run_store.progress()))
        self._emit(ActionPerformed(route.path, "Export"))
        if route.path == self.hang_at:
            self._emit(Notice("Hanging."))
            await asyncio.Event().wait()
        if isinstance(trouble := self.troubles.get(route.path), BaseException):
            raise trouble
        self.swept.append(route)
        if self.on_route:
            self.on_route(route.path, run_store)
        if trouble:
            run_store.fail(route.path, trouble)
            return
        result = (self.results.get(route.path) or a_result(route.path)).model_copy(deep=True)
        picture = run_store.screenshots_dir(route.path, fresh=True) / "02-toolbar-export.png"
        picture.write_bytes(b"png")
        for finding in result.findings:
            finding.screenshot = picture.relative_to(run_store.out).as_posix()
            self._emit(FindingConfirmed(finding))
        run_store.finish(result)
        self._emit(RouteFinished(result, *run_store.progress()))


def buggy_engine(severity: Severity = "major") -> FakeEngine:
    """One cause shows on two routes."""
    routes = ("/orders", "/orders/:id")
    return FakeEngine(
        results={r: a_result(r, findings=[a_finding(r, severity=severity)]) for r in routes}
    )


if __name__ == "__main__":
    from agent_test.cli.main import main

    engine = buggy_engine()
    engine.hang_at = os.environ.get("FAKE_HANG_AT")
    engine.login_wall = "FAKE_LOGIN_WALL" in os.environ
    with engine.installed():
        main()
