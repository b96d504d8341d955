"""What the agents' work is likely to cost, and what it has cost."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from agent_test.agents.jobs import LimitReached
from agent_test.model.text import counted

# USD for a million tokens of input, as Claude Code counts them. Output costs five times as much.
_PRICES = {
    0.10: ("haiku", "claude-haiku-5-5"),
    1.0: ("claude-haiku-4-5",),
    2.0: ("sonnet", "claude-sonnet-5", "claude-sonnet-5-6"),
    3.0: ("claude-sonnet-4-5", "claude-sonnet-4-6"),
    4.0: ("opus", "claude-opus-5-5", "claude-opus-5-6"),
    5.0: ("claude-opus-4-5", "claude-opus-4-8", "claude-opus-5"),
    8.0: ("fable", "claude-fable-5-2"),
    10.0: ("claude-fable-5", "claude-fable-5-1"),
}
_SUFFIX = re.compile(r"(-\d{8})?(\[\w+\])?$")  # a date, or the size of the context
_WEIGHTS = {
    "input_tokens": 1.0,
    "cache_creation_input_tokens": 1.25,
    "cache_read_input_tokens": 0.1,
    "output_tokens": 5.0,
}


@dataclass(frozen=True)
class Workload:
    """What one job of a kind is assumed to take."""

    minutes: float
    usage: Mapping[str, int]


@dataclass(frozen=True)
class Estimate:
    """The expected time and cost of some jobs."""

    minutes: float = 0.0
    usd: float = 0.0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.minutes + other.minutes, self.usd + other.usd)

    def __str__(self) -> str:
        time = f"about {counted(max(1, round(self.minutes)), 'minute')}"
        return f"{time} and ${max(self.usd, 0.01):.2f}" if self.usd else f"{time}, at no cost"


def estimate(jobs: int, at_a_time: int, workload: Workload, model: str) -> Estimate:
    minutes = math.ceil(jobs / at_a_time) * workload.minutes
    return Estimate(minutes, jobs * price_of(workload.usage, model))


def price_of(usage: Mapping[str, Any], model: str) -> float:
    """An unknown model is taken to cost as much as the dearest."""
    name = _SUFFIX.sub("", model)
    price = next((usd for usd, names in _PRICES.items() if name in names), max(_PRICES))
    return sum((usage.get(key) or 0) * weight for key, weight in _WEIGHTS.items()) * price / 1e6


class CostMeter:
    """Adds up what the agents cost, starting from `spent`.

    Each new total is handed to `save` at once, so that none is lost if the run is killed.
    """

    def __init__(
        self, limit: float, spent: float, save: Callable[[float], None], setting: str = "--max-usd"
    ) -> None:
        self.limit = limit
        self._setting = setting  # where the user gave the limit
        self._earlier = spent
        self._jobs: dict[str, float] = {}
        self._save = save

    @property
    def spent(self) -> float:
        return self._earlier + sum(self._jobs.values())

    @property
    def left(self) -> float:
        return self.limit - self.spent

    def over_budget(self) -> LimitReached:
        return LimitReached(
            f"The run has cost ${self.spent:.2f}, and its limit is {self._setting} "
            f"{self.limit:g}. Give a higher one to go on."
        )

    def record(self, job_id: str, usd: float) -> None:
        """Records a job's cost. `usd` is its total so far."""
        if usd != self._jobs.get(job_id, 0.0):
            self._jobs[job_id] = usd
            self._save(self.spent)
