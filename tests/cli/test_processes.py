"""Runs in a real browser that are interrupted, blocked, resumed, and signed in by hand."""

import os
import signal
import stat

import psutil
import pytest

from agent_test.config.config import CONFIG_NAME, load_config
from agent_test.config.settings import Limits
from agent_test.engine import outages
from agent_test.run.command import print_summary
from tests.command import still_running
from tests.gated_app import CREDENTIALS, ServerApp, TokenApp
from tests.site_kit import as_json, page

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures", "lean_commands")

slow = pytest.mark.slow
PAGES = ("/", "/docks")
MENU = "".join(f"<a href={path}>To {path[1:] or 'home'}</a> " for path in PAGES)


def harbour(serve):
    """`/trigger` is asked for in the sweep of a later route, when others are done."""
    routes = {path: page(f"<nav>{MENU}</nav><p>All about {path}.") for path in PAGES}
    button = "<button onclick=\"fetch('/trigger')\">Show more</button>"
    return serve(routes | {"/docks": page(f"<nav>{MENU}</nav>{button}"), "/trigger": as_json([])})


@pytest.mark.skipif(os.name == "nt", reason="it sends POSIX signals")
def test_ctrl_c_leaves_no_process_and_the_next_run_resumes(serve, command):
    site = harbour(serve)
    site.routes["/trigger"] = site.never
    (command.folder / "testagent.config.yaml").write_text("limits: {hang_seconds: 120}")
    process = command.start("run", site.url, "--yes", "--workers", "1")
    site.wait_for("/trigger")
    children = psutil.Process(process.pid).children(recursive=True)
    done = command.completed
    assert len(children) > 2
    assert done

    code, output = command.run(site)
    assert (code, "Another run is using" in output) == (2, True)

    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate()[0]
    assert (process.returncode, "Traceback" in output) == (130, False)
    assert "To resume: agent-test run" in output
    assert still_running(children) == []

    site.routes["/trigger"] = as_json([])
    code, output = command.run(site)
    assert (code, "Resuming" in output) == (0, True)
    assert set(command.completed) == set(PAGES)
    assert all(command.completed[route]["tested_at"] == done[route]["tested_at"] for route in done)


def test_an_app_that_is_not_there_blocks_the_run(serve, command):
    site = harbour(serve)
    site.stop()

    code, output = command.run(site)
    assert (code, command.findings) == (3, [])
    assert "does not answer" in output


@slow
@pytest.mark.parametrize("how", ["stops", "freezes"])
async def test_an_app_that_goes_down_blocks_the_run_until_it_is_back(
    serve, sweep, monkeypatch, how
):
    monkeypatch.setattr(outages, "_RESTART_SECONDS", 1)
    site = harbour(serve)
    sound = dict(site.routes)

    def go_down(call):
        if how == "stops":
            site.stop()
        site.routes = {"*": site.never}
        return site.never(call)

    site.routes["/"] = page(f"{MENU}<button onclick=\"fetch('/last')\">Show more</button>")
    site.routes["/last"] = go_down

    run = await sweep(site, workers=1, limits=Limits(hang_seconds=3, slow_seconds=60))
    assert (run.exit_code, run.findings, run.summary.unconfirmed) == (3, [], [])
    assert "does not answer" in run.summary.reason

    site.stop()
    site.routes = sound
    site.start()
    run = await sweep(site, workers=1)
    assert (run.exit_code, run.findings, run.summary.unconfirmed) == (0, [], [])
    assert set(run.statuses) == set(PAGES)


@slow
@pytest.mark.parametrize(("freezes", "exit_code"), [(True, 3), (False, 0)])
async def test_a_last_request_with_no_answer_blocks_the_run_unless_it_is_a_long_poll(
    serve, sweep, monkeypatch, freezes, exit_code
):
    monkeypatch.setattr(outages, "_RESTART_SECONDS", 0)
    buttons = """<button onclick="this.after('Two berths')">Details</button>
      <button onclick="fetch('/last')">Show more</button>"""
    site = serve({"/": page(f"<h1>Harbour</h1>{buttons}")})

    def last(call):
        if freezes:
            site.routes = {"*": site.never}
        return site.never(call)

    site.routes["/last"] = last
    run = await sweep(site, workers=1, limits=Limits(hang_seconds=3))
    assert site.got("GET /last")
    assert (run.exit_code, run.findings) == (exit_code, [])
    assert (run.statuses.get("/") == "pass") is not freezes


@slow
async def test_a_back_end_that_goes_down_behind_its_front_end_blocks_the_run(
    serve, sweep, monkeypatch
):
    monkeypatch.setattr(outages, "_RESTART_SECONDS", 1)
    app = TokenApp(serve, pages=PAGES)
    shell = app.site.routes["/docks"]
    app.site.routes["/docks"] = lambda _: app.api.stop() or shell

    run = await sweep(app.site, credentials=CREDENTIALS, route=["/docks"], workers=1)

    assert (run.exit_code, run.findings, run.summary.unconfirmed) == (3, [], [])
    assert f"{app.api.url}/data/ does not answer" in run.summary.reason


@slow
async def test_starved_routes_block_the_run_and_the_rule_in_the_report_mends_it(
    serve, sweep, capsys
):
    source = """fetch('/api/view', {method: 'POST', body: '{}'}).then((reply) => reply.json())
      .then((text) => { view.textContent = text + location.pathname })"""
    shell = page(f"<nav>{MENU}</nav><p id=view>Loading…</p>", source)
    site = serve(dict.fromkeys(PAGES, shell) | {"POST /api/view": as_json("All is calm.")})

    run = await sweep(site, workers=1)
    assert (run.exit_code, run.findings, run.summary.unconfirmed, site.writes) == (3, [], [], [])
    print_summary(run.summary, again=None)
    assert "allow:" in "".join(capsys.readouterr())

    (run.out / CONFIG_NAME).write_text(run.report.partition("```yaml")[2].partition("```")[0])
    run = await sweep(site, workers=1, config=load_config(run.out))
    assert (run.exit_code, run.statuses) == (0, dict.fromkeys(PAGES, "pass"))


@slow
@pytest.mark.skipif(not os.environ.get("DISPLAY"), reason="it needs a screen; use xvfb-run")
def test_a_sign_in_by_hand_is_saved_privately_and_used_by_the_next_run(serve, command, tmp_path):
    app = ServerApp(serve, PAGES)
    # The page's script plays the user, who takes a while and comes back from another origin.
    provider = serve({"/": page("<p>Who are you?", f"location = '{app.site.url}/back'")})
    app.site.routes["/back"] = lambda _: app.admit()
    app.site.routes["GET /login"] += (
        f"<script>setTimeout(() => location = '{provider.url}', 8000)</script>"
    )

    code, output = command.finish("login", app.site.url)
    assert code == 0, output
    [saved] = (tmp_path / "user-state").rglob("*.json")
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600

    code, output = command.run(app.site)
    assert (code, set(command.completed)) == (0, set(PAGES))
    assert len(app.sessions) == 1
