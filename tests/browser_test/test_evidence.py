"""Verdicts rest on what code recorded, and plans must be fit to run."""

import json

import pytest

from agent_test.browser_test.folder import BrowserTestFolder
from agent_test.model.identity import Credentials
from tests.browser_test.stock import ADDING, NAME, Stock, check, reading
from tests.site_kit import page, redirect

FORM = page(
    "<form method=post action=/login><label>Email <input name=user></label><label>Password "
    "<input name=password type=password></label><button>Sign in</button></form>"
)
SIGNED_IN = redirect("/", "sid=9d1c7e5b20aa41f3")
ACCOUNT = Credentials("ada@example.com", "Tr0ub4dor-marker")


async def test_code_decides_the_checks_and_only_unsure_ones_go_to_the_judge(agents, serve):
    expected = [
        (check("text", "total: 16"), "PASS"),
        (check("text", "Total: 1"), "FAIL"),
        (check("no-text", "Rope", target="tbody"), "FAIL"),
        (check("url", "/orders/*"), "FAIL"),
        (check("count", "at least 3"), "PASS"),
        (check("value", "Oar"), "PASS"),
        (check("judgment"), "FAIL"),
        (check("judgment"), "PASS"),
        (check("no-text", "Rope", target="#absent"), "UNSURE"),
        (check("no-errors"), "FAIL"),
    ]
    targets = {5: "'tbody tr'", 6: NAME}
    checks = [f"check {n} {targets.get(n, '')}" for n in range(1, 10)]
    claims = {2: "PASS", 7: "FAIL", 8: "UNSURE"}
    result = {
        "judgments": [{"check": n, "verdict": v, "evidence": "so"} for n, v in claims.items()]
    }
    agents.judgments = [
        {"check": 8, "verdict": "PASS", "evidence": "It is red"},
        {"check": 9, "verdict": "UNSURE", "evidence": "Out of view"},
    ]
    script = ["open /", f"fill {NAME} Oar", *checks, "click #report", "check 10", result]

    ending = await agents.run(Stock(serve).url, reading(*(c for c, _ in expected)), script)

    [stored] = agents.folder.load().results
    assert [made.verdict for made in stored.checks.values()] == [v for _, v in expected]
    assert [step.action for step in stored.steps] == ["navigate", "fill", "click"]
    assert (stored.checks[5].check.target, stored.checks[5].steps_before) == ("tbody tr", 2)
    assert [each.name for each in agents.assignments[-1].job.pictures] == [
        *("09-agent-check-8.png", "09-agent-check-9.png")
    ]
    assert ending.report.count("(from screenshot)") == 1
    assert (
        "| ✅ PASS (from screenshot) | It is red | case-1/09-agent-check-8.png |" in ending.report
    )
    assert "| 1 | /report | 5xx | " in ending.report


@pytest.mark.slow
async def test_credentials_are_used_again_at_the_wall_that_the_planner_met(agents, serve):
    stock = Stock(serve)
    stock.site.routes |= {
        "GET /": lambda call: stock.listing(call) if call.cookies else redirect("/door"),
        "GET /door": FORM,
        "POST /login": SIGNED_IN,
        "/welcome": page("<p>Welcome."),
    }
    agents.plans = [{"needs_login": True}]
    script = ["open /", "check 1", "errors", "errors", "errors"]
    case = reading(check("text", "Rope"))
    ending = await agents.run(f"{stock.url}/welcome", case, script, credentials=ACCOUNT)
    assert (ending.verdicts, stock.site.writes) == (("PASS",), ["POST /login"] * 2)


@pytest.mark.slow
async def test_an_unfit_plan_is_refused_and_the_password_reaches_no_prompt(agents, serve):
    stock = Stock(serve)
    stock.site.routes |= {
        "GET /": lambda call: stock.listing(call) if call.cookies else redirect("/login"),
        "GET /login": FORM,
        "POST /login": SIGNED_IN,
    }
    unfit = ADDING | {"mode": "read", "start": "//other.test/", "checks": [check("count", "a", 9)]}
    looking = reading(check("text", "Rope"), title="As Tr0ub4dor-marker")
    agents.plans = [{"cases": [unfit]}, {"cases": [looking]}]
    agents.folder = BrowserTestFolder.create(agents.out, stock.url, "Use Tr0ub4dor-marker.")

    await agents.resume(
        ["open /", "check 1", "errors", "errors", "errors"],
        credentials=ACCOUNT,
    )

    assert agents.refusals[0].count("- case 1:") == 4
    assert stock.site.writes == ["POST /login"]
    assert "Tr0ub4dor" not in json.dumps([each.prompt for each in agents.assignments])
    assert agents.folder.load().results[0].verdict == "PASS"
