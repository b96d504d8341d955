"""The scripted harness: the real Claude Code CLI, against an API that plays the case's script."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from agent_test.agents.cost import CostMeter
from agent_test.agents.sdk_dispatcher import SdkDispatcher
from agent_test.agents.sdk_tools import SERVER
from agent_test.model.errors import BadInput
from tests.standin import Reply, Request, StandIn, call, say

from .cases import Case
from .harness import CaseAgent
from .jsonfiles import Json

_PLAY_MONEY = 1000.0  # Claude Code prices scripted replies too, and wants a finite budget


class Scripted:
    """Answers Claude Code's requests from each case's script."""

    banner = (
        "scripted. Claude Code and the browser are real, but the answers come from each case's "
        "script, so a pass says nothing about a model."
    )

    @contextlib.contextmanager
    def agent_for(self, case: Case, root: Path, home: Path) -> Iterator[CaseAgent]:
        if not case.script:
            raise BadInput('It has no "script". Add one, or use --harness model or manual.')
        problems: list[str] = []
        with StandIn(partial(_play, case.script, problems)) as api:
            dispatcher = SdkDispatcher(CostMeter(_PLAY_MONEY, 0, lambda _: None))
            yield CaseAgent(dispatcher, api.cli_env(home), problems=problems)


def _play(script: Sequence[Json], problems: list[str], request: Request) -> Reply:
    turn = script[request.turn] if request.turn < len(script) else {}
    seen = "\n".join([request.latest_text, *(result.text for result in request.tool_results)])
    wanted = turn.get("sees", [])
    must_fail = 0 < request.turn <= len(script) and script[request.turn - 1].get("fails", False)
    if odd := next((each for each in request.tool_results if each.is_error != must_fail), None):
        problems.append(f"script[{request.turn - 1}] was answered: {odd.text}")
    if not problems:
        problems += [
            f'script[{request.turn}] was not shown "{text}"' for text in wanted if text not in seen
        ]
    if problems or not turn:
        return say("I have nothing more to do.")
    if "browser" in turn:
        return call(f"mcp__{SERVER}__browser", args=turn["browser"])
    return call(f"mcp__{SERVER}__submit", **turn["submit"])
