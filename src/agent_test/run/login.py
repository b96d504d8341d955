"""`agent-test login`: the user signs in by hand, and later runs use that sign-in."""

from pathlib import Path

from agent_test.command.base import DONE, Context, TerminalCommand
from agent_test.config.output_folder import OutputFolder
from agent_test.run.folder import start_url
from agent_test.run.options import LoginOptions
from agent_test.run.roles import role_named, save_sign_in_by_hand


class LoginCommand(TerminalCommand[LoginOptions, None, Path]):
    """`agent-test login`. Its result is the file of the saved sign-in."""

    name = "login"

    async def run(self, options: LoginOptions, context: Context[None]) -> Path:
        url = start_url(options.url, OutputFolder(Path()), context.config)
        role = role_named(options.role, context.config).name if options.role else ""
        return await save_sign_in_by_hand(url, role, options.network, None, context)

    def show(self, result: Path, options: LoginOptions, context: Context[None]) -> int:
        print(
            f"The sign-in is saved in {result}. `agent-test run` will use it for this host and "
            "port."
        )
        return DONE
