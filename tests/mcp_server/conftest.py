"""The official client, connected to `agent-test mcp` in a project of its own."""

import contextlib
import os
import re
import sys
from dataclasses import dataclass

import pytest
from mcp import Client, StdioServerParameters
from mcp_types import ElicitResult

from agent_test.browser.launch.finder import ensure_browser
from agent_test.mcp_server.options import McpOptions
from agent_test.mcp_server.runs import Runs
from agent_test.mcp_server.server import Server


@dataclass
class Said:
    """A tool's result."""

    text: str
    failed: bool
    pictures: list

    @property
    def ids(self):
        return re.findall(r"(?m)^\| (\S+-[0-9a-f]{8}) ", self.text)


class Session:
    """Calls tools as a model would."""

    def __init__(self, client):
        self.client = client
        self.heard = []

    async def once(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        text = "\n".join(each.text for each in result.content if each.type == "text")
        self.heard.append(text)
        return Said(text, result.is_error, [e for e in result.content if e.type == "image"])

    async def __call__(self, tool, /, **arguments):
        """Waits for as long as the run is working."""
        said = await self.once(tool, **arguments)
        while said.text.startswith("Working"):
            said = await self.once("take_job" if tool == "take_job" else "status")
        return said


class User:
    """Fills in each form with the next of its answers. None declines."""

    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    async def __call__(self, _, form):
        self.asked.append(form.message)
        answer = self.answers.pop(0)
        return ElicitResult(action="decline" if answer is None else "accept", content=answer)


@pytest.fixture
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def connect(project):
    """The server runs in this process, and its runs in the background, as ever."""

    @contextlib.asynccontextmanager
    async def connect(user=None, mode="auto", **flags):
        server = Server(McpOptions.of(**flags))
        async with Client(server, elicitation_callback=user, mode=mode) as client:
            session = Session(client)
            try:
                yield session
            finally:
                await session.once("stop")

    return connect


@pytest.fixture
def over_stdio(project):
    """The real command, started as Claude Desktop starts one: elsewhere, and with few variables."""

    @contextlib.asynccontextmanager
    async def over_stdio(*flags):
        names = ("PYTHONPATH", "AGENT_TEST_STATE_DIR", "NODE_COMPILE_CACHE")
        variables = {name: os.environ[name] for name in names if name in os.environ}
        command = StdioServerParameters(
            command=sys.executable,
            args=["-m", "agent_test", "mcp", "--project", str(project), *flags],
            env=variables | {"AGENT_TEST_BROWSER": str(ensure_browser(say=print))},
            cwd=project.anchor,
        )
        async with Client(command) as client:
            yield Session(client)

    return over_stdio


@pytest.fixture
def started(monkeypatch):
    """The flags of each run that would have been started. None is, so no request can be sent."""
    flags = []

    async def start(_self, _command, its):
        flags.append(its)

    monkeypatch.setattr(Runs, "start", start)
    return flags
