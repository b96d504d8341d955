"""The second reason of an error: each false alarm, beside a true bug that looks like it."""

import asyncio
from dataclasses import replace

import pytest

from agent_test.browser import overload
from agent_test.browser.turns import Turns
from agent_test.checks.examine import examine
from agent_test.checks.loading import WAIT_FOR_LOADING
from agent_test.checks.symptom import Scene
from agent_test.config.settings import Limits
from agent_test.model.flaws import Flaw
from agent_test.model.made_up import CarriedValues, parts_of
from agent_test.model.observation import Complaint, Exchange, Observation
from agent_test.model.page import FieldInfo
from agent_test.model.patterns import RoutePatterns
from agent_test.model.steps import Step, navigate
from agent_test.model.triage import Baseline, Triage
from agent_test.report.baseline import compare
from agent_test.report.merging import merge_results
from agent_test.sweep.evidence import finding_of
from tests.checks.test_examine import logged, reply, threw
from tests.fake_engine import a_result
from tests.pages import ORIGIN, control, snapshot

CRASH = "TypeError: Cannot read properties of undefined (reading 'rows')"
SAVE = control("Save", form=1)
FORM = (SAVE, control("Name", "textbox", form=1, entry=FieldInfo("text")))
OURS = {"made_up": ("Agent test",)}


def seen_with(events, step, before, after, **facts):
    exchanges = [each for each in events if isinstance(each, Exchange)]
    complaints = [each for each in events if isinstance(each, Complaint)]
    return Observation(step, before, after, exchanges=exchanges, complaints=complaints, **facts)


def load(*events, shown=None, **facts):
    after = snapshot("/sales", document="two", **(shown or {}))
    return seen_with(events, navigate(after.url), snapshot(), after, **facts)


def submit(*events, **shown):
    after = snapshot("/", *FORM, digest=str(shown or ""), **shown)
    return seen_with(
        events, Step(action="click", locator=SAVE.locator()), snapshot("/", *FORM), after
    )


def elsewhere(url, resource):
    return Exchange("GET", url, resource, 10.0, failure="net::ERR_NAME_NOT_RESOLVED", seconds=0.1)


def symptoms(seen):
    return examine(Scene(seen, RoutePatterns().pattern, Limits()))


def findings(seen):
    return [f"{each.severity} {each.kind}" for each in symptoms(seen) if not each.lead]


