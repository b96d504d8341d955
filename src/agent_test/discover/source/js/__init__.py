"""Routes and imports of JavaScript and TypeScript apps, read from their source."""

from agent_test.core.source_routes import Reading
from agent_test.discover.source.tree import SourceTree


def read(tree: SourceTree) -> Reading:
    if not tree.named("package.json"):
        return Reading()
    # Only now is the parser loaded.
    from agent_test.discover.source.js.frameworks import read_frameworks

    return read_frameworks(tree)
