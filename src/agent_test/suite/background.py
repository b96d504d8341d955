"""The process that `suite ... --json` starts, given the folder of the target's agents."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from agent_test.command.agent_pool import AgentSource
from agent_test.hosts.serving import serve
from agent_test.model.events import Listener
from agent_test.model.questions import Choice, Question, Unanswered
from agent_test.suite.flags import SuiteFlags
from agent_test.suite.request import Proposal
from agent_test.suite.run import run_target
from agent_test.suite.terminal import closing_lines, proposal_lines

# These have done their work once there is a plan.
_OF_PLANNING = ("manual", "route", "diff", "feature", "scope", "reuse_perception")


async def _flow(
    _: Path, given: Mapping[str, Any], agents: AgentSource, emit: Listener
) -> dict[str, Any]:
    if "plan" in given and "asked" in given:
        given = {name: value for name, value in given.items() if name not in _OF_PLANNING}
    flags = SuiteFlags.from_given(given)
    request = replace(flags.request(given["command"]), agents=None if flags.no_model else agents)
    outcome = await run_target(request, emit, _ask)
    return {
        "status": "done",
        "verdict": outcome.status,
        "report": "\n".join(closing_lines(outcome)),
    }


def _ask(proposal: Proposal) -> bool:
    options = (
        Choice("Generate", f"--plan {shlex.quote(str(proposal.path))}", "With any edits to it."),
        Choice("Cancel", "--stop", "The plan is kept, and nothing is generated."),
    )
    text = "\n".join([*proposal_lines(proposal), "Generate the tests?"])
    raise Unanswered(Question("plan", text, options))


if __name__ == "__main__":
    serve(_flow)
