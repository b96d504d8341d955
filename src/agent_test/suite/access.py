"""Turns a target into the engine's `Settings`, and its `auth:` into an `Identity`."""

import os
from dataclasses import replace
from urllib.parse import urljoin

from agent_test.browser.network.storage import Storage
from agent_test.config.config import Config
from agent_test.config.credentials import (
    PASSWORD,
    TOTP_SECRET,
    USERNAME,
    load_credentials,
    read_variables,
)
from agent_test.config.settings import Settings
from agent_test.engine import permitted_hosts
from agent_test.engine.identities import sign_in_fields
from agent_test.engine.network import build_network
from agent_test.model.errors import BadInput
from agent_test.model.identity import (
    ApiSignIn,
    CommandSignIn,
    Credentials,
    CredentialVariables,
    Identity,
    ManualSignIn,
)
from agent_test.model.secrets.masking import Masker
from agent_test.suite.targets.model import Auth, Target, guardrail_verbs_of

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
        identity=Identity(fields=sign_in_fields(config, None)),
        allow=tuple(config.allow),
        guardrail_verbs=guardrail_verbs_of(target),
        workers=config.workers,
        limits=config.limits,
        secrets=config.secrets,
        network=build_network(url, config, None, insecure=False, proxy=None),
    )


def with_usual_auth(target: Target) -> Target:
    """A bare URL has no file to name a strategy, so it signs in as `agent-test run` would."""
    if target.path is None and os.environ.get(USERNAME):
        return target.model_copy(
            update={"auth": target.auth.model_copy(update={"strategy": "form"})}
        )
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


def identity_of(target: Target, config: Config, url: str, *, by_hand: bool) -> Identity:
    """Raises BadInput if the strategy lacks something. `by_hand` renews a sign-in to reuse."""
    auth, state = target.auth, target.auth.store_state
    login_url = urljoin(url, config.login_url) if config.login_url else None
    variables = CredentialVariables(*variables_of(auth)[:3])
    identity = Identity(fields=sign_in_fields(config, None), variables=variables)
    if auth.strategy == "none":
        return identity
    if auth.strategy == "form":  # always afresh: nothing tells that a saved sign-in has expired
        if target.path:
            hint = f"set auth.strategy to none in {target.path}"
            identity = replace(identity, opt_out_hint=hint)
        return replace(identity, credentials=credentials_of(target), login_url=login_url)
    identity = replace(identity, storage_state=state)
    if auth.strategy == "external":
        return replace(identity, setup=_command_of(target))
    if auth.strategy == "api":
        if not login_url:
            raise BadInput(
                f"{target.name} signs in by API. Give the endpoint as login_url in "
                "testagent.config.yaml."
            )
        return replace(identity, setup=ApiSignIn(login_url, credentials_of(target)))
    if by_hand:
        return replace(identity, setup=ManualSignIn())
    if not state.is_file():
        raise BadInput(
            f"{target.name} reuses the sign-in in {state}, and there is none. Sign in by hand "
            f"with `agent-test suite explore {target.name} --refresh-auth`."
        )
    return identity


def masker_for(target: Target, settings: Settings) -> Masker:
    secrets = [os.environ.get(name, "") for name in variables_of(target.auth)[1:]]
    state = settings.identity.storage_state
    saved = Storage.read(state).secrets() if state else []
    secrets += [each.value for each in settings.identity.fields if each.is_secret]
    return Masker([*secrets, *saved, *settings.network.secrets()])


def _values(target: Target, names: tuple[str, ...]) -> dict[str, str]:
    values = read_variables(names, None, os.environ)
    if missing := [name for name in names if name not in values]:
        raise BadInput(
            f"{target.name} signs in with {' and '.join(missing)}, which the environment does not "
            "hold. Set it there: credentials are read from nowhere else."
        )
    return values


def _command_of(target: Target) -> CommandSignIn:
    auth = target.auth
    assert auth.command is not None
    values = tuple(_values(target, auth.credentials_env).values())
    folder = auth.cwd or target.root
    if not folder.is_dir():
        raise BadInput(f"{target.path}: auth.cwd names {folder}, which is not a folder.")
    return CommandSignIn(auth.command, folder, target.name, secrets=values[1:] or values)
