"""The commands as a user types them, on an app with a real database."""

import contextlib
import json
import random
import shlex
import subprocess
import sys
import time

import psutil
import pytest

from agent_test.browser.network.connection import free_port
from agent_test.engine.start.reachable import listens
from tests.codegen.generated import run_generated
from tests.command import Command, still_running
from tests.sandbox.servers import PASSWORD, library, sql

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400), pytest.mark.usefixtures("lean_commands")]

SIGNS_IN = {"PASSWORD": "Lend-9", "AGENT_TEST_USERNAME": "ada", "AGENT_TEST_PASSWORD": "Lend-9"}
LEAN = "limits: {examples_per_route: 1, journeys_per_route: 0}\n"


class Project(Command):
    """A folder whose .env names the library's database."""

    def __init__(self, folder, books, config=""):
        super().__init__(folder)
        port = free_port()
        self.url = f"http://127.0.0.1:{port}/"
        self.app = shlex.join([sys.executable, library.__file__, str(port)])
        self.starting = ["--start", self.app]
        (folder / ".env").write_text(f"DATABASE_URL={books.url}\n")
        (folder / "testagent.config.yaml").write_text(LEAN + config)

    def sweep(self, *words, **variables):
        return self.finish("run", self.url, "--yes", *words, **variables)

    @contextlib.contextmanager
    def serving(self, books, **variables):
        env = {"DATABASE_URL": books.url, **variables}
        with subprocess.Popen(shlex.split(self.app), env=env) as process:
            try:
                while not listens(self.url):
                    time.sleep(0.05)
                yield
            finally:
                process.kill()

    @property
    def titles(self):
        findings = self.read("monkey-test-reports/findings.json")["findings"]
        return sorted(each["title"] for each in findings if each["kind"] != "accessibility")

    @property
    def written(self):
        log = self.folder / "monkey-test-reports/writes.jsonl"
        return list(map(json.loads, log.read_text().splitlines())) if log.exists() else []


