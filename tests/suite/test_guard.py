"""A generated test that was recorded as a read does not write when the app changes."""

import asyncio

import pytest

from agent_test.browser.launch.finder import ensure_browser
from agent_test.model.errors import BadInput
from agent_test.model.steps import expect, navigate
from agent_test.suite.runner.run import RunnerOptions, run_tests
from agent_test.suite.writing.files import renew_support, write_suite
from agent_test.suite.writing.guard import RECORDED, traffic_in, unguarded
from agent_test.suite.writing.manifest import is_user_file, read_manifest
from agent_test.suite.writing.project import SuiteProject, root_of
from tests.site_kit import Socket, page, script
from tests.suite.harbour import plan_of, scenario

pytestmark = pytest.mark.parametrize("language", ["ts", "python"])

POST = "fetch('{}', {{method: 'POST', body: JSON.stringify({})}});".format
SEND = "{{ const s = new WebSocket(`ws://${{location.host}}/{}`); s.onopen = () => s.send({!r}) }}"
SUBSCRIBE = SEND.format("live", '{"type":"subscribe"}')
READS = (
    POST("/api/search", "{page: Date.now()}")
    + f"fetch('/api/deleted'); navigator.sendBeacon('/seen'); {SUBSCRIBE};"
    + "new Worker('/sum.js').onmessage = () => document.body.append('Summed');"
)
IN_A_BLOB = SEND.format("blob", "x").replace("location.host", "location.origin.slice(7)")
CHANGES = {
    "post": (POST("/api/invitations", "{}"), "POST /api/invitations"),
    "body": (POST("/api/search", "{save: true}"), "POST /api/search"),
    "socket": (SEND.format("live", "wipe"), "WS /live"),
    "worker": ("new Worker('/send.js')", "WS /worker"),
    "blob": (f"new Worker(URL.createObjectURL(new Blob([{IN_A_BLOB!r}])))", "WS /blob"),
    "command": ("fetch('/invoices/5/sendNow')", "GET /invoices/5/sendNow"),
    "get": ("fetch('/ships/7/delete')", "GET /ships/7/delete"),
}


def at(address, name, *steps):
    made = scenario(name, *steps)
    made.recording.steps[0] = navigate(address)
    return made


@pytest.mark.slow
async def test_only_what_was_recorded_is_sent(language, serve, visit, tmp_path):
    framed = "<iframe srcdoc='<p>Payment failed'></iframe>"
    site = serve(
        {
            "/": page("", POST("/api/visits", "{}")),
            "/ships": page(framed, READS),
            "/sum.js": script("'use strict'; if (!(function () { return this })()) postMessage(1)"),
            "/send.js": script(SEND.format("worker", "x")),
            **dict.fromkeys(("/live", "/worker", "/blob"), Socket()),
            "/api/*": "{}",
            "POST /api/*": "{}",
            "/changed": page("", ";".join(change for change, _ in CHANGES.values())),
        }
    )
    tab = await visit(site, "/api/none")
    seen = [await tab.perform(navigate(f"{site.url}{each}")) for each in ("/ships", "/api/none")]
    reads = scenario("reads", expect("text", "Summed"), expect("text", "Payment failed"))
    reads.recording.sent = traffic_in(seen, site.url)
    soon = {"timeout": 0.5}
    plan = plan_of(
        reads,
        scenario("framed", expect("no-text", "Payment failed").model_copy(update=soon)),
        at("/changed", "changed", expect("text", "Never").model_copy(update={"timeout": 3})),
        at("/", "quiet", expect("url", "/")),
    )
    write_suite(plan, SuiteProject("harbour", tmp_path, site.url), language)
    site.calls.clear()

    ran = await asyncio.to_thread(run_tests, tmp_path, language, RunnerOptions())

    results = {each.id: each for each in ran}
    assert [name for name, each in results.items() if each.status != "failed"] == ["reads"], ran
    assert "Stopped" not in results["framed"].error
    assert "Stopped POST /api/visits. This test was recorded as" in results["quiet"].error
    assert [said for _, said in CHANGES.values() if said not in results["changed"].error] == []
    sent = [call for call in site.calls if call.method in ("POST", "WS")]
    assert {(call.path, "page" in call.body or "subscribe" in call.body) for call in sent} == {
        ("/api/search", True),
        ("/live", True),
    }
    assert site.got("/api/deleted") and not site.got("/ships/*")


@pytest.mark.slow
def test_a_desktop_app_sends_nothing_before_its_guard_is_on(language, serve, tmp_path):
    site = serve({"/": page("Start", POST("/visits", "{}"))})
    project = SuiteProject(
        "desk",
        tmp_path,
        site.url,
        executable=ensure_browser(say=print),
        args=["--headless", "--no-sandbox", site.url],
    )
    write_suite(plan_of(at("/", "start", expect("text", "Start"))), project, language)
    [result] = run_tests(tmp_path, language, RunnerOptions())
    assert ("Stopped POST /visits" in result.error, site.writes) == (True, []), result


def test_a_suite_with_no_guard_gets_one_and_keeps_its_tests(language, tmp_path):
    plan, project = (
        plan_of(scenario("a", expect("url", "/"))),
        SuiteProject("a", tmp_path, "http://a"),
    )
    write_suite(plan, project, language)
    root = root_of(tmp_path, language)
    before = read_manifest(root)
    (root / RECORDED).unlink()
    assert unguarded(tmp_path) == [language]

    assert renew_support(plan, project, language).changed == [root / RECORDED]
    assert (unguarded(tmp_path), read_manifest(root)) == ([], before)
    assert not any(is_user_file(root, name, before) for name in before.files)

    (root / {"ts": "support/fixtures.ts", "python": "conftest.py"}[language]).write_text("mine")
    with pytest.raises(BadInput, match="does not start the guard"):
        run_tests(tmp_path, language, RunnerOptions())
