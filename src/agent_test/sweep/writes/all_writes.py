"""`--safe-to-mutate`: after all reading, tries one write at a time, in a second browser."""

import contextlib
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from agent_test.browser.tracing.recording import TraceRecording
from agent_test.config.output_folder import OutputFolder
from agent_test.config.write_log import log_path
from agent_test.engine.engine import Engine, raising_first_error
from agent_test.engine.site import ends_the_run
from agent_test.model.events import ActionPerformed, FindingConfirmed, Notice
from agent_test.model.findings import Finding
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.results import ActionNode, RouteResult
from agent_test.model.routes import Route
from agent_test.model.steps import Steps, rebased
from agent_test.sweep.evidence import screenshots_of
from agent_test.sweep.replay.verdict import ReplayVerdict
from agent_test.sweep.run_store import RunStore
from agent_test.sweep.writes.entries import new_mark, with_mark
from agent_test.sweep.writes.freshness import FRESH_RULE
from agent_test.sweep.writes.trial import WriteOrder, prepare
from agent_test.sweep.writes.untried import mark_as_tried, untried
from agent_test.sweep.writes.write_tab import WriteNotTried, WriteTab
from agent_test.sweep.writes.writer import Writer, open_writer


@dataclass
class _PendingWrite:
    """A control that is still to be tried as a write."""

    result: RouteResult
    node: ActionNode
    path: Steps
    home: str | None
    order: WriteOrder = WriteOrder.CREATE  # the earliest that it may be


async def try_writes(
    engine: Engine, run_store: RunStore, save: Callable[[str, RouteResult], None]
) -> bool:
    """Tries each control that the sweep found to write. False if --max-minutes cut it short.

    `save` stores a route's result whenever a trial has changed it.
    """
    engine.use_routes(run_store.known().routes)
    with raising_first_error(engine.masker):
        async with open_writer(engine, OutputFolder(run_store.out)) as writer:
            return await _Writes(writer, run_store, save).run()


