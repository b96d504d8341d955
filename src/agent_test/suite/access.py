"""The way into a target's app: which hosts may be tested, and each strategy of signing in."""

import asyncio
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

from agent_test.browser.storage import Storage
from agent_test.command.options import sign_in_fields
from agent_test.config.config import Config
from agent_test.config.credentials import (
    PASSWORD,
    TOTP_SECRET,
    USERNAME,
    load_credentials,
    read_variables,
)
from agent_test.config.output_folder import make_ignored_folder
from agent_test.config.settings import Credentials, Settings
from agent_test.engine import permitted_hosts
from agent_test.engine.network import build_network
from agent_test.engine.sign_in.by_hand import sign_in_by_hand, write_privately
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.events import Listener, Notice
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import printable
from agent_test.suite.plan.rules import restraint_of
from agent_test.suite.targets.model import Auth, Target

COMMAND_SECONDS = 300
# Public sites that exist to be tested.
_PRACTICE_HOSTS = ("*.saucedemo.com", "*.todomvc.com", "demo.playwright.dev")


def settings_for(target: Target, url: str, config: Config, *, allow_host: bool) -> Settings:
    """With no sign-in yet. Raises BadInput for a host that may hold real data."""
    check = permitted_hosts.for_reading(config, allow_host, _PRACTICE_HOSTS)
    check(url)
    return Settings(
        url=url,
        origins=tuple(config.origins),
        check_host=check,
        check_write_host=permitted_hosts.for_writing(config, allow_host),
        sign_in_fields=sign_in_fields(config, None),
        allow=tuple(config.allow),
        barred_verbs=restraint_of(target),
        workers=config.workers,
        limits=config.limits,
        network=build_network(url, config, None, insecure=False, proxy=None),
    )


def with_usual_auth(target: Target) -> Target:
    """A bare URL has no file to name a strategy, so it signs in as `agent-test run` would."""
    if target.path is None and os.environ.get(USERNAME):
        return replace(target, auth=replace(target.auth, strategy="form"))
    return target


def variables_of(auth: Auth) -> tuple[str, ...]:
    return auth.credentials_env or (USERNAME, PASSWORD)


def credentials_of(target: Target) -> Credentials:
    """A third variable holds the secret for one-time codes."""
    names = variables_of(target.auth)
    if len(names) < 2:
        raise BadInput(
            f"{target.path}: auth.credentials_env needs two names: the user's variable, and the "
            "password's."
        )
    values = _values(target, names)
    usual = dict(
        zip((USERNAME, PASSWORD, TOTP_SECRET), map(values.__getitem__, names), strict=False)
    )
    credentials = load_credentials(None, {TOTP_SECRET: os.environ.get(TOTP_SECRET, ""), **usual})
    assert credentials is not None
    return credentials


async def signed_in(
    settings: Settings, target: Target, config: Config, emit: Listener, *, refresh: bool
) -> Settings:
    """Does what the strategy needs before a browser is opened."""
    auth, state = target.auth, target.auth.store_state
    login_url = config.login_url and urljoin(settings.url, config.login_url)
    if auth.strategy == "none":
        return settings
    if auth.strategy == "form":  # always afresh: nothing tells that a saved sign-in has expired
        if target.path:
            settings = replace(
                settings, how_to_stay_out=f"set auth.strategy to none in {target.path}"
            )
        return replace(settings, credentials=credentials_of(target), login_url=login_url or None)
    if auth.strategy == "api":
        await _by_request(settings, target, login_url, emit)
    elif auth.strategy == "external":
        await _by_command(target, settings.url, emit)
    elif refresh:
        _make_room(state, emit)
        await sign_in_by_hand(settings.url, state, emit, settings.network)
    elif not state.is_file():
        raise BadInput(
            f"{target.name} reuses the sign-in in {state}, and there is none. Sign in by hand "
            f"with `agent-test suite explore {target.name} --refresh-auth`."
        )
    Storage.read(state)
    return replace(settings, storage_state=state)


def save_sign_in(storage: Storage, path: Path, emit: Listener) -> None:
    _make_room(path, emit)
    write_privately(path, storage.to_json())


def masker_for(target: Target, settings: Settings) -> Masker:
    secrets = [os.environ.get(name, "") for name in variables_of(target.auth)[1:]]
    saved = Storage.read(settings.storage_state).secrets() if settings.storage_state else []
    secrets += [each.value for each in settings.sign_in_fields if each.is_secret]
    return Masker([*secrets, *saved, *settings.network.secrets()])


def _values(target: Target, names: tuple[str, ...]) -> dict[str, str]:
    values = read_variables(names, None, os.environ)
    if missing := [name for name in names if name not in values]:
        raise BadInput(
            f"{target.name} signs in with {' and '.join(missing)}, which the environment does not "
            "hold. Set it there: credentials are read from nowhere else."
        )
    return values


def _make_room(state: Path, emit: Listener) -> None:
    if state.parent.name == ".auth" or not state.parent.exists():
        make_ignored_folder(state.parent)
    elif not state.exists():
        emit(Notice(f"{state} will hold a sign-in. Keep it out of version control."))


async def _by_request(settings: Settings, target: Target, url: str | None, emit: Listener) -> None:
    from agent_test.browser.api_sign_in import sign_in_by_request

    if not url:
        raise BadInput(
            f"{target.name} signs in by API. Give the endpoint as login_url in "
            "testagent.config.yaml."
        )
    assert settings.check_host is not None
    settings.check_host(url)
    storage = await sign_in_by_request(url, credentials_of(target), settings.network)
    save_sign_in(storage, target.auth.store_state, emit)


async def _by_command(target: Target, url: str, emit: Listener) -> None:
    auth, state = target.auth, target.auth.store_state
    assert auth.command is not None
    secrets = list(_values(target, auth.credentials_env).values())
    mask = Masker(secrets[1:] or secrets).text
    words = [auth.command] if isinstance(auth.command, str) else ["--", *auth.command]
    folder = auth.cwd or target.root
    if not folder.is_dir():
        raise BadInput(f"{target.path}: auth.cwd names {folder}, which is no folder.")
    _make_room(state, emit)
    emit(Notice(f"Signing in with the command of {target.name}."))
    env = {**os.environ, "AGENT_TEST_STORAGE_STATE": str(state), "AGENT_TEST_URL": url}
    with tempfile.TemporaryFile() as output:
        keeper = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "agent_test.keeper", "--alone", *words),
            cwd=folder,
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
        said = mask(output.read().decode(errors="replace")).splitlines()[-10:]
    if not fault and not state.is_file():
        fault = f"left no sign-in in {state}. It finds that path in AGENT_TEST_STORAGE_STATE"
    if fault:
        lines = [f"The command that signs in to {target.name} {fault}."]
        raise Blocked("\n".join([*lines, *(f"  {printable(each)}" for each in said if each)]))
    state.chmod(0o600)
