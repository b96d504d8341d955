"""The stage of `--safe-to-mutate`: after all reading, one write at a time, in a browser apart."""

import contextlib
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from agent_test.agents.browsing.free_writing import writing_verbs
from agent_test.agents.browsing.sessions import Equipment, Sessions
from agent_test.browser.tab import Tab
from agent_test.core import off_limits
from agent_test.core.case_results import Passage
from agent_test.core.events import ActionPerformed, FindingConfirmed, Notice
from agent_test.core.findings import Finding
from agent_test.core.jobs import Job
from agent_test.core.patterns import fold_ids, route_path
from agent_test.core.policy.gate import WriteGate
from agent_test.core.results import ActionNode, RouteResult
from agent_test.core.routes import Route
from agent_test.core.traffic import Request
from agent_test.core.untried import mark_as_tried, untried
from agent_test.core.urls import address_of
from agent_test.explore.evidence import Album
from agent_test.explore.gestures import Steps
from agent_test.explore.verdict import Verdict
from agent_test.explore.writes.bench import Bench, Hindered
from agent_test.explore.writes.trial import Turn, try_out
from agent_test.store.files import now
from agent_test.store.folder import OutputFolder
from agent_test.store.ledger import FileLedger
from agent_test.store.route_book import read_details
from agent_test.store.write_log import Written, log_path, log_write

if TYPE_CHECKING:
    from agent_test.flows.engine import Engine


@dataclass(frozen=True)
class Writer:
    """A browser whose gate can be opened, and the log of all that passes it."""

    engine: "Engine"
    gate: WriteGate
    new_tab: Callable[[], Awaitable[Tab]]
    folder: OutputFolder

    def log(self, by: str, route: str, control: str, passage: Passage) -> None:
        sent = passage.model_dump(include={"method", "url", "operation"})
        written = Written(at=now(), by=by, route=route, control=control, **sent)
        log_write(self.folder, self.engine.masker.record(written))

    def equipped(self, job: Job, route: str, sessions: Sessions) -> Job:
        """A tester's job whose session may write."""
        session = f"tester-{secrets.token_hex(5)}"
        verbs = writing_verbs(self.gate, partial(self.log, "tester", route))
        sessions.equip(session, Equipment(verbs, self.new_tab))
        return replace(job, session=session, inputs={**job.inputs, "SAFE_TO_MUTATE": True})

    @contextlib.asynccontextmanager
    async def bench(
        self, by: str, route: str, label: str, album: Album | None
    ) -> AsyncIterator[Bench]:
        tab = await self.new_tab()
        try:
            log = partial(self.log, by, route, label)
            yield Bench(tab, self.engine.site, self.gate, log, route, label, album)
        finally:
            await tab.close()


@contextlib.asynccontextmanager
async def open_writer(engine: "Engine", folder: OutputFolder) -> AsyncIterator[Writer]:
    def objection(request: Request, operation: str | None) -> str | None:
        if not engine.owns(request.url):
            return "it writes to another site"
        return off_limits.why_not_request(request, operation, engine.username)

    gate = WriteGate(engine.check_write_host, objection)
    async with engine.own_browser(gate, None) as new_tab:
        yield Writer(engine, gate, new_tab, folder)


async def try_writes(engine: "Engine", ledger: FileLedger, in_time: Callable[[], bool]) -> bool:
    """False if time ran out first."""
    engine.site.emit(Notice(f"Trying the writes. Each is logged in {log_path(ledger.folder)}."))
    results = [each.model_copy(deep=True) for each in ledger.results()]
    waiting = [(Turn.CREATE, result, node) for result in results for node in untried(result)]
    async with open_writer(engine, ledger.folder) as writer:
        while waiting and in_time():
            waiting.sort(key=lambda each: each[0])
            turn, result, node = waiting.pop(0)
            if later := await _try(writer, ledger, result, node, turn):
                waiting.append((later, result, node))
    return not waiting


async def _try(
    writer: Writer, ledger: FileLedger, result: RouteResult, node: ActionNode, turn: Turn
) -> Turn | None:
    """The control's turn, if that has not come yet."""
    engine, way, site = writer.engine, tuple(node.way or ()), writer.engine.site
    album = Album(ledger.screenshots_dir(result.route, fresh=False), ledger.out)
    home = _list_above(result.route, ledger.known().routes, site.origin)

    def store() -> None:
        ledger.amend(ledger.state.routes[result.route], site.masker.record(result))

    mark_as_tried(result, node)
    store()  # before anything is sent, so that no crash can bring a repeat
    async with writer.bench("sweep", result.route, _label_of(way, node), album) as bench:
        try:
            if (its_turn := await try_out(bench, way, home, engine.username, turn)) > turn:
                node.way = list(way)
                store()
                return its_turn
        except Hindered as hindrance:
            if not bench.sent:
                node.note = f"not tried as a write: {hindrance}"
    if bench.sent:
        sent = dict.fromkeys(f"{e.method} {fold_ids(route_path(e.url))}" for e in bench.sent)
        verb = "wrote" if bench.was_accepted else "was refused, or failed"
        node.outcome, node.action_result = "exercised", "written"
        node.note, node.screenshot = f"{verb}: {', '.join(sent)}", bench.screenshot
        site.emit(ActionPerformed(result.route, site.masker.text(node.label)))
    for finding in bench.findings:
        if all(known.id != finding.id for known in result.findings):
            result.findings.append(finding.model_copy(update={"way": list(way)}))
            result.status = "partial"
            site.emit(FindingConfirmed(site.masker.record(finding)))
    result.leads += bench.leads
    store()
    return None


async def replay_write(finding: Finding, engine: "Engine", folder: OutputFolder) -> Verdict:
    """Tries the control anew, with fresh data: the finding's own records may have gone."""
    site = engine.site
    if not finding.way:
        return Verdict("unknown", "an agent made its writes, and code cannot judge them.")
    way = tuple(
        step.model_copy(update={"target": site.origin + address_of(step.target)})
        if step.action == "navigate"
        else step
        for step in finding.way
    )
    home = _list_above(finding.route, read_details(folder).routes, site.origin)
    async with (
        open_writer(engine, folder) as writer,
        writer.bench("replay", finding.route, _label_of(way, None), None) as bench,
    ):
        hindrance = None
        try:
            await try_out(bench, way, home, engine.username, max(Turn))
        except Hindered as error:
            hindrance = str(error)
    if again := next((each for each in bench.findings if each.id == finding.id), None):
        return Verdict("present", site.masker.text(again.title))
    if hindrance or not bench.was_accepted:
        return Verdict("unknown", site.masker.text(f"{hindrance or 'the app refused the write'}."))
    return Verdict("fixed", "the write now does what it should.")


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
