"""The firewall weighs a request by the step that caused it, in a real browser."""

from agent_test.checks.screens import lacks_stopped_data
from agent_test.model.steps import navigate
from tests.site_kit import Socket, as_json, page, use

POST = "const post = (url, body) => fetch(url, {method: 'POST', body: JSON.stringify(body ?? {})});"


async def test_the_same_name_passes_for_a_load_or_a_reading_gesture_and_not_for_a_command(
    serve, visit
):
    body = """<nav class=pagination><button onclick="post('/b/OrderList')">Later</button></nav>
      <table><tr><th><button onclick="post('/c/OrderList')">Total</button><tr><td>5</table>
      <div class=paginated style=height:200px>
        <button onclick="post('/d/OrderList')">Groceries</button></div>
      <button onclick="post('/e/getList'); socket.send(JSON.stringify({type: 'getList'}))"
        >Save</button>
      <button onclick="history.pushState(null, '', '/sent'); setTimeout(post, 200, '/f/OrderList')"
        >Send</button>"""
    opening = f"{POST} post('/a/OrderList'); const socket = new WebSocket('/ws');"
    site = serve({"/": page(body, opening), "POST /*": as_json([]), "/ws": Socket()})
    tab = await visit(site)

    stopped = {}
    for name in ("Later", "Total", "Groceries", "Save", "Send"):
        stopped[name] = len((await use(tab, name)).stopped)

    assert stopped == {"Later": 0, "Total": 0, "Groceries": 1, "Save": 2, "Send": 0}
    assert site.writes == [f"POST /{each}/OrderList" for each in "abcf"]


async def test_a_post_form_is_a_write_however_it_is_sent(serve, visit):
    body = """<form method=post action=/tasks/search><input aria-label=Task name=q>
      <button>Find</button><button type=button onclick="send(this.form.action)">Next</button>
      <button type=button onclick="send('/tags/search')">Show tags</button></form>"""
    by_fetch = """const send = (url) => fetch(url, {method: 'POST', body: 'q=a&page=1'});
      onsubmit = (event) => (event.preventDefault(), send('/api/search'));"""
    site = serve({"/": page(body, by_fetch), "POST /*": as_json([])})
    tab = await visit(site)

    for name in ("Find", "Next", "Show tags"):
        await use(tab, name)

    assert site.writes == ["POST /tags/search"]


async def test_a_stopped_background_request_starves_only_a_page_that_lacks_something(serve, visit):
    form = "<label>Customer <input></label><button>Help</button>"
    patch = "fetch('/me/page', {method: 'PATCH'}).catch(() => {})"
    asks = f"{POST} post('/api/board').catch(() => {{}})"
    no_rows = "list.innerHTML = '<tr><td>No orders'"
    spinner = "<div class=loading style='height:20px'></div>"
    pages = {
        "/drawn": page(form, asks),
        "/empty-table": page(f"{form}<table><tr><th>Name</table>", patch),
        "/busy-logo": page(form, patch).replace("<main>", f"<nav>{spinner}</nav><main>"),
        "/served-empty": page(f"{form}<table><tr><td>No orders</table>", asks),
        "/busy-list": page(form + spinner, patch),
        "/lacks-rows": page(f"{form}<ul></ul>", asks),
        "/drawn-empty": page(f"{form}<table id=list></table>", f"{asks}; {no_rows}"),
        "/lacks-all": page("", patch),
    }
    site = serve(pages)
    tab = await visit(site, "/drawn")

    loads = {path: await tab.perform(navigate(site.url + path)) for path in pages}

    assert all(seen.stops for seen in loads.values())
    assert [path for path, seen in loads.items() if lacks_stopped_data(seen)] == [*pages][4:]
