"""`/test-suite` in the real Claude Code CLI, and `agent-test suite` with the SDK or a command."""

import json

import platformdirs
import pytest

from agent_test.suite.runner.install import pytest_runner
from tests.plugin.scripted import PASSWORD, USERNAME
from tests.plugin.scripted_suite import SuiteModel
from tests.site_kit import Call, page, redirect
from tests.standin import call
from tests.suite.agents.kit import ScriptedModel, browse, scenario

pytestmark = pytest.mark.slow
PLANNER, TOTAL, FINDING = "# Plan the test suite", "scenario: Total\n", "scenario: Finding\n"
PLAN = {
    "summary": "Finding things.",
    "scenarios": [scenario("finding", "rules.md#REQ-1"), scenario("total", "rules.md#REQ-2")],
}
FIND = ["start /", "fill input rope", "press Enter", "expect text role=status 'Found: rope'"]
DONE = {"outcome": "recorded"}
BUG = {"outcome": "bug", "note": "It says 16."}
_FORM = page(
    "<form method=post action=/login><label>Email <input name=user></label>"
    "<label>Password <input name=password type=password></label><button>Sign in</button></form>"
)


def shop(got: Call):
    return page(
        "<form><label>Search <input name=q></label></form>"
        f"<p role=status>Found: {got.query.get('q', 'all')}<p>Total: 16"
    )


@pytest.fixture
def machine(machine):
    machine.model = machine.api.script = SuiteModel()
    machine.model.jobs = {
        PLANNER: [PLAN],
        FINDING: [*FIND, DONE],
        TOTAL: ["start /", "expect text 'Total: 16'", DONE],
    }
    yield machine
    if machine.has_engine():
        machine.agent_test("suite", "run", "--json", "--stop", "shop")


def set_up(machine, url, more=""):
    """With a perception, as the sweep has tests of its own."""
    root = machine.out.root
    (root / "rules.md").write_text("- REQ-1: Things can be found.\n- REQ-2: The total is right.\n")
    (root / "shop.target.yaml").write_text(
        f"name: shop\nadapter: playwright-web\nurl: {url}\ncontext: {{requirements: [rules.md]}}\n"
        f"success: {{min_scenarios: 1}}\n{more}"
    )
    (folder := root / "generated/shop").mkdir(parents=True)
    (folder / "perception.json").write_text(json.dumps({"target": "shop", "url": url}))
    return folder


def use_local_command(machine):
    bench = ScriptedModel(machine.out.root)
    llm = {"provider": "custom", "command": bench.llm.command}
    (bench.root / "testagent.config.yaml").write_text(f"version: 1\nllm: {json.dumps(llm)}\n")
    return bench


def specs(folder):
    return sorted(
        path.name.partition(".")[0].partition("-")[2] for path in folder.glob("tests/**/*.spec.ts")
    )


def test_the_skill_asks_about_the_plan_and_goes_on_from_the_files(machine, serve):
    site, model = serve({"/": shop}), machine.model
    folder = set_up(machine, site.url)
    machine.copy_plugin()
    own_test = call("Bash", command=f"touch {folder}/mine.spec.ts")
    model.jobs[FINDING].insert(0, own_test)

    words = "/test-suite shop --reuse-perception --dry-run"

    model.choice = 1
    assert "declined" in machine.claude("--plugin-dir", str(machine.plugin), "-p", words)
    assert (specs(folder), model.given(FINDING)) == ([], [])

    plan = folder / "plan.md"
    plan.write_text(plan.read_text().partition("### Total")[0])
    model.choice = 0
    assert "Generated 1 test" in machine.interactively(words)

    first, second = [reply["question"]["text"] for reply in model.replies if reply["question"]]
    assert ("Total" in first, "Total" in second, "Finding" in second) == (True, False, True)
    assert len(model.given(PLANNER)) == 1
    assert specs(folder) == ["finding"]
    assert "Found: rope" in next(folder.glob("tests/**/*.spec.ts")).read_text()
    assert "this agent may run only" in model.heard()
    assert not (folder / "mine.spec.ts").exists()


