"""What an agent has in place of a shell when the SDK runs it: its browser, and `submit`."""

import base64
import mimetypes
from pathlib import Path
from typing import Any

import claude_agent_sdk as sdk

from agent_test.agents.assignment import Assignment, JobBrowser
from agent_test.agents.guard.rules import check_tool_call
from agent_test.config.bundle import ROOT, read_schema

SERVER = "job"
_BROWSER_INPUT = {
    "type": "object",
    "required": ["args"],
    "properties": {
        "args": {
            "type": "array",
            "items": {"type": "string"},
            "description": 'The verb and its arguments, such as ["fill", "@e3", "two words"].',
        }
    },
}

Json = dict[str, Any]


def tools_for(assignment: Assignment) -> list[sdk.SdkMcpTool[Any]]:
    schema = read_schema(assignment.job.schema)

    @sdk.tool("submit", "Hand in the result of your job.", schema)
    async def submit(result: Json) -> Json:
        taken, text = assignment.submit(result)
        return {"content": [{"type": "text", "text": text}], "is_error": not taken}

    return [submit, *([_browser_tool(assignment.browser)] if assignment.browser else [])]


def hooks_for(assignment: Assignment, own_tools: list[str]) -> dict[Any, list[sdk.HookMatcher]]:
    async def guard(event: Any, *_: Any) -> Any:
        name, arguments = event["tool_name"], event["tool_input"]
        return check_tool_call(
            name, arguments, assignment.grant, plugin_root=ROOT, own_tools=own_tools
        ).hook_output()

    async def end_when_over(*_: Any) -> Any:
        # This saves the request in which the model would only say that it is done.
        return {"continue_": False} if assignment.is_over else {}

    return {
        "PreToolUse": [sdk.HookMatcher(hooks=[guard], on_failure="block")],
        "PostToolUse": [sdk.HookMatcher(hooks=[end_when_over])],
    }


def first_message(assignment: Assignment) -> Json:
    """Returns the prompt with the job's screenshots, so that a whole review takes one request."""
    blocks: list[Json] = []
    for path in assignment.job.pictures:
        data, media_type = _encoded(path)
        source = {"type": "base64", "media_type": media_type, "data": data}
        blocks += [{"type": "text", "text": path.name}, {"type": "image", "source": source}]
    blocks.append({"type": "text", "text": assignment.prompt})
    return {"type": "user", "message": {"role": "user", "content": blocks}}


def _browser_tool(browser: JobBrowser) -> sdk.SdkMcpTool[Any]:
    @sdk.tool("browser", "Run one command in your browser tab.", _BROWSER_INPUT)
    async def run(arguments: Json) -> Json:
        reply = await browser.run(arguments["args"])
        content = [{"type": "text", "text": reply.text}]
        if reply.image:
            data, media_type = _encoded(reply.image)
            content.append({"type": "image", "data": data, "mimeType": media_type})
        return {"content": content, "is_error": not reply.ok}

    return run


def _encoded(picture: Path) -> tuple[str, str]:
    media_type = mimetypes.guess_type(picture.name)[0] or f"image/{picture.suffix[1:].lower()}"
    return base64.b64encode(picture.read_bytes()).decode(), media_type
