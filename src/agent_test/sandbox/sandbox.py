"""An app that runs on a copy of its data: whether it really does, and putting the copy back."""

import asyncio
import re
from collections.abc import Collection, Hashable

from agent_test.engine.start.process import AppProcess
from agent_test.model.errors import Blocked
from agent_test.model.tables import Columns, Row, Tables, changed_between
from agent_test.sandbox.copies import Copy
from agent_test.sandbox.databases.base import session_tables

_OF_FILES = re.compile(
    r"(?<![a-z])(files?|filename|filepath|attachments?|uploads?|blobs?|images?|photos?|pictures?"
    r"|avatars?|media|documents?)(?![a-z])"
)


class Sandbox:
    """The copy, and the instance of the app that was started on it."""

    def __init__(self, copy: Copy, app: AppProcess, *, is_required: bool) -> None:
        self.copy, self._app = copy, app
        self.is_required = is_required  # by --sandbox; or else the run may do without it
        self.was_opened = False  # by the start command, which may have been only its migrations
        self.is_in_use = False  # by the app itself
        self.is_disproved = False  # the user's commands were trusted, and have failed a test
        self._columns: Columns = {}
        self._known: Tables | None = None  # what `reset` goes back to
        self._last_read: tuple[Hashable, Tables] | None = None

    async def watch_for_the_app(self) -> None:
        """Call it once the app answers."""
        if database := self.copy.database:
            self.was_opened = await database.ask("read", database.was_visited)
            await database.ask("read", database.expect_visit)

    async def check_use(self) -> bool:
        """Whether the app has used the copy since it first answered, and holds no original."""
        database, original = self.copy.database, self.copy.original
        theirs = self._app.processes()
        if original is not None and await original.ask("read", original.is_open_in, theirs):
            self.is_in_use = False
            if self.is_required:
                raise self.not_in_use("It has the original open.")
        elif not self.is_in_use:
            self.is_in_use = database is None or await database.ask("read", database.was_visited)
        return self.is_in_use and not self.is_disproved

    def not_in_use(self, evidence: str) -> Blocked:
        told = ", ".join(self.copy.variables)
        return self._app.error_with_output(
            f"The app does not use the copy of its database, so no write is tried. {evidence} "
            f"The start command is told of the copy in {told}. Have the app take its database "
            "from one of them. If its .env outranks them, have it read $AGENT_TEST_SANDBOX/.env "
            "in that file's place. Or give your own commands under `sandbox:` in the config."
        )

    @property
    def may_name_files(self) -> bool:
        """Whether to delete a record of the copy may remove a file, of which there is no copy."""
        names = (
            each.rpartition(" ")[0] or each
            for t, its in self._columns.items()
            for each in (t, *its)
        )
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(names)).lower()
        return self.copy.original is not None and _OF_FILES.search(words) is not None

    async def tables(self) -> Tables | None:
        """Without those of sessions. None if the user's commands do not say where the copy is."""
        if (database := self.copy.database) is None:
            return None

        def read() -> Tables:
            activity = database.activity()
            if self._last_read is None or self._last_read[0] != activity:
                columns = database.columns()
                names = columns.keys() - session_tables(columns)
                self._last_read = activity, {each: database.checksum(each) for each in names}
            return self._last_read[1]

        return await database.ask("read", read)

    async def rows_holding(self, text: str, tables: Collection[str]) -> dict[str, list[Row]]:
        database = self.copy.database
        return await database.ask("read", database.rows_holding, text, tables) if database else {}

    async def remember(self, *, anew: bool = False) -> None:
        """From now on, `reset` goes back to the data as it is. Only `anew` changes that later."""
        if self._known is not None and not anew:
            return
        self._last_read = None
        if database := self.copy.database:
            if not self.copy.reset:
                await database.ask("copied", database.remember, self.copy.folder)
            self._columns = await database.ask("read", database.columns)
        self._known = await self.tables() or {}

    async def reset(self) -> bool:
        """Returns whether the sign-ins may be gone too."""
        await self.remember()
        copy, database, now = self.copy, self.copy.database, await self.tables()
        changed = changed_between(self._known or {}, now or {})
        is_reshaped = database and await database.ask("read", database.columns) != self._columns
        if database and not (changed or is_reshaped or copy.reset):
            return False
        # An app remembers its schema, so after a change to that it has to start anew.
        if restarts := bool(copy.needs_restart or is_reshaped):
            await asyncio.to_thread(self._app.stop)
        if copy.reset or is_reshaped:
            if database:
                database.close()
            await (copy.reset or copy.renew)()
            self._known = None
        elif database:
            await database.ask("reset", database.restore, changed)
        if restarts:
            await self._app.start()
        self._last_read = None
        await self.remember()
        return restarts or copy.reset is not None
