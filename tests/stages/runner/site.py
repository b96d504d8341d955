"""Serves a case's test data as a web app, and takes pictures of it."""

import contextlib
import threading
from collections.abc import AsyncIterator, Iterator, Mapping
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from agent_test.browser.guarded import open_launcher
from agent_test.browser.launch.finder import ensure_browser
from agent_test.browser.tab import Tab
from agent_test.config.settings import Limits
from agent_test.model.errors import Blocked
from agent_test.model.steps import navigate
from agent_test.policy import Policy

# A busy machine must not make a sound page look slow.
PATIENT = Limits(hang_seconds=60, slow_seconds=120)


class _Pages(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        file = super().translate_path(path)
        return f"{file}.html" if Path(f"{file}.html").is_file() else file

    def list_directory(self, path: object) -> None:
        self.send_error(404)

    def log_message(self, *_: object, **__: object) -> None:
        """The output is for results."""


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Gives the origin, at which `/invoice` is `invoice.html`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Pages, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.asynccontextmanager
async def tab_on(origin: str) -> AsyncIterator[Tab]:
    async with (
        open_launcher(ensure_browser(say=print)) as launcher,
        launcher.browser(Policy(frozenset({origin})), limits=PATIENT) as browser,
        browser.tab() as tab,
    ):
        yield tab


async def photograph(origin: str, addresses: Mapping[Path, str]) -> None:
    async with tab_on(origin) as tab:
        for path, address in addresses.items():
            await tab.perform(navigate(origin + address))
            if (picture := await tab.picture()) is None:
                raise Blocked(f"The browser gave no picture of {address}. Run the case again.")
            path.write_bytes(picture)
