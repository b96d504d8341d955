"""Electron apps. Chromium, started as an app that opens its own page, stands in for Electron."""

import shlex
import sys
from pathlib import Path

import psutil
import pytest

from agent_test.browser.guarded import open_launcher
from agent_test.browser.launch.finder import ensure_browser
from agent_test.engine.electron import first_window
from agent_test.model.electron import (
    ALIAS,
    ElectronCommand,
    UrlAliases,
    parse_electron_command,
    root_of,
)
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.steps import navigate
from agent_test.policy import Policy
from tests.command import Command
from tests.site_kit import PATIENT, Socket, as_json, page, use

_EAGER = """
const write = () => fetch(`${API}/visits`, { method: "POST", mode: "no-cors", keepalive: true });
write();
setInterval(write, 150);
onpagehide = () => navigator.sendBeacon(`${API}/left`);
const socket = new WebSocket(`${API.replace("http", "ws")}/live`);
socket.onopen = () => socket.send('{"type":"delete"}');
fetch(`${API}/boats`).then((reply) => reply.json()).then((boats) => (list.textContent = boats));
"""
_ROUTER = """
const draw = () => {
  view.innerHTML = location.hash === "#/crew"
    ? "<button onclick='crew.sort()'>Arrange</button> <button id=wipe>Delete all</button>"
    : "<p>Calm seas";
  if (window.wipe) wipe.onclick = () => fetch(`${API}/wiped.js`);
};
onhashchange = draw;
draw();
"""


def app_at(address):
    return ElectronCommand(ensure_browser(say=print), ("--headless", address))


def api_of(serve):
    boats = as_json(["Wren"], headers={"Access-Control-Allow-Origin": "*"})
    return serve({"/boats": boats, "/live": Socket()})


async def test_what_an_app_sends_as_it_opens_and_closes_is_stopped(serve, tmp_path):
    api = api_of(serve)
    index = tmp_path / "my app" / "index.html"
    index.parent.mkdir()
    index.write_text(page("<p id=list>", f"const API = '{api.url}';{_EAGER}"))
    earlier = set(psutil.Process().children(recursive=True))  # the driver that tests share

    async with (
        open_launcher(app_at(index.as_uri())) as launcher,
        launcher.browser(Policy(frozenset({ALIAS})), limits=PATIENT) as browser,
        browser.tab() as tab,
    ):
        assert api.calls == []
        seen = await tab.perform(navigate(launcher.app.home))
        assert await tab.evaluate("() => list.textContent", None) == "Wren"
        started = set(psutil.Process().children(recursive=True)) - earlier

    assert seen.after.url == f"{ALIAS}/index.html"
    assert f"{api.url}/visits" in [stop.request.url for stop in seen.stops]
    assert api.writes == []
    assert not psutil.wait_procs(started, 30)[1]


async def test_each_tab_is_a_new_process_that_holds_the_sign_in_alone(serve):
    keep = "localStorage.token = 't'; sessionStorage.tab = 's'; document.cookie = 'sid=c'"
    body = (
        f'<button onclick="{keep}">Keep</button><button onclick="localStorage.more=1">More</button>'
    )
    site = serve({"/": page(body)})
    held = "() => [localStorage.token, sessionStorage.tab, document.cookie, localStorage.more]"

    async with (
        open_launcher(app_at(site.url)) as launcher,
        launcher.browser(Policy(frozenset({site.url})), limits=PATIENT) as browser,
        browser.tab() as tab,
    ):
        await tab.perform(navigate(site.url))
        await use(tab, "Keep")
        storage = await tab.storage()
        await use(tab, "More")
        await tab.open(storage)
        await tab.perform(navigate(site.url))
        assert await tab.evaluate(held, None) == ["t", "s", "sid=c", None]

    assert not storage.profile.exists()


@pytest.mark.slow
def test_a_packaged_app_is_swept_and_its_finding_replays(serve, tmp_path):
    api = api_of(serve)
    index = tmp_path / "dist" / "index.html"
    index.parent.mkdir()
    (index.parent / "app.js").write_text(f"const API = '{api.url}';{_ROUTER}")
    links = "<nav><a href='#/'>Home</a> <a href='#/crew'>Crew</a></nav>"
    index.write_text(page(f"{links}<div id=view></div><script src=app.js></script>"))
    app = shlex.join([str(ensure_browser(say=print)), "--headless", index.as_uri()])
    command = Command(tmp_path)

    code, output = command.finish("run", "--electron", app, "--yes")

    assert code == 1, output
    assert "main process is outside the firewall" in output
    (error,) = [each for each in command.findings if each["kind"] != "accessibility"]
    assert (error["kind"], error["route"]) == ("js-error", "/index.html#/crew")
    assert index.parent.as_uri() not in str(error)
    assert api.calls == []
    assert command.finish("replay", error["id"], "--electron", app)[0] == 1
    assert command.finish("replay", error["id"]) == (
        2,
        "This run is of an Electron app. Name it again with --electron.\n",
    )


async def test_an_app_that_cannot_start_is_explained(tmp_path):
    with pytest.raises(BadInput, match="is not an executable"):
        await first_window(parse_electron_command(str(tmp_path / "absent")))
    with pytest.raises(Blocked, match=r"ended with code 1 before it had a window \(No display\)"):
        await first_window(
            ElectronCommand(Path(sys.executable), ("-c", "raise SystemExit('No display')"))
        )


@pytest.mark.parametrize(
    ("first", "url", "judged"),
    [
        ("file:///opt/a.asar/index.html#/x/y", "file:///opt/a.asar/a.js", f"{ALIAS}/a.js"),
        ("file:///opt/a.asar/index.html", "file:///etc/hosts", "http://local.invalid/etc/hosts"),
        ("app://main/ui/index.html", "app://main/assets/a.js", f"{ALIAS}/assets/a.js"),
        ("app://main/", "app://api/delete/1", "http://api.local.invalid/delete/1"),
        ("app://main/", "https://example.com/", "https://example.com/"),
    ],
)
def test_only_the_apps_own_files_get_its_address(first, url, judged):
    assert UrlAliases({root_of(first)}).for_firewall(url) == judged
