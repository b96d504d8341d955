"""`--sandbox`: each write starts from the same data, so it can be varied, replayed and cut down."""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass, field, replace

from agent_test.engine.site import ends_the_run
from agent_test.model.errors import Blocked
from agent_test.model.findings import Finding, WriteRecipe
from agent_test.model.steps import Steps
from agent_test.policy import lexicon
from agent_test.sweep.evidence import screenshots_of
from agent_test.sweep.run_store import RunStore
from agent_test.sweep.step_log import offered, some_of_each
from agent_test.sweep.writes import life, odd_values
from agent_test.sweep.writes.attempts import Attempt, NeedsOwnRecord
from agent_test.sweep.writes.pending import (
    PendingWrite,
    Save,
    add_finding,
    mark_as_the_same,
    note_not_tried,
    note_outcome,
    pending_writes,
    reason_of,
)
from agent_test.sweep.writes.trial import BUTTON_STANDS_FOR_IT, WriteOrder, WriteTrial
from agent_test.sweep.writes.untried import mark_as_tried
from agent_test.sweep.writes.write_tab import WriteNotTried, WriteTab
from agent_test.sweep.writes.writer import Writer

MAX_CUTS = 6  # replays, to minimise one finding
_NO_SCENARIO = "no scenario from create to delete was saved"


@dataclass(frozen=True)
class _Outcome:
    """How an attempt went. With no `trial`, `error` says why."""

    write_tab: WriteTab
    trial: WriteTrial | None
    error: Exception | None = None

    def finding(self, wanted: str) -> Finding | None:
        return next((each for each in self.write_tab.findings if each.id == wanted), None)


@dataclass
class Earlier:
    """What the writes of a run's earlier turns have shown, mostly by family."""

    sent: set[tuple[str, ...]] = field(default_factory=set)
    makers: dict[str, tuple[PendingWrite, Steps]] = field(default_factory=dict)  # of a record
    sound: dict[str, list[life.Later]] = field(default_factory=dict)
    followed: dict[str, tuple[int, int]] = field(default_factory=dict)  # kinds and deletes by then
    forms: set[tuple[str, ...]] = field(default_factory=set)  # that are varied
    # By route and way, the steps to a form's button and the variations that it has yet to get.
    variations: dict[tuple[str, str], tuple[Steps, list[WriteRecipe]]] = field(default_factory=dict)
    goes_deep: bool = True  # False while there may be other forms to go round first


