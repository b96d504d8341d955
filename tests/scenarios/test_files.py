"""Scenario files, token files and status.json, with no browser."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from agent_test.config.bundle import ROOT, read_schema
from agent_test.model.errors import BadInput
from agent_test.model.matchers import STATES
from agent_test.model.steps import Locator
from agent_test.scenarios.binding import bind
from agent_test.scenarios.model import Scenario
from agent_test.scenarios.reader import files, locators, steps
from agent_test.scenarios.reader.files import find_scenarios, read_scenario
from agent_test.scenarios.reader.tokens import read_tokens
from agent_test.scenarios.results import Attempt, ProseAssertion, Result, StepResult, apply_verdicts
from agent_test.scenarios.stories import STATUS_FILE, update_stories

LONG = """\
test_id: SHOP-1
story_id: US-XXXX
name: Café order
url: http://localhost:3000/login
timeout: 1m30s
pass_rate_threshold: 80%
metadata: {created: 2026-02-16, tags: [a]}
steps:
  - name: Open it
    action: navigate
    url: /orders
    wait_for: "#list"
  - name: Fill in
    action: fill
    fields:
      - {selector: "#zip", value: 01234}
      - {label: "Price:", value: 1.50}
  - name: Look
    action: assert
    assertion: The order is listed
    wait_for: .row
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "one.yaml").write_bytes(text.encode(encoding))
        return read_scenario(path)

    return read


def said(scenario):
    return [step.describe() for step in scenario.browser_steps()]


def test_a_pasted_selector_means_what_it_shows(read):
    step = "{action: click, selector: \"nav\xa0a[title='1\xa0kg']\", wait_for: main\xa0h1}"
    steps = read(f"steps: [{step}]").browser_steps()
    assert [each.locator.selector for each in steps] == ["nav a[title='1\xa0kg']", "main h1"]


def test_the_long_form_is_read_however_it_was_saved(read):
    scenario = read(LONG)
    assert said(scenario) == [
        "navigate /orders",
        "wait #list",
        'fill #zip with "01234"',
        'fill field "Price" with "1.50"',
        "wait .row",
        'assert prose "The order is listed"',
    ]
    assert (scenario.timeout, scenario.pass_rate_threshold, scenario.story_id) == (90, 0.8, None)
    other = LONG.replace("test_id", "testId").replace("wait_for", "Wait-For")
    other = other.replace("1m30s", "90").replace("80%", "0.80").replace("action: f", "Action: F")
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert read(other.replace("\n", "\r\n"), encoding) == scenario


def test_the_short_form_names_no_app_and_no_step(read):
    scenario = read(
        "steps:\n- {action: fill, selector: '#pwd', value: hunter2}\n"
        "- {action: click, role: button, name: Go}\n- {action: assert, selector: h1, text: Hi}\n"
        "- {action: press, key: ctrl+a}\n- {action: wait, timeout: 500ms}"
    )
    assert [step.name for step in scenario.steps][:2] == ["fill #pwd", "Go"]
    assert scenario.steps[1].parts[0].locator == Locator(role="button", name="Go")
    assert said(scenario)[2:] == ['assert text "Hi" in h1', "press Control+a", 'wait  with "0.5"']
    with pytest.raises(BadInput, match="names no app"):
        bind(scenario, {}, None, None)
    bound = bind(scenario, {}, None, "http://localhost:1/app")
    assert said(bound.scenario)[0] == "navigate http://localhost:1/app"
    assert (bound.secrets, bound.signs_in_itself) == (("hunter2",), True)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("action: clik", 'Did you mean "click"'),
        ("{action: click, selecter: a}", 'Did you mean "selector"'),
        ("{action: click}", "needs a target"),
        ("{action: click, selector: [type=submit]}", "Put it in quotes"),
        ("{action: click, selector: a, label: b}", "not both"),
        ("{action: click, role: buton}", 'Did you mean "button"'),
        ("{action: fill, selector: a}", "fill needs value"),
        ("{action: wait, duration: 2000}", "2000ms or 2000s"),
        ("{action: upload, selector: a, file: no.pdf}", "there is no file"),
        ("{action: assert}", "needs something to check"),
        ("{action: assert, selector: a, text: }", "checks nothing"),
        ("{action: assert, count: 3}", "needs a target"),
        ("{action: assert, name: No rows, role: row, count: 0}", "the step's or the element's"),
        ("{action: assert, visual: {max_diff: 1}}", "with a percent sign"),
        ("{action: assert, aria: heading}", "a list of roles"),
    ],
)
def test_a_fault_is_named_with_its_line(read, step, message):
    with pytest.raises(BadInput, match=rf"one\.yaml, line 3: .*{re.escape(message)}"):
        read(f"steps:\n- action: back\n- {step}\n")


