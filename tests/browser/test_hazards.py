"""What would hang a run or make it look too early: native windows, dead pages, late content."""

import asyncio
import time

import psutil
import pytest

from agent_test.browser.events import settle
from agent_test.model.observation import request_key
from agent_test.model.steps import Step, navigate
from tests.site_kit import IMPATIENT, Reply, as_json, page, use

SHOW = "const show = (text) => { document.querySelector('h1').textContent = text };"


@pytest.mark.slow
async def test_nothing_native_holds_up_a_tab(serve, visit):
    body = """<button onclick="alert('Hi'); show('alerted')">Alert</button>
      <button onclick="show(`confirm ${confirm('Sure?')}`)">Confirm</button>
      <button onclick="show(`prompt ${prompt('Name?')}`)">Prompt</button>
      <button onclick="print()">Print</button>
      <a href=/list.csv>Export</a> <a href=/about download>Keep</a>
      <button onclick="file.click()">Attach</button><input id=file type=file hidden>
      <a href=mailto:ann@example.com>Mail</a>
      <button onclick="location = 'tel:1'">Call</button>
      <button onclick="window.open('/about')">Window</button>
      <a href=/about>About</a>"""
    export = Reply("a,b", type="text/csv", headers={"Content-Disposition": "attachment"})
    site = serve(
        {
            "/": page(body, SHOW + "onbeforeunload = (event) => event.preventDefault()"),
            "/list.csv": export,
            "/about": page("<p>About", "alert('Welcome')"),
        }
    )
    tab = await visit(site)

    for name, heading in (
        ("Alert", "alerted"),
        ("Confirm", "confirm false"),
        ("Prompt", "prompt null"),
    ):
        seen = await use(tab, name)
        assert (seen.native, seen.after.headings) == ([name.lower()], [heading])
    for name, native in {
        "Print": "print",
        "Export": "download",
        "Keep": "download",
        "Attach": "file chooser",
        "Mail": "link to another program",
        "Call": "link to another program",
    }.items():
        seen = await use(tab, name)
        assert (name, seen.died, seen.arrived) == (name, None, False)
        # The browser tells of a download or a chooser in its own time.
        for _ in range(100):
            if native in seen.native:
                break
            seen = await tab.perform(Step(action="wait"))
        assert seen.native == [native], name
    assert (await use(tab, "Window")).popups == [f"{site.url}/about"]
    assert (await use(tab, "About")).after.url == f"{site.url}/about"


async def test_a_crashed_page_costs_one_action(serve, visit):
    def doom(_):
        for child in psutil.Process().children(recursive=True):
            if "--type=renderer" in " ".join(child.cmdline()):
                child.kill()
        return Reply(status=204)

    body = "<button onclick=\"fetch('/doom')\">Open</button><a href=/about>Hi</a>"
    site = serve({"/": page(body), "/doom": doom, "/about": "Hi"})
    tab = await visit(site)

    assert (await use(tab, "Open")).died == "crashed"
    await tab.perform(navigate(site.url))
    assert (await use(tab, "Hi")).after.text == "Hi"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("control", "routes"),
    [
        ("<button onclick='for (;;);'>Recount</button>", ["/"]),
        ("<button onclick='setTimeout(() => { for (;;); }, 200)'>Recount</button>", ["/"]),
        ("<a href=/silent>Recount</a>", ["/", "/silent"]),
    ],
    ids=["frozen", "frozen later", "no answer"],
)
@pytest.mark.usefixtures("without_axe", "without_pictures", "without_minimizing")
async def test_a_hang_is_one_finding_and_the_rest_is_still_tested(
    serve, sweep, monkeypatch, control, routes
):
    if "setTimeout" not in control:  # on a busy machine, a timer needs all of the usual wait
        monkeypatch.setattr(settle, "_CAP_SECONDS", 1.0)  # a frozen page is asked only after that
    body = f"{control}<button onclick=\"fetch('/items')\">Show items</button>"
    site = serve({"/": page(body), "/items": as_json([])})
    site.routes["/silent"] = site.never

    run = await sweep(site, limits=IMPATIENT.model_copy(update={"hang_seconds": 3}))

    assert [kind for kind, _ in run.found] == ["hang"]
    assert run.findings[0]["route"] in routes
    assert site.got("/items")
    assert run.exit_code == 1


async def test_an_action_is_seen_when_its_debounce_and_a_slow_reply_are_over(serve, visit):
    def slowly(call):
        time.sleep(1.2)
        return as_json(f"Found {call.query['q']}")

    source = """let timer; const later = (q) => { clearTimeout(timer); timer = setTimeout(
      async () => show(await (await fetch(`/find?q=${q}`)).json()), 400) }"""
    body = "<input aria-label=Find oninput='later(this.value)'>"
    tab = await visit(serve({"/": page(body, SHOW + source), "/find": slowly}))

    for word in ("rope", "sail"):
        assert (await use(tab, "Find", word)).after.headings == [f"Found {word}"]


async def test_clocks_polls_and_event_streams_do_not_keep_a_page_from_settling(serve, visit):
    def events():
        while not site.stopped.wait(0.1):
            yield f"data: {time.time()}\n\n"

    source = """
      setInterval(() => { clock.textContent = Date.now() }, 20);
      (function tick() { ticker.textContent = Math.random(); setTimeout(tick, 100) })();
      setInterval(() => fetch('/status'), 300);
      new EventSource('/events').onmessage = (event) => { feed.textContent = event.data };
      const load = async () => show(await (await fetch('/name')).json());"""
    body = "<p id=clock><p id=ticker><p id=feed></p><button onclick='load()'>Load</button>"
    names = iter(["first", "second"])
    site = serve(
        {
            "/": page(body, SHOW + source),
            "/status": as_json("up"),
            "/events": lambda _: Reply(events(), type="text/event-stream"),
            "/name": lambda _: as_json(next(names)),
        }
    )
    tab = await visit(site)

    for name in ("first", "second"):
        seen = await use(tab, "Load")
        assert (seen.died, seen.after.headings) == (None, [name])


@pytest.mark.slow
@pytest.mark.usefixtures("without_axe", "without_pictures")
async def test_a_long_poll_is_waited_for_once_and_is_no_finding(serve, visit, sweep):
    body = "<p>Nothing new.</p><button onclick=\"fetch('/changes')\">Listen</button>"
    site = serve({"/": page(body, "fetch('/changes')")})
    site.routes["/changes"] = site.never
    tab = await visit(site, limits=IMPATIENT)

    [poll] = (await use(tab, "Listen")).exchanges
    assert poll.status is None
    assert request_key(poll) in tab._app_behavior.background_requests
    assert len(await asyncio.to_thread(site.wait_for, "/changes", 2)) == 2
    assert (await sweep(site, limits=IMPATIENT, workers=1)).findings == []
