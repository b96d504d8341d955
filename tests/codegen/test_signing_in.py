"""A finding's test repeats the run's sign-in, and finds a plain form if none was recorded."""

import asyncio
import json

import pytest

from agent_test.config.config import Config
from agent_test.model.scope import Scope
from agent_test.model.sign_in_fields import SignInField
from tests.codegen.generated import run_generated
from tests.gated_app import (
    CLUB_FIELDS,
    CREDENTIALS,
    SECRET_VARIABLES,
    ServerApp,
    club,
    with_a_code,
    with_a_popup,
)
from tests.site_kit import PATIENT, run_on

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("without_axe", "without_pictures")]

THE_BUG = "AssertionError: ReferenceError: moor is not defined"


async def run_with_a_bug(app, out, fields=(), *, yes=True):
    """The page that the sign-in lands on also tries to write."""
    faulty = app.content("/", script="navigator.sendBeacon('/visits'); moor()")
    app.site.routes["/"] = app.private(faulty)
    config = Config(limits=PATIENT, sign_in=fields)
    scope = Scope(routes=("/",))
    await run_on(
        app.site.url, out, config=config, scope=scope, yes=yes, workers=1, credentials=CREDENTIALS
    )


async def output_of_tests(out, **variables):
    tests = out / "monkey-test-reports/tests"
    return (await asyncio.to_thread(run_generated, tests, **SECRET_VARIABLES | variables))[1]


async def test_further_fields_and_a_code_with_no_secret_stored(serve, tmp_path, monkeypatch):
    app = with_a_code(club(ServerApp(serve, ("/",))))
    for field in CLUB_FIELDS:
        if field.variable:
            monkeypatch.setenv(field.variable, field.value)
    fields = [SignInField(f.name, "" if f.variable else f.value, f.variable) for f in CLUB_FIELDS]
    await run_with_a_bug(app, tmp_path, tuple(fields))

    stored = b"".join(each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())
    assert not [
        each for each in (*SECRET_VARIABLES.values(), "marker-p") if each.encode() in stored
    ]
    assert THE_BUG in await output_of_tests(tmp_path)
    assert app.site.writes == ["POST /login", "POST /verify"] * 2
    said = await output_of_tests(tmp_path, CLUB="")
    assert "Cannot tell: Set the environment variable CLUB." in said


async def test_a_popup(serve, tmp_path):
    await run_with_a_bug(with_a_popup(ServerApp(serve, ("/",))), tmp_path)
    assert THE_BUG in await output_of_tests(tmp_path)


async def test_a_run_that_recorded_no_sign_in(serve, tmp_path):
    app = ServerApp(serve, ("/",))
    await run_with_a_bug(app, tmp_path)
    file = tmp_path / ".monkey-test-state.json"
    state = json.loads(file.read_bytes())
    del state["sign_in"]
    file.write_text(json.dumps(state))
    await run_with_a_bug(app, tmp_path, yes=False)  # it only writes the reports again

    [test] = tmp_path.rglob("test_js_error*.py")
    assert "fill_in_form" not in test.read_text()
    assert THE_BUG in await output_of_tests(tmp_path)
