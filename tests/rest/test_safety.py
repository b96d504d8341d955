"""An API's test must never act, touch a real record, leak, or pass what it did not judge."""

import contextlib
import json
import shlex
import sqlite3
import sys
from pathlib import Path

import pytest

from agent_test.browser.network.connection import free_port
from agent_test.config.config import Config, Role
from agent_test.model.errors import Blocked
from agent_test.policy.gets import act_in_description, act_in_name
from tests.flows import replay_flow
from tests.rest.harbour import BODY, CLERKS_TOKEN, ID, TOKEN, Harbour, described, query, tested
from tests.site_kit import PATIENT, Reply, as_json, page

CONFIG = Config(limits=PATIENT)
SIGN_IN = page("<p>Sign in")


def api(paths, routes, version="3.0.3"):
    schema = {"openapi": version, "info": {"title": "", "version": ""}, "paths": paths}
    return {"/openapi.json": as_json(schema), **routes}


@pytest.mark.parametrize(
    ("description", "acts"),
    [
        ("Reset the cache", True),
        ("Returns a message, marking the message as read.", True),
        ("This endpoint deletes all old messages.", True),
        ("Get a message. This will mark it as read.", True),
        ("Get a message. Marks message as read.", True),
        ("List the updates", False),
        ("Order history", False),
        ("Adds up the bookings. Updates are left out.", False),
        ("Settings of the shop", False),
        ("Returns the orders, including the archived ones.", False),
    ],
)
def test_a_read_may_be_an_action_by_its_description(description, acts):
    assert bool(act_in_description(description)) == acts


def test_a_read_may_be_an_action_by_its_name():
    acts = ("deleteOldMessages", "reset_cache_reset_cache_get", "markAsRead", "logout", "ack")
    reads = ("getSavedItems", "read_updates_get", "repoListPushMirrors", "include_deleted", "since")
    assert [bool(act_in_name(each)) for each in (*acts, *reads)] == [True] * 5 + [False] * 5


async def test_no_acting_parameter_is_sent_nor_a_value_that_spells_an_action(serve, tmp_path):
    take = query("take_off", type="boolean") | {"description": "Deletes what it returns."}
    name = {"name": "name", "in": "path", "required": True, "schema": {"type": "string"}}
    paths = {
        "/jobs": {"get": described(None, query("mark_read", type="boolean"), take, query("tag"))},
        "/jobs/nightly": {"get": described(summary="Triggers the job")},
        "/jobs/{name}": {"get": described(None, name)},
    }
    jobs = [{"name": "nightly"}, {"name": "weekly"}]
    site = serve(api(paths, {"/jobs": as_json(jobs), "/jobs/*": as_json(jobs[1])}))
    await tested(site.url, tmp_path)

    assert {name for call in site.got("/jobs") for name in call.query} == {"tag"}
    assert (site.got("/jobs/nightly"), bool(site.got("/jobs/weekly"))) == ([], True)


@pytest.mark.parametrize("created", [{"status": "created", "author_id": 42}, {"id": 42}])
async def test_a_record_that_does_not_show_the_marker_is_left_alone(created, serve, tmp_path):
    paths = {
        "/notes": {"get": described(), "post": described(requestBody=BODY)},
        "/notes/{id}": {method: described(None, ID) for method in ("post", "put", "delete")},
        "/notes/{id}/approve": {"post": described(None, ID)},
        "/flush": {"post": described()},
    }
    routes = {"GET /notes": as_json([{"id": 7}]), "POST /notes": as_json(created, 201)}
    site = serve(api(paths, routes))
    run = await tested(site.url, tmp_path, safe_to_mutate=True)

    assert set(site.writes) == {"POST /notes"}
    assert len(run.findings_json["api"]["stopped"]) == 5


@pytest.mark.usefixtures("without_made_up_values")
async def test_a_write_is_replayed_on_a_new_record_of_its_own(serve, tmp_path):
    harbour = Harbour()
    site = serve(harbour.routes | {"PUT /v1/ships/*": as_json({}, 500)})
    [found] = (await tested(site.url, tmp_path, safe_to_mutate=True)).findings
    harbour.ships.append({"id": 211, "name": "Real"})  # the id that the test's own record had
    del site.calls[:]

    verdict = await replay_flow(found["id"], tmp_path, CONFIG, safe_to_mutate=True)
    assert (verdict.state, site.writes) == ("present", ["POST /v1/ships", "PUT /v1/ships/212"])


