"""`--safe-to-mutate`: after all reading, tries one write at a time, in a second browser."""

import contextlib

from agent_test.config.output_folder import OutputFolder
from agent_test.config.write_log import log_path
from agent_test.engine.engine import Engine, raising_first_error
from agent_test.engine.site import ends_the_run
from agent_test.model.events import Notice
from agent_test.model.steps import Steps
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sweep.evidence import screenshots_of
from agent_test.sweep.run_store import RunStore
from agent_test.sweep.writes.entries import new_mark, with_mark
from agent_test.sweep.writes.on_a_copy import Earlier, WritesOnACopy
from agent_test.sweep.writes.pending import (
    PendingWrite,
    Save,
    add_finding,
    mark_as_the_same,
    note_not_tried,
    note_outcome,
    pending_writes,
)
from agent_test.sweep.writes.trial import WriteOrder, prepare
from agent_test.sweep.writes.untried import mark_as_tried
from agent_test.sweep.writes.write_tab import WriteNotTried, WriteTab
from agent_test.sweep.writes.writer import Writer, open_writer


async def try_writes(
    engine: Engine, run_store: RunStore, save: Save, sandbox: Sandbox | None, earlier: Earlier
) -> bool:
    """Tries each control that the sweep found to write. False if --max-minutes cut it short.

    `save` stores a route's result whenever a trial has changed it. With a `sandbox`, which must be
    in use, each write starts from the same data.
    """
    engine.use_routes(run_store.known().routes)
    findings = (each for result in run_store.results() for each in result.findings)
    engine.site.sweep.confirmed.update(each.id for each in findings if not each.writes)
    folder = OutputFolder(run_store.out)
    engine.site.emit(Notice(f"Trying the writes. Each is logged in {log_path(folder)}."))
    with raising_first_error(engine.masker):
        async with open_writer(engine, folder, sandbox) as writer:
            if sandbox:
                return await WritesOnACopy(writer, run_store, save, earlier).run()
            return await _Writes(writer, run_store, save).run()


class _Writes:
    """The writes on data that cannot be put back, and the records that the run has made there."""

    def __init__(self, writer: Writer, run_store: RunStore, save: Save) -> None:
        self._save = save
        self._writer, self._run_store, self._site = writer, run_store, writer.engine.site
        results = [each.model_copy(deep=True) for each in run_store.results()]
        writes = pending_writes(results, run_store.known().routes, self._site.origin)
        # Each with the earliest turn that it may have.
        self._waiting = dict.fromkeys(writes, WriteOrder.CREATE)
        # How the record with each mark was made.
        self._creation_steps: dict[str, tuple[PendingWrite, Steps]] = {}
        self._used_up: set[str] = set()  # the marks of records that are gone, or are evidence
        self._with_a_spare: set[str] = set()  # the families whose list has a record too many
        self._sent: set[tuple[str, ...]] = set()

    async def run(self) -> bool:
        """False if time ran out first."""
        while self._waiting and not self._site.is_out_of_time:
            pending = min(self._waiting, key=self._waiting.__getitem__)
            await self._try(pending, self._waiting.pop(pending))
        return not self._waiting

    async def _try(self, pending: PendingWrite, order: WriteOrder) -> None:
        result, node = pending.result, pending.node
        if pending.identity in self._sent:
            mark_as_the_same(pending)
            self._store(pending)
            return
        screenshots = screenshots_of(self._run_store, result.route)
        async with self._writer.tab("sweep", result.route, pending.label, screenshots) as write_tab:
            write_tab.used_up = self._used_up
            try:
                trial = await prepare(write_tab, pending.path, pending.home_url)
                if trial.order > order:
                    self._waiting[pending] = trial.order
                    return
                mark_as_tried(result, node)
                self._store(pending)  # before anything is sent, so that no crash brings a repeat
                await trial.run()
            except Exception as error:  # one control's trouble must not end the others
                if ends_the_run(error):
                    raise
                note_not_tried(pending, error)
        mark_as_tried(result, node)
        self._sent.update([pending.identity] * write_tab.was_accepted)
        note_outcome(pending, write_tab, self._site)
        for finding in write_tab.findings:
            add_finding(result, finding.model_copy(update={"way": list(pending.path)}), self._site)
        result.leads += write_tab.leads
        self._store(pending)
        await self._replace_used_record(write_tab, pending, order)
        self._with_a_spare.update([pending.family] * write_tab.made_a_spare)
        if order is WriteOrder.DELETE and write_tab.is_sound:
            await self._delete_the_spare(pending)

    async def _delete_the_spare(self, pending: PendingWrite) -> None:
        """With a control that has just proved to delete the right record."""
        if pending.family not in self._with_a_spare:
            return
        self._with_a_spare.remove(pending.family)
        async with self._writer.tab("sweep", pending.result.route, pending.label, None) as again:
            again.used_up = self._used_up
            with contextlib.suppress(WriteNotTried):
                trial = await prepare(again, pending.path, pending.home_url)
                if trial.approach.is_ours:
                    await trial.run()

    async def _replace_used_record(
        self, write_tab: WriteTab, pending: PendingWrite, order: WriteOrder
    ) -> None:
        """Makes another in place of one that is used up, if a control still needs it."""
        self._creation_steps |= {mark: (pending, steps) for mark, steps in write_tab.made.items()}
        mark = write_tab.used
        if mark is None or not (
            write_tab.findings or (order is WriteOrder.DELETE and write_tab.sent)
        ):
            return
        self._used_up.add(mark)
        is_needed = any(each.family == pending.family for each in self._waiting)
        if mark not in self._creation_steps or not is_needed:
            return
        maker, steps = self._creation_steps[mark]
        fresh = new_mark()
        steps = tuple(with_mark(step, mark, fresh) for step in steps)
        async with self._writer.tab("sweep", maker.result.route, maker.label, None) as again:
            with contextlib.suppress(WriteNotTried):
                await again.follow(steps[:-1])
                await again.write(steps[-1])
                self._creation_steps[fresh] = maker, steps

    def _store(self, pending: PendingWrite) -> None:
        self._save(pending.result.route, self._site.masker.record(pending.result))
