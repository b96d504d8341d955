"""One try of a write from its recipe: the first, a replay that confirms it, or a later one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from agent_test.browser.tracing.recording import TraceRecording
from agent_test.config.output_folder import OutputFolder
from agent_test.engine.engine import Engine
from agent_test.model.findings import Finding, WriteRecipe
from agent_test.model.routes import Route
from agent_test.model.steps import Steps, rebased
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sweep.replay.verdict import ReplayVerdict
from agent_test.sweep.writes.entries import is_required, with_a_new_mark
from agent_test.sweep.writes.freshness import FRESH_RULE
from agent_test.sweep.writes.pending import home_of, label_of
from agent_test.sweep.writes.trial import WriteOrder, WriteTrial, prepare
from agent_test.sweep.writes.write_tab import WriteNotTried, WriteTab
from agent_test.sweep.writes.writer import open_writer


class NeedsOwnRecord(WriteNotTried):
    """The write may be tried only on a record that the run has made."""


@dataclass(frozen=True)
class Attempt:
    """All that it takes to make a write again."""

    path: Steps
    home: str | None
    recipe: WriteRecipe

    async def make(self, write_tab: WriteTab) -> WriteTrial:
        """Raises WriteNotTried."""
        recipe, sandbox = self.recipe, write_tab.sandbox
        if recipe.setup:
            await write_tab.make_a_record(*with_a_new_mark(tuple(recipe.setup)))
        trial = await prepare(write_tab, self.path, self.home)
        is_theirs = trial.order is WriteOrder.DELETE and not trial.approach.is_ours
        if is_theirs and sandbox and sandbox.may_name_files:
            raise NeedsOwnRecord(
                "to delete a record of yours may remove files, which are not copied"
            )
        kept = [each for each in trial.fields if each.css not in recipe.left_alone]
        trial = replace(trial, fields=kept, odd=recipe.odd, goes_deep=recipe.goes_deep)
        await trial.run()
        return trial

    def shorter(self, finding: Finding, trial: WriteTrial) -> Iterator["Attempt"]:
        """Others that may show the same, the shortest first."""
        optional = [each.css for each in trial.fields if not is_required(each)]
        if finding.proof and finding.proof.signal:  # other faults are about what was entered
            for fields in ([optional] if len(optional) > 1 else []) + [[e] for e in optional]:
                left = [*self.recipe.left_alone, *fields]
                yield replace(self, recipe=self.recipe.model_copy(update={"left_alone": left}))
        for index in range(1, len(self.path) - 1):
            if self.path[index].action != "fill":
                yield replace(self, path=self.path[:index] + self.path[index + 1 :])


async def replay_write(
    finding: Finding,
    engine: Engine,
    folder: OutputFolder,
    routes: Iterable[Route],
    sandbox: Sandbox | None,
    recording: TraceRecording | None = None,
) -> ReplayVerdict:
    """Tries the control anew, with fresh data: the finding's own records may have gone."""
    site, recipe = engine.site, finding.recipe or WriteRecipe(goes_deep=True)
    if not finding.way:
        return ReplayVerdict(
            "agent-judgment", "an agent made its writes, and code cannot judge them."
        )
    if recipe.needs_tables and not (sandbox and sandbox.copy.database):
        return ReplayVerdict("write-not-tried", "only the database shows it. Add --sandbox.")
    path = tuple(rebased(step, site.origin) for step in finding.way)
    setup = [rebased(step, site.origin) for step in recipe.setup]
    home = home_of(finding.route, path, routes, site.origin)
    attempt = Attempt(path, home.url if home else None, recipe.model_copy(update={"setup": setup}))
    async with (
        open_writer(engine, folder, sandbox) as writer,
        writer.tab("replay", finding.route, label_of(path), None) as write_tab,
    ):
        if recording:
            await write_tab.tab.elements.window.record(recording)
        reason = None
        try:
            await attempt.make(write_tab)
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
    # To refuse an odd value is as good as to take it.
    if reason or not (write_tab.was_accepted or (recipe.odd and not write_tab.findings)):
        return ReplayVerdict(
            "write-not-tried", site.masker.text(f"{reason or 'the app refused the write'}.")
        )
    return ReplayVerdict("fixed", "the write now does what it should.")
