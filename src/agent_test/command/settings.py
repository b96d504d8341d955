"""Turns the shared groups of flags, the config and the environment into the engine's settings."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from agent_test.checks.custom import load_checks
from agent_test.command.base import Context
from agent_test.command.flags import BrowserOptions, NetworkOptions, SignInOptions
from agent_test.config.settings import Settings
from agent_test.engine.identities import build_identity
from agent_test.engine.network import build_network
from agent_test.model.electron import ALIAS, parse_electron_command
from agent_test.model.errors import BadInput
from agent_test.model.network import HttpAccount
from agent_test.model.urls import origin_of


class AppOptions(Protocol):
    """The options of any command that opens an app."""

    @property
    def sign_in(self) -> SignInOptions: ...

    @property
    def network(self) -> NetworkOptions: ...

    @property
    def browser(self) -> BrowserOptions: ...


def build_settings(
    url: str,
    options: AppOptions,
    context: Context[Any],
    *,
    workers: int | None = None,
    rate: float | None = None,
    source: Path | None = None,
    credentials_optional: bool = False,
) -> Settings:
    """With `credentials_optional`, the env file may hold other variables only."""
    config, browser = context.config, options.browser
    env_file = existing_file("--env-file", options.sign_in.env_file)
    storage_state = existing_file("--storage-state", options.sign_in.storage_state)
    if source and not source.expanduser().is_dir():
        raise BadInput(f"--source: {source} is not a folder. Give the folder of the app's code.")
    if browser.electron and browser.device:
        raise BadInput("An Electron app has a window of its own. Leave out --device.")
    if origin_of(url) == ALIAS and not browser.electron:
        raise BadInput("This run is of an Electron app. Name it again with --electron.")
    network = build_network(
        url,
        config,
        (config.role and config.role.env_file) or env_file,
        insecure=options.network.insecure,
        proxy=options.network.proxy,
        rate=rate,
    )
    has_other_use = bool(network.http_account or network.header_secrets)
    identity = build_identity(
        url,
        config,
        context.emit,
        env_file=env_file,
        storage_state=storage_state,
        login_url=options.sign_in.login_url,
        credentials=context.credentials,
        credentials_optional=has_other_use or credentials_optional,
        ask_credentials=context.ask_credentials,
    )
    if (account := identity.credentials) and network.http_account is None:
        network = replace(network, http_account=HttpAccount(account.username, account.password))
    return Settings(
        url=url,
        identity=identity,
        origins=tuple(config.origins),
        allow=tuple(config.allow),
        workers=workers or config.workers,
        patterns=config.patterns,
        priorities=tuple(config.priorities),
        headed=browser.headed,
        limits=config.limits,
        checks=load_checks(config.checks, context.emit),
        network=network,
        secrets=config.secrets,
        source=source,
        parameters=config.parameters,
        device=browser.device,
        desktop=parse_electron_command(browser.electron) if browser.electron else None,
    )


def existing_file(flag: str, given: Path | None) -> Path | None:
    if given and not given.expanduser().exists():
        raise BadInput(f"{flag}: there is no file {given}.")
    return given and given.expanduser()
