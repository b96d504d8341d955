"""The `RunStore` of a worker: one route is pending, and what is stored becomes a `TaskResult`."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from agent_test.model.results import RouteResult
from agent_test.model.routes import Discovery, Route
from agent_test.run.cluster.messages import RouteTask, TaskResult


class TaskStore:
    def __init__(self, order: RouteTask, out: Path) -> None:
        self.out = out
        self._order = order
        self._pictures = out / "pictures"
        self._outcome = TaskResult()

    def known(self) -> Discovery:
        return self._order.known

    def pending(self) -> Sequence[Route]:
        return () if self._outcome.result or self._outcome.failure else (self._order.route,)

    def progress(self) -> tuple[int, int]:
        return 0, self._order.routes_each

    def results(self) -> Sequence[RouteResult]:
        """Empty, so that controls which change the whole sign-in wait for the end of the run."""
        return ()

    def screenshots_dir(self, route: str, *, fresh: bool) -> Path:
        if fresh:
            shutil.rmtree(self._pictures, ignore_errors=True)
        self._pictures.mkdir(exist_ok=True)
        return self._pictures

    def join(self, met: Discovery) -> None:
        self._outcome.met.append(met)

    def finish(self, result: RouteResult) -> None:
        self._outcome.result = result

    def fail(self, route: str, error: str) -> None:
        self._outcome.failure = error

    def outcome(self) -> TaskResult:
        self._outcome.pictures = {path.name: path.read_bytes() for path in self._pictures.glob("*")}
        return self._outcome
