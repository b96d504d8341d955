"""Asks git about the user's repository."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from agent_test.model.errors import BadInput

WHOLE_HISTORY = "In a shallow clone, fetch the history first (fetch-depth: 0 on GitHub)."


def git(folder: Path, *words: str, variables: Mapping[str, str] | None = None) -> str | None:
    """What it prints. None if it fails."""
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
            env={**os.environ, **(variables or {})},
        )
    except FileNotFoundError:
        raise BadInput("A git ref needs git, which is not on the PATH. Install it.") from None
    except ValueError:
        return None
    return os.fsdecode(done.stdout) if done.returncode == 0 else None


def repository_of(folder: Path) -> Path | None:
    top = git(folder, "rev-parse", "--show-toplevel")
    return None if top is None else Path(top.rstrip("\r\n")).resolve()


def commit_of(ref: str, root: Path) -> str | None:
    commit = git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    return commit and commit.strip()
