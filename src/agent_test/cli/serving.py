"""The main function of a background engine, whichever command has started it."""

import contextlib
import sys
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from agent_test.cli.interrupts import run_cancellable
from agent_test.core.events import Listener
from agent_test.flows.crew import AgentSource
from agent_test.flows.host_engine import serve_host
from agent_test.store.desk import Desk


def serve(
    flow: Callable[[Path, Mapping[str, Any], AgentSource, Listener], Awaitable[dict[str, Any]]],
) -> None:
    """`flow` gets the folder that the command line names, and the flags stored at its desk."""
    folder = Path(sys.argv[1])
    with contextlib.suppress(KeyboardInterrupt):
        run_cancellable(serve_host(Desk(folder), partial(flow, folder)))
