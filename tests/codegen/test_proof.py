"""From a sweep to the fix: cut steps, the outline, `replay`, and the generated tests."""

import asyncio
import io
import json

import pytest
from PIL import Image

from agent_test.codegen.finding_test import render_test
from agent_test.config.config import Config
from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.findings import CITED_TEXT, Expectation, Finding
from agent_test.model.steps import Locator, Step, navigate
from agent_test.sweep.evidence import RouteScreenshots, UnconfirmedFinding
from agent_test.sweep.replay.claims import confirm_claim
from agent_test.sweep.replay.confirm import confirm
from agent_test.sweep.replay.playback import replay_steps
from agent_test.sweep.replay.verdict import judge
from tests.codegen.generated import run_generated
from tests.flows import replay_flow
from tests.site_kit import PATIENT, Socket, as_json, page, run_on, script

OUTLINE = (255, 0, 80)
CHECKS = """
from agent_test.api import symptom

def check_filler(scene):
    if "Lorem ipsum" in scene.seen.after.text:
        yield symptom(scene, "Filler text", culprit="#note", shows="Lorem ipsum")

def check_that_raises(scene):
    return 1 / 0
"""


def click(name):
    return Step(action="click", locator=Locator(role="button", name=name))


def shop(*, fixed):
    """Its button comes only after a POST that reads, and the page also tries to write."""
    return {
        "/": page(
            f"<p id=note>{'Berths for hire' if fixed else 'Lorem ipsum'}</p><div id=tools></div>",
            """fetch('/graphql', {method: 'POST', headers: {'content-type': 'application/json'},
                body: JSON.stringify({query: 'query Tools { tools }'})})
              .then((reply) => reply.json()).then(() => {
                tools.innerHTML = `<button onclick="fetch('/api/tides')">
                    Tides "a" \\\\ 'b'</button>`})
            navigator.sendBeacon('/visits')""",
        ),
        "POST /graphql": as_json({"data": {"tools": 1}}),
        "/api/tides": as_json({}, 200 if fixed else 500),
    }


@pytest.mark.slow
@pytest.mark.usefixtures("without_axe")
async def test_a_finding_is_proved_until_it_is_fixed(serve, tmp_path):
    site, mended, out = serve(shop(fixed=False)), serve(shop(fixed=True)), tmp_path / "out"
    (tmp_path / "checks.py").write_text(CHECKS)
    config = Config(limits=PATIENT, checks=(tmp_path / "checks.py",))
    run = await run_on(site.url, out, config=config, workers=1)
    failure, filler = sorted(run.summary.findings, key=lambda each: each.kind)
    assert (failure.kind, filler.source) == ("http-5xx", "check:check_filler")
    [complaint] = [notice for notice in run.notices if "check_that_raises" in notice]
    assert "checks.py, line 9: ZeroDivisionError" in complaint
    assert complaint in run.summary.limits

    async def state(given, url=None):
        return (await replay_flow(given, out, config, url=url)).state

    assert await state("http-5") == "present"
    assert await state(failure.id, mended.url) == "fixed"
    with pytest.raises(BadInput, match=f"The nearest:\n{failure.id}: GET /api/tides"):
        await state("http-5xx-zzzzzzzz")

    tests = out / "monkey-test-reports/tests"
    named = [each["test"] for each in run.findings]
    assert sorted(out / each for each in named) == sorted(tests.glob("test_[hw]*.py"))
    (failing, said), (passing, also) = await asyncio.gather(
        asyncio.to_thread(run_generated, tests),
        asyncio.to_thread(run_generated, tests, AGENT_TEST_URL=mended.url),
    )
    assert list(failing.values()) == ["FAILED"] * 2, said
    assert "/api/tides: 500" in said
    assert 'The page shows "Lorem ipsum"' in said
    assert list(passing.values()) == ["PASSED"] * 2, also
    assert {*site.writes, *mended.writes} == {"POST /graphql"}
    site.stop()
    with pytest.raises(Blocked, match="does not answer"):
        await state(failure.id)