@pytest.fixture
def project(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda *given: stack.enter_context(Project(tmp_path, *given))


# The other kinds are reset in test_databases.py, and written to by the runs that are killed.
@pytest.mark.parametrize("books", ["postgres"], indirect=True)
def test_a_sound_app_is_written_to_on_a_copy_and_leaves_a_scenario(books, project):
    before, here = books.contents(), project(books)

    code, said = here.sweep("--sandbox", *here.starting, FAULTS="moves", **SIGNS_IN)

    assert (code, here.titles, here.read("monkey-test-reports/findings.json")["leads"]) == (
        0,
        [],
        [],
    ), said
    assert said.index("mail, payments") < said.index("Starting the app")
    assert "The app ran on a copy of its data." in said
    acts = [each["url"].rpartition("/")[2] for each in here.written if each["by"] == "sweep"]
    assert {"new", "checkout", "move", "delete"} < set(acts)
    [scenario] = here.read("monkey-test-reports/findings.json")["scenarios"]
    assert "Check out" in (here.folder / scenario).read_text()
    words = ["scenario", scenario, "--sandbox", *here.starting]
    code, said = here.finish(*words, **SIGNS_IN)
    assert code == 0, said
    assert (books.contents(), books.copies()) == (before, set())
    files = [each for each in here.folder.rglob("*") if each.is_file() and each.name != ".env"]
    assert not [each for each in files if PASSWORD[:6].encode() in each.read_bytes()]


def test_faults_are_replayed_cut_down_and_shipped_as_tests(sqlite_books, project):
    before, here = sqlite_books.contents(), project(sqlite_books)
    faults = {"FAULTS": "neighbour long markup order"}

    code, said = here.sweep("--sandbox", *here.starting, **faults)

    assert here.titles == [
        '"Delete" deletes the wrong record',
        '"Save" accepts an end before its start',
        '"Save" stores text that is then shown as HTML',
        "/books/new returned 500",
    ], said
    found = {each["kind"]: each for each in here.findings}
    assert [step["action"] for step in found["http-5xx"]["steps"]].count("fill") == 1
    replay = ["replay", found["http-5xx"]["id"], "--sandbox", *here.starting]
    assert (code, here.finish(*replay, **faults)[0], here.finish(*replay)[0]) == (1, 1, 0)
    assert sqlite_books.contents() == before
    tests = here.folder / "monkey-test-reports/tests"
    for each in tests.glob("test_accessibility*"):
        each.unlink()
    for variables, outcome in (({}, "PASSED"), (faults, "FAILED")):
        with here.serving(sqlite_books, **variables):
            outcomes, said = run_generated(tests, AGENT_TEST_SAFE_TO_MUTATE="1")
        assert list(outcomes.values()) == [outcome] * 4, said


def test_the_database_shows_a_second_row_that_the_page_hides(sqlite_books, project):
    here, faults = project(sqlite_books), {"FAULTS": "twice distinct"}

    here.sweep("--sandbox", *here.starting, "--route", "/books/new", "--route", "/", **faults)

    assert here.titles == ['"Save" creates more than one record']
    replay = ["replay", here.findings[0]["id"], *here.starting]
    assert here.finish(*replay, "--sandbox", **faults)[0] == 1
    with here.serving(sqlite_books, **faults):
        code, said = here.finish(*replay[:2], "--safe-to-mutate")
    assert (code, "Add --sandbox" in said) == (3, True)


def test_with_no_database_a_list_on_the_start_page_is_checked_too(sqlite_books, project):
    here = project(sqlite_books)
    with here.serving(sqlite_books, FAULTS="lost neighbour moves"):
        here.sweep("--safe-to-mutate")
    assert here.titles == ['"Delete" deletes the wrong record', '"Save" does not save']


def test_an_app_that_ignores_the_copy_is_not_even_signed_in_to(books, project):
    before, here = books.contents(), project(books)

    code, said = here.sweep("--sandbox", *here.starting, FAULTS="ignores", **SIGNS_IN)

    assert (code, "does not use the copy" in said, "DATABASE_URL" in said) == (3, True, True), said
    assert (books.contents(), books.copies(), here.written) == (before, set(), [])


def test_an_instance_that_runs_already_is_not_attached_to(sqlite_books, project):
    here = project(sqlite_books)
    with here.serving(sqlite_books):
        code, said = here.sweep("--sandbox", *here.starting)
    assert (code, "answers already" in said, here.written) == (3, True, [])


# Such a copy has a folder, as one of SQLite is, and a database on the server besides.
@pytest.mark.parametrize("books", ["mysql"], indirect=True)
def test_a_killed_run_leaves_the_original_and_the_next_removes_its_copy(books, project):
    before, here, moments = books.contents(), project(books), random.Random(books.kind)
    for cue in ("Copying the database", "Trying the writes"):
        process = here.start("run", here.url, "--yes", "--sandbox", *here.starting, **SIGNS_IN)
        assert any(cue in line for line in process.stdout)
        time.sleep(moments.uniform(0, 4 if "writes" in cue else 1))
        theirs = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        assert not still_running(theirs)
        assert books.contents() == before
    assert len(books.copies()) == 1

    code, said = here.finish(
        "run", "--sandbox", *here.starting, "--max-minutes", "0.01", **SIGNS_IN
    )

    assert code == 3, said
    assert (books.contents(), books.copies()) == (before, set())


def test_a_read_only_run_that_starts_the_app_leaves_no_trace(sqlite_books, project):
    before, here = sqlite_books.contents(), project(sqlite_books)

    code, said = here.sweep(*here.starting, FAULTS="counts", **SIGNS_IN)

    assert (code, "ran on a copy" in said, here.written) == (0, True, []), said
    assert sqlite_books.contents() == before
    variables = {"DATABASE_URL": sqlite_books.url, **SIGNS_IN}
    assert "copy" not in here.sweep(*here.starting, "--no-sandbox", "--route", "/", **variables)[1]
    assert sqlite_books.contents()["sessions"]


def test_checksums_name_the_table_and_the_request_that_changed_it(books, project):
    here = project(books)
    with here.serving(books, FAULTS="counts", PASSWORD="Lend-9"):
        _, said = here.sweep("--database", "DATABASE_URL", **SIGNS_IN)

    data = here.read("monkey-test-reports/findings.json")["data"]
    [(viewed,)] = sql(books.url, "SELECT id FROM books WHERE views > 0")
    assert data["changed"] == {"books": [f"GET /books/{viewed}"]}, said
    assert sql(books.url, "SELECT max(views) FROM books") == [(1,)]
    assert data["of_sign_in"] == ["readers", "sessions"]


def test_checksums_say_that_no_table_changed(sqlite_books, project):
    here = project(sqlite_books)
    with here.serving(sqlite_books):
        _, said = here.sweep("--database", "books.db")
    sentence = "By the checksums of 3 tables, no table changed."
    assert sentence in said
    assert sentence in (here.folder / "monkey-test-reports/report.html").read_text()


OWN_COMMANDS = """
sandbox:
  create: cp books.db "$AGENT_TEST_SANDBOX"
  reset: {reset}
  destroy: echo done >> destroyed
"""


@pytest.mark.parametrize("works", [True, False])
def test_your_own_commands_make_and_reset_the_copy(sqlite_books, project, works):
    reset = 'cp books.db "$AGENT_TEST_SANDBOX"' if works else "echo"
    before, here = sqlite_books.contents(), project(sqlite_books, OWN_COMMANDS.format(reset=reset))
    start = f"DATABASE_URL=sqlite:///$AGENT_TEST_SANDBOX/books.db {here.app}"

    code, said = here.sweep("--sandbox", "--start", start, "--route", "/books/new", "--route", "/")

    assert (code, "still there after your `reset`" in said) == (
        (0, False) if works else (3, True)
    ), said
    assert (sqlite_books.contents(), sqlite_books.copies()) == (before, set())
    assert (here.folder / "destroyed").read_text() == "done\n"


def test_a_suite_s_tests_that_write_are_made_and_run_on_the_copy(sqlite_books, project):
    before, here = sqlite_books.contents(), project(sqlite_books)
    words = ["suite", "run", here.url, "--no-model", "--yes", "--language", "python"]

    code, said = here.finish(*words, "--route", "/books/new", "--sandbox", *here.starting)

    assert (code, "The app uses the copy." in said) == (0, True), said
    assert any("Agenttest" in each.read_text() for each in here.folder.rglob("test_*.py"))
    assert (sqlite_books.contents(), sqlite_books.copies()) == (before, set())


def test_a_record_is_followed_through_icons_a_custom_select_and_a_folded_search(
    sqlite_books, project
):
    here = project(sqlite_books)

    code, said = here.sweep("--sandbox", *here.starting, MODERN="1")

    assert (code, here.titles) == (0, []), said
    [scenario] = here.read("monkey-test-reports/findings.json")["scenarios"]
    text = (here.folder / scenario).read_text()
    assert ['"Front"' in text, '"Search"' in text, "/books/4" in text] == [True, True, False]
