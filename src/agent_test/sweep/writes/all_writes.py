"""`--safe-to-mutate`: after all reading, tries one write at a time, in a second browser."""

import contextlib
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from agent_test.config.output_folder import OutputFolder
from agent_test.config.write_log import log_path
from agent_test.engine.engine import Engine, first_error
from agent_test.engine.site import ends_the_run
from agent_test.model.events import ActionPerformed, FindingConfirmed, Notice
from agent_test.model.findings import Finding
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.results import ActionNode, RouteResult
from agent_test.model.routes import Route
from agent_test.model.steps import rebased
from agent_test.sweep.evidence import RouteScreenshots
from agent_test.sweep.gestures import Steps
from agent_test.sweep.replay.verdict import ReplayVerdict
from agent_test.sweep.run_store import RunStore
from agent_test.sweep.writes.marks import new_mark, with_mark
from agent_test.sweep.writes.trial import WriteOrder, prepare
from agent_test.sweep.writes.untried import mark_as_tried, untried
from agent_test.sweep.writes.write_tab import WriteNotTried, WriteTab
from agent_test.sweep.writes.writer import Writer, open_writer


@dataclass
class _Errand:
    result: RouteResult
    node: ActionNode
    way: Steps
    home: str | None
    turn: WriteOrder = WriteOrder.CREATE  # the earliest that it may be


async def try_writes(
    engine: Engine, run_store: RunStore, save: Callable[[str, RouteResult], None]
) -> bool:
    """Tries each control that the sweep found to write. False if --max-minutes cut it short.

    `save` stores a route's result whenever a trial has changed it.
    """
    engine.use_routes(run_store.known().routes)
    with first_error(engine.masker):
        async with open_writer(engine, OutputFolder(run_store.out)) as writer:
            return await _Writes(writer, run_store, save).run()


class _Writes:
    def __init__(
        self, writer: Writer, run_store: RunStore, save: Callable[[str, RouteResult], None]
    ) -> None:
        self._save = save
        self._writer, self._run_store, self._site = writer, run_store, writer.engine.site
        self._waiting: list[_Errand] = []
        self._recipes: dict[str, tuple[_Errand, Steps]] = {}  # how each mark's record was made
        self._spent: set[str] = set()  # the marks of records that are gone, or are evidence
        routes = run_store.known().routes
        for stored in run_store.results():
            result = stored.model_copy(deep=True)
            home = _list_above(result.route, routes, self._site.origin)
            self._waiting += [_Errand(result, n, tuple(n.way or ()), home) for n in untried(result)]

    async def run(self) -> bool:
        """False if time ran out first."""
        log = log_path(self._writer.folder)
        self._site.emit(Notice(f"Trying the writes. Each is logged in {log}."))
        while self._waiting and time.monotonic() < self._site.ends_at:
            self._waiting.sort(key=lambda errand: errand.turn)
            await self._try(self._waiting.pop(0))
        return not self._waiting

    async def _try(self, errand: _Errand) -> None:
        result, node, run_store = errand.result, errand.node, self._run_store
        route_screenshots = RouteScreenshots(
            run_store.screenshots_dir(result.route, fresh=False), run_store.out
        )
        label = _label_of(errand.way, node)
        async with self._writer.bench("sweep", result.route, label, route_screenshots) as bench:
            bench.spent = self._spent
            try:
                trial = await prepare(bench, errand.way, errand.home)
                if trial.turn > errand.turn:
                    self._waiting.append(replace(errand, turn=trial.turn))
                    return
                mark_as_tried(result, node)
                self._store(result)  # before anything is sent, so that no crash brings a repeat
                await trial.carry_out()
            except Exception as error:  # one control's trouble must not end the others
                if ends_the_run(error):
                    raise
                why = str(error) if isinstance(error, WriteNotTried) else "its tab broke down"
                node.note = f"not tried as a write: {why}"
        mark_as_tried(result, node)
        self._file(bench, errand)
        await self._keep_a_record_at_hand(bench, errand)

    def _file(self, bench: WriteTab, errand: _Errand) -> None:
        result, node, site = errand.result, errand.node, self._site
        if bench.sent:
            sent = dict.fromkeys(f"{e.method} {fold_ids(route_path(e.url))}" for e in bench.sent)
            verb = "wrote" if bench.was_accepted else "was refused, or failed"
            node.outcome, node.action_result = "exercised", "written"
            node.note, node.screenshot = f"{verb}: {', '.join(sent)}", bench.screenshot
            site.emit(ActionPerformed(result.route, site.masker.text(node.label)))
        for finding in bench.findings:
            if all(known.id != finding.id for known in result.findings):
                result.findings.append(finding.model_copy(update={"way": list(errand.way)}))
                result.status = "partial"
                site.emit(FindingConfirmed(site.masker.record(finding)))
        result.leads += bench.leads
        self._store(result)

    async def _keep_a_record_at_hand(self, bench: WriteTab, errand: _Errand) -> None:
        """Makes another in place of one that is used up, if a control still needs it."""
        self._recipes |= {mark: (errand, steps) for mark, steps in bench.made.items()}
        mark = bench.used
        if mark is None or not (
            bench.findings or (errand.turn is WriteOrder.DELETE and bench.sent)
        ):
            return
        self._spent.add(mark)
        if mark not in self._recipes or _family(errand) not in map(_family, self._waiting):
            return
        maker, steps = self._recipes[mark]
        label, fresh = _label_of(maker.way, maker.node), new_mark()
        steps = tuple(with_mark(step, mark, fresh) for step in steps)
        async with self._writer.bench("sweep", maker.result.route, label, None) as again:
            with contextlib.suppress(WriteNotTried):
                await again.follow(steps[:-1])
                await again.write(steps[-1])
                self._recipes[fresh] = maker, steps

    def _store(self, result: RouteResult) -> None:
        self._save(result.route, self._site.masker.record(result))


