"""Which database a project has, what its app is told of the copy, and what is refused."""

import shlex
import sqlite3
import sys
from dataclasses import replace

import pytest

from agent_test.config.config import Config, read_config
from agent_test.engine import permitted_hosts
from agent_test.model.errors import BadInput
from agent_test.sandbox.addresses import parse_address
from agent_test.sandbox.databases.opening import database_at
from agent_test.sandbox.launch import DataChoice
from agent_test.sandbox.variables import (
    env_file_with,
    find_database,
    named_database,
    project_variables,
    variables_for,
)
from tests.command import Command


@pytest.fixture
def project(tmp_path):
    for name in ("dev.db", "prisma/dev.db", "database/database.sqlite", "instance/my app.db"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        sqlite3.connect(tmp_path / name).execute("CREATE TABLE t (a)").connection.close()
    return tmp_path


def told(project, env):
    """What the app gets for a copy named COPY, where that differs from `env`."""
    variables = dict(each.split("=", 1) for each in env.split())
    original = find_database(project, variables)
    copy = replace(original, name="/COPY" if original.kind == "sqlite" else "COPY")
    changed = variables_for(copy, original, project, variables)
    return " ".join(
        f"{k}={changed[k]}" for k in variables if changed.get(k, variables[k]) != variables[k]
    )


@pytest.mark.parametrize(
    ("text", "file"),
    [
        ("dev.db", "dev.db"),
        ("sqlite:///dev.db", "dev.db"),
        ("sqlite3:dev.db?pool=5", "dev.db"),
        ("sqlite:///{}/dev.db", "dev.db"),
        ("sqlite://{}/dev.db", "dev.db"),
        ("file:./dev.db", "prisma/dev.db"),
        ("sqlite+aiosqlite:///my%20app.db", "instance/my app.db"),
    ],
)
def test_a_file_is_found_however_a_framework_spells_it(project, text, file):
    assert parse_address(text.format(project), project, "x").name == str(project / file)


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ("DATABASE_URL=file:./dev.db", "DATABASE_URL=file:/COPY"),
        ("DATABASE_URL=file:{}/dev.db", "DATABASE_URL=file:/COPY"),
        ("DATABASE_URL=sqlite://{}/dev.db", "DATABASE_URL=sqlite:///COPY"),
        ("DATABASE_URL=sqlite:///{}/dev.db", "DATABASE_URL=sqlite:////COPY"),
        ("DB_CLIENT=sqlite3 DB_FILENAME=./dev.db", "DB_FILENAME=/COPY"),
        (
            "DATABASE_URL=postgresql://u:p%40@localhost/shop?schema=public "
            "DIRECT_URL=postgres://u:p%40@localhost:5433/shop OTHER=postgres://localhost/logs",
            "DATABASE_URL=postgresql://u:p%40@localhost/COPY?schema=public "
            "DIRECT_URL=postgres://u:p%40@localhost/COPY",
        ),
        # As an option, the name would outrank the copy's.
        (
            "DATABASE_URL=postgres:///x?dbname=shop&host=/run",
            "DATABASE_URL=postgres:///COPY?host=/run",
        ),
        ("URI=mysql+pymysql://u@db/shop TEST_URI=mysql://db/test", "URI=mysql+pymysql://u@db/COPY"),
        ("DB_CONNECTION=mariadb DB_DATABASE=shop DB_USERNAME=u", "DB_DATABASE=COPY"),
        ("DATABASE_PORT=5432 DATABASE_NAME=shop APP_NAME=shop", "DATABASE_NAME=COPY"),
        ("POSTGRES_DB=shop POSTGRES_USER=u", "POSTGRES_DB=COPY"),
    ],
)
def test_each_variable_that_names_the_original_gets_the_copy(project, env, expected):
    assert told(project, env.format(project)) == expected


