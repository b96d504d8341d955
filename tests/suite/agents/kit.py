"""A target whose model is a scripted command."""

import json
import shlex
import sys
from pathlib import Path

from agent_test.config.config import Config
from agent_test.config.settings import Settings
from agent_test.config.suite_settings import Llm, SuiteSettings
from agent_test.model.events import Notice
from agent_test.model.steps import Locator, Step, navigate
from agent_test.suite.agents.stages import SuiteAgents, choose_agents
from agent_test.suite.context import SuiteContext
from agent_test.suite.healing.repairs import RepairCase
from agent_test.suite.options import SuiteOptions
from agent_test.suite.targets.model import Auth, Target
from agent_test.suite.targets.project import Project

SCRIPTED = Path(__file__).with_name("scripted_command.py")
FIND, RESET = Locator(role="button", name="Find"), Locator(role="button", name="Reset")
BROKEN = RepairCase(
    "Search",
    [navigate("/"), Step(action="click", locator=Locator(role="button", name="Search"))],
    failed=1,
    error="no such button",
    url="http://localhost/",
    candidates=[RESET, FIND],
)
RENAMED = {"answer": "control", "control": 2, "reason": "Renamed."}


def browse(*commands: str) -> str:
    return "\n".join(json.dumps({"args": shlex.split(each)}) for each in commands)


def scenario(name: str, *refs: str, **fields: object) -> dict:
    traces = [
        {"kind": "exploration" if ref.startswith("/") else "requirement", "ref": ref}
        for ref in refs or ["/"]
    ]
    usual = {"id": name, "title": name.title(), "stage": "core", "priority": "p1"}
    return usual | {"tracesTo": traces, "steps": ["Open /", "Expect the list"]} | fields


class ScriptedModel:
    """Answers each job from a script, and keeps the prompts that it was given."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.script = root / "script.json"
        self.llm = Llm(
            provider="custom", command=(sys.executable, "-S", str(SCRIPTED), self.script.name)
        )
        auth = Auth(
            store_state=root / ".auth/shop.json", credentials_env=("SHOP_USER", "SHOP_PASSWORD")
        )
        self.target = Target(name="shop", root=root, output_dir=root / "generated", auth=auth)
        self.notices: list[str] = []

    def play(self, script: dict[str, list]) -> None:
        self.script.write_text(json.dumps(script))

    def emit(self, event: object) -> None:
        if isinstance(event, Notice):
            self.notices.append(event.text)

    def project(self, llm: Llm | None) -> Project:
        config = Config(headers={"x-key": "${GATE}"})
        return Project(config, SuiteSettings(root=self.root, llm=llm), ())

    def agents(self, *, max_usd=None, may_write=False, **llm) -> SuiteAgents:
        project = self.project(self.llm.model_copy(update=llm))
        options = SuiteOptions("shop", max_usd=max_usd, safe_to_mutate=may_write)
        context = SuiteContext(
            project, self.target, options, Settings("http://localhost/"), self.emit
        )
        return SuiteAgents(choose_agents(project, self.target), context)

    @property
    def calls(self) -> list[dict]:
        return list(map(json.loads, self.script.with_suffix(".log").read_text().splitlines()))

    def last_prompt(self, key: str = "") -> str:
        return [call["prompt"] for call in self.calls if key in call["prompt"]][-1]
