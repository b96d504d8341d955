"""Reports a page's attempts at WebTransport and WebRTC as stopped requests.

`js/channels.js` refuses them in frames, and the launch switches in workers too.
"""

import re
from collections.abc import Callable

from playwright.async_api import BrowserContext, ConsoleMessage

from agent_test.browser.scripts import read_script
from agent_test.model.traffic import Request, Verdict

_IN_A_FRAME = re.compile(r"agent-test refused (WebTransport|WebRTC) to (\S+)")
# No init script reaches a worker, and Chromium's console line is the only sign of its attempt.
_IN_A_WORKER = re.compile(r"Failed to establish a connection to (https://\S+): net::ERR_QUIC")


async def close_side_channels(
    context: BrowserContext, notify: Callable[[Request, Verdict], None]
) -> None:
    def stopped(channel: str, url: str) -> None:
        verdict = Verdict(False, "write", f"what is sent by {channel} cannot be read")
        notify(Request(channel, url, "data"), verdict)

    def heard(message: ConsoleMessage) -> None:
        if found := _IN_A_FRAME.match(message.text):
            stopped(found[1], found[2])
        elif found := _IN_A_WORKER.match(message.text):
            stopped("WebTransport", found[1])

    context.on("console", heard)
    await context.add_init_script(read_script("channels"))