def test_the_environment_outranks_the_files_and_a_local_file_the_others(project, monkeypatch):
    (project / ".env").write_bytes("DB_CONNECTION=sqlite\r\nA=1\r\nB=1\r\nC=${A}2".encode("utf-16"))
    (project / ".env.local").write_text("export A='3' # mine\nB=3")
    monkeypatch.setenv("B", "4")
    variables = project_variables(project)
    assert [variables[each] for each in "ABC"] == ["3", "4", "12"]
    assert find_database(project, variables).name.endswith("database/database.sqlite")


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("postgres://u:hunter2#x@localhost/shop", "%23"),
        ("postgres://u:hunter2/x@localhost/shop", "%2F"),
        ("postgres://u:hunter2@a,b/shop", "one host"),
        ("mysql://u:hunter2@localhost", "names no database"),
        ("mongodb://u:hunter2@localhost/shop", "your own commands"),
        ("host=localhost password=hunter2", "no SQLite database in"),
        ("missing.db", "no SQLite database missing.db"),
        ("SHOP_URL", "SHOP_URL is not set"),
    ],
)
def test_a_bad_name_is_explained_without_its_password(project, given, words):
    with pytest.raises(BadInput, match=words) as refused:
        named_database(given, "--database", project, {})
    assert "hunter2" not in str(refused.value)


def test_the_copy_s_env_file_keeps_all_else(project):
    (project / ".env").write_text("# Ours\nDB_DATABASE=shop\nKEY='a#b'\n")
    written = env_file_with({"DB_DATABASE": "copy", "DB_PASSWORD": "it's"}, project)
    assert written == "# Ours\nKEY='a#b'\nDB_DATABASE='copy'\nDB_PASSWORD=\"it's\"\n"


def test_a_file_is_spelled_and_looked_for_as_the_project_s_framework_does(project):
    (project / "prisma.config.ts").touch()
    for given in ("dev.db", "file:./dev.db"):
        assert parse_address(given, project, "").url == f"file:{project}/dev.db"


def test_two_databases_are_not_chosen_between(project):
    with pytest.raises(BadInput, match="A and B name different"):
        find_database(project, {"A": "postgres://h/a", "B": "postgres://h/b"})


@pytest.mark.parametrize(
    ("url", "is_refused"),
    [
        ("postgres://localhost/shop", False),
        ("postgres://[::1]/shop", False),
        ("postgres://%2Frun%2Fpostgresql/shop", False),
        ("mysql://db.staging.example.com/shop", False),
        ("mysql://db.example.com/shop", True),
        ("postgres://10.0.0.5:5432/shop", True),
        ("postgres://localhost/shop?host=db.example.com", True),
    ],
)
def test_a_host_must_be_plainly_local_or_staging(project, url, is_refused):
    def check(**choice):
        DataChoice(True, url, **choice).check_host(
            parse_address(url, project, ""), Config(), writes=True
        )

    check(allow_host=True)
    if is_refused:
        with pytest.raises(BadInput, match="--allow-host"):
            check()
    else:
        check()


def test_a_missing_driver_gives_the_install_command(project, monkeypatch):
    monkeypatch.delitem(sys.modules, "agent_test.sandbox.databases.mysql", raising=False)
    monkeypatch.setitem(sys.modules, "pymysql", None)
    with pytest.raises(BadInput, match=r"-m pip install 'pymysql\[rsa\]'"):
        database_at(parse_address("mysql://localhost/shop", project, ""))


def test_on_a_copy_no_other_origin_is_written_to_whatever_the_flags():
    check = permitted_hosts.for_writing(Config(copied_origins=("http://localhost:1",)), True)
    check("ws://localhost:1/live")
    with pytest.raises(BadInput, match="only to what it has started"):
        check("http://localhost:2/api")


@pytest.mark.parametrize(("keys", "words"), [("reset: b", "`create`"), ("create: a", "`reset`")])
def test_own_commands_must_make_and_reset_a_copy(tmp_path, keys, words):
    (path := tmp_path / "testagent.config.yaml").write_text(f"sandbox: {{{keys}}}")
    with pytest.raises(BadInput, match=words):
        read_config(path)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("run http://localhost:1 -y --sandbox", "with --start COMMAND"),
        ("run http://localhost:1 -y --sandbox --start true", "found no DATABASE_URL"),
        (
            "run -y --sandbox --database mysql://localhost/d --start 'docker compose up'",
            "Containers",
        ),
        ("run http://localhost:1 -y --sandbox --no-sandbox", "only one of"),
        ("next http://localhost:1 --json --database mysql://u:hunter2@h/d", "holds a password"),
    ],
)
def test_a_command_that_cannot_have_a_copy_starts_nothing(tmp_path, words, said):
    with Command(tmp_path) as command:
        code, output = command.finish(*shlex.split(words))
    assert (code, said in output, "hunter2" in output) == (2, True, False), output
    assert not [each for each in tmp_path.rglob("*") if each.is_file()]
