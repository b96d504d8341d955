"""Writes a small project and reads it."""

import json
from pathlib import Path

from agent_test.model.source_routes import SourceReading, SourceRoute
from agent_test.routes.source import js
from agent_test.routes.source.tree import SourceTree

PAGE = "export default function Page() { return <main /> }"


def manifest(*needs: str, **keys: object) -> str:
    return json.dumps({"dependencies": dict.fromkeys(needs, "*"), **keys})


def read(root: Path, needs: str, files: dict[str, str]) -> SourceReading:
    for name, source in ({"package.json": manifest(*needs.split())} | files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(source, encoding="utf-8")
    return js.read(SourceTree(root))


def listed(reading: SourceReading, kind: str = "page") -> set[str]:
    return {route.path for route in reading.routes if route.kind == kind}


def redirects(reading: SourceReading) -> dict[str, str | None]:
    return {route.path: route.target for route in reading.routes if route.kind == "redirect"}


def at(reading: SourceReading, path: str) -> SourceRoute:
    (route,) = (route for route in reading.routes if route.path == path)
    return route
