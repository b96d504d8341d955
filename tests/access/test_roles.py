"""Who can get what: a run with roles, on an app whose checks of permission can be left out."""

import json
import shlex
import sqlite3
import sys
from pathlib import Path

import pytest

from agent_test.browser.network.connection import free_port
from agent_test.command.base import Context
from agent_test.config.config import CONFIG_NAME, load_config
from agent_test.run.command import RunCommand
from agent_test.run.options import RunOptions
from agent_test.run.pipeline import run_roles
from tests.access.office import SCHEMA, office

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("without_axe", "without_minimizing", "without_widget_trials"),
]


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for role in ("boss", "clerk"):
        monkeypatch.setenv(f"AGENT_TEST_{role.upper()}_USERNAME", role)
        monkeypatch.setenv(f"AGENT_TEST_{role.upper()}_PASSWORD", f"Pass-of-{role}-1")

    async def check(url, shared="[/prices]", yes=True, **flags):
        (tmp_path / CONFIG_NAME).write_text(f"roles: [boss, clerk]\nshared: {shared}\n")
        options = RunOptions.of(url=url, out=tmp_path, yes=yes, workers=2, **flags)
        context = Context(load_config(tmp_path), print)
        code = RunCommand().show(await run_roles(options, context), options, context)
        return code, json.loads((tmp_path / "monkey-test-roles/_all/findings.json").read_bytes())

    return check


def titles(record):
    return sorted(each["title"] for each in record["findings"])


async def test_refusals_and_what_all_may_see_are_no_faults(serve, check, without_pictures):
    site = serve(office())

    code, record = await check(site.url)

    assert (code, titles(record), record["roles"]) == (0, [], ["boss", "clerk", "signed out"])
    rows = {line: [cells[e] for e in record["roles"]] for line, cells in record["table"].items()}
    assert rows["/salaries"] == rows["GET /api/revenue"] == ["offered", "refused", "refused"]
    assert rows["/guide"] == ["offered", "open", "refused"]
    assert rows["/prices"] == ["offered", "shared", "refused"]
    assert rows["/about"] == ["offered"] * 3
    assert set(site.writes) == {"POST /login"}

    asked = len(site.calls)
    assert await check(site.url, yes=False) == (code, record)
    assert len(site.calls) == asked


async def test_each_missing_check_is_one_finding(serve, check, tmp_path):
    code, record = await check(serve(office("api record visitor")).url)

    assert titles(record) == [
        "A visitor who is not signed in can open /salaries",
        "The role boss can open /notes/:id",
        "The role clerk can open /notes/:id",
        "The role clerk can read GET /api/revenue",
    ]
    assert (code, record["table"]["/salaries"]["clerk"]) == (1, "leak")
    home = tmp_path / "monkey-test-roles/_all"
    assert (home / record["findings"][0]["screenshot"]).is_file()
    assert "$91,000" in (home / "report.html").read_text()


async def test_a_route_that_a_list_names_is_not_thereby_offered(serve, check, without_pictures):
    _, record = await check(serve(office()).url, shared="[]", route=["/prices"])

    assert titles(record) == ["The role clerk can open /prices"]


async def test_writes_are_tried_on_a_copy(check, tmp_path, monkeypatch, without_pictures):
    with sqlite3.connect(original := tmp_path / "office.db") as database:
        database.executescript(SCHEMA)
    (tmp_path / ".env").write_text(f"DATABASE_URL=sqlite:///{original}\n")
    monkeypatch.setenv("FAULTS", "write")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=":")
    before, port = original.read_bytes(), free_port()
    start = shlex.join([sys.executable, "-m", "tests.access.office", str(port)])

    _, record = await check(
        f"http://127.0.0.1:{port}/", start=start, sandbox=True, route=["/notices"]
    )

    cells = {"boss": "offered", "clerk": "leak", "signed out": "refused"}
    assert record["table"]["POST /notices"] == cells
    assert titles(record) == ["The role clerk can send POST /notices"]
    assert original.read_bytes() == before
    assert not [e for e in tmp_path.rglob("*.json") if "token-of-" in e.read_text()]
