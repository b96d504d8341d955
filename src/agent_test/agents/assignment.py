"""One attempt at a job, as a dispatcher gets it: an id, a prompt, and a way to hand in results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from jsonschema import Draft202012Validator

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.browsing.replies import Reply
from agent_test.agents.grants import Grant
from agent_test.agents.jobs import ACCEPTED, CLOSED, Job, ResultRejected
from agent_test.config.bundle import read_schema
from agent_test.model.errors import Blocked

_MAX_PROBLEMS = 10


class Work(Protocol):
    """A job, and what the command that made it does with the result."""

    @property
    def job(self) -> Job: ...

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        """Stores a result that fits the job's schema.

        Raises ResultRejected, having changed nothing, if the result cannot be accepted.
        """

    def give_up(self, reason: str) -> None:
        """Is called when every attempt has failed."""


class JobBrowser(Protocol):
    """The browser session of one assignment."""

    @property
    def record(self) -> SessionRecord: ...

    async def run(self, argv: Sequence[str]) -> Reply: ...


@dataclass
class Assignment:
    """One attempt at a job, by one agent."""

    work: Work
    grant: Grant
    prompt: str
    model: str | None  # None: the one that the agent's file names
    browser: JobBrowser | None
    accepted: bool = False
    error: Exception | None = None  # raised while the result was stored; it ends the run

    @property
    def id(self) -> str:
        return self.grant.job_id

    @property
    def job(self) -> Job:
        return self.work.job

    @property
    def is_over(self) -> bool:
        return self.accepted or self.error is not None

    def submit(self, result: object) -> tuple[bool, str]:
        """Takes an agent's result. Returns whether it was accepted, and the reply to the agent."""
        if self.is_over:
            return False, CLOSED
        record = self.browser.record if self.browser else None
        try:
            if record and record.blocked:
                raise Blocked(record.blocked)
            self.work.accept(validate_result(result, self.job), record)
        except ResultRejected as refusal:
            return False, str(refusal)
        except Exception as error:  # the agent is not the one to deal with it
            self.error = error
            return False, CLOSED
        self.accepted = True
        return True, ACCEPTED


class Dispatcher(Protocol):
    """Gets assignments done by fresh agents. It decides nothing about them."""

    @property
    def command(self) -> str | None:
        """How its agents call agent-test in a shell; None if they have tools instead."""

    async def perform(self, assignment: Assignment) -> None:
        """Has an agent do the assignment, and returns once it is over.

        Raises JobFailed, JobPostponed, LimitReached or Blocked.
        """


def validate_result(result: object, job: Job) -> dict[str, Any]:
    """Returns the result if it fits the job's schema, and raises ResultRejected if not."""
    if not isinstance(result, dict):
        raise ResultRejected("The result must be one JSON object.")
    errors = Draft202012Validator(read_schema(job.schema)).iter_errors(result)
    problems = [
        f"{error.json_path.removeprefix('$').lstrip('.') or 'the result'}: {error.message[-240:]}"
        for error in errors
    ]
    if problems:
        raise ResultRejected(*problems[:_MAX_PROBLEMS])
    return result
