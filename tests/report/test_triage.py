"""Baselines, ignore rules and accessibility, in each of the reports."""

import ast
import asyncio
import io
import json
from xml.etree import ElementTree

import pytest

from agent_test.checks.custom import load_checks
from agent_test.codegen.finding_test import render_test
from agent_test.command.progress import PlainProgress
from agent_test.config.config import Config, read_config
from agent_test.model.errors import BadInput
from agent_test.model.findings import Expectation
from agent_test.model.proof import Proof, Signal
from agent_test.model.steps import Locator, Step
from agent_test.model.triage import IgnoreRule
from agent_test.report.baseline import read_baseline
from agent_test.report.sources import SourceFiles, SourceLocation
from agent_test.run.command import exit_code
from tests.fake_engine import URL, FakeEngine, a_finding, a_result
from tests.flows import replay_flow, run_flow
from tests.run_folder import RunFolder

HOSTILE = '"\'\'\'""" \\ \n\r\x00\x1b \u2028\ud83d ]]> <b> [a](b) $x {y} \nimport os'


@pytest.fixture
def out(tmp_path):
    return RunFolder(tmp_path)


def engine_with(*findings, **more):
    routes = {finding.route for finding in findings}
    results = {r: a_result(r, findings=[f for f in findings if f.route == r]) for r in routes}
    return FakeEngine(results=results | more)


def run_with(out, engine, *rules, **flags):
    with engine.installed():
        summary = asyncio.run(run_flow(URL, out.root, Config(ignore=rules), out.listen, **flags))
    out.check()
    return summary


def junit_cases(out, suite):
    cases = ElementTree.parse(out.reports / "junit.xml").findall(f"*[@name='{suite}']/testcase")
    return {c.get("name").partition(" [")[0]: [each.tag for each in c] for c in cases}


def sarif_results(out):
    return out.json("monkey-test-reports/findings.sarif")["runs"][0]["results"]


def test_only_new_findings_fail_and_only_tested_ones_are_fixed(out):
    old, mended = a_finding("/", "Old"), a_finding("/orders", "Mended")
    unseen, flaky = a_finding("/settings", "Unseen"), a_finding("/orders", "Flaky")
    out.run(engine_with(old, mended, unseen, flaky), yes=True)
    others = {
        "/settings": a_result("/settings", status="untested"),
        "/orders": a_result("/orders", unconfirmed=[flaky]),
    }
    # The baseline is the very file that this run archives.
    summary = out.run(engine_with(old, **others), yes=True, baseline=out.reports / "findings.json")
    assert (exit_code(summary, "minor"), summary.findings != []) == (0, True)
    baseline = out.findings["baseline"]
    assert [each["title"] for each in baseline["fixed"]] == ["Mended"]
    assert [(each["title"], each["why"]) for each in baseline["not_retested"]] == [
        ("Unseen", "/settings was not tested")
    ]
    assert f"| Mended | {mended.id} | /orders | fixed |" in out.report
    assert len(list(out.reports.glob("tests/test_*.py"))) == 1

    summary = out.run(engine_with(old, a_finding("/", "New")), yes=True, baseline=out.root)
    assert exit_code(summary, "major") == 1
    assert "Since the baseline: 1 new, 0 fixed." in summary.findings_sentence()
    assert junit_cases(out, "findings") == {"Old": ["skipped"], "New": ["failure"]}
    assert sorted(each["baselineState"] for each in sarif_results(out)) == ["new", "unchanged"]


def test_what_shows_again_as_a_lead_is_not_fixed(out):
    slow, mended = a_finding("/", "Slow"), a_finding("/", "Mended")
    out.run(engine_with(slow, mended), yes=True)
    out.run(FakeEngine(results={"/": a_result("/", leads=[slow])}), yes=True, baseline=out.root)
    assert [each["title"] for each in out.findings["baseline"]["fixed"]] == ["Mended"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("{", "not valid JSON"),
        ("[]", "no list of a run's findings"),
        ('{"findings": [], "action_tree": {}}', "no list of a run's findings"),
        ('{"findings": [{"title": "x"}]}', "finding 1 of .* has no id"),
        ('{"findings": [{"id": "x", "severity": 3}]}', "has a wrong severity"),
    ],
)
def test_a_wrong_baseline_is_refused_before_anything_is_changed(out, text, problem):
    (file := out.root / "known.json").write_text(text)
    with pytest.raises(BadInput, match=problem):
        out.run(FakeEngine(), yes=True, baseline=file)
    assert list(out.root.iterdir()) == [file]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_may_be_trimmed_to_ids_and_saved_on_windows(tmp_path, encoding):
    (file := tmp_path / "known.json").write_text('{"findings": [{"id": "a-1"}]}\r\n', encoding)
    assert [finding.id for finding in read_baseline(file).findings] == ["a-1"]


