"""Where a command's agents come from, which models they use, and what they may cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from agent_test.agents.api_key import check_key
from agent_test.agents.cost import CostMeter
from agent_test.config.bundle import agent_names
from agent_test.config.config import Config
from agent_test.model.errors import BadInput
from agent_test.model.scope import suggestion

if TYPE_CHECKING:
    from agent_test.agents.assignment import Dispatcher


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
