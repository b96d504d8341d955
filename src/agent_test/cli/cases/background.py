"""The process that `browser-test --json` starts, given the run's folder."""

import contextlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agent_test.cli.cases.flags import CaseFlags
from agent_test.cli.cases.start import build_request
from agent_test.cli.interrupts import run_cancellable
from agent_test.core.events import Listener
from agent_test.flows.cases.run import CANCELLED, browser_test
from agent_test.flows.consent import ask_the_host
from agent_test.flows.crew import AgentSource
from agent_test.flows.host_engine import serve_host
from agent_test.store.case_folder import CaseFolder
from agent_test.store.desk import Desk


def main(root: Path) -> None:
    async def flow(given: Mapping[str, Any], agents: AgentSource, emit: Listener) -> dict[str, Any]:
        flags = CaseFlags.from_given(given)
        request = build_request(flags, CaseFolder(root), given.get("url"), agents, ask_the_host)
        reason = (await browser_test(request, emit)).cut_short
        status = "done" if reason in (None, CANCELLED) else "blocked"
        return {"status": status} | ({"message": reason} if reason else {})

    with contextlib.suppress(KeyboardInterrupt):
        run_cancellable(serve_host(Desk(root), flow))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
