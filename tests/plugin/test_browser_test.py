"""`/browser-test` in the real Claude Code CLI, and `agent-test browser-test` through the SDK."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from agent_test.browser.launch.finder import ensure_browser
from tests.browser_test.stock import (
    ADD,
    ADD_COMMANDS,
    ADDING,
    NAME,
    SEARCH_COMMANDS,
    SEARCHING,
    Stock,
    check,
    reading,
)
from tests.plugin.scripted_cases import CaseModel
from tests.site_kit import as_json, page, redirect
from tests.standin import call

slow = pytest.mark.slow
LOOK = ("open /", "snapshot", "get url", "check 1", "errors")
SUM = reading(check("text", "Total: 15"), title="Sum")


@pytest.fixture
def machine(machine):
    machine.model = machine.api.script = CaseModel()
    machine.model.work = {"Search": SEARCH_COMMANDS, "Add": ADD_COMMANDS, "Sum": LOOK}
    machine.copy_plugin()
    yield machine
    for run in machine.out.root.glob(".scratch/browser-test/2*"):
        if machine.has_engine():
            machine.agent_test("browser-test", "--json", "--stop", "--run", run.name)


def ask(machine, words):
    return machine.claude("--plugin-dir", str(machine.plugin), "-p", f"/browser-test {words}")


def test_a_read_passes_a_check_fails_and_nothing_is_asked(machine, serve):
    stock, model = Stock(serve), machine.model
    model.plans = [{"cases": [SEARCHING, SUM], "unplannable": ["The email"]}]

    said = ask(machine, f"{stock.url} search works, and the shop's total is 15")

    last = model.replies[-1]
    run_id, folder = last["run_id"], Path(last["run_dir"])
    assert said.strip() == (folder / "REPORT.md").read_text().strip()
    assert said.startswith(
        f"Browser test {run_id} — {stock.url} — 2 cases — 1 failed, 0 unsure, 0 incomplete\n"
    )
    assert re.findall(r"(?m)^\| (\d) \|.*?\| (\S+ [A-Z]+) \|", said) == [
        *[("1", "✅ PASS")] * 3,
        ("2", "❌ FAIL"),
    ]
    assert (folder / re.search(r"case-2/\S+png", said)[0]).is_file()
    assert "UNPLANNABLE: The email\n" in said
    assert [len(reply["jobs"]) for reply in model.replies if reply["jobs"]] == [1, 2]
    assert not any(reply["question"] for reply in model.replies)
    assert "the shop's total is 15" in model.agents[0].prompt
    assert all(f"--session bt-{run_id}-" in agent.prompt for agent in model.agents)
    assert folder == machine.out.root / ".scratch/browser-test" / run_id
    scope = json.loads((folder / "scope.json").read_text())
    assert scope == {"origin": stock.url, "state": last["state"]}


@slow
def test_a_confirmed_write_happens_exactly_once(machine, serve):
    stock, model = Stock(serve), machine.model
    model.plans = [{"cases": [ADDING]}]
    model.work["Add"] = [*ADD_COMMANDS, f"fill {NAME} Oar", f"write 1 {ADD}", f"click {ADD}"]

    prompt = f"/browser-test {stock.url} add an oar"
    said = machine.interactively(prompt, approving="--confirm-writes")

    [question] = [reply["question"] for reply in model.replies if reply["question"]]
    assert 'on /, click "Add": add the item "Oar"' in question["text"]
    assert stock.site.writes == ["POST /items"]
    assert f'1 case — PASS\n\nWROTE: case 1 — "Add" — POST {stock.url}/items → 303\n' in said


@slow
def test_a_write_to_which_only_the_model_says_yes_is_not_made(machine, serve):
    stock, model = Stock(serve), machine.model
    model.plans = [{"cases": [ADDING]}]
    said = ask(machine, f"{stock.url} add an oar")
    assert "INCOMPLETE (write not confirmed)" in said
    assert ("WROTE" in said, stock.site.writes) == (False, [])


@slow
def test_a_reader_cannot_write_and_a_pass_needs_a_look(machine, serve):
    stock, model = Stock(serve), machine.model
    model.plans = [{"cases": [SUM, reading(check("text", "Rope"), title="Stray")]}]
    ours = f'python3 "{machine.plugin}/scripts/agent-test"'
    model.work["Sum"] = [{"judgments": [{"check": 1, "verdict": "PASS", "evidence": "Fine"}]}]
    model.work["Stray"] = [
        call("Bash", command=f"agent-browser open {stock.url}"),
        call("Bash", command=f"{ours} browser-test --safe-to-mutate {stock.url} add"),
        *("open /", f"fill {NAME} Oar", f"write 1 {ADD}", f"click {ADD}", "check 1"),
    ]

    said = ask(machine, f"{stock.url} look at the list")

    assert not stock.site.writes
    assert model.heard().count("this agent may run only") == 4
    assert "0 failed, 0 unsure, 2 incomplete" in said
    assert "INCOMPLETE (no evidence): case 1" in said
    assert f"it follows POST {stock.url}/items, which was stopped" in said
    assert "✅" not in said
    assert [len(model.workers(title)) for title in ("Sum", "Stray")] == [2, 2]


def put_behind_a_wall(stock, machine):
    """The form sends itself, as a user would send it, once the engine has asked the user to."""

    def asked(_):
        boards = Path(machine.env["AGENT_TEST_STATE_DIR"]).glob("desk-*/board.json")
        return as_json(any("Sign in in the window" in board.read_text() for board in boards))

    stock.site.routes |= {
        "GET /": lambda got: stock.listing(got) if got.cookies.get("sid") else redirect("/login"),
        "GET /login": page(
            "<form method=post action=/login><label>Email <input name=user></label><label>Password"
            " <input name=password type=password></label><button>Sign in</button></form>",
            "let sent; setInterval(async () => { if (await (await fetch('/asked')).json() && !sent)"
            " { sent = true; document.forms[0].submit() } }, 1500)",
        ),
        "POST /login": redirect("/", "sid=9d1c7e5b20aa41f3"),
        "/asked": asked,
    }


@slow
@pytest.mark.skipif(not os.environ.get("DISPLAY"), reason="needs a screen; try xvfb-run")
def test_the_user_signs_in_by_hand_and_the_request_is_planned_again(machine, serve):
    stock, model = Stock(serve), machine.model
    put_behind_a_wall(stock, machine)
    # The start page is open to all, so it is the planner that meets the wall.
    stock.site.routes["/welcome"] = page("<p>Welcome. <a href=/>Stock</a>")
    machine.env |= {key: os.environ[key] for key in ("DISPLAY", "XAUTHORITY") if key in os.environ}
    machine.env["AGENT_TEST_BROWSER"] = str(ensure_browser(headed=True, say=print))
    model.plans = [{"needs_login": True}, {"cases": [reading(check("text", "Rope"))]}]
    model.work["Look"] = LOOK

    said = ask(machine, f"{stock.url}/welcome the stock is listed")

    assert "1 case — PASS" in said
    saved = Path(model.replies[-1]["state"])
    assert saved.is_relative_to(machine.home)
    assert saved.stat().st_mode & 0o077 == 0
    assert stock.site.writes == ["POST /login"]
    assert "9d1c7e5b20aa41f3" not in machine.sent()


@slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a screen")
def test_with_no_screen_it_says_how_to_supply_a_sign_in(machine, serve):
    stock = Stock(serve)
    put_behind_a_wall(stock, machine)
    said = ask(machine, f"{stock.url} search works")
    assert ("no screen" in said, "--storage-state" in said) == (True, True)


def test_a_request_with_no_address_is_asked_about_and_starts_nothing(machine):
    code, said = machine.agent_test("browser-test", "--json", "search works")
    assert (code, json.loads(said)["question"]["id"]) == (0, "request")
    assert machine.agent_test("browser-test", "http://localhost:3000")[0] == 2
    assert not list(machine.out.root.iterdir())


@slow
@pytest.mark.parametrize(
    ("flag", "code", "writes"), [("--yes", 3, []), ("--safe-to-mutate", 0, ["POST /items"])]
)
def test_from_a_terminal_only_one_flag_allows_writes(machine, serve, flag, code, writes):
    stock = Stock(serve)
    machine.model.plans = [{"cases": [ADDING]}]
    ended, said = machine.agent_test("browser-test", stock.url, "add an oar", flag)
    assert (ended, stock.site.writes) == (code, writes), said