def test_what_yaml_would_silently_drop_is_refused(read):
    with pytest.raises(BadInput, match="line 3: wait_for is empty"):
        read("steps:\n- action: back\n  wait_for: #list\n")
    with pytest.raises(BadInput, match="line 1: mode must be"):
        read("mode:\nsteps: [action: back]")


@pytest.mark.parametrize(
    ("own", "given", "step", "whole"),
    [
        ("http://a.test/login", None, "/login", "http://a.test/login"),
        ("http://a.test/admin/", None, "users?q=1", "http://a.test/admin/users?q=1"),
        ("http://a.test/admin/", "http://b.test/", "users", "http://b.test/admin/users"),
        ("http://a.test", "http://b.test/", "http://a.test/#/x", "http://b.test/#/x"),
        ("http://a.test", "http://b.test/", "http://sso.test/", "http://sso.test/"),
        ("${APP}", None, "/$${APP}", "http://c.test/${APP}"),
    ],
)
def test_an_address_is_resolved_and_never_joined(read, own, given, step, whole):
    scenario = read(f"url: '{own}'\nsteps: [{{action: navigate, url: '{step}'}}]")
    bound = bind(scenario, {"APP": "http://c.test"}, given, None)
    assert (said(bound.scenario), bound.secrets) == ([f"navigate {whole}"], ())


def test_a_variable_must_be_set_and_an_address_must_be_http(read):
    with pytest.raises(BadInput, match="needs PIN"):
        bind(read("steps: [{action: fill, label: a, value: '${PIN}'}]"), {}, "http://a.test", None)
    with pytest.raises(BadInput, match="not an http"):
        bind(read("steps: [{action: navigate, url: 'about:blank'}]"), {}, "http://a.test", None)


def test_files_are_found_in_the_usual_folders_and_only_once(tmp_path):
    paths = [
        tmp_path / files.USUAL_FOLDERS[0] / "a/b.yml",
        tmp_path / "docs/07-testing/agentic/c.yaml",
    ]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.touch()
    assert find_scenarios([], tmp_path) == paths
    assert find_scenarios([f"{tmp_path}/docs/**/*.yaml", str(paths[1])], tmp_path) == paths[1:]


def test_the_schema_has_the_readers_keys_and_fits_the_manual(read, tmp_path):
    schema = read_schema("scenario.schema.json")
    kinds = schema["definitions"]
    keys = {key for keys in steps.ACTION_KEYS.values() for key in keys}
    assert set(schema["properties"]) == set(files.KEYS)
    assert set(kinds["step"]["properties"]) == {*keys, *steps.COMMON_KEYS, "files", "option"}
    assert set(kinds["target"]["properties"]) == set(locators.NESTED_KEYS)
    assert kinds["step"]["properties"]["action"]["enum"] == list(steps.ACTION_KEYS)
    assert kinds["state"]["enum"] == list(STATES)
    (tmp_path / "tokens.json").write_text('{"color": {"brand": {"$value": "#00f"}}}')
    examples = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/scenarios.md").read_text("utf-8"))
    assert examples
    for example in examples:
        text = example if "steps:" in example else f"steps:\n{example}"
        jsonschema.validate(YAML(typ="safe").load(text), schema)
        assert read(text).steps


def test_tokens_are_read_from_both_formats(tmp_path):
    blue = {"colorSpace": "srgb", "components": [0, 0, 1], "alpha": 0.5}
    w3c = {
        "color": {"$type": "color", "blue": {"$value": blue}, "brand": {"$value": "{color.blue}"}},
        "gap": {"$type": "dimension", "$value": {"value": 1, "unit": "rem"}},
        "body": {"$type": "typography", "$value": {"fontFamily": ["Open Sans", "serif"]}},
        "strong": {"$type": "fontWeight", "$value": "semi-bold"},
    }
    (path := tmp_path / "t.json").write_text(json.dumps(w3c))
    assert {each.name: each.value for each in read_tokens(path)} == {
        "color.blue": "color(srgb 0 0 1 / 0.5)",
        "color.brand": "color(srgb 0 0 1 / 0.5)",
        "gap": "1rem",
        "body.fontFamily": '"Open Sans", serif',
        "strong": "600",
    }
    path.write_text('{"a": {"$value": "{b}"}, "b": {"$value": "{a}"}}')
    with pytest.raises(BadInput, match="cycle"):
        read_tokens(path)
    (path := tmp_path / "t.css").write_text(
        ":root { --a: #fff; /* --x: red; */ --b: var(--a); --c: var(--no, 2px) }.dark { --a: #000 }"
    )
    found = [(each.name, each.value) for each in read_tokens(path)]
    assert found == [("--a", "#fff"), ("--b", "#fff"), ("--c", "2px"), ("--a", "#000")]


