"""`agent-test login`: the user signs in by hand, and later runs use that sign-in."""

from pathlib import Path
from typing import Any

from agent_test.command.base import DONE, Context, TerminalCommand
from agent_test.command.flags import NetworkOptions
from agent_test.config.output_folder import OutputFolder
from agent_test.engine.network import build_network
from agent_test.engine.sign_in.by_hand import sign_in_by_hand
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.run.folder import start_url
from agent_test.run.options import LoginOptions, RunOptions
from agent_test.run.roles import role_named


class LoginCommand(TerminalCommand[LoginOptions, None, Path]):
    """`agent-test login`. Its result is the file of the saved sign-in."""

    name = "login"

    async def run(self, options: LoginOptions, context: Context[None]) -> Path:
        url = start_url(options.url, OutputFolder(Path()), context.config)
        role = role_named(options.role, context.config).name if options.role else ""
        return await _save_sign_in(url, role, options.network, None, context)

    def show(self, result: Path, options: LoginOptions, context: Context[None]) -> int:
        print(
            f"The sign-in is saved in {result}. `agent-test run` will use it for this host and "
            "port."
        )
        return DONE


async def signed_in_by_hand(options: RunOptions, context: Context[Any]) -> RunOptions:
    """For `next --sign-in-by-hand`. A role finds its saved sign-in without a flag."""
    config, env_file = context.config, options.sign_in.env_file
    url = start_url(options.url, OutputFolder(options.out), config)
    saved = await _save_sign_in(url, config.role_name, options.network, env_file, context)
    return options if config.role else options.with_values(storage_state=saved)


async def _save_sign_in(
    url: str, role: str, options: NetworkOptions, env_file: Path | None, context: Context[Any]
) -> Path:
    """Opens a window for the user to sign in, and returns the file in which that is saved."""
    network = build_network(
        url, context.config, env_file, insecure=options.insecure, proxy=options.proxy
    )
    await sign_in_by_hand(url, saved := saved_sign_in(url, role), context.emit, network)
    return saved