def _family(errand: _Errand) -> str:
    """The same for a list and the pages of its records."""
    return route_path(errand.home) if errand.home else errand.result.route


async def replay_write(
    finding: Finding, engine: Engine, folder: OutputFolder, routes: Iterable[Route]
) -> ReplayVerdict:
    """Tries the control anew, with fresh data: the finding's own records may have gone."""
    site = engine.site
    if not finding.way:
        return ReplayVerdict(
            "agent-judgment", "an agent made its writes, and code cannot judge them."
        )
    way = tuple(rebased(step, site.origin) for step in finding.way)
    home = _list_above(finding.route, routes, site.origin)
    async with (
        open_writer(engine, folder) as writer,
        writer.bench("replay", finding.route, _label_of(way, None), None) as bench,
    ):
        hindrance = None
        try:
            await (await prepare(bench, way, home)).carry_out()
        except WriteNotTried as error:
            hindrance = str(error)
    if again := next((each for each in bench.findings if each.id == finding.id), None):
        return ReplayVerdict("present", site.masker.text(again.title))
    if bench.leads or bench.changed_nothing:
        hindrance = hindrance or "its effect cannot be seen on the record as that is now"
    if hindrance or not bench.was_accepted:
        return ReplayVerdict(
            "write-not-tried", site.masker.text(f"{hindrance or 'the app refused the write'}.")
        )
    return ReplayVerdict("fixed", "the write now does what it should.")


def _label_of(way: Steps, node: ActionNode | None) -> str:
    """The last control, after the one that opened its dialog: "Save" alone says little."""
    locators = [step.locator for step in way if step.locator and step.action != "fill"]
    if not locators:
        return node.label if node else ""
    last = locators[-1]
    opener = next((each for each in reversed(locators) if each.dialog != last.dialog), None)
    names = [each.name.replace(each.row or "\0", "").strip() for each in (opener, last) if each]
    return " > ".join(filter(None, names)) or last.role


def _list_above(route: str, routes: Iterable[Route], origin: str) -> str | None:
    """For `/orders/:id` or `/orders/new`, the address of `/orders`."""
    if ":" not in route and not route.rstrip("/").endswith(("/new", "/add", "/create", "/edit")):
        return None
    above = [
        each
        for each in routes
        if each.path.strip("/#") and each.path != route and ":" not in each.path
        if route.startswith(each.path.rstrip("/") + "/")
    ]
    nearest = max(above, key=lambda each: len(each.path), default=None)
    return origin + nearest.path if nearest else None
