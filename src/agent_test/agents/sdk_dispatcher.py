"""Has each job done by a Claude Code process of its own, through claude-agent-sdk."""

import asyncio
import contextlib
import logging
import math
from collections.abc import AsyncIterator
from typing import Any

import claude_agent_sdk as sdk

from agent_test.agents import sdk_tools
from agent_test.agents.api_key import key_refused
from agent_test.agents.assignment import Assignment
from agent_test.agents.cost import CostMeter, price_of
from agent_test.agents.jobs import JobFailed, JobPostponed
from agent_test.browser.launch.scratch import scratch_folder
from agent_test.config.bundle import read_agent
from agent_test.config.credentials import PASSWORD, TOTP_SECRET, USERNAME
from agent_test.model.errors import Blocked
from agent_test.model.text import printable

_JOB_SECONDS = 20 * 60
_INTERRUPT_SECONDS = 10
_BUSY = (429, 502, 503, 529)
_REMINDER = "You have not handed in a result. Call the submit tool now, with what you have."

# Whatever it would log of a failure, we say in a sentence.
logging.getLogger("claude_agent_sdk").addHandler(logging.NullHandler())


class SdkDispatcher:
    """Does jobs through the Agent SDK, within the run's budget."""

    command = None

    def __init__(self, meter: CostMeter) -> None:
        self._meter = meter
        self._over_budget = asyncio.Event()

    async def perform(self, assignment: Assignment) -> None:
        if self._meter.left <= 0:
            raise self._meter.over_budget()
        conversation = _Conversation(assignment, self._meter, self._over_budget)
        try:
            await conversation.run()
        except sdk.CLINotFoundError as error:
            raise Blocked(f"claude-agent-sdk cannot start Claude Code: {error}") from error
        except (sdk.ClaudeSDKError, OSError) as error:
            raise JobFailed(f"Claude Code broke down ({printable(str(error))[:200]})") from error
        if assignment.is_over:
            return
        raise self._meter.over_budget() if self._over_budget.is_set() else conversation.failure()


