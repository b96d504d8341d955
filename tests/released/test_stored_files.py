"""Files as each release stored them still open. Never edit them: add a folder for a new release."""

import json
import lzma
import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from agent_test.browser.network.storage import Storage
from agent_test.browser_test.folder import BrowserTestFolder
from agent_test.browser_test.saving import save_cases
from agent_test.compare.recording import read_recording
from agent_test.config.accepted import read_accepted
from agent_test.config.config import Config, load_config
from agent_test.config.output_folder import OutputFolder
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.model.changes import Change
from agent_test.model.findings import finding_id
from agent_test.model.offers import AccessRecord
from agent_test.model.steps import navigate
from agent_test.model.triage import Baseline, IgnoreRule, Triage
from agent_test.policy import Policy
from agent_test.report.baseline import compare, read_baseline
from agent_test.report.route_json import result_in
from agent_test.routes.checkpoints import checkpoint_to_sweep
from agent_test.run.reporting import stored_api
from agent_test.scenarios.reader.files import read_scenario
from agent_test.suite.explore.perception import read_perception
from agent_test.suite.manual.files import read_recordings
from agent_test.suite.plan.files import read_plan
from agent_test.suite.targets.project import load_project
from agent_test.suite.writing.manifest import is_user_file, read_manifest
from tests.command import Command
from tests.fake_engine import FakeEngine
from tests.flows import replay_flow
from tests.released.harbour import BERTHS, HARBOUR, QUAY
from tests.run_folder import RunFolder
from tests.site_kit import PATIENT, page

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
BUG = "http-5xx-52da5a80"
SIGNED_IN_AT = "http://127.0.0.1:9200"  # nothing connects to it


def releases_with(pattern):
    """A release's folder need not repeat a kind of file whose keys have not changed."""
    holding = [release for release in RELEASES if any(release.glob(pattern))]
    assert holding, f"no release has {pattern}"
    return pytest.mark.parametrize("restore", holding, indirect=True, ids=lambda each: each.name)


@pytest.fixture
def restore(request, tmp_path):
    """Copies a release's files, as if they had been made from the app at `url`."""

    def restore(url="http://localhost:3000"):
        for stored in filter(Path.is_file, request.param.rglob("*")):
            copy = tmp_path / stored.relative_to(request.param)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(re.sub(rb"http://127\.0\.0\.1:\d+", url.encode(), stored.read_bytes()))
        return tmp_path

    return restore


def assert_whole(read, stored, place="the file"):
    """Each stored value was read, and into a field: a record also keeps keys that mean nothing."""
    if isinstance(read, BaseModel):
        fields = {each.alias or name: name for name, each in type(read).model_fields.items()}
        read = {key: getattr(read, name) for key, name in fields.items()}
    if isinstance(stored, dict):
        read = {str(key): value for key, value in read.items()}
        for key, value in stored.items():
            assert key in read, f"{place} has lost {key}"
            assert_whole(read[key], value, f"{place}.{key}")
    elif isinstance(stored, list):
        for index, (one, other) in enumerate(zip(read, stored, strict=True)):
            assert_whole(one, other, f"{place}[{index}]")
    else:
        assert read == stored, place


def stored_in(path):
    return json.loads(path.read_bytes())


@releases_with(".monkey-test-state.json")
def test_a_run_keeps_its_findings_and_goes_on(restore):
    out = RunFolder(restore())
    assert [each.id for each in read_baseline(out.root).findings] == [BUG]
    summary = out.run(engine := FakeEngine(), url=None, retest=("/",))
    assert engine.paths == ["/"]
    assert BUG in [each.id for each in summary.findings]
    assert {"/", "/tides"} <= {each["route"] for each in out.state["completed"]}
    assert not list(out.root.glob("*corrupt*")) + list(out.root.glob("ROUTE_MAP.agent-test.md"))


@releases_with("generated/harbour/plan.md")
def test_a_suite_keeps_its_settings_its_recordings_and_its_files(restore):
    project = load_project(restore())
    target = project.target("harbour")
    assert (target.success.min_scenarios, project.settings.defaults.max_budget_usd) == (2, 5)
    folder = target.output_dir
    assert len(read_perception(folder, "harbour").journeys) == 5
    plan = read_plan(folder / "plan.md", "harbour")
    assert [len(each.recording.steps) for each in plan.scenarios] == [4, 4, 4, 5, 5]
    manifest, page = read_manifest(folder), "pages/home.page.ts"
    assert len(manifest.specs) == 5 and not is_user_file(folder, page, manifest)
    (folder / page).write_text("// edited")
    assert is_user_file(folder, page, manifest)


@releases_with("scenario.yaml")
def test_a_recorded_scenario_keeps_its_steps(restore):
    scenario = read_scenario(restore() / "scenario.yaml")
    actions = [step.action for step in scenario.browser_steps()]
    assert (scenario.mode, actions) == ("read", ["navigate", "click", "assert", "click", "assert"])


@releases_with("monkey-test-reports/findings.json")
def test_findings_and_route_reports_open_whole(restore):
    reports = restore() / "monkey-test-reports"
    found = stored_in(reports / "findings.json")["findings"]
    for each in found:
        del each["test"]  # not read, but made anew from the id
    assert_whole(read_baseline(reports.parent).findings, found)
    result = result_in(stored := stored_in(reports / "tides.json"))
    assert_whole(result.findings, stored["findings"])
    assert_whole(result.actions, [node for area in stored["action_tree"].values() for node in area])
    assert [each.label for each in result.actions] == ["Forecast"]


