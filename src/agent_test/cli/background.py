"""The process that `next` starts: `python -m agent_test.cli.background FOLDER`."""

import contextlib
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from agent_test.cli.commands import load_engine
from agent_test.cli.interrupts import run_cancellable
from agent_test.cli.run_flags import NextFlags
from agent_test.core.events import Listener
from agent_test.flows.crew import AgentSource
from agent_test.flows.host_engine import serve_host
from agent_test.flows.hosted_run import run_for_host
from agent_test.store.desk import Desk


def main(out: Path) -> None:
    async def flow(given: Mapping[str, Any], agents: AgentSource, emit: Listener) -> dict[str, Any]:
        flags = NextFlags.from_given({**given, "out": out})
        request = replace(flags.request(agents), just_crawled=given.get("asked") == "scope")
        return await run_for_host(request, load_engine(), emit, by_hand=flags.sign_in_by_hand)

    with contextlib.suppress(KeyboardInterrupt):
        run_cancellable(serve_host(Desk(out), flow))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
