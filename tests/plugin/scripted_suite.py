"""A scripted model for `suite`. It takes its commands from the skill and the prompts."""

import re
import shlex
from dataclasses import dataclass, field

from tests.plugin.scripted import Agent
from tests.plugin.scripted_cases import CaseModel
from tests.standin import Reply, Request, call, say


@dataclass
class SuiteModel(CaseModel):
    """Plays the host and the agent of each job."""

    # By a text of a job's prompt: browser commands, other tool calls, and the result.
    jobs: dict[str, list] = field(default_factory=dict)

    def given(self, text: str) -> list[Agent]:
        return [each for each in self.agents if each.turn == 0 and text in each.prompt]

    def _as_agent(self, agent: Agent) -> Reply:
        self.agents.append(agent)
        moves = next(its for text, its in self.jobs.items() if text in agent.prompt)
        if agent.turn >= len(moves):
            return say("Done.")
        if isinstance(move := moves[agent.turn], str):
            return agent.browse(*shlex.split(move))
        return agent.submit(**move) if isinstance(move, dict) else move

    def _as_host(self, request: Request) -> Reply:
        if request.turn:
            return super()._as_host(request)
        command = re.search(r"(?m)^(sh .* suite run .*) TARGET$", request.prompt)[1]
        words = re.search(r"The user's arguments: ?(.*)", request.prompt)[1]
        return call("Bash", command=f"{command} {words}", timeout=600_000)
