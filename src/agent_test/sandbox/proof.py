"""Proves that the app uses the copy, before anything is written that could reach the original."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import replace

from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.errors import Blocked
from agent_test.model.events import Listener, Notice
from agent_test.model.identity import Credentials
from agent_test.model.steps import navigate
from agent_test.sandbox.sandbox import Sandbox

MAX_LINKS = 10
_NOBODY = Credentials("agent-test-nobody@example.com", "Not-a-password-1")

Look = Callable[[Sandbox, Settings], Awaitable[None]]  # gives the app cause to read its database


async def prove_use(
    sandbox: Sandbox, settings: Settings, emit: Listener, look: Look | None = None
) -> None:
    """Raises Blocked. An app with no pool opens its database only for a page that needs it."""
    if sandbox.is_in_use:
        return
    if not await sandbox.check_use():
        settings = replace(settings, copied_origins=(), headed=False)
        await _look_around(sandbox, settings, look or _open_pages)
    if not await sandbox.check_use():
        raise sandbox.not_in_use("Its first pages, and a try to sign in, did not open the copy.")
    if sandbox.copy.database:
        emit(Notice("The app uses the copy."))
    else:
        emit(Notice("Your commands are trusted to put the app on a copy: see `sandbox.database`."))


async def _look_around(sandbox: Sandbox, settings: Settings, look: Look) -> None:
    identity = settings.identity
    # A sign-in is stored, maybe in the original. One that is refused only has the app look.
    if is_stranger := bool(identity.credentials) and not sandbox.was_opened:
        identity = replace(identity, credentials=_NOBODY, setup=None, stays_signed_out=False)
    settings = replace(settings, identity=replace(identity, ask_credentials=None))
    with contextlib.suppress(*[Blocked] * (is_stranger or not identity.can_sign_in)):
        await look(sandbox, settings)


async def _open_pages(sandbox: Sandbox, settings: Settings) -> None:
    async with open_engine(settings, lambda _: None) as engine, engine.tab() as tab:
        links = dict.fromkeys(c.href for c in engine.home.after.controls if c.href)
        for link in [each for each in links if engine.owns(each)][:MAX_LINKS]:
            if await sandbox.check_use():
                return
            await tab.perform(navigate(link))
