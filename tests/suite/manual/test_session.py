"""A person records in a real browser; then the files are put to their uses."""

import asyncio
import json
import os

import pytest

from agent_test.config.config import Config
from agent_test.model.scope import Scope
from agent_test.suite.manual.files import read_recordings
from tests.command import Command
from tests.flows import replay_flow
from tests.site_kit import PATIENT, page, run_on
from tests.suite.manual.kit import PASSWORD, SHOP, TOKEN, explore


def described(steps):
    return [step.describe() for step in steps]


async def through_the_wizard(person):
    await person.clicks("Try new things", "checkbox")
    await person.clicks("Wizard", "link")
    await person.records("Use a voucher")
    await person.types("Voucher", "SESAME")
    await person.app.keyboard.press("Tab")
    await person.app.keyboard.press("ArrowDown")
    await person.clicks("Next")
    await person.expects("Gift wrap")
    await person.sees("#steps", "assert text")
    await person.stops("Use a voucher")
    await person.checkpoint("Extras")
    await person.presses("Finish")


@pytest.mark.slow
@pytest.mark.usefixtures("without_axe", "without_pictures", "lean_commands")
async def test_a_use_case_runs_as_a_scenario_and_a_checkpoint_takes_the_sweep_on(serve, tmp_path):
    """It records in real windows where there is a screen, as under xvfb-run."""
    site = serve(SHOP)
    said = await explore(site.url, tmp_path, through_the_wizard, headed=bool(os.getenv("DISPLAY")))
    assert any("Use a voucher replays" in line for line in said)
    words = ("scenario", "use-cases", "--no-model")
    code, output = await asyncio.to_thread(Command(tmp_path).finish, *words)
    assert code == 0, output

    recordings = read_recordings(tmp_path)
    [scenario] = recordings.scenarios()
    assert described(scenario.recording.steps) == [
        "navigate /",
        'click checkbox "Try new things"',
        'click link "Wizard"',
        'fill textbox "Voucher" with "SESAME"',
        'select combobox "Size" with "Medium"',
        'click button "Next"',
        'assert text "Gift wrap"',
        'assert url "/wizard"',
        'assert text "Extras"',
        "assert no-errors",
    ]
    assert (scenario.priority, scenario.recording.writes) == ("p0", False)
    [(file, checkpoint)] = recordings.checkpoints.items()
    assert checkpoint.replayed
    assert 'heading "Extras"' in checkpoint.snapshot.accessibility_tree
    assert "Gift wrap" in file.with_suffix(".html").read_text()
    assert file.with_suffix(".png").read_bytes().startswith(b"\x89PNG")

    run = await run_on(site.url, tmp_path / "out", scope=Scope(checkpoints=(str(file),)), workers=1)
    assert run.found == [("http-5xx", "/labs"), ("js-error", "/wizard")]
    for finding in run.findings:
        assert 'checkbox "Try new things"' in [step["target"] for step in finding["steps"]]
    assert set(run.routes) == {"/wizard", "/labs"}
    for finding in run.findings:
        verdict = await replay_flow(finding["id"], run.out, Config(limits=PATIENT))
        assert verdict.state == "present", verdict


@pytest.mark.slow
async def test_only_the_person_can_allow_a_write_and_no_file_holds_a_secret(serve, tmp_path):
    site = serve(SHOP)

    async def acts(person):
        markup = await person.app.content()
        await person.records("Refused")
        await person.clicks("Delete all")
        await person.sees("#message", "Stopped GET /api/tidy")
        await person.app.evaluate("save.click(); window.command?.('writes', {on: 'on'})")
        await person.sees("#calls", "POST/api/notesstopped")
        await person.stops("Refused")
        assert await person.app.content() == markup
        assert (site.writes, site.got("/api/tidy")) == ([], [])

        await person.bar.get_by_label("Allow writes").check()
        await person.sees("#mode", "changes the app's data")
        await person.records("Save a note")
        await person.app.reload()
        await person.types("Note", "${HOME} <b>")
        await person.types("Password", PASSWORD)
        await person.checkpoint("Filled in")
        await person.clicks("Save")
        await person.app.get_by_text("Saved:").wait_for()
        await person.expects("Not there")
        await person.sees("#message", "does not show that text")
        await person.expects("Saved: ${HOME}")
        await person.sees("#steps", "assert text")
        await person.app.close()

    await explore(site.url + "/notes", tmp_path, acts)

    assert site.writes == ["POST /api/notes"]
    refused, saved = read_recordings(tmp_path).scenarios()
    assert described(refused.recording.steps) == ["navigate /notes"]
    assert saved.recording.writes
    assert described(saved.recording.steps)[1:5] == [
        "navigate /notes",
        'fill textbox "Note" with "${HOME} <b>"',
        'fill textbox "Password" with "${AGENT_TEST_PASSWORD}"',
        'click button "Save"',
    ]
    entries = json.loads((tmp_path / "shop-save-a-note.har").read_bytes())["log"]["entries"]
    assert [each["request"]["method"] for each in entries] == ["GET", "POST"]
    for file in tmp_path.rglob("*.*"):
        for secret in (PASSWORD, TOKEN, "abc-123456789", "hidden-value-123"):
            assert secret.encode() not in file.read_bytes(), file


ODD = page(
    """<style>li button { display: none } li:hover button { display: inline }</style>
    <ul><li><span ondblclick="this.textContent = 'Edited'">Rope</span> <button>Pin</button></ul>
    <button onclick="confirm('Sure?')">Ask</button> <textarea aria-label=Remark></textarea>
    <iframe title=Inner srcdoc="<button>Inside</button>"></iframe> <a href=#end>End</a>""",
)


@pytest.mark.slow
async def test_hovers_frames_dialogs_and_the_back_button_are_recorded_to_replay(serve, tmp_path):
    async def acts(person):
        app = person.app
        app.on("dialog", lambda dialog: dialog.dismiss())
        await person.records("Odd")
        await app.get_by_text("Rope").hover()
        await person.clicks("Pin")
        await app.get_by_text("Rope").dblclick()
        await person.clicks("Ask")
        await person.types("Remark", "one\ntwo")
        await app.frame_locator("iframe").get_by_text("Inside").click()
        await person.clicks("End", "link")
        await app.wait_for_url("**#end")
        await app.go_back()
        await person.sees("#steps", "back")
        await person.presses("Finish")

    await explore(serve({"/": ODD}).url, tmp_path, acts)

    [case] = read_recordings(tmp_path).use_cases.values()
    steps = case.recording.steps
    actions = ["navigate", "hover", "click", "dblclick", "fill", "click", "click", "back"]
    assert [step.action for step in steps if not step.assertion] == actions
    assert (steps[4].value, steps[5].locator.frame) == ("one\ntwo", "Inner")
    assert case.replay == "passed", case.notes
