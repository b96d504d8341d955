"""Has a job done by a command with no tools and no memory, one call for each turn."""

import json
import re
from collections.abc import Sequence
from typing import Any

from agent_test.agents.assignment import Assignment
from agent_test.agents.cost import CostMeter
from agent_test.agents.jobs import JobFailed
from agent_test.agents.local.command import ModelCommand
from agent_test.config.bundle import read_agent, read_schema
from agent_test.model.text import quoted

_MAX_REFUSALS = 4
_MAX_COMMANDS = 8  # in one answer
_RECENT_TURNS = 4  # the replies before these are cut short
_SHORT = 500
_THOUGHTS = re.compile(r"\A.*(?:</think>|\.\.\.done thinking\.)|\x1b\[[0-9;?]*[A-Za-z]", re.DOTALL)
_OBJECT = re.compile(r'\{\s*"')

_NO_TOOLS = """\
# How to answer

You have no real tools here, and cannot see pictures. To call a tool that the job names, answer with
that tool's input as JSON and nothing else. It is run for you, and you are asked again."""
_BROWSER = f"""\
For `browser`, answer like {{"args": ["snapshot"]}}. You may give up to {_MAX_COMMANDS} such
objects, one on each line. They run in order until one fails. Never make up a reply."""
_SUBMIT = "For `submit`, answer with the result alone. It must fit this JSON schema:"


class LocalDispatcher:
    """Does jobs with the user's model command. Each turn sends the conversation so far."""

    command = None

    def __init__(self, model: ModelCommand, meter: CostMeter) -> None:
        self._model = model
        self._meter = meter

    async def perform(self, assignment: Assignment) -> None:
        agent = read_agent(assignment.job.agent)
        schema = json.dumps(read_schema(assignment.job.schema), ensure_ascii=False)
        tools = [_NO_TOOLS, *([_BROWSER] if assignment.browser else []), _SUBMIT, schema]
        opening = "\n\n".join([agent.rules, assignment.prompt, *tools])
        turns: list[tuple[str, str]] = []
        usd, refusals = 0.0, 0
        while len(turns) < agent.max_turns:
            if self._meter.left <= 0:
                raise self._meter.over_budget()
            answer = await self._model.ask(opening + _so_far(turns), assignment.model)
            self._meter.record(assignment.id, usd := usd + answer.usd)
            if answer.failure:
                raise JobFailed(answer.failure)
            acted_on, reply, browsed = await _act_on(answer.text, assignment)
            if assignment.is_over:
                return
            refusals += not browsed
            if refusals == _MAX_REFUSALS:
                last = " ".join(reply.split())[-300:].rstrip(".")
                raise JobFailed(f"{refusals} answers could not be taken (the last: {last})")
            turns.append((acted_on, reply))
        raise JobFailed(f"its agent used all {agent.max_turns} turns")


async def _act_on(text: str, assignment: Assignment) -> tuple[str, str, bool]:
    """Runs the browser commands in an answer, or submits it as the result.

    Returns the part that was acted on, the reply to it, and whether it used the browser.
    """
    try:
        objects = _objects_in(text)
    except (ValueError, RecursionError) as error:
        return text[-_SHORT:], f"That is not valid JSON: {error}.", False
    if not objects:
        return text[-_SHORT:], "Your answer holds no JSON object. Answer with one.", False
    commands = [each for each in objects if isinstance(each.get("args"), list)]
    if not (commands and assignment.browser):
        return quoted(objects[-1]), assignment.submit(objects[-1])[1], False
    replies = []
    for command in commands[:_MAX_COMMANDS]:
        reply = await assignment.browser.run([str(word) for word in command["args"]])
        replies.append(reply.text)
        if not reply.ok:
            break
    ran = "\n".join(map(quoted, commands[: len(replies)]))
    if len(replies) < len(objects):
        replies.append("The rest of your answer was not run.")
    return ran, "\n\n".join(replies), True


def _objects_in(text: str) -> list[dict[str, Any]]:
    """Extracts the JSON objects from an answer, which may have prose or fences around them."""
    text, decoder = _THOUGHTS.sub("", text), json.JSONDecoder(strict=False)
    objects, position = [], 0
    while found := _OBJECT.search(text, position):
        value, position = decoder.raw_decode(text, found.start())
        objects.append(value)
    return objects


def _so_far(turns: Sequence[tuple[str, str]]) -> str:
    parts = ["\n\n# So far"] if turns else [""]
    for number, (acted_on, reply) in enumerate(turns, 1):
        if number <= len(turns) - _RECENT_TURNS and len(reply) > _SHORT:
            reply = f"{reply[:_SHORT]}…\n(The rest is left out by now.)"
        parts.append(f"## Turn {number}\nYou answered:\n{acted_on}\n\nThe reply:\n{reply}")
    return "\n\n".join([*parts, "# Now give your next answer, as JSON\n"])
