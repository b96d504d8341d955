"""What a model is shown of a failing test, and the little that it may answer."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent_test.model.steps import Locator, Step


@dataclass(frozen=True)
class Pick:
    """With neither a control nor a wait, it says that the app is wrong and the test right."""

    control: int | None = None  # an index into the candidates
    wait_seconds: float | None = None
    reason: str = ""


@dataclass(frozen=True)
class RepairCase:
    title: str
    steps: Sequence[Step]
    failed: int  # an index into the steps
    error: str
    url: str
    candidates: Sequence[Locator]
    page: Sequence[str] = ()  # its text, when the step failed
    tried: Sequence[str] = ()  # repairs that did not help
    picture: Path | None = None
    check: Callable[[Pick], str | None] = lambda _: None  # tells why a pick cannot be taken


# None: the agent gave no answer.
PickRepair = Callable[[RepairCase], Awaitable[Pick | None]]
