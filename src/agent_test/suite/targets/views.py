"""Targets and settings as `suite list` and `suite config` print them."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from agent_test.model.secrets.masking import Masker
from agent_test.model.text import in_columns, printable
from agent_test.suite.targets.model import Target
from agent_test.suite.targets.project import Project


def listing(project: Project) -> str:
    if not project.targets:
        return project.why_no_targets()
    rows = [list(map(str.upper, _row(project.targets[0])))]
    rows += [[printable(cell) for cell in _row(target).values()] for target in project.targets]
    return in_columns(rows)


def as_json(project: Project) -> str:
    rows = [_row(target) | {"private": target.private} for target in project.targets]
    return json.dumps({"targets": rows}, indent=2)


def settings(project: Project) -> str:
    config, llm = project.config, project.settings.llm
    shown = {
        "config": config.path or "none, so the defaults apply",
        "env": config.env,
        "allow_hosts": config.allow_hosts,
        "llm": llm.model_dump() if llm else "none named",
        "defaults": project.settings.defaults.model_dump(),
    }
    return "\n".join([*_lines(shown, project.settings.root), "", listing(project)])


def details(target: Target) -> str:
    shown = target.model_dump()
    return "\n".join(_lines(shown, shown.pop("root")))


def _row(target: Target) -> dict[str, str]:
    app = target.url or target.executable or target.base_url or target.app
    return {
        "name": target.name,
        "adapter": target.adapter,
        "app": _text(app, target.root),
        "auth": target.auth.strategy,
        "file": _text(target.path, target.root),
    }


def _lines(values: Mapping[str, Any], root: Path, indent: str = "") -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            if inner := list(_lines(value, root, indent + "  ")):
                yield from (f"{indent}{key}:", *inner)
        elif value not in (None, "", ()):
            yield f"{indent}{key}: {printable(_text(value, root))}"


def _text(value: object, root: Path) -> str:
    if isinstance(value, Path):
        return (value.relative_to(root) if value.is_relative_to(root) else value).as_posix()
    return Masker().text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
