"""The verdict on a target, and the table from requirements to results."""

import pytest

from agent_test.model.steps import expect
from agent_test.suite.plan.traceability import write_traceability
from agent_test.suite.records import PlannedScenario, RequirementLink, ScenarioResult
from agent_test.suite.runner.run import RunnerOptions
from agent_test.suite.verdict import judge, validate, verdict_table
from agent_test.suite.writing.files import write_suite
from tests.suite.harbour import plan_of, project, scenario


def results(**statuses):
    return [ScenarioResult(id=key, status=status) for key, status in statuses.items()]


@pytest.mark.parametrize(
    ("second", "criteria", "status"),
    [
        ("passed", {"min_scenarios": 2}, "pass"),
        ("passed", {"min_scenarios": 3}, "fail"),
        ("flaky", {"min_scenarios": 1}, "pass"),
        ("flaky", {"min_scenarios": 2}, "fail"),
        ("skipped", {"min_scenarios": 2}, "fail"),
        ("failed", {"min_scenarios": 1}, "fail"),
        ("failed", {"min_scenarios": 1, "must_pass": False}, "pass"),
        ("failed", {"min_scenarios": 1, "must_pass": ["the  first"]}, "pass"),
        ("flaky", {"min_scenarios": 1, "must_pass": ["b"]}, "fail"),
        ("passed", {"min_scenarios": 1, "must_pass": ["No such test"]}, "fail"),
    ],
)
def test_a_scenario_counts_once_by_its_worst_result(second, criteria, status):
    found = {"python": results(a="passed", b=second), "ts": results(a="passed", b="passed")}
    verdict = judge("harbour", found, titles={"a": "The first"}, **criteria)
    assert (verdict.status, verdict.scenarios) == (status, 2)


def test_a_target_without_a_suite_fails_the_gate(tmp_path):
    verdict, _ = validate("harbour", tmp_path, RunnerOptions(), min_scenarios=0)
    head, row = verdict_table([verdict]).splitlines()
    assert row[head.index("STATUS") :].startswith("fail") and "suite run harbour" in row


def test_the_table_shows_results_and_gaps_and_spares_a_users_file(tmp_path):
    def tracing(ref):
        return [RequirementLink(kind="requirement", ref=ref)]

    plan = plan_of(
        scenario("a", expect("text", "x"), title="Lists | ships", traces_to=tracing("REQ-1")),
        PlannedScenario(id="b", title="Sinks", traces_to=tracing("REQ-2")),
    )
    write_suite(plan, project(tmp_path), "ts")
    (tmp_path / "traceability.md").write_text("mine")
    for _ in range(2):
        path = write_traceability(tmp_path, plan, {"ts": results(a="failed")}, ["REQ-1", "REQ-3"])
    assert path.read_text().splitlines()[-3:] == [
        r"| REQ-1 | Lists \| ships | tests/3-a.spec.ts | failed |",
        "| REQ-2 | Sinks |  | no test |",
        "| REQ-3 |  |  | not covered |",
    ]
    assert (tmp_path / "traceability.md").read_text() == "mine"
    assert len(list(tmp_path.glob("*.md"))) == 2
