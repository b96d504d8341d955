"""The tester and review phases of a run, with neither a browser nor a model."""

import asyncio
import contextlib
import json
from types import SimpleNamespace

import pytest

from agent_test.agents import scheduler
from agent_test.agents.browsing.record import RecordedStep, SessionRecord
from agent_test.agents.jobs import JobFailed, JobPostponed
from agent_test.command.agent_sources import HostAgents, parse_models
from agent_test.command.base import Context
from agent_test.config.config import Config, read_config
from agent_test.config.private import GRANTS, read_private
from agent_test.engine.sign_in.files import save_sign_in, saved_sign_in
from agent_test.model.errors import BadInput
from agent_test.model.identity import Credentials
from agent_test.model.results import ActionNode
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import navigate
from agent_test.run.hosted_run import run_for_host
from agent_test.run.options import NextOptions
from agent_test.run.status import read_status
from tests.fake_engine import ALL, URL, FakeEngine, a_result
from tests.plugin.scripted import finding, paint
from tests.run import test_original_files
from tests.run_folder import RunFolder

original = test_original_files.out


class Engine(FakeEngine):
    """Its sweep leaves real pictures, and each of its sessions has opened a page."""

    pictures = 2
    blocked = None
    site = SimpleNamespace(masker=Masker())

    async def sweep(self, run_store):
        due = [route.path for route in run_store.pending()]
        complete = await super().sweep(run_store)
        for route in due:
            paint(run_store.screenshots_dir(route, fresh=True), {"02-toolbar": self.pictures})
        return complete

    def tab(self):
        return contextlib.nullcontext()

    def grant(self, name, screenshots_dir):
        assert screenshots_dir.name

    def record(self, name):
        steps = [RecordedStep(number=1, step=navigate(URL), url=URL)]
        return SessionRecord(steps=steps, last_used=0, blocked=self.blocked)

    async def end(self, name):
        assert read_private(GRANTS, name) is None


class Agents:
    """`troubles` gives, by a job's title, what befalls its attempts in turn."""

    command = None

    def __init__(self, troubles=None, claim=None):
        self.troubles, self.claim = troubles or {}, claim
        self.batches, self.assignments, self._at_work = [], [], 0

    @property
    def titles(self):
        return [each.job.title for each in self.assignments]

    async def perform(self, assignment):
        self.assignments.append(assignment)
        if not self._at_work:
            self.batches.append(0)
        self.batches[-1] += 1
        self._at_work += 1
        await asyncio.sleep(0)
        self._at_work -= 1
        if waiting := self.troubles.get(assignment.job.title):
            raise waiting.pop(0)
        job = assignment.job
        evidence = {"screenshot": job.pictures[0].name} if job.pictures else {"steps": [1]}
        found = [finding(f"{self.claim} ({job.agent})", **evidence)] if self.claim else []
        checked = {} if job.pictures else {"checked": []}
        assignment.submit({"summary": "Fine.", "findings": found, **checked})


@pytest.fixture(autouse=True)
def _claims_recur(monkeypatch):
    async def confirm_claim(finding, *_):
        return finding

    monkeypatch.setattr("agent_test.run.agents.route_jobs.confirm_claim", confirm_claim)


@pytest.fixture
def out(tmp_path):
    return RunFolder(tmp_path / "out")


def run(out, agents, engine=None, *, yes=False, **flags):
    return out.run(
        engine or Engine(),
        yes=yes or not out.state_file.exists(),
        agents=agents and HostAgents(agents),
        **flags,
    )


def stages(out, stage):
    return [route["stages"][stage] for route in out.state["routes"].values()]


def test_each_route_gets_one_tester_and_then_a_review_in_batches(out):
    summary = run(out, agents := Agents(), review_batch_size=2)
    assert agents.titles == [f"{verb} {route}" for verb in ("Test", "Review") for route in ALL]
    assert (agents.batches, summary.ending) == ([3, 1, 2, 2], "done")
    assert "Testers covered 4 of 4 routes, and reviewers 4." in out.report
    assert not (out.reports / ".jobs").exists()
    assert not any(read_private(GRANTS, each.id) for each in agents.assignments)