def test_the_progress_neither_shows_nor_counts_an_ignored_finding(out):
    config = Config(ignore=(IgnoreRule("Ticket 12", text="noisy"),))
    engine = engine_with(a_finding("/", "Noisy widget"), a_finding("/", "Lost export"))
    screen = io.StringIO()

    with engine.installed():
        asyncio.run(run_flow(URL, out.root, config, PlainProgress(screen), yes=True))

    assert ("Lost export" in screen.getvalue(), "Noisy" in screen.getvalue()) == (True, False)
    assert "/: 1 of 1 control exercised; 1 bug found." in screen.getvalue()


def test_ignored_findings_are_listed_apart_until_their_rule_goes(out):
    shared = [a_finding(route, "Shared") for route in ("/", "/orders/:id")]
    rules = (
        IgnoreRule("Ticket 12", text="noisy  WIDGET", kind="http-5xx"),
        IgnoreRule("Being rewritten", route="/orders/*"),
        IgnoreRule("Long gone", kind="hang"),
    )
    run_with(out, engine_with(a_finding("/", "Noisy widget"), *shared), *rules, yes=True)
    assert [(f["title"], f["routes"]) for f in out.findings["findings"]] == [("Shared", ["/"])]
    assert [(f["title"], f["ignored"]) for f in out.findings["ignored"]] == [
        ("Noisy widget", "Ticket 12")
    ]
    assert "This rule matched nothing: kind: hang" in out.report
    assert "- Shared: Being rewritten" in (out.reports / "orders_id-bugs.md").read_text("utf-8")
    assert junit_cases(out, "findings") == {"Shared": ["failure"], "Noisy widget": ["skipped"]}
    assert [each["message"]["text"].split("\n")[0] for each in sarif_results(out)] == ["Shared"]

    assert exit_code(run_with(out, FakeEngine(), IgnoreRule("All", route="*")), "minor") == 0
    assert len(run_with(out, FakeEngine()).findings) == len(out.findings["findings"]) == 2
    assert "## Ignored" not in out.report


def test_accessibility_is_counted_apart(out):
    changes = {
        "kind": "accessibility",
        "expectation": Expectation(rule="accessibility", given={"rule": "label"}),
    }
    barriers = [
        a_finding(r, "No label", "critical").model_copy(update=changes) for r in ("/", "/orders")
    ]
    summary = out.run(engine_with(*barriers), yes=True)
    assert exit_code(summary, "minor") == 0
    assert summary.findings_sentence() == (
        "Findings: 0 critical, 0 major, 0 minor. Accessibility, counted apart: 1 rule broken."
    )
    assert [each["kind"] for each in out.findings["findings"]] == ["accessibility"]
    assert "| label | No label | /, /orders |" in out.report
    assert [entry["bugs_count"] for entry in out.state["completed"]] == [0] * 4
    assert list(junit_cases(out, "routes").values()) == [[]] * 4
    assert [(r["ruleId"], r["level"]) for r in sarif_results(out)] == [
        ("accessibility/label", "note")
    ]


def test_page_text_stays_text_in_xml_and_in_code(out):
    step = Step(
        action="fill", locator=Locator(role=HOSTILE, name=HOSTILE, css=HOSTILE), value=HOSTILE
    )
    finding = a_finding("/")
    finding = finding.model_copy(
        update={
            "title": HOSTILE,
            "expected": HOSTILE,
            "steps": [*finding.steps, step],
            "proof": Proof(by="check", signal=Signal(type="script", text=HOSTILE)),
        }
    )
    tree = ast.parse(render_test(finding, URL).encode())
    [test] = [node for node in tree.body if getattr(node, "name", "").startswith("test_")]
    assert [n.value for n in ast.walk(test) if isinstance(n, ast.Constant)].count(HOSTILE) == 5
    out.run(engine_with(finding), yes=True)
    assert list(junit_cases(out, "findings").values()) == [["failure"]]
    assert r"\[a\](b)" in sarif_results(out)[0]["message"]["text"]


