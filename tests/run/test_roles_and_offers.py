"""Several roles in one config, and the offer of rules for reads that were stopped."""

import json
import sys
from dataclasses import replace

import pytest

from agent_test.command.base import Context
from agent_test.config.config import CONFIG_NAME, load_config
from agent_test.config.edits import add_allow_rules
from agent_test.model.errors import BadInput
from agent_test.model.traffic import AllowRule
from agent_test.run.command import RunCommand
from agent_test.run.options import RunOptions
from agent_test.run.pipeline import run_roles
from tests.command import Command
from tests.fake_engine import URL, FakeEngine
from tests.site_kit import as_json, page, redirect
from tests.terminal import Terminal

pytestmark = pytest.mark.usefixtures("lean_commands")

ROLES = """
roles:
  Admin: {url: /admin}
  clerk:
    env_file: clerk.env
  guest: {signed_out: yes}
"""


@pytest.fixture
def with_roles(tmp_path, monkeypatch):
    (tmp_path / CONFIG_NAME).write_text(ROLES)
    (tmp_path / "clerk.env").write_text("AGENT_TEST_USERNAME=cy\nAGENT_TEST_PASSWORD=of-cy")
    for name, value in {"": "nobody", "ADMIN_": "ada"}.items():
        monkeypatch.setenv(f"AGENT_TEST_{name}USERNAME", value)
        monkeypatch.setenv(f"AGENT_TEST_{name}PASSWORD", f"of-{value}")
    return RunOptions(URL, tmp_path, yes=True)


def next_in(folder, *words):
    while True:
        reply = json.loads(Command(folder).finish("next", "--json", *words)[1])
        if reply["status"] != "working":
            return reply


async def accounts_of(options, engine=None):
    engine = engine or FakeEngine()
    with engine.installed():
        await run_roles(options, Context(load_config(options.out), print))
    return [(each.url, each.identity.username) for each in engine.opened]


async def test_each_role_has_its_own_account_and_report(with_roles, tmp_path):
    assert await accounts_of(with_roles) == [(f"{URL}admin", "ada"), (URL, "cy"), (URL, None)]
    reports = tmp_path.glob("monkey-test-roles/*/monkey-test-reports/FINAL-REPORT.md")
    assert {each.parents[1].name for each in reports} == {"admin", "clerk", "guest"}


