"""A harness supplies the agent that does a case."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from agent_test.agents.assignment import Dispatcher

from .cases import Case


@dataclass(frozen=True)
class CaseAgent:
    """The agent that does one case, and what it needs."""

    dispatcher: Dispatcher
    variables: Mapping[str, str]  # all that it needs of the environment
    # Awaits the stage, doing meanwhile whatever the dispatcher needs.
    run_stage: Callable[[Awaitable[None]], Awaitable[None]] = lambda stage: stage
    problems: list[str] = field(default_factory=list)  # that it met; each fails the case


class Harness(Protocol):
    """A source of agents: scripted, a real model, or whoever reads the printed prompt."""

    @property
    def banner(self) -> str:
        """Says who does the cases, and so what a pass means."""

    def agent_for(
        self, case: Case, root: Path, home: Path
    ) -> AbstractContextManager[CaseAgent]: ...