def test_a_run_without_a_model_goes_to_the_agents_with_no_second_sweep(out):
    run(out, None)
    assert "No model took part" in out.report
    run(out, agents := Agents(), engine := Engine())
    assert (engine.swept, engine.crawls, len(agents.titles)) == ([], [], 8)
    run(out, agents := Agents(), engine := Engine())
    assert (engine.opened, agents.titles) == ([], [])


def test_max_batches_suits_an_outside_loop_and_flags_are_remembered(out):
    agents = Agents()
    assert run(out, agents, batch_size=2, max_batches=1).ending == "capped"
    phases = [read_status(out.root)["phase"]]
    while phases[-1] != "done":
        run(out, agents, engine := Engine(), max_batches=1)
        phases.append(read_status(out.root)["phase"])
    assert (phases, agents.batches) == (["testing", "review", "done"], [2, 2, 4])
    assert engine.opened == [], "a review needs no browser"
    run(out, agents := Agents(), yes=True)
    assert agents.batches == [3, 1, 4], "a new run starts from the defaults"


def test_testers_can_be_kept_for_the_gaps(out):
    left = a_result("/settings", actions=[ActionNode(label="Pay", outcome="unreachable")])
    run(out, agents := Agents(), Engine(results={"/settings": left}), testers="gaps")
    assert [title for title in agents.titles if "Test" in title] == ["Test /settings"]
    assert "the sweep left no gaps" in out.report
    run(out, agents := Agents(), testers="all")
    assert agents.titles == [f"Test {route}" for route in ALL[:3]]


@pytest.mark.parametrize("reason", ["the sweep left no gaps", "nothing was left to try"])
def test_a_skipped_tester_is_taken_up_however_its_stored_reason_is_worded(out, reason):
    run(out, Agents(), testers="gaps")
    state = out.state
    for route in state["routes"].values():
        route["reasons"]["tester"] = reason
    out.state_file.write_text(json.dumps(state))
    run(out, agents := Agents())
    assert agents.titles == []
    run(out, agents, testers="all")
    assert agents.titles == [f"Test {route}" for route in ALL]


def test_a_crash_is_retried_under_a_new_id_and_then_marked_failed(out):
    crash = JobFailed("it crashed")
    agents = Agents({"Test /": [crash], "Test /orders": [crash] * 2, "Review /": [crash] * 2})
    assert run(out, agents).ending == "done"
    assert stages(out, "tester") == ["done", "failed", "done", "done"]
    assert out.state["completed"][0]["review_status"] == "review_failed"
    assert len({each.id for each in agents.assignments}) == 11
    run(out, agents := Agents(), engine := Engine(), retest=("failed",))
    assert (agents.titles, engine.swept) == (["Test /orders", "Review /"], [])


def test_a_busy_api_uses_up_no_attempt_and_blocks_the_run_in_the_end(out, monkeypatch):
    monkeypatch.setattr(scheduler, "PAUSES", (0.01, 0.02, 0.03))
    busy = JobPostponed("the API is busy")
    summary = run(out, Agents({"Test /": [busy] * 3, "Test /settings": [busy] * 4}))
    assert (summary.ending, stages(out, "tester")) == ("blocked", ["done", "done", "done", "due"])
    assert out.said("Waiting 0.03 s: the API is busy.")


def test_a_failed_slice_fails_the_review_and_the_others_findings_are_kept(out):
    engine = Engine()
    engine.pictures = 40
    agents = Agents({"Review / (slice 1 of 2)": [JobFailed("it crashed")] * 2}, claim="Clipped")
    summary = run(out, agents, engine, testers="gaps")
    assert (stages(out, "review"), len(summary.findings)) == (["failed", *["done"] * 3], 4)
    assert "1 of 2 slices were reviewed" in out.report


