"""The figures that say how many controls were tested. Every report takes them from here."""

import math
from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass

from agent_test.model.text import counted


@dataclass(frozen=True)
class Coverage:
    """Counts of controls by outcome. Each control that was seen is counted in exactly one field."""

    exercised: int = 0
    same: int = 0  # like one that was exercised
    disabled: int = 0
    stopped: int = 0  # it would write, or leave the app
    left: int = 0  # it was not tried

    @property
    def controls(self) -> int:
        return sum(astuple(self))

    @property
    def percent(self) -> float | None:
        """The exercised share of the controls that were due; None if none was."""
        due = self.exercised + self.left
        return 100 * self.exercised / due if due else None

    def figures(self) -> dict[str, int]:
        return {"controls": self.controls, **asdict(self)}

    def sentence(self) -> str:
        return (
            f"Exercised {self.exercised} of {counted(self.controls, 'control')}: {self.same} same, "
            f"{self.disabled} disabled, {self.stopped} stopped, {self.left} left."
        )

    def shortfall(self, minimum: float | None) -> str | None:
        """Returns a message if `percent` is under `minimum`, else None."""
        if minimum is None or self.percent is None or self.percent >= minimum:
            return None
        return (
            f"Coverage is {math.floor(self.percent * 10) / 10:g}% ({self.exercised} exercised, "
            f"{self.left} left), under the minimum of {minimum:g}%."
        )


def total_of(parts: Iterable[Coverage]) -> Coverage:
    return Coverage(*map(sum, zip(*map(astuple, parts), strict=True)))
