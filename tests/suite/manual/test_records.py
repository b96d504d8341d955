"""The journal, the HAR and the files of a manual exploration, with no browser."""

import json

import pytest

from agent_test.browser.recorder.har import HarEntry, har
from agent_test.browser.recorder.journal import DocumentLoad, Journal, SecretVariables
from agent_test.codegen.scenario import RecordedScenario, scenario_text
from agent_test.model.errors import BadInput
from agent_test.model.recordings import RecordedPage
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Locator, Step, expect, navigate
from agent_test.routes.checkpoints import checkpoint_to_sweep
from agent_test.scenarios.binding import bind
from agent_test.scenarios.reader.files import read_scenario
from agent_test.suite.manual.files import RecordingFolder, UseCase, read_recordings
from agent_test.suite.records import Recording

URL = "http://localhost:3000/"


def on(action, name, value=None):
    return Step(action=action, value=value, locator=Locator(role="button", name=name, css=name))


def journal_of(*moves):
    """A move is a step, the id of a new document, or whether a write passed."""
    journal = Journal()
    journal.add(navigate(URL), URL)
    journal.load = DocumentLoad("first", URL)
    for move in moves:
        if isinstance(move, Step):
            journal.add(move, URL)
        elif isinstance(move, str):
            journal.load = DocumentLoad(move, URL + move)
        else:
            journal.note_write("POST /items", passed=move)
    return journal


def names(actions):
    return [
        action.step.locator.name if action.step.locator else action.step.target
        for action in actions
    ]


OPEN, FILL, SAVE = on("click", "Open"), on("fill", "Name", "Oar"), on("click", "Save")


@pytest.mark.parametrize(
    "moves",
    [
        (OPEN, on("click", "Name"), on("fill", "Name", "O"), FILL, SAVE, True),
        (OPEN, FILL, SAVE, False, SAVE, False, SAVE, True),
        (OPEN, FILL, SAVE, False, OPEN, FILL, SAVE, True),
    ],
)
def test_keys_and_stopped_tries_leave_one_step_each(moves):
    actions = journal_of(*moves).actions[1:]
    assert [action.step for action in actions] == [OPEN, FILL, SAVE]
    assert [(action.wrote, action.stopped) for action in actions][-1] == (True, set())


def test_what_a_page_sends_as_it_loads_is_not_the_persons_write():
    [_, link, later] = journal_of(OPEN, "next", False, SAVE, False).actions
    assert (link.writes, link.page_writes, later.writes) == (False, True, False)


def test_the_ways_back_come_shortest_first():
    journal = journal_of(OPEN, "next", FILL, SAVE)
    assert [names(way) for way in journal.paths_to(4, URL + "done")] == [
        [URL + "done"],
        [URL + "next", "Name", "Save"],
        [URL, "Open", "Name", "Save"],
    ]


def test_each_secret_gets_a_variable_of_its_own():
    journal = journal_of()
    for label, typed in (("Password", "wrong"), ("Old", "real"), ("API token", "t0ken")):
        journal.add(on("fill", label, typed), URL, secret=typed)
    journal.add(on("fill", "API token", "t0ken-revealed"), URL)
    secrets = SecretVariables("SHOP_PASS", "real")
    steps = secrets.steps(journal.actions[1:])
    assert [s.value for s in steps] == ["${SHOP_PASS_2}", "${SHOP_PASS}", "${SECRET_API_TOKEN}"]
    assert [secrets.resolved(s).value for s in steps] == ["wrong", "real", "t0ken-revealed"]


@pytest.mark.parametrize(
    "given",
    [
        {"url": URL + "api?access_token=Zq81xk&page=2"},
        {"headers": [("Authorization", "Token Zq81xk"), ("Cookie", "a=Zq81xk")]},
        {"reply_headers": [("Set-Cookie", "id=Zq81xk-long; Path=/")], "reply": "is Zq81xk-long"},
        {"sent": '{"user": {"newPassword": "Zq81xk", "tokens": ["Zq81xk"]}}'},
        {"sent": json.dumps({"variables": json.dumps({"password": "Zq81xk"})})},
        {"sent": "pin=Zq81xk", "headers": [("Content-Type", "application/x-www-form-urlencoded")]},
        {"sent": "Zq81xk", "headers": [("Content-Type", "multipart/form-data; boundary=x")]},
        {"reply": '<input value="Zq81xk" type=hidden>'},
        {"sent": '{"anything": "typed Zq81xk!"}'},
    ],
)
def test_a_har_holds_no_secret(given):
    call = HarEntry(**{"method": "POST", "url": URL + "api?page=2", "started_at": ""} | given)
    text = json.dumps(har([call], Masker(["typed Zq81xk!"]), "1"))
    assert "Zq81xk" not in text
    assert "page=2" in text


