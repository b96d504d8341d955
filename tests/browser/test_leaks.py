"""A whole run on the page that tries every way of writing."""

import pytest

from tests.leak_app import CHANNELS, LeakApp, R


@pytest.mark.slow
async def test_a_run_clicks_every_button_and_only_the_reads_get_through(serve, sweep):
    app = LeakApp(serve)
    run = await sweep(app.site)

    assert set(app.armed) == {channel for channel, *_ in CHANNELS}
    assert not app.writes
    assert set(app.reads) == {channel for channel, _, kind, _ in CHANNELS if kind == R}
    assert set(app.get_writes) <= {"get_fetch", "get_link_prefetch"}
    assert (run.findings, run.findings_json["unconfirmed"], run.exit_code) == ([], [], 0)
