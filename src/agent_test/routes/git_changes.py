"""Asks git which files differ from where a branch left a ref."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from agent_test.model.errors import BadInput

_WHOLE_HISTORY = "In a shallow clone, fetch the history first (fetch-depth: 0 on GitHub)."


@dataclass(frozen=True)
class Changes:
    """Changed files, from the folder that was asked about. Those outside it start with `../`."""

    tracked: list[str]
    untracked: list[str]


def changes_since(ref: str, folder: Path) -> Changes:
    """Commits, and what is not committed yet. What the ref has gained since does not count."""
    top = _git(folder, "rev-parse", "--show-toplevel")
    if top is None:
        raise BadInput(f"--diff: git finds no repository at {folder}. Name one with --source.")
    root = Path(top.rstrip("\r\n")).resolve()
    commit = _git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    if commit is None:
        raise BadInput(
            f"--diff: git knows no commit {ref}. Give one branch, tag or commit, such as "
            f"origin/main. {_WHOLE_HISTORY}"
        )
    base = _git(root, "merge-base", commit.strip(), "HEAD")
    if base is None:
        raise BadInput(f"--diff: {ref} and HEAD have no commit in common. {_WHOLE_HISTORY}")

    def listed(*words: str) -> list[str]:
        names = _git(root, *words)
        if names is None:
            raise BadInput(f"--diff: `git {words[0]}` failed in {root}. Run it there to see why.")
        paths = (
            os.path.relpath(root / name, folder.resolve()) for name in names.split("\0") if name
        )
        return [Path(path).as_posix() for path in paths]

    return Changes(
        listed("diff", "--name-only", "--no-renames", "--no-relative", "-z", base.strip(), "--"),
        listed("ls-files", "--others", "--exclude-standard", "-z"),
    )


def _git(folder: Path, *words: str) -> str | None:
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError:
        raise BadInput("--diff needs git, which is not on the PATH. Install it.") from None
    except ValueError:
        return None
    return os.fsdecode(done.stdout) if done.returncode == 0 else None
