"""`replay --trace` writes a trace that Playwright's viewer opens, and that holds no secret."""

import base64
import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from zipfile import ZipFile

import playwright
import pytest
from playwright.async_api import async_playwright, expect

from agent_test.config.config import Config
from agent_test.model.findings import Finding, finding_id
from agent_test.model.identity import Credentials
from agent_test.model.steps import Locator, Step, navigate
from tests.flows import replay_flow
from tests.site_kit import PATIENT, Reply, Socket, as_json, page, redirect

pytestmark = pytest.mark.slow

SIGN_IN = page(
    "<form method=post action=/login><input name=username aria-label=Username>"
    "<input type=password name=password aria-label=Password><button>Sign in</button></form>"
)
HOME = page(
    """<meta name=csrf-token content=MARKmeta7d6c5b4a><link rel=stylesheet href=/app.css>
    <input type=hidden name=state value=MARKhidden><label>Old PIN <input type=password></label>
    <a href="/feed?api_key=MARKlink1b2c3d4e5f" data-token=MARKdata>Feed</a>
    <p id=echo></p><button onclick=total()>Show total</button>""",
    """localStorage.zutritt = "MARKstored9f8e7d6c5b4a"; sessionStorage.plain = "MA" + "RK";
    new WebSocket(`ws://${location.host}/live`).onopen = ({target}) =>
      target.send(JSON.stringify({type: "ping", door: "MA" + "RKsocket"}));
    async function total() {
      const headers = {Authorization: "Bearer MARKbearer3f2e1d0c", "X-Door": localStorage.zutritt};
      const reply = await (await fetch("/api/me?token=MARKquery5b4a3f2e", {headers})).json();
      echo.textContent = `Ada Lovelace has ${reply.session.accessToken} ${localStorage.zutritt}`;
      console.log("Got", reply.session, document.querySelector("[type=password]").value);
      await (await fetch("/api/total")).text();
    }""",
)


def signed_in(answer):
    return lambda call: answer(call) if "sid" in call.cookies else redirect("/login")


async def test_the_trace_opens_in_the_viewer_and_holds_no_secret(serve, tmp_path, chromium):
    me = {"name": "Ada", "session": {"accessToken": "MARKbody1d0c9f8e"}, "password": "MARKown"}
    site = serve(
        {
            "GET /login": SIGN_IN,
            "POST /login": redirect("/", "sid=MARKcookie7d6c5b4a"),
            "/": signed_in(lambda _: HOME),
            "/live": Socket(),
            "/app.css": Reply("h1 { color: rgb(1, 2, 3) }", type="text/css"),
            "/api/me": as_json(me, headers={"Set-Cookie": "renewed=MARKrenewed"}),
            "/api/total": lambda call: Reply(
                "No total", 500, headers={"X-For": call.cookies["sid"]}
            ),
        }
    )
    steps = [
        navigate(site.url + "/"),
        Step(action="fill", locator=Locator(role="textbox", name="Old PIN"), value="MARK typed"),
        Step(action="click", locator=Locator(role="button", name="Show total")),
    ]
    finding = Finding(
        id=finding_id("http-5xx", "500 GET /api/total "),
        kind="http-5xx",
        severity="major",
        title="GET /api/total returned 500",
        detail="",
        route="/",
        url=site.url,
        steps=steps,
    )
    reports = tmp_path / "monkey-test-reports"
    reports.mkdir()
    stored = {"version": 1, "base_url": site.url, "findings": [finding.model_dump(mode="json")]}
    (reports / "findings.json").write_text(json.dumps(stored))

    credentials = Credentials("ada", "MARKpassword")
    verdict = await replay_flow(
        finding.id, tmp_path, Config(limits=PATIENT), credentials=credentials, trace=True
    )

    assert verdict.state == "present"
    assert any(call.method == "WS" for call in site.calls)
    trace = reports / "traces" / f"{finding.id}.zip"
    with ZipFile(trace) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    encoded = [base64.b64encode(b"  "[:shift] + b"MARKstored")[4:12] for shift in range(3)]
    for name, data in parts.items():
        assert not [each for each in (b"MARK", *encoded, b"/login") if each in data], name
    whole = b"".join(parts.values())
    for kept in (b"Ada Lovelace has *** ***", b"No total"):
        assert kept in whole
    await assert_the_viewer_shows_it(trace, tmp_path / "viewer", chromium)


async def assert_the_viewer_shows_it(trace, folder, chromium):
    shutil.copytree(
        Path(playwright.__file__).parent / "driver/package/lib/vite/traceViewer", folder
    )
    shutil.copy(trace, folder / "trace.zip")
    files = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            async with async_playwright() as driver:
                browser = await driver.chromium.launch(executable_path=chromium)
                viewer = await browser.new_page()
                await viewer.goto(f"{url}/index.html?trace={url}/trace.zip")
                await viewer.get_by_role("treeitem", name="Show total").click()
                await viewer.get_by_role("tab", name="After").click()
                shown = viewer.frame_locator("iframe.snapshot-visible")
                await expect(shown.get_by_text("Ada Lovelace has")).to_be_visible(timeout=30_000)
                await expect(shown.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
                await browser.close()
        finally:
            server.shutdown()
