"""The rules for dev servers, on small pages that behave like them. tests/stacks has real ones."""

import base64
import json
import time
from http.server import BaseHTTPRequestHandler

import pytest

from agent_test.browser.dev_servers import DevSockets
from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene
from agent_test.config.settings import Limits
from agent_test.engine.exclusions import exclusion
from agent_test.model.patterns import route_path
from agent_test.model.stack_traces import format_console_call
from agent_test.model.steps import navigate
from tests.site_kit import PATIENT, Reply, Socket, as_json, page, script, use

VITE = "<script type=module src=/@vite/client></script>"
VITE_UPDATE = '{"type":"update","updates":[{"type":"js-update","path":"/src/App.jsx"}]}'
NEW_BUNDLE = '{"type":"full-reload","path":"*"}'


def symptoms(seen, limits=PATIENT):
    return [each for each in examine(Scene(seen, route_path, limits)) if not each.lead]


@pytest.mark.parametrize(
    ("path", "message", "held_back"),
    [
        ("/?token=a", VITE_UPDATE, True),
        ("/?token=a", '{"type":"full-reload"}', True),
        ("/?token=a", '{"type":"connected"}', False),
        ("/_next/hmr", '{"type":"serverComponentChanges"}', True),
        ("/_next/webpack-hmr", '{"action":"reloadPage"}', True),
        ("/_next/hmr", '{"type":"sync","errors":[]}', False),
        ("/_next/hmr", b"\0chunk", False),
        ("/livereload", '{"command":"reload","path":"a.html"}', True),
        ("/livereload", '{"command":"hello"}', False),
        ("/ws", '{"type":"update","updates":[{"id":7}]}', False),
        ("/ws", '{"type":"built"}', False),
        ("/ws", '{"type":"ok"}', False),
        ("/ws", '{"type":"prune", broken', False),
    ],
)
def test_only_hot_reloads_are_held_back(path, message, held_back):
    assert DevSockets().is_hot_reload(f"ws://localhost{path}", message) is held_back


def test_webpack_is_known_by_its_build_hash():
    sockets, url = DevSockets(), "ws://localhost/ws"

    assert not sockets.is_hot_reload(url, '{"type":"hash","data":"0f3a9c0f3a9c0f3a9c0f"}')
    assert sockets.is_hot_reload(url, '{"type":"ok"}')
    assert not sockets.is_hot_reload("ws://localhost/chat", '{"type":"ok"}')


def test_dev_tools_are_no_routes():
    tools = ("/__devtools__/", "/__debug__/history/", "/_profiler/ab12", "/a?__debugger__=yes")
    assert {exclusion(f"http://localhost{path}") for path in tools} == {"development tool"}
    pages = ("/debug", "/inspect", "/user_profiler", "/docs?q=livereload")
    assert {exclusion(f"http://localhost{path}") for path in pages} == {None}


def test_console_lines_are_filled_in():
    assert (
        format_console_call(["%c%s is 100%% %s", "color: red", "Tide", "in", "!"])
        == "Tide is 100% in !"
    )
    assert format_console_call(["%s and %s", "one"]) == "one and %s"


@pytest.mark.usefixtures("idle_machine")
async def test_only_a_first_compile_may_outlast_a_hang(serve, visit):
    limits = Limits(hang_seconds=3, slow_seconds=1)

    def after(seconds):
        return lambda _: time.sleep(seconds) or page(VITE)

    site = serve({"/@vite/client": script(""), "/": page(VITE), "/a": after(4), "/b": after(1.1)})
    tab = await visit(site, limits=limits)

    compiled = await tab.perform(navigate(f"{site.url}/a"))
    assert (compiled.documents[0].status, symptoms(compiled, limits)) == (200, [])
    assert symptoms(await tab.perform(navigate(f"{site.url}/b")), limits) == []
    again = await tab.perform(navigate(f"{site.url}/b"))
    assert [each.kind for each in symptoms(again, limits)] == ["slow"]