def result(*runs, threshold=0.8, story=None, root=Path()):
    """Each run is the statuses of its attempts."""
    scenario = Scenario(root, "T", "t", (), story_id=story, pass_rate_threshold=threshold)
    attempts = [[Attempt(root, [StepResult(0, "s", each)]) for each in run.split()] for run in runs]
    return Result(scenario, root / "runs/T", "then", attempts, not_run=None)


@pytest.mark.parametrize(
    ("passed", "failed", "threshold", "status"),
    [
        (8, 2, 0.8, "validated"),
        (7, 3, 0.8, "warning"),
        (2, 1, 0.8, "failed"),
        (2, 1, 0.667, "validated"),
        (0, 1, 0.1, "failed"),
    ],
)
def test_the_status_follows_from_the_rate(passed, failed, threshold, status):
    assert result(*["passed"] * passed, *["failed"] * failed, threshold=threshold).status == status


def test_a_retry_belongs_to_its_run_and_what_is_not_judged_is_not_validated():
    assert (result("failed passed").pass_rate, result("failed passed").status) == (1, "validated")
    assert result("not_judged").status == "warning"


def test_a_story_gets_its_worst_result_and_the_rest_of_the_file_stays(tmp_path):
    before = (
        '\ufeff{\r\n\t"stray": [1.50,"\\u00e9"],\r\n\t"updated": "old",\r\n\t"stories": {\r\n'
        '\t\t"US-1": {\r\n\t\t\t"test_status": "passing"\r\n\t\t},\r\n\t\t"US-2": {}\r\n\t}\r\n}'
    )
    (path := tmp_path / STATUS_FILE).parent.mkdir(parents=True)
    ran = [("failed", "US-1"), ("passed", "US-1"), ("passed", "US-9")]
    results = [result(status, story=story, root=tmp_path) for status, story in ran]
    assert (update_stories(tmp_path, results), path.exists()) == ([], False)
    path.write_bytes(before.encode())

    for _ in range(2):
        assert update_stories(tmp_path, results) == [f"{STATUS_FILE} has no story US-9."]

    after = path.read_bytes().decode()
    story = json.loads(after[1:])["stories"]["US-1"]
    assert story["agentic_test_status"] == "failed"
    assert story["agentic_test_details"] == {
        "pass_rate": 0,
        "scenarios_run": 2,
        "last_run": "then",
        "evidence_path": "runs/T/",
    }
    rest = re.sub(r'(?s),\r\n\t\t\t"agentic_test_status.*?\r\n\t\t\t}', "", after)
    assert re.sub(r'"\d{4}-[^"]+Z"', '"old"', rest) == before
    path.write_text("{")
    assert "left as it is" in update_stories(tmp_path, results)[0]
    assert path.read_text() == "{"


@pytest.mark.parametrize(
    "line",
    [
        "text: Today #999 cancelled",
        "text: Invoice # 1042",
        "no-text:\n  - Tag  #urgent",
        "selector: form #save",
        "role: link\n  name: Order #7",
    ],
)
def test_a_value_that_yaml_cuts_at_a_hash_is_refused(read, line):
    with pytest.raises(BadInput, match=r"line [34]: YAML ends this value at its #"):
        read(f"steps:\n- action: assert\n  {line}\n")


def test_comments_stay_comments_and_a_doubtful_one_is_noted(read):
    scenario = read(
        "timeout: 60s # 1 minute\nsteps: #all\n- action: assert #first\n  text:\n"
        "  - 'Order #9' #quoted\n  - Saved  # 2 spaces\n  - C# # the language\n"
    )
    expected = [step.assertion.expected for step in scenario.browser_steps()]
    assert expected == ["Order #9", "Saved", "C#"]
    assert scenario.notes == ("one.yaml, line 7: what follows the # counts as a comment.",)


@pytest.mark.parametrize(("notes", "status"), [([], "warning"), (["it shows Saved"], "validated")])
def test_an_expected_result_that_is_the_only_check_has_to_be_judged(notes, status):
    attempt = Attempt(Path(), [StepResult(0, "Look", "passed", notes=notes)])
    attempt.outcome = ProseAssertion("It is saved", "/", "", None)
    apply_verdicts(attempt)
    result = Result(Scenario(Path(), "T", "T", ()), Path(), "", [[attempt]], not_run=None)
    assert (result.status, result.pass_rate) == (status, bool(notes))