def test_through_the_sdk_the_budget_stops_a_run_and_a_bug_fails_the_next(machine, serve):
    folder, model = set_up(machine, serve({"/": shop}).url), machine.model
    model.jobs[TOTAL] = ["start /", "expect text 'Total: 15'", BUG]
    run = ("suite", "run", "shop", "--reuse-perception", "--yes", "--dry-run")

    code, said = machine.agent_test(*run, "--max-usd", "0.0000001")
    assert (code, "Give a higher one" in said, model.given(FINDING)) == (3, True, []), said

    code, said = machine.agent_test(*run)
    assert code == 1, said
    assert "BUG total: It says 16." in said
    assert specs(folder) == ["finding"]


def test_a_local_command_plans_and_records_behind_a_sign_in_that_it_never_sees(machine, serve):
    def sign_in(got: Call):
        good = got.data == {"user": USERNAME, "password": PASSWORD}
        return redirect("/", "sid=9d1c7e5b20aa41f3") if good else _FORM

    site = serve(
        {
            "/": lambda got: shop(got) if got.cookies.get("sid") else redirect("/login"),
            "GET /login": _FORM,
            "POST /login": sign_in,
        }
    )
    auth = "auth: {strategy: form, credentials_env: [SHOP_USER, SHOP_PASSWORD]}"
    folder, bench = set_up(machine, site.url, auth), use_local_command(machine)
    (bench.root / "rules.md").write_text(f"REQ-1: Find.\nREQ-2: Sum. Sign in with {PASSWORD}\n")
    needs_write = {"outcome": "needs-write", "note": "It saves."}
    bench.play(
        {PLANNER: [PLAN], FINDING: [browse(*FIND), DONE], TOTAL: [browse("start /"), needs_write]}
    )
    machine.env |= {"SHOP_USER": USERNAME, "SHOP_PASSWORD": PASSWORD}

    code, said = machine.agent_test("suite", "run", "shop", "--reuse-perception", "-y", "--dry-run")

    assert code == 0, said
    assert "Not generated: total: it needs --safe-to-mutate: It saves." in said
    assert (specs(folder), machine.api.requests) == (["finding"], [])
    for secret in ("Tr0ub4dor", "9d1c7e5b20aa41f3"):
        assert secret not in json.dumps(bench.calls)


def test_the_healer_settles_a_rename_that_code_cannot_and_no_assertion_changes(machine, serve):
    def offering(place, *labels):
        buttons = "".join(f"<button>{label}</button>" for label in labels)
        ask = "document.querySelector('button').onclick = () => location.search = 'q=rope'"
        return lambda got: page(
            f"<{place}>{buttons}</{place}><p role=status>Found: {got.query.get('q')}", ask
        )

    site, model = serve({"/": offering("div", "Ropes")}), machine.model
    folder = set_up(machine, site.url)
    pytest_runner(folder, print)  # installed here, as the machine reaches no package index
    machine.env["XDG_CACHE_HOME"] = str(platformdirs.user_cache_path())
    plan = PLAN | {"scenarios": PLAN["scenarios"][:1], "outOfScope": ["REQ-2: later"]}
    use_local_command(machine).play(
        {PLANNER: [plan], FINDING: [browse("start /", "click button", FIND[-1]), DONE]}
    )
    run = ("suite", "run", "shop", "--language", "python")
    code, said = machine.agent_test(*run, "--reuse-perception", "--yes", "--dry-run")
    assert code == 0, said
    [spec] = folder.glob("python/tests/test_*.py")
    before = spec.read_text()

    config = "version: 1\ndefaults: {stability: {runs: 1}}\n"  # from here on, through the SDK
    (machine.out.root / "testagent.config.yaml").write_text(config)
    healer = "# Why does this test fail"
    model.jobs = {healer: [{"answer": "control", "control": 1, "reason": "Cordage is rope."}]}
    site.routes["/"] = offering("section", "Cordage", "Anchors")
    code, said = machine.agent_test(*run, "--reuse")

    assert code == 0, said
    [asked] = model.given(healer)
    assert '1. button "Cordage"\n2. button "Anchors"' in asked.prompt
    assert spec.read_text() == before
    assert any("Cordage" in each.read_text() for each in folder.glob("python/pages/*.py"))
