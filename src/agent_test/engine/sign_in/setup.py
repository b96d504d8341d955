"""Makes an identity's saved sign-in before the app is opened: by a command, an API or by hand."""

from dataclasses import replace
from pathlib import Path

from agent_test.browser.api_sign_in import sign_in_by_request
from agent_test.browser.network.storage import Storage
from agent_test.config.settings import Settings
from agent_test.engine.sign_in.by_hand import sign_in_by_hand
from agent_test.engine.sign_in.files import make_folder_for, save_sign_in
from agent_test.engine.user_commands import run_command
from agent_test.model.events import Listener, Notice
from agent_test.model.identity import ApiSignIn, CommandSignIn, Identity, ManualSignIn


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
    make_folder_for(path, emit)
    emit(Notice(f"Signing in with the command of {setup.target}."))
    variables = {"AGENT_TEST_STORAGE_STATE": str(path), "AGENT_TEST_URL": url}
    outcome = await run_command(setup.command, setup.cwd, variables, setup.secrets)
    missing = f"left no sign-in in {path}. It finds that path in AGENT_TEST_STORAGE_STATE"
    if fault := outcome.fault or ("" if path.is_file() else missing):
        raise outcome.as_error(f"The command that signs in to {setup.target} {fault}.")
    path.chmod(0o600)
