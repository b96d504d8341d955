"""The write firewall and the socket relay, in a real browser."""

import asyncio
import json

import pytest

from agent_test.browser.scripts import call
from agent_test.model.steps import Step, navigate
from tests.site_kit import Reply, Socket, as_json, page, redirect, script, use

BIN = '<svg class="lucide lucide-trash-2" width=16 height=16><rect width=16 height=16 /></svg>'


def stopped(seen):
    return [(stop.request.method, stop.request.url.split("/", 3)[3]) for stop in seen.stopped]


async def test_whatever_a_destructive_control_asks_for_is_stopped(serve, visit):
    body = f"""<button onclick="fetch('/do/1')">Delete</button>
      <button onclick="setTimeout(() => fetch('/do/2'), 700)">Remove member</button>
      <button onclick="fetch('/do/3')">{BIN}</button>
      <a href=/do/4>Delete all</a>
      <button onclick="new Image().src = '/do/5'">Löschen</button>
      <button onclick="d.showModal()">More</button>
      <dialog id=d><h2>Delete this order?</h2><button onclick="fetch('/do/6')">Yes</button></dialog>
    """
    site = serve({"/": page(body), "/do/*": "ok"})
    tab = await visit(site)
    names = [control.name for control in tab.snapshot.controls]

    for number, name in enumerate(names, 1):
        await tab.perform(navigate(site.url))
        seen = await use(tab, name)
        if name == "More":
            seen = await use(tab, "Yes")
        assert stopped(seen) == [("GET", f"do/{number}")]
    assert len(names) == 6
    assert not site.got("/do/*")


async def test_a_destructive_control_loads_its_code_and_hinders_no_other_tab(serve, visit):
    body = """<button onclick="import('/src/DeleteDialog.js')">Delete</button>
      <button onclick="fetch('/items')">Show items</button>
      <button onclick="new Worker('/worker.js')">Count items</button>"""
    site = serve(
        {
            "/": page(body),
            "/src/DeleteDialog.js": script("document.querySelector('h1').append(', really?')"),
            "/worker.js": script("fetch('/count')"),
            "/items": as_json([]),
            "/count": as_json(0),
        }
    )
    one, other = await visit(site), await visit(site)

    assert (await use(one, "Delete")).after.headings == ["Harbour, really?"]
    assert one.strict
    assert not (await use(other, "Show items")).stops
    assert len(site.got("/items")) == 1
    await use(other, "Count items")
    await asyncio.to_thread(site.wait_for, "/count")

    await one.perform(navigate(site.url))
    assert not (await use(one, "Show items")).stops


async def test_a_graphql_query_passes_but_not_a_mutation_or_a_redirect_astray(serve, visit):
    source = """const ask = (path, query) => fetch(path, {method: 'POST',
      headers: {'content-type': 'application/json'}, body: JSON.stringify({query})})"""
    body = """<button onclick="ask('/graphql', '{items}')">List</button>
      <button onclick="ask('/graphql', 'mutation {touch}')">Touch</button>
      <button onclick="ask('/old/graphql', '{items}')">Look</button>"""
    site = serve(
        {
            "/": page(body, source),
            "/graphql": as_json({"data": {}}),
            "/old/graphql": redirect("/orders", status=307),
        }
    )
    tab = await visit(site)

    assert [each.category for each in (await use(tab, "List")).posts_allowed] == ["read"]
    assert stopped(await use(tab, "Touch")) == [("POST", "graphql")]
    assert stopped(await use(tab, "Look")) == [("POST", "orders")]
    assert site.writes == ["POST /graphql", "POST /old/graphql"]


async def test_what_a_page_sends_as_it_closes_is_not_held_against_the_next(serve, visit):
    parting = """for (const type of ['beforeunload', 'pagehide'])
      addEventListener(type, () => fetch('/drafts', {method: 'POST', keepalive: true}))"""
    needy = page("", "fetch('/report', {method: 'POST'})")
    site = serve({"/": page("<p>Editor", parting), "/about": page("<p>About"), "/needy": needy})
    tab = await visit(site)

    for _ in range(8):  # the request of `pagehide` may come before or after the next page
        seen = await tab.perform(navigate(f"{site.url}/about"))
        assert seen.stops
        assert not seen.load_request_stopped
        await tab.perform(navigate(site.url))
    assert (await tab.perform(navigate(f"{site.url}/needy"))).load_request_stopped
    assert not site.writes


