"""Keeps the state, the route map and the routes' reports in step with one another."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from agent_test.config.files import now, write_text, writing
from agent_test.config.output_folder import OutputFolder, make_ignored_folder
from agent_test.model.errors import BadInput
from agent_test.model.results import RouteResult
from agent_test.model.routes import Discovery, Route
from agent_test.model.triage import Triage
from agent_test.model.urls import origin_of
from agent_test.report.bug_report import render_bug_report
from agent_test.report.route_json import read_document, result_in, state_entry, write_route_report
from agent_test.routes.map.known_routes import KnownRoutes
from agent_test.run.state.file import write_state
from agent_test.run.state.legacy import original_result
from agent_test.run.state.run_state import AGENT_PHASES, Progress, RoutePhase, RouteState, RunState

_OUR_PICTURE = re.compile(r"(?:\d\d|XX)-.*\.(?:png|jpe?g|webp)")
# The files that list all routes are written after each change, until there are this many routes.
# With ten times as many it is every tenth change, so that the work for one change stays level.
_ROUTES_PER_WRITE = 100
_FAILURE_KEYS = ("failed_at", "error", "last_error")


class FileRunStore:
    """The `RunStore` of a locked output folder."""

    def __init__(self, folder: OutputFolder, state: RunState, route_map: KnownRoutes) -> None:
        self.folder = folder
        self.state = state
        self.route_map = route_map
        self.with_model = False  # whether a swept route waits for the agents
        self.triage = Triage()
        self._results: dict[str, RouteResult] = {}
        self._begun: dict[str, RouteResult] = {}
        self._changes: Counter[str] = Counter()  # since each file was written
        for route in state.in_group("completed"):
            self._load_result(route)
        route_map.add_paths(state.routes)
        self._follow_map()
        for route in state.in_group("pending"):
            self._load_begun(route)

    @property
    def out(self) -> Path:
        return self.folder.root

    def set_triage(self, triage: Triage) -> None:
        """Applies today's ignore rules, to the finished routes as well."""
        self.triage = triage
        for route in self.state.in_group("completed"):
            result = self._results[route.route]
            if triage.marked(result) is not result or route.entry.get("status") != result.status:
                self.amend(route.route, result)
                write_state(self.folder.state, self.state)
        self._begun = {path: triage.marked(result) for path, result in self._begun.items()}

    def known(self) -> Discovery:
        return Discovery(
            routes=list(self.route_map.routes.values()),
            excluded=self.route_map.excluded(),
            limits=self.route_map.details.limits,
            acted=self.route_map.details.acted,
        )

    def pending(self) -> Sequence[Route]:
        routes = self.route_map.routes
        return [routes[due.route] for due in self.state.in_group("pending") if due.route in routes]

    def progress(self) -> tuple[int, int]:
        total = len(self.state.routes)
        return total - len(self.state.in_group("pending")), total

    def results(self) -> Sequence[RouteResult]:
        results = (
            self._results[path] if route.group == "completed" else self.begun(path)
            for path, route in self.state.routes.items()
        )
        return [result for result in results if result]

    def begun(self, route: str) -> RouteResult | None:
        return self._begun.get(route)

    def screenshots_dir(self, route: str, *, fresh: bool) -> Path:
        make_ignored_folder(self.folder.screenshots)
        folder = self.folder.screenshots / self._state_of(route).slug
        with writing(folder):
            folder.mkdir(exist_ok=True)
            for picture in folder.iterdir() if fresh else ():
                if _OUR_PICTURE.fullmatch(picture.name):
                    picture.unlink()
        return folder

    def join(self, met: Discovery) -> None:
        def map_size() -> tuple[int, int]:
            return len(self.route_map.routes), len(self.route_map.details.excluded)

        size = map_size()
        taken_over = self._take_over(met)
        self.requeue(self.state.routes[path] for path in met.merged if path in self.state.routes)
        if not self.route_map.merge(met):
            return
        if not (taken_over or met.merged) and size == map_size():
            if met.acted or self._is_due("details"):
                self.route_map.save_details()
            return
        if self.state.scope and self.state.scope.is_all:
            self.state.add(self.route_map.routes)
        routes = self.route_map.routes
        by_steps = self.state.add([r.path for r in met.routes if r.ways and r.path in routes])
        if taken_over or by_steps or met.merged or self._is_due("map"):
            self.save()
        else:  # a resumed run makes up the map and the state from these
            self.route_map.save_details()

    def may_drop(self, path: str) -> bool:
        """Whether nothing is lost if the route is folded into another: it was loaded at most."""
        state, begun = self.state, self.begun(path)
        if state.share or not (state.scope and state.scope.is_all) or path not in state.routes:
            return False
        has_work = begun and (begun.findings or (begun.bookmark and begun.bookmark.actions))
        is_pending = state.routes[path].group == "pending"
        return is_pending and not has_work and not self.route_map.is_the_users(path)

    def finish(self, result: RouteResult) -> None:
        route, result = self._state_of(result.route), self.triage.marked(result).graded()
        # The state is written last, so it never names a report that is not there.
        write_route_report(self.folder.reports / f"{route.slug}.json", result)
        self._set_begun(route, result if result.bookmark else None)
        if result.bookmark is None:
            self._write_bugs(route, result)
            self._results[route.route] = result
            kept = {key: value for key, value in route.entry.items() if key not in _FAILURE_KEYS}
            route.entry = kept | state_entry(result, route.slug)
            route.phases |= {"sweep": "done", "replay": "done"}
            for phase in AGENT_PHASES:
                route.set_progress(phase, "due" if self.with_model else "skipped")
        if self._is_due("state"):
            write_state(self.folder.state, self.state)

    def result_of(self, route: RouteState) -> RouteResult:
        return self.begun(route.route) or self._results[route.route]

    def amend(self, path: str, result: RouteResult) -> None:
        """Replaces a swept route's result in its reports. It does not write the state file.

        `result.route` may differ from `path`, if a secret in it has been masked.
        """
        if result.bookmark:
            self.finish(result.model_copy(update={"route": path}))
            return
        route, result = self.state.routes[path], self.triage.marked(result).graded()
        if route.phases["sweep"] == "done":  # a report of the original agent-test is left as it is
            write_route_report(self.folder.reports / f"{route.slug}.json", result)
        self._write_bugs(route, result)
        self._results[route.route] = result
        places = {k: v for k, v in route.entry.items() if k in ("screenshots_dir", "report_file")}
        route.entry |= state_entry(result, route.slug) | places

    def set_progress(
        self, route: RouteState, phase: RoutePhase, progress: Progress, reason: str | None = None
    ) -> None:
        route.set_progress(phase, progress, reason)
        self._ensure_bug_report(route)
        write_state(self.folder.state, self.state)

    def reopen_agent_phases(self, wanted: Callable[[RouteState, RoutePhase], bool]) -> None:
        """Makes the wanted testers and reviews due again. The sweep stays done."""
        for route in self.state.in_group("completed"):
            for phase in AGENT_PHASES:
                if wanted(route, phase):
                    route.set_progress(phase, "due")
                    self._reopen()

    def fail(self, route: str, error: str) -> None:
        failed = self._state_of(route)
        self._set_begun(failed, None)
        first = failed.entry.get("error", error)
        failed.entry = {"failed_at": now(), "error": first, "last_error": error}
        failed.phases |= {"sweep": "failed", "replay": "skipped"}
        failed.phases |= dict.fromkeys(AGENT_PHASES, "skipped")
        write_state(self.folder.state, self.state)

    def requeue(self, routes: Iterable[RouteState]) -> None:
        for route in routes:
            if self.begun(route.route):
                self._set_begun(route, None)
                with writing(path := self.folder.reports / f"{route.slug}.json"):
                    path.unlink(missing_ok=True)
            route.requeue()
            self._reopen()

    def select(self, paths: Sequence[str]) -> list[str]:
        """Makes these the routes still to test; finished ones stay. Returns the dropped ones."""
        if share := self.state.share:
            paths = share.split(paths, begun=self.state.routes)
        chosen = set(paths)
        dropped = [due.route for due in self.state.in_group("pending") if due.route not in chosen]
        for path in dropped:
            del self.state.routes[path]
        if self.state.add(paths) or dropped:
            self._reopen()
        return dropped

    def skip_agent_phases(self) -> None:
        """For a run with no model: marks them as skipped, and writes missing bug reports."""
        for route in self.state.in_group("completed"):
            if route.phases["review"] == "due":
                self._ensure_bug_report(route)
            route.phases |= {s: "skipped" for s in AGENT_PHASES if route.phases[s] == "due"}

    def save(self) -> None:
        """Writes the route map, with the user's edits to it, and the state."""
        self.route_map.save_details()
        # A map that the user is halfway through editing is left alone, and ends no run.
        with contextlib.suppress(BadInput):
            self.route_map.reload()
            self.route_map.save_map(statuses_of(self.state))
        routes = self.route_map.routes
        for due in self.state.in_group("pending"):
            if due.route not in routes:
                del self.state.routes[due.route]
        write_state(self.folder.state, self.state)

    def _take_over(self, met: Discovery) -> list[str]:
        """Another shard's pattern is tested here, if it is only here that an address turns up."""
        if (share := self.state.share) is None:
            return []
        unfilled = share.elsewhere.intersection(self.known().unfilled())
        filled = [route.path for route in met.routes if route.examples and route.path in unfilled]
        share.elsewhere.difference_update(filled)
        return self.state.add(filled)

    def _follow_map(self) -> None:
        """Drops the routes that the user has taken out of the map, and adds those put in."""
        routes = self.route_map.routes
        before = list(self.state.routes)
        self.state.routes = {path: self.state.routes[path] for path in before if path in routes}
        if before and self.state.scope and self.state.scope.is_all:
            self.state.add(routes)
        if list(self.state.routes) != before:
            self._reopen()

    def _reopen(self) -> None:
        """There is new work, so the run is no longer done."""
        if self.state.status == "done":
            self.state.mark("running")

    def _load_result(self, route: RouteState) -> None:
        if route.phases["sweep"] == "skipped":
            result = original_result(self.folder, route, origin_of(self.state.base_url)).graded()
            ours = state_entry(result, route.slug) | {"bug_report_file": None}
            route.entry = ours | route.entry | {key: ours[key] for key in ("findings", "status")}
            self._results[route.route] = result
            return
        document = read_document(self.folder.reports / f"{route.slug}.json")
        if document and (stored := result_in(document)):
            self._results[route.route] = stored.graded()
        else:
            self.requeue([route])

    def _load_begun(self, route: RouteState) -> None:
        """A report with no bookmark is from before a re-test."""
        path = self.folder.reports / f"{route.slug}.json"
        document = read_document(path) if path.is_file() else None
        result = result_in(document) if document and document.get("bookmark") else None
        self._set_begun(route, result if result and result.route == route.route else None)

    def _set_begun(self, route: RouteState, result: RouteResult | None) -> None:
        self._begun.pop(route.route, None)
        route.so_far = {}
        if result:
            self._begun[route.route], entry = result, state_entry(result, route.slug)
            route.so_far = {key: entry[key] for key in ("findings", "operations_count")}

    def _is_due(self, file: str) -> bool:
        self._changes[file] += 1
        if is_due := self._changes[file] * _ROUTES_PER_WRITE >= len(self.state.routes):
            self._changes[file] = 0
        return is_due

    def _state_of(self, route: str) -> RouteState:
        if route not in self.state.routes:
            self.state.add([route])
        return self.state.routes[route]

    def _ensure_bug_report(self, route: RouteState) -> None:
        result = self._results[route.route]
        if not (self.folder.reports / f"{route.slug}-bugs.md").exists():
            self._write_bugs(route, result)
        route.entry["bug_report_file"] = state_entry(result, route.slug)["bug_report_file"]

    def _write_bugs(self, route: RouteState, result: RouteResult) -> None:
        text = render_bug_report(result, route.slug)
        write_text(self.folder.reports / f"{route.slug}-bugs.md", text)


def statuses_of(state: RunState) -> dict[str, str]:
    """The word for each route in scope in the Status column of the route map."""
    elsewhere = dict.fromkeys(state.share.elsewhere if state.share else (), "other shard")
    return elsewhere | {path: route.status for path, route in state.routes.items()}