@releases_with("generated/harbour/checkpoints")
def test_a_checkpoint_keeps_its_way(restore):
    path = restore() / "generated/harbour/checkpoints/extras.json"
    checkpoint = checkpoint_to_sweep(path)
    assert_whole(checkpoint, stored_in(path))
    assert checkpoint.way[-1].describe() == 'click button "Next"'


@releases_with("generated/harbour/use-cases")
def test_a_use_case_serves_the_planner_and_runs_as_a_scenario(restore):
    recordings = read_recordings(restore() / "generated/harbour")
    [(path, case)] = recordings.use_cases.items()
    assert_whole(case, stored_in(path))
    [planned] = recordings.scenarios()
    steps = read_scenario(path.with_suffix(".yaml")).browser_steps()
    assert [step.action for step in steps] == [step.action for step in planned.recording.steps]
    assert len(planned.steps) == 10


@releases_with("sign-ins")
async def test_a_saved_sign_in_is_found_under_its_name_and_signs_in(restore, serve, launcher):
    site = serve({"/": page("", "fetch(`/seen/${localStorage.token}/${sessionStorage.token}`)")})
    storage = Storage.read(restore(site.url) / "sign-ins" / saved_sign_in(SIGNED_IN_AT).name)
    async with (
        launcher.browser(Policy(frozenset({site.url})), limits=PATIENT) as browser,
        browser.tab(storage) as tab,
    ):
        await tab.perform(navigate(site.url))
    assert site.got("/")[0].cookies == {"sid": "made-up-cookie-value-0003"}
    assert site.got("/seen/made-up-local-token-0001/made-up-session-token-0002")


@releases_with(".scratch/browser-test")
def test_a_browser_test_keeps_its_plan_its_verdicts_and_its_spent_write(restore):
    out = restore()
    [run] = (out / ".scratch/browser-test").iterdir()
    test = BrowserTestFolder.find(out, run.name).load()
    assert_whole(test, stored_in(run / "run.json"))
    assert [each.verdict for each in test.results] == ["PASS", "PASS"]
    assert [each.method for each in test.results[1].writes[1].passed] == ["POST"]
    saved = [read_scenario(path) for path in sorted(run.glob("scenarios/*.yaml"))]
    assert [each.mode for each in saved] == ["read", "write"]


@releases_with(".scratch/browser-test")
@pytest.mark.parametrize(
    ("reason", "files"),
    [("write not confirmed", {"case-1", "case-2-until-write"}), ("no evidence", {"case-1"})],
)
def test_a_case_that_ended_before_its_write_is_still_told_from_a_failed_one(restore, reason, files):
    out = restore()
    [run] = (out / ".scratch/browser-test").iterdir()
    stored = stored_in(run / "run.json")
    stored["results"][1]["incomplete"] = reason
    (run / "run.json").write_text(json.dumps(stored))
    save_cases(BrowserTestFolder.find(out, run.name).load(), out / "saved")
    assert {path.stem for path in (out / "saved").iterdir()} == files


@releases_with("monkey-test-reports/recording")
def test_a_recording_keeps_its_ways_and_their_pictures(restore):
    folder = restore() / "monkey-test-reports/recording"
    recording = read_recording(folder, "tides")
    stored = json.loads(lzma.decompress((folder / "tides.json.xz").read_bytes()))
    assert_whole(recording.model_dump(mode="json"), stored)
    [way] = [each for each in recording.ways if each.steps[-1].target == 'button "Forecast"']
    assert (folder / way.plays[1][-1].picture).is_file()


@releases_with("testagent.accepted.yaml")
def test_changes_open_whole_and_stay_accepted(restore, monkeypatch):
    monkeypatch.chdir(out := restore())
    stored = stored_in(out / "changed/monkey-test-reports/findings.json")["changes"]
    assert_whole(changes := [Change.model_validate(each) for each in stored], stored)
    assert read_accepted(load_config(out)) == {each.id for each in changes} != set()


@releases_with("roles")
def test_the_table_of_roles_opens_whole_and_its_config_holds(restore):
    out = restore() / "roles"
    stored = stored_in(out / "monkey-test-roles/_all/findings.json")
    assert_whole(AccessRecord.model_validate(stored), stored)
    config = load_config(out)
    assert (len(config.shared), config.min_coverage, config.sandbox.restart) == (2, 80, True)


@releases_with("api")
def test_an_api_s_operations_open_whole(restore):
    folder = OutputFolder(restore() / "api")
    assert_whole(stored_api(folder), stored_in(folder.api_record))


@releases_with("request.yaml")
def test_a_scenario_keeps_its_request_and_its_gestures(restore):
    actions = [each.action for each in read_scenario(restore() / "request.yaml").steps]
    assert " ".join(actions) == "request navigate rightclick drag resize reload assert"


@pytest.mark.slow
@releases_with("unfinished")
def test_an_interrupted_route_goes_on_where_it_stopped(restore, serve, lean_commands):
    site = serve(QUAY)
    code, said = Command(restore(site.url) / "unfinished").finish("run", "--yes", "--no-model")
    asked = [each for each in ("crane", *BERTHS) if site.got(f"/api/{each}")]
    assert (code, asked) == (0, [*BERTHS[-4:]]), said


@pytest.mark.slow
@releases_with(".monkey-test-state.json")
async def test_a_finding_replays_and_keeps_its_id_so_that_a_baseline_holds(restore, serve):
    command = Command(restore(serve(HARBOUR).url))
    assert (await replay_flow(BUG, command.folder, Config(limits=PATIENT))).state == "present"
    code, said = command.finish(
        "run", "--route", "/tides", "--yes", "--no-model", "--baseline", ".", "--workers", "1"
    )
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
    assert (await replay_flow(old.id, run.out, Config(limits=PATIENT))).state == "present"