async def test_a_new_bundle_reloads_only_a_page_that_needs_it(serve, visit):
    chart = "/node_modules/.vite/deps/chart.js"
    body = f"""<button onclick="socket.send('ping')">Ping</button>
        <button onclick="import('{chart}').then(() => document.title = 'Chart')">Chart</button>"""
    code = """const socket = new WebSocket(`ws://${location.host}/hmr?token=a`);
        socket.onmessage = () => location.reload();
        new EventSource('/__webpack_hmr').onmessage = () => location.reload()"""
    site = serve(
        {
            "/": page(body, code),
            "/hmr": Socket(greeting=VITE_UPDATE, answer=lambda _: NEW_BUNDLE),
            "/__webpack_hmr": Reply("retry: 60000\ndata: {}\n\n", type="text/event-stream"),
            chart: lambda _: script("throw new Error('two copies of React')"),
        }
    )
    tab = await visit(site)

    idle = await use(tab, "Ping")
    while not tab._window.events.builds.outdated:
        await tab._window.settler.wait_for_request(0.05)
    assert (idle.reloaded, len(site.got("GET /"))) == (False, 1)

    seen = await use(tab, "Chart")
    assert (seen.reloaded, seen.complaints, len(site.got("GET /"))) == (True, [], 2)


async def test_a_package_from_two_bundles_is_noticed_with_no_word_from_the_server(serve, visit):
    react = "/node_modules/.vite/deps/react.js"
    body = f"<button onclick=\"import('{react}?v=new')\">Chart</button>"
    once = script("if (window.react) throw new Error('Invalid hook call'); window.react = true")

    def home(_):
        bundle = "new" if len(site.got("GET /")) > 1 else "old"
        return page(f"<script type=module src={react}?v={bundle}></script>{body}")

    site = serve({"/": home, react: once})
    tab = await visit(site)

    seen = await use(tab, "Chart")
    again = await use(tab, "Chart")

    assert (seen.reloaded, seen.complaints, again.reloaded) == (True, [], False)


async def test_an_outdated_module_is_no_error_and_is_loaded_anew(serve, visit, monkeypatch):
    chart = "/node_modules/.vite/deps/chart.js"
    site = serve({"/": page(f"<script type=module src={chart}></script>")})
    drawn = script("document.querySelector('h1').append(' chart')")
    tab = await visit(site, "/elsewhere")
    monkeypatch.setitem(BaseHTTPRequestHandler.responses, 504, ("Outdated Optimize Dep", ""))
    outdated = Reply(status=504)
    site.routes[chart] = lambda _: drawn if len(site.got(chart)) > 1 else outdated

    seen = await tab.perform(navigate(site.url))

    assert (symptoms(seen), seen.after.headings) == ([], ["Harbour chart"])


async def test_tools_are_left_alone_and_an_overlay_is_read(serve, visit):
    code = """
        const add = (tag, html) => document.body.appendChild(document.createElement(tag))
          .attachShadow({mode: 'open'}).innerHTML = html;
        const cover = (html) => `<div style="position:fixed;inset:0;background:#000"
          onclick="fetch('/clicked')">${html}<button>Open in editor</button></div>`;
        add('nextjs-portal', cover('Issues'));
        fetch('/__open-in-editor?file=a.js').catch(() => {});
        fetch('/__nextjs_devtools_config', {method: 'POST'}).catch(() => {});
        fetch('/__debug__/panel');
        console.error('[vite] failed to connect to websocket');
        const load = () => import('/src/Chart.jsx').catch(() =>
          add('vite-error-overlay', cover('<pre class=message-body>Unexpected token</pre>' +
            '<pre class=file>src/Chart.jsx:3:9</pre>')));"""
    body = """<button onclick=load()>Chart</button><button onclick="this.append('!')">Go</button>
        <div id=djDebug><a href=/__debug__/>SQL</a></div>"""
    failing = Reply(status=500)
    site = serve({"/": page(body, code), "/src/Chart.jsx": failing, "/__debug__/*": failing})
    tab = await visit(site)

    loaded = await tab.perform(navigate(site.url))
    assert (symptoms(loaded), loaded.stops) == ([], [])

    (broken,) = symptoms(await use(tab, "Chart"))
    assert broken.kind == "http-5xx"
    assert "Unexpected token\nsrc/Chart.jsx:3:9" in broken.detail
    assert [control.name for control in tab.snapshot.controls] == ["Chart", "Go"]

    seen = await use(tab, "Go")
    assert (seen.changed, seen.overlay) == (True, "")
    assert site.writes == site.got("/clicked") == site.got("/__open-in-editor") == []


