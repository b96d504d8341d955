"""Builds the virtual environment of a lock file in the user's cache, once.

This runs before anything is installed, on whatever `python3` is. So it keeps to the standard
library, and to syntax that an old Python can read for long enough to hand over to a newer one.
Every command passes through here, so what only the set-up needs is imported there.
"""

import hashlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

BLOCKED = 3  # agent-test's exit code for something that must be fixed on this machine

if sys.version_info < (3, 11):  # noqa: UP036
    import newer_python

    newer_python.restart()
    sys.stderr.write(
        f"agent-test needs Python 3.11 or newer, and this is {sys.version.split()[0]}.\n"
        "No newer one was found. Install one, put it on PATH, and run the command again.\n"
    )
    sys.exit(BLOCKED)

ROOT = Path(__file__).resolve().parent.parent


class SetUpFailed(Exception):
    """Its message names the cause and the fix."""


def prepare(name: str) -> Path:
    """The Python of the environment for `locks/NAME.txt`. Exits if that cannot be built."""
    lock = ROOT / "locks" / f"{name}.txt"
    try:
        folder = _home() / "environments" / f"{name}-{_key(lock)}"
        if not _is_ready(folder):
            _build_in_turn(folder, lock)
    except SetUpFailed as error:
        say(str(error))
        sys.exit(BLOCKED)
    except OSError as error:
        say(f"agent-test could not set up its environment: {error}")
        say("To keep it in another folder, set AGENT_TEST_HOME.")
        sys.exit(BLOCKED)
    except KeyboardInterrupt:
        say("The set-up was interrupted. The next run starts it again.")
        sys.exit(130)
    return _python(folder)


def variables() -> dict[str, str]:
    """Variables under which that Python, and any that it starts, imports this checkout."""
    return {**_without_python_paths(), "PYTHONPATH": str(ROOT / "src")}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _home() -> Path:
    chosen = os.environ.get("AGENT_TEST_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute()
    if sys.platform == "win32":
        cache = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    elif sys.platform == "darwin":
        cache = Path.home() / "Library" / "Caches"
    else:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache.absolute() / "agent-test"


def _key(lock: Path) -> str:
    # An environment links to the Python that made it, so two installations cannot share one.
    made_from = repr((lock.read_bytes().split(), sys.version, sys.base_prefix))
    digest = hashlib.sha256(made_from.encode()).hexdigest()[:12]
    return f"py{sys.version_info.major}.{sys.version_info.minor}-{digest}"


def _python(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _is_ready(folder: Path) -> bool:
    return (folder / "ready").exists() and _python(folder).exists()


def _without_python_paths() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if k not in ("PYTHONHOME", "PYTHONPATH")}


def _build_in_turn(folder: Path, lock: Path) -> None:
    import time

    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f"{folder.name}.lock").open("a") as turn:
        if not _try_lock(turn.fileno()):
            say("Waiting for another agent-test to finish setting up.")
            while not _try_lock(turn.fileno()):
                time.sleep(0.2)
        if not _is_ready(folder):
            say(f"Setting up {folder} (needed once).")
            _build(folder, lock, turn.fileno())
            (folder / "ready").touch()


def _try_lock(descriptor: int) -> bool:
    """The system frees this lock when its holder ends, even by `kill -9`."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _build(folder: Path, lock: Path, turn: int) -> None:
    import shutil
    import subprocess
    from importlib.util import find_spec

    def attempt(*commands: Sequence[str | Path]) -> bool:
        if folder.exists():
            shutil.rmtree(folder)
        return all(
            subprocess.call(
                command,
                cwd=folder.parent,  # away from the modules and settings of the user's project
                env=_without_python_paths(),
                stdin=subprocess.DEVNULL,
                stdout=sys.stderr,
                # An installer that outlives a killed launcher keeps the others waiting.
                pass_fds=() if sys.platform == "win32" else (turn,),
            )
            == 0
            for command in commands
        )

    python = _python(folder)
    uv = shutil.which("uv")
    if uv:
        if attempt(
            [uv, "venv", "--quiet", "--no-project", "--python", sys.executable, folder],
            [uv, "pip", "install", "--quiet", "--python", python, "-r", lock],
        ):
            return
        say("uv failed. Trying pip, which has settings of its own for mirrors and proxies.")
    if not (find_spec("venv") and find_spec("ensurepip")):
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        raise SetUpFailed(
            "This Python cannot make a virtual environment, as venv or ensurepip is missing.\n"
            f"On Debian or Ubuntu, run: sudo apt-get install python{version}-venv\n"
            "Elsewhere, install your system's package for venv, or put uv on PATH."
        )
    pip_install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    if not attempt([sys.executable, "-m", "venv", folder], [python, *pip_install, "-r", lock]):
        raise SetUpFailed(
            f"The packages of {lock} could not be installed; the reason is above.\n"
            "Check that pip can reach your package index, then run the command again."
        )
