"""A failing test, and what its attempts at healing have come to."""

from dataclasses import dataclass, field

from agent_test.suite.records import PlannedScenario, Recording, ScenarioResult


@dataclass(frozen=True)
class Repair:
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
    scenario: PlannedScenario
    result: ScenarioResult
    repair: Repair | None = None  # the one that is being tried, or that held
    stuck: NotHealed | None = None
    hopeful: bool = True  # another attempt has something else to try
    spent: set[tuple[int, str]] = field(default_factory=set)  # each step with a control's place
    tried: list[str] = field(default_factory=list)
    diffs: list[str] = field(default_factory=list)  # of the repair, also if it was taken back
    picture: bytes | None = None

    @property
    def recording(self) -> Recording:
        assert self.scenario.recording is not None
        return self.scenario.recording

    def give_up(self, stuck: NotHealed) -> None:
        """Evidence of a bug outweighs a later attempt's finding that nothing is left to try."""
        if self.repair:
            self.tried += self.repair.changes
        self.repair = None
        if not (self.stuck and self.stuck.bug):
            self.stuck = stuck