class WritesOnACopy:
    """Goes round all writes once, following a record of each list, and then varies the forms."""

    def __init__(self, writer: Writer, run_store: RunStore, save: Save, earlier: Earlier) -> None:
        assert writer.sandbox
        self._writer, self._run_store, self._save = writer, run_store, save
        self._sandbox, self._site = writer.sandbox, writer.engine.site
        self._passed_at_reset = 0
        self._earlier, self._sent, self._makers = earlier, earlier.sent, earlier.makers
        self._results = {each.route: each.model_copy(deep=True) for each in run_store.results()}
        self._seen = {each.id for result in run_store.results() for each in result.findings}

    async def run(self) -> bool:
        """False if time ran out first. Whatever reads after it finds the data as it was."""
        await self._sandbox.remember(anew=True)
        is_done = await self._all_rounds()
        await self._reset()
        return is_done

    async def _all_rounds(self) -> bool:
        site, routes = self._site, self._run_store.known().routes
        variations = self._earlier.variations
        writes = _in_turns(pending_writes(self._results.values(), routes, site.origin))
        for pending in [each for each in writes if _key(each) not in variations]:
            if site.is_out_of_time:
                return False
            await self._try_first(pending)
            if pending.family in self._makers:
                await self._follow_a_record(pending.family)
        while self._earlier.goes_deep and (forms := [e for e in writes if _key(e) in variations]):
            for pending in forms:
                if site.is_out_of_time:
                    return False
                path, recipes = variations[_key(pending)]
                await self._try(replace(pending, path=path), recipes.pop(0))
                if not recipes:
                    del variations[_key(pending)]
                    mark_as_tried(pending.result, pending.node)
                self._store(pending)
        return True

    async def _try_first(self, pending: PendingWrite) -> None:
        if pending.identity in self._sent:
            mark_as_the_same(pending)
            self._store(pending)
            return
        if pending.path[-1].action == "press" and pending.request in {e[0] for e in self._sent}:
            note_not_tried(pending, WriteNotTried(BUTTON_STANDS_FOR_IT))
            mark_as_tried(pending.result, pending.node)
            self._store(pending)
            return
        maker = self._makers.get(pending.family) if _deletes(pending) else None
        outcome = await self._try(pending, WriteRecipe(setup=list(maker[1] if maker else ())))
        if maker and not outcome.write_tab.sent:  # a new record may not have that control
            outcome = await self._try(pending, WriteRecipe())
        write_tab, trial = outcome.write_tab, outcome.trial
        if outcome.error:
            note_not_tried(pending, outcome.error)
        if isinstance(outcome.error, NeedsOwnRecord) and not (maker or self._earlier.goes_deep):
            self._store(pending)  # the sweep may yet meet the form that makes one
            return
        note_outcome(pending, write_tab, self._site)
        self._sent.update([pending.identity] * write_tab.was_accepted)
        if trial and write_tab.is_sound:
            self._earlier.sound.setdefault(pending.family, []).append((trial.order, pending))
            if write_tab.made and write_tab.has_found_its_record and not pending.is_on_a_record:
                await self._keep_as_maker(pending, write_tab)
        # A form that is still to be varied stays untried, for a run that is resumed.
        if not (trial and write_tab.was_accepted and self._plan_variations(pending, trial)):
            mark_as_tried(pending.result, pending.node)
        self._store(pending)

    async def _keep_as_maker(self, pending: PendingWrite, write_tab: WriteTab) -> None:
        [(mark, steps)] = write_tab.made.items()
        is_first = not self._makers
        self._makers.setdefault(pending.family, (pending, steps))
        if is_first and self._sandbox.copy.database is None:
            async with self._fresh_tab(pending, "replay") as again:
                with contextlib.suppress(WriteNotTried):
                    if await life.is_listed(again, mark, pending.home_url or steps[0].target):
                        self._sandbox.is_disproved = True
                        raise Blocked(
                            f'The record "{mark}" is still there after your `reset` command, so '
                            "the app may not be using the copy. No further write is tried. Check "
                            "the commands under `sandbox:`, and that `start` uses what they make."
                        )

    def _plan_variations(self, pending: PendingWrite, trial: WriteTrial) -> bool:
        """Once for a form, however many buttons it has. An edit's only if nothing creates."""
        keys = (each.entry.key or each.name for each in trial.fields if each.entry)
        form = (pending.family, *sorted(keys))
        is_create = trial.order is WriteOrder.CREATE
        stands_alone = trial.order is WriteOrder.EDIT and pending.family not in self._makers
        if form in self._earlier.forms or not (is_create or stands_alone):
            return False
        recipes = [WriteRecipe(odd=each) for each in odd_values.kinds_for(trial.fields)]
        self._earlier.forms.add(form)
        # The trial's steps have what had to be chosen before the app took a new record.
        path = (*trial.approach.path, trial.approach.last) if is_create else pending.path
        if recipes := [*[WriteRecipe(goes_deep=True)] * is_create, *recipes]:
            self._earlier.variations[_key(pending)] = path, recipes
        return bool(recipes)

    async def _follow_a_record(self, family: str) -> None:
        """As soon as one can be deleted, and again when another kind of write has worked."""
        (maker, creation), sound = self._makers[family], self._earlier.sound[family]
        result, kinds = self._results.get(maker.result.route), {order for order, _ in sound}
        deletes = sum(order is WriteOrder.DELETE for order, _ in sound)
        if result is None or not deletes:
            return
        # A delete that works may be that of a comment, so each is a new chance until one is saved.
        progress = len(kinds), min(deletes, life.TRIES)
        earlier = self._earlier.followed.get(family, (0, 0))
        if progress[0] == earlier[0] and (result.life or progress == earlier):
            return
        self._earlier.followed[family], maker.result = progress, result
        result.left_out = [each for each in result.left_out if not each.startswith(_NO_SCENARIO)]
        try:
            async with self._fresh_tab(maker, "life") as write_tab:
                steps = await life.follow(write_tab, creation, maker.home_url, sound)
            # With no reset, so that steps which need the first record's id fail.
            async with self._writer.tab("life", maker.result.route, maker.label, None) as again:
                await again.play_with_writes(steps)
            result.life = list(steps)
        except Exception as error:
            if ends_the_run(error):
                raise
            result.left_out += [f"{_NO_SCENARIO}: {reason_of(error)}"] * (not result.life)
        self._store(maker)

    async def _try(self, pending: PendingWrite, recipe: WriteRecipe) -> _Outcome:
        """Stores its leads, and each finding once a replay has shown it again."""
        attempt = Attempt(pending.path, pending.home_url, recipe)
        outcome, result = await self._attempt(pending, attempt, "sweep"), pending.result
        is_plain = not (recipe.setup or recipe.odd or recipe.goes_deep)
        if result.offers and is_plain and outcome.write_tab.has_stored:
            made = (offered(each, pending.path) for each in outcome.write_tab.exchanges)
            result.offers.writes = some_of_each([*result.offers.writes, *made])
        known = {each.id for each in result.leads}
        result.leads += [each for each in outcome.write_tab.leads if each.id not in known]
        for finding in outcome.write_tab.findings:
            if finding.id not in self._seen:
                self._seen.add(finding.id)
                if confirmed := await self._confirmed(pending, attempt, finding.id):
                    add_finding(result, confirmed, self._site)
                else:
                    result.unconfirmed.append(finding)
        return outcome

    async def _confirmed(
        self, pending: PendingWrite, attempt: Attempt, wanted: str
    ) -> Finding | None:
        outcome = await self._attempt(pending, attempt, "replay")
        if (finding := outcome.finding(wanted)) is None:
            return None
        tried = [attempt]
        while outcome.trial and len(tried) <= MAX_CUTS:
            cuts = attempt.shorter(finding, outcome.trial)
            if (cut := next((each for each in cuts if each not in tried), None)) is None:
                break
            tried.append(cut)
            shorter = await self._attempt(pending, cut, "replay")
            if (found := shorter.finding(wanted)) and len(found.steps) < len(finding.steps):
                attempt, outcome, finding = cut, shorter, found
        needs_tables = finding.id in outcome.write_tab.shown_by_tables
        recipe = attempt.recipe.model_copy(update={"needs_tables": needs_tables})
        return finding.model_copy(update={"way": list(attempt.path), "recipe": recipe})

    async def _attempt(self, pending: PendingWrite, attempt: Attempt, by: str) -> _Outcome:
        async with self._fresh_tab(pending, by) as write_tab:
            try:
                return _Outcome(write_tab, await attempt.make(write_tab))
            except Exception as error:  # one control's trouble must not end the others
                if ends_the_run(error):
                    raise
                return _Outcome(write_tab, None, error)

    @contextlib.asynccontextmanager
    async def _fresh_tab(self, pending: PendingWrite, by: str) -> AsyncIterator[WriteTab]:
        await self._reset()
        route = pending.result.route
        screenshots = screenshots_of(self._run_store, route) if by != "life" else None
        async with self._writer.tab(by, route, pending.label, screenshots) as write_tab:
            yield write_tab

    async def _reset(self) -> None:
        if not await self._sandbox.check_use():
            raise self._sandbox.not_in_use("It has the original open.")
        if self._sandbox.copy.reset and self._writer.gate.passed == self._passed_at_reset:
            return  # the user's command may be slow
        self._passed_at_reset = self._writer.gate.passed
        if await self._sandbox.reset():
            await self._writer.engine.user.check(quietly=True)
            await self._sandbox.remember(anew=True)

    def _store(self, pending: PendingWrite) -> None:
        self._save(pending.result.route, self._site.masker.record(pending.result))


