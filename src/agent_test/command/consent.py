"""Consent to the writes of `browser-test` and `scenario`: its flags and its question.

Only the user's answer or flag gives it, never an agent.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn, Protocol

from typer import Option

from agent_test.command.options import ONE_OFF, THIS_CALL
from agent_test.command.questions import AnswerNeeded, Choice, Question
from agent_test.model.errors import BadInput

if TYPE_CHECKING:  # slow to import
    from agent_test.command.prompt import Prompt

RunId = Annotated[
    str | None, Option("--run", metavar="RUN_ID", help="Go on with this run."), THIS_CALL
]
ConfirmWrites = Annotated[
    str | None,
    Option(
        "--confirm-writes", metavar="TOKEN", help="The user's yes to the writes that were shown."
    ),
    ONE_OFF,
]
AllowWritesToHost = Annotated[
    bool,
    Option("--allow-host", help="Let writes go to hosts that are not local or staging."),
    ONE_OFF,
]

Answer = Literal["write", "read-only", "cancel"]
# It is given a line for each write, and the token that stands for exactly these writes.
AskToWrite = Callable[[Sequence[str], str], Answer]

_WRITE, _READ_ONLY, _CANCEL = "Run with these writes", "Run read-only", "Cancel"


class AnswerFlags(Protocol):
    """The options of a command whose question about writes can be answered by flags."""

    @property
    def run(self) -> str | None: ...

    @property
    def confirm_writes(self) -> str | None: ...

    @property
    def read_only(self) -> bool: ...

    @property
    def cancel(self) -> bool: ...


def check_answer(options: AnswerFlags, *, stop: bool) -> None:
    if sum(map(bool, (options.confirm_writes, options.read_only, options.cancel))) > 1:
        raise BadInput("Give only one of --confirm-writes, --read-only and --cancel.")
    if not options.run and (options.confirm_writes or options.cancel or stop):
        raise BadInput("--confirm-writes, --cancel and --stop need --run RUN_ID.")


def refusal_in(options: AnswerFlags) -> Answer | None:
    return "cancel" if options.cancel else "read-only" if options.read_only else None


def ask_at_terminal(prompt: "Prompt") -> AskToWrite:
    def ask(writes: Sequence[str], _token: str) -> Answer:
        for line in ("This test would change data in the app:", *writes):
            prompt.say(line)
        choices: dict[str, Callable[[], Answer]] = {
            _READ_ONLY: lambda: "read-only",
            _WRITE: lambda: "write",
            _CANCEL: lambda: "cancel",
        }
        return prompt.choose_one("What shall I do?", choices)

    return ask


def ask_through_host(heading: str, *, if_write: str = "", if_read_only: str) -> AskToWrite:
    """The flow ends with the question, and the host's next call brings the answer as a flag."""

    def ask(writes: Sequence[str], token: str) -> NoReturn:
        choices = (
            Choice(_WRITE, f"--confirm-writes {token}", if_write),
            Choice(_READ_ONLY, "--read-only", if_read_only),
            Choice(_CANCEL, "--cancel", "Nothing is run."),
        )
        raise AnswerNeeded(Question("writes", "\n".join([heading, *writes]), choices))

    return ask
