"""Starts the app, on a copy of its data if that is asked for or can be had."""

import contextlib
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from pathlib import Path

from agent_test.config.config import Config
from agent_test.engine import permitted_hosts
from agent_test.engine.start.locating import AppLocation
from agent_test.engine.start.process import StartCommand, started_app
from agent_test.engine.start.reachable import listens
from agent_test.model.errors import AgentTestError, BadInput, Blocked
from agent_test.model.events import Listener, Notice
from agent_test.model.urls import host_of, is_local, origin_of
from agent_test.sandbox.addresses import DatabaseAddress
from agent_test.sandbox.copies import Copy, copy_by_commands, copy_of_database
from agent_test.sandbox.databases.opening import database_at
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sandbox.variables import find_database, named_database, project_variables

UNASKED_MEGABYTES = 1000  # a larger database is copied only with --sandbox

_STARTS_CONTAINERS = re.compile(r"\b(docker|podman)(-compose)?\s")
_NOT_COPIED = (
    "What the copy does not hold is real: mail, payments, uploaded files, other databases and "
    "other services. Payments and changes to passwords are still never tried."
)


@dataclass(frozen=True)
class DataChoice:
    """What the user has said about the app's data."""

    wants_copy: bool | None  # None: where one can be made
    database: str | None
    allow_host: bool = False

    def address(self, config: Config, project: Path) -> DatabaseAddress | None:
        """Of the database that a flag or the config names. Raises BadInput."""
        if not (given := self.database or config.database):
            return None
        if self.database:
            return named_database(given, "--database", Path.cwd(), project_variables(project))
        folder = config.path.parent if config.path else project
        return named_database(given, "database", folder, project_variables(folder))

    def check_host(self, address: DatabaseAddress, config: Config, *, writes: bool) -> None:
        """Its port says nothing, as every database server has one of its own."""
        host = f"[{address.server}]" if ":" in address.server else address.server
        rule = permitted_hosts.for_writing if writes else permitted_hosts.for_reading
        try:
            rule(config, self.allow_host)(f"http://{host}")
        except BadInput as refusal:
            raise BadInput(f"The database's host: {refusal}") from None


@dataclass(frozen=True)
class LaunchedApp:
    """An app that answers, whether we have started it or not."""

    url: str | None  # to give the run
    config: Config  # with what must be known of the copy
    sandbox: Sandbox | None = None


@contextlib.asynccontextmanager
async def launched_app(
    location: AppLocation, choice: DataChoice, config: Config, emit: Listener
) -> AsyncIterator[LaunchedApp]:
    """Within the block, the app runs. Raises BadInput or Blocked."""
    start, url, is_required = location.start, location.url, bool(choice.wants_copy)
    if start and url and listens(url):
        if is_required:
            raise Blocked(
                f"{url} answers already, and --sandbox uses only an instance that it has started. "
                "Stop that one, or give the URL and the start command another port."
            )
        emit(Notice(f"{url} answers already, so nothing is started."))
        start = None
    if start is None:
        if is_required:
            raise BadInput("--sandbox starts the app on the copy. Say how, with --start COMMAND.")
        yield LaunchedApp(location.given, config)
        return
    still_down = [o for o in config.origins if is_local(host_of(o)) and not listens(o)]
    async with contextlib.AsyncExitStack() as stack:
        copy = await _copy_if_possible(stack, start, choice, config, emit)
        if copy and (database := copy.database):
            await database.ask("read", database.expect_visit)
            config = config.model_copy(update={"secrets": (database.address.password,)})
        variables = {**start.variables, **(copy.variables if copy else {})}
        start = replace(start, variables=variables, secrets=config.secrets)
        app = await stack.enter_async_context(started_app(start, url, emit))
        sandbox = Sandbox(copy, app, is_required=is_required) if copy else None
        if sandbox:
            await sandbox.watch_for_the_app()
        if is_required:
            config = config.model_copy(update={"copied_origins": (origin_of(app.url), *still_down)})
        yield LaunchedApp(location.given if url else app.url, config, sandbox)


async def _copy_if_possible(
    stack: contextlib.AsyncExitStack,
    start: StartCommand,
    choice: DataChoice,
    config: Config,
    emit: Listener,
) -> Copy | None:
    if choice.wants_copy is False:
        return None
    if config.sandbox:
        folder = config.path.parent if config.path else start.folder
        emit(Notice("Making a copy of the data with your `create` command."))
        making = copy_by_commands(config.sandbox, folder, project_variables(folder), emit)
        copy: Copy | None = await stack.enter_async_context(making)
    else:
        named = choice.address(config, start.folder)
        try:
            copy = await _copy(stack, named, start, choice, config, emit)
        except AgentTestError as error:
            if choice.wants_copy:
                raise
            emit(Notice(f"The app runs on its own database, as no copy can be made. {error}"))
            return None
    if choice.wants_copy:
        emit(Notice(_NOT_COPIED))
    return copy


async def _copy(
    stack: contextlib.AsyncExitStack,
    named: DatabaseAddress | None,
    start: StartCommand,
    choice: DataChoice,
    config: Config,
    emit: Listener,
) -> Copy | None:
    variables = project_variables(project := start.folder)
    if (address := named or find_database(project, variables)) is None:
        if choice.wants_copy:
            raise BadInput(
                "--sandbox found no DATABASE_URL or DB_* variables, in the environment or in "
                f"{project / '.env'}. Give its URL or its SQLite file with --database, or your "
                "own commands under `sandbox:` in the config. docs/recipes.md has Django and Rails."
            )
        return None
    if _STARTS_CONTAINERS.search(start.command):
        raise BadInput(
            "Containers would outlive the copy, and may not reach it. Give your own commands "
            "under `sandbox:` in the config."
        )
    choice.check_host(address, config, writes=True)
    if not (choice.wants_copy or is_local(address.server)):
        raise BadInput(f"{address.server} is another machine, where only --sandbox makes one.")
    original = stack.enter_context(contextlib.closing(database_at(address)))
    if not choice.wants_copy and await original.ask("read", original.megabytes) > UNASKED_MEGABYTES:
        raise BadInput(f"It is over {UNASKED_MEGABYTES} MB, which only --sandbox copies.")
    emit(Notice(f"Copying the database {address}."))
    return await stack.enter_async_context(copy_of_database(original, project, variables, emit))
