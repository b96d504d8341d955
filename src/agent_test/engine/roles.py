"""Several accounts of one app: each role of the config has a sign-in and a folder of its own."""

import os
from collections.abc import Sequence
from pathlib import Path

from agent_test.config.config import CONFIG_NAME, Config, Role
from agent_test.config.credentials import PASSWORD, USERNAME, load_credentials, variable_of
from agent_test.config.settings import ROLES, Credentials
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.model.errors import BadInput
from agent_test.model.scope import suggestion


def role_named(name: str, config: Config) -> Role:
    if role := config.roles.get(name.strip().lower()):
        return role
    known = f"The roles are: {', '.join(config.roles)}." if config.roles else ""
    raise BadInput(
        f'--role: there is no role "{name}".{suggestion(name, config.roles)} '
        + (known or f"List them under `roles:` in {CONFIG_NAME}.")
    )


def role_folders(out: Path, config: Config, names: Sequence[str]) -> list[Path]:
    """Where a command with this `--out` works: in `out` itself, unless the config has roles."""
    roles = [role_named(name, config) for name in names]
    if config.for_folder(out).role:
        if not roles:
            return [out]
        out = out.resolve().parent.parent
    chosen = dict.fromkeys(role.name for role in roles or config.roles.values())
    return [out / ROLES / name for name in chosen] or [out]


def sign_in_of(
    role: Role, url: str, env_file: Path | None, storage_state: Path | None
) -> tuple[Credentials | None, Path | None]:
    """Never the plain variables of the environment, or two roles might be one account."""
    if role.signed_out:
        return None, None
    if storage_state:
        raise BadInput(f"With roles, name a saved sign-in under roles.{role.name}.storage_state.")
    for path in filter(None, (role.env_file, role.storage_state)):
        if not path.is_file():
            raise BadInput(f"The role {role.name} names {path}, and there is no such file.")
    saved = saved_sign_in(url, role.name)
    storage_state = role.storage_state or (saved if saved.is_file() else None)
    credentials = load_credentials(role.env_file or env_file, os.environ, role.name, optional=True)
    if credentials is None and role.env_file:
        credentials = load_credentials(role.env_file, {})
    if not (credentials or storage_state):
        raise BadInput(
            f"The role {role.name} has no sign-in. Set {variable_of(USERNAME, role.name)} and "
            f"{variable_of(PASSWORD, role.name)}, run `agent-test login {url} --role {role.name}`, "
            "or give it `signed_out: true`."
        )
    return credentials, storage_state
