"""`--diff REF`: the routes that the changes since a git ref can affect."""

from dataclasses import replace
from pathlib import Path

from agent_test.model.events import Listener, Notice
from agent_test.model.source_routes import SourceReading
from agent_test.model.text import counted
from agent_test.routes.git_changes import changes_since
from agent_test.routes.source.impact import Affected, affected_by
from agent_test.routes.source.reading import read_source
from agent_test.routes.source.tree import SourceTree

# Any other new file that git was not told of, such as a log or a database, must be used to count.
_CODE = (".py", ".js", ".jsx", ".mjs", ".ts", ".tsx", ".vue", ".svelte", ".html", ".css", ".scss")


def affected_routes(ref: str, source: Path, emit: Listener) -> Affected:
    tree = SourceTree(source)
    changes = changes_since(ref, tree.root)
    strays = {file for file in changes.untracked if not (file in tree and file.endswith(_CODE))}
    changed = [*changes.tracked, *changes.untracked]
    reading = read_source(tree)
    affected = affected_by(changed, tree, reading, strays)
    emit(Notice(f"{counted(len(changed) - len(strays), 'file')} changed since {ref}."))
    if affected.everything:
        emit(Notice(f"Every route is selected: {affected.everything}."))
    # Without its functions, which hold on to every syntax tree.
    return replace(affected, reading=SourceReading(reading.routes, reading.gaps))
