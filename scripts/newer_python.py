"""Starts the running script again in a newer Python. An old Python must be able to read this."""

import os
import signal
import subprocess
import sys
from pathlib import Path

_NAMES = ("python3.14", "python3.13", "python3.12", "python3.11", "python3", "python", "py")
# Homebrew's and python.org's, which a program started from the Dock does not have on its PATH.
_ON_A_MAC = ("/opt/homebrew/bin", "/usr/local/bin")
_PROBE = (
    "import os, sys; "
    "sys.version_info >= (3, 11) and sys.stdout.buffer.write(os.fsencode(sys.executable))"
)


def restart() -> None:
    """Returns only if there is no Python 3.11 or newer."""
    python = _find()
    if not python:
        return
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([python, *sys.argv]))
    os.execv(python, [python, *sys.argv])


def _find() -> str:
    # A relative folder would be one of the user's project.
    folders = [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]
    if sys.platform == "darwin":
        folders += _ON_A_MAC
    suffix = ".exe" if sys.platform == "win32" else ""
    programs = (str(Path(folder, name + suffix)) for name in _NAMES for folder in folders)
    return next(filter(None, map(_real_path_if_new, programs)), "")


def _real_path_if_new(program: str) -> str:
    try:
        said = subprocess.check_output(
            [program, "-I", "-S", "-c", _PROBE],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=30,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(said)
