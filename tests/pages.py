"""Snapshots built by hand, for tests that need no browser."""

from typing import Any

from agent_test.model.page import Control, Row, Snapshot

ORIGIN = "http://localhost:3000"


def control(name: str, role: str = "button", **more: Any) -> Control:
    usual = {"ref": 1, "gesture": "click", "shape": role, "css": f"#{name}"}
    return Control(role=role, name=name, **{**usual, **more})


def link(path: str, **more: Any) -> Control:
    return control(path, "link", href=ORIGIN + path, **more)


def row(label: str, *traits: str, size: int = 20, tabular: bool = True) -> Row:
    return Row("list", 0, size, label, tabular, traits)


def snapshot(path: str = "/", *controls: Control, **more: Any) -> Snapshot:
    return Snapshot(url=ORIGIN + path, controls=list(controls), **{"document": "one", **more})
