"""A job: one piece of work for a model, done by a fresh agent that then ends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

TESTER, REVIEWER = "page-tester", "report-reviewer"

ACCEPTED = "Accepted whole. This job is done, and needs no more calls."
CLOSED = "This job is closed, so nothing more can be submitted for it. End your turn."
OUT_OF_TIME = "The run reached its limit of --max-minutes."


@dataclass(frozen=True)
class Job:
    """What an agent is asked to do: its prompt, the schema of its result, and what it may use."""

    agent: str  # the name of a file in agents/
    title: str  # for people, such as "Test /orders"
    template: str  # a file in prompts/
    inputs: Mapping[str, object]  # the template's variables
    schema: str  # a file in reference/, which the result must fit
    # Lines that quote the app, under headings of ours. They are cut to fit, as the variable BRIEF.
    brief: Mapping[str, Sequence[str]] = field(default_factory=dict)
    screenshots_dir: Path | None = None  # where its browser saves pictures; None: it has no browser
    session: str | None = None  # the name of that browser; None: the job's id
    pictures: tuple[Path, ...] = ()  # to be looked at, in this order
    readable: tuple[Path, ...] = ()  # other files and folders that it may read


class ResultRejected(Exception):
    """A result cannot be accepted. Each problem tells the agent what to correct."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        lines = (f"- {problem}" for problem in self.problems)
        return "\n".join(["Refused. Correct this and submit the whole result again:", *lines])


class JobFailed(Exception):
    """The agent ended with no result. This counts as an attempt."""


class JobPostponed(Exception):
    """The job could not be done through no fault of its agent, as under a rate limit."""


class LimitReached(Exception):
    """The user's limit on money, time or batches ends this invocation. The message names it."""
