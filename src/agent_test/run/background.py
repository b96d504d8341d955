"""The process that `next` starts: `python -m agent_test.run.background FOLDER`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from agent_test.command.agent_pool import AgentSource
from agent_test.hosts.serving import serve
from agent_test.model.events import Listener
from agent_test.run.flags import NextFlags
from agent_test.run.hosted_run import run_for_host


async def _flow(
    out: Path, given: Mapping[str, Any], agents: AgentSource, emit: Listener
) -> dict[str, Any]:
    flags = NextFlags.from_given({**given, "out": out})
    request = replace(flags.request(agents), just_crawled=given.get("asked") == "scope")
    return await run_for_host(request, emit, by_hand=flags.sign_in_by_hand)


if __name__ == "__main__":
    serve(_flow)
