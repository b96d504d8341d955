"""`--diff REF`: the routes that the changes since a git ref can affect."""

import os
from dataclasses import replace
from pathlib import Path

from agent_test.config.git import WHOLE_HISTORY, commit_of, git, repository_of
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.source_routes import SourceReading
from agent_test.model.text import counted
from agent_test.routes.source.impact import Affected, affected_by
from agent_test.routes.source.reading import read_source
from agent_test.routes.source.tree import SourceTree

# Any other new file that git was not told of, such as a log or a database, must be used to count.
_CODE = (".py", ".js", ".jsx", ".mjs", ".ts", ".tsx", ".vue", ".svelte", ".html", ".css", ".scss")


def affected_routes(ref: str, source: Path, emit: Listener) -> Affected:
    tree = SourceTree(source)
    tracked, untracked = _changes_since(ref, tree.root)
    strays = {file for file in untracked if not (file in tree and file.endswith(_CODE))}
    changed = [*tracked, *untracked]
    reading = read_source(tree)
    affected = affected_by(changed, tree, reading, strays)
    emit(Notice(f"{counted(len(changed) - len(strays), 'file')} changed since {ref}."))
    if affected.everything:
        emit(Notice(f"Every route is selected: {affected.everything}."))
    # Without its functions, which hold on to every syntax tree.
    return replace(affected, reading=SourceReading(reading.routes, reading.gaps))


def _changes_since(ref: str, folder: Path) -> tuple[list[str], list[str]]:
    """The tracked and the untracked files that differ from where the branch left the ref.

    Their paths are relative to `folder`, so those outside it start with `../`.
    """
    if (root := repository_of(folder)) is None:
        raise BadInput(f"--diff: git finds no repository at {folder}. Name one with --source.")
    if (commit := commit_of(ref, root)) is None:
        raise BadInput(
            f"--diff: git knows no commit {ref}. Give one branch, tag or commit, such as "
            f"origin/main. {WHOLE_HISTORY}"
        )
    base = git(root, "merge-base", commit, "HEAD")
    if base is None:
        raise BadInput(f"--diff: {ref} and HEAD have no commit in common. {WHOLE_HISTORY}")

    def listed(*words: str) -> list[str]:
        names = git(root, *words)
        if names is None:
            raise BadInput(f"--diff: `git {words[0]}` failed in {root}. Run it there to see why.")
        paths = (
            os.path.relpath(root / name, folder.resolve()) for name in names.split("\0") if name
        )
        return [Path(path).as_posix() for path in paths]

    return (
        listed("diff", "--name-only", "--no-renames", "--no-relative", "-z", base.strip(), "--"),
        listed("ls-files", "--others", "--exclude-standard", "-z"),
    )
