"""Opens a run's app, and keeps the record of what becomes of its database meanwhile."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path

from agent_test.command.starting import data_choice
from agent_test.config.config import Config
from agent_test.config.settings import Settings
from agent_test.engine.engine import Engine, open_engine
from agent_test.model.events import Listener, Notice
from agent_test.model.tables import DataRecord
from agent_test.run.options import RunOptions
from agent_test.run.state.store import FileRunStore
from agent_test.sandbox.addresses import DatabaseAddress
from agent_test.sandbox.databases.opening import database_at
from agent_test.sandbox.proof import prove_use
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sandbox.table_watch import TableWatch


def database_to_watch(options: RunOptions, config: Config) -> DatabaseAddress | None:
    """The one that the user has named, in a read-only run. Raises BadInput."""
    choice = data_choice(options.app, allow_host=options.allow_host)
    if options.safe_to_mutate or (address := choice.address(config, Path.cwd())) is None:
        return None
    choice.check_host(address, config, writes=False)
    database_at(address)  # which says if the driver is missing
    return address


def stored_record(run_store: FileRunStore) -> DataRecord | None:
    try:
        return DataRecord.model_validate(run_store.state.data)
    except ValueError:  # there is none, or it is damaged
        return None


@contextlib.asynccontextmanager
async def open_with_data(
    settings: Settings,
    run_store: FileRunStore,
    sandbox: Sandbox | None,
    to_watch: DatabaseAddress | None,
    emit: Listener,
) -> AsyncIterator[Engine]:
    """With --sandbox, raises Blocked unless the app uses the copy."""
    if sandbox and sandbox.is_required:
        await prove_use(sandbox, settings, emit)
    earlier, state = stored_record(run_store), run_store.state
    is_first = not (earlier or run_store.results())
    watched = earlier if earlier and earlier.mode == "watched" else DataRecord(mode="watched")
    if earlier:  # until this part has ended, nothing is known of it
        state.data["is_whole"] = False
    record = watch = None
    try:
        async with contextlib.AsyncExitStack() as stack:
            if to_watch and not (sandbox and await sandbox.check_use()):
                database = stack.enter_context(contextlib.closing(database_at(to_watch)))
                await (watch := TableWatch(database, watched)).begin()
                settings = replace(settings, secrets=(*settings.secrets, to_watch.password))
            engine = await stack.enter_async_context(open_engine(settings, emit))
            if watch and not (sandbox and await sandbox.check_use()):
                # With one tab at work, it is plain which request has changed a table.
                engine.settings = replace(engine.settings, workers=settings.workers or 1)
                await stack.enter_async_context(watch.watching(engine))
            yield engine
    finally:
        if sandbox and await sandbox.check_use():
            record = DataRecord(mode="copy")
        elif sandbox:
            emit(Notice("The app did not use the copy of its database, but its own."))
        record = watched if watch and watch.has_ended else record
        if record:
            was_so = earlier is not None and earlier.is_whole and earlier.mode == record.mode
            state.data = record.model_dump() | {"is_whole": is_first or was_so}
