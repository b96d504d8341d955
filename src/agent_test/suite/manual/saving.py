"""Turns what a person has marked in the journal into checkpoints and use cases, and saves them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from agent_test import __version__
from agent_test.browser.har import HarEntry, har
from agent_test.browser.recorder.capture import PageCapture
from agent_test.browser.recorder.journal import Journal, RecordedAction, Secrets
from agent_test.engine.engine import Engine
from agent_test.model.page import Snapshot
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.recordings import Checkpoint, RecordedPage, from_root
from agent_test.model.secrets.masking import MASK, without_secrets
from agent_test.model.steps import Step, expect
from agent_test.suite.manual.files import RecordedEndpoint, RecordingFolder, UseCase
from agent_test.suite.manual.replay import Replayer
from agent_test.suite.records import Recording


@dataclass
class Mark:
    """A moment of the session."""

    index: int  # in the journal
    moment: PageCapture
    sight: RecordedPage


@dataclass
class MarkedCheckpoint:
    name: str
    mark: Mark
    is_common: bool
    number: int


@dataclass
class MarkedUseCase:
    name: str
    description: str
    start: Mark
    end: Mark | None = None
    deeds: list[RecordedAction] = field(default_factory=list)
    calls: list[HarEntry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    guesses: list[Step] = field(default_factory=list)  # assertions that held at its end


class Saver:
    """Saves each at once, with the way really taken, and again when a replay has found a better."""

    def __init__(
        self, engine: Engine, folder: RecordingFolder, journal: Journal, secrets: Secrets
    ) -> None:
        self._engine, self._folder, self._journal = engine, folder, journal
        self._secrets = secrets
        self._replayer = Replayer(engine, secrets)

    def learn_secrets(self) -> None:
        for deed in self._journal.deeds:
            self._engine.masker.add(deed.secret or "")

    def save_checkpoint(
        self, stop: MarkedCheckpoint, way: list[RecordedAction] | None = None
    ) -> None:
        self.learn_secrets()
        checkpoint = Checkpoint(
            name=stop.name,
            step_index=stop.number,
            is_common_precondition=stop.is_common,
            captured_at=stop.mark.sight.captured_at,
            snapshot=stop.mark.sight,
            start_url=without_secrets(self._engine.url),
            way=self._steps(way or self._ways(stop.mark)[-1]),
            replayed=way is not None,
        )
        masked = self._engine.masker.record(checkpoint)
        self._folder.save_checkpoint(masked.model_copy(update={"name": stop.name}))

    async def prove_checkpoint(self, stop: MarkedCheckpoint) -> bool:
        trial = await self._replayer.best(self._ways(stop.mark), stop.mark.moment)
        if trial.arrived:
            self.save_checkpoint(stop, trial.way)
        return trial.arrived

    def save_har(self, name: str | None, calls: Sequence[HarEntry]) -> None:
        self.learn_secrets()
        self._folder.save_har(name, har(calls, self._engine.masker, __version__))

    def save_use_case(self, take: MarkedUseCase) -> None:
        self._save(take, self._use_case(take, self._ways(take.start)[-1], take.guesses))
        self.save_har(take.name, take.calls)

    async def prove_use_case(self, take: MarkedUseCase) -> UseCase:
        """A write is never made again: of a use case with one, only the way to it is replayed."""
        writes = any(deed.writes for deed in take.deeds)
        guesses = take.guesses
        then, tried = ([], []) if writes else (take.deeds, [*guesses, expect("no-errors")])
        ways = self._ways(take.start)
        trial = await self._replayer.best(ways, take.start.moment, then, tried)
        if trial.arrived and not trial.obstacle:
            case = self._use_case(take, trial.way, guesses if writes else trial.held)
            case.replay = "not tried" if writes else "passed"
        else:
            case = self._use_case(take, trial.way if trial.arrived else ways[-1], guesses)
            if not case.recording.writes:
                case.replay = "failed"
                case.notes.append(trial.obstacle or "No way led back to its start.")
        return self._save(take, case)

    def _ways(self, mark: Mark) -> list[list[RecordedAction]]:
        """Those that do not write, shortest first."""
        ways = self._journal.ways_to(mark.index, mark.moment.page.url)
        reading = (way for way in ways if not any(deed.writes for deed in way))
        return [[deed for deed in way if not deed.step.assertion] for way in reading]

    def _steps(self, deeds: Sequence[RecordedAction]) -> list[Step]:
        return [from_root(step, self._engine.site.origin) for step in self._secrets.steps(deeds)]

    def _use_case(
        self, take: MarkedUseCase, way: list[RecordedAction], guesses: Sequence[Step]
    ) -> UseCase:
        self.learn_secrets()
        last_url = (take.end or take.start).moment.page.url
        deeds = [*way, *take.deeds, *(RecordedAction(guess, last_url) for guess in guesses)]
        steps = self._steps(deeds)
        pages = (d.step.target if d.step.action == "navigate" else d.url for d in deeds)
        stopped_at = next((index for index, deed in enumerate(deeds) if deed.stopped), None)
        notes = list(take.notes)
        if stopped_at is not None:
            notes.append(f"The write of step {stopped_at + 1} was stopped, so it has never run.")
        own = (each for each in take.calls if self._engine.owns(each.url))
        called = dict.fromkeys((each.method, fold_ids(urlsplit(each.url).path)) for each in own)
        return UseCase(
            name=take.name,
            description=take.description,
            start_url=without_secrets(self._engine.url),
            signed_in=self._engine.signed_in,
            recording=Recording(
                steps=steps,
                routes=list(map(self._engine.site.folder.pattern, pages)),
                writes=any(deed.writes for deed in deeds),
            ),
            secrets=[n for n in self._secrets.names if any(s.value == f"${{{n}}}" for s in steps)],
            page_writes=any(deed.page_writes for deed in (*self._just_before(take), *deeds)),
            first_own_step=len(way),
            stopped_at=stopped_at,
            has_written=any(deed.wrote for deed in deeds),
            notes=notes,
            sights=[mark.sight for mark in (take.start, take.end) if mark],
            endpoints=[RecordedEndpoint(method=method, path=path) for method, path in called],
        )

    def _just_before(self, take: MarkedUseCase) -> list[RecordedAction]:
        """The step that loaded the page on which it starts, and those since."""
        deeds = self._journal.deeds[: take.start.index]
        loads = (i for i in range(len(deeds) - 1) if deeds[i].load != deeds[i + 1].load)
        return deeds[max(loads, default=0) :]

    def _save(self, take: MarkedUseCase, case: UseCase) -> UseCase:
        case = self._engine.masker.record(case).model_copy(update={"name": take.name})
        if any(MASK in f"{step.target}{step.value}" for step in case.recording.steps):
            case.notes.append(f"A secret in its steps is masked as {MASK}. Name a variable there.")
        self._folder.save_use_case(case)
        return case


def guesses_for(start: Snapshot, end: Snapshot, deeds: Sequence[RecordedAction]) -> list[Step]:
    """What the end shows that the start did not. After a stopped write it shows nothing real."""
    if any(deed.stopped for deed in deeds):
        return []
    path = route_path(end.url)
    known = {*start.headings, *_rows(start)}
    new = [text for text in (*end.headings, *_rows(end)) if text not in known]
    if any(deed.wrote for deed in deeds):  # the next record will have another id and date
        path = "/".join("*" if part[:1] == ":" else part for part in fold_ids(path).split("/"))
        new = [text for text in new if not any(map(str.isdigit, text))]
    return [expect("url", path), *(expect("text", text) for text in new[:2] if text)]


def _rows(page: Snapshot) -> list[str]:
    """Their labels. A bar of links is no list of records."""
    rows = (c.row for c in page.controls if c.row and (c.row.tabular or c.row.label != c.name))
    return list(dict.fromkeys(row.label for row in rows))
