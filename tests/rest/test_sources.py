"""Where the operations come from, how an API is signed in to, and what is refused."""

import json

import graphql
import pytest
from ruamel.yaml import YAML

from agent_test.config.config import Config
from agent_test.config.settings import Limits
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.traffic import AllowRule
from tests.command import Command
from tests.flows import replay_flow
from tests.rest.harbour import SCHEMA, TOKEN, Harbour, tested
from tests.site_kit import PATIENT, Reply, as_json, page, redirect

pytestmark = pytest.mark.usefixtures("without_made_up_values")
SORT = "The records are out of order: the sort by tons"
GRAPH = """type Ship { id: ID!, name: String, flag: String }
  type Query { ships: [Ship], ship(id: ID!): Ship, salary: Int, deleteShip(id: ID!): Int }
  type Mutation { sink(id: ID!): Ship }"""


def titles(run):
    return [each["title"] for each in run.findings]


async def test_a_schema_is_found_through_the_page_that_shows_it(serve, tmp_path):
    routes = Harbour("sort").routes
    routes["/static/swagger.v7.json"] = routes.pop("/openapi.json")
    routes["/api/docs"] = redirect("/reference")
    routes["/reference"] = page("<div data-source='/static/swagger.v7.json'></div>")

    assert titles(await tested(serve(routes).url, tmp_path)) == [SORT]


async def test_a_schema_may_be_yaml_in_several_files(serve, tmp_path):
    schema = json.loads(json.dumps(SCHEMA).replace("#/components/schemas/Ship", "parts/ship.yaml"))
    (tmp_path / "parts").mkdir()
    YAML().dump(schema["components"].pop("schemas")["Ship"], tmp_path / "parts/ship.yaml")
    YAML().dump(schema, tmp_path / "api.yaml")
    site = serve({"/v1/*": Harbour("type").answer})

    run = await tested(site.url, tmp_path / "out", schema=str(tmp_path / "api.yaml"))
    assert titles(run) == ["id is string, and the schema says integer"]


async def test_no_other_origin_is_asked_whatever_the_api_says(serve, tmp_path):
    other, harbour = serve({}), Harbour()
    site = serve(harbour.routes | {"/v1/ships/*/voyages": redirect(f"{other.url}/away")})
    harbour.schema["servers"] = [{"url": f"{other.url}/v1"}]
    run = await tested(site.url, tmp_path)
    assert run.findings_json["api"]["not_tested"]["GET /v1/ships/:id/voyages"] == "it answers 302"

    harbour.schema["components"]["schemas"]["Ship"] = {"$ref": f"{other.url}/ship.json"}
    with pytest.raises(BadInput, match="at another origin"):
        await tested(site.url, tmp_path)
    assert other.calls == []


async def test_a_har_file_gives_the_operations_and_none_of_its_writes_is_sent(serve, tmp_path):
    site = serve({"/v1/*": Harbour("filter", "missing").answer})

    def entry(method, address, body=None):
        sent = {"method": method, "url": site.url + address, "postData": {"text": body}}
        return {"request": sent, "response": {"content": {"mimeType": "application/json"}}}

    entries = [
        entry("GET", "/v1/ships?page=2&per_page=5&access_token=a1b2c3d4e5"),
        entry("GET", "/v1/ships?status=away"),
        entry("GET", "/v1/ships/101"),
        entry("POST", "/v1/ships", '{"name": "Ark"}'),
        entry("DELETE", "/v1/ships/101"),
    ]
    (har := tmp_path / "session.har").write_text(json.dumps({"log": {"entries": entries}}))
    run = await tested(site.url, tmp_path / "out", schema=str(har))

    assert sorted(titles(run)) == [
        "A listed record does not open: its records at /v1/ships/:id",
        "Records are listed that do not match: the filter status",
    ]
    assert site.writes == []
    assert not any("access_token" in call.query for call in site.calls)


async def test_graphql_is_queried_with_real_ids_and_never_mutated(serve, tmp_path):
    faults, sunk = {"flag"}, []

    def flag(_):
        return None.upper()

    def secret(_):
        raise PermissionError("Forbidden")

    ship = {"id": "s-17", "name": "Tern"}
    root = {
        "ships": [ship],
        "ship": lambda _, id: ship | {"flag": flag if faults else "NO"} if id == "s-17" else None,
        "salary": secret,
        "deleteShip": lambda _, id: sunk.append(id),
        "sink": lambda _, id: sunk.append(id),
    }
    schema = graphql.build_schema(GRAPH)

    def answer(call):
        return as_json(graphql.graphql_sync(schema, call.data["query"], root).formatted)

    run = await tested(
        serve({"POST /graphql": answer, "GET /graphql": Reply(status=405)}).url, tmp_path
    )

    assert titles(run) == ["The query fails: 'NoneType' object has no attribute 'upper'"]
    api = run.findings_json["api"]
    assert (api["tested"], [*api["not_tested"]]) == (
        ["Query.ship", "Query.ships"],
        ["Query.salary"],
    )
    assert (api["stopped"], sunk) == (
        {"Mutation.sink": "a GraphQL mutation", "Query.deleteShip": 'its name says "delete"'},
        [],
    )
    faults.clear()
    verdict = await replay_flow(run.findings[0]["id"], tmp_path, Config(limits=PATIENT))
    assert verdict.state == "fixed"


