"""Routes of Django, Flask and FastAPI apps."""

from agent_test.core.source_routes import Reading
from agent_test.discover.source.python.django import read_django
from agent_test.discover.source.python.imports import Imports
from agent_test.discover.source.python.modules import Modules
from agent_test.discover.source.python.routers import read_routers
from agent_test.discover.source.python.templates import Templates
from agent_test.discover.source.tree import SourceTree


def read(tree: SourceTree) -> Reading:
    modules, templates, reading = Modules(tree), Templates(tree), Reading()
    read_django(modules, templates, reading)
    read_routers(modules, templates, reading)
    for file, line in modules.unreadable.items():
        reading.gaps.append(f"{file}, line {line}: this Python cannot read the line.")
    if reading.routes:
        reading.imports = Imports(modules, templates, reading.routes)
        reading.untraced = templates.untraced
    return reading