def test_every_kind_of_step_is_read_back_as_it_was_written(tmp_path):
    odd = 'no: "a"\n#b ${HOME} $${X} \\ é \x1b \u2028'
    row = Locator(role="button", name="yes", row="007", dialog="~", frame="1.0", css="#a > b")
    steps = [
        navigate("/items?q=${PATH}#/x"),
        *(Step(action=each, locator=row) for each in ("click", "dblclick", "hover")),
        Step(action="fill", locator=Locator(selector="#a", nth=0), value=odd),
        Step(action="fill", locator=Locator(text="A"), value=""),
        Step(action="select", locator=row, value="true"),
        Step(action="press", locator=row, value="ControlOrMeta+k"),
        Step(action="press", value="Escape"),
        Step(action="scroll", value="down 600"),
        Step(action="back"),
        *(expect(kind, "12", row) for kind in ("text", "no-text", "value")),
        expect("count", "at least 3", Locator(selector="tr")),
        expect("state", "checked", row),
        *(expect("url", "/a/*"), expect("no-errors"), expect("prose", "It shows ${X}")),
    ]
    secret = Step(action="fill", locator=row, value="@secret")
    written = RecordedScenario(
        "a", "b", URL, [*steps, secret], True, True, secrets={"@secret": "WORD"}, notes=[odd]
    )
    (path := tmp_path / "a.yaml").write_text(scenario_text(written), encoding="utf-8")

    scenario = bind(read_scenario(path), {"WORD": "s3cret"}, None, None).scenario
    first, *read, last = scenario.browser_steps()

    assert (scenario.mode, scenario.sign_in, scenario.max_retries) == ("write", True, 0)
    assert (first.target, last.value) == (URL + "items?q=${PATH}#/x", "s3cret")
    assert read == steps[1:]


def test_the_planner_gets_only_steps_that_ran(tmp_path):
    recording = Recording(steps=[navigate("/"), FILL, SAVE], routes=["/"] * 3, writes=True)
    common = {"start_url": URL, "recording": recording, "sights": [RecordedPage(url=URL)] * 2}
    folder = RecordingFolder(tmp_path, "shop")
    folder.save_use_case(UseCase(name="../A <b>", stopped_at=2, **common))
    folder.save_use_case(UseCase(name="B", has_written=True, **common))
    folder.save_use_case(UseCase(name="C", replay="failed", **common))

    recordings = read_recordings(tmp_path)
    stopped, written, failed = (each.recording for each in recordings.scenarios())
    assert (stopped.steps, stopped.writes) == (recording.steps[:2], False)
    assert (written, failed) == (recording, None)
    assert recordings.perception(3)["useCases"][1] == {
        "name": "B",
        "fromStepIndex": 5,
        "toStepIndex": 6,
    }
    assert (tmp_path / "use-cases/a-b.md").read_text().startswith("# Use case: ../A \\<b>")


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"snapshot": {}}, "snapshot.url"),
        ({"snapshot": {"url": "/x"}}, "full address"),
        ({"way": [{"action": "back"}]}, "begin with a navigate"),
        ({"way": [{"action": "navigate"}, {"action": "fill", "value": "${A}"}]}, "types a secret"),
    ],
)
def test_a_checkpoint_that_cannot_be_swept_is_refused(tmp_path, changes, said):
    path = tmp_path / "a.json"
    path.write_text(json.dumps({"name": "a", "snapshot": {"url": URL}} | changes))
    with pytest.raises(BadInput, match=said):
        checkpoint_to_sweep(path)
