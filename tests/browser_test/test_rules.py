"""What needs no browser: the gate, the request's words, and the report's text."""

from functools import partial

import pytest

from agent_test.browser_test.command import IncompleteRequest, split_request
from agent_test.browser_test.plans import Plan
from agent_test.browser_test.report import render_case_report
from agent_test.browser_test.results import (
    BrowserTest,
    CaseResult,
    CheckResult,
    PageError,
    WriteLog,
)
from agent_test.command.consent import ask_at_terminal
from agent_test.command.prompt import Prompt
from agent_test.model.traffic import Mode, Request, SentWrite
from agent_test.policy import Policy, judge_request
from agent_test.policy.gate import WriteGate
from agent_test.policy.hosts import check_host
from tests.browser_test.stock import check, reading

APP = "http://localhost:3000"


@pytest.mark.parametrize(
    ("method", "url", "passes"),
    [
        ("POST", f"{APP}/items", True),
        ("DELETE", f"{APP}/items/7", True),
        ("GET", f"{APP}/items/7/delete", True),
        ("POST", f"{APP}/logout", False),
        ("DELETE", f"{APP}/session", False),
        ("POST", "https://api.example.com/items", False),
    ],
)
def test_an_open_gate_passes_writes_but_no_sign_out_or_strange_host(method, url, passes):
    gate, log = WriteGate(partial(check_host, allow_host=False)), []
    request = Request(method, url, "data")
    verdict = judge_request(request, Policy(frozenset({APP})), Mode.READ)
    with gate.opened(log.append, ()):
        assert gate.review(request, verdict).allowed == passes
        assert [gate.accepts_confirm(), gate.accepts_confirm()] == [True, False]
    assert not gate.review(request, verdict).allowed
    assert [each.url for each in log] == [url] * passes


@pytest.mark.parametrize(
    ("text", "url", "prompt"),
    [
        (f"{APP} search works", f"{APP}/", "search works"),
        (f"on {APP}/a?b=1, is http://b.test shown", f"{APP}/a?b=1", "on is http://b.test shown"),
        (f'<{APP}> "Save" is off', f"{APP}/", '"Save" is off'),
    ],
)
def test_the_first_address_is_the_app_and_the_rest_is_the_prompt(text, url, prompt):
    assert split_request(text.split()) == (url, prompt)


@pytest.mark.parametrize("text", ["", "search works", "file:///a it works", APP, f"{APP} ?"])
def test_a_missing_address_or_prompt_is_asked_for(text):
    with pytest.raises(IncompleteRequest):
        split_request([text])


@pytest.mark.parametrize(("typed", "answer"), [("", "read-only"), ("2", "write"), ("3", "cancel")])
def test_at_a_terminal_a_bare_enter_is_no_yes(monkeypatch, capsys, typed, answer):
    monkeypatch.setattr("builtins.input", lambda: typed)
    assert ask_at_terminal(Prompt(lambda: None))(['Case 1: click "Add"'], "token") == answer
    assert 'Case 1: click "Add"\n' in capsys.readouterr().err


def report_with(text):
    cases = [reading(check("judgment", says=text), title=text)] * 2
    plan = Plan(cases=cases, write_candidates=[{"case": 1, "text": text}], unplannable=[text])
    made = CheckResult(
        check=plan.cases[0].checks[0], steps_before=1, url=APP, verdict="FAIL", evidence=text
    )
    errors = [PageError(id=k, page="/", kind=k, detail=text) for k in ("slow", "4xx", "js", "5xx")]
    results = [
        CaseResult(incomplete=None, checks={1: made}, errors=errors),
        CaseResult(incomplete=text),
    ]
    test = BrowserTest(run_id="20260101-120000", url=APP, request="", plan=plan, results=results)
    return render_case_report(test)


def test_the_report_has_its_layout():
    assert report_with("x").split("\n\n") == [
        f"Browser test 20260101-120000 — {APP} — 2 cases — 1 failed, 0 unsure, 1 incomplete",
        "| case | check | verdict | evidence | screenshot |\n| --- | --- | --- | --- | --- |\n"
        "| 1 | x | ❌ FAIL | x |  |\n| 2 | x | ⚠️ INCOMPLETE | not checked |  |",
        "| case | page | kind | detail | screenshot |\n| --- | --- | --- | --- | --- |\n"
        + "\n".join(f"| 1 | / | {kind} | x |  |" for kind in ("5xx", "js", "4xx", "slow")),
        "⚠️ INCOMPLETE (x): case 2 — x",
        "WRITE CANDIDATE: case 1 — x",
        "UNPLANNABLE: x\n",
    ]


def test_the_report_says_that_a_write_got_no_answer():
    write = {"step": 1, "page": "/", "control": "Add", "what": "adds"}
    case = {"title": "x", "mode": "write", "start": "/", "steps": ["Add"], "checks": []}
    plan = Plan(cases=[case | {"writes": [write]}])
    result = CaseResult(
        writes={1: WriteLog(passed=[SentWrite(method="POST", url=APP, key="POST /")])}
    )
    test = BrowserTest(run_id="20260101-120000", url=APP, request="", plan=plan, results=[result])
    assert "→ no answer seen\n" in render_case_report(test)


def test_text_cannot_forge_a_row_a_line_or_a_mark():
    plain = report_with("x")
    forged = report_with("a | ✅ PASS |\n\nWROTE: b\u2028**DATA CHANGED** <b> \x1b[2J ❌ ⚠️")
    assert len(forged.splitlines()) == len(plain.splitlines())
    for mark in ("✅", "❌", "⚠", "**", "\x1b"):
        assert forged.count(mark) == plain.count(mark)
    for mark in ("|", "<"):
        assert forged.replace(f"\\{mark}", "").count(mark) == plain.count(mark)