class _Conversation:
    def __init__(
        self, assignment: Assignment, meter: CostMeter, over_budget: asyncio.Event
    ) -> None:
        self._assignment = assignment
        self._agent = read_agent(assignment.job.agent)
        self._model = assignment.model or self._agent.model
        self._meter = meter
        self._over_budget = over_budget
        self._halt = asyncio.Event()
        self._settled = 0.0  # the cost that Claude Code last gave
        self._replies: dict[str | None, float] = {}  # our own reckoning since then, by message
        self._opening: dict[str, Any] = {}  # of the reply that is arriving
        self._error: str | None = None
        self._result: sdk.ResultMessage | None = None

    async def run(self) -> None:
        with scratch_folder() as home:
            async with sdk.ClaudeSDKClient(self._options(str(home))) as client:
                talk = asyncio.ensure_future(self._talk(client))
                signals = [asyncio.ensure_future(e.wait()) for e in (self._halt, self._over_budget)]
                try:
                    await asyncio.wait(
                        [talk, *signals], timeout=_JOB_SECONDS, return_when=asyncio.FIRST_COMPLETED
                    )
                finally:
                    for signal in signals:
                        signal.cancel()
                    if not talk.done():
                        await self._interrupt(client, talk)
                if talk.done() and not talk.cancelled():
                    talk.result()

    def failure(self) -> Exception:
        """Returns the error that says why the agent ended with no result."""
        result, error = self._result, self._error
        if error == "authentication_failed":
            return key_refused()
        if error == "billing_error":
            return Blocked("The model's API says that the account has no credit.")
        if error == "model_not_found":
            return Blocked(f"The API has no model {self._model}. Name another with --model.")
        if result is None or self._halt.is_set():
            return JobFailed(f"its agent gave no result within {_JOB_SECONDS // 60} minutes")
        if result.api_error_status in _BUSY or error == "rate_limit":
            return JobPostponed(f"the model's API is busy (status {result.api_error_status})")
        if error == "server_error" and result.api_error_status is None:
            return JobPostponed("the model's API does not answer")
        if result.subtype == "error_max_turns":
            return JobFailed(f"its agent used all {self._agent.max_turns} turns")
        if result.is_error:
            status = result.api_error_status or result.terminal_reason or result.subtype
            return JobFailed(f"the request to the model failed ({status})")
        return JobFailed("its agent ended without a result")

    async def _talk(self, client: sdk.ClaudeSDKClient) -> None:
        async def opening() -> AsyncIterator[dict[str, Any]]:
            yield sdk_tools.first_message(self._assignment)

        for prompt in (opening(), _REMINDER):
            await client.query(prompt)
            async for message in client.receive_response():
                self._on_message(message)
            failed = self._result is None or self._result.is_error
            halted = self._halt.is_set() or self._over_budget.is_set()
            if self._assignment.is_over or failed or halted:
                return

    async def _interrupt(self, client: sdk.ClaudeSDKClient, talk: "asyncio.Future[None]") -> None:
        """Interrupts the agent.

        Merely cancelled, Claude Code would work on for seconds and never give its cost.
        """
        if not self._over_budget.is_set():
            self._halt.set()
        with contextlib.suppress(Exception):  # it may have ended already, as after Ctrl-C
            async with asyncio.timeout(_INTERRUPT_SECONDS):
                await client.interrupt()
                await talk
        talk.cancel()

    def _on_message(self, message: sdk.Message) -> None:
        match message:
            case sdk.AssistantMessage():
                self._error = message.error or self._error
                self._count(message.message_id, message.model, message.usage or {})
            case sdk.StreamEvent(event={"type": "message_start", "message": opening}):
                self._opening = opening
            # Only this event has the output tokens of the whole reply.
            case sdk.StreamEvent(event={"type": "message_delta", "usage": usage}) if self._opening:
                so_far = self._opening["usage"] | {key: n for key, n in usage.items() if n}
                self._count(self._opening["id"], self._opening["model"], so_far)
            case sdk.ResultMessage():
                self._result = message
                if message.total_cost_usd:
                    self._settled, self._replies = message.total_cost_usd, {}
            # Claude Code would try a bad key ten times over.
            case sdk.SystemMessage(subtype="api_retry", data={"error": "authentication_failed"}):
                self._error = "authentication_failed"
                self._halt.set()
        self._meter.record(self._assignment.id, self._settled + sum(self._replies.values()))
        if self._meter.left <= 0:
            self._over_budget.set()

    def _count(self, reply: str | None, model: str, usage: dict[str, Any]) -> None:
        self._replies[reply] = max(self._replies.get(reply, 0.0), price_of(usage, model))

    def _options(self, home: str) -> sdk.ClaudeAgentOptions:
        tools = sdk_tools.tools_for(self._assignment)
        names = [f"mcp__{sdk_tools.SERVER}__{tool.name}" for tool in tools]
        return sdk.ClaudeAgentOptions(
            model=self._model,
            system_prompt=self._agent.rules,
            max_turns=self._agent.max_turns,
            max_budget_usd=self._meter.left if math.isfinite(self._meter.left) else None,
            include_partial_messages=True,
            tools=["Read"],
            permission_mode="dontAsk",
            mcp_servers={
                sdk_tools.SERVER: sdk.create_sdk_mcp_server(sdk_tools.SERVER, tools=tools)
            },
            strict_mcp_config=True,
            hooks=sdk_tools.hooks_for(self._assignment, names),
            # Nothing of the user's comes in (settings, hooks, sign-in), and nothing is left behind.
            setting_sources=[],
            cwd=home,
            env=dict.fromkeys(("CLAUDE_CONFIG_DIR", "XDG_CACHE_HOME"), home)
            | dict.fromkeys((USERNAME, PASSWORD, TOTP_SECRET), ""),
            extra_args={"no-session-persistence": None},
            verbatim_prompts=True,  # or "@/a/path" on a page would send that file to the model
            max_buffer_size=64 * 2**20,
            stderr=lambda _: None,
        )
