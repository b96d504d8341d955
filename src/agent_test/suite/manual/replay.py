"""Finds the shortest steps back to a page that a person marked, in a read-only browser."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from agent_test.browser.recorder.capture import PageCapture, capture_page
from agent_test.browser.recorder.journal import RecordedAction, SecretVariables
from agent_test.browser.tab import Tab
from agent_test.engine.engine import Engine
from agent_test.engine.player import Player, assertion_failed, step_failed
from agent_test.model.observation import Observation
from agent_test.model.obstacles import Obstacle
from agent_test.model.steps import Step

_SIMILAR_ENOUGH = 0.8  # live data never comes back quite the same
_ASSERTION_SECONDS = 2


@dataclass
class ReplayAttempt:
    """One try at reaching a marked page by the steps in `setup`, and how near it came."""

    setup: list[RecordedAction]
    similarity: float = 0
    obstacle: str | None = None
    held: list[Step] = field(default_factory=list)  # the assertions that held

    @property
    def arrived(self) -> bool:
        return self.similarity >= _SIMILAR_ENOUGH


@dataclass(frozen=True)
class RecordingReplayer:
    """Replays recorded actions in new tabs, with the secrets that they name."""

    engine: Engine
    secrets: SecretVariables

    async def best(
        self,
        setups: Iterable[list[RecordedAction]],
        goal: PageCapture,
        then: Sequence[RecordedAction] = (),
        assertions: Sequence[Step] = (),
    ) -> ReplayAttempt:
        """Tries each of `setups`, and returns the best.

        It should end on a page like `goal`, where `then` can be done and `assertions` then hold.
        """
        attempts = []
        for setup in setups:
            attempts.append(attempt := await self._try(setup, goal, then, assertions))
            # Steps that follow show whether a difference matters.
            is_there = attempt.arrived if then else attempt.similarity == 1
            if is_there and not attempt.obstacle and len(attempt.held) == len(assertions):
                break

        def rank(attempt: ReplayAttempt) -> tuple[bool, bool, int, float]:
            return attempt.arrived, not attempt.obstacle, len(attempt.held), attempt.similarity

        return max(attempts, key=rank)

    async def _try(
        self,
        setup: list[RecordedAction],
        goal: PageCapture,
        then: Sequence[RecordedAction],
        assertions: Sequence[Step],
    ) -> ReplayAttempt:
        attempt = ReplayAttempt(setup)
        async with self.engine.tab() as tab:
            attempt.obstacle = await self._follow(tab, self.secrets.steps(setup))
            if attempt.obstacle:
                return attempt
            capture = await capture_page(tab)
            attempt.similarity = goal.likeness(capture) if capture else 0
            if attempt.arrived:
                attempt.obstacle = await self._follow(tab, self.secrets.steps(then))
            for assertion in assertions if attempt.arrived and not attempt.obstacle else ():
                if not await self._follow(
                    tab, [assertion.model_copy(update={"timeout": _ASSERTION_SECONDS})]
                ):
                    attempt.held.append(assertion)
        return attempt

    async def _follow(self, tab: Tab, steps: Sequence[Step]) -> str | None:
        """Why a step could not be taken, if so. It is taken as the files hold it: masked."""
        player = Player(tab)
        trace = await player.play(
            map(self.engine.masker.record, steps),
            stop_at=(_request_stopped, assertion_failed, step_failed),
            perform=lambda _, step: player.perform(self.secrets.resolved(step)),
        )
        return trace.failure


def _request_stopped(observation: Observation) -> Obstacle | None:
    if not observation.stopped:
        return None
    why = observation.stopped[0].request.reason
    return Obstacle("write-stopped", f"a request was stopped: {why}")
