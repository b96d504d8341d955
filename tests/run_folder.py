"""An output folder to run the flow in, which checks its files after every run."""

import asyncio
import json
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from agent_test.config.config import Config
from agent_test.model.events import Event, Notice
from agent_test.report.summary import RunSummary
from agent_test.run.questions import Questions
from tests.fake_engine import URL, FakeEngine
from tests.flows import run_flow

_SCHEMAS = {
    path.name: json.loads(path.read_text(encoding="utf-8"))
    for path in (Path(__file__).parents[1] / "reference").glob("*.schema.json")
}
_REGISTRY = Registry().with_resources(
    (name, Resource.from_contents(schema)) for name, schema in _SCHEMAS.items()
)


def validate(document: object, schema: str) -> None:
    Draft202012Validator(_SCHEMAS[f"{schema}.schema.json"], registry=_REGISTRY).validate(document)


class RunFolder:
    """Runs the flow with a scripted engine in `root`, and reads the run's files."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.state_file = root / ".monkey-test-state.json"
        self.map_file = root / "ROUTE_MAP.md"
        self.reports = root / "monkey-test-reports"
        self.notices: list[str] = []

    def run(
        self,
        engine: FakeEngine,
        url: str | None = URL,
        ask: Questions | None = None,
        **flags: Any,
    ) -> RunSummary:
        self.notices = []
        with engine.installed():
            summary = asyncio.run(run_flow(url, self.root, Config(), self.listen, ask=ask, **flags))
        self.check()
        return summary

    def listen(self, event: Event) -> None:
        if isinstance(event, Notice):
            self.notices.append(event.text)

    def said(self, words: str) -> bool:
        return any(words in notice for notice in self.notices)

    def json(self, name: str) -> Any:
        return json.loads((self.root / name).read_text(encoding="utf-8"))

    @property
    def state(self) -> Any:
        return self.json(self.state_file.name)

    @property
    def findings(self) -> Any:
        return self.json("monkey-test-reports/findings.json")

    @property
    def report(self) -> str:
        return (self.reports / "FINAL-REPORT.md").read_text(encoding="utf-8")

    @property
    def route_map(self) -> str:
        return self.map_file.read_text(encoding="utf-8")

    def edit_map(self, old: str, new: str) -> None:
        assert old in self.route_map
        self.map_file.write_text(self.route_map.replace(old, new, 1), encoding="utf-8")

    def row(self, path: str) -> str:
        rows = self.route_map.splitlines(keepends=True)
        return next(row for row in rows if row.split(" | ")[1:2] == [path])

    def check(self) -> None:
        """The schemas, and the invariants of the original agent-test."""
        state = self.state
        validate(self.findings, "findings")
        if "version" not in state:
            return
        validate(state, "state")
        meta, completed, failed = state["meta"], state["completed"], state["failed"]
        listed = [entry["route"] for entry in completed + failed] + state["pending"]
        assert sorted(listed) == sorted(state["routes"])
        assert meta["total_routes"] == len(listed)
        assert (meta["tested"], meta["failed"]) == (len(completed), len(failed))
        assert meta["pending"] == len(state["pending"])
        reviews = ("review_pending", "review_complete", "review_failed")
        assert sum(meta[key] for key in reviews) == meta["tested"]
        for entry in completed:
            assert (self.root / entry["bug_report_file"]).is_file()
            if state["routes"][entry["route"]]["stages"]["sweep"] == "done":
                validate(self.json(entry["report_file"]), "route-report")
