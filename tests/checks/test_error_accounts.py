"""What a finding tells of a script's error: its fields, its script, and its place in the source."""

from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene
from agent_test.model.findings import finding_id
from agent_test.model.patterns import route_path
from agent_test.model.steps import navigate
from tests.site_kit import PATIENT, as_json, page, script, use

HANDLERS = """
const reject = () => Promise.reject({code: "NO_PLAN", reason: "It has no price list"});
const log = () => console.error("Loading failed:", {status: "stale", fields: ["seats"]});
function refuse() {
  const error = new Error("No berth", {cause: new RangeError("Too long")});
  error.request = {headers: {Authorization: "sesame"}, body: '{"password":"tulips"}', pin: 4711};
  Object.defineProperty(error, "trap", {enumerable: true, get() { fetch("/trap") }});
  error.rows = Array.from({length: 5000}, () => ({note: "long ".repeat(500), error}));
  throw error;
}
const parse = () => fetch("/api/plans").then((reply) => reply.text()).then((it) => JSON.parse(it));
"""


def only_symptom(seen):
    (symptom,) = examine(Scene(seen, route_path, PATIENT))
    return symptom


async def test_the_fields_of_an_object_are_quoted_masked_and_bounded(serve, visit):
    names = ("parse", "log", "reject", "refuse")
    buttons = "".join(f"<button onclick={name}()>{name}</button>" for name in names)
    site = serve({"/": page(buttons, HANDLERS), "/api/plans": page("The app's first page")})
    tab = await visit(site)
    parsed, logged, rejected, refused = [only_symptom(await use(tab, name)) for name in names]

    assert rejected.title == 'Uncaught {"code": "NO_PLAN", "reason": "It has no price list"}'
    assert rejected.id == finding_id("js-error", "Object ")
    assert f"at reject ({site.url}/:2:" in rejected.detail
    assert logged.title.endswith('Loading failed: {"status": "stale", "fields": ["seats"]}')
    assert refused.title == "Uncaught Error: No berth"
    assert '"cause": {"message": "Too long"}' in refused.detail
    assert '"Authorization": "***"' in refused.detail
    assert not any(secret in refused.detail for secret in ("sesame", "tulips", ": 4711"))
    assert len(refused.detail) < 1200
    assert site.got("/trap") == []
    assert "GET /api/plans is answered with an HTML page, not data." in parsed.detail


async def test_a_script_that_cannot_be_read_is_named(serve, visit):
    stranger = serve({"/widget.js": script("this is no script")})
    scripts = f"<script src=/langs/de.js></script><script src={stranger.url}/widget.js></script>"
    site = serve({"/": page(""), "/editor": page(scripts), "/langs/*": page("The first page")})
    tab = await visit(site)

    symptom = only_symptom(await tab.perform(navigate(f"{site.url}/editor")))

    assert symptom.title == "Uncaught SyntaxError: Unexpected token '<' in /langs/de.js"
    assert "GET /langs/de.js is answered with an HTML page, not a script." in symptom.detail
    assert symptom.id == finding_id("js-error", "SyntaxError: Unexpected token '<' ")


async def test_the_first_frame_is_of_the_apps_own_code(serve, visit):
    bundle = """function deep(n, act) { n ? deep(n - 1, act) : act() }
function report(text) { console.error(text) }
function total() { report("No total") }
function ask() { deep(7, null) }
//# sourceMappingURL=bundle.js.map"""
    sources = ["webpack://shop/./node_modules/kit/deep.js", "logger.js", "../src/cart.ts"]
    mappings = "AAAA;ACAA;ACWA;AAQA"  # each line is of one source: the last two are its 12 and 20
    site = serve(
        {
            "/": page(
                "<script src=/assets/bundle.js></script>"
                "<button onclick=total()>Total</button><button onclick=ask()>Ask</button>"
            ),
            "/assets/bundle.js": script(bundle),
            "/assets/bundle.js.map": as_json(
                {"version": 3, "sources": sources, "mappings": mappings, "ignoreList": [1]}
            ),
        }
    )
    tab = await visit(site)

    stacks = [only_symptom(await use(tab, it)).detail.splitlines()[1:] for it in ("Total", "Ask")]

    assert [stack[0] for stack in stacks] == [
        "at total (src/cart.ts:12:1)",
        "at ask (src/cart.ts:20:1)",
    ]
    assert all(f"onclick ({site.url}/:" in stack[1] for stack in stacks)
