"""Routes and imports of JavaScript and TypeScript apps, read from their source."""

from agent_test.model.source_routes import SourceReading
from agent_test.routes.source.tree import SourceTree


def read(tree: SourceTree) -> SourceReading:
    if not tree.named("package.json"):
        return SourceReading()
    # Only now is the parser loaded.
    from agent_test.routes.source.js.frameworks import read_frameworks

    return read_frameworks(tree)