async def test_a_socket_is_relayed_as_the_browser_would_open_it(serve, visit):
    source = """
      const socket = new WebSocket(`ws://${location.host}/live`, ['graphql-transport-ws']);
      socket.onopen = () => socket.send(JSON.stringify({type: 'connection_init'}));
      socket.onmessage = (event) => fetch(`/heard?${socket.protocol}=${event.data}`);
      const ask = (query) =>
        socket.send(JSON.stringify({id: '1', type: 'subscribe', payload: {query}}));"""
    body = """<button onclick="ask('mutation {touch}')">Touch</button>
      <button onclick="ask('subscription {items}')">Watch</button>"""
    site = serve(
        {
            "/": Reply(page(body, source), headers={"Set-Cookie": "sid=7; HttpOnly"}),
            "/live": Socket("hello", "graphql-transport-ws"),
            "/heard": "ok",
            "/about": page("<p>About"),
        }
    )
    tab = await visit(site)

    [heard] = await asyncio.to_thread(site.wait_for, "/heard")
    assert heard.query == {"graphql-transport-ws": "hello"}
    [handshake] = site.got("GET /live")
    assert (handshake.headers["origin"], handshake.cookies) == (site.url, {"sid": "7"})
    assert handshake.headers["sec-websocket-protocol"] == "graphql-transport-ws"
    assert handshake.headers["user-agent"] == heard.headers["user-agent"]

    assert stopped(await use(tab, "Touch")) == [("WS", "live")]
    await use(tab, "Watch")
    messages = await asyncio.to_thread(site.wait_for, "WS /live", 2)
    assert json.loads(messages[1].body)["payload"] == {"query": "subscription {items}"}

    await tab.perform(navigate(f"{site.url}/about"))
    await asyncio.to_thread(site.wait_for, "CLOSE /live")


async def test_a_socket_that_the_server_refuses_is_closed_for_the_page(serve, visit):
    source = "new WebSocket(`ws://${location.host}/gone`).onclose = () => fetch('/closed')"
    site = serve({"/": page("", source), "/closed": "ok"})
    await visit(site)
    assert await asyncio.to_thread(site.wait_for, "/closed")


@pytest.mark.parametrize("way", ["link", "new tab", "window", "later", "redirect"])
async def test_no_tab_or_popup_loads_another_origin(serve, visit, way):
    other = serve({"*": page("<p>Elsewhere")})
    body = {
        "link": f"<a href={other.url}>Go</a>",
        "new tab": f"<a href={other.url} target=_blank rel=noopener>Go</a>",
        "window": f"<button onclick=\"window.open('{other.url}', '', 'width=300')\">Go</button>",
        "later": f"<button onclick=\"window.open('').location = '{other.url}'\">Go</button>",
        "redirect": "<a href=/out target=_blank>Go</a>",
    }[way]
    site = serve({"/": page(body), "/out": redirect(other.url)})
    tab = await visit(site)

    seen = await use(tab, "Go")
    assert [stop.request.category for stop in seen.stops] == ["external"]
    assert seen.after.url == f"{site.url}/"
    await tab.perform(Step(action="wait"))
    assert len(tab._window.context.pages) == 1
    assert not other.calls


async def test_the_page_scripts_work_in_a_popup(serve, visit):
    site = serve({"/": page("<p>Quay"), "/boat": page("<p>Avocet")})
    window = (await visit(site)).elements.window
    async with window.page.expect_popup() as opened:
        await window.page.evaluate("void open('/boat', '', 'width=300')")
    popup = await opened.value
    await popup.wait_for_url("**/boat")
    report = await call(popup.main_frame, "settle", {"cap": 3000, "horizon": 1000, "ignore": []})
    assert report["overlay"] == ""


async def test_a_page_s_place_in_the_history_grows_however_much_came_before(serve, visit):
    fill = "for (let n = 0; n < 60; n++) history.pushState(null, '', '?' + n)"
    site = serve(
        {"/": page(f'<button onclick="{fill}">Fill</button>'), "/*": page("<a href=/>Home</a>")}
    )
    tab = await visit(site)
    await use(tab, "Fill")
    await tab.clear_storage()
    await tab.perform(Step(action="navigate", target=f"{site.url}/boat"))
    seen = await use(tab, "Home")
    assert seen.after.history_index == seen.before.history_index + 1
