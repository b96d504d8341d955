"""A failing test, its repair, and what a model is asked about it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agent_test.model.steps import Locator, Step
from agent_test.suite.records import PlannedScenario, Recording, ScenarioResult


@dataclass(frozen=True)
class RepairChoice:
    """A model's answer. With neither a control nor a wait, the app is wrong and the test right."""

    control: int | None = None  # an index into the candidates
    wait_seconds: float | None = None
    reason: str = ""


@dataclass(frozen=True)
class RepairCase:
    """What a model is shown of a failing step."""

    title: str
    steps: Sequence[Step]
    failed: int  # an index into the steps
    error: str
    url: str
    candidates: Sequence[Locator]
    page: Sequence[str] = ()  # its text, when the step failed
    tried: Sequence[str] = ()  # repairs that did not help
    picture: Path | None = None
    check: Callable[[RepairChoice], str | None] = lambda _: None  # tells why a pick cannot be taken


# None: the agent gave no answer.
ChooseRepair = Callable[[RepairCase], Awaitable[RepairChoice | None]]


@dataclass(frozen=True)
class Repair:
    """A changed recording that may make the test pass."""

    recording: Recording
    changes: tuple[str, ...]  # each a sentence
    waited_at: int | None = None  # where the recording has one more step


class NotHealed(Exception):
    """Says why a test stays red. It is a bug unless healing merely cannot tell, or may not act."""

    def __init__(self, why: str, *, bug: bool, step: int | None = None) -> None:
        super().__init__(why)
        self.bug = bug
        self.step = step


@dataclass
class FailingTest:
    """A test that failed, and what the attempts to heal it have come to."""

    scenario: PlannedScenario
    result: ScenarioResult
    repair: Repair | None = None  # the one that is being tried, or that held
    not_healed: NotHealed | None = None
    can_retry: bool = True  # another attempt has something else to try
    tried_controls: set[tuple[int, str]] = field(default_factory=set)  # by step index and CSS
    tried: list[str] = field(default_factory=list)
    diffs: list[str] = field(default_factory=list)  # of the repair, also if it was taken back
    picture: bytes | None = None

    @property
    def recording(self) -> Recording:
        assert self.scenario.recording is not None
        return self.scenario.recording

    def give_up(self, not_healed: NotHealed) -> None:
        """Evidence of a bug outweighs a later attempt's finding that nothing is left to try."""
        if self.repair:
            self.tried += self.repair.changes
        self.repair = None
        if not (self.not_healed and self.not_healed.bug):
            self.not_healed = not_healed
