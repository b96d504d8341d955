"""Reading files of cases, and laying out their test data."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from agent_test.model.errors import BadInput
from tests.stages.runner.cases import SCHEMA, read_cases
from tests.stages.runner.cli import main
from tests.stages.runner.fixtures import apply_overrides, lay_out
from tests.stages.runner.stages import STAGES

FILES = sorted(Path(__file__).parent.glob("workflow_stage_*_tests.json"))


def test_every_stage_has_cases_that_fit_the_schema():
    Draft7Validator.check_schema(json.loads(SCHEMA.read_bytes()))
    cases = [case for file in FILES for case in read_cases(file)]
    assert {case.stage for case in cases} == set(STAGES)
    assert all(case.script and case.expected.files_created for case in cases)


def test_older_files_and_other_keys_are_read(suite):
    case = {"name": "Old", "phase": 3, "owner": "Ada", "expected_outputs": {}}
    document = json.dumps({"name": "Older", "base_inputs": {}, "cases": [case]}, indent=1)
    suite.file.write_text(document, encoding="utf-16", newline="\r\n")
    assert [(each.name, each.stage) for each in read_cases(suite.file)] == [("Old", "phase 3")]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"overide_inputs": {}}, 'Did you mean "override_inputs"'),
        ({"override_inputs": {"project_spec": {}}}, 'Did you mean "project_spec_overrides"'),
        ({"expected_outputs": {"exists": []}}, "The keys are: files_created"),
        ({"expected_outputs": {"valid_json": "yes"}}, "cases[0].expected_outputs.valid_json"),
        ({"expected_outputs": {"files_created": ["../x"]}}, "not inside the case's folder"),
        ({"expected_outputs": {"content_patterns": {"a": "[]"}}}, "not a regular expression"),
        ({"override_inputs": {"draft_files_overrides": {"/x": ""}}}, "not inside"),
        ({"script": [{"sees": []}]}, 'give either "browser" or "submit"'),
    ],
)
def test_a_bad_case_is_named_with_its_fix(suite, fields, message):
    with pytest.raises(BadInput) as caught:
        suite.case(**fields)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "does not exist"),
        ('{"name": "a",\n}', "line 2"),
        ('{"name": "a", "name": "b"}', '"name" is given 2 times'),
        ("[]", "one JSON object"),
        ("\n", "is empty"),
        ("```json\n{}\n```", "starts with ```json"),
        ('{"name": "a", "base_inputs": {}, "cases": []}', "cases: [] should be non-empty"),
    ],
)
def test_a_bad_file_exits_with_1(suite, capsys, text, message):
    if text:
        suite.file.write_text(text)
    assert main(["--tests", str(suite.file)]) == 1
    assert message in capsys.readouterr().err


def test_two_cases_cannot_share_a_name(suite):
    with pytest.raises(BadInput, match="an earlier case has that name"):
        read_cases(suite.write({}, {}))


def test_overrides_are_merged_deeply_into_the_copy(suite):
    base = json.dumps({"page": {"title": "A", "rows": 3, "tabs": ["x"]}, "gone": 1})
    suite.add("spec.json", base)
    suite.base["draft_files"] = {"a.txt": "base", "b.txt": "kept", "c.txt": "dropped"}
    overrides = {
        "project_spec_overrides": {"page": {"title": "B", "tabs": []}, "gone": None},
        "draft_files_overrides": {"a.txt": "own", "c.txt": None},
    }
    case = suite.case(override_inputs=overrides)
    lay_out(case, suite.root)

    wanted = {"page": {"title": "B", "rows": 3, "tabs": []}}
    assert apply_overrides(case.project_spec, suite.root) == wanted
    assert json.loads((suite.root / "testdata/spec.json").read_bytes()) == wanted
    assert (suite.folder / "testdata/spec.json").read_text() == base
    drafts = {path.name: path.read_text() for path in suite.root.glob("*.txt")}
    assert drafts == {"a.txt": "own", "b.txt": "kept"}


def test_a_flawed_fixture_is_renamed_and_loses_its_notes(suite):
    notes = "  // WORKFLOW: a\n# WORKFLOW: b\n<!-- WORKFLOW: c\n d -->\n/* WORKFLOW: e */\n"
    suite.add("deep/page.html.workflow.test", f"one\n{notes}// two\n")
    lay_out(suite.case(), suite.root)
    files = {path.name: path.read_text() for path in (suite.root / "testdata/deep").iterdir()}
    assert files == {"page.html": "one\n// two\n"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.js.workflow.test", "go() // WORKFLOW: wrong", "on lines of its own"),
        ("a.js", "// WORKFLOW: wrong", "Rename the file to testdata/a.js.workflow.test"),
        ("spec.json.workflow.test", "{}", "would replace testdata/spec.json"),
    ],
)
def test_a_fixture_that_would_give_itself_away_is_refused(suite, name, text, message):
    suite.add(name, text)
    with pytest.raises(BadInput, match=message):
        lay_out(suite.case(), suite.root)
