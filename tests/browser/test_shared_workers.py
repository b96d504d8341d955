"""A page with a SharedWorker."""

import asyncio

from tests.site_kit import page, script, use

WORKER = """onconnect = ({ports: [port]}) => {
  port.onmessage = () => fetch('/orders/7', {method: 'DELETE'}).catch(() => fetch('/stopped'));
}"""


async def test_its_script_is_not_waited_for_and_its_writes_are_stopped(serve, visit):
    button = "<button onclick='worker.port.postMessage(1)'>Go</button>"
    home = page(button, "const worker = new SharedWorker('/worker.js')")
    site = serve({"/": home, "/worker.js": script(WORKER), "/stopped": ""})

    tab = await visit(site)
    await use(tab, "Go")
    await asyncio.to_thread(site.wait_for, "/stopped")

    assert tab._app_behavior.background_requests == set()  # what is waited for in vain ends up here
    assert site.writes == []
