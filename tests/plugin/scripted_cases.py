"""A scripted model for `browser-test`. It takes its commands from the skill and the prompts."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from tests.plugin.scripted import Agent, Model
from tests.standin import Reply, Request, call, say


@dataclass
class CaseModel(Model):
    """Plays the host, the planner and the agent of each case."""

    plans: list[dict] = field(default_factory=list)  # one for each planner
    # By a case's title: browser commands, other tool calls, and perhaps a result.
    work: dict[str, Sequence] = field(default_factory=dict)
    choice: int = 0  # of the options of the question about writes

    def workers(self, title: str) -> list[Agent]:
        return [a for a in self.agents if a.turn == 0 and f"the case: {title}\n" in a.prompt]

    def heard(self) -> str:
        return "\n".join(each.text for a in self.agents for each in a.request.tool_results)

    def _as_agent(self, agent: Agent) -> Reply:
        self.agents.append(agent)
        if "# Plan a browser test" in agent.prompt:
            planners = [a for a in self.agents if a.turn == 0 and "# Plan" in a.prompt]
            moves = ["open /", self.plans[len(planners) - 1]]
        else:
            moves = list(self.work[re.search(r"# Run the case: (.*)", agent.prompt)[1]])
            moves += [] if moves and isinstance(moves[-1], dict) else [{"judgments": []}]
        if agent.turn >= len(moves):
            return say("Done.")
        if isinstance(move := moves[agent.turn], str):
            return agent.browse(*shlex.split(move))
        return agent.submit(**move) if isinstance(move, dict) else move

    def _as_host(self, request: Request) -> Reply:
        if request.turn == 0:
            command = re.search(r"(?m)^(sh .* browser-test .*) 'REQUEST'$", request.prompt)[1]
            words = re.search(r"The user's arguments: ?(.*)", request.prompt)[1]
            return call("Bash", command=f"{command} {shlex.quote(words)}", timeout=600_000)
        last = next(iter(request.tool_results), None)
        if last is None or last.name == "Agent":
            return self._next("--reclaim")
        printed = re.search(r'(?m)^\{"status".*', last.text)
        if printed is None:
            assert self.replies and self.replies[-1]["status"] == "question", last.text
            return self._next("--read-only")  # the command with the yes was not approved
        self.replies.append(reply := json.loads(printed[0]))
        if reply["status"] == "working":
            return self._next("")
        if question := reply["question"]:
            options = question["options"]
            return self._next(options[self.choice]["flags"]) if options else say(question["text"])
        if reply["status"] != "jobs":
            return self._conclude(reply.get("report") or reply["message"])
        calls = [
            call(
                "Agent",
                subagent_type=job["agent"],
                description=job["title"],
                prompt=f"Read {job['prompt_file']} and do the job in it.",
                run_in_background=False,
            )
            for job in reply["jobs"]
        ]
        return sum(calls[1:], calls[0])

    def _next(self, flags: str) -> Reply:
        return call("Bash", command=f"{self.replies[-1]['next']} {flags}".strip())
