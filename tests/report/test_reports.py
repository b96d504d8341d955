import io
import itertools

import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from agent_test.command.progress import LiveProgress, PlainProgress
from agent_test.model.events import FindingConfirmed, Notice, RouteFinished, RouteStarted
from agent_test.model.results import ActionNode, PageInfo
from agent_test.model.text import markdown
from agent_test.model.traffic import AllowRule, JudgedRequest
from agent_test.report.merging import merge_results
from tests.fake_engine import FakeEngine, a_finding, a_result, buggy_engine
from tests.run_folder import RunFolder

MARKUP = "<img src=x> ![a](b) **c** `d` | e\n# f \x1b[2J [red]g[/red] &lt; ``` \ud83d"
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture
def out(tmp_path):
    return RunFolder(tmp_path)


def test_one_cause_is_one_finding_in_any_order():
    results = [
        a_result("/b", findings=[a_finding("/b", severity="critical")]),
        a_result("/a", findings=[a_finding("/a")], unconfirmed=[a_finding("/a", "Flaky")]),
        a_result("/c", unconfirmed=[a_finding("/c"), a_finding("/c", "Flaky")]),
    ]
    for order in itertools.permutations(results):
        [confirmed], [unconfirmed] = merge_results(order)
        assert (confirmed.severity, confirmed.route) == ("critical", "/b")
        assert confirmed.routes == ["/a", "/b"]
        assert (unconfirmed.title, unconfirmed.routes) == ("Flaky", ["/a", "/c"])


def test_the_totals_are_the_sums_of_the_routes(out):
    out.run(buggy_engine(), yes=True)
    assert "| Major | 1 |\n| Minor | 0 |\n| Total | 1 |" in out.report
    assert "| /orders | partial | 0 | 1 | 0 | 1 | 0 |" in out.report
    assert "| /orders/:id | partial | 0 | 0 | 0 | 0 | 1 |" in out.report
    assert "## Routes Without Issues\n\n- /\n- /settings\n\n" in out.report
    bugs = (out.reports / "orders_id-bugs.md").read_text(encoding="utf-8")
    assert "#### BUG-orders_id-M1: Export fails\n\n- **Severity:** major" in bugs
    assert '2. Click the "Export" button' in bugs


def test_what_was_not_tested_is_no_pass_and_comes_with_its_rule(out):
    rule = AllowRule(method="POST", path="/rpc/*", operation='say "hi": #1')
    stopped = [
        JudgedRequest(
            method="POST", url="http://localhost:3000/rpc/1", category="write", rule=rule
        ),
        JudgedRequest(
            method="POST", url="http://localhost:3000/track", category="telemetry", count=3
        ),
    ]
    actions = [
        ActionNode(label="Save", outcome="stopped", note="POST /rpc/1"),
        ActionNode(label="Row", outcome="same", count=9),
    ]
    search = JudgedRequest(method="POST", url="http://localhost:3000/search", category="read")
    results = {
        "/": a_result(
            "/", status="untested", note="needs POST /rpc/1", stopped=stopped, actions=[]
        ),
        "/orders": a_result(
            "/orders", actions=actions, stopped=stopped, posts_allowed=[search], limits=["depth 8"]
        ),
    }
    out.run(FakeEngine(results=results), yes=True)
    for text in (
        "Tested 3 of 4 routes (1 could not be tested).",
        "## Routes Without Issues\n\n- /orders\n",
        "| / | needs POST /rpc/1 |",
        "| Exercised | 2 |\n| Same as one exercised | 9 |",
        "| Save | /orders | POST /rpc/:id |",
        "| POST http://localhost:3000/rpc/1 | 2 | /, /orders | write |",
        "Also stopped: 6 requests (telemetry).",
        "| POST http://localhost:3000/search | 1 | /orders | read |",
        "- /orders: depth 8",
    ):
        assert text in out.report
    [block] = [token.content for token in PARSER.parse(out.report) if token.type == "fence"]
    assert YAML(typ="safe").load(block) == {"allow": [rule.model_dump(exclude_none=True)]}


def test_a_screenshot_that_is_gone_is_not_cited(out):
    out.run(buggy_engine(), yes=True)
    (out.root / out.findings["findings"][0]["screenshot"]).unlink()
    out.run(FakeEngine(), retest=("/",))
    assert out.findings["findings"][0]["screenshot"] is None


def test_page_text_stays_text_in_every_report(out):
    rule = AllowRule(operation=MARKUP)
    result = a_result(
        "/",
        findings=[a_finding("/", MARKUP).model_copy(update={"detail": MARKUP})],
        actions=[ActionNode(label=MARKUP, outcome="unreachable", note=MARKUP)],
        page_info=PageInfo(title=MARKUP),
        console_errors=[MARKUP, "# heading", "---"],
        stopped=[
            JudgedRequest(method="POST", url=MARKUP, category="write", reason=MARKUP, rule=rule)
        ],
    )
    out.run(FakeEngine(results={"/": result}), yes=True)
    for name in ("FINAL-REPORT.md", "root-bugs.md"):
        text = (out.reports / name).read_text(encoding="utf-8")
        html = PARSER.render(text)
        assert "&lt;img src=x&gt; ![a](b) **c** `d` | e # f" in html
        assert ("<img" in html, "<hr" in html, "\x1b" in text) == (False, False, False)
        assert html.count("<h1>") == html.count("<pre>") == 1


@pytest.mark.parametrize(
    "text", ["1. x", "- x", "> x", "_x_", "a_b", "~~x~~", "x #", "a\\", "<!--"]
)
def test_escaped_text_renders_as_itself(text):
    for template in ("- {}", "### {}", "| a |\n|---|\n| {} |"):
        inline = [t for t in PARSER.parse(template.format(markdown(text))) if t.type == "inline"]
        assert [(child.type, child.content) for child in inline[-1].children] == [("text", text)]


@pytest.mark.parametrize("listener", [PlainProgress, LiveProgress])
def test_page_text_stays_text_in_progress(listener):
    progress = listener(stream := io.StringIO())
    for event in (
        Notice(MARKUP),
        RouteStarted(MARKUP, 0, 2),
        FindingConfirmed(a_finding("/", MARKUP)),
        RouteFinished(a_result("/"), 1, 2),
    ):
        progress(event)
    progress.pause()
    lines = stream.getvalue().strip().splitlines()
    assert [line.count("[red]g[/red]") for line in lines] == [1, 1, 0]
    assert lines[2] == "[1/2] /: 1 of 1 control exercised; 0 bugs found."
    assert "\x1b[2J" not in stream.getvalue()
