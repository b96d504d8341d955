"""Copies of real databases: made, put back and dropped, with the original only read."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import psutil
import psycopg
import pytest

from agent_test.model.errors import Blocked
from agent_test.model.tables import changed_between
from agent_test.sandbox.addresses import parse_address
from agent_test.sandbox.copies import copy_of_database
from agent_test.sandbox.databases.base import session_tables
from agent_test.sandbox.databases.opening import database_at
from agent_test.sandbox.names import is_ours, new_name
from tests.sandbox.servers import PASSWORD, Books, library, running, sql

LOANS = """CREATE TABLE loans (book integer, days integer, hours integer GENERATED ALWAYS AS
    (days * 24) STORED, FOREIGN KEY (book) REFERENCES books (id) ON DELETE CASCADE)"""
COUNTS = "UPDATE {}readers SET visits = visits + 1"
TRIGGERS = {
    "sqlite": [f"CREATE TRIGGER t AFTER INSERT ON books BEGIN {COUNTS.format('')}; END"],
    "postgres": [
        "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS "
        f"'BEGIN {COUNTS.format('')}; RETURN NULL; END'",
        "CREATE TRIGGER t AFTER INSERT ON books FOR EACH ROW EXECUTE FUNCTION f()",
    ],
    # It names its schema, and so would write to the original from a plain copy.
    "mysql": [f"CREATE TRIGGER t AFTER INSERT ON books FOR EACH ROW {COUNTS.format('NAME.')}"],
}


def opened(url):
    return database_at(parse_address(url, Path(), "the test"))


def copy_of(url):
    return copy_of_database(opened(url), Path(), {}, print)


@pytest.mark.parametrize("account", ["app", "root"])
@pytest.mark.parametrize("is_in_use", [False, True])
async def test_a_copy_is_put_back_while_the_app_stays_connected(books, account, is_in_use):
    name = books.url.rpartition("/")[2]
    triggers = [each.replace("NAME", name) for each in TRIGGERS[books.kind]]
    view = "CREATE VIEW titles AS SELECT title FROM books"
    sql(books.url, LOANS, "INSERT INTO loans (book, days) VALUES (1, 7), (2, 3)", view, *triggers)
    before = books.contents()
    with contextlib.ExitStack() as stack:
        if is_in_use:
            stack.enter_context(contextlib.closing(library.connect(books.url)))
        async with copy_of(books.server.url(name, account) if books.server else books.url) as copy:
            database, url = copy.database, copy.variables["DATABASE_URL"]
            app = stack.enter_context(contextlib.closing(library.connect(url))).cursor()
            database.remember(copy.folder)
            known = database.tables()
            for _ in range(2):
                app.execute("INSERT INTO books (title) VALUES ('Ulysses')")
                app.execute("DELETE FROM books WHERE id = 1")
                app.execute("INSERT INTO sessions VALUES ('kept')")
                assert books.contents(url)["readers"] == [("ada", 1)]
                assert [*database.rows_holding("ULYSSES", known)] == ["books"]

                database.restore(changed_between(known, database.tables()) - {"sessions"})

                assert changed_between(known, database.tables()) == {"sessions"}
            app.execute("SELECT count(*), (SELECT sum(hours) FROM loans) FROM titles")
            assert tuple(app.fetchall()[0]) == (3, 240)
            assert books.contents(url) == before | {"sessions": [("kept",)] * 2}
    assert (books.contents(), books.copies()) == (before, set())


async def test_a_copy_tells_whether_a_client_has_been_there(books):
    async with copy_of(books.url) as copy:
        database, url = copy.database, copy.variables["DATABASE_URL"]
        for _ in range(2):
            database.expect_visit()
            books.contents()
            assert not database.was_visited()
            sql(url, "SELECT * FROM books")
            assert database.was_visited()
            while books.server and len(database.client_ports()) > (books.kind == "mysql"):
                pass  # the server has yet to see that client go
            database.close()


async def test_a_process_that_holds_the_original_is_seen(books):
    with contextlib.closing(opened(books.url)) as original:
        if books.server:  # our own connection is of this process too
            assert not original.is_open_in(psutil.Process().children())
        with contextlib.closing(library.connect(books.url)) as app:
            app.cursor().execute("SELECT * FROM books")
            assert original.is_open_in([psutil.Process()])


async def test_only_its_owner_can_open_a_copy(books):
    async with copy_of(books.url) as copy:
        assert copy.folder.stat().st_mode & 0o077 == 0
        name = copy.database.address.name
        if books.server is None:
            assert Path(name).stat().st_mode & 0o077 == 0
            return
        books.server.as_root(f"CREATE USER u{name}"[:40])
        with pytest.raises(Exception, match="denied"):
            sql(books.server.url(name, f"u{name}"[:28]), "SELECT 1")


async def test_only_the_copies_of_runs_that_have_ended_are_dropped(books):
    abandoned, of_a_person = new_name(), "agent_test_" + "0" * 20
    folders = Path(os.environ["AGENT_TEST_STATE_DIR"], "sandboxes")
    for name in (abandoned, of_a_person):
        (folders / name).mkdir(parents=True)
        (folders / f"{name}.lock").touch()
        if books.server:
            books.server.as_root(
                f"CREATE DATABASE {name}" + " OWNER app" * (books.kind == "postgres")
            )

    async with copy_of(books.url) as first, copy_of(books.url) as second:
        assert books.copies() == {of_a_person, first.folder.name, second.folder.name}
        assert books.contents(first.variables["DATABASE_URL"]) == books.contents()

    assert books.copies() == {of_a_person}
    assert (is_ours(abandoned), is_ours(of_a_person)) == (True, False)
    if books.server:
        books.server.as_root(f"DROP DATABASE {of_a_person}")


async def test_the_latest_rows_of_a_file_in_wal_mode_are_copied(sqlite_books, tmp_path):
    with contextlib.closing(library.connect(sqlite_books.url)) as app:
        app.execute("PRAGMA journal_mode = WAL")
        app.execute("INSERT INTO books (title) VALUES ('Ulysses')")
        async with copy_of(sqlite_books.url) as copy:
            assert len(sqlite_books.contents(copy.variables["DATABASE_URL"])["books"]) == 4
    before = (tmp_path / "books.db").read_bytes()
    async with copy_of(sqlite_books.url):
        pass
    assert [each.read_bytes() for each in tmp_path.glob("books.db*")] == [before]


async def test_a_reset_gives_up_on_a_lock(sqlite_books, monkeypatch):
    monkeypatch.setattr("agent_test.sandbox.databases.sqlite.LOCK_SECONDS", 0.1)
    async with copy_of(sqlite_books.url) as copy:
        database = copy.database
        database.expect_visit()
        database.remember(copy.folder)
        with contextlib.closing(sqlite3.connect(database.address.name)) as app:
            app.execute("DELETE FROM books")
            with pytest.raises(Blocked, match=r"could not be reset: .*locked"):
                await database.ask("reset", database.restore, ["books"])


@contextlib.contextmanager
def small_disk():
    with tempfile.TemporaryDirectory() as name:
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", name]).returncode:
            pytest.skip("It takes the right to mount a small disk.")
        try:
            yield Path(name)
        finally:
            subprocess.run(["umount", "--lazy", name], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["sqlite", "postgres", "mysql"])
async def test_a_full_disk_leaves_the_original_whole_and_no_copy(kind, monkeypatch):
    with small_disk() as disk, contextlib.ExitStack() as stack:
        monkeypatch.setenv("AGENT_TEST_STATE_DIR", str(disk / "state"))
        books = Books.create(
            None if kind == "sqlite" else stack.enter_context(running(kind, disk)), disk
        )
        sql(books.url, *["INSERT INTO books (title) SELECT title FROM books"] * 14)
        before = books.contents()
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 300_000))

        with pytest.raises(Blocked, match=r"could not be copied.*Make room"):
            async with copy_of(books.url):
                pass

        assert (books.contents(), books.copies()) == (before, set())


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["postgres", "mysql"])
async def test_an_account_that_cannot_make_a_copy_is_told_so(kind, server_of, tmp_path):
    server = server_of(kind)
    name = Books.create(server, tmp_path).url.rpartition("/")[2]
    grants = [f"GRANT SELECT ON {name}.* TO {name}"] * (kind == "mysql")
    server.as_root(f"CREATE USER {name}", *grants)

    with pytest.raises(Blocked, match="Name an account that may create databases"):
        async with copy_of(server.url(name, name)):
            pass
    with pytest.raises(Blocked, match="could not be copied") as refused:
        async with copy_of(server.url("missing")):
            pass
    assert PASSWORD not in str(refused.value)


@pytest.mark.slow
async def test_the_settings_of_a_postgres_database_are_copied(server_of, tmp_path):
    books = Books.create(server_of("postgres"), tmp_path)
    path = f"ALTER DATABASE {books.url.rpartition('/')[2]} SET search_path = shop, public"
    sql(books.url, "CREATE SCHEMA shop", "ALTER TABLE books SET SCHEMA shop", path)
    async with copy_of(books.url) as copy:
        with psycopg.connect(copy.variables["DATABASE_URL"]) as app:
            assert app.execute("SELECT count(*) FROM books").fetchone() == (3,)


def test_a_session_table_is_known_by_its_name_and_its_columns():
    columns = {
        "django_session": ["session_key text", "expire_date date"],
        "sessions": ["user_id int", "user_agent text"],
        "training_sessions": ["session_id int", "title text"],
        "coupons": ["token text", "expires date"],
    }
    assert session_tables(columns) == {"django_session", "sessions"}
