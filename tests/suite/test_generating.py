"""What is written for a plan, and what is left alone."""

import ast
import json
import os
import subprocess
import sys

import pytest
import tree_sitter
import tree_sitter_typescript
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_test.browser.locators.candidates import guess
from agent_test.codegen.dialects import Dialect
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Locator, Step, expect
from agent_test.suite.records import PlannedScenario, RequirementLink
from agent_test.suite.runner.run import RunnerOptions, run_tests
from agent_test.suite.writing.files import write_suite
from agent_test.suite.writing.manifest import MANIFEST
from agent_test.suite.writing.project import LANGUAGES, SuiteProject, SuiteSignIn, root_of
from tests.suite.harbour import BY_FORM, ODD, PASSWORD, click, plan_of, project, scenario

SEEN = expect("text", "Done")
TYPESCRIPT = tree_sitter.Parser(tree_sitter.Language(tree_sitter_typescript.language_typescript()))
both = pytest.mark.parametrize("language", LANGUAGES)


def sources(folder, pattern="*"):
    found = (each for each in folder.rglob(pattern) if each.is_file() and each.name != MANIFEST)
    return {each: each.read_text(encoding="utf-8") for each in found}


def only(folder, pattern):
    (path,) = folder.rglob(pattern)
    return path


def code_of(folder):
    """Each file's tokens other than strings and comments. Fails on a file that does not parse."""
    shapes = []
    for path, text in sorted(sources(folder).items()):
        if path.suffix == ".py":
            shapes.append([type(node).__name__ for node in ast.walk(ast.parse(text))])
        elif path.suffix == ".ts":
            root = TYPESCRIPT.parse(text.encode()).root_node
            assert not root.has_error, text
            shapes.append(list(kinds_in(root)))
    return shapes


def kinds_in(node):
    yield node.type
    for child in node.children if node.type not in ("string", "regex") else ():
        yield from kinds_in(child)


@both
@pytest.mark.parametrize("text", [ODD, 'a"""\n"', "x\u2028y\r\x00\ud83d\\", "注文 ²", "1 class"])
def test_text_from_a_page_changes_no_code(language, text, tmp_path):
    def written(text, folder):
        locator = Locator(role="textbox", name=text, row=text, dialog=text, frame=text)
        steps = [Step(action="fill", locator=locator, value=text.replace("$", ""))]
        steps += [expect(kind, text, locator) for kind in ("text", "value", "url", "prose")]
        traces = [RequirementLink(kind="requirement", ref=text)]
        one = scenario(f"../{text}", *steps, title=text, description=text, traces_to=traces)
        one.recording.routes = [f"/../{text}"] * len(one.recording.steps)
        assert not write_suite(plan_of(one), project(folder), language).left_out
        return code_of(folder)

    assert written(text, tmp_path / "odd") == written("plain", tmp_path / "plain")
    assert {each.name for each in tmp_path.iterdir()} == {"odd", "plain"}


@settings(max_examples=60, deadline=None, database=None)
@given(st.text(st.characters() | st.sampled_from("\"'\\")))
def test_a_python_literal_is_its_text(text):
    python = Dialect("python")
    assert ast.literal_eval(python.literal(text)) == text
    assert ast.literal_eval(python.docstring(text)) == text


@both
@pytest.mark.parametrize("executable", [None, "app"])
@pytest.mark.parametrize(
    ("strategy", "command"),
    [
        ("none", None),
        ("form", None),
        ("reuse-state", None),
        ("external", "a 'b'"),
        ("external", ["a"]),
    ],
)
def test_each_kind_of_project_parses_and_names_no_folder_of_this_machine(
    language, executable, strategy, command, tmp_path
):
    steps = BY_FORM.steps if strategy == "form" else ()
    state = tmp_path / ".auth/a.json"
    sign_in = SuiteSignIn(steps, strategy=strategy, state_file=state, command=command, cwd=tmp_path)
    made = SuiteProject(
        "harbour",
        tmp_path / "generated",
        "http://localhost:1/app",
        sign_in,
        executable=executable and tmp_path / executable,
        cwd=tmp_path,
        notices=[Locator(role="button", name="Reject all")],
    )
    write_suite(plan_of(), made, language)
    assert code_of(tmp_path)
    assert not [path for path, text in sources(tmp_path).items() if tmp_path.name in text]


def test_what_may_not_be_a_test_is_left_out_with_the_reason(tmp_path):
    typing = Step(action="fill", locator=Locator(label="Code"), value=PASSWORD)
    plan = plan_of(
        PlannedScenario(id="prose", title="Only planned"),
        scenario("writes", click("Launch"), SEEN, writes=True),
        scenario("idle", click("Ask"), expect("prose", "It looks right")),
        scenario("secret", typing, SEEN),
        scenario("sound", click("Help"), SEEN),
    )
    written = write_suite(plan, project(tmp_path), "ts", masker=Masker([PASSWORD]))
    assert list(written.left_out) == ["prose", "writes", "idle", "secret"]
    assert "--safe-to-mutate" in written.left_out["writes"]
    everything = "".join(sources(tmp_path).values()) + (tmp_path / MANIFEST).read_text()
    assert "Help" in everything and "Launch" not in everything and PASSWORD not in everything


