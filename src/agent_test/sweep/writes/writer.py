"""The browser of `--safe-to-mutate`, whose gate can be opened, and its log."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from agent_test.browser.tab import Tab
from agent_test.config.files import now
from agent_test.config.output_folder import OutputFolder
from agent_test.config.write_log import LoggedWrite, log_write
from agent_test.engine.engine import Engine
from agent_test.model.traffic import Request, SentWrite
from agent_test.policy import off_limits
from agent_test.policy.gate import WriteGate
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sweep.evidence import RouteScreenshots
from agent_test.sweep.writes.write_tab import WriteTab


@dataclass(frozen=True)
class Writer:
    """A browser whose gate can be opened, and the log of all that passes it."""

    engine: Engine
    gate: WriteGate
    new_tab: Callable[[], Awaitable[Tab]]
    folder: OutputFolder
    sandbox: Sandbox | None = None

    def log(self, by: str, route: str, control: str, write: SentWrite) -> None:
        sent = write.model_dump(include={"method", "url", "operation"})
        written = LoggedWrite(at=now(), by=by, route=route, control=control, **sent)
        log_write(self.folder, self.engine.masker.record(written))

    @contextlib.asynccontextmanager
    async def tab(
        self, by: str, route: str, label: str, screenshots: RouteScreenshots | None
    ) -> AsyncIterator[WriteTab]:
        tab = await self.new_tab()
        try:
            log = partial(self.log, by, route, label)
            site, username = self.engine.site, self.engine.username
            write_tab = WriteTab(
                tab, site, self.gate, log, route, label, screenshots, username, self.new_tab
            )
            write_tab.sandbox = self.sandbox
            yield write_tab
        finally:
            await tab.close()


@contextlib.asynccontextmanager
async def open_writer(
    engine: Engine, folder: OutputFolder, sandbox: Sandbox | None = None
) -> AsyncIterator[Writer]:
    def objection(request: Request, operation: str | None) -> str | None:
        if not engine.owns(request.url):
            return "it writes to another site"
        return off_limits.why_not_request(
            request, operation, engine.username, priced=gate.is_priced
        )

    gate = WriteGate(engine.check_write_host, objection)
    async with engine.own_browser(gate, None) as new_tab:
        yield Writer(engine, gate, new_tab, folder, sandbox)