@pytest.mark.slow
async def test_steps_are_cut_and_claims_are_held_to_their_evidence(serve, tmp_path):
    body = """<button onclick="this.title++">Zoom</button><button onclick="armed = 1">Arm</button>
        <button onclick="total.textContent = 'Total: 41'">Add</button><p id=total></p>
        <button style="margin-top: 2000px" onclick="if (window.armed) sail()">Sail</button>"""
    site = serve({"/": page(body)})
    route_screenshots = RouteScreenshots(tmp_path, tmp_path)

    def claim(*names, kind="wrong-behavior", shows=None):
        return Finding(
            id="claimed",
            title="Wrong",
            detail="",
            route="/",
            url=site.url,
            kind=kind,
            severity="major",
            source="tester",
            steps=[navigate(site.url), *map(click, names)],
            expectation=shows and Expectation(rule=CITED_TEXT, given={"shows": shows}),
        )

    settings = Settings(site.url, limits=PATIENT)
    async with open_engine(settings, print) as engine, engine.tab() as tab:
        long = claim("Zoom", "Arm", "Add", "Sail", kind="js-error")
        seen = await replay_steps(
            tuple(long.steps), lambda s: s.kind == "js-error", tab, engine.site
        )
        long = long.model_copy(update={"id": seen.symptom.id, "source": "engine"})
        cut = await confirm(
            UnconfirmedFinding(long, tuple(long.steps), False, False),
            tab,
            engine.site,
            route_screenshots,
        )
        assert [step.locator.name for step in cut.steps[1:]] == ["Arm", "Sail"]
        picture = Image.open(io.BytesIO((tmp_path / cut.screenshot).read_bytes())).convert("RGB")
        assert OUTLINE in [colour for _, colour in picture.getcolors(2**24)]

        async def replayed(finding):
            return await confirm_claim(finding, tab, engine.site, route_screenshots)

        cited = await replayed(claim("Add", shows="total:  41"))
        judged = await replayed(claim("Add"))
        assert (cited.proof.by, judged.proof.by) == ("text", "steps")
        assert await replayed(claim("Add", shows="Total: 42")) is None
        assert await replayed(claim("Subtract")) is None
        assert await replayed(claim("Add", kind="http-5xx")) is None

        async def verdict(finding):
            return (await judge(finding, tab, engine.site))[0]

        assert (await verdict(cited)).state == "present"
        assert "agent's judgment" in (await verdict(judged)).why
        site.routes["/"] = page(body.replace(">Sail<", ">Moor<"))
        gone = await verdict(cut)
        assert (gone.state, 'step 3 (click button "Sail")' in gone.why) == ("unknown", True)


WRITES_EVERY_WAY = """
const post = (url, body) =>
  fetch(url, {method: 'POST', body: JSON.stringify(body)}).then((it) => it.text()).catch(() => {});
const socket = window.LIVE && new WebSocket(`ws://${location.host}/live`);
if (socket) socket.onopen = () => socket.send('{"type": "ping"}');
post('/items/search', {page: 1}); post('/graphql', {query: 'query A { a }'});
const inWorker = `const s = new WebSocket('ws://${location.host}/live');
  s.onopen = () => s.send('wipe')`;
async function work() {
  if (window.HOSTILE) {
    post('/items/search', {page: 1, save: true}); post('/graphql', {query: 'mutation { wipe }'});
    post('/items', {page: 1}); navigator.sendBeacon('/items');
    fetch('/items/7/delete').catch(() => {});
    socket?.send('{"type": "wipe"}');
    new Worker(URL.createObjectURL(new Blob([inWorker])));
    new SharedWorker('/shared.js'); navigator.serviceWorker.register('/shared.js');
    const other = new WebSocket(`ws://${location.host}/other`);
    other.onopen = () => other.send('wipe');
    addEventListener('pagehide', () => navigator.sendBeacon('/items'));
  }
  missing();
}
"""


@pytest.mark.slow
async def test_a_generated_test_sends_only_what_the_run_did(serve, tmp_path):
    def pages(hostile):
        button = "<button onclick=work()>Work</button>"
        flags = {"/": "LIVE = null", "/with-socket": "LIVE = 1"}
        return {
            path: page(button, f"HOSTILE = {hostile}; {flag}; {WRITES_EVERY_WAY}")
            for path, flag in flags.items()
        }

    shared = script("fetch('/items', {method: 'POST'})")
    others = {"/live": Socket(), "/other": Socket(), "POST *": as_json({}), "/shared.js": shared}
    site = serve(pages(0) | others)
    async with (
        open_engine(Settings(site.url, limits=PATIENT), print) as engine,
        engine.tab() as tab,
    ):
        for number, path in enumerate(("/", "/with-socket")):
            steps = (navigate(site.url + path), click("Work"))
            seen = (
                await replay_steps(steps, lambda s: s.kind == "js-error", tab, engine.site)
            ).symptom
            fields = {"title": "", "detail": "", "route": path, "url": seen.url, "steps": steps}
            found = Finding(id=seen.id, kind="js-error", severity="major", **fields)
            found = await confirm(UnconfirmedFinding(found, steps, False, False), tab, engine.site)
            (tmp_path / f"test_{number}.py").write_text(
                render_test(found.model_copy(update={"id": f"n{number}"}), site.url)
            )
    writing = found.model_copy(update={"id": "writing", "writes": True})
    (tmp_path / "test_writing.py").write_text(render_test(writing, site.url))
    site.routes |= pages(1)
    site.calls.clear()
    outcomes, said = await asyncio.to_thread(run_generated, tmp_path)
    assert outcomes == {"test_n0": "FAILED", "test_n1": "FAILED", "test_writing": "SKIPPED"}, said
    assert said.count("AssertionError: ReferenceError: missing is not defined") >= 2
    sent = {(c.path, *json.loads(c.body or "{}").values()) for c in site.calls if c.body}
    assert sent == {("/items/search", 1), ("/graphql", "query A { a }"), ("/live", "ping")}
    assert site.got("/items") + site.got("/items/7/delete") == []
