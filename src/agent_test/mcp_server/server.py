"""`agent-test mcp`: serves the tools on standard input and output, until the client leaves."""

import traceback
from functools import partial
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import UnexpectedToolError

from agent_test import __version__
from agent_test.command.base import DONE
from agent_test.command.settings import existing_file
from agent_test.command.starting import data_choice
from agent_test.hosts.host import refuse_password
from agent_test.mcp_server import project
from agent_test.mcp_server.asking import OpenCalls, Result
from agent_test.mcp_server.options import McpOptions
from agent_test.mcp_server.results import error_result
from agent_test.mcp_server.tools import INSTRUCTIONS, Tools
from agent_test.model.errors import AgentTestError
from agent_test.model.text import quoted


class Server(MCPServer):
    """The SDK's server, with our errors as results, and with calls that may ask the user."""

    def __init__(self, options: McpOptions) -> None:
        super().__init__(
            "agent-test", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING"
        )
        self._calls = OpenCalls()
        for tool, marks in Tools(options).marked().items():
            description = " ".join((tool.__doc__ or "").split())
            self.add_tool(tool, description=description, annotations=marks)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> Result:
        assert context
        tool = next((each for each in await self.list_tools() if each.name == name), None)
        # The SDK would drop them, and the model would think that they had been obeyed.
        if tool and (unknown := arguments.keys() - (known := tool.input_schema["properties"])):
            return error_result(
                f"{name} has no argument {quoted(min(unknown)[:80])}. It takes "
                f"{', '.join(known) or 'none'}."
            )
        try:
            return await self._calls.run(
                partial(super().call_tool, name, arguments, context), context
            )
        except UnexpectedToolError as error:
            if isinstance(cause := error.__cause__, AgentTestError):
                return error_result(str(cause))
            # The frames alone: the error's text may quote a page.
            traceback.print_tb((cause or error).__traceback__)
            return error_result(
                f"Internal error ({type(cause).__name__}). The client's log of this server shows "
                "where."
            )


def serve(options: McpOptions) -> int:
    project.enter(options.project)
    existing_file("--env-file", options.sign_in.env_file)
    existing_file("--storage-state", options.sign_in.storage_state)
    refuse_password(options.app.database)
    data_choice(options.app, allow_host=False)
    Server(options).run()
    return DONE
