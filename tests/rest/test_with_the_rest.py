"""An API in a run, in a suite and in a scenario."""

import json

import pytest

from agent_test.command.base import Context
from agent_test.config.config import Config
from agent_test.model.errors import BadInput
from agent_test.model.identity import Credentials
from agent_test.scenarios.evidence import EvidenceFolder
from agent_test.scenarios.options import ScenarioOptions
from agent_test.scenarios.reader.files import read_scenario
from agent_test.scenarios.run import run_scenarios
from agent_test.suite.options import SuiteOptions
from agent_test.suite.run import run_target
from agent_test.suite.targets.project import load_project
from tests.rest.harbour import TOKEN, Harbour, tested
from tests.site_kit import PATIENT, as_json, page, redirect

SHIPS = page(
    "<ul></ul><details><summary>Berths</summary>Twelve</details>",
    """fetch('/v1/ships?page=1&per_page=50').then((reply) => reply.json()).then(({items}) => {
      document.querySelector('ul').innerHTML = items.map((s) => `<li>${s.id} ${s.name}`).join('');
    });""",
)
FORM = page(
    "<form method=post><input name=user aria-label=User>"
    "<input name=password type=password aria-label=Password><button>Sign in</button></form>"
)


@pytest.mark.usefixtures("without_axe", "without_pictures", "without_made_up_values")
async def test_a_run_tests_the_api_of_its_pages_with_its_sign_in(serve, sweep, monkeypatch):
    monkeypatch.delenv("AGENT_TEST_TOKEN")
    harbour = Harbour("repeat")
    site = serve(
        {
            "/": lambda call: SHIPS if call.cookies.get("sid") else redirect("/login"),
            "/login": FORM,
            "POST /login": redirect("/", f"sid={TOKEN}"),
            "/v1/*": harbour.answer,
        }
    )
    run = await sweep(site, api=True, workers=1, credentials=Credentials("ada", "rope-and-tide-7"))

    assert (run.found, run.exit_code) == ([("wrong-behavior", "GET /v1/ships")], 1)
    assert "Tested 1 of 1 route. Tested 1 of 1 API operation" in run.report
    assert site.writes == ["POST /login"]

    monkeypatch.setenv("AGENT_TEST_TOKEN", TOKEN)
    harbour.faults.clear()
    alone = await tested(site.url, run.out)
    assert (alone.out, alone.exit_code) == (run.out / "monkey-test-api", 0)
    assert alone.findings_json["api"]["tested"] == ["GET /v1/ships"]
    assert len(run.findings) == 1  # the run's own report is as it was


async def test_a_target_becomes_a_suite_that_follows_its_plan(serve, tmp_path):
    site = serve((harbour := Harbour()).routes)
    harbour.schema["paths"]["/ships"]["get"]["parameters"][3:] = []
    (tmp_path / "api.json").write_text(json.dumps(harbour.schema))
    (tmp_path / "needs.md").write_text("- REQ-1: Ships sort by tons.\n- REQ-2: Pilots get paid.\n")
    (tmp_path / "testagent.config.yaml").write_text("defaults: {stability: {runs: 2}}")
    (tmp_path / "harbour.target.yaml").write_text(
        f"name: harbour\nadapter: rest-api\nspec: api.json\nbase_url: {site.url}/v1\n"
        "context: {requirements: [needs.md]}"
    )
    project, folder = load_project(tmp_path, None), tmp_path / "generated/harbour"

    async def suite(subcommand, **flags):
        options = SuiteOptions.of(target="harbour", **flags)
        return await run_target(subcommand, project, options, Context(project.config, print))

    assert (await suite("run")).status == "aborted"
    plan = (folder / "plan.md").read_text(encoding="utf-8")
    edited = plan.replace("Check the sort by name at", "Look at")
    (folder / "plan.md").write_text(edited, encoding="utf-8")
    result = await suite("run", plan=folder / "plan.md")

    assert (result.status, result.verdict.failed) == ("pass", 0), list(result.lines())
    assert [*result.left_out] == ["get-v1-ships-the-sort-by-name"]
    table = (folder / "traceability.md").read_text(encoding="utf-8")
    assert "| needs.md#REQ-1 | GET /v1/ships: the sort by tons | python/tests/" in table
    assert "| needs.md#REQ-2 |  |  | not covered |" in table
    assert not any(TOKEN in each.read_text("utf-8") for each in folder.rglob("*") if each.is_file())

    harbour.faults |= {"sort", "type"}
    result = await suite("validate")
    failed = {each.id for each in result.results["python"] if each.status == "failed"}
    assert result.status == "fail" and "get-v1-ships-the-sort-by-tons" in failed
    assert site.writes == []
    with pytest.raises(BadInput, match="only reads"):
        await suite("run", safe_to_mutate=True)


SCENARIO = """
mode: write
steps:
  - action: request
    method: POST
    url: /v1/ships
    headers: {Authorization: "Bearer ${AGENT_TEST_TOKEN}"}
    body: {name: Ark}
    expect: {name: Ark}
    save: {ship: id}
  - {action: request, url: /missing, status: 404}
  - {action: reload}
  - {action: assert, text: "${ship} Ark"}
  - {action: assert, no_errors: true}
"""


async def test_a_scenario_sets_data_up_by_a_request_and_finds_it_on_the_page(serve, tmp_path):
    harbour = Harbour()
    site = serve(
        {
            "/": SHIPS,
            "POST /v1/*": harbour.answer,
            "/v1/ships": lambda _: as_json({"items": harbour.ships}),
        }
    )

    async def play(text, **flags):
        (tmp_path / "ark.yaml").write_text(text)
        evidence = EvidenceFolder.create(tmp_path)
        options = ScenarioOptions(
            [str(tmp_path / "ark.yaml")], site.url, tmp_path, run=evidence.root.name, **flags
        )
        done = await run_scenarios(options, Context(Config(limits=PATIENT), print))
        assert TOKEN not in done.report
        return done.results[0].status, done.report

    site.routes["POST /v1/ships"] = harbour.answer
    status, report = await play(SCENARIO.replace("mode: write", "mode: read"), safe_to_mutate=True)
    assert (status, site.writes) == ("not_run", []), report
    assert "was stopped, as this scenario may only read" in report

    status, report = await play(SCENARIO, safe_to_mutate=True)
    assert (status, site.writes) == ("validated", ["POST /v1/ships"]), report

    status, report = await play(
        SCENARIO.replace("{name: Ark}\n    save", "{name: Barge}\n    save"), safe_to_mutate=True
    )
    assert (status, "its name is Ark, not Barge" in report) == ("failed", True), report


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("method: POST", "request needs url"),
        ("url: /a, body: {a: 1}", "a GET has no body"),
        ("url: /a, method: SEND", "method must be one of"),
        ("url: /a, status: ok", "a status such as 201"),
        ("url: /a, save: {order-id: id}", "names of variables"),
        ("url: /a, method: post, body: '{a: 1}'", "valid JSON"),
    ],
)
def test_a_mistake_in_a_request_is_named(keys, message, tmp_path):
    (tmp_path / "a.yaml").write_text(f"steps:\n- {{action: request, {keys}}}")
    with pytest.raises(BadInput, match=f"line 2: .*{message}"):
        read_scenario(tmp_path / "a.yaml")
