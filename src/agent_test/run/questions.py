"""What a run may ask its user. The terminal and a host each ask in their own way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from agent_test.agents.cost import Estimate
from agent_test.engine.start.locating import StartOffer
from agent_test.model.routes import Route
from agent_test.model.scope import Scope
from agent_test.run.allow_rules import RuleOffer
from agent_test.run.state.run_state import RunState


@dataclass(frozen=True)
class EarlierRunChoice:
    """What the user wants done about the run that the folder already holds."""

    action: Literal["resume", "retest", "rescope", "restart"]
    retest: tuple[str, ...] = ()


class Questions(Protocol):
    """Each method gives the user's answer, or raises AnswerNeeded to have a host ask for it."""

    def start_app(self, offer: StartOffer) -> bool:
        """Whether to start the project's app, or to use the one at its usual address."""

    def earlier_run(self, state: RunState, *, finished: bool) -> EarlierRunChoice:
        """What to do about the run that the folder already holds."""

    def scope(self, routes: Sequence[Route], estimate: Callable[[int], Estimate]) -> Scope:
        """Which of the routes to test. `estimate` takes a number of routes."""

    def allowed_reads(self, offers: Sequence[RuleOffer]) -> list[RuleOffer]:
        """Which of the stopped requests only read."""
