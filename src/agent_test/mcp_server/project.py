"""The project that the server works in: its output folders, and the paths that tools may name."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from agent_test.config.config import Config
from agent_test.config.output_folder import API_FOLDER, ROLES, OutputFolder
from agent_test.model.errors import BadInput
from agent_test.model.text import quoted
from agent_test.scenarios.reader.files import find_scenarios


def enter(given: Path | None) -> None:
    """Makes the project the current folder, as it is for every other command."""
    folder = (given or Path()).expanduser().resolve()
    if not folder.is_dir():
        raise BadInput(f"--project: {folder} is not a folder. Give the app's folder.")
    if not given and folder in (Path(folder.anchor), Path.home().resolve()):
        raise BadInput(
            f"The client has started agent-test in {folder}, which is no project. Name the app's "
            "folder with --project DIR."
        )
    os.chdir(folder)


def inside(given: str | Path, argument: str, suffixes: Collection[str] = ()) -> Path:
    """The real path, if that is in the project. A file must have one of the `suffixes`."""
    root, shown = Path.cwd().resolve(), quoted(str(given)[:200])
    try:
        path = (root / given).resolve()
        if not path.is_relative_to(root):
            raise BadInput(f"{argument}: {shown} leads out of the project. Keep it in {root}.")
        is_file = path.is_file()
    except (OSError, ValueError, RuntimeError):
        raise BadInput(f"{argument}: {shown} is not a path. Give one in {root}.") from None
    if suffixes and is_file and path.suffix.lower() not in suffixes:
        raise BadInput(f"{argument}: {shown} must end in {' or '.join(suffixes)}.")
    return path


def existing(given: str | Path, argument: str, suffixes: Collection[str]) -> Path:
    if not (path := inside(given, argument, suffixes)).exists():
        raise BadInput(f"{argument}: {path} does not exist. Paths start at the project's folder.")
    return path


def scenario_files(paths: Sequence[str]) -> list[str]:
    """Absolute, so that none can be taken for a URL or for an argument such as STORY=."""
    suffixes = (".yaml", ".yml")
    named = [str(existing(each, "paths", suffixes)) for each in paths]
    return [str(inside(each, "paths", suffixes)) for each in find_scenarios(named, Path())]


def checked_routes(routes: Sequence[str]) -> list[str]:
    for route in routes:
        if not re.fullmatch(r"/(?![/\\])[^\x00-\x1f]*", route):
            raise BadInput(f"routes: {quoted(route[:200])} is no path, such as /orders.")
    return list(routes)


def checked_ref(given: str) -> str:
    """A git ref, or the folder of a recorded run."""
    if not re.fullmatch(r"[\w./@][\w./@{}~^+-]*", given):
        raise BadInput(
            f"against: {quoted(given[:200])} is no URL with http:// or https://, no git ref such "
            "as origin/main, and no folder in the project."
        )
    inside(given, "against")
    return given


def run_folder(role: str, config: Config) -> OutputFolder:
    if config.roles and role not in config.roles:
        raise BadInput(f"role: give one of the config's roles: {', '.join(config.roles)}.")
    if role and not config.roles:
        raise BadInput("role: the config has no roles. Leave it out.")
    return OutputFolder(inside(Path(ROLES, role) if role else Path(), "role"))


def output_folders() -> list[OutputFolder]:
    """All in which a tool may have left findings."""
    roots = (Path(), Path(API_FOLDER), *sorted(Path(ROLES).glob("[!_]*")))
    return [OutputFolder(root) for root in roots if root.is_dir()]
