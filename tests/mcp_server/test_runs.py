"""Whole runs through the official client, in real Chromium."""

import asyncio
import json
import threading

from tests.mcp_server.apps import BROKEN, ERROR, MENDED
from tests.mcp_server.conftest import User
from tests.plugin.scripted import PASSWORD, USERNAME, finding
from tests.site_kit import Reply, as_json, page, redirect

FORM = page(
    "<form method=post action=/login><label>Email <input name=user></label>"
    "<label>Password <input name=password type=password></label><button>Sign in</button></form>"
)


async def test_from_a_run_to_a_passing_replay_with_a_restart_between(over_stdio, project, serve):
    home, may_answer = [BROKEN.replace(ERROR, f"{ERROR} {PASSWORD}")], threading.Event()

    def gated(call):
        may_answer.wait(100)
        return home[0] if call.cookies.get("sid") else redirect("/login")

    site = serve({"/": gated, "GET /login": FORM, "POST /login": redirect("/", "sid=9d1c7e5b20aa")})
    (project / "qa.env").write_text(
        f"AGENT_TEST_USERNAME={USERNAME}\nAGENT_TEST_PASSWORD='{PASSWORD}'\n"
    )
    async with over_stdio("--env-file", "qa.env", "--wait", "0") as first:
        assert (await first.once("test", url=site.url)).text.startswith("Working")
        assert "A run is under way" in (await first.once("test", url=site.url)).text
    may_answer.set()

    async with over_stdio("--env-file", "qa.env") as call:
        done = await call("status")
        assert done.text.startswith("Done.") and "FINAL-REPORT.md" in done.text
        (bug,) = done.ids
        assert (await call("findings")).ids == [bug]
        shown = await call("finding", id=bug)
        assert {line[0] for line in shown.text.splitlines() if ERROR in line} == {"|"}
        assert len(shown.pictures) == 1

        home[0] = MENDED
        site.stop()
        assert (await call("replay", ids=[bug])).text.startswith(f"Cannot tell: {bug}")
        site.start()
        assert (await call("replay", ids=[bug])).text.startswith(f"Fixed: {bug}")
    assert "Tr0ub4dor" not in "".join(call.heard)
    assert set(site.writes) == {"POST /login"}


async def test_the_model_does_the_jobs_after_the_user_has_named_the_app_and_scope(connect, serve):
    site = serve({"/": page("<p>10 and 5 make 16.")})
    user = User({"choice": "Give its address", "value": site.url}, {"choice": "All 1 route"})
    async with connect(user) as call:
        assert "Call `take_job`" in (await call("test", agents=True)).text
        assert ["address" in user.asked[0], "What shall I test?" in user.asked[1]] == [True, True]
        job = await call("take_job")
        assert "Call the `browser` tool" in job.text and "--session" not in job.text
        assert "| 10 and 5 make 16." in (await call("browser", args=["open", "/"])).text
        assert (await call("browser", args=["screenshot"])).pictures
        assert (await call("submit", result={"findings": 1})).failed
        found = [finding("The sum is wrong", steps=[1])]
        result = {"summary": "Looked.", "checked": ["The sum"], "findings": found}
        assert (await call("submit", result=result)).text.startswith("Accepted")

        review = await call("take_job")
        assert "# Review the screenshots" in review.text and review.pictures
        assert "no browser" in (await call("browser", args=["snapshot"])).text
        await call("submit", result={"summary": "Seen.", "findings": []})
        done = await call("take_job")
        assert done.text.startswith("Done.") and "The sum is wrong" in done.text


async def test_a_scenario_writes_only_at_the_users_answer(connect, project, serve):
    button = "<button onclick=\"fetch('/orders', {method: 'POST'})\">Order</button>"
    site = serve({"/": page(button), "POST /orders": as_json({})})
    (project / "order.yaml").write_text(
        f"url: {site.url}\nmode: write\nsteps:\n  - action: click\n    selector: button\n"
    )
    async with connect() as call:
        refused = await call("run_scenarios", paths=["order.yaml"])
    assert "not run" in refused.text and "has not allowed writes" in refused.text
    assert not site.writes

    async with connect(user := User({"choice": "Run with these writes"}), "legacy") as call:
        done = await call("run_scenarios", paths=["order.yaml"])
    assert site.url in user.asked[0]
    assert "validated" in done.text and "Wrote: POST" in done.text
    assert site.writes == ["POST /orders"]


async def test_an_apis_finding_is_read_and_replayed_like_any_other(connect, project, serve):
    site = serve({"/ropes": Reply("Broken", 500)})
    ropes = {"get": {"responses": {"200": {"description": "The ropes"}}}}
    schema = {"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}}
    (project / "openapi.json").write_text(json.dumps(schema | {"paths": {"/ropes": ropes}}))
    async with connect() as call:
        (bug,) = (await call("test_api", url=site.url, schema="openapi.json")).ids
        shown = await call("finding", id=bug)
        assert "/ropes" in shown.text and not shown.pictures
        assert (await call("replay", ids=[bug])).text.startswith(f"Still there: {bug}")
    assert not site.writes


async def test_stop_ends_a_run_whose_app_never_answers(connect, serve):
    site = serve({})
    site.routes["/"] = site.never
    async with connect(wait=0) as call:
        await call.once("test", url=site.url)
        await asyncio.to_thread(site.wait_for, "/")
        assert (await call("stop")).text.startswith("Stopped early.")
        assert (await call("status")).text.startswith("Stopped early.")
        assert (await call("stop")).text.startswith("No run is under way.")


async def test_with_no_one_to_ask_no_app_is_started(connect, project):
    (project / "package.json").write_text('{"scripts": {"dev": "touch started"}}')
    async with connect() as call:
        said = await call("test")
    assert said.failed and "starts the server with --start" in said.text
    assert not (project / "started").exists()
