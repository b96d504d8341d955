"""Why playing cannot go on: a code for programs to branch on, and a message for people."""

from dataclasses import dataclass
from typing import Literal, get_args

# The step's element could not be used.
MissedCode = Literal[
    "gone",
    "ambiguous",
    "disabled",
    "covered",
    "frame-covered",
    "out-of-view",
    "no-such-option",
    "wrong-element",
    "no-such-file",
    "no-file-chooser",
    "too-many-files",
    "nothing-to-scroll",
    "driver-failed",
]
# The write policy forbids the step.
RefusedCode = Literal["signs-out", "guardrail", "main-process"]
# The step was performed, and this came of it.
ResultCode = Literal[
    "frozen",
    "crashed",
    "write-stopped",
    "assertion-failed",
    "http-error",
    "no-answer",
    "timed-out",
    "interrupted",
]
# The sweep did not get as far as the step.
WalkCode = Literal["no-way-back", "limit-reached", "postponed", "tab-failed"]
ObstacleCode = MissedCode | RefusedCode | ResultCode | WalkCode


@dataclass(frozen=True, slots=True)
class Obstacle:
    """What kept a step from being performed, or keeps the next one from following it."""

    code: ObstacleCode
    message: str

    def __str__(self) -> str:
        return self.message

    @property
    def is_refusal(self) -> bool:
        return self.code in get_args(RefusedCode)


GONE = Obstacle("gone", "it is no longer on the page")
INTERRUPTED = Obstacle("interrupted", "the sign-in or the app was lost meanwhile")