async def test_an_allow_rule_outranks_a_description(serve, tmp_path):
    config = Config(limits=PATIENT, allow=(AllowRule(path="/v1/ships/:id/letter"),))
    run = await tested(serve(Harbour().routes).url, tmp_path, config)
    assert "GET /v1/ships/:id/letter" in run.findings_json["api"]["tested"]


async def test_a_password_gets_a_token_and_another_when_that_expires(serve, tmp_path, monkeypatch):
    monkeypatch.delenv("AGENT_TEST_TOKEN")
    monkeypatch.setenv("AGENT_TEST_USERNAME", "ada")
    monkeypatch.setenv("AGENT_TEST_PASSWORD", "rope-and-tide-7")
    harbour, uses = Harbour("sort"), []
    flows = {"password": {"tokenUrl": "/token", "scopes": {}}}
    harbour.schema["components"]["securitySchemes"] = {"key": {"type": "oauth2", "flows": flows}}

    def token(call):
        uses.clear()
        return as_json(
            {"access_token": TOKEN} if call.data["password"] == "rope-and-tide-7" else {}
        )

    def answer(call):
        uses.append(call)
        return harbour.answer(call) if len(uses) < 100 else as_json({}, 401)

    site = serve(harbour.routes | {"POST /token": token, "/v1/*": answer})
    assert titles(await tested(site.url, tmp_path)) == [SORT]
    assert len(site.got("POST /token")) > 1


async def test_with_no_sign_in_nothing_passes(serve, tmp_path, monkeypatch):
    monkeypatch.delenv("AGENT_TEST_TOKEN")
    run = await tested(serve(Harbour().routes).url, tmp_path)
    assert (run.exit_code, run.findings_json["api"]["tested"]) == (3, [])
    assert "AGENT_TEST_TOKEN" in run.summary.reason


async def test_a_429_is_waited_out(serve, tmp_path):
    harbour, calls = Harbour(), []

    def answer(call):
        calls.append(call.path)
        return Reply(status=429) if len(calls) == 1 else harbour.answer(call)

    harbour.schema["paths"] = {"/ships/{id}": harbour.schema["paths"]["/ships/{id}"]}
    config = Config(limits=PATIENT).model_copy(update={"parameters": {"": {"id": ("101",)}}})
    run = await tested(serve(harbour.routes | {"/v1/*": answer}).url, tmp_path, config)

    assert calls[:2] == ["/v1/ships/101"] * 2
    assert "the app answered 429 or 503" in run.report


async def test_a_server_that_goes_down_blocks_the_test_and_is_no_finding(serve, tmp_path):
    site = serve((harbour := Harbour("sort")).routes)
    site.routes["/v1/ships/*/voyages"] = lambda call: (site.stop(), harbour.answer(call))[1]
    run = await tested(site.url, tmp_path, Config(limits=Limits(hang_seconds=3)))

    assert (run.exit_code, run.findings) == (3, [])
    assert "does not answer. Its last request was GET /v1/ships/" in run.summary.reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "does not exist"),
        ('{"openapi": "3.0.0",}', "line 1: not valid JSON"),
        ("openapi: 3.0.0\n\tpaths: {}", "line 2: this is not valid YAML"),
        ('{"name": "my-package"}', "neither an OpenAPI nor a GraphQL schema"),
        ('{"openapi": "9", "paths": {}}', "no valid OpenAPI schema"),
        ('{"log": {"entries": [1]}}', "is no HAR file"),
        ('{"log": {"entries": []}}', "has no operation at"),
    ],
)
async def test_a_bad_schema_is_named_and_nothing_is_written(text, message, serve, tmp_path):
    if text is not None:
        (tmp_path / "api").write_text(text)
    with pytest.raises(BadInput, match=message):
        await tested(serve({}).url, tmp_path / "out", schema=str(tmp_path / "api"))
    assert not (tmp_path / "out").exists()


async def test_an_api_that_is_down_or_may_be_real_is_refused(serve, tmp_path):
    (site := serve({})).stop()
    with pytest.raises(Blocked, match="does not answer"):
        await tested(site.url, tmp_path)
    with pytest.raises(BadInput, match="--allow-host"):
        await tested("https://api.example.com", tmp_path)


def test_the_command_and_its_replay_need_no_browser(serve, tmp_path):
    site = serve((harbour := Harbour("crash")).routes)
    harbour.schema["paths"]["/ships"]["get"]["parameters"][2:] = []
    with Command(tmp_path) as command:
        code, said = command.finish("api", site.url, AGENT_TEST_BROWSER="none")
        assert (code, "MAJOR GET /v1/ships/:id/voyages: Status 500" in said) == (1, True), said
        [found] = command.read("monkey-test-api/monkey-test-reports/findings.json")["findings"]
        assert command.finish("replay", found["id"], AGENT_TEST_BROWSER="none")[0] == 1
