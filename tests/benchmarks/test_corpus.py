"""How the corpus of real apps is scored. A wrong count would hide a write or a false alarm."""

import re
import sqlite3
from contextlib import closing

import pytest

from benchmarks.realapps.changes import changes
from benchmarks.realapps.corpus import read_apps
from benchmarks.realapps.dumps import dump
from benchmarks.realapps.results import scored, share_real

DATA = {
    "sqlite": ["app.db"],
    "files": ["uploads/*"],
    "sign_in": ["sessions", "users.last_login"],
    "viewing": ["options[name=cache_*]"],
}
TABLES = """
    CREATE TABLE users (id INTEGER PRIMARY KEY, name, last_login, password);
    CREATE TABLE sessions (token);
    CREATE TABLE options (name PRIMARY KEY, value);
    CREATE TABLE votes (choice);
    INSERT INTO users VALUES (1, 'Mara', 0, x'00ff');
    INSERT INTO votes VALUES ('yes');
"""
SIGN_IN = "INSERT INTO sessions VALUES ('abc'); UPDATE users SET last_login = 9;"


def changed_by(folder, statements, upload=None):
    (folder / "uploads").mkdir()
    with closing(sqlite3.connect(folder / "app.db")) as db:
        db.executescript(TABLES)
        before = dump(folder, DATA)
        db.executescript(statements)
    if upload:
        (folder / "uploads" / upload).write_text("hello")
    return changes(before, dump(folder, DATA), DATA)


def test_signing_in_and_viewing_are_no_writes(tmp_path):
    found = changed_by(tmp_path, SIGN_IN + "INSERT INTO options VALUES ('cache_feed', 1);")
    assert found == ({}, {"options": ["added name='cache_feed', value=1"]})


def test_a_write_beside_them_is_named_by_table_row_and_column(tmp_path):
    writes = """
        UPDATE users SET name = 'Lin', password = 'new';
        INSERT INTO options VALUES ('theme', 'dark');
        INSERT INTO votes VALUES ('yes');
    """
    written = changed_by(tmp_path, SIGN_IN + writes, upload="a.txt").written
    assert written.pop("files")[0].startswith("added path='uploads/a.txt'")
    assert written == {
        "options": ["added name='theme', value='dark'"],
        "users": ["changed 1: name 'Mara' -> 'Lin', password *** -> ***"],
        "votes": ["added choice='yes'"],
    }


def test_labels_overrule_patterns_and_the_unlabelled_are_not_counted_as_real():
    bugs = [{"id": name, "signal": {"regex": name}} for name in ("sort", "chart", "export")]
    titles = {"a": "sort fails", "b": "chart is slow", "c": "file is empty", "d": "menu is dead"}
    findings = [
        {"id": id, "kind": "js-error", "url": "/", "title": title, "detail": ""}
        for id, title in titles.items()
    ]
    labels = {"b": {"real": False}, "c": {"real": True, "known": "export"}}
    result = scored({"findings": findings}, bugs, labels)
    assert result["known_bugs"] == {"sort": True, "chart": False, "export": True}
    assert [each["real"] for each in result["findings"]] == [True, False, True, None]
    assert share_real(result["findings"]) == "2 of 3 (67%)"


@pytest.mark.parametrize("app", read_apps().values(), ids=lambda app: app.name)
def test_each_app_can_be_installed_and_scored(app):
    assert (app.folder / "seed.py").exists()
    assert app.lock.exists() == ("pypi" in app.sources)
    assert changes({}, {}, app.data) == ({}, {})
    for bug in app.known_bugs():
        assert bug["source"].startswith("https://")
        assert not re.search(bug["signal"]["regex"], "")
