"""`agent-test suite` as a user runs it, from a sweep to the real runner."""

import json
import re
import sys

import pytest

from tests.command import Command
from tests.suite.flow.library import ACCOUNT, PASSWORD, library, write_target

pytestmark = pytest.mark.usefixtures("lean_commands")

GUARDED = """
auth: {strategy: form, credentials_env: [LIBRARY_USER, LIBRARY_PASS]}
guardrails: {destructive_verbs: [lend, retire]}
context: {requirements: [needs.md]}
"""
QUICK = """
defaults: {stability: {runs: 1}}
limits: {hang_seconds: 30, slow_seconds: 60, route_seconds: 240}
"""


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "testagent.config.yaml").write_text(QUICK)
    (tmp_path / "needs.md").write_text("- REQ-1: Searching the books narrows the list.\n")
    command = Command(tmp_path)
    return lambda *words: command.finish("suite", *words, "--no-model", **ACCOUNT)


def scenarios_in(folder):
    return {each["title"]: each for each in Command(folder).read("plan.json")["scenarios"]}


@pytest.mark.slow
def test_a_sweep_becomes_a_suite_that_only_reads_and_that_follows_the_plans_edits(
    suite, serve, tmp_path
):
    site, folder = serve(library()), tmp_path / "generated" / "library"
    write_target(tmp_path, site.url, GUARDED + "success: {min_scenarios: 1}")

    code, said = suite("run", "library", "--workers", "1")
    assert (code, "No one is here to approve" in said) == (3, True), said
    assert "repeat the command with --plan " in said
    assert not (folder / "tests").exists()
    planned, text = scenarios_in(folder), (folder / "plan.md").read_text(encoding="utf-8")
    search = planned["Books: a search narrows the list"]
    assert search["steps"][3:] == [
        'Expect the address "/books?q=Dune"',
        'Expect the value "Dune" in searchbox "Search"',
        'Expect the text "Dune" in table',
        'Expect no text "Emma"',
        "Expect no errors",
    ]
    assert search["tracesTo"][0] == {"kind": "requirement", "ref": "needs.md#REQ-1"}
    assert {"Books: a search with no match lists nothing", 'Home: "Close" closes the dialog'} < {
        *planned
    }
    assert "Visit" not in text and "/inbox: POST /api/mark-seen was stopped" in text

    text = text.replace('Expect no text "Emma"', 'Expect no text "Ulysses"')
    text = text.replace('"About the library" in dialog', '"About us" in dialog')
    (folder / "plan.md").write_text(text, encoding="utf-8")
    code, said = suite("run", "library", "--reuse-perception", "--yes", "--language", "python")
    assert re.search(r"library +fail +([4-9]) +\1 +0 +0 .* 1 bug met", said) and code == 1, said
    assert '"retire" needs a yes at the prompt' in said
    assert 'assert text "About us" in dialog does not hold' in said
    tests = "".join(e.read_text(encoding="utf-8") for e in folder.glob("python/tests/*.py"))
    assert "Ulysses" in tests and "retire" not in tests.lower()
    assert set(site.writes) == {"POST /login"} and not site.got("/api/*")
    assert not any(PASSWORD.encode() in e.read_bytes() for e in tmp_path.rglob("*") if e.is_file())

    for spec in sorted(folder.glob("python/tests/test_*.py"))[1:]:  # one is enough to run again
        spec.unlink()
    code, said = suite("validate", "library")
    assert re.search(r"library +fail +1 +1 +0 +0 ", said), said
    assert (code, "1 bug met" in said, '"About us" in dialog does not hold' in said) == (
        1,
        True,
        True,
    )


@pytest.mark.slow
def test_with_consent_a_form_that_adds_becomes_a_scenario_that_is_marked(suite, serve, tmp_path):
    site = serve(library())
    write_target(tmp_path, site.url, GUARDED)
    code, said = suite("plan", "library", "--route", "/books", "--safe-to-mutate", "--workers", "1")
    assert code == 0, said
    planned = scenarios_in(tmp_path / "generated" / "library")
    writing = [title for title, each in planned.items() if each["recording"]["writes"]]
    assert writing == ['Books: "Add" adds a record']
    assert site.writes.count("POST /books") == 2
    perception = (tmp_path / "generated" / "library" / "perception.json").read_text("utf-8")
    assert not [gap for gap in json.loads(perception)["gaps"] if '"Add"' in gap]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_at_a_terminal_a_plan_is_shown_and_may_be_declined(tmp_path):
    from tests.terminal import Terminal

    write_target(tmp_path, "http://localhost:3000/")
    folder = tmp_path / "generated" / "library"
    folder.mkdir(parents=True)
    (folder / "perception.json").write_text('{"target": "library"}')
    plan = "# Test plan — library\n## Core\n### Clear out\n1. Delete a book\n"
    (folder / "plan.md").write_text(plan, encoding="utf-8")
    words = ("suite", "run", "library", "--reuse-perception", "--no-model")
    with Terminal("agent_test", *words, cwd=tmp_path) as terminal:
        terminal.expect("Clear out [destructive: delete]")
        terminal.answer("[y/N]", "")
        terminal.expect("The plan was declined")
        assert terminal.process.wait() == 3


def test_only_a_hosts_answer_may_repeat_a_flag_of_planning(suite, tmp_path):
    write_target(tmp_path, "http://localhost:3000/")
    folder = tmp_path / "generated" / "library"
    folder.mkdir(parents=True)
    (folder / "perception.json").write_text('{"target": "library"}')
    plan = "# Test plan — library\n## Core\n### Look\n1. Look at a book\n"
    (folder / "plan.md").write_text(plan, encoding="utf-8")
    call = ("run", "library", "--json", "--reuse-perception", "--scope", "books")
    answer = (*call, "--resume", "--plan", "gone.md")

    assert "--plan leaves --scope nothing to do" in suite(*answer)[1]
    assert '"status": "question"' in suite(*call)[1]
    assert "There is no plan" in suite(*answer)[1]
