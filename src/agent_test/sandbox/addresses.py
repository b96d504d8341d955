"""Where a database is, read from a URL in any framework's spelling. No message shows a password."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from agent_test.model.errors import BadInput

Kind = Literal["sqlite", "postgres", "mysql"]

_KINDS: dict[Kind, str] = {
    "sqlite": r"sqlite|spatialite|^file$",
    "postgres": r"postg|^(pg|pgsql|psql)$",
    "mysql": r"mysql|mariadb|trilogy",
}
_SQLITE_HEADER = b"SQLite format 3\0"
_SQLITE_SPELLINGS = {"config/database.yml": "sqlite3:", "prisma": "file:"}  # by what a project has
_SOCKET_KEYS = ("host", "socket", "unix_socket", "socketPath")
_EXAMPLES = "postgres://USER:PASSWORD@localhost/NAME, mysql://… or sqlite:///PATH"


@dataclass(frozen=True)
class DatabaseAddress:
    """One database, and the account to open it with."""

    kind: Kind
    name: str  # for SQLite, the absolute path
    scheme: str  # as it was written, up to the host or the path
    host: str = ""
    port: int | None = None
    user: str = ""
    password: str = field(default="", repr=False)
    options: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        if self.kind == "sqlite":
            return self.name
        return f"{self.name} on {self.server}{f':{self.port}' if self.port else ''}"

    @property
    def socket(self) -> str | None:
        named = (value for key, value in self.options if key in _SOCKET_KEYS)
        return next((each for each in (self.host, *named) if each.startswith("/")), None)

    @property
    def server(self) -> str:
        """The host that a client reaches, which an option or a variable may name."""
        from_variable = os.environ.get("PGHOST") if self.kind == "postgres" else None
        host = dict(self.options).get("host") or self.host or from_variable or "/"
        return "localhost" if self.socket or host.startswith("/") else host

    @property
    def url(self) -> str:
        """With the password, for the app alone."""
        query = f"?{urlencode(self.options, safe='/:')}" if self.options else ""
        if self.kind == "sqlite":
            return f"{self.scheme}{self.name}{query}"
        account = quote(self.user, safe="") + f":{quote(self.password, safe='')}" * bool(
            self.password
        )
        host = f"[{self.host}]" if ":" in self.host else quote(self.host, safe="")
        port = f":{self.port}" if self.port else ""
        return f"{self.scheme}{account}{'@' * bool(account)}{host}{port}/{quote(self.name)}{query}"

    def spelled_like(self, other: Self) -> Self:
        """This database, for a client that understands the scheme and the options of `other`."""
        ours = [each for each in self.options if each[0] in _SOCKET_KEYS]
        theirs = [each for each in other.options if each[0] not in _SOCKET_KEYS]
        sockets = [each for each in other.options if each[0] in _SOCKET_KEYS] if ours else []
        return replace(self, scheme=other.scheme, options=(*theirs, *(sockets or ours)))


def kind_named(word: str) -> Kind | None:
    """By a URL's scheme, or a driver's name such as `django.db.backends.mysql`."""
    return next((kind for kind, names in _KINDS.items() if re.search(names, word.lower())), None)


def is_sqlite_file(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    except (OSError, ValueError):
        return False


def parse_address(text: str, project: Path, source: str) -> DatabaseAddress:
    """A URL, or the path of an SQLite file. `source` is what gave it. Raises BadInput."""
    text = text.strip()
    found = re.match(r"([a-zA-Z][\w+.-]+):(/{0,3})", text)
    if found is None:
        spellings = (its for mark, its in _SQLITE_SPELLINGS.items() if (project / mark).exists())
        return _sqlite_file(text, next(spellings, "sqlite:///"), (), project, source, [project])
    if (kind := kind_named(found[1])) is None or found[1].lower() == "jdbc":
        raise BadInput(
            f"{source} names a {found[1]} database. Give {_EXAMPLES}, or put your own commands "
            "under `sandbox:` in the config."
        )
    if kind == "sqlite":
        path, _, query = text[found.end() :].partition("?")
        folders = [project, project / "instance", *[Path("/")] * found[0].endswith("/")]
        # Before it had a config file, Prisma started from its schema's folder.
        is_from_schema = found[1] == "file" and not any(project.glob("prisma.config.*"))
        folders.insert(0 if is_from_schema else len(folders), project / "prisma")
        return _sqlite_file(path, found[0], tuple(parse_qsl(query)), project, source, folders)
    try:
        parts = urlsplit(f"db:{text[found.end(1) + 1 :]}")
        port, name = parts.port, unquote(parts.path.removeprefix("/"))
        if parts.fragment or "@" in name or "," in parts.netloc.rpartition("@")[2]:
            raise ValueError
    except ValueError:
        raise BadInput(
            f"{source} cannot be read as a URL with one host. Write any / ? # or @ of the "
            "password as %2F, %3F, %23 or %40."
        ) from None
    # These would outrank the parts that are changed for the copy.
    options = dict(parse_qsl(parts.query))
    name = max(options.pop("dbname", ""), options.pop("database", "")) or name
    user = options.pop("user", "") or unquote(parts.username or "")
    password = options.pop("password", "") or unquote(parts.password or "")
    if not name:
        raise BadInput(f"{source} names no database. End it with /NAME.")
    host = unquote(parts.netloc.rpartition("@")[2]) if "%2" in parts.netloc else ""
    host = re.sub(r":\d+$", "", host) if host.startswith("/") else parts.hostname or ""
    if (named := options.get("port", "")).isdecimal():
        port = int(named)
    return DatabaseAddress(
        kind, name, f"{found[1]}://", host, port, user, password, tuple(options.items())
    )


def _sqlite_file(
    path: str,
    scheme: str,
    options: tuple[tuple[str, str], ...],
    project: Path,
    source: str,
    folders: list[Path],
) -> DatabaseAddress:
    """Frameworks disagree on where a path starts, so it is the first place that has the file."""
    spellings = [re.sub("^~(?=/)", lambda _: str(Path.home()), e) for e in (path, unquote(path))]
    places = (folder / each for folder in folders for each in spellings)
    if (file := next(filter(is_sqlite_file, places), None)) is None:
        shown = "" if "@" in path or "=" in path else f" {path[:200]}"
        raise BadInput(
            f"{source}: there is no SQLite database{shown} in {project}. Give {_EXAMPLES}."
        )
    if not path.startswith("/") and file in (Path("/", each) for each in spellings):
        scheme = scheme.removesuffix("/")  # that one began the path
    return DatabaseAddress("sqlite", str(file.resolve()), scheme, options=options)
