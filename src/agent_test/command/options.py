"""Turns flags, the config, the environment and what a run remembers into the engine's settings."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from agent_test.checks.custom import load_checks
from agent_test.config.config import Config
from agent_test.config.credentials import load_credentials, read_variables
from agent_test.config.settings import Credentials, Settings
from agent_test.engine.network import build_network
from agent_test.engine.roles import sign_in_of
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.model.electron import ALIAS, ElectronCommand
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.network import HttpAccount
from agent_test.model.secrets.masking import Masker
from agent_test.model.sign_in_fields import SignInField
from agent_test.model.urls import origin_of


@dataclass(frozen=True)
class EngineOptions:
    """The flags of every command that opens a browser."""

    login_url: str | None = None
    storage_state: Path | None = None
    env_file: Path | None = None
    workers: int | None = None
    max_minutes: float | None = None
    headed: bool = False
    insecure: bool = False
    proxy: str | None = None
    rate: float | None = None
    safe_to_mutate: bool = False  # consent holds for one invocation, so it is never remembered
    device: str | None = None
    desktop: ElectronCommand | None = None
    source: Path | None = None
    credentials: Credentials | None = None
    ask_credentials: Callable[[], Credentials | None] | None = None
    credentials_optional: bool = False  # the env file may hold other variables only

    def to_remember(self) -> dict[str, str | float]:
        files = {"storage_state": self.storage_state, "env_file": self.env_file}
        files["source"] = self.source
        paths = {key: str(path.expanduser().resolve()) for key, path in files.items() if path}
        login_url = self.login_url and without_secrets(self.login_url)
        others = {
            "login_url": login_url,
            "insecure": self.insecure,
            "proxy": self.proxy,
            "rate": self.rate,
            "device": self.device,
        }
        return {**paths, **{key: value for key, value in others.items() if value}}


def build_settings(
    url: str, options: EngineOptions, config: Config, remembered: Mapping[str, Any], emit: Listener
) -> Settings:
    env_file = _file("env_file", options.env_file, remembered, emit)
    storage_state = _file("storage_state", options.storage_state, remembered, emit)
    device = options.device or remembered.get("device")
    if options.desktop and device:
        raise BadInput("An Electron app has a window of its own. Leave out --device.")
    if origin_of(url) == ALIAS and not options.desktop:
        raise BadInput("This run is of an Electron app. Name it again with --electron.")
    role = config.role
    network = build_network(
        url,
        config,
        role.env_file or env_file if role else env_file,
        insecure=options.insecure or bool(remembered.get("insecure")),
        proxy=options.proxy or remembered.get("proxy"),
        rate=options.rate or remembered.get("rate"),
    )
    if role:
        credentials, storage_state = sign_in_of(role, url, env_file, storage_state)
    else:
        has_other_use = bool(network.http_account or network.header_secrets)
        credentials = options.credentials or load_credentials(
            env_file, os.environ, optional=has_other_use or options.credentials_optional
        )
        if storage_state is None and saved_sign_in(url).is_file():
            storage_state = saved_sign_in(url)
            emit(Notice("Using the sign-in saved by `agent-test login`."))
    if credentials and network.http_account is None:
        network = replace(
            network, http_account=HttpAccount(credentials.username, credentials.password)
        )
    login_url = options.login_url or remembered.get("login_url") or config.login_url
    if role and role.signed_out:
        login_url = None
    return Settings(
        url=url,
        credentials=credentials,
        ask_credentials=options.ask_credentials,
        how_to_stay_out=_how_to_stay_out(config, env_file),
        sign_in_fields=sign_in_fields(config, role.env_file or env_file if role else env_file),
        login_url=_absolute(str(login_url), url) if login_url else None,
        storage_state=storage_state,
        origins=tuple(config.origins),
        allow=tuple(config.allow),
        workers=options.workers or config.workers,
        max_minutes=options.max_minutes,
        headed=options.headed,
        limits=config.limits,
        checks=load_checks(config.checks, emit),
        network=network,
        safe_to_mutate=options.safe_to_mutate,
        source=_source(options.source, remembered),
        parameters=config.parameters,
        device=device,
        desktop=options.desktop,
    )


def sign_in_fields(config: Config, env_file: Path | None) -> tuple[SignInField, ...]:
    """With the values of their variables. One that is not set matters only to a sign-in."""
    names = {each.variable for each in config.sign_in if each.variable}
    values = read_variables(names, env_file, os.environ)
    return tuple(
        replace(each, value=values.get(each.variable, "").strip()) if each.variable else each
        for each in config.sign_in
    )


def _how_to_stay_out(config: Config, env_file: Path | None) -> str:
    if config.role:
        return f"give the role {config.role.name} `signed_out: true`"
    also = ", and start with no --env-file in a new --out" if env_file else ""
    return Settings.how_to_stay_out + also


def without_secrets(url: str) -> str:
    """The URL as it may be stored: without its query, if that holds a token."""
    mask = Masker().text
    return url if mask(url) == url else mask(re.split("[?#]", url)[0])


def _file(
    key: str, given: Path | None, remembered: Mapping[str, Any], emit: Listener
) -> Path | None:
    flag = f"--{key.replace('_', '-')}"
    if given:
        if not given.expanduser().exists():
            raise BadInput(f"{flag}: there is no file {given}.")
        return given.expanduser()
    if not remembered.get(key):
        return None
    path = Path(str(remembered[key]))
    if path.is_file():
        return path
    emit(Notice(f"Going on without {path}, the earlier {flag}, which is gone."))
    return None


def _source(given: Path | None, remembered: Mapping[str, Any]) -> Path | None:
    if given and not given.expanduser().is_dir():
        raise BadInput(f"--source: {given} is not a folder. Give the folder of the app's code.")
    earlier = Path(str(remembered["source"])) if remembered.get("source") else None
    return given or (earlier if earlier and earlier.is_dir() else None)


def _absolute(login_url: str, url: str) -> str:
    try:
        absolute = urljoin(url, login_url)
    except ValueError:
        absolute = ""
    if not absolute.lower().startswith(("http://", "https://")):
        raise BadInput(f"--login-url must be a path or an http(s) URL, not {login_url}.")
    return absolute
