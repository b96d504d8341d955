"""Several accounts of one app: each role of the config has a sign-in and a run of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

from agent_test.config.config import CONFIG_NAME, Config, Role
from agent_test.config.output_folder import ROLES, OutputFolder
from agent_test.engine.identities import role_identity
from agent_test.model.errors import BadInput
from agent_test.model.scope import suggestion
from agent_test.run.folder import earlier_state, is_finished, known_url, start_url
from agent_test.run.options import RunOptions
from agent_test.run.scoping import given_scope


def role_named(name: str, config: Config) -> Role:
    if role := config.roles.get(name.strip().lower()):
        return role
    known = f"The roles are: {', '.join(config.roles)}." if config.roles else ""
    raise BadInput(
        f'--role: there is no role "{name}".{suggestion(name, config.roles)} '
        + (known or f"List them under `roles:` in {CONFIG_NAME}.")
    )


def role_folders(out: Path, config: Config, names: Sequence[str]) -> dict[Role | None, Path]:
    """The roles to run, each with its output folder. With no roles, the run is in `out` itself.

    If `config.role` is set, `out` is that role's folder already.
    """
    roles = [role_named(name, config) for name in names]
    if not (roles or config.roles) or (config.role and not roles):
        return {config.role: out}
    root = out.expanduser().resolve().parent.parent if config.role else out
    return {role: root / ROLES / role.name for role in roles or config.roles.values()}


def options_by_role(
    folders: Mapping[Role | None, Path], options: RunOptions, config: Config, *, by_hand: bool
) -> dict[Role | None, RunOptions]:
    """What a later role lacks is refused now, while the user is there."""
    if options.allow_read and len(folders) > 1:
        raise BadInput("--allow-read is for one role's run. Name it with --role.")
    by_role: dict[Role | None, RunOptions] = {}
    first_url = None
    for role, folder in folders.items():
        if role is None:
            return {None: options}
        base = known_url(options.url, OutputFolder(folder), config) or first_url or role.url
        url = urljoin(start_url(base, OutputFolder(folder), config), role.url or "")
        first_url = first_url or url
        if not by_hand:
            role_identity(role, url, _env_file(options, folder), options.sign_in.storage_state)
        by_role[role] = replace(options, url=url, out=folder)
    unfinished = [role for role, folder in folders.items() if not _has_finished(folder)]
    # `--yes` starts a finished run anew, but not while the run of another role is unfinished.
    return {
        role: replace(each, yes=False) if unfinished and role not in unfinished else each
        for role, each in by_role.items()
    }


def _env_file(options: RunOptions, folder: Path) -> Path | None:
    state = earlier_state(OutputFolder(folder))
    path = options.with_remembered(state.options if state else {}).sign_in.env_file
    return path.expanduser() if path and path.expanduser().is_file() else None


def _has_finished(out: Path) -> bool:
    state = earlier_state(folder := OutputFolder(out))
    return state is not None and is_finished(state, folder)


def with_scope_of(earlier: RunOptions, options: RunOptions) -> RunOptions:
    """A user who chose all routes for one role is not asked again for the next."""
    state = earlier_state(OutputFolder(earlier.out))
    is_new = not OutputFolder(options.out).state.exists() and given_scope(options) is None
    chose_all = state and state.scope and state.scope.is_all
    return replace(options, yes=True) if is_new and chose_all else options