def test_no_screenshots_is_no_test_data(out):
    engine = Engine()
    engine.pictures = 0
    run(out, agents := Agents(), engine, testers="gaps")
    assert (agents.titles, out.state["meta"]["review_complete"]) == ([], 4)
    assert "| skipped | no test data |" in out.report


def test_a_run_of_the_original_is_reviewed_and_a_missing_report_fails_its_review(original):
    state = original.state
    state["completed"].append(test_original_files.completed("/gone", "gone", "review_pending"))
    original.state_file.write_text(json.dumps(state))
    paint(original.root / "monkey-test-screenshots/orders", {"01-table-page": 1})
    theirs = (original.reports / "orders.json").read_text()
    run(original, Agents(claim="Clipped"), testers="gaps")
    reviews = {entry["route"]: entry["review_status"] for entry in original.state["completed"]}
    assert (reviews["/orders"], reviews["/gone"]) == ("review_complete", "review_failed")
    assert (original.reports / "orders.json").read_text() == theirs
    again = [f for f in run(original, None).findings if f.route == "/orders" and f.screenshot]
    assert [each.title for each in again] == ["Clipped (report-reviewer)"]


def test_an_app_that_goes_away_blocks_the_run_and_fails_no_tester(out):
    engine = Engine()
    engine.blocked = "The app does not answer."
    assert (run(out, Agents(), engine).ending, stages(out, "tester")) == ("blocked", ["due"] * 4)


def test_max_minutes_cuts_the_agents_short_too(out):
    class Endless(Agents):
        async def perform(self, assignment):
            await asyncio.Event().wait()

    summary = run(out, Endless(), max_minutes=0.001)
    assert (summary.ending, "--max-minutes" in summary.reason) == ("capped", True)


def test_a_password_in_a_result_reaches_neither_a_report_nor_a_later_prompt(out):
    account = Credentials("ada", "marker-77#x")
    run(out, agents := Agents(claim="It shows marker-77#x"), credentials=account)
    texts = [each.prompt for each in agents.assignments]
    texts += [path.read_text() for path in out.reports.glob("*.*") if path.is_file()]
    assert any("It shows ***" in text for text in texts)
    assert not any("marker-77" in text for text in texts)


async def test_the_config_sets_up_the_agents_and_flags_outrank_it(out, tmp_path):
    file = tmp_path / "testagent.config.yaml"
    file.write_text("batch_size: 1\nreview_batch_size: 1\nmodels: {page-tester: opus}\n")
    agents, options = Agents(), NextOptions.of(url=URL, out=out.root, yes=True, review_batch_size=4)
    with Engine().installed():
        await run_for_host(options, Context(read_config(file), print, agents=HostAgents(agents)))
    assert agents.batches == [1, 1, 1, 1, 4]
    assert [each.model for each in agents.assignments] == ["opus"] * 4 + [None] * 4


async def test_a_hosts_user_can_sign_in_by_hand(out, monkeypatch):
    async def sign_in(url, save_to, emit, network):
        save_sign_in("{}", save_to, emit)

    monkeypatch.setattr("agent_test.run.login.sign_in_by_hand", sign_in)
    options, engine = NextOptions(URL, out.root, yes=True, sign_in_by_hand=True), Engine()
    with engine.installed():
        reply = await run_for_host(options, Context(Config(), print))
    assert (reply["status"], engine.opened[0].identity.storage_state) == (
        "done",
        saved_sign_in(URL),
    )


def test_a_model_is_named_for_all_agents_or_for_one():
    models = parse_models(["page-tester=opus", "haiku"])
    assert (models["page-tester"], models["report-reviewer"]) == ("opus", "haiku")
    with pytest.raises(BadInput, match='Did you mean "page-tester"'):
        parse_models(["pagetester=opus"])
