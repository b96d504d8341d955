"""Routes of Django, Flask and FastAPI apps."""

from agent_test.model.source_routes import SourceReading
from agent_test.routes.source.python.django import read_django
from agent_test.routes.source.python.imports import Imports
from agent_test.routes.source.python.modules import Modules
from agent_test.routes.source.python.routers import read_routers
from agent_test.routes.source.python.templates import Templates
from agent_test.routes.source.tree import SourceTree


def read(tree: SourceTree) -> SourceReading:
    modules, templates, reading = Modules(tree), Templates(tree), SourceReading()
    read_django(modules, templates, reading)
    read_routers(modules, templates, reading)
    for file, line in modules.unreadable.items():
        reading.gaps.append(f"{file}, line {line}: this Python cannot read the line.")
    if reading.routes:
        reading.imports = Imports(modules, templates, reading.routes)
        reading.untraced = templates.untraced
    return reading
