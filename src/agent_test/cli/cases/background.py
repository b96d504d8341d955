"""The process that `browser-test --json` starts, given the run's folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agent_test.cli.cases.flags import CaseFlags
from agent_test.cli.cases.start import build_request
from agent_test.cli.serving import serve
from agent_test.core.events import Listener
from agent_test.flows.cases.run import CANCELLED, browser_test
from agent_test.flows.consent import ask_the_host
from agent_test.flows.crew import AgentSource
from agent_test.store.case_folder import CaseFolder


async def _flow(
    root: Path, given: Mapping[str, Any], agents: AgentSource, emit: Listener
) -> dict[str, Any]:
    flags = CaseFlags.from_given(given)
    request = build_request(flags, CaseFolder(root), given.get("url"), agents, ask_the_host)
    reason = (await browser_test(request, emit)).cut_short
    status = "done" if reason in (None, CANCELLED) else "blocked"
    return {"status": status} | ({"message": reason} if reason else {})


if __name__ == "__main__":
    serve(_flow)
