"""Where a worker's sweep stores what it finds."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from agent_test.model.results import RouteResult
from agent_test.model.routes import Discovery, Route
from agent_test.run.cluster.messages import RouteTask, TaskResult


class TaskStore:
    """A `RunStore` with one pending route. What is stored in it becomes a `TaskResult`."""

    def __init__(self, task: RouteTask, out: Path) -> None:
        self.out = out
        self._task = task
        self._pictures = out / "pictures"
        self._result = TaskResult()

    def known(self) -> Discovery:
        return self._task.known

    def pending(self) -> Sequence[Route]:
        return () if self._result.result or self._result.failure else (self._task.route,)

    def progress(self) -> tuple[int, int]:
        return 0, self._task.routes_each

    def results(self) -> Sequence[RouteResult]:
        """Empty, so that controls which change the whole sign-in wait for the end of the run."""
        return ()

    def screenshots_dir(self, route: str, *, fresh: bool) -> Path:
        if fresh:
            shutil.rmtree(self._pictures, ignore_errors=True)
        self._pictures.mkdir(exist_ok=True)
        return self._pictures

    def join(self, met: Discovery) -> None:
        self._result.met.append(met)

    def finish(self, result: RouteResult) -> None:
        self._result.result = result

    def fail(self, route: str, error: str) -> None:
        self._result.failure = error

    def task_result(self) -> TaskResult:
        self._result.pictures = {path.name: path.read_bytes() for path in self._pictures.glob("*")}
        return self._result
