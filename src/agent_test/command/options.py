"""Turns flags, the config, the environment and what a run remembers into the engine's settings."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agent_test.checks.custom import load_checks
from agent_test.config.config import Config
from agent_test.config.settings import Settings
from agent_test.engine.identities import build_identity
from agent_test.engine.network import build_network
from agent_test.model.electron import ALIAS, ElectronCommand
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.identity import Credentials
from agent_test.model.network import HttpAccount
from agent_test.model.secrets.masking import Masker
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
    has_other_use = bool(network.http_account or network.header_secrets)
    identity = build_identity(
        url,
        config,
        emit,
        env_file=env_file,
        storage_state=storage_state,
        login_url=options.login_url or str(remembered.get("login_url") or ""),
        credentials=options.credentials,
        credentials_optional=has_other_use or options.credentials_optional,
        ask_credentials=options.ask_credentials,
    )
    if (account := identity.credentials) and network.http_account is None:
        network = replace(network, http_account=HttpAccount(account.username, account.password))
    return Settings(
        url=url,
        identity=identity,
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
