"""Turns --start, --sandbox and --database into a running app, for any command's flow."""

import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import replace

from agent_test.command.base import AskT, Context
from agent_test.command.flags import StartOptions
from agent_test.config.settings import Settings
from agent_test.engine.start.locating import locate_app
from agent_test.model.errors import BadInput
from agent_test.sandbox.launch import DataChoice, launched_app
from agent_test.sandbox.proof import Look, prove_use


def data_choice(options: StartOptions, *, allow_host: bool) -> DataChoice:
    if options.sandbox and options.no_sandbox:
        raise BadInput("Give only one of --sandbox and --no-sandbox.")
    wants_copy = options.sandbox or (False if options.no_sandbox else None)
    return DataChoice(wants_copy, options.database, allow_host)


@contextlib.asynccontextmanager
async def started_if_asked(
    options: StartOptions,
    url: str,
    context: Context[AskT],
    settings: Callable[[], Settings],
    *,
    allow_host: bool,
    look: Look | None = None,
) -> AsyncIterator[Context[AskT]]:
    """For a command that knows its URL. With --sandbox, the app is proved to use the copy."""
    choice = data_choice(options, allow_host=allow_host)
    if not (options.start or options.sandbox):
        if options.database:
            raise BadInput("Here --database names what is to be copied. Add --sandbox.")
        yield context
        return
    location = locate_app(url, url, options.start, context.config)
    async with launched_app(location, choice, context.config, context.emit) as app:
        sandbox = app.sandbox if options.sandbox else None
        if sandbox:
            await prove_use(sandbox, settings(), context.emit, look)
        yield replace(context, config=app.config, sandbox=sandbox)
