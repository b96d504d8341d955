"""Hands out a run's routes, and stores what comes back. It knows nothing of Dask."""

import math
import time
from collections import Counter
from pathlib import PurePosixPath, PureWindowsPath

from agent_test.checks.custom import CustomCheck
from agent_test.config.files import writing
from agent_test.config.settings import Settings
from agent_test.engine.site import Site
from agent_test.model.events import (
    Event,
    FindingConfirmed,
    Notice,
    RouteFinished,
    RoutePaused,
    RouteStarted,
)
from agent_test.model.results import RouteResult
from agent_test.run.cluster.messages import RouteTask, TaskResult
from agent_test.sweep.route_order import free_routes, stop_if_mostly_starved, was_starved
from agent_test.sweep.run_store import RunStore

_MAX_LOSSES = 3


class RouteQueue:
    """The pending routes, as tasks for the workers."""

    def __init__(self, run_store: RunStore, site: Site, settings: Settings) -> None:
        self.checks = [each for each in site.checks if isinstance(each, CustomCheck)]
        self._run_store = run_store
        self._site = site
        self._settings = settings
        self._in_flight: set[str] = set()
        self._losses: Counter[str] = Counter()
        self._starved: list[bool] = []
        self._notices: set[str] = set()
        findings = (finding for result in run_store.results() for finding in result.findings)
        self._proven = {finding.id for finding in findings if finding.proof}
        self._announced = set(self._proven)

    @property
    def is_over(self) -> bool:
        return not self._in_flight and (self._seconds_left <= 0 or not self._run_store.pending())

    @property
    def _seconds_left(self) -> float:
        return self._site.ends_at - time.monotonic()

    def next_task(self, workers: int) -> RouteTask | None:
        """None if no route may begin now. `workers` is how many are at work."""
        run_store, settings, left = self._run_store, self._settings, self._seconds_left
        workers = min(workers, settings.workers or workers)
        if left <= 0 or len(self._in_flight) >= workers:
            return None
        # A route that has cost a worker goes last, as it may cost all of them.
        free = free_routes(run_store.pending(), self._in_flight, settings.priorities)
        if (route := min(free, key=lambda each: self._losses[each.path], default=None)) is None:
            return None
        self._in_flight.add(route.path)
        self._site.emit(RouteStarted(route.path, *run_store.progress()))
        begun = run_store.begun(route.path)
        pictures = run_store.screenshots_dir(route.path, fresh=False).iterdir() if begun else ()
        is_capped, rate = left < math.inf, settings.network.rate
        return RouteTask(
            route,
            run_store.known(),
            frozenset(self._proven),
            begun,
            tuple(each.name for each in pictures),
            minutes=left / 60 if is_capped else None,
            rate=rate and rate / workers,
        )

    def forward(self, event: Event) -> None:
        """Shows a worker's event once. It is masked again, as no worker knows the password."""
        site = self._site
        if isinstance(event, FindingConfirmed) and event.finding.id not in self._announced:
            self._announced.add(event.finding.id)
            site.emit(FindingConfirmed(site.masker.record(event.finding)))
        elif isinstance(event, Notice) and event.text not in self._notices:
            self._notices.add(event.text)
            site.emit(Notice(site.masker.text(event.text)))

    def store(self, route: str, task_result: TaskResult) -> None:
        run_store, masker = self._run_store, self._site.masker
        self._in_flight.remove(route)
        for check, failure in zip(self.checks, task_result.broken_checks, strict=True):
            check.failure = check.failure or (failure and masker.text(failure))
        for met in task_result.met:
            run_store.join(masker.record(met))
        if task_result.failure:
            run_store.fail(route, masker.text(task_result.failure))
        elif task_result.result:
            self._finish(masker.record(task_result.result), task_result.pictures)

    def requeue(self, route: str, why: str) -> None:
        """For a route whose worker was lost. After a few losses it fails instead."""
        self._in_flight.remove(route)
        self._losses[route] += 1
        if self._losses[route] < _MAX_LOSSES:
            self._site.emit(Notice(f"{route} will be tested again: {why}."))
            return
        reason = f"it was begun {_MAX_LOSSES} times, and never finished; the last time, {why}"
        self._run_store.fail(route, reason)
        self._site.emit(Notice(f"{route} could not be tested: {reason}."))

    def check_at_end(self) -> None:
        """Raises Blocked if most routes could not show their content."""
        stop_if_mostly_starved(self._starved, finished=not self._settings.is_part)

    def _finish(self, result: RouteResult, pictures: dict[str, bytes]) -> None:
        run_store = self._run_store
        folder = run_store.screenshots_dir(result.route, fresh=not run_store.begun(result.route))
        for name, data in pictures.items():
            with writing(path := folder / PureWindowsPath(name).name):
                path.write_bytes(data)
        for finding in (*result.findings, *result.unconfirmed, *result.leads):
            if finding.screenshot:
                path = folder / PurePosixPath(finding.screenshot).name
                finding.screenshot = path.relative_to(run_store.out).as_posix()
        run_store.finish(result)
        for finding in result.findings:
            if finding.proof:
                self._proven.add(finding.id)
                self.forward(FindingConfirmed(finding))
        finished = RouteFinished(result, *run_store.progress())
        self._site.emit(RoutePaused(result.route) if result.bookmark else finished)
        self._starved.append(was_starved(result))
        stop_if_mostly_starved(self._starved, finished=False)
