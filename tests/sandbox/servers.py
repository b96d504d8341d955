"""Real database servers of the tests' own, and the library's database on each."""

import contextlib
import glob
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import psycopg
import pymysql

from agent_test.browser.network.connection import free_port

with patch.dict(os.environ, DATABASE_URL=""):
    from tests.sandbox import library

PASSWORD = "s3cret/of the#db"
_IN_A_URL = "s3cret%2Fof%20the%23db"
_KEYS = {
    "sqlite": "INTEGER PRIMARY KEY AUTOINCREMENT",
    "postgres": "integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
    "mysql": "integer AUTO_INCREMENT PRIMARY KEY",
}
# Neither server runs as root.
_AS = {"user": "nobody", "group": "nogroup"} if sys.platform == "linux" and not os.getuid() else {}


def sql(url, *statements):
    """The rows of the last."""
    with contextlib.closing(library.connect(url)) as connection:
        cursor = connection.cursor()
        for each in statements:
            cursor.execute(each)
        return list(cursor.fetchall()) if cursor.description else []


@dataclass(frozen=True)
class Server:
    """`app` may create databases, and is no superuser."""

    kind: str
    port: int

    def url(self, name, user="app"):
        account = f"app:{_IN_A_URL}" if user == "app" else user
        return f"{self.kind}://{account}@127.0.0.1:{self.port}/{name}"

    def as_root(self, *statements):
        return sql(self.url("postgres" if self.kind == "postgres" else "", "root"), *statements)

    def databases(self):
        listing = "SHOW DATABASES" if self.kind == "mysql" else "SELECT datname FROM pg_database"
        return {name for (name,) in self.as_root(listing)}


@contextlib.contextmanager
def running(kind, data=None):
    """`data` is a folder for the tables, apart from the server's log."""
    server = Server(kind, free_port())
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        data = (data or home) / "data"
        for folder in (home, data.parent) if _AS else ():
            shutil.chown(folder, **_AS)
        setup, serve = (_postgres if kind == "postgres" else _mariadb)(home, data, server.port)
        subprocess.run(setup, check=True, capture_output=True, cwd=home, **_AS)
        with subprocess.Popen(serve, cwd=home, stderr=subprocess.DEVNULL, **_AS) as process:
            try:
                _add_account(server)
                yield server
            finally:
                process.send_signal(3 if kind == "postgres" else 9)


def _postgres(home, data, port):
    programs = Path(shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb")))  # noqa: PTH207
    setup = [programs, "-N", "-U", "root", "-A", "trust", "-E", "UTF8", "-X", home / "log", data]
    return setup, [programs.with_name("postgres"), "-F", "-D", data, "-k", home, "-p", str(port)]


def _mariadb(home, data, port):
    both = ["--no-defaults", f"--datadir={data}", f"--innodb-log-group-home-dir={home}"]
    both += ["--innodb-log-file-size=32M", f"--innodb-data-home-dir={home}"]
    setup = [
        "mariadb-install-db",
        *both,
        "--auth-root-authentication-method=normal",
        "--skip-test-db",
    ]
    serve = [shutil.which("mariadbd") or "/usr/sbin/mariadbd", *both, f"--port={port}"]
    return setup, [*serve, "--bind-address=127.0.0.1", f"--socket={home}/socket"]


def _add_account(server):
    statements = [f"CREATE ROLE app LOGIN CREATEDB PASSWORD '{PASSWORD}'"]
    if server.kind == "mysql":
        grant = "GRANT ALL ON `{}\\_%`.* TO app".format
        statements = [
            f"CREATE USER app IDENTIFIED BY '{PASSWORD}'",
            *map(grant, ("books", "agent")),
        ]
    for _ in range(600):
        with contextlib.suppress(psycopg.OperationalError, pymysql.OperationalError):
            return server.as_root(*statements)
        time.sleep(0.1)
    raise AssertionError(f"{server.kind} did not start")


@dataclass(frozen=True)
class Books:
    """The library's database."""

    kind: str
    url: str
    server: Server | None

    @classmethod
    def create(cls, server, folder):
        kind, name = server.kind if server else "sqlite", f"books_{secrets.token_hex(4)}"
        url = server.url(name) if server else f"sqlite:///{folder / 'books.db'}"
        if server:
            server.as_root(f"CREATE DATABASE {name}" + " OWNER app" * (kind == "postgres"))
        sql(
            url,
            f"CREATE TABLE books (id {_KEYS[kind]}, title varchar(60), "
            "state varchar(9) DEFAULT 'Shelved', views integer DEFAULT 0)",
            "INSERT INTO books (title) VALUES ('Emma'), ('Middlemarch'), ('Walden')",
            "CREATE TABLE readers (name varchar(20), visits integer)",
            "INSERT INTO readers VALUES ('ada', 0)",
            "CREATE TABLE sessions (token varchar(64))",
        )
        return cls(kind, url, server)

    def contents(self, url=None):
        """Read without the product's code."""
        tables = ("books", "readers", "sessions")
        return {each: sorted(sql(url or self.url, f"SELECT * FROM {each}")) for each in tables}

    def copies(self):
        """Of whichever run, on the server and on this machine."""
        folders = Path(os.environ["AGENT_TEST_STATE_DIR"]).glob("sandboxes/*")
        on_server = self.server.databases() if self.server else ()
        return {
            *(each.stem for each in folders),
            *(e for e in on_server if e.startswith("agent_test")),
        }
