"""Each fault of an API is found, replayed and shipped as a test; and a sound API gives nothing."""

import os
import re
import subprocess
import sys

import pytest

from agent_test.config.config import Config, Role, Shared
from agent_test.model.errors import BadInput
from agent_test.model.triage import IgnoreRule
from tests.flows import replay_flow
from tests.rest.harbour import CLERKS_TOKEN, TOKEN, Harbour, tested
from tests.site_kit import PATIENT

LIST, ITEM, VOYAGES = "GET /v1/ships", "GET /v1/ships/:id", "GET /v1/ships/:id/voyages"
FAULTS = {
    "repeat": (LIST, "A record is listed twice: its pages and totals"),
    "skip": (LIST, "The pages skip records: its pages and totals"),
    "total": (LIST, "A count is wrong: its pages with the filter min_tons"),
    "sort": (LIST, "The records are out of order: the sort by tons"),
    "filter": (LIST, "Records are listed that do not match: the filter status"),
    "bound": (LIST, "Records are missing: the filter min_tons"),
    "search": (LIST, "The search is ignored: the search q"),
    "missing": (LIST, "A listed record does not open: its records at /v1/ships/:id"),
    "differs": (LIST, "A record differs from its row in the list: its records at /v1/ships/:id"),
    "children": (VOYAGES, "A count is wrong: the voyage_count of its parent"),
    "type": (ITEM, "Ship.id is string, and the schema says integer"),
    "hash": (ITEM, "The reply holds a password's hash"),
    "crash": (VOYAGES, "Status 500: division by zero for token=***"),
}
CONFIG = Config(limits=PATIENT)


def titles(run):
    return [(each["route"], each["title"]) for each in run.findings]


async def test_a_sound_api_gives_nothing_and_is_only_read(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site = serve(Harbour().routes)
    run = await tested(site.url, tmp_path / "out")

    assert (run.findings, run.findings_json["unconfirmed"], run.exit_code) == ([], [], 0)
    assert {call.method for call in site.calls} == {"GET"}
    assert not site.got("/v1/ships/*/delete") + site.got("/v1/ships/*/letter")
    api = run.findings_json["api"]
    assert api["tested"] == [LIST, ITEM, VOYAGES]
    assert api["not_tested"] == {"GET /v1/pilots/:id": "it answers 404: Not found"}
    assert api["stopped"]["GET /v1/ships/:id/letter"] == 'its description says "marks"'
    assert "credential" in api["stopped"]["GET /v1/upload-token"]
    assert "Tested 3 of 10 API operations (1 never succeeded, 6 not sent)" in run.report
    assert [each.name for each in tmp_path.iterdir() if each.name != "user-state"] == ["out"]


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_fault_is_one_finding_until_it_is_fixed(
    fault, serve, tmp_path, without_made_up_values
):
    site = serve((harbour := Harbour(fault)).routes)
    run = await tested(site.url, tmp_path)

    assert titles(run) == [FAULTS[fault]]
    assert run.exit_code == (fault != "search")
    found = run.findings[0]["id"]
    assert (await replay_flow(found, tmp_path, CONFIG)).state == "present"
    harbour.faults.clear()
    assert (await replay_flow(found, tmp_path, CONFIG)).state == "fixed"


async def test_the_tests_and_curl_lines_stand_alone_and_hold_no_token(serve, tmp_path):
    site = serve((harbour := Harbour("zero", "sort", "type", "crash", "missing")).routes)
    run = await tested(site.url, tmp_path)

    def pytest_says(**variables):
        command = [sys.executable, "-I", "-m", "pytest", "-q", "monkey-test-reports/tests"]
        env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | variables
        said = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
        return re.search(r"\d+ \w+(, \d+ \w+)*(?= in [\d.]+s)", said)[0]

    assert not any(TOKEN in each.read_text() for each in tmp_path.rglob("*.*") if each.is_file())
    [zero] = [each for each in run.findings if each["severity"] == "minor"]
    assert zero["title"] == "Status 500 for a value of per_page: integer division by zero"
    assert zero["curl"] == [
        "curl -i -g -H 'authorization: Bearer '\"${AGENT_TEST_TOKEN}\" "
        f"'{site.url}/v1/ships?per_page=0'"
    ]
    assert pytest_says() == "5 failed"
    harbour.faults.clear()
    assert pytest_says() == "5 passed"
    assert pytest_says(AGENT_TEST_TOKEN="") == "5 failed"  # a refusal is no fix


async def test_a_break_of_the_schema_is_fixed_by_a_better_schema(
    serve, tmp_path, without_made_up_values
):
    site = serve((harbour := Harbour("type")).routes)
    [found] = (await tested(site.url, tmp_path)).findings
    del harbour.schema["components"]["schemas"]["Ship"]["properties"]["id"]

    assert (
        await replay_flow(found["id"], tmp_path, CONFIG)
    ).why == "the schema now allows that reply."


async def test_a_baseline_and_an_ignore_rule_apply(serve, tmp_path, without_made_up_values):
    site = serve((harbour := Harbour("sort", "crash")).routes)
    await tested(site.url, tmp_path)
    harbour.faults = {"sort", "type"}
    config = Config(limits=PATIENT, ignore=(IgnoreRule("Known", route="/v1/ships/:id"),))
    run = await tested(site.url, tmp_path, config, baseline=tmp_path)

    against = run.findings_json["baseline"]
    assert (against["new"], [each["route"] for each in against["fixed"]]) == ([], [VOYAGES])
    assert (len(run.findings), len(run.findings_json["ignored"]), run.exit_code) == (1, 1, 0)


@pytest.mark.parametrize(
    ("faults", "shared", "expected"),
    [
        ((), (), []),
        (("access",), (), [(ITEM, "Private data is given out: to clerk")]),
        (("access",), (Shared(route="/v1/ships/*"),), []),
    ],
)
async def test_a_role_gets_only_what_its_lists_show(
    faults, shared, expected, serve, tmp_path, monkeypatch, without_made_up_values
):
    monkeypatch.setenv("AGENT_TEST_MASTER_TOKEN", TOKEN)
    monkeypatch.setenv("AGENT_TEST_CLERK_TOKEN", CLERKS_TOKEN)
    roles = {name: Role(name=name) for name in ("master", "clerk")}
    config = Config(limits=PATIENT, shared=shared).model_copy(update={"roles": roles})
    site = serve((harbour := Harbour(*faults)).routes)
    run = await tested(site.url, tmp_path, config)

    assert titles(run) == expected
    for each in run.findings:
        assert "${AGENT_TEST_CLERK_TOKEN}" in each["curl"][0]
        assert (await replay_flow(each["id"], tmp_path, config)).state == "present"
        harbour.faults.clear()
        assert (await replay_flow(each["id"], tmp_path, config)).state == "fixed"


async def test_writes_need_consent_and_touch_only_their_own_records(
    serve, tmp_path, without_made_up_values
):
    site = serve((harbour := Harbour("write")).routes)
    before = [dict(each) for each in harbour.ships]
    run = await tested(site.url, tmp_path, safe_to_mutate=True)

    assert harbour.ships == before
    assert {each.partition(" ")[0] for each in site.writes} == {"POST", "PUT", "DELETE"}
    assert len(run.summary.writes) == len(site.writes)
    assert not site.got("/v1/ships/*/delete")
    [found] = run.findings
    assert (found["routes"], found["writes"]) == (["POST /v1/ships", "PUT /v1/ships/:id"], True)
    with pytest.raises(BadInput, match="--safe-to-mutate"):
        await replay_flow(found["id"], tmp_path, CONFIG)
