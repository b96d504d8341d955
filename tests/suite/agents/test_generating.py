"""A recording holds what really ran in the browser, whatever its agent says."""

import pytest

from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.engine.player import Player
from agent_test.model.fingerprints import digest
from agent_test.suite.records import PlannedScenario, SuitePlan
from tests.browser_test.stock import ADD, NAME, SEARCH, Stock
from tests.site_kit import PATIENT
from tests.suite.agents.kit import browse

DONE = {"outcome": "recorded"}
ADDING = browse("start /", f"fill {NAME} Oar", f"click {ADD}", "expect text role=table Oar")


async def replay(app, recording):
    """From a fresh context, up to and with the first step that cannot be taken."""
    async with app.tab() as tab:
        return (await Player(tab, origin=app.site.origin).play(recording.steps)).observations


async def record(scripted, engine, script, **how):
    scripted.play({f"scenario: {name}\n": answers for name, answers in script.items()})
    plan = SuitePlan(target="shop", scenarios=[PlannedScenario(id=n, title=n) for n in script])
    saves = []
    unrecorded = await scripted.agents(**how).record(
        engine, plan.scenarios, lambda: saves.append(1)
    )
    recordings = {each.id: each.recording for each in plan.scenarios if each.recording}
    assert len(saves) == len(recordings)
    return recordings, unrecorded


async def test_only_the_last_recording_is_kept_and_a_stopped_write_is_in_none(scripted, serve):
    stock = Stock(serve)
    script = {
        "search": [
            browse("start /", f"fill {NAME} detour", f"fill {SEARCH} ${{HOME}}"),
            browse("start /", f"fill {SEARCH} rope", "press Enter", "wait 1", "expect no-errors"),
            DONE,
            browse("expect text Stock", "expect count 'tbody tr' 1", "expect url q=rope"),
            DONE,
        ],
        "add": [ADDING, DONE, {"outcome": "needs-write", "note": "It sends the form."}],
    }
    async with open_engine(Settings(stock.url, limits=PATIENT), scripted.emit) as engine:
        recordings, unrecorded = await record(scripted, engine, script)
        again = await replay(engine, recordings["search"])

    recording = recordings["search"]
    assert [step.describe() for step in recording.steps] == [
        "navigate /",
        'fill searchbox "Search" with "rope"',
        'press Enter in searchbox "Search"',
        "assert no-errors",
        'assert text "Stock"',
        'assert count "1" in tbody tr',
        'assert url "q=rope"',
    ]
    assert [seen.checked.holds for seen in again[3:]] == [True] * 4
    assert recording.routes == ["/"] * 7
    assert recording.steps[1].locator.query
    assert recording.sightings[1].field == digest("q")
    for said in ("cannot hold `${`", "End with an `expect`", "held before your last action"):
        assert said in scripted.last_prompt("scenario: search")
    assert ({name: why.cause for name, why in unrecorded.items()}, stock.site.writes) == (
        {"add": "needs-write"},
        [],
    )
    assert "A request was stopped in this recording" in scripted.last_prompt("scenario: add")


@pytest.mark.slow
async def test_an_expectation_that_fails_is_a_bug_or_is_shown_to_the_user(scripted, serve):
    bug = {"outcome": "bug", "note": "The total is wrong."}
    weakening = [browse("start /", "expect text 'Total: 15'"), browse("expect text Total")]
    script = {
        "honest": [browse("start /"), bug, browse("expect text 'Total: 15'"), bug],
        "weakened": [*weakening, DONE, DONE | {"note": "A slip."}],
    }
    async with open_engine(Settings(Stock(serve).url, limits=PATIENT), scripted.emit) as engine:
        recordings, unrecorded = await record(scripted, engine, script)
    assert "A bug needs evidence" in scripted.last_prompt("scenario: honest")
    assert unrecorded["honest"].cause == "bug"
    assert "Total: 16" in unrecorded["honest"].reason
    assert "These did not hold" in scripted.last_prompt("scenario: weakened")
    assert recordings["weakened"].unmet == ['assert text "Total: 15"']
    assert any(notice.startswith("Review weakened") for notice in scripted.notices)


@pytest.mark.slow
async def test_with_consent_a_write_is_made_logged_and_marked(scripted, serve):
    stock = Stock(serve)
    async with open_engine(Settings(stock.url, limits=PATIENT), scripted.emit) as engine:
        recordings, _ = await record(scripted, engine, {"add": [ADDING, DONE]}, may_write=True)
    assert (recordings["add"].writes, stock.site.writes) == (True, ["POST /items"])
    assert '"by":"generator"' in (scripted.root / "generated/.agent-test/writes.jsonl").read_text()
