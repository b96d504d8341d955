"""The main function of a background engine, whichever command has started it."""

import contextlib
import sys
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from agent_test.command.agent_pool import AgentSource
from agent_test.command.interrupts import run_cancellable
from agent_test.hosts.background import serve_host
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.events import Listener


def serve(
    flow: Callable[[Path, Mapping[str, Any], AgentSource, Listener], Awaitable[dict[str, Any]]],
) -> None:
    """`flow` gets the folder that the command line names, and the flags stored at its desk."""
    folder = Path(sys.argv[1])
    with contextlib.suppress(KeyboardInterrupt):
        run_cancellable(serve_host(HostMailbox(folder), partial(flow, folder)))
