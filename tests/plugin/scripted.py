"""A tiny shop, and a scripted model that does what the skill and the prompts tell it to.

It takes every command from the text that it is sent, so a wrong one there fails the tests.
"""

import json
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from tests.site_kit import Call, Routes, page, redirect
from tests.standin import Reply, Request, call, say

USERNAME, PASSWORD = "ada@example.com", "Tr0ub4dor-marker&3"
WRONG_TOTAL = "The total is not the sum of the rows"
FAINT_HEADING = "The heading is too faint to read"

_NAV = '<nav><a href="/">Home</a> <a href="/orders">Orders</a></nav>'
_PAGES = {
    "/": page(f"{_NAV}<p>Welcome to the shop.", title="Home"),
    "/orders": page(
        f"{_NAV}<table><tr><th>Item<th>Price<tr><td>Rope<td>10<tr><td>Hook<td>5</table>"
        "<p>Total: 16",
        title="Orders",
    ),
}
_FORM = page(
    "<form method=post action=/login><label>Email <input name=user></label>"
    "<label>Password <input name=password type=password></label><button>Sign in</button></form>",
    title="Sign in",
)


def shop(*, gated: bool = False) -> Routes:
    if not gated:
        return _PAGES

    def guarded(call_: Call):
        return _PAGES[call_.path] if call_.cookies.get("sid") else redirect("/login")

    def sign_in(call_: Call):
        good = call_.data == {"user": USERNAME, "password": PASSWORD}
        return redirect("/", "sid=9d1c7e5b20aa41f3") if good else _FORM

    return {**dict.fromkeys(_PAGES, guarded), "GET /login": _FORM, "POST /login": sign_in}


def paint(folder: Path, counts: dict[str, int]) -> None:
    """Replaces a folder's pictures by distinct ones, so many for each start of a name."""
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("*.png"):
        old.unlink()
    names = [f"{phase}-{n:02}.png" for phase, count in counts.items() for n in range(count)]
    for shade, name in enumerate(names):
        Image.new("RGB", (32, 32), (shade, 0, 0)).save(folder / name)


def finding(title: str, **fields: object) -> dict[str, object]:
    usual = {"kind": "wrong-behavior", "severity": "major", "location": "Below the table"}
    return {"title": title, "expected": "15", "actual": "16", **usual, **fields}


def results_in(request: Request) -> list[str]:
    """The text of every tool result so far."""
    blocks = (b for m in request.history if isinstance(m["content"], list) for b in m["content"])
    contents = (b.get("content") or "" for b in blocks if b.get("type") == "tool_result")
    return [c if isinstance(c, str) else "\n".join(p.get("text", "") for p in c) for c in contents]


def agents_at_work(request: Request) -> set[str]:
    """Those that were started in the background, and whose end the host has not been told of."""
    history = json.dumps(request.history)
    started = re.findall(r"Async agent launched.*?agentId: (\w+)", history)
    return set(started) - set(re.findall(r"<task-id>(\w+)</task-id>", history))


@dataclass
class Agent:
    """One request of a tester or reviewer, under either dispatcher."""

    request: Request
    prompt: str
    turn: int  # since it had its prompt

    @property
    def route(self) -> str:
        return re.search(r"the route `(.*)`", self.prompt)[1]

    @property
    def is_tester(self) -> bool:
        return "# Test the route" in self.prompt

    @property
    def has_shell(self) -> bool:
        return "Bash" in self.request.tools

    @property
    def pictures(self) -> list[str]:
        return re.findall(r"(?m)^- (\S+\.png)$", self.prompt)

    def browse(self, *words: str) -> Reply:
        if not self.has_shell:
            return call("mcp__job__browser", args=list(words))
        command = re.search(r"(?m)^ +(.* browser --session \S+) VERB", self.prompt)[1]
        return call("Bash", command=f"{command} {shlex.join(words)}")

    def submit(self, **result: object) -> Reply:
        if not self.has_shell:
            return call("mcp__job__submit", **result)
        command = re.search(r"(?m)^.* submit \S+ <<'EOF'$", self.prompt)[0]
        return call("Bash", command=f"{command}\n{json.dumps(result, indent=1)}\nEOF")

    def follow(self, *replies: Reply) -> Reply:
        return replies[self.turn] if self.turn < len(replies) else say("Done.")

    def usual_steps(self) -> list[Reply]:
        wrong = self.route == "/orders"
        if self.is_tester:
            found = [finding(WRONG_TOTAL, steps=[1])] if wrong else []
            return [
                self.browse("open", re.search(r"Start at (\S+)", self.prompt)[1]),
                self.submit(summary="Looked.", checked=["The total"], findings=found),
            ]
        fields = {"kind": "visual", "severity": "minor", "screenshot": self.pictures[0]}
        found = [finding(FAINT_HEADING, location="Heading", **fields)] if wrong else []
        steps = [self.submit(summary="Seen.", findings=found)]
        if self.has_shell:
            folder = re.search(r"They are in `(.*)`", self.prompt)[1]
            reads = [call("Read", file_path=f"{folder}/{name}") for name in self.pictures]
            steps.insert(0, sum(reads[1:], reads[0]))
        return steps


