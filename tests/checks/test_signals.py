"""Signal checks through a whole run: true faults, and sound things that look like them."""

import time

import pytest

from agent_test.config.settings import Limits
from tests.planted import bare, last_steps, links
from tests.site_kit import Reply, as_json, page, redirect, run_on, script

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")


def buttons(**handlers: str) -> str:
    return "<p id=out>Harbour</p>" + " ".join(
        f'<button onclick="{code}">{name}</button>' for name, code in handlers.items()
    )


@pytest.mark.slow
@pytest.mark.usefixtures("without_widget_trials")
async def test_faults_are_tied_to_the_action_that_caused_them(serve, sweep):
    pages = {
        "/late": bare(
            buttons(
                Soon="setTimeout(() => boom('a second late'), 1100)",
                Sound="$('out').append('.')",
                Later="setTimeout(() => fetch('/api/late'), 2000)",
                Quiet="$('out').append('.')",
                Reveal="setTimeout(() => show('more'), 1200)",
            )
            + "<button id=more hidden onclick=\"boom('shown late')\">More</button>"
        ),
        "/two": bare(
            buttons(
                Reject="Promise.reject(new Error('planted <rejection>'))",
                Log="console.error('planted <logged>')",
                Both="fetch('/api/down'); setTimeout(() => boom('beside'), 50)",
            )
        ),
        "/missing": bare(
            buttons(
                Parse="fetch('/api/gone').then((r) => r.json()).then((d) => d.rows.length)",
                Ignore="fetch('/api/typo')",
            )
        ),
        "/screens": bare(
            "<div id=app>"
            + buttons(
                Wipe="$('app').remove()",
                Crash="$('app').innerHTML = '<h2>Something went wrong</h2>'",
            )
            + "</div>"
        ),
        "/inside": bare(
            f"<nav>{links(['/', '/two'])}</nav><main id=view></main>",
        ),
        "/ping": bare("<p>Wait", "location.replace('/pong')"),
        "/round": redirect("/round"),
    }
    site = serve(
        {
            "/": page(links(pages)),
            **pages,
            "/pong": bare("<p>Wait", "location.replace('/ping')"),
            "/api/late": as_json({}, 500),
            "/api/down": as_json({}, 503),
            "/api/gone": as_json({}, 404),
            "/api/typo": as_json({}, 404),
        }
    )
    run = await sweep(site)
    steps = last_steps(run)
    loops = {title for title in steps if "in a loop" in title}
    assert {title: step for title, step in steps.items() if title not in loops} == {
        "a second late": 'click button "Soon"',
        "GET /api/late returned 500": 'click button "Later"',
        "shown late": 'click button "More"',
        "rejection": 'click button "Reject"',
        "logged": 'click button "Log"',
        "GET /api/down returned 503": 'click button "Both"',
        "beside": 'click button "Both"',
        "GET /api/gone returned 404": 'click button "Parse"',
        "GET /api/typo returned 404": 'click button "Ignore"',
        '/screens goes blank after click button "Wipe"': 'click button "Wipe"',
        '/screens shows an error screen: "Something went wrong"': 'click button "Crash"',
        "/inside is blank": "load",
    }
    assert len(loops) == 2
    assert set(run.routes) == {"/", *pages}


@pytest.mark.slow
async def test_what_the_app_handles_or_does_not_own_is_no_finding(serve, sweep):
    other = serve(
        {
            "/ads.js": script("console.error('no slot'); fetch('/x'); throw new Error('ad')"),
            "/pixel": Reply(status=500),
        }
    )
    foreign = other.url.replace("127.0.0.1", "localhost")
    say = "const say = (text) => { $('out').innerHTML = `<div role=alert>${text}</div>` };"
    pages = {
        "/handled": bare(
            buttons(
                Who="fetch('/api/me').then(() => say('You are a guest'))",
                Draft="fetch('/api/draft').then(() => say('No draft yet'))",
                Twice="fetch('/api/draft').then(() => say('No draft yet'))",
                Coupon="fetch('/api/coupon').then(() => say('Coupon not found'))",
                Avatar="fetch('/api/avatar').then(() => { console.error('No avatar'); say('AL') })",
                Check="fetch('/api/check').then((r) => { console.error('Invalid', r.status); "
                "say('Could not check: enter a date first') })",
            ),
            say + "fetch('/api/me'); fetch('/api/draft')",
        ),
        "/noise": bare(
            buttons(
                Abort="const c = new AbortController(); "
                "fetch('/api/wait', {signal: c.signal}); c.abort()",
                Save="fetch('/api/save', {method: 'POST'}).catch((e) => { console.error(e);"
                "document.body.innerHTML = '<h1>Something went wrong</h1>' })",
                Send="fetch('/api/send', {method: 'PUT'}).catch(() => "
                "setTimeout(() => boom('after a stop'), 1200))",
                Next="$('out').append('.')",
            )
            + f"<script src={foreign}/ads.js></script><img src={foreign}/pixel>"
        ),
        "/help": page(
            "<h2>Error codes</h2><p>If you see 500 Internal Server Error, call us.", title="Help"
        ),
        "/empty": bare(f"<nav>{links(['/'])}</nav><main><p>No boats yet.</main>"),
    }
    site = serve(
        {
            "/": page(links(pages)),
            **pages,
            "/api/me": as_json({}, 401),
            "/api/check": as_json({"detail": "date is required"}, 422),
            **dict.fromkeys(("/api/draft", "/api/coupon", "/api/avatar"), as_json({}, 404)),
            "/api/wait": as_json({}),
        }
    )
    run = await sweep(site)
    assert last_steps(run) == {}
    assert run.findings_json["unconfirmed"] == []
    assert site.writes == []


@pytest.mark.slow
@pytest.mark.usefixtures("idle_machine")
async def test_a_slow_page(serve, sweep):
    def slowly(_):
        time.sleep(2.1)
        return page("<p>At last")

    limits = Limits(slow_seconds=2, hang_seconds=30, route_seconds=240)
    run = await sweep(serve({"/": slowly}), limits=limits, workers=1)
    assert run.found == [("slow", "/")]


@pytest.mark.slow
@pytest.mark.usefixtures("without_minimizing")
async def test_one_cause_has_one_id_whatever_the_port_record_or_route(serve, tmp_path):
    def app(number: int):
        widget = "<script src=/widget.js></script>"
        return serve(
            {
                "/": page(links([f"/boats/{number}", f"/boats/{number + 1}"]) + widget),
                "/boats/*": lambda call: page(widget, f"fetch('/api{call.path}/log')"),
                "/widget.js": script("throw new Error(`No dial at ${Date.now()}`)"),
                "/api/*": lambda call: as_json({"message": f"No log book for {call.path}"}, 500),
            }
        )

    one, other = [await run_on(app(n).url, tmp_path / str(n), workers=1) for n in (7, 4100)]
    assert [(f["kind"], f["routes"]) for f in one.findings if f["kind"] == "js-error"] == [
        ("js-error", ["/", "/boats/:id"])
    ]
    assert len(one.findings) == 2
    assert {f["id"] for f in one.findings} == {f["id"] for f in other.findings}
