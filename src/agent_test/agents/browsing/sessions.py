"""The sessions of one engine: granted to jobs, served to the CLI, and ended when idle."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from agent_test.agents.browsing import actions, read_verbs
from agent_test.agents.browsing.client import no_session
from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.browsing.replies import BadArguments, CommandRefused, Reply, ReplyBuilder
from agent_test.agents.browsing.server import SessionServer
from agent_test.agents.browsing.session import Prepare, Session, StepListener
from agent_test.agents.browsing.verbs import ALL_VERBS, verb_help
from agent_test.browser.tab import Tab
from agent_test.engine.engine import Engine
from agent_test.engine.site import Site
from agent_test.model.errors import Blocked

IDLE_SECONDS = 15 * 60.0

Handler = Callable[[Session, list[str]], Awaitable[Reply]]


@dataclass(frozen=True)
class SessionOptions:
    """Extra verbs and hooks for the sessions of one name."""

    verbs: Mapping[str, Handler] = field(default_factory=dict)  # of ALL_VERBS
    new_tab: Callable[[], Awaitable[Tab]] | None = None
    on_grant: Callable[[SessionRecord], None] | None = None
    prepare: Prepare | None = None
    on_step: StepListener | None = None


async def _close(session: Session, words: list[str]) -> Reply:
    if words:
        raise BadArguments
    await session.close()
    return Reply(True, "Closed.")


async def _help(session: Session, words: list[str]) -> Reply:
    return Reply(True, verb_help())


HANDLERS: dict[str, Handler] = {
    "open": actions.open_page,
    "snapshot": read_verbs.snapshot,
    "click": partial(actions.point, "click"),
    "dblclick": partial(actions.point, "dblclick"),
    "rightclick": partial(actions.point, "rightclick"),
    "drag": actions.drag,
    "upload": actions.upload,
    "hover": partial(actions.point, "hover"),
    "fill": actions.fill,
    "select": actions.select,
    "press": actions.press,
    "scroll": actions.scroll,
    "back": partial(actions.by_history, "back"),
    "forward": partial(actions.by_history, "forward"),
    "reload": partial(actions.by_history, "reload"),
    "resize": actions.resize,
    "get": read_verbs.get,
    "is": read_verbs.is_,
    "wait": actions.wait,
    "screenshot": read_verbs.screenshot,
    "errors": read_verbs.errors,
    "close": _close,
    "help": _help,
}


class Sessions:
    """The agents' browser sessions, by name. It runs each session's commands one at a time."""

    def __init__(
        self, site: Site, new_tab: Callable[[], Awaitable[Tab]], password: str | None
    ) -> None:
        self._site = site
        self._new_tab = new_tab
        self._password = password
        self._server = SessionServer(self.run)
        self._live: dict[str, tuple[Session, asyncio.Lock]] = {}
        self._records: dict[str, SessionRecord] = {}
        self._options: dict[str, SessionOptions] = {}

    @contextlib.asynccontextmanager
    async def serving(self, idle_seconds: float = IDLE_SECONDS) -> AsyncIterator["Sessions"]:
        async with self._server.listening():
            reaper = asyncio.create_task(self._end_idle(idle_seconds))
            try:
                yield self
            finally:
                reaper.cancel()
                await asyncio.gather(*map(self.end, list(self._live)))

    def configure(self, name: str, options: SessionOptions) -> None:
        self._options[name] = options

    def grant(self, name: str, screenshots_dir: Path) -> None:
        """Makes the session available. Its tab opens with its first `open`."""
        if name in self._live:
            raise ValueError(f"The session {name} is granted already.")
        self._server.admit(name)
        options = self._options.setdefault(name, SessionOptions())
        new_tab = options.new_tab or self._new_tab
        session = Session(self._site, screenshots_dir.absolute(), self._password, new_tab)
        session.prepare, session.on_step = options.prepare, options.on_step
        self._live[name] = session, asyncio.Lock()
        self._records[name] = session.record
        if options.on_grant:
            options.on_grant(session.record)

    def record(self, name: str) -> SessionRecord:
        """Returns a session's live record, even after it ended. KeyError if never granted."""
        return self._records[name]

    async def end(self, name: str) -> None:
        if live := self._live.pop(name, None):
            self._server.dismiss(name)
            await live[0].close()

    async def run(self, name: str, argv: Sequence[str]) -> Reply:
        """Runs one browser command.

        `argv` starts with the verb. Whatever goes wrong is a reply, never an exception.
        """
        if name not in self._live:
            return Reply(False, no_session(name))
        session, lock = self._live[name]
        async with lock:
            if name not in self._live:
                return Reply(False, no_session(name))
            session.record.commands += 1
            session.record.last_used = time.monotonic()
            try:
                return await self._answer(session, self._options[name], list(argv))
            finally:
                session.record.last_used = time.monotonic()
                if name not in self._live:  # it ended while its tab was opening
                    await session.close()

    async def _answer(self, session: Session, options: SessionOptions, argv: list[str]) -> Reply:
        verb = argv[0] if argv else ""
        handlers = {**HANDLERS, **options.verbs}
        if verb not in handlers:
            listing = verb_help(options.verbs)
            return Reply(False, f"There is no such verb. These are all:\n{listing}")
        builder = ReplyBuilder(self._site.masker)
        try:
            if verb == "open":
                await session.open()
            return await handlers[verb](session, argv[1:])
        except BadArguments:
            usage, summary = ALL_VERBS[verb]
            builder.add(f"Usage: {usage}. {summary}")
        except CommandRefused as refusal:
            builder.quote_some(str(refusal), refusal.quoted, 60, 160)
            if not refusal.quoted:
                builder.add(str(refusal))
        except Blocked as error:
            session.record.blocked = self._site.masker.text(str(error))
            builder.quote_some(
                "The app is out of reach. Submit what you have.", [str(error)], 1, 600
            )
        except Exception as error:  # a page can freeze, close itself or break our scripts
            await session.close()
            cause = f"{type(error).__name__}: {error}"
            builder.quote_some(
                "The tab failed and was closed. Use `open URL` to go on.", [cause], 1
            )
        return builder.build(ok=False)

    async def _end_idle(self, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds / 10)
            for name, (session, lock) in list(self._live.items()):
                # A job may wait long for its agent, and holds no tab until then.
                began = session.record.commands > 0
                idle = time.monotonic() - session.record.last_used > seconds
                if began and idle and not lock.locked():
                    await self.end(name)


def open_sessions(
    engine: Engine, idle_seconds: float = IDLE_SECONDS
) -> contextlib.AbstractAsyncContextManager[Sessions]:
    """Starts the agents' browser, which serves `agent-test browser` until the context ends."""
    password = engine.settings.identity.password
    return Sessions(engine.site, engine.new_tab, password).serving(idle_seconds)
