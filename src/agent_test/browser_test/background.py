"""The process that `browser-test --json` starts, given the run's folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agent_test.browser_test.flags import CaseFlags
from agent_test.browser_test.folder import CaseFolder
from agent_test.browser_test.run import CANCELLED, browser_test
from agent_test.browser_test.start import build_request
from agent_test.command.agent_pool import AgentSource
from agent_test.command.consent import ask_the_host
from agent_test.hosts.serving import serve
from agent_test.model.events import Listener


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
