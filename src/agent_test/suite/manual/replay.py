"""Finds the shortest way back to what a person recorded, by trying them in a read-only browser."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from agent_test.browser.recorder.capture import PageCapture, moment_of
from agent_test.browser.recorder.journal import RecordedAction, Secrets
from agent_test.browser.tab import Tab
from agent_test.engine.engine import Engine
from agent_test.engine.player import Player, assertion_failed, step_failed
from agent_test.model.observation import Observation
from agent_test.model.obstacles import Obstacle
from agent_test.model.steps import Step

_ALIKE = 0.8  # live data never comes back quite the same
_GUESS_SECONDS = 2


@dataclass
class ReplayAttempt:
    way: list[RecordedAction]
    likeness: float = 0
    obstacle: str | None = None
    held: list[Step] = field(default_factory=list)  # of the guesses

    @property
    def arrived(self) -> bool:
        return self.likeness >= _ALIKE


@dataclass(frozen=True)
class Replayer:
    engine: Engine
    secrets: Secrets

    async def best(
        self,
        ways: Iterable[list[RecordedAction]],
        goal: PageCapture,
        then: Sequence[RecordedAction] = (),
        guesses: Sequence[Step] = (),
    ) -> ReplayAttempt:
        """The way that leads nearest to `goal`, from where `then` can be done."""
        trials = []
        for way in ways:
            trials.append(trial := await self._try(way, goal, then, guesses))
            # Steps that follow show whether a difference matters.
            is_there = trial.arrived if then else trial.likeness == 1
            if is_there and not trial.obstacle and len(trial.held) == len(guesses):
                break

        def merit(trial: ReplayAttempt) -> tuple[bool, bool, int, float]:
            return trial.arrived, not trial.obstacle, len(trial.held), trial.likeness

        return max(trials, key=merit)

    async def _try(
        self,
        way: list[RecordedAction],
        goal: PageCapture,
        then: Sequence[RecordedAction],
        guesses: Sequence[Step],
    ) -> ReplayAttempt:
        trial = ReplayAttempt(way)
        async with self.engine.tab() as tab:
            trial.obstacle = await self._follow(tab, self.secrets.steps(way))
            if trial.obstacle:
                return trial
            moment = await moment_of(tab)
            trial.likeness = goal.likeness(moment) if moment else 0
            if trial.arrived:
                trial.obstacle = await self._follow(tab, self.secrets.steps(then))
            for guess in guesses if trial.arrived and not trial.obstacle else ():
                if not await self._follow(
                    tab, [guess.model_copy(update={"timeout": _GUESS_SECONDS})]
                ):
                    trial.held.append(guess)
        return trial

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
