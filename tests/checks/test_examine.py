"""The checks, on observations built by hand."""

import pytest

from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene
from agent_test.config.settings import Limits
from agent_test.model.observation import Complaint, Exchange, Observation, StoppedRequest
from agent_test.model.patterns import RoutePatterns
from agent_test.model.routes import Route
from agent_test.model.steps import Step, navigate
from agent_test.model.traffic import JudgedRequest
from tests.pages import ORIGIN, control, snapshot


def reply(status, path="/api/coupon", resource="data", own=True, **more):
    usual = {"began": 10.0, "seconds": 0.1}
    return Exchange("GET", ORIGIN + path, resource, own=own, status=status, **{**usual, **more})


def threw(message, at=10.2, own=True):
    return Complaint(True, message, "", own, at)


def logged(message, at=10.2):
    return Complaint(False, message, "", True, at)


def kinds(*events, **shown):
    """What a click comes to that set off `events`, after which the page shows `shown`."""
    seen = Observation(
        Step(action="click", locator=control("Go").locator()),
        before=snapshot(),
        after=snapshot(digest=str(shown or ""), **shown),
        exchanges=[each for each in events if isinstance(each, Exchange)],
        complaints=[each for each in events if isinstance(each, Complaint)],
        stops=[each for each in events if isinstance(each, StoppedRequest)],
    )
    return [each.kind for each in examine(Scene(seen, RoutePatterns().pattern, Limits()))]


@pytest.mark.parametrize(
    ("events", "shown"),
    [
        ([reply(401), logged("Request failed with status code 401")], {}),
        ([reply(404)], {"text": "Add a coupon"}),
        ([reply(404)], {"alerts": ["Coupon not found"]}),
        ([reply(404)], {"alerts": ["We could not find that coupon"]}),
        ([reply(404), logged("HTTP 404")], {"alerts": ["That coupon does not exist"]}),
        ([reply(404), logged("coupon lookup failed")], {"text": "No coupon yet"}),
        ([reply(404), threw("Error: no slot", own=False)], {"text": "Add a coupon"}),
        ([reply(400, body="Coupons are not enabled")], {"text": "Response 400"}),
        ([reply(400, body="Tips are disabled")], {"text": "Response 400", "path": "/#/tips"}),
        ([reply(422), logged("Validation failed")], {"alerts": ["Error: enter a date"]}),
        ([reply(500, own=False), threw("Error: no slot", own=False)], {}),
        ([reply(None, failure="net::ERR_ABORTED"), threw("AbortError: aborted")], {}),
        ([reply(503), reply(200, began=11.0)], {}),
        ([reply(404, "/favicon.ico", "image")], {}),
        (
            [
                StoppedRequest(JudgedRequest(method="POST", url=ORIGIN, category="write"), 10),
                threw("Error: x"),
            ],
            {},
        ),
        ([], {"headings": ["Error log"], "text": "Error log. No entries."}),
    ],
)
def test_sound_things_that_look_like_faults(events, shown):
    assert kinds(*events, **shown) == []


@pytest.mark.parametrize(
    ("events", "shown", "kind"),
    [
        ([reply(404)], {}, "http-4xx"),
        ([reply(404)], {"alerts": ["Failed to load the report"]}, "http-4xx"),
        ([reply(404)], {"alerts": ["Error: Not Found"]}, "http-4xx"),
        ([reply(404)], {"text": "Could not load the report"}, "http-4xx"),
        ([reply(404)], {"busy": True}, "http-4xx"),
        ([reply(404), logged("Failed to load stats")], {"text": "Stats"}, "http-4xx"),
        ([reply(405)], {"text": "Done"}, "http-4xx"),
        ([reply(500), threw("TypeError: Cannot read properties of undefined")], {}, "http-5xx"),
        ([reply(500, body='{"error": "Tide is out"}'), threw("Tide is out")], {}, "http-5xx"),
        ([reply(500), logged("Request failed", at=12)], {"blank": True}, "http-5xx"),
        ([reply(404, "/a.js", "script"), threw("Chart is not defined", at=12)], {}, "http-4xx"),
        ([reply(None, failure="net::ERR_EMPTY_RESPONSE")], {}, "request-failed"),
        ([reply(None, seconds=12)], {"busy": True}, "hang"),
        ([threw("Error: no dial here"), logged("no dial here")], {"blank": True}, "js-error"),
        ([], {"headings": ["Something went wrong"]}, "error-screen"),
        ([], {"blank": True}, "blank-page"),
    ],
)
def test_one_cause_is_one_finding(events, shown, kind):
    assert kinds(*events, **shown) == [kind]


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([reply(500), threw("ReferenceError: chart is not defined")], ["http-5xx", "js-error"]),
        ([reply(500), logged("Unknown theme: teal")], ["http-5xx", "console-error"]),
        ([reply(500), reply(500, "/api/tides")], ["http-5xx", "http-5xx"]),
        ([threw("Error: no dial"), threw("Error: no needle")], ["js-error", "js-error"]),
        ([reply(401, "/api/me"), logged("Unknown theme: teal")], ["console-error"]),
    ],
)
def test_a_fault_at_the_same_moment_is_not_put_down_to_another(events, expected):
    assert kinds(*events) == expected


def loop(way_in, cycle, scope=()):
    """The symptom of 20 redirects, in a run whose routes are `scope`."""
    paths = [*way_in, *cycle * 20][:20]
    exchanges = [reply(302, path, "document") for path in paths]
    exchanges.append(reply(None, paths[-1], "document", failure="net::ERR_TOO_MANY_REDIRECTS"))
    seen = Observation(navigate(ORIGIN + paths[0]), snapshot(), snapshot(), exchanges=exchanges)
    patterns = RoutePatterns(Route(path=each) for each in scope)
    [symptom] = examine(Scene(seen, patterns.pattern, Limits()))
    return symptom


@pytest.mark.parametrize("scope", [["/billing"], ["/billing/"], ["/products"]])
@pytest.mark.parametrize("way_in", [[], ["/billing/"], ["/plans", "/pay"]])
def test_a_loop_has_one_id_whatever_the_scope_and_the_way_in(way_in, scope):
    assert loop(way_in, ["/billing", "/billing/"], scope).id == "redirect-loop-64862213"


def test_a_long_loop_has_one_id_wherever_it_is_entered():
    cycle = [f"/{letter}" for letter in "abcdefghijklm"]
    assert loop([], cycle).id == loop(["/start"], cycle[5:] + cycle[:5]).id


def test_a_loop_keeps_the_id_that_a_baseline_of_other_routes_has():
    assert loop([], ["/billing", "/billing/"], ["/products"]).former_id == "redirect-loop-ab0eba6b"
    named = loop([], ["/bills/7", "/pay/"], ["/bills/:number"])
    assert (named.cause, named.former_cause) == ("/bills/:id /pay/", "/bills/:number /pay/")