class _Writes:
    """The writes of a run that are still to be tried, and the records that it has made."""

    def __init__(
        self, writer: Writer, run_store: RunStore, save: Callable[[str, RouteResult], None]
    ) -> None:
        self._save = save
        self._writer, self._run_store, self._site = writer, run_store, writer.engine.site
        self._waiting: list[_PendingWrite] = []
        # How the record with each mark was made.
        self._creation_steps: dict[str, tuple[_PendingWrite, Steps]] = {}
        self._used_up: set[str] = set()  # the marks of records that are gone, or are evidence
        self._with_a_spare: set[str] = set()  # the families whose list has a record too many
        routes = run_store.known().routes
        for stored in run_store.results():
            result = stored.model_copy(deep=True)
            home = _list_above(result.route, routes, self._site.origin)
            self._waiting += [
                _PendingWrite(result, n, tuple(n.way or ()), home) for n in untried(result)
            ]

    async def run(self) -> bool:
        """False if time ran out first."""
        log = log_path(self._writer.folder)
        self._site.emit(Notice(f"Trying the writes. Each is logged in {log}."))
        while self._waiting and time.monotonic() < self._site.ends_at:
            self._waiting.sort(key=lambda pending: pending.order)
            await self._try(self._waiting.pop(0))
        return not self._waiting

    async def _try(self, pending: _PendingWrite) -> None:
        result, node, run_store = pending.result, pending.node, self._run_store
        screenshots = screenshots_of(run_store, result.route)
        label = _label_of(pending.path, node)
        async with self._writer.tab("sweep", result.route, label, screenshots) as write_tab:
            write_tab.used_up = self._used_up
            try:
                trial = await prepare(write_tab, pending.path, pending.home)
                if trial.order > pending.order:
                    self._waiting.append(replace(pending, order=trial.order))
                    return
                mark_as_tried(result, node)
                self._store(result)  # before anything is sent, so that no crash brings a repeat
                await trial.run()
            except Exception as error:  # one control's trouble must not end the others
                if ends_the_run(error):
                    raise
                why = str(error) if isinstance(error, WriteNotTried) else "its tab broke down"
                node.note = f"not tried as a write: {why}"
        mark_as_tried(result, node)
        self._record(write_tab, pending)
        await self._replace_used_record(write_tab, pending)
        await self._delete_the_spare(write_tab, pending)

    async def _delete_the_spare(self, write_tab: WriteTab, pending: _PendingWrite) -> None:
        """With a control that has just proved to delete the right record."""
        family = _family(pending)
        self._with_a_spare.update([family] * write_tab.made_a_spare)
        is_sound = write_tab.was_accepted and not (write_tab.findings or write_tab.leads)
        if not (pending.order is WriteOrder.DELETE and is_sound and family in self._with_a_spare):
            return
        self._with_a_spare.remove(family)
        async with self._writer.tab("sweep", write_tab.route, write_tab.label, None) as again:
            again.used_up = self._used_up
            with contextlib.suppress(WriteNotTried):
                trial = await prepare(again, pending.path, pending.home)
                if trial.approach.is_ours:
                    await trial.run()

    def _record(self, write_tab: WriteTab, pending: _PendingWrite) -> None:
        result, node, site = pending.result, pending.node, self._site
        if write_tab.sent:
            sent = dict.fromkeys(
                f"{e.method} {fold_ids(route_path(e.url))}" for e in write_tab.sent
            )
            verb = "wrote" if write_tab.was_accepted else "was refused, or failed"
            node.outcome, node.action_result = "exercised", "written"
            node.note, node.screenshot = f"{verb}: {', '.join(sent)}", write_tab.screenshot
            site.emit(ActionPerformed(result.route, site.masker.text(node.label)))
        for finding in write_tab.findings:
            if all(known.id != finding.id for known in result.findings):
                result.findings.append(finding.model_copy(update={"way": list(pending.path)}))
                result.status = "partial"
                site.emit(FindingConfirmed(site.masker.record(finding)))
        result.leads += write_tab.leads
        self._store(result)

    async def _replace_used_record(self, write_tab: WriteTab, pending: _PendingWrite) -> None:
        """Makes another in place of one that is used up, if a control still needs it."""
        self._creation_steps |= {mark: (pending, steps) for mark, steps in write_tab.made.items()}
        mark = write_tab.used
        if mark is None or not (
            write_tab.findings or (pending.order is WriteOrder.DELETE and write_tab.sent)
        ):
            return
        self._used_up.add(mark)
        if mark not in self._creation_steps or _family(pending) not in map(_family, self._waiting):
            return
        maker, steps = self._creation_steps[mark]
        label, fresh = _label_of(maker.path, maker.node), new_mark()
        steps = tuple(with_mark(step, mark, fresh) for step in steps)
        async with self._writer.tab("sweep", maker.result.route, label, None) as again:
            with contextlib.suppress(WriteNotTried):
                await again.follow(steps[:-1])
                await again.write(steps[-1])
                self._creation_steps[fresh] = maker, steps

    def _store(self, result: RouteResult) -> None:
        self._save(result.route, self._site.masker.record(result))


def _family(pending: _PendingWrite) -> str:
    """The same for a list and the pages of its records."""
    return route_path(pending.home) if pending.home else pending.result.route


async def replay_write(
    finding: Finding,
    engine: Engine,
    folder: OutputFolder,
    routes: Iterable[Route],
    recording: TraceRecording | None = None,
) -> ReplayVerdict:
    """Tries the control anew, with fresh data: the finding's own records may have gone."""
    site = engine.site
    if not finding.way:
        return ReplayVerdict(
            "agent-judgment", "an agent made its writes, and code cannot judge them."
        )
    path = tuple(rebased(step, site.origin) for step in finding.way)
    home = _list_above(finding.route, routes, site.origin)
    async with (
        open_writer(engine, folder) as writer,
        writer.tab("replay", finding.route, _label_of(path, None), None) as write_tab,
    ):
        if recording:
            await write_tab.tab.elements.window.record(recording)
        reason = None
        try:
            await (await prepare(write_tab, path, home)).run()
        except WriteNotTried as error:
            reason = str(error)
    if again := next((each for each in write_tab.findings if each.id == finding.id), None):
        return ReplayVerdict("present", site.masker.text(again.title))
    was_stale = finding.expectation and finding.expectation.rule == FRESH_RULE
    if (
        write_tab.leads
        or write_tab.changed_nothing
        or (was_stale and not write_tab.has_shown_a_change)
    ):
        reason = reason or "its effect cannot be seen on the record as that is now"
    if reason or not write_tab.was_accepted:
        return ReplayVerdict(
            "write-not-tried", site.masker.text(f"{reason or 'the app refused the write'}.")
        )
    return ReplayVerdict("fixed", "the write now does what it should.")


def _label_of(path: Steps, node: ActionNode | None) -> str:
    """The last control, after the one that opened its dialog: "Save" alone says little."""
    locators = [step.locator for step in path if step.locator and step.action != "fill"]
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
