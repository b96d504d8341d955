"""Persisted queries and socket calls, in a real browser."""

import asyncio
import hashlib
import json

from agent_test.model.steps import Locator, Step
from tests.site_kit import Reply, Socket, as_json, page, use

QUERY, MUTATION = "query Items {items}", "mutation Touch {touch}"


async def test_a_client_is_made_to_show_its_persisted_queries(serve, visit):
    hashes = {text: hashlib.sha256(text.encode()).hexdigest() for text in (QUERY, MUTATION)}
    source = f"""
      const send = (body) =>
        fetch('/graphql', {{method: 'POST', body: JSON.stringify(body)}}).then((r) => r.json());
      async function ask(query, shows = true) {{
        const extensions = {{persistedQuery: {{sha256Hash: {json.dumps(hashes)}[query]}}}};
        const known = {{operationName: query.split(' ')[1], extensions}};
        const first = (await send(known)).errors[0].message;
        if (shows && first === 'PersistedQueryNotFound') await send({{...known, query}});
      }}"""
    body = f"""<button onclick="ask('{QUERY}', false)">Listed</button>
      <button onclick="ask('{QUERY}')">Items</button>
      <button onclick="ask('{MUTATION}')">Touch</button>"""
    failure = json.dumps({"errors": [{"message": "boom"}]})
    site = serve({"/": page(body, source), "/graphql": Reply([failure], type="application/json")})
    tab = await visit(site)

    [stop] = (await use(tab, "Listed")).stops
    assert stop.request.rule.operation == "Items"
    for _ in range(2):
        seen = await use(tab, "Items")
        assert (seen.stops, seen.exchanges[-1].error) == ([], "boom")
        [stop] = (await use(tab, "Touch")).stops
        assert stop.request.reason == "a GraphQL mutation"
    assert [call.data.get("query") for call in site.got("/graphql")] == [QUERY, None]


async def test_a_poll_loses_only_its_stopped_packets(serve, visit):
    source = """const emit = (...packets) =>
      fetch('/socket.io/?EIO=4&sid=7', {method: 'POST', body: packets.join('\\x1e')})
        .then((reply) => reply.text()).then((text) => (said.textContent += text));
      const [wave, pong] = ['42["wave"]', '3'];"""
    body = """<p id=said></p><button onclick="emit(wave, pong)">Both</button>
      <button onclick="emit(wave)">Wave</button>"""
    site = serve({"/": page(body, source), "/socket.io/": "ok"})
    tab = await visit(site)

    for name in ("Both", "Wave"):
        assert [stop.request.operation for stop in (await use(tab, name)).stops] == ["wave"]
    assert [call.body for call in site.got("/socket.io/")] == ["3"]
    assert "okok" in tab.snapshot.text


async def test_the_relays_script_does_not_disturb_a_popup(serve, visit):
    site = serve({"/": page("<a href=/terms target=_blank>Terms</a>"), "/terms": page("<p>Fair")})
    seen = await use(await visit(site), "Terms")
    assert (seen.popups, seen.complaints) == ([f"{site.url}/terms"], [])


async def test_a_frames_socket_has_its_origin_and_the_servers_subprotocol(serve, visit):
    source = """const socket = new WebSocket(`ws://${location.host}/live`, ['new', 'old']);
      socket.onopen = () => fetch(`/opened?protocol=${socket.protocol}`);"""
    inner = serve(
        {"/": page("", source), "/live": Socket(subprotocol="old"), "/opened": as_json(1)}
    )
    await visit(serve({"/": page(f"<iframe src={inner.url}/></iframe>")}))

    [opened] = await asyncio.to_thread(inner.wait_for, "/opened")
    assert opened.query == {"protocol": "old"}
    assert inner.got("GET /live")[0].headers["origin"] == inner.url


async def test_a_control_that_a_socket_is_still_bringing_is_waited_for(serve, visit):
    # The time is spent in a worker, where no wait for the page's own timers can see it.
    source = """const socket = new WebSocket(`ws://${location.host}/live`);
      const slow = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(postMessage, 700, 1)'])));
      socket.onmessage = () => slow.postMessage(1);
      slow.onmessage = () => document.querySelector('main').insertAdjacentHTML('beforeend', '<button>Late</button>');"""  # noqa: E501
    tab = await visit(serve({"/": page("<p>Depot", source), "/live": Socket(greeting="hello")}))

    seen = await tab.perform(Step(action="click", locator=Locator(role="button", name="Late")))
    assert seen.obstacle is None
