"""`Command`, which a terminal and a host both drive, and the `Context` that they give its flow."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from agent_test.command.options import Options
from agent_test.config.output_folder import ROLES

if TYPE_CHECKING:  # slow to import, and a host's poll needs none of them
    from agent_test.command.agent_sources import AgentSource
    from agent_test.command.prompt import Prompt
    from agent_test.config.config import Config
    from agent_test.model.events import Listener
    from agent_test.model.identity import Credentials
    from agent_test.sandbox.sandbox import Sandbox

OptionsT = TypeVar("OptionsT", bound=Options)
AskT = TypeVar("AskT")  # the questions that a flow may put to the user
ResultT = TypeVar("ResultT")

DONE, FINDINGS, INCOMPLETE = 0, 1, 3  # exit codes; those of errors are in model/errors.py


@dataclass(frozen=True)
class Context(Generic[AskT]):
    """All that a flow needs besides its options. It is the same for a terminal and a host."""

    config: "Config"
    emit: "Listener"
    ask: AskT | None = None  # None: there is no one to ask
    agents: "AgentSource | None" = None  # None: there is no model
    by_person: bool = False  # a person typed the command: not an agent, a host or CI
    answering: str | None = None  # the id of the question that a host's call is the answer to
    credentials: "Credentials | None" = None  # in place of those in the environment
    ask_credentials: "Callable[[], Credentials | None] | None" = None  # called at a sign-in form
    sandbox: "Sandbox | None" = None  # the copy of its data that the app was started on


class Command(ABC, Generic[OptionsT, AskT, ResultT]):
    """A command that runs a flow. Each is a `TerminalCommand`, a `HostedCommand` or both.

    A command that answers at once, such as `status`, is only a function from options to exit code.
    """

    name: str
    out_selects_role = False  # whether `--out monkey-test-roles/NAME` means that role

    def prepare(self, options: OptionsT) -> OptionsT:
        """Checks and completes the options, in the process that the user or the host started."""
        return options

    def load_config(self, options: OptionsT) -> "Config":
        """This is the one place where a folder selects a role. A flow reads `config.role`."""
        from agent_test.config.config import load_config

        config = load_config(Path.cwd())
        if self.out_selects_role:
            folder = options.values()["out"].expanduser().resolve()
            if folder.parent.name == ROLES:
                return config.with_role(config.roles.get(folder.name))
        return config

    @abstractmethod
    async def run(self, options: OptionsT, context: Context[AskT]) -> ResultT:
        """Does the work. It prints nothing: progress goes to `context.emit`."""


class TerminalCommand(Command[OptionsT, AskT, ResultT]):
    """A command for a terminal or CI. `command/terminal.py` drives it."""

    progress_to_stderr = False  # True where standard output is the result alone

    def terminal_agents(self, options: OptionsT) -> "AgentSource | None":
        from agent_test.agents.api_key import key_variable
        from agent_test.command.agent_sources import SdkAgents

        return SdkAgents() if key_variable() else None

    def terminal_questions(self, prompt: "Prompt") -> AskT | None:
        return None

    @abstractmethod
    def show(self, result: ResultT, options: OptionsT, context: Context[AskT]) -> int:
        """Prints the result, and returns the exit code."""
