"""The server in the real Claude Code CLI, with a scripted model."""

import json
import re
import sys

import pytest

from tests.mcp_server.apps import BROKEN, MENDED
from tests.plugin.conftest import machine  # noqa: F401
from tests.standin import call, say

TOOL = "mcp__agent-test__"


@pytest.mark.slow
def test_it_tests_reads_fixes_and_replays(machine, serve):  # noqa: F811
    source = machine.out.root / "index.html"
    source.write_text(BROKEN)
    site, seen = serve({"/": lambda _: source.read_text()}), []

    def model(request):
        if not request.tool_results:
            return call(f"{TOOL}test", url=site.url, writes=True)
        (last,) = request.tool_results
        if last.text.startswith("Working"):
            return call(f"{TOOL}status")
        seen.append(last)
        bug = re.search(r"js-error-\w+", "".join(each.text for each in seen))
        match len(seen):
            case 1:
                return call(f"{TOOL}test", url=site.url)
            case 2:
                return call(f"{TOOL}finding", id=bug[0])
            case 3:
                return call("Read", file_path=str(source))
            case 4:
                return call("Write", file_path=str(source), content=MENDED)
            case 5:
                return call(f"{TOOL}replay", ids=[bug[0]])
        return say(last.text)

    machine.api.script = model
    server = {"command": sys.executable, "args": ["-m", "agent_test", "mcp"]}
    said = machine.claude(
        *("-p", "Find the bugs and fix them.", "--tools", "Read,Write"),
        *("--mcp-config", json.dumps({"mcpServers": {"agent-test": server}})),
        *("--strict-mcp-config", "--allowedTools", "mcp__agent-test,Read,Write"),
    )

    assert said.startswith("Fixed: js-error-")
    assert [each.is_error for each in seen] == [True] + [False] * 5
    assert "Only the user can allow it" in seen[0].text
    assert len(seen[2].images) == 1
    assert not site.writes
