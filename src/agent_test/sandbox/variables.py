"""The variables that tell an app its database: which one they name, and how to point them away."""

import contextlib
import io
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Template

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from agent_test.config.textfiles import MEGABYTE, read_text
from agent_test.model.errors import BadInput
from agent_test.sandbox.addresses import DatabaseAddress, kind_named, parse_address

URL_VARIABLE = "DATABASE_URL"
FOLDER_VARIABLE = "AGENT_TEST_SANDBOX"
NAME_VARIABLE = "AGENT_TEST_DATABASE"

# A later one outranks an earlier one.
_FILES = ("prisma/.env", ".env", ".env.development", ".env.local", ".env.development.local")
# Variables that give an address in parts, such as DB_HOST and DB_DATABASE.
_PREFIXES = ("DB_", "DATABASE_", "POSTGRES_", "MYSQL_", "MARIADB_", "PG")
_KIND = ("CONNECTION", "CLIENT", "ENGINE", "TYPE", "DIALECT", "ADAPTER")
_NAME = ("DATABASE", "NAME", "DB", "FILENAME", "FILE", "PATH")
_USER = ("USERNAME", "USER")
_PASSWORD = ("PASSWORD", "PASS")
_PORTS = {"5432": "postgres", "3306": "mysql"}
_OF_TESTS = re.compile(r"TEST|SHADOW|PROD")


def project_variables(project: Path) -> dict[str, str]:
    """As the app would get them: the environment outranks the project's files."""
    files = (project / name for name in _FILES)
    text = "\n".join(read_text(each, max_bytes=MEGABYTE) for each in files if each.is_file())
    in_files = dotenv_values(stream=io.StringIO(text))
    return {name: value for name, value in (in_files | os.environ).items() if value}


def env_file_with(changed: Mapping[str, str], project: Path) -> str:
    """The project's `.env` with the copy in it, for an app to which that file outranks all else."""
    path = project / ".env"
    text = read_text(path, max_bytes=MEGABYTE) if path.is_file() else ""
    entries = parse_stream(io.StringIO(text))
    kept = "".join(each.original.string for each in entries if each.key not in changed)
    quoted = {
        name: f'"{value}"' if "'" in value else f"'{value}'" for name, value in changed.items()
    }
    return "\n".join([kept.rstrip(), *(f"{name}={value}" for name, value in quoted.items()), ""])


def named_database(
    given: str, source: str, project: Path, variables: Mapping[str, str]
) -> DatabaseAddress:
    """`given` is a URL, a path or a variable's name, and may hold `${NAME}`. Raises BadInput."""
    if re.fullmatch(r"[A-Z][A-Z\d_]+", given) and not (project / given).exists():
        given = f"${{{given}}}"
    wanted = re.findall(r"\$\{(\w+)\}", given)
    if missing := [name for name in wanted if name not in variables]:
        raise BadInput(f"{source}: {missing[0]} is not set, in the environment or in .env.")
    text = Template(re.sub(r"\$(?!\{\w+\})", "$$", given)).safe_substitute(variables)
    return parse_address(text, project, source)


def find_database(project: Path, variables: Mapping[str, str]) -> DatabaseAddress | None:
    """Raises BadInput if the variables name one that cannot be read, or several."""
    if URL_VARIABLE in variables:
        return parse_address(variables[URL_VARIABLE], project, URL_VARIABLE)
    urls = {n: a for n, a in _urls_in(project, variables) if not _OF_TESTS.search(n)}
    if len({(each.kind, each.name) for each in urls.values()}) > 1:
        raise BadInput(
            f"{' and '.join(urls)} name different databases. Choose one with --database NAME."
        )
    in_parts = (_from_parts(prefix, project, variables) for prefix in _PREFIXES)
    return next(iter(urls.values()), None) or next(filter(None, in_parts), None)


def variables_for(
    copy: DatabaseAddress, original: DatabaseAddress, project: Path, variables: Mapping[str, str]
) -> dict[str, str]:
    """Each variable that names the original, with the copy in its place."""
    changed = {URL_VARIABLE: copy.url, NAME_VARIABLE: copy.name}
    for name, address in _urls_in(project, variables):
        if (address.kind, address.name) == (original.kind, original.name):
            changed[name] = copy.spelled_like(address).url
    if copy.kind == "sqlite":
        paths = (name for name, value in variables.items() if _is_file(value, project, original))
        changed |= dict.fromkeys(paths, copy.name)
    for prefix in _PREFIXES:
        parts = None
        with contextlib.suppress(BadInput):
            parts = _from_parts(prefix, project, variables)
        if parts and parts.name == original.name:
            named = dict.fromkeys(_keys(prefix, _NAME, variables)[:1], copy.name)
            changed |= named or {f"{prefix}DATABASE": copy.name}
            if copy.user:  # only the account that has made the copy may open it
                changed |= dict.fromkeys(_keys(prefix, _USER, variables), copy.user)
                changed |= dict.fromkeys(_keys(prefix, _PASSWORD, variables), copy.password)
    return changed


def _urls_in(project: Path, variables: Mapping[str, str]) -> Iterator[tuple[str, DatabaseAddress]]:
    for name, value in variables.items():
        if (scheme := re.match(r"[\w+]+(?=:)", value)) and kind_named(scheme[0]):
            with contextlib.suppress(BadInput):
                yield name, parse_address(value, project, name)


def _is_file(value: str, project: Path, database: DatabaseAddress) -> bool:
    is_alike = value.endswith(Path(database.name).name)
    return is_alike and (project / value).resolve() == Path(database.name)


def _keys(prefix: str, endings: tuple[str, ...], variables: Mapping[str, str]) -> list[str]:
    return [prefix + each for each in endings if prefix + each in variables]


def _from_parts(prefix: str, project: Path, variables: Mapping[str, str]) -> DatabaseAddress | None:
    def part(*endings: str) -> str:
        return next((variables[key] for key in _keys(prefix, endings, variables)), "")

    name, port = part(*_NAME), part("PORT")
    kind = kind_named(part(*_KIND) or _PORTS.get(port) or prefix.strip("_"))
    if kind == "sqlite" or (kind is None and (project / name).is_file()):
        # Laravel has a usual place for the file.
        return parse_address(name or "database/database.sqlite", project, f"{prefix}*")
    if not (kind and name):
        return None
    socket = (("socket", path),) if (path := part("SOCKET")) else ()
    number = int(port) if port.isdecimal() else None
    account = part(*_USER), part(*_PASSWORD)
    return DatabaseAddress(kind, name, f"{kind}://", part("HOST"), number, *account, socket)
