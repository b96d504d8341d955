"""The player: where it stops, where it navigates, and the trace that it leaves."""

import pytest

from agent_test.engine.player import (
    Player,
    assertion_failed,
    read_trace,
    step_failed,
    write_stopped,
    write_trace,
)
from agent_test.engine.site import Interrupted
from agent_test.model.errors import BadInput
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Locator, Step, expect, navigate
from tests.site_kit import page

HOME = """<h1>Quay</h1><a href="/boats">Boats</a><button disabled>Sail</button>
<button onclick="fetch('/api/boats', {method: 'PUT'})">Moor</button><a href="/out">Sign out</a>
<label>Word <input></label><nav hidden><a href="/join?token=k9Xq2LmZ7vB4nR8t">Join</a></nav>
<table><tr><th>Name<th>Feet<tr><td><a href="/boats">Wren</a><td>20<tr><td>Tern<td>31</table>"""
ROUTES = {"/": page(HOME), "/boats": page("<h1>Boats</h1><p>Two boats are in.</p>")}


def click(role: str, name: str) -> Step:
    return Step(action="click", locator=Locator(role=role, name=name))


async def test_it_stops_at_the_first_obstacle_and_gives_its_code(serve, visit):
    player = Player(await visit(serve(ROUTES)))
    rules = (step_failed, write_stopped, assertion_failed)
    for step, code in (
        (click("button", "Sink"), "gone"),
        (click("button", "Sail"), "disabled"),
        (click("link", "Sign out"), "signs-out"),
        (click("button", "Moor"), "write-stopped"),
        (expect("text", "Kraken").model_copy(update={"timeout": 0}), "assertion-failed"),
    ):
        trace = await player.play([step, click("link", "Boats")], stop_at=rules)
        assert (trace.obstacle.code, trace.stopped_at, trace.steps) == (code, step, (step,))


async def test_steps_are_moved_to_its_origin_and_chosen_by_the_page(serve, visit):
    site = serve(ROUTES)
    tab = await visit(site)

    def steps():
        yield navigate("https://recorded.example/")
        yield Step(action="click", locator=tab.snapshot.controls[0].locator())
        yield from (Step(action=each) for each in ("back", "forward", "reload", "back"))

    async def until_reloaded(_, observation):
        return observation.step.action == "reload"

    trace = await Player(tab, origin=site.url).play(steps(), after=until_reloaded)
    paths = [each.after.url.removeprefix(site.url) for each in trace.observations]
    assert (paths, trace.obstacle) == (["/", "/boats", "/", "/boats", "/boats"], None)
    assert [each.status for each in trace.observations[-1].documents] == [200]


async def test_a_lost_sign_in_stops_a_play_and_repeats_a_load(serve, visit):
    site, losses = serve(ROUTES), [True, True, False]

    async def check_session(*_):
        if losses.pop(0):
            raise Interrupted

    player = Player(await visit(site), origin=site.url, check_session=check_session)
    trace = await player.play([navigate("/"), navigate("/boats")])
    assert (trace.obstacle.code, trace.observations) == ("interrupted", [])
    assert (await player.load(navigate("/boats"))).after.headings[-1] == "Boats"
    assert not losses


async def test_a_stored_trace_reads_back_without_its_secrets(serve, visit, tmp_path):
    site, file = serve(ROUTES), tmp_path / "trace.json"
    fill = Step(action="fill", locator=Locator(label="Word"), value="Zx81-hunter")
    steps = [navigate("/"), fill, click("button", "Moor"), click("button", "Sail")]
    trace = await Player(await visit(site), origin=site.url).play(steps)
    masker = Masker(["Zx81-hunter"])
    write_trace(file, trace, masker)
    for secret in ("Zx81-hunter", "k9Xq2LmZ7vB4nR8t"):
        assert secret in repr(trace)
        assert secret not in file.read_text()
    stored = read_trace(file)
    assert stored == trace.masked(masker)
    assert stored.failure == 'click button "Sail": it is disabled'
    assert stored.observations[0].after.contents == trace.observations[0].after.contents


def test_a_file_that_is_no_trace_is_refused(tmp_path):
    (file := tmp_path / "trace.json").write_text('{"version": 2}')
    with pytest.raises(BadInput, match=r"is not a trace \(version"):
        read_trace(file)


def test_a_wait_for_loading_is_stored_as_it_always_was():
    stored = Step(action="wait", until_loaded=True, value="10").model_dump(exclude_none=True)
    assert stored == {"action": "wait", "target": "for the loading to end", "value": "10"}
    assert Step.model_validate(stored).until_loaded