async def test_only_the_command_line_lets_a_folder_select_a_role(with_roles, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = replace(with_roles, out=tmp_path / "monkey-test-roles" / "clerk")
    config, engine = RunCommand().load_config(options), FakeEngine()

    with engine.installed():
        runs = await run_roles(options, Context(config, print))
        runs += await run_roles(replace(options, role=["admin"]), Context(config, print))

    assert [each.identity.username for each in engine.opened] == ["cy", "ada"]
    assert [each.options.out for each in runs] == [options.out, options.out.with_name("admin")]
    assert RunCommand().load_config(with_roles).role is None


async def test_a_finished_role_is_not_repeated_while_another_is_unfinished(with_roles):
    assert await accounts_of(replace(with_roles, role=["clerk"])) == [(URL, "cy")]
    assert [name for _, name in await accounts_of(with_roles)] == ["ada", None]
    assert len(await accounts_of(with_roles)) == 3


async def test_a_role_with_no_sign_in_is_refused_before_any_is_run(with_roles, tmp_path):
    (tmp_path / CONFIG_NAME).write_text("roles: [admin, auditor]")
    engine = FakeEngine()
    with pytest.raises(BadInput, match="AGENT_TEST_AUDITOR_USERNAME"):
        await accounts_of(with_roles, engine)
    assert not engine.opened
    with pytest.raises(BadInput, match=r"Did you mean.*auditor"):
        await accounts_of(replace(with_roles, role=["auditer"]))


async def test_advice_names_the_variables_that_a_role_s_credentials_came_from(with_roles):
    await accounts_of(replace(with_roles, role=["admin", "clerk"]), engine := FakeEngine())
    names = [each.identity.variables.password for each in engine.opened]
    assert names == ["AGENT_TEST_ADMIN_PASSWORD", "AGENT_TEST_PASSWORD"]


@pytest.mark.slow
def test_a_bug_that_only_one_role_can_reach_is_in_its_report_alone(with_roles, serve, tmp_path):
    def home(call):
        if user := call.cookies.get("user"):
            audit = "<button onclick=audit()>Audit</button>" * (user == "ada")
            return page(f"<p>Hello {user}<details><summary>Hours</summary>9 to 5</details>{audit}")
        return page(
            "<form method=post action=/login><label>User <input name=user></label>"
            "<label>Password <input type=password name=password></label>"
            "<button>Sign in</button></form>"
        )

    site = serve(
        {"/": home, "POST /login": lambda call: redirect("/", f"user={call.data['user']}")}
    )
    (tmp_path / CONFIG_NAME).write_text("roles:\n  admin:\n  clerk: {env_file: clerk.env}")

    code, output = Command(tmp_path).run(site)

    assert code == 1, output
    for role, count in {"admin": 1, "clerk": 0}.items():
        findings = Command(tmp_path / "monkey-test-roles" / role).findings
        assert sum(each["kind"] == "js-error" for each in findings) == count
    question = json.loads(Command(tmp_path).finish("next", "--json")[1])["question"]
    assert question["options"][1]["flags"] == "--out monkey-test-roles/clerk"


@pytest.fixture
def must_send(serve):
    body = """<p id=berths class=loading>Loading…</p>
    <button onclick="fetch('/rpc/b', {method: 'POST', body: '{}'})">Save</button>"""
    script = """fetch('/rpc/a', {method: 'POST', body: '{}'}).then(() => {
      berths.outerHTML = '<button onclick=tides()>Tides</button>' })"""
    return serve({"/": page(body, script), "/rpc/*": as_json({})})


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_a_stopped_read_is_offered_saved_and_then_covered(must_send, tmp_path):
    (tmp_path / CONFIG_NAME).write_text("workers: 1  # our server is weak\n")
    with Terminal("agent_test", "run", must_send.url, "--no-model", cwd=tmp_path) as terminal:
        terminal.answer("Choice [1]:", "")
        terminal.answer("Enter for none)?", "1")
        assert terminal.exit_code() == 1, terminal.screen

    assert "tides is not defined" in terminal.screen
    assert "/rpc/b" not in terminal.screen
    assert set(must_send.writes) == {"POST /rpc/a"}
    assert load_config(tmp_path).allow == (AllowRule(method="POST", path="/rpc/a"),)
    assert "# our server is weak" in (tmp_path / CONFIG_NAME).read_text()


@pytest.mark.slow
def test_a_host_is_given_the_offer_as_flags(must_send, tmp_path):
    reply = next_in(tmp_path, must_send.url, "--yes", "--no-model")
    assert (reply["status"], must_send.writes) == ("blocked", [])
    assert not (tmp_path / CONFIG_NAME).exists()
    (option,) = reply["offer"]["options"]
    assert (
        "tides is not defined"
        in next_in(tmp_path, *option["flags"].split())["findings"][0]["title"]
    )


@pytest.mark.parametrize(
    "text",
    [
        "# only a remark",
        "allow:\n",
        "allow:\r\n- path: /old # why\r\nworkers: 2\r\n",
        "allow: {path: /old} # why",
        "\ufeff{workers: 2, allow: [{path: /old}]}",
    ],
)
def test_a_rule_is_added_to_a_config_however_it_is_written(tmp_path, text):
    path = tmp_path / CONFIG_NAME
    path.write_bytes(text.encode())
    before = load_config(tmp_path)
    rule = AllowRule(action_id="007", operation="a: #b\nworkers: 9")

    add_allow_rules(path, [rule])

    assert load_config(tmp_path) == before.model_copy(update={"allow": (*before.allow, rule)})
    assert all(remark in path.read_text() for remark in ("# why", "# only") if remark in text)


@pytest.mark.slow
def test_a_host_has_to_give_its_consent_to_writes_each_time(serve, tmp_path):
    site = serve({"/": page("<form method=post><button>Approve</button></form>")})
    site.stop()
    reply = next_in(tmp_path, site.url, "--yes", "--no-model", "--safe-to-mutate")
    assert reply["status"] == "blocked"

    site.start()
    assert (next_in(tmp_path, "--yes")["coverage"]["stopped"], site.writes) == (1, [])
    reply = next_in(tmp_path, "--no-model", "--safe-to-mutate")
    assert (reply["status"], site.writes) == ("done", ["POST /"])
