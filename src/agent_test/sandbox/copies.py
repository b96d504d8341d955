"""A copy of the app's data for one run: of its database, or by the user's own commands."""

import contextlib
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from agent_test.config.config import SandboxSection
from agent_test.config.files import write_text
from agent_test.engine.user_commands import run_command
from agent_test.model.errors import Blocked
from agent_test.model.events import Listener, Notice
from agent_test.sandbox.databases.base import Database
from agent_test.sandbox.databases.opening import database_at
from agent_test.sandbox.names import abandoned_folders, new_name, private_folder
from agent_test.sandbox.variables import (
    FOLDER_VARIABLE,
    NAME_VARIABLE,
    URL_VARIABLE,
    env_file_with,
    named_database,
    variables_for,
)

_PROJECT = ".project"  # in a run's folder: whose commands have to destroy the copy


@dataclass(frozen=True)
class Copy:
    """The copy, and all that the app must be told of it."""

    folder: Path
    variables: Mapping[str, str] = field(repr=False)
    database: Database | None  # None: the user's commands do not say where it is
    renew: Callable[[], Awaitable[None]]  # makes it again, while the app is stopped
    original: Database | None = None
    reset: Callable[[], Awaitable[None]] | None = None  # the user's command
    needs_restart: bool = False  # for each reset


@contextlib.asynccontextmanager
async def copy_of_database(
    original: Database, project: Path, variables: Mapping[str, str], emit: Listener
) -> AsyncIterator[Copy]:
    async def drop() -> None:
        original.close()  # the server may have done so long ago
        await original.ask("rid of its copy", original.drop_copy, folder.name)

    async def renew() -> None:
        database.close()
        await drop()
        shutil.rmtree(folder / "database", ignore_errors=True)
        await original.ask("copied", original.copy_into, folder)

    await _remove_abandoned(None, project, emit)
    with private_folder(new_name()) as folder, contextlib.closing(original):
        try:
            address = await original.ask("copied", original.copy_into, folder)
        except BaseException:
            with contextlib.suppress(Blocked):  # the first error says more
                await drop()
            raise
        try:
            with contextlib.closing(database := database_at(address)):
                told = variables_for(address, original.address, project, variables)
                write_text(folder / ".env", env_file_with(told, project))
                yield Copy(folder, told | {FOLDER_VARIABLE: str(folder)}, database, renew, original)
        finally:
            await _or_later(drop(), emit)


@contextlib.asynccontextmanager
async def copy_by_commands(
    commands: SandboxSection, project: Path, variables: Mapping[str, str], emit: Listener
) -> AsyncIterator[Copy]:
    async def renew() -> None:
        if database:
            database.close()
        await run("destroy")
        for each in folder.iterdir():
            if each.name != _PROJECT:
                shutil.rmtree(each) if each.is_dir() and not each.is_symlink() else each.unlink()
        await run("create")

    await _remove_abandoned(commands, project, emit)
    with private_folder(new_name()) as folder:
        run, database = partial(_run, commands, project, folder), None
        write_text(folder / _PROJECT, str(project))
        try:
            await run("create")
            told = {FOLDER_VARIABLE: str(folder)}
            if commands.database:
                source = "sandbox.database"
                address = named_database(commands.database, source, project, {**variables, **told})
                database = database_at(address)
                told |= {URL_VARIABLE: address.url, NAME_VARIABLE: address.name}
            copy = Copy(folder, told, database, renew, needs_restart=commands.restart)
            yield replace(copy, reset=partial(run, "reset")) if commands.reset else copy
        finally:
            if database:
                database.close()
            await _or_later(run("destroy"), emit)


async def _run(commands: SandboxSection, project: Path, folder: Path, which: str) -> None:
    if command := getattr(commands, which):
        outcome = await run_command(command, project, {FOLDER_VARIABLE: str(folder)}, ())
        if outcome.fault:
            raise outcome.as_error(f"The sandbox's `{which}` command {outcome.fault}.")


async def _or_later(removal: Awaitable[None], emit: Listener) -> None:
    """A copy that cannot be removed does not cost the run its result."""
    try:
        await removal
    except Blocked as error:
        emit(Notice(f"The copy is left. {error}"))


async def _remove_abandoned(commands: SandboxSection | None, project: Path, emit: Listener) -> None:
    """Those on a server are dropped by the next run that makes a copy there."""
    for folder in abandoned_folders():
        if (owner := folder / _PROJECT).exists():
            if not commands or owner.read_text(encoding="utf-8") != str(project):
                continue
            await _or_later(_run(commands, project, folder, "destroy"), emit)
        shutil.rmtree(folder, ignore_errors=True)
