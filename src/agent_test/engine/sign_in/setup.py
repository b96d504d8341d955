"""Makes an identity's saved sign-in before the app is opened: by a command, an API or by hand."""

import asyncio
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from agent_test.browser.api_sign_in import sign_in_by_request
from agent_test.browser.network.storage import Storage
from agent_test.config.settings import Settings
from agent_test.engine.sign_in.by_hand import sign_in_by_hand
from agent_test.engine.sign_in.files import make_folder_for, save_sign_in
from agent_test.model.errors import Blocked
from agent_test.model.events import Listener, Notice
from agent_test.model.identity import ApiSignIn, CommandSignIn, Identity, ManualSignIn
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import printable

COMMAND_SECONDS = 300


async def run_setup(identity: Identity, settings: Settings, emit: Listener) -> Identity:
    """Returns the identity with a `storage_state` that can be read, and no `setup` left to do."""
    if (path := identity.storage_state) is None:
        return identity
    match identity.setup:
        case CommandSignIn() as command:
            await _run_command(command, path, settings.url, emit)
        case ApiSignIn(url, credentials):
            if settings.check_host:
                settings.check_host(url)
            storage = await sign_in_by_request(url, credentials, settings.network)
            save_sign_in(storage.to_json(), path, emit)
        case ManualSignIn():
            await sign_in_by_hand(settings.url, path, emit, settings.network)
    Storage.read(path)
    return replace(identity, setup=None)


async def _run_command(setup: CommandSignIn, path: Path, url: str, emit: Listener) -> None:
    words = [setup.command] if isinstance(setup.command, str) else ["--", *setup.command]
    make_folder_for(path, emit)
    emit(Notice(f"Signing in with the command of {setup.target}."))
    env = {**os.environ, "AGENT_TEST_STORAGE_STATE": str(path), "AGENT_TEST_URL": url}
    with tempfile.TemporaryFile() as output:
        keeper = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "agent_test.keeper", "--alone", *words),
            cwd=setup.cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
        )
        try:
            code = await asyncio.wait_for(keeper.wait(), COMMAND_SECONDS)
            fault = f"ended with exit code {code}" if code else ""
        except TimeoutError:
            fault = f"was not done after {COMMAND_SECONDS} s"
        finally:
            assert keeper.stdin is not None
            keeper.stdin.close()
            await keeper.wait()
        output.seek(0)
        printed = Masker(setup.secrets).text(output.read().decode(errors="replace"))
    if not fault and not path.is_file():
        fault = f"left no sign-in in {path}. It finds that path in AGENT_TEST_STORAGE_STATE"
    if fault:
        quoted = [f"  {printable(line)}" for line in printed.splitlines()[-10:] if line]
        raise Blocked("\n".join([f"The command that signs in to {setup.target} {fault}.", *quoted]))
    path.chmod(0o600)
