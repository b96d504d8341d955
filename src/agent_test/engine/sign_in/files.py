"""Where `agent-test login` keeps a sign-in: with the user's own files, never in a project."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from agent_test.config.files import writing


def saved_sign_in(url: str, role: str = "") -> Path:
    parts = urlsplit(url)
    host = re.sub(r"[^a-z0-9.-]", "_", parts.hostname or "")
    port = parts.port or (443 if parts.scheme == "https" else 80)
    folder = platformdirs.user_state_path("agent-test", appauthor=False) / "sign-ins"
    return folder / (f"{host}_{port}_{role}.json" if role else f"{host}_{port}.json")


def prepare_sign_in(url: str, role: str = "") -> Path:
    """The path to save to, in a folder that only its owner can open."""
    path = saved_sign_in(url, role)
    with writing(path.parent):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path
