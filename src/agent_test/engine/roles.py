"""Several accounts of one app: each role of the config has a sign-in and a folder of its own."""

from collections.abc import Sequence
from pathlib import Path

from agent_test.config.config import CONFIG_NAME, Config, Role
from agent_test.config.settings import ROLES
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
