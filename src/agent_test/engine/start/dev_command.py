"""Reads from a project's files how its app is started, and on which port. It runs nothing."""

import contextlib
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agent_test.config.textfiles import MEGABYTE, read_text
from agent_test.model.errors import BadInput

_SCRIPTS = ("dev", "start:dev", "develop", "serve", "start")
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_FRONT_ENDS = ("frontend", "web", "client", "app", "ui", "apps/web")
_USUAL_PORTS = {
    r"next|nuxt|nuxi|react-scripts|remix|docusaurus": 3000,
    r"vite|react-router": 5173,
    r"ng|ember": 4200,
    r"astro": 4321,
    r"vue-cli-service|webpack(-dev-server)?": 8080,
    r"gatsby": 8000,
    r"parcel": 1234,
}
_PORT_FLAG = re.compile(r"(?:\s(?:--port|-p)[= ]\s*|\bPORT=)(\d{2,5})\b")
_PYTHON_APPS = (  # what the file holds, the module and arguments that serve it, and the port
    (r"^\s*(?:import|from) streamlit\b()", "streamlit run {file} --server.headless true", 8501),
    (r"^(\w+)\s*(?::\s*\w+\s*)?=\s*FastAPI\(", "uvicorn {module}:{name}", 8000),
    (r"\bFlask\(()", "flask --app {module} run", 5000),
)
_PYTHON_FILES = ("streamlit_app.py", "app.py", "main.py", "app/main.py", "app/__init__.py")


@dataclass(frozen=True)
class DevCommand:
    """The command that a project's files suggest for its dev server, and its usual port."""

    command: str  # made of our own words alone, never of the project's text
    port: int | None

    @property
    def url(self) -> str | None:
        return f"http://localhost:{self.port}/" if self.port else None


def find_dev_command(project: Path) -> DevCommand | None:
    return next(_candidates(project), None)


def _candidates(project: Path) -> Iterator[DevCommand]:
    # These serve the pages themselves; their package.json only builds assets.
    if (project / "manage.py").is_file():
        yield DevCommand(f"{_python(project)} manage.py runserver", 8000)
    if (project / "bin/rails").is_file():
        yield DevCommand("bin/dev" if (project / "bin/dev").is_file() else "bin/rails server", 3000)
    if (project / "artisan").is_file():
        yield DevCommand("php artisan serve", 8000)
    yield from _of_package(project, "")
    for file in _PYTHON_FILES:
        module = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        for mark, command, port in _PYTHON_APPS:
            if found := re.search(mark, _text(project / file), re.MULTILINE | re.ASCII):
                words = command.format(file=file, module=module, name=found[1])
                yield DevCommand(f"{_python(project)} -m {words}", port)
    for folder in _FRONT_ENDS:
        yield from _of_package(project, folder)


def _of_package(project: Path, folder: str) -> Iterator[DevCommand]:
    home = project / folder
    scripts = {}
    with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
        scripts = dict(json.loads(_text(home / "package.json"))["scripts"])
    if name := next((name for name in _SCRIPTS if isinstance(scripts.get(name), str)), None):
        above = [home.resolve(), *home.resolve().parents][:4]
        tools = (tool for at in above for lock, tool in _LOCKS.items() if (at / lock).is_file())
        command = f"{next(tools, 'npm')} run {name}"
        port = _port_of(scripts[name], home)
        yield DevCommand(f"cd {folder} && {command}" if folder else command, port)


def _port_of(script: str, home: Path) -> int | None:
    stated = _PORT_FLAG.search(script)
    for config in sorted(home.glob("*.config.*")):
        if config.name.startswith(("vite.", "nuxt.", "astro.", "webpack.", "vue.")):
            server = r"\b(?:server|devServer)\s*:\s*\{[^}]*?\bport\s*:\s*(\d{2,5})\b"
            stated = stated or re.search(server, _text(config))
    if stated and int(stated[1]) < 2**16:
        return int(stated[1])
    usual = (port for tool, port in _USUAL_PORTS.items() if re.search(rf"\b({tool})\b", script))
    return next(usual, None)


def _python(project: Path) -> str:
    inside = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    for venv in (".venv", "venv"):
        if (project / venv / inside).exists():
            return str(Path(venv, inside))
    for lock, tool in (("uv.lock", "uv"), ("poetry.lock", "poetry")):
        if (project / lock).is_file():
            return f"{tool} run python"
    return "python" if sys.platform == "win32" else "python3"


def _text(path: Path) -> str:
    with contextlib.suppress(BadInput, OSError):
        return read_text(path, max_bytes=MEGABYTE) if path.is_file() else ""
    return ""
