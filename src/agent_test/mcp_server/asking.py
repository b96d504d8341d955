"""Lets a tool ask the user at any point of its work, by elicitation.

Up to protocol 2025-11-25 the server sends the question in mid-call. From 2026-07-28 the call ends
with it, and the client calls again with the answer. So a tool runs as a task that can outlast one
request. The SDK's own resolvers would run the tool again from its start, and so start a second run.
"""

import asyncio
import secrets
from collections.abc import Callable, Coroutine, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError
from mcp_types import (
    CallToolResult,
    ElicitRequest,
    ElicitRequestFormParams,
    ElicitResult,
    InputRequiredResult,
)
from mcp_types.version import is_version_at_least

Result = CallToolResult | InputRequiredResult

_ASKS_BETWEEN_CALLS = "2026-07-28"
_KEY = "question"
_MAX_WAITING = 20


@dataclass
class _Call:
    context: Context[Any, Any]  # of its first request
    questions: asyncio.Queue[ElicitRequestFormParams] = field(default_factory=asyncio.Queue)
    answers: asyncio.Queue[ElicitResult] = field(default_factory=asyncio.Queue)


_call: ContextVar[_Call] = ContextVar("call")


def can_ask() -> bool:
    """Whether the client of this tool call can show a form."""
    capabilities = _call.get().context.client_capabilities
    offer = capabilities.elicitation if capabilities else None
    return offer is not None and (offer.form is not None or offer.url is None)


async def ask(message: str, fields: Mapping[str, Any]) -> dict[str, Any] | None:
    """The filled form, given a JSON schema for each field. None if the user gives no answer."""
    if not can_ask():
        return None
    call, schema = _call.get(), {"type": "object", "properties": dict(fields)}
    context = call.context
    if is_version_at_least(context.protocol_version or "", _ASKS_BETWEEN_CALLS):
        call.questions.put_nowait(ElicitRequestFormParams(message=message, requested_schema=schema))
        answer = await call.answers.get()
    else:
        try:
            answer = await context.session.elicit_form(message, schema, context.request_id)
        except MCPError:  # the client could not show it after all
            return None
    return dict(answer.content or {}) if answer.action == "accept" else None


def checkbox(title: str) -> dict[str, Any]:
    """It starts empty, so that a form which is accepted as it stands allows nothing."""
    return {"type": "boolean", "title": title, "default": False}


class OpenCalls:
    """Runs tool calls, and keeps those that wait for the user's answer."""

    def __init__(self) -> None:
        self._waiting: dict[str, tuple[_Call, asyncio.Task[Result]]] = {}

    async def run(
        self, tool: Callable[[], Coroutine[Any, Any, Result]], context: Context[Any, Any]
    ) -> Result:
        if waiting := self._waiting.pop(context.request_state or "", None):
            call, task = waiting
            answer = (context.input_responses or {}).get(_KEY)
            if not isinstance(answer, ElicitResult):
                answer = ElicitResult(action="cancel")
            call.answers.put_nowait(answer)
        else:
            _call.set(call := _Call(context))
            task = asyncio.create_task(tool())
        question = asyncio.create_task(call.questions.get())
        try:
            await asyncio.wait([task, question], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            task.cancel()
            raise
        finally:
            question.cancel()
        if task.done():
            return task.result()
        if len(self._waiting) == _MAX_WAITING:  # a client need never come back
            self._waiting.pop(next(iter(self._waiting)))[1].cancel()
        self._waiting[token := secrets.token_hex(16)] = call, task
        request = ElicitRequest(params=question.result())
        return InputRequiredResult(input_requests={_KEY: request}, request_state=token)
