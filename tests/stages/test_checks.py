"""Each check can pass and can fail. The agent is a function here, so nothing is started."""

import contextlib
import json
import os
from pathlib import Path

import pytest
from PIL import Image

from agent_test.agents.jobs import JobFailed
from tests.stages.conftest import NOTHING, REPORT
from tests.stages.runner.harness import CaseAgent
from tests.stages.runner.running import run_case

FAULT = {
    "title": "The heading is faint",
    "kind": "visual",
    "severity": "minor",
    "location": "Heading",
    "expected": "Dark",
    "actual": "Faint",
    "screenshot": "01-page.png",
}


class Agent:
    """Submits `result`, and then does `also` in the case's folder."""

    command = None

    def __init__(self, result=NOTHING, also=lambda root: None):
        self.result, self.also = result, also

    @contextlib.contextmanager
    def agent_for(self, case, root, home):
        yield CaseAgent(self, {})

    async def perform(self, assignment):
        self.prompt, self.environment = assignment.prompt, dict(os.environ)
        taken, text = assignment.submit(self.result)
        if not taken:
            raise JobFailed(text)
        self.also(assignment.grant.out)


def writing(name, text):
    return Agent(also=lambda root: (root / name).write_text(text))


def run(suite, agent=None, overrides=None, step=1, **expected):
    case = suite.case(expected_outputs=expected, override_inputs=overrides or {}, step=step)
    return run_case(case, suite.root, agent or Agent(), {})


def test_a_sound_case_passes_every_check(suite):
    patterns = {REPORT: ['"source": "reviewer"', "faint"]}
    agent = Agent({"summary": "Faint.", "findings": [FAULT]})
    checks = {"content_patterns": patterns, "valid_json": True, "buildable": True}
    assert run(suite, agent, files_created=[REPORT], **checks) == []


def test_no_expected_file_demands_none(suite):
    assert run(suite, files_created=[]) == []


def test_files_created_fails_on_a_missing_file_and_on_a_copied_fixture(suite):
    assert run(suite, files_created=["out.txt", "testdata/page.png"]) == [
        "files_created: out.txt does not exist",
        "files_created: testdata/page.png is as it was before the stage",
    ]


def test_an_overridden_input_is_not_the_work_of_the_stage(suite):
    overrides = {"project_spec_overrides": {"username": "ada"}}
    assert run(suite, overrides=overrides, content_patterns={"testdata/spec.json": "ada"}) == [
        "content_patterns: testdata/spec.json is as it was before the stage"
    ]


def test_content_patterns_fails_on_a_finding_where_none_is_due(suite):
    agent = Agent({"summary": "Faint.", "findings": [FAULT]})
    assert run(suite, agent, content_patterns={REPORT: r'"findings": \[\]', "out.txt": "a"}) == [
        rf'content_patterns: {REPORT} does not match "findings": \[\]',
        "content_patterns: out.txt does not exist",
    ]


@pytest.mark.parametrize(
    ("name", "text", "pattern", "matches"),
    [
        ("a.json", '{"ok"  :\n false}', '"ok": false', True),
        ("a.c", "void go() {}", "void go()", True),
        ("a.c", "void gone;", "void go()", False),
    ],
)
def test_a_pattern_means_what_it_seems_to(suite, name, text, pattern, matches):
    assert (run(suite, writing(name, text), content_patterns={name: pattern}) == []) is matches


@pytest.mark.parametrize("text", ['{"cut": ', '{"n": NaN}'])
def test_valid_json_fails_on_what_is_not_json(suite, text):
    [problem] = run(suite, writing("a.json", text), files_created=["a.json"], valid_json=True)
    assert problem.startswith("valid_json: a.json is not JSON")


def test_valid_json_is_unchecked_when_false(suite):
    assert run(suite, writing("a.json", "{"), files_created=["a.json"], valid_json=False) == []


def test_valid_json_fails_with_nothing_to_check(suite):
    [problem] = run(suite, valid_json=True)
    assert "no expected file ends in .json" in problem


def test_buildable_fails_on_a_report_that_is_json_but_cannot_be_built_from(suite):
    agent = writing(REPORT, json.dumps({"route": "/shop"}))
    problems = run(suite, agent, files_created=[REPORT], valid_json=True, buildable=True)
    assert all(problem.startswith("buildable: ") for problem in problems)
    assert "buildable: the report of /shop cannot be loaded" in problems


def test_buildable_fails_on_evidence_that_is_gone(suite):
    picture = "monkey-test-screenshots/shop/01-page.png"
    agent = Agent({"summary": "s", "findings": [FAULT]}, lambda root: (root / picture).unlink())
    assert run(suite, agent, buildable=True) == [
        f"buildable: a finding cites {picture}, which does not exist"
    ]


def test_a_stage_with_no_result_fails_whatever_is_expected(suite):
    [problem] = run(suite, Agent({"summary": "No list of findings."}))
    assert problem.startswith("the stage gave no result")


def test_a_new_file_outside_the_folder_fails(suite):
    stray = suite.folder / "testdata/stray.txt"
    assert run(suite, Agent(also=lambda _: stray.touch())) == [
        f"{stray} was created outside the case's folder"
    ]


def test_the_agent_gets_the_overrides_and_none_of_the_environment(suite, monkeypatch):
    monkeypatch.setenv("DEVELOPERS_OWN", "1")
    agent = Agent()
    overrides = {"state_block_overrides": {"page_info": {"title": "Harbour"}}}
    assert run(suite, agent, overrides) == []
    assert 'title: "Harbour"' in agent.prompt
    assert "DEVELOPERS_OWN" not in agent.environment
    assert Path(agent.environment["HOME"]) != Path.home()
    assert os.environ["DEVELOPERS_OWN"] == "1"


def test_a_slice_gets_its_own_pictures_and_is_merged_with_the_mock_reviews(suite):
    for number in range(1, 33):
        Image.new("RGB", (8, 8), (number, 0, 0)).save(suite.folder / f"testdata/{number}.png")
    pictures = {"01-page.png": None, "02-view-{1..32}.png": "testdata/{n}.png"}
    comment = {"file": "02-view-01.png", "comment": "The logo is broken"}
    overrides = {
        "project_spec_overrides": {"screenshots": pictures},
        "mock_reviews": [{"persona": "First", "verdict": "REJECT", "comments": [comment]}],
    }
    agent = Agent({"summary": "s", "findings": [FAULT | {"screenshot": "02-view-32.png"}]})
    patterns = {"monkey-test-reports/shop-bugs.md": ["M1: The logo", "m1: The heading"]}
    assert run(suite, agent, overrides, step=2, content_patterns=patterns) == []
    assert "02-view-17.png" in agent.prompt
    assert "02-view-16.png" not in agent.prompt


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"stage": "reviewr"}, 'Did you mean "reviewer"'),
        ({"step": 2}, "the stage has 1 job"),
        ({"stage": "tester"}, "Add testdata/shop.html"),
        ({"override_inputs": {"project_spec_overrides": {"rout": "/"}}}, "rout: Extra inputs"),
        ({"override_inputs": {"state_block_overrides": {"status": "ok"}}}, "the state_block"),
    ],
)
def test_a_case_that_cannot_be_set_up_says_why(suite, fields, message):
    [problem] = run_case(suite.case(**fields), suite.root, Agent(), {})
    assert message in problem