@pytest.mark.parametrize(
    ("stack", "place"),
    [
        (
            "at x (http://h/node_modules/.vite/deps/react.js?v=1:9:1)\n"
            "at sum (http://h:5173/src/Cart.tsx?t=17:12:5)",
            SourceLocation("web/src/Cart.tsx", 12, 5),
        ),
        ("at http://h/static/my%20lib.js:3", SourceLocation("static/my lib.js", 3, None)),
        (
            'File "/x/site-packages/a.py", line 2\nFile "/srv/shop/views.py", line 7',
            SourceLocation("shop/views.py", 7, None),
        ),
        ("at Page (app/(shop)/[id]/page.js:8:3)", SourceLocation("app/(shop)/[id]/page.js", 8, 3)),
        ("at onclick (http://h/orders:4:2)", None),
        ("GET /app.js returned 500", None),
    ],
)
def test_a_stack_leads_to_the_projects_own_file(tmp_path, stack, place):
    for name in ("web/src/Cart.tsx", "web/old/Cart.tsx", "shop/views.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert SourceFiles(tmp_path).locate(stack) == place


def test_replay_refuses_what_it_must_not_or_cannot_do(out):
    writing = a_finding("/", "Writes").model_copy(update={"writes": True})
    seen = a_finding("/", "Seen").model_copy(update={"steps": [], "source": "reviewer"})

    def ask(given):
        return asyncio.run(replay_flow(given, out.root, Config(), out.listen))

    with pytest.raises(BadInput, match="no findings in"):
        ask("x")
    out.run(engine_with(writing, seen), yes=True)
    with pytest.raises(BadInput, match="--safe-to-mutate"):
        ask(writing.id)
    with pytest.raises(BadInput, match="2 ids start with"):
        ask("http")
    assert ask(seen.id[-8:].upper()).state == "unknown"
    (out.reports / "findings.json").write_text(json.dumps([]))
    with pytest.raises(BadInput, match="is damaged"):
        ask(seen.id)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("ignore:\n- kind: hang", "line 2.*needs a reason"),
        ("ignore:\n- reason: x", "needs an id, kind, route or text"),
        ("ignore:\n- {kind: hang, route: , reason: x}", "route is empty"),
        ("ignore:\n- {kind: js-eror, reason: x}", 'Did you mean "js-error"'),
        ("checks: missing.py", "must be a Python file"),
    ],
)
def test_wrong_rules_in_the_config_are_refused(tmp_path, text, problem):
    (file := tmp_path / "testagent.config.yaml").write_text(text)
    with pytest.raises(BadInput, match=problem):
        read_config(file)


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("x = 1", "has no check"),
        ("\nimport nowhere", "mine.py, line 2: ModuleNotFoundError"),
        ("def check(:", "SyntaxError"),
        ("async def check_it(scene): ...", "plain `def` that takes one scene"),
        ("def check_it(): ...", "plain `def` that takes one scene"),
    ],
)
def test_checks_that_cannot_work_are_refused(tmp_path, source, problem):
    (file := tmp_path / "mine.py").write_text(source)
    with pytest.raises(BadInput, match=problem):
        load_checks([file], print)


def test_github_can_tell_apart_findings_of_one_kind_at_one_place(out):
    out.run(engine_with(a_finding("/", "One"), a_finding("/", "Two")), yes=True)

    [run] = out.json("monkey-test-reports/findings.sarif")["runs"]
    hashes = {each["partialFingerprints"]["primaryLocationLineHash"] for each in run["results"]}
    assert hashes == {each["id"] for each in out.findings["findings"]}
    [rule] = run["tool"]["driver"]["rules"]
    assert (len(hashes), {"fullDescription", "help"} < rule.keys()) == (2, True)