@pytest.mark.usefixtures("without_made_up_values")
@pytest.mark.parametrize("fault", ["crash", "type", "repeat", "hash"])
async def test_a_page_or_an_empty_list_in_place_of_the_reply_is_no_fix(fault, serve, tmp_path):
    site = serve(Harbour(fault).routes)
    [found] = (await tested(site.url, tmp_path)).findings
    for reply in (SIGN_IN, *[as_json([])] * (fault != "crash")):
        site.routes["/v1/*"] = reply
        assert (await replay_flow(found["id"], tmp_path, CONFIG)).state != "fixed"


@pytest.mark.usefixtures("without_made_up_values")
async def test_a_role_that_is_not_signed_in_passes_nothing(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_TEST_MASTER_TOKEN", TOKEN)
    monkeypatch.setenv("AGENT_TEST_CLERK_TOKEN", CLERKS_TOKEN)
    config = CONFIG.model_copy(update={"roles": {n: Role(name=n) for n in ("master", "clerk")}})
    harbour = Harbour("access")
    harbour.ships[0]["card_number"] = 4111111111111111
    site = serve(harbour.routes)
    run = await tested(site.url, tmp_path, config)
    assert ("card_number" in run.findings[0]["detail"], "4111" in run.report) == (True, False)

    monkeypatch.setenv("AGENT_TEST_CLERK_TOKEN", "expired-1234")
    assert (await replay_flow(run.findings[0]["id"], tmp_path, config)).state == "unknown"
    assert (await tested(site.url, tmp_path, config)).exit_code == 3


@pytest.mark.parametrize("reply", [as_json({}, 403), Reply(status=302), SIGN_IN])
async def test_a_health_check_alone_is_no_pass(reply, serve, tmp_path):
    paths = {f"/{name}": {"get": described()} for name in ("health", "ships", "berths")}
    site = serve(api(paths, {"/health": as_json("ok"), "/ships": reply, "/berths": reply}))
    assert (await tested(site.url, tmp_path)).exit_code == 3


@pytest.mark.usefixtures("without_made_up_values")
async def test_odd_schemas_and_values_end_nothing_and_are_no_faults(serve, tmp_path):
    pair = {"type": "array", "prefixItems": [{"type": "number"}, {"type": "number"}]}
    numbers = [query(name, type=["integer", "null"]) for name in ("size", "limit")]
    paths = {
        "/point": {"get": described(pair | {"example": {"$ref": "elsewhere.json"}})},
        "/shoes": {
            "get": described({"type": "array"}, *numbers, query("since", format="date-time"))
        },
        "/cart": {"get": described()},
        "/broken": {"get": described({"type": "int"})},
    }
    shoes = [
        {"id": n, "size": 40, "at": "9999-12-31T23:59:59Z", "big": 10**400, "name": "\ud83d"}
        for n in range(1, 6)
    ]

    def list_shoes(call):
        fit = shoes if call.query.get("size", "40") == "40" else []
        return Reply(json.dumps(fit[: int(call.query.get("limit", 9))]), type="application/json")

    cart = as_json({"items": [{"id": 1}, {"id": 2}], "total": 4200})
    routes = {"/point": as_json([1, 2]), "/shoes": list_shoes, "/cart": cart, "/broken": as_json(1)}
    run = await tested(serve(api(paths, routes, "3.1.0")).url, tmp_path)

    assert run.findings == []
    assert run.findings_json["api"]["tested"] == ["GET /cart", "GET /point", "GET /shoes"]
    assert [each["routes"] for each in run.findings_json["limits"]] == [["GET /broken"]]


async def test_a_sandbox_is_proved_by_the_reads_where_there_is_no_page(tmp_path):
    with contextlib.closing(sqlite3.connect(original := tmp_path / "notes.db")) as connection:
        connection.execute("create table notes (text)")
    before, port = original.read_bytes(), free_port()
    start = shlex.join([sys.executable, str(Path(__file__).with_name("notes_app.py")), str(port)])
    flags = {"sandbox": True, "start": start, "database": f"sqlite:///{original}"}

    run = await tested(f"http://127.0.0.1:{port}", tmp_path / "out", **flags)
    assert run.summary.writes

    flags["start"] += f" {original}"
    with pytest.raises(Blocked, match="does not use the copy"):
        await tested(f"http://127.0.0.1:{port}", tmp_path / "out", **flags)
    assert original.read_bytes() == before