FAILURE = {"alerts": ["Failed to read the period"]}
MARKED = {"refuses_input": True, "alerts": ["Pflichtfeld"]}
REJECTED = threw("AxiosError: Request failed with status code 404")
MAPS = elsewhere("https://cdn.test/select2.min.js", "script")
TRACKER = elsewhere("https://www.googletagmanager.com/gtag/js", "script")
CASES = {
    "a tracker is out of reach": (
        load(TRACKER, threw("ReferenceError: gtag is not defined")),
        load(TRACKER, threw("ReferenceError: drawChart is not defined")),
        "minor js-error",
    ),
    "a carried value is refused": (
        load(reply(400), shown=FAILURE, **OURS),
        load(reply(400), shown=FAILURE),
        "major http-4xx",
    ),
    "the session has kept our value": (
        load(reply(400, "/sales", "document", body="No such period: Agent test")),
        load(reply(400, "/sales", "document", body="No such period: last")),
        "major http-4xx",
    ),
    "our value makes the server fail": (
        load(reply(422), logged("Bad period"), shown={"busy": True}, **OURS),
        load(reply(500), shown=FAILURE, **OURS),
        "major http-5xx",
    ),
    "our value makes the page crash": (
        load(reply(400), logged("Error: 400"), shown={"blank": True}, **OURS),
        load(reply(400), threw(CRASH), shown={"blank": True}, **OURS),
        "critical js-error",
    ),
    "a form is refused": (
        replace(submit(replace(reply(400), method="POST"), REJECTED, **MARKED), **OURS),
        replace(submit(replace(reply(400), method="POST")), **OURS),
        "major http-4xx",
    ),
    "antd rejects with its fields": (
        submit(threw("Object"), **MARKED),
        submit(threw("Object")),
        "major js-error",
    ),
    "a schema throws": (
        submit(threw("ZodError: ["), text="Name is required"),
        submit(threw(CRASH), **MARKED),
        "major js-error",
    ),
    "a form logs what it shows": (
        submit(logged("Pflichtfeld fehlt"), **MARKED),
        submit(logged("Pflichtfeld fehlt")),
        "minor console-error",
    ),
    "a look-up finds nothing": (
        load(reply(404, body='{"detail": "Not found."}'), REJECTED),
        load(reply(404, body='{"detail": "Not found."}'), REJECTED, shown={"busy": True}),
        "major http-4xx",
    ),
    "a look-up is logged": (
        load(reply(404, body="{}"), logged("Failed to load the draft")),
        load(reply(404, body="Cannot GET /api/drfat"), logged("Failed to load the draft")),
        "minor http-4xx",
    ),
    "a probe is turned away": (
        load(reply(403), threw("Error: Forbidden")),
        load(reply(403), threw("Error: Invalid chart")),
        "minor js-error",
    ),
    "a request is cancelled": (
        load(reply(None, failure="net::ERR_ABORTED"), logged("HttpErrorResponse")),
        load(reply(None, failure="net::ERR_ABORTED"), threw(CRASH)),
        "minor js-error",
    ),
    "a router has nowhere to go": (
        submit(threw("NavigationDuplicated: Avoided redundant navigation")),
        submit(threw("TypeError: cancelOrder is not a function")),
        "major js-error",
    ),
    "another host's data is out of reach": (
        load(elsewhere("https://news.test/feed", "data"), logged("Could not get the news")),
        load(elsewhere("https://news.test/feed", "data"), logged("Unknown theme: teal")),
        "minor console-error",
    ),
    "another host's script is out of reach": (
        load(MAPS, threw("TypeError: $(...).select2 is not a function", at=12)),
        load(MAPS, threw("TypeError: rows.map is not a function", at=12)),
        "minor js-error",
    ),
    "a page needs another host's script": (
        load(MAPS, shown={"blank": True}),
        load(elsewhere("https://plausible.io/js/a.js", "script"), shown={"blank": True}),
        "critical blank-page",
    ),
    "the server has no way out": (
        load(reply(502, body='{"message": "lookup plugins.test: no such host"}')),
        load(reply(502, body="Bad Gateway")),
        "major http-5xx",
    ),
    "a reply is slow on a busy machine": (
        load(reply(200, seconds=9), slowdown=5),
        load(reply(200, seconds=9), slowdown=2),
        "minor slow",
    ),
    "a page freezes on a busy machine": (
        load(died="frozen", slowdown=12),
        load(died="frozen", slowdown=5),
        "critical hang",
    ),
    "a request hangs on a busy machine": (
        load(reply(None, seconds=12), shown={"busy": True}, slowdown=6),
        load(reply(None, seconds=48), shown={"busy": True}, slowdown=6),
        "major hang",
    ),
    "a page logs that it was slow": (
        load(logged("slow init functions: 140ms")),
        load(threw(CRASH), shown={"busy": True}),
        "major js-error",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_an_error_needs_a_second_reason(case):
    innocent, guilty, finding = CASES[case]
    assert findings(innocent) == []
    assert any(each.lead for each in symptoms(innocent))
    assert findings(guilty) == [finding]


@pytest.mark.parametrize(("text", "expected"), [("Loading", []), ("Boats", ["stuck-loading"])])
def test_a_spinner_that_a_crash_on_load_has_left_is_no_finding_of_its_own(text, expected):
    crashed = load(threw(CRASH), shown={"text": text})
    spins = replace(crashed.after, flaws=[Flaw("spinner", "#pager", found="Loading")])
    click = Observation(Step(action="click", locator=SAVE.locator()), crashed.after, spins)
    wait = Observation(WAIT_FOR_LOADING, spins, spins)
    found = examine(Scene(wait, RoutePatterns().pattern, Limits(), [crashed, click]))
    assert [each.kind for each in found] == expected


def test_a_freeze_during_a_wait_is_that_of_the_click_before_it():
    click = submit()
    wait = Observation(Step(action="wait", value="1.5"), click.after, click.after, died="frozen")
    [late] = examine(Scene(wait, RoutePatterns().pattern, Limits(), [click]))
    [at_once] = symptoms(replace(click, died="frozen"))
    assert (late.id, late.title) == (at_once.id, 'The page froze after click button "Save"')


@pytest.mark.parametrize(("text_length", "severity"), [(60, "minor"), (10, "major")])
def test_a_crash_is_major_if_it_leaves_the_user_with_less(text_length, severity):
    seen = submit(threw(CRASH), text_length=text_length)
    seen.before.text_length = 40
    assert findings(seen) == [f"{severity} js-error"]


@pytest.mark.parametrize(("name", "severity"), [("Ounces", "major"), ("Cancel", "minor")])
def test_a_crash_is_major_if_a_menu_closes_and_no_more(name, severity):
    item = control(name, "menuitem", floating=True)
    closed, menu = snapshot(digest="closed"), snapshot("/", item, digest="open")
    opening = Observation(Step(action="click", locator=SAVE.locator()), closed, menu)
    seen = seen_with([threw(CRASH)], Step(action="click", locator=item.locator()), menu, closed)
    [found] = examine(Scene(seen, RoutePatterns().pattern, Limits(), [opening]))
    assert found.severity == severity


def test_a_look_up_is_not_blamed_for_the_harm_of_a_500():
    seen = load(reply(404, "/api/draft", body="{}", began=9), reply(500), shown=FAILURE)
    assert findings(seen) == ["major http-5xx"]


def joined(*observations):
    results = [
        a_result(f"/{n}", findings=[finding_of(each, f"/{n}", [], None) for each in symptoms(seen)])
        for n, seen in enumerate(observations)
    ]
    return merge_results(results)[0]


@pytest.mark.parametrize(
    ("status", "body", "paths", "count"),
    [
        (500, '{"error": "connection to 10.0.0.7 refused"}', ("/api/boats", "/api/crew"), 1),
        (500, '{"error": "Sorry, please contact support"}', ("/api/boats", "/api/crew"), 2),
        (500, "Internal Server Error", ("/api/boats", "/api/crew"), 2),
        (502, "Bad Gateway", ("/api/v1/bills/due", "/api/v1/bills/paid"), 1),
        (502, "Bad Gateway", ("/api/v1/bills/due", "/api/v1/crew/paid"), 2),
    ],
)
def test_one_failing_backend_is_one_finding(status, body, paths, count):
    assert len(joined(*(load(reply(status, path, body=body)) for path in paths))) == count


def test_one_broken_line_is_one_finding_and_a_baseline_knows_it_by_either_id():
    def crash(name, line):
        stack = f"at cell ({ORIGIN}/app.js:{line}:9)"
        return load(replace(threw(CRASH.replace("rows", name)), stack=stack))

    assert len(joined(crash("rows", 3), crash("cols", 4))) == 2
    [both] = joined(crash("rows", 3), crash("cols", 3))
    [second] = joined(crash("cols", 3))
    assert (both.routes, both.also, second.title in both.detail) == (
        ["/0", "/1"],
        [second.id],
        True,
    )
    for old, new in ((second, both), (both, second)):
        comparison = compare(Triage(baseline=Baseline("old", [old])), [new], [])
        assert (new.id in comparison.known, comparison.not_retested) == (True, [])


def test_our_values_are_taken_out_of_an_address():
    carried = CarriedValues()
    carried.learn(parts_of(f"{ORIGIN}/tag/agent-test?q=name:Agent+test&page=2"), ["Agent test"])
    assert carried.without(f"{ORIGIN}/a?q=name%3AAgent%20test&page=2") == f"{ORIGIN}/a?page=2"
    assert carried.without(f"{ORIGIN}/#/a?q=name:Agent+test") == f"{ORIGIN}/#/a"
    assert carried.without(f"{ORIGIN}/tag/agent-test") is None
    assert carried.values_in(f"{ORIGIN}/users/agent-test?page=2") == set()


async def test_other_tabs_wait_while_one_is_timed():
    turns, order = Turns(), []

    async def step(tab):
        async with turns.step(tab):
            order.append(tab)

    async with turns.alone("timed"):
        other = asyncio.create_task(step("other"))
        await asyncio.sleep(0)
        await step("timed")
    await other
    assert order == ["timed", "other"]


async def test_a_timed_tab_gets_a_lock_that_a_paused_one_holds(monkeypatch):
    monkeypatch.setattr("agent_test.browser.turns._MAX_GAP_SECONDS", 0.01)
    turns, lock, order = Turns(), asyncio.Lock(), []

    async def step(tab):
        async with lock, turns.step(tab):
            order.append(tab)

    async with turns.alone("timed"):
        other = asyncio.create_task(step("other"))
        await asyncio.sleep(0)
        await step("timed")
    await other
    assert order == ["other", "timed"]


def test_timeouts_stretch_with_the_load(monkeypatch):
    factors = []
    for slowdown in (1.2, 6, 100):
        monkeypatch.setattr(overload._gauge, "since", lambda _, slowdown=slowdown: slowdown)
        factors.append(overload.load_factor())
    assert factors == [1, 4, 6]


@pytest.mark.parametrize("uncaught", [True, False])
def test_three_messages_from_one_line_are_one_finding_but_not_a_helper_s_callers(uncaught):
    def said(message, caller):
        stack = f"at warn ({ORIGIN}/app.js:3:9)\nat draw ({ORIGIN}/app.js:{caller}:5)"
        return load(replace(threw(f"Error: {message} is broken"), uncaught=uncaught, stack=stack))

    names = ("Chart", "Legend", "Axis")
    [one] = joined(*(said(name, 20) for name in names))
    assert all(name in one.title + one.detail for name in names)
    assert len(joined(*(said(name, line) for line, name in enumerate(names, 20)))) == 3


def test_handlers_that_a_script_wrote_as_markup_share_a_place_but_no_cause():
    stack = f"at warn ({ORIGIN}/app.js:3:9)\nat HTMLButtonElement.onclick ({ORIGIN}/:1:1)"
    said = (replace(threw(f"Error: {name} is broken"), stack=stack) for name in ("Sea", "Air"))
    assert len(joined(*map(load, said))) == 2
