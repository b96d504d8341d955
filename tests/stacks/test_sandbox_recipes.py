"""The manual's recipes for `--sandbox`, read from the manual and tried on the real frameworks.

The Django and Rails projects come from their generators, with the files in `apps/` laid over them.
"""

import contextlib
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from agent_test.browser.network.connection import free_port
from tests.command import Command
from tests.stacks.kit import APPS, npm_app, python_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("lean_commands")]

MANUAL = Path(__file__).parents[2] / "docs/recipes.md"
SHORT = ("--yes", "--no-journeys", "--route", "/notes/new")


@pytest.fixture(autouse=True)
def _no_database_of_the_developer(monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)


def recipe(framework):
    """Its code blocks, by their language."""
    section = MANUAL.read_text().partition(f"\n### {framework}\n")[2].partition("\n##")[0]
    return dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))


def prepare(folder, line, **variables):
    subprocess.run(shlex.split(line), cwd=folder, env=os.environ | variables, check=True)


def execute(database, script):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def assert_writes_only_to_a_copy(line, folder, database, **variables):
    """`database` holds note 1, so an app that saves note 2 has had its data."""
    line = re.sub(r"\b[38]001\b", str(free_port()), line.replace("\\\n", ""))
    program, *words = shlex.split(line)
    before = database.read_bytes()

    with Command(folder) as command:
        code, said = command.finish(*words, *SHORT, **variables)

    assert (program, code) == ("agent-test", 0), said
    assert f"Copying the database {database}." in said
    assert "The app uses the copy." in said
    assert (folder / "saved.log").read_text().split()[0] == "2"
    assert database.read_bytes() == before
    assert not [each for each in database.parent.glob(f"{database.name}-wal") if each.read_bytes()]


def test_django_takes_the_copy_from_its_settings(tmp_path):
    shown, folder = recipe("Django"), tmp_path / "mysite"
    path = os.pathsep.join([str(python_for(APPS / "django").parent), *os.get_exec_path()])
    prepare(tmp_path, "django-admin startproject mysite", PATH=path)
    shutil.copytree(APPS / "django", folder, dirs_exist_ok=True)
    with (folder / "mysite/settings.py").open("a") as settings:
        settings.write('INSTALLED_APPS += ["notes"]\nROOT_URLCONF = "notes.urls"\n')
        settings.write(shown["python"])
    prepare(folder, "python manage.py migrate --run-syncdb", PATH=path)
    execute(folder / "db.sqlite3", "INSERT INTO notes_note VALUES (1, 'Milk')")

    assert_writes_only_to_a_copy(shown["sh"], folder, folder / "db.sqlite3", PATH=path)


@pytest.mark.skipif(not shutil.which("rails"), reason="Rails is not installed")
def test_rails_takes_the_copy_and_leaves_the_pid_file_of_a_running_server(tmp_path):
    folder = tmp_path / "blog"
    skipped = "--skip-bundle --skip-git --skip-javascript --skip-listen --skip-sprockets"
    prepare(tmp_path, f"rails new blog --minimal {skipped}")
    shutil.copytree(APPS / "rails", folder, dirs_exist_ok=True)
    prepare(folder, "bin/rails generate scaffold Note title:string --skip --skip-collision-check")
    prepare(folder, "bin/rails db:migrate")
    [database] = folder.glob("*/development.sqlite3")
    execute(database, "INSERT INTO notes VALUES (1, 'Milk', datetime(), datetime())")
    pid_file = folder / "tmp/pids/server.pid"
    pid_file.write_text(str(os.getpid()))  # Rails asks only whether the process lives
    line = recipe("Rails")["sh"].replace("storage/", f"{database.parent.name}/")

    assert_writes_only_to_a_copy(line, folder, database)

    assert pid_file.read_text() == str(os.getpid())


def test_prisma_takes_the_copy_in_place_of_the_url_in_its_env_file():
    shown = recipe("Prisma")
    with npm_app(APPS / "prisma") as folder:
        (folder / ".env").write_text(shown["dotenv"])
        # Generating needs no schema engine, but Prisma downloads one unless it is given a path.
        offline = {"PRISMA_SCHEMA_ENGINE_BINARY": shutil.which("false"), "CHECKPOINT_DISABLE": "1"}
        prepare(folder, "../node_modules/.bin/prisma generate", **offline)
        execute(
            folder / "dev.db",
            "CREATE TABLE Note (id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL);"
            "INSERT INTO Note VALUES (1, 'Milk')",
        )

        assert_writes_only_to_a_copy(shown["sh"], folder, folder / "dev.db")
