"""Builds the `Identity` of a command from its flags, the config and the environment."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

from agent_test.config.config import Config, Role
from agent_test.config.credentials import (
    load_credentials,
    read_variables,
)
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.identity import Credentials, CredentialVariables, Identity
from agent_test.model.sign_in_fields import SignInField


def build_identity(
    url: str,
    config: Config,
    emit: Listener,
    *,
    env_file: Path | None = None,
    storage_state: Path | None = None,
    login_url: str | None = None,
    credentials: Credentials | None = None,
    credentials_optional: bool = False,
    ask_credentials: Callable[[], Credentials | None] | None = None,
) -> Identity:
    """The identity of `config.role`, or else the one that the flags and the environment give.

    An `env_file` must hold credentials, unless `credentials_optional`.
    """
    login_url = login_url or (config.role and config.role.login_url) or config.login_url
    if role := config.role:
        identity = role_identity(role, url, env_file, storage_state)
        env_file = role.env_file or env_file
        login_url = None if role.signed_out else login_url
    else:
        credentials = credentials or load_credentials(
            env_file, os.environ, optional=credentials_optional
        )
        if storage_state is None and saved_sign_in(url).is_file():
            storage_state = saved_sign_in(url)
            emit(Notice("Using the sign-in saved by `agent-test login`."))
        also = ", and start with no --env-file in a new --out" if env_file else ""
        identity = Identity(credentials, storage_state, opt_out_hint=Identity.opt_out_hint + also)
    return replace(
        identity,
        fields=sign_in_fields(config, env_file),
        login_url=_absolute(login_url, url) if login_url else None,
        ask_credentials=ask_credentials,
    )


def role_identity(
    role: Role, url: str, env_file: Path | None, storage_state: Path | None
) -> Identity:
    """Raises BadInput if the role has no way to sign in.

    The plain variables of the environment are never used, or two roles might be one account.
    """
    hint = f"give the role {role.name} `signed_out: true`"
    if role.signed_out:
        return Identity(opt_out_hint=hint)
    if storage_state:
        raise BadInput(f"With roles, name a saved sign-in under roles.{role.name}.storage_state.")
    for path in filter(None, (role.env_file, role.storage_state)):
        if not path.is_file():
            raise BadInput(f"The role {role.name} names {path}, and there is no such file.")
    saved = saved_sign_in(url, role.name)
    storage_state = role.storage_state or (saved if saved.is_file() else None)
    credentials = load_credentials(role.env_file or env_file, os.environ, role.name, optional=True)
    variables = CredentialVariables.of_role(role.name)
    if credentials is None and role.env_file:
        credentials, variables = load_credentials(role.env_file, {}), CredentialVariables()
    if not (credentials or storage_state):
        raise BadInput(
            f"The role {role.name} has no sign-in. Set {variables.required}, run "
            f"`agent-test login {url} --role {role.name}`, or give it `signed_out: true`."
        )
    return Identity(credentials, storage_state, variables=variables, opt_out_hint=hint)


def sign_in_fields(config: Config, env_file: Path | None) -> tuple[SignInField, ...]:
    """The config's `sign_in.fields`, with the values of their variables.

    A variable that is not set is an error only once a form asks for its field.
    """
    names = {each.variable for each in config.sign_in if each.variable}
    values = read_variables(names, env_file, os.environ)
    return tuple(
        replace(each, value=values.get(each.variable, "").strip()) if each.variable else each
        for each in config.sign_in
    )


def _absolute(login_url: str, url: str) -> str:
    try:
        absolute = urljoin(url, login_url)
    except ValueError:
        absolute = ""
    if not absolute.lower().startswith(("http://", "https://")):
        raise BadInput(f"--login-url must be a path or an http(s) URL, not {login_url}.")
    return absolute