def usual(agent: Agent) -> Reply:
    return agent.follow(*agent.usual_steps())


@dataclass
class Model:
    """The script. `answers` holds the flags that its user gives for each question."""

    act: Callable[[Agent], Reply] = usual
    answers: dict[str, str] = field(default_factory=dict)
    # Given each reply of `next`; what it returns is said in place of acting on that.
    slack: Callable[[dict], Reply | None] = lambda _: None
    # What the host does while agents work in the background.
    meanwhile: Callable[[Request], Reply] = lambda _: say("Waiting.")
    last_words: str | None = None  # the host's, once it has nothing more to do
    agents: list[Agent] = field(default_factory=list)
    replies: list[dict] = field(default_factory=list)

    def __call__(self, request: Request) -> Reply:
        if "mcp__job__submit" in request.tools:
            return self._as_agent(Agent(request, request.prompt, request.turn))
        if not request.tools:  # an interactive Claude Code also asks for titles and progress lines
            return say("A title")
        if not request.agent_id:
            return self.meanwhile(request) if agents_at_work(request) else self._as_host(request)
        if request.turn == 0:
            return call("Read", file_path=re.search(r"Read (.*) and do the job", request.prompt)[1])
        prompt = re.sub(r"(?m)^ *\d+\t", "", results_in(request)[0])
        return self._as_agent(Agent(request, prompt, request.turn - 1))

    def started(self, *, testers: bool) -> list[Agent]:
        return [each for each in self.agents if each.turn == 0 and each.is_tester == testers]

    def _conclude(self, text: str) -> Reply:
        self.last_words = text
        return say(text)

    def _as_agent(self, agent: Agent) -> Reply:
        self.agents.append(agent)
        return self.act(agent)

    def _as_host(self, request: Request) -> Reply:
        skill = request.prompt
        command = re.search(r"(?m)^sh .* next --json.*$", skill)[0]
        if request.turn == 0:
            arguments = re.search(r"The user's arguments: ?(.*)", skill)[1]
            return call("Bash", command=f"{command} {arguments}", timeout=600_000)
        last = request.tool_results
        if not last or last[0].name == "Agent":
            return call("Bash", command=command)
        printed = re.search(r'(?m)^\{"status".*', last[0].text)
        assert printed, last[0].text
        self.replies.append(reply := json.loads(printed[0]))
        if instead := self.slack(reply):
            return instead
        if reply["status"] == "working":
            return call("Bash", command=command)
        if reply["status"] == "question" and reply["question"]["id"] in self.answers:
            return call("Bash", command=f"{command} {self.answers[reply['question']['id']]}")
        if reply["status"] != "jobs":
            return self._conclude(reply.get("message") or reply["question"]["text"])
        calls = [
            call(
                "Agent",
                subagent_type=job["agent"],
                description=job["title"],
                prompt=f"Read {job['prompt_file']} and do the job in it.",
                run_in_background=False,
                **({"model": job["model"]} if "model" in job else {}),
            )
            for job in reply["jobs"]
        ]
        return sum(calls[1:], calls[0])