def _key(pending: PendingWrite) -> tuple[str, str]:
    """The same in each turn."""
    return pending.result.route, repr(pending.path)


def _labels(pending: PendingWrite) -> list[str]:
    return [step.value or step.locator.name for step in pending.path if step.locator]


def _deletes(pending: PendingWrite) -> bool:
    last_part = pending.result.route.rstrip("/").rpartition("/")[2]
    return any(map(lexicon.deletes, [*_labels(pending)[-3:], last_part]))


def _rank(pending: PendingWrite) -> int:
    """By its labels: forms that create, forms that save, deletes, and the rest."""
    if _deletes(pending):
        return 2
    if pending.path[-1].action == "press":
        return 3
    said = " ".join([pending.result.route.replace("/", " "), *_labels(pending)])
    if lexicon.creates(said) or "+" in said.split():
        return 0
    return 1 if lexicon.saves(pending.node.label) else 3


def _in_turns(writes: Iterable[PendingWrite]) -> list[PendingWrite]:
    """Each family's first, then each one's second, and so on.

    A family has one of each rank before a second of any. Of forms that create it has a few, since
    a delete can use the record of whichever works.
    """

    def counting(ordered: Iterable[PendingWrite], *, by_rank: bool) -> dict[PendingWrite, int]:
        counts: defaultdict[tuple[str, int], Iterator[int]] = defaultdict(itertools.count)
        return {each: next(counts[each.family, _rank(each) * by_rank]) for each in ordered}

    def was_written(pending: PendingWrite) -> bool:
        """By an earlier part of the run, so that it is here only to be varied."""
        return pending.node.action_result == "written"

    writes = sorted(writes, key=was_written)
    nth = counting(writes, by_rank=True)
    in_family = sorted(writes, key=lambda e: (nth[e] if _rank(e) else nth[e] // 3, _rank(e)))
    turns = counting(in_family, by_rank=False)
    return sorted(writes, key=lambda each: (was_written(each), turns[each]))
