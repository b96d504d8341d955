"""One attempt at a job, as a dispatcher gets it: an id, a prompt, and a way to hand in results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from jsonschema import Draft202012Validator

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.browsing.replies import Reply
from agent_test.agents.grants import Grant
from agent_test.agents.jobs import ACCEPTED, CLOSED, Job, Refused
from agent_test.config.bundle import read_schema
from agent_test.model.errors import Blocked

_MOST_PROBLEMS = 10


class Work(Protocol):
    """A job, and what its flow does with the outcome."""

    @property
    def job(self) -> Job: ...

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        """Stores a result that fits the job's schema, or raises Refused and changes nothing."""

    def give_up(self, reason: str) -> None:
        """Every attempt has failed."""


class Browser(Protocol):
    """The one session that belongs to an assignment."""

    @property
    def record(self) -> SessionRecord: ...

    async def run(self, argv: Sequence[str]) -> Reply: ...


@dataclass
class Assignment:
    work: Work
    grant: Grant
    prompt: str
    model: str | None  # None: the one that the agent's file names
    browser: Browser | None
    accepted: bool = False
    error: Exception | None = None  # what ends the run, if taking the result met with such a thing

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
        """Whether the result was taken, and what to tell the agent."""
        if self.is_over:
            return False, CLOSED
        record = self.browser.record if self.browser else None
        try:
            if record and record.blocked:
                raise Blocked(record.blocked)
            self.work.accept(fitted(result, self.job), record)
        except Refused as refusal:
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
        """Returns once the assignment is over. Raises JobFailed, JobPutOff, CapReached, Blocked."""


def fitted(result: object, job: Job) -> dict[str, Any]:
    """The result, if it fits the job's schema."""
    if not isinstance(result, dict):
        raise Refused("The result must be one JSON object.")
    errors = Draft202012Validator(read_schema(job.schema)).iter_errors(result)
    problems = [
        f"{error.json_path.removeprefix('$').lstrip('.') or 'the result'}: {error.message[-240:]}"
        for error in errors
    ]
    if problems:
        raise Refused(*problems[:_MOST_PROBLEMS])
    return result
