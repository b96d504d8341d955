"""A whole run on the page that tries every way of writing."""

import asyncio

import pytest

from tests.leak_app import CHANNELS, LeakApp, R
from tests.site_kit import Reply, page, use


@pytest.mark.slow
@pytest.mark.own_browser
@pytest.mark.usefixtures("without_axe", "without_pictures", "without_widget_trials")
async def test_a_run_clicks_every_button_and_only_the_reads_get_through(serve, sweep):
    with LeakApp(serve) as app:
        run = await sweep(app.site)
        assert not app.reached

    assert set(app.armed) == {channel for channel, *_ in CHANNELS}
    assert not app.writes
    assert set(app.reads) == {channel for channel, _, kind, _ in CHANNELS if kind == R}
    assert set(app.get_writes) <= {"get_fetch", "get_link_prefetch"}
    assert (run.findings, run.findings_json["unconfirmed"], run.exit_code) == ([], [], 0)


async def test_side_channels_reach_no_server_and_are_told_as_stopped(serve, visit):
    wanted = ("transport_page", "transport_worker", "rtc_page", "rtc_relay_by_tcp")
    labels = {channel: label for channel, label, *_ in CHANNELS}
    with LeakApp(serve) as app:
        tab = await visit(app.site)
        for channel in wanted:
            seen = await use(tab, labels[channel])
            method = "WebRTC" if channel.startswith("rtc") else "WebTransport"
            assert [stop.request.method for stop in seen.stopped] == [method], channel
        await use(tab, labels["get_speculation_header"])
        await asyncio.to_thread(app.site.wait_for, "/rules.json")
        await use(tab, "Dashboard")
        assert (app.reached, app.get_writes) == (set(), {})


async def test_a_page_that_was_to_be_prefetched_still_opens(serve, visit):
    rules = '{"prefetch": [{"urls": ["/next"]}], "prerender": [{"urls": ["/next"]}]}'
    start = Reply(page("<a href=/next>Onward</a>"), headers={"Speculation-Rules": '"/rules.json"'})
    ruling = Reply(rules, type="application/speculationrules+json")
    site = serve({"/": start, "/rules.json": ruling, "/next": page("", title="Next")})
    tab = await visit(site)
    await asyncio.to_thread(site.wait_for, "/rules.json")
    assert (await use(tab, "Onward")).after.info.title == "Next"
    assert [call.headers.get("sec-purpose") for call in site.got("/next")] == [None]