async def test_warnings_are_minor_and_errors_that_react_catches_are_not(serve, visit):
    caught = r"'%o\n\n%s', error, 'The above error occurred in the <Tide> component.'"
    code = f"""
        console.error('Encountered two children with the same key, `%s`. Keys are unique.', 'a');
        console.error('Encountered two children with the same key, `%s`. Keys are unique.', 'b');
        reportError(new Error('Hydration failed because the server rendered text did not match'));
        console.warn('[Vue warn]: Missing required prop: "days"');
        console.warn('[Vue warn]: Unhandled error during execution of a handler');
        console.warn('This API is deprecated');
        const report = (error) => console.error({caught});
        const onServer = () => (0, eval)(
          "new Error('No ledger')\\n//# sourceURL=about://React/Server/file:///page.js?1");"""
    body = """<button onclick="report(new Error('No tide'))">Client</button>
        <button onclick="report(onServer())">Server</button>"""
    site = serve({"/": page(body, code)})
    tab = await visit(site)

    warnings = symptoms(await tab.perform(navigate(site.url)))
    assert [(each.severity, each.title[:19]) for each in warnings] == 3 * [
        ("minor", "Framework warning: ")
    ]
    assert "the same key, `a`." in warnings[0].title
    found = [*symptoms(await use(tab, "Client")), *symptoms(await use(tab, "Server"))]
    assert [(each.kind, each.severity, each.title) for each in found] == [
        ("js-error", "major", "A component threw Error: No tide"),
        ("http-5xx", "major", "A server component threw Error: No ledger"),
    ]


async def test_stack_traces_lead_to_the_source(serve, visit):
    def source_map(source):
        # The script's second line is the source's 41st from column 4 on, and its 42nd before.
        return {"version": 3, "sources": [source], "names": [], "mappings": "AAAA;AAyCA,IADE"}

    def thrower(name, address):
        code = f"function {name}() {{\n    throw new Error('{name} broke') }}"
        return f"{code}\n//# sourceMappingURL={address}"

    def inline(source):
        data = base64.b64encode(json.dumps(source_map(source)).encode()).decode()
        return f"data:application/json;base64,{data}"

    section = {"offset": {"line": 2, "column": 0}, "map": source_map("file:///shop/app/page.js")}
    evaluated = thrower("evaluated", inline("webpack://shop/./src/cart.js"))
    evaluated += "\n//# sourceURL=webpack-internal:///./src/cart.js"
    stranger = serve({"/a.map": as_json(source_map("a.js"))})
    scripts = {
        "inline": thrower("inline", inline("Größe.tsx")),
        "linked": thrower("linked", "maps/linked.js.map"),
        "indexed": "\n\n" + thrower("indexed", "indexed.map"),
        "evaluated": f"(0, eval)({json.dumps(evaluated)})",
        "missing": thrower("missing", "missing.map"),
        "garbled": thrower("garbled", "/"),
        "foreign": thrower("foreign", f"{stranger.url}/a.map"),
        "harmful": thrower("harmful", "/orders/7/delete"),
    }
    body = "".join(
        f"<script src=/src/{name}.js></script><button onclick={name}()>{name}</button>"
        for name in scripts
    )
    site = serve(
        {
            "/": page(body),
            **{f"/src/{name}.js": script(code) for name, code in scripts.items()},
            "/src/maps/linked.js.map": as_json(source_map("../../lib/linked.ts")),
            "/src/indexed.map": as_json({"version": 3, "sections": [section]}),
        }
    )
    tab = await visit(site)
    assert site.got("*.map") == []

    places = {}
    for name in (*scripts, "linked"):
        seen = await use(tab, name)
        (error,) = symptoms(seen)
        assert seen.exchanges == seen.stops == []
        places[name] = error.detail.splitlines()[1].removeprefix(f"at {name} ")

    unmapped = ("missing", "garbled", "foreign", "harmful")
    assert places == {
        "inline": "(src/Größe.tsx:41:3)",
        "linked": "(lib/linked.ts:41:3)",
        "indexed": "(/shop/app/page.js:41:3)",
        "evaluated": "(src/cart.js:41:3)",
        **{name: f"({site.url}/src/{name}.js:2:11)" for name in unmapped},
    }
    assert len(site.got("/src/maps/*")) == 1
    assert stranger.calls == site.got("/orders/*") == []
