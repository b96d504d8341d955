"""Incomplete routes, and one set of figures in every place."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from agent_test.command.base import Context
from agent_test.config.config import Config
from agent_test.model.api import ApiRecord
from agent_test.model.results import ActionNode, AgentSummary
from agent_test.model.shards import Shard
from agent_test.report.gaps import operation_rows
from agent_test.report.merging import merge_results
from agent_test.run.command import exit_code, print_summary
from agent_test.run.hosted_run import summary_reply
from agent_test.run.merge import merge
from agent_test.run.options import MergeOptions, StatusOptions
from agent_test.run.status import show_status
from agent_test.sweep.similar_controls import SimilarControls
from tests.fake_engine import FakeEngine, a_finding, a_result
from tests.run_folder import RunFolder

FIGURES = {"controls": 21, "exercised": 4, "same": 9, "disabled": 1, "stopped": 3, "left": 4}
SENTENCE = "Exercised 4 of 21 controls: 9 same, 1 disabled, 3 stopped, 4 left."


def node(label, outcome="exercised", count=1):
    note = "the time ran out" if outcome == "unreachable" else None
    return ActionNode(label=label, outcome=outcome, count=count, note=note, action_result="seen")


def engine():
    actions = [node("Sort"), node("Row", "same", 9), node("Off", "disabled")]
    actions += [node("Delete", "stopped", 3), node("Export", "unreachable", 4)]
    tester = AgentSummary(at="2025-01-02T03:04:05Z", not_checked=["the tax rates"])
    return FakeEngine(
        results={
            "/orders": a_result("/orders", actions=actions),
            "/settings": a_result("/settings", tester=tester),
        }
    )


@pytest.fixture
def out(tmp_path):
    return RunFolder(tmp_path / "out")


def junit(out):
    return ElementTree.parse(out.reports / "junit.xml")


def test_every_place_gives_the_same_figures(out, capsys):
    summary = out.run(engine(), yes=True)
    reply = summary_reply(summary)
    properties = {p.get("name"): int(p.get("value")) for p in junit(out).iter("property")}
    sarif = out.json("monkey-test-reports/findings.sarif")["runs"][0]["properties"]
    show_status(StatusOptions(out.root, as_json=True))
    status = json.loads(capsys.readouterr().out)
    assert [each["coverage"] for each in (out.findings, reply, sarif, status)] == [FIGURES] * 4
    assert properties == {f"coverage.{name}": number for name, number in FIGURES.items()}

    print_summary(summary, again=None)
    closing = "\n".join(capsys.readouterr().out.splitlines()[-4:])
    show_status(StatusOptions(out.root, as_json=False))
    html = (out.reports / "report.html").read_text(encoding="utf-8")
    tops = (out.report.partition("## Bug Statistics")[0], html.partition("</header>")[0])
    for text in (closing, capsys.readouterr().out, reply["message"], *tops):
        assert SENTENCE in text and "(1 incomplete)" in text


def test_an_incomplete_route_passes_nowhere_until_it_is_tested_again(out):
    assert exit_code(out.run(engine(), yes=True), "minor") == 0
    why = "4 of 18 controls left: the time ran out"
    entries = {each["route"]: each for each in out.state["completed"]}
    assert entries["/orders"]["status"] == "incomplete"
    assert out.json("monkey-test-reports/orders.json")["status"] == "incomplete"
    assert out.findings["incomplete"] == [{"route": "/orders", "why": why}]
    assert "incomplete" in out.row("/orders") and "| /orders | incomplete |" in out.report
    assert "- /orders\n" not in out.report.partition("## Routes Without Issues")[2]
    html = (out.reports / "report.html").read_text(encoding="utf-8")
    assert re.findall(r'class="tile incomplete" data-route="(.*?)"', html) == ["/orders"]
    skipped = [each.get("message") for each in junit(out).iter("skipped")]
    assert skipped == [f"Incomplete: {why}", "Not checked by an agent: the tax rates"]
    assert entries["/settings"]["not_checked"] == ["the tax rates"]
    assert "the tax rates" in out.report and ">the tax rates</td>" in html

    assert out.run(again := FakeEngine(), retest=("incomplete",)).incomplete == {}
    assert again.paths == ["/orders"] and "| pass" in out.row("/orders")


def test_a_pass_that_an_earlier_release_stored_with_controls_left_is_none(out, capsys):
    out.run(engine(), yes=True)
    for path in (out.state_file, out.reports / "orders.json"):
        path.write_text(path.read_text().replace('"incomplete"', '"pass"'))
    show_status(StatusOptions(out.root, as_json=True))
    assert json.loads(capsys.readouterr().out)["incomplete"] == 1
    assert list(out.run(again := FakeEngine()).incomplete) == ["/orders"]
    assert again.paths == []
    assert out.json("monkey-test-reports/orders.json")["status"] == "incomplete"


@pytest.mark.parametrize(("least", "code"), [(50, 0), (50.1, 1)])
def test_the_gate_is_on_exercised_against_left(out, least, code):
    summary = out.run(engine(), yes=True, min_coverage=least)
    assert exit_code(summary, "never") == len(list(junit(out).iter("failure"))) == code
    said = "Coverage is 50% (4 exercised, 4 left), under the minimum of 50.1%."
    assert (said in out.report) == bool(code)


def test_a_merge_keeps_what_is_incomplete_and_takes_its_gate_from_the_config(out, tmp_path):
    shards = [RunFolder(tmp_path / str(index)) for index in (1, 2)]
    for index, shard in enumerate(shards, 1):
        shard.run(engine(), yes=True, shard=Shard(index, 2))
    options = MergeOptions([each.root for each in shards], out.root)
    [summary] = merge(options, Context(Config(min_coverage=80), out.listen)).values()
    assert (out.findings["coverage"], list(summary.incomplete)) == (FIGURES, ["/orders"])
    assert exit_code(summary, "never") == 1


@pytest.mark.parametrize(("left", "code"), [(36, 0), (37, 3)])
def test_a_run_that_left_nearly_everything_does_not_succeed(out, left, code):
    result = a_result("/", actions=[node("Sort"), node("Rest", "unreachable", left)])
    summary = out.run(FakeEngine(results={"/": result}), yes=True)
    assert exit_code(summary, "major") == code
    assert ("Next to nothing was tested" in out.report) == bool(list(junit(out).iter("error")))
    assert summary_reply(summary)["status"] == ("blocked" if code else "done")


@pytest.mark.parametrize(
    ("actions", "is_fixed"),
    [
        ([node("Export"), node("Print", "unreachable")], True),
        ([node("Print")], True),
        ([node("Sort"), node("Menu", "unreachable")], False),
        ([node("Sort"), node("Export", "same"), node("Print", "unreachable")], False),
        ([node("Sort"), node("Export", "stopped")], False),
        ([node("Sort"), node("Export", "disabled")], False),
    ],
)
def test_a_finding_is_fixed_only_if_its_control_was_used_or_is_gone(out, actions, is_fixed):
    out.run(FakeEngine(results={"/": a_result("/", findings=[a_finding("/")])}), yes=True)
    out.run(FakeEngine(results={"/": a_result("/", actions=actions)}), yes=True, baseline=out.root)
    assert bool(out.findings["baseline"]["fixed"]) == is_fixed


@pytest.mark.parametrize(
    ("models", "outcome"),
    [
        (["unreachable", "exercised"], "same"),
        (["unreachable", "stopped"], "stopped"),
        (["disabled", "unreachable"], "unreachable"),
        (["disabled"], "disabled"),
        ([], "unreachable"),
    ],
)
def test_a_control_is_the_same_only_as_one_that_was_exercised(models, outcome):
    similar_controls, spare, rest = SimilarControls(), node("Spare"), node("Rest")
    under_way = ActionNode(label="Not used yet")
    similar_controls.add(rest, [spare], "like the spare")
    similar_controls.add(
        spare, [spare, under_way, *(node("Edit", each) for each in models)], "alike"
    )
    similar_controls.settle()
    assert (spare.outcome, rest.outcome) == (outcome, outcome)


def test_an_operation_counts_the_bugs_that_the_report_lists(out):
    twins = [
        a_finding("GET /boats", title).model_copy(update={"same_cause": "one"}) for title in "ab"
    ]
    api = ApiRecord(
        url="http://localhost", source="", results=[a_result("GET /boats", findings=twins)]
    )
    summary = replace(
        out.run(FakeEngine(), yes=True), api=api, findings=merge_results(api.results)[0]
    )
    assert [row[:2] for row in operation_rows(summary)] == [("GET /boats", "1 bug")]