def test_a_test_that_writes_outlasts_a_repair_but_is_no_consent_to_another(tmp_path):
    launch = plan_of(scenario("a", click("Launch"), SEEN, writes=True))
    write_suite(launch, project(tmp_path), "ts", safe_to_mutate=True)
    assert not write_suite(launch, project(tmp_path), "ts").changed
    sink = plan_of(scenario("b", click("Sink"), SEEN, writes=True))
    assert list(write_suite(sink, project(tmp_path), "ts").left_out) == ["b"]


@both
def test_only_untouched_files_of_ours_are_replaced_or_removed(language, tmp_path):
    names = ("edited", "dropped", "edited-and-dropped", "crlf")
    plan = plan_of(*(scenario(name, click(name), SEEN) for name in names))
    root = root_of(tmp_path, language)
    root.mkdir(exist_ok=True)
    own = root / ("package.json" if language == "ts" else "requirements.txt")
    own.write_text("mine")
    write_suite(plan, project(tmp_path), language)
    edited = [only(root, "*3?edited.*"), only(root, "*and?dropped.*")]
    for path in edited:
        path.write_text(path.read_text().replace("Done", "Mine"))
    crlf = only(root, "*crlf.*")
    crlf.write_bytes(crlf.read_bytes().replace(b"\n", b"\r\n"))

    later = plan_of(*(scenario(name, expect("text", "New")) for name in ("edited", "crlf")))
    written = write_suite(later, project(tmp_path), language)

    assert own.read_text() == "mine" and all("Mine" in path.read_text() for path in edited)
    assert set(written.kept) == {own, edited[0]}
    assert "New" in crlf.read_text() and not list(root.rglob("*3?dropped.*"))
    page_object = only(root, "ships?page.*").read_text()
    assert '"edited-and-dropped"' in page_object and '"dropped"' not in page_object


def test_a_users_file_of_the_same_name_stays_and_the_test_goes_beside_it(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/3-a.spec.ts").write_text("mine")
    for _ in range(2):
        write_suite(plan_of(scenario("a", SEEN)), project(tmp_path), "ts")
    found = {path.name: text for path, text in sources(tmp_path / "tests").items()}
    assert found.keys() == {"3-a.spec.ts", "3-a-2.spec.ts"} and found["3-a.spec.ts"] == "mine"


def test_no_test_is_written_against_a_member_that_the_users_page_object_lacks(tmp_path):
    first = scenario("a", click("Ask"), SEEN)
    write_suite(plan_of(first), project(tmp_path), "ts")
    with only(tmp_path, "ships.page.ts").open("a") as file:
        file.write("// mine\n")
    written = write_suite(
        plan_of(first, scenario("b", click("Help"), SEEN)), project(tmp_path), "ts"
    )
    assert list(written.left_out) == ["b"] and "helpButton" in written.left_out["b"]


@both
def test_a_new_locator_changes_one_line_of_the_page_object(language, tmp_path):
    plan = plan_of(scenario("a", click("Ask"), SEEN), scenario("b", click("Ask"), SEEN))
    write_suite(plan, project(tmp_path), language)
    enquire = click("Enquire")
    enquire.locator.query = guess(enquire.locator).model_copy(update={"member": "ask button"})
    repaired = plan_of(scenario("a", enquire, SEEN), scenario("b", enquire, SEEN))
    page_object = only(tmp_path, "ships?page.*")
    before = page_object.read_text(encoding="utf-8")
    assert write_suite(repaired, project(tmp_path), language).changed == [page_object]
    assert before.count('"Ask"') == 1
    assert page_object.read_text(encoding="utf-8") == before.replace('"Ask"', '"Enquire"')


@pytest.mark.parametrize("text", ["<<<<<<< HEAD", json.dumps({"files": {"../notes.txt": "0"}})])
def test_a_damaged_manifest_stops_the_generation(text, tmp_path):
    (tmp_path / MANIFEST).write_text(text)
    with pytest.raises(BadInput, match="Restore it from version control"):
        write_suite(plan_of(scenario("a", SEEN)), project(tmp_path), "ts")
    assert not sources(tmp_path)


def test_a_bare_pytest_in_the_project_leaves_the_suite_alone(tmp_path):
    write_suite(plan_of(scenario("a", SEEN)), project(tmp_path / "generated/harbour"), "python")
    (tmp_path / "test_own.py").write_text("def test_own(): pass")
    env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "1 test collected" in done.stdout, done.stdout


def test_without_node_the_error_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Blocked, match=r"`node` is not on PATH.*--language python"):
        run_tests(tmp_path, "ts", RunnerOptions())
