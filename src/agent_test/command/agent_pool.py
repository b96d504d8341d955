"""Where a run's agents come from, how many work at once, and what that is likely to take."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from agent_test.agents.api_key import check_key
from agent_test.agents.cost import CostMeter, Estimate, Workload, estimate
from agent_test.agents.jobs import REVIEWER, TESTER
from agent_test.config.bundle import agent_names, read_agent
from agent_test.config.config import Config
from agent_test.model.errors import BadInput
from agent_test.model.scope import suggestion

if TYPE_CHECKING:
    from agent_test.agents.assignment import Dispatcher

# Assumptions, not measurements: docs/models.md gives them in words.
_SWEEP_MINUTES = 0.2  # a route
_SLICES = 2  # a route, until its screenshots can be counted
_TESTER = Workload(
    2.5,
    {
        "cache_creation_input_tokens": 30_000,
        "cache_read_input_tokens": 500_000,
        "output_tokens": 5_000,
    },
)
_REVIEWER = Workload(1.0, {"cache_creation_input_tokens": 35_000, "output_tokens": 1_500})


class AgentSource(Protocol):
    """Where agents come from: the API, the host, or a command of the user's."""

    @property
    def metered(self) -> bool:
        """Whether we pay for its work, and so can count and cap it."""

    async def check(self) -> None:
        """Raises Blocked if it cannot supply agents. It spends nothing."""

    def dispatcher(self, meter: CostMeter) -> "Dispatcher": ...


class SdkAgents:
    """Agents that the Claude Agent SDK runs, with the user's API key."""

    metered = True

    async def check(self) -> None:
        await check_key()

    def dispatcher(self, meter: CostMeter) -> "Dispatcher":
        from agent_test.agents.sdk_dispatcher import SdkDispatcher  # slow to import

        return SdkDispatcher(meter)


@dataclass(frozen=True)
class HostAgents:
    """The subagents of the host that has called us."""

    host: "Dispatcher"
    metered = False

    async def check(self) -> None:
        """The host's model is the one that called us."""

    def dispatcher(self, meter: CostMeter) -> "Dispatcher":
        return self.host


@dataclass(frozen=True)
class AgentPool:
    """A run's testers and reviewers, with the flags and the config's settings for them."""

    source: AgentSource
    testers: str
    batch_size: int
    review_batch_size: int
    max_usd: float
    models: Mapping[str, str]
    max_batches: int | None

    def estimate(self, testers: int, reviews: int, slices: int) -> Estimate:
        """`reviews` counts routes, whose slices are all reviewed at once."""
        testing = estimate(testers, self.batch_size, _TESTER, self._model_of(TESTER))
        at_a_time = max(1, math.ceil(self.review_batch_size * slices / max(1, reviews)))
        return testing + estimate(slices, at_a_time, _REVIEWER, self._model_of(REVIEWER))

    def _model_of(self, agent: str) -> str:
        return self.models.get(agent) or read_agent(agent).model


def estimate_run(routes: int, agent_pool: AgentPool | None) -> Estimate:
    sweep = Estimate(routes * _SWEEP_MINUTES)
    return sweep + agent_pool.estimate(routes, routes, routes * _SLICES) if agent_pool else sweep


def models_by_agent(words: Sequence[str] | None, config: Config) -> dict[str, str]:
    """`--model` outranks the config."""
    return {**config.models, **parse_models(words)}


def budget_usd(max_usd: float | None, config: Config) -> float:
    return float(max_usd or config.max_usd or 5)


def parse_models(words: Sequence[str] | None) -> dict[str, str]:
    """Each is MODEL, for all agents, or AGENT=MODEL, which outranks that."""
    models: dict[str, str] = {}
    agents = agent_names()
    for word in sorted(words or (), key=lambda each: "=" in each):
        agent, _, model = word.strip().rpartition("=")
        if not model or model.startswith("-"):
            raise BadInput(f'--model needs MODEL or AGENT=MODEL, not "{word}".')
        if agent and agent not in agents:
            raise BadInput(
                f'--model: there is no agent "{agent}".{suggestion(agent, agents)} '
                f"The agents are: {', '.join(agents)}."
            )
        models |= dict.fromkeys([agent] if agent else agents, model)
    return models
