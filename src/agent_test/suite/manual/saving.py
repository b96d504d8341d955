"""Turns what a person has marked in the journal into checkpoints and use cases, and saves them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from agent_test import __version__
from agent_test.browser.recorder.capture import PageCapture
from agent_test.browser.recorder.har import HarEntry, har
from agent_test.browser.recorder.journal import Journal, RecordedAction, SecretVariables
from agent_test.engine.engine import Engine
from agent_test.model.page import Snapshot
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.recordings import Checkpoint, RecordedPage, from_root
from agent_test.model.secrets.masking import MASK, without_secrets
from agent_test.model.steps import Step, expect
from agent_test.suite.manual.files import RecordedEndpoint, RecordingFolder, UseCase
from agent_test.suite.manual.replay import RecordingReplayer
from agent_test.suite.records import Recording


@dataclass
class MarkedPage:
    """The page at the moment when a person set a checkpoint, or started or stopped a use case."""

    index: int  # in the journal
    capture: PageCapture
    stored: RecordedPage


@dataclass
class MarkedCheckpoint:
    """A checkpoint that a person has set in the toolbar."""

    name: str
    mark: MarkedPage
    is_common: bool
    number: int


@dataclass
class MarkedUseCase:
    """What a person did between Start and Stop in the toolbar."""

    name: str
    description: str
    start: MarkedPage
    end: MarkedPage | None = None
    actions: list[RecordedAction] = field(default_factory=list)
    calls: list[HarEntry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    assertions: list[Step] = field(default_factory=list)  # suggested ones that held at its end


class RecordingSaver:
    """Saves checkpoints and use cases.

    Each is saved at once with the steps that led to it, and again if a replay finds fewer.
    """

    def __init__(
        self, engine: Engine, folder: RecordingFolder, journal: Journal, secrets: SecretVariables
    ) -> None:
        self._engine, self._folder, self._journal = engine, folder, journal
        self._secrets = secrets
        self._replayer = RecordingReplayer(engine, secrets)

    def learn_secrets(self) -> None:
        for action in self._journal.actions:
            self._engine.masker.add(action.secret or "")

    def save_checkpoint(
        self, marked: MarkedCheckpoint, setup: list[RecordedAction] | None = None
    ) -> None:
        self.learn_secrets()
        checkpoint = Checkpoint(
            name=marked.name,
            step_index=marked.number,
            is_common_precondition=marked.is_common,
            captured_at=marked.mark.stored.captured_at,
            snapshot=marked.mark.stored,
            start_url=without_secrets(self._engine.url),
            way=self._steps(setup or self._setups(marked.mark)[-1]),
            replayed=setup is not None,
        )
        masked = self._engine.masker.record(checkpoint)
        self._folder.save_checkpoint(masked.model_copy(update={"name": marked.name}))

    async def replay_checkpoint(self, marked: MarkedCheckpoint) -> bool:
        attempt = await self._replayer.best(self._setups(marked.mark), marked.mark.capture)
        if attempt.arrived:
            self.save_checkpoint(marked, attempt.setup)
        return attempt.arrived

    def save_har(self, name: str | None, calls: Sequence[HarEntry]) -> None:
        self.learn_secrets()
        self._folder.save_har(name, har(calls, self._engine.masker, __version__))

    def save_use_case(self, marked: MarkedUseCase) -> None:
        self._save(
            marked, self._use_case(marked, self._setups(marked.start)[-1], marked.assertions)
        )
        self.save_har(marked.name, marked.calls)

    async def replay_use_case(self, marked: MarkedUseCase) -> UseCase:
        """No write is made again: of a use case with one, only the steps to its start are run."""
        writes = any(action.writes for action in marked.actions)
        assertions = marked.assertions
        then, tried = ([], []) if writes else (marked.actions, [*assertions, expect("no-errors")])
        setups = self._setups(marked.start)
        attempt = await self._replayer.best(setups, marked.start.capture, then, tried)
        if attempt.arrived and not attempt.obstacle:
            case = self._use_case(marked, attempt.setup, assertions if writes else attempt.held)
            case.replay = "not tried" if writes else "passed"
        else:
            case = self._use_case(
                marked, attempt.setup if attempt.arrived else setups[-1], assertions
            )
            if not case.recording.writes:
                case.replay = "failed"
                case.notes.append(attempt.obstacle or "No way led back to its start.")
        return self._save(marked, case)

    def _setups(self, mark: MarkedPage) -> list[list[RecordedAction]]:
        """The lists of actions that may lead to the page and do not write, shortest first."""
        setups = self._journal.paths_to(mark.index, mark.capture.page.url)
        reading = (setup for setup in setups if not any(action.writes for action in setup))
        return [[action for action in setup if not action.step.assertion] for setup in reading]

    def _steps(self, actions: Sequence[RecordedAction]) -> list[Step]:
        return [from_root(step, self._engine.site.origin) for step in self._secrets.steps(actions)]

    def _use_case(
        self, marked: MarkedUseCase, setup: list[RecordedAction], assertions: Sequence[Step]
    ) -> UseCase:
        self.learn_secrets()
        last_url = (marked.end or marked.start).capture.page.url
        actions = [
            *setup,
            *marked.actions,
            *(RecordedAction(assertion, last_url) for assertion in assertions),
        ]
        steps = self._steps(actions)
        pages = (d.step.target if d.step.action == "navigate" else d.url for d in actions)
        stopped_at = next((index for index, action in enumerate(actions) if action.stopped), None)
        notes = list(marked.notes)
        if stopped_at is not None:
            notes.append(f"The write of step {stopped_at + 1} was stopped, so it has never run.")
        own = (each for each in marked.calls if self._engine.owns(each.url))
        called = dict.fromkeys((each.method, fold_ids(urlsplit(each.url).path)) for each in own)
        return UseCase(
            name=marked.name,
            description=marked.description,
            start_url=without_secrets(self._engine.url),
            signed_in=self._engine.signed_in,
            recording=Recording(
                steps=steps,
                routes=list(map(self._engine.site.patterns.pattern, pages)),
                writes=any(action.writes for action in actions),
            ),
            secrets=[n for n in self._secrets.names if any(s.value == f"${{{n}}}" for s in steps)],
            page_writes=any(
                action.page_writes for action in (*self._just_before(marked), *actions)
            ),
            first_own_step=len(setup),
            stopped_at=stopped_at,
            has_written=any(action.wrote for action in actions),
            notes=notes,
            sights=[mark.stored for mark in (marked.start, marked.end) if mark],
            endpoints=[RecordedEndpoint(method=method, path=path) for method, path in called],
        )

    def _just_before(self, marked: MarkedUseCase) -> list[RecordedAction]:
        """The step that loaded the page on which it starts, and those since."""
        actions = self._journal.actions[: marked.start.index]
        loads = (i for i in range(len(actions) - 1) if actions[i].load != actions[i + 1].load)
        return actions[max(loads, default=0) :]

    def _save(self, marked: MarkedUseCase, case: UseCase) -> UseCase:
        case = self._engine.masker.record(case).model_copy(update={"name": marked.name})
        if any(MASK in f"{step.target}{step.value}" for step in case.recording.steps):
            case.notes.append(f"A secret in its steps is masked as {MASK}. Name a variable there.")
        self._folder.save_use_case(case)
        return case


def suggested_assertions(
    start: Snapshot, end: Snapshot, actions: Sequence[RecordedAction]
) -> list[Step]:
    """What the end shows that the start did not. After a stopped write it shows nothing real."""
    if any(action.stopped for action in actions):
        return []
    path = route_path(end.url)
    known = {*start.headings, *_rows(start)}
    new = [text for text in (*end.headings, *_rows(end)) if text not in known]
    if any(action.wrote for action in actions):  # the next record will have another id and date
        path = "/".join("*" if part[:1] == ":" else part for part in fold_ids(path).split("/"))
        new = [text for text in new if not any(map(str.isdigit, text))]
    return [expect("url", path), *(expect("text", text) for text in new[:2] if text)]


def _rows(page: Snapshot) -> list[str]:
    """Their labels. A bar of links is no list of records."""
    rows = (c.row for c in page.controls if c.row and (c.row.tabular or c.row.label != c.name))
    return list(dict.fromkeys(row.label for row in rows))
