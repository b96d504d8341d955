"""Files as each release stored them still open. Never edit them: add a folder for a new release."""

import asyncio
import re
from pathlib import Path

import pytest

from agent_test.core.findings import finding_id
from agent_test.core.triage import Baseline, IgnoreRule, Triage
from agent_test.report.comparison import compare
from agent_test.scenarios.reading import read_scenario
from agent_test.store.baseline import read_baseline
from agent_test.store.targets import load_project
from agent_test.suite.manifest import is_users, read_manifest
from agent_test.suite.perception import read_perception
from agent_test.suite.plan_files import read_plan
from tests.command import Command
from tests.fake_engine import FakeEngine
from tests.released.harbour import HARBOUR
from tests.run_folder import RunFolder
from tests.site_kit import page

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
BUG = "http-5xx-52da5a80"


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def restore(request, tmp_path):
    """Copies a release's files, as if they had been made from the app at `url`."""

    def restore(url="http://localhost:3000"):
        for stored in filter(Path.is_file, request.param.rglob("*")):
            copy = tmp_path / stored.relative_to(request.param)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(re.sub(rb"http://127\.0\.0\.1:\d+", url.encode(), stored.read_bytes()))
        return tmp_path

    return restore


def test_a_run_keeps_its_findings_and_goes_on(restore):
    out = RunFolder(restore())
    assert [each.id for each in read_baseline(out.root).findings] == [BUG]
    summary = out.run(engine := FakeEngine(), url=None, retest=("/",))
    assert engine.paths == ["/"]
    assert BUG in [each.id for each in summary.findings]
    assert {"/", "/tides"} <= {each["route"] for each in out.state["completed"]}
    assert not list(out.root.glob("*corrupt*")) + list(out.root.glob("ROUTE_MAP.agent-test.md"))


def test_a_suite_keeps_its_settings_its_recordings_and_its_files(restore):
    project = load_project(restore())
    target = project.target("harbour")
    assert (target.success.min_scenarios, project.settings.defaults.max_budget_usd) == (2, 5)
    folder = target.output_dir
    assert len(read_perception(folder, "harbour").journeys) == 5
    plan = read_plan(folder / "plan.md", "harbour")
    assert [len(each.recording.steps) for each in plan.scenarios] == [4, 4, 4, 5, 5]
    manifest, page = read_manifest(folder), "pages/home.page.ts"
    assert len(manifest.specs) == 5 and not is_users(folder, page, manifest)
    (folder / page).write_text("// edited")
    assert is_users(folder, page, manifest)


def test_a_recorded_scenario_keeps_its_steps(restore):
    scenario = read_scenario(restore() / "scenario.yaml")
    actions = [step.action for step in scenario.executor_steps()]
    assert (scenario.mode, actions) == ("read", ["navigate", "click", "assert", "click", "assert"])


@pytest.mark.slow
def test_a_finding_replays_and_keeps_its_id_so_that_a_baseline_holds(restore, serve):
    command = Command(restore(serve(HARBOUR).url))
    assert command.finish("replay", BUG)[0] == 1
    code, said = command.finish("run", "--yes", "--no-model", "--baseline", ".", "--workers", "1")
    assert ([each["id"] for each in command.findings], code) == ([BUG], 0), said


@pytest.mark.slow
async def test_a_shared_control_s_fault_is_still_known_by_its_first_id(serve, sweep):
    nav = '<nav><button onclick="document.body.replaceChildren()">Inbox</button></nav>'
    run = await sweep(serve({"/": page("<p>Quay").replace("<main>", f"{nav}<main>")}))
    [found] = run.summary.findings
    old = found.model_copy(update={"id": finding_id("blank-page", "/ Inbox"), "proof": None})
    assert found.id != old.id and IgnoreRule("known", id=old.id).matches(found)
    against = compare(Triage(baseline=Baseline("old", [old])), [found], run.summary.results)
    assert (found.id in against.known, against.fixed) == (True, [])
    for path in (run.out / "monkey-test-reports").glob("*.json"):
        path.write_text(path.read_text().replace(found.id, old.id))
    assert (await asyncio.to_thread(Command(run.out).finish, "replay", old.id))[0] == 1
