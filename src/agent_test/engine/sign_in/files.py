"""The files that hold saved sign-ins. Only their owner can read them."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from agent_test.config.files import writing
from agent_test.config.output_folder import make_ignored_folder
from agent_test.model.events import Listener, Notice


def saved_sign_in(url: str, role: str = "") -> Path:
    """Where `agent-test login` saves: among the user's own files, never in a project."""
    parts = urlsplit(url)
    host = re.sub(r"[^a-z0-9.-]", "_", parts.hostname or "")
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return _own_folder() / (f"{host}_{port}_{role}.json" if role else f"{host}_{port}.json")


def make_folder_for(path: Path, emit: Listener) -> None:
    """Makes the folder of a sign-in file, out of git's sight where that is ours to decide."""
    folder = path.parent
    if folder == _own_folder():
        with writing(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    elif folder.name == ".auth" or not folder.exists():
        make_ignored_folder(folder)
    elif not path.exists():
        emit(Notice(f"{path} will hold a sign-in. Keep it out of version control."))


def save_sign_in(storage_json: str, path: Path, emit: Listener) -> None:
    make_folder_for(path, emit)
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    with writing(path):
        try:
            draft.touch(mode=0o600)
            draft.write_text(storage_json, encoding="utf-8")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)  # it holds the sign-in


def _own_folder() -> Path:
    return platformdirs.user_state_path("agent-test", appauthor=False) / "sign-ins"
