"""The apps of the corpus, as their folders in apps/ describe them. README.md lists the keys."""

import json
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FOLDERS = Path(__file__).resolve().parent / "apps"
FIXED = "-fixed"  # after an app's name: a later version, which should show none of its known bugs


@dataclass(frozen=True)
class App:
    name: str
    version: str
    stack: str
    source: str | list[str]
    start: str
    ready: Sequence[str] = ()
    login: dict[str, str] | None = None
    restricted: dict[str, str] | None = None
    data: dict[str, list[str]] = field(default_factory=dict)
    unavoidable: Sequence[str] = ()
    routes: Sequence[str] = ()  # none: all

    @property
    def folder(self) -> Path:
        return FOLDERS / self.name.removesuffix(FIXED)

    @property
    def is_fixed(self) -> bool:
        return self.name.endswith(FIXED)

    @property
    def sources(self) -> list[str]:
        return [self.source] if isinstance(self.source, str) else self.source

    @property
    def lock(self) -> Path:
        return self.folder / f"lock{FIXED if self.is_fixed else ''}.txt"

    def known_bugs(self) -> list[dict[str, Any]]:
        """Of a fixed version: those that it must no longer show."""
        bugs = json.loads((self.folder / "known-bugs.json").read_bytes())
        return [bug for bug in bugs if not self.is_fixed or bug["fixed"]]

    def patches(self) -> list[dict[str, str]]:
        """A fixed version has none: they are written against the code of the measured one."""
        file = self.folder / "patches.json"
        return json.loads(file.read_bytes()) if file.exists() and not self.is_fixed else []


def read_apps() -> dict[str, App]:
    apps = {}
    for path in sorted(FOLDERS.glob("*/app.toml")):
        name, entry = path.parent.name, tomllib.loads(path.read_text(encoding="utf-8"))
        fixed = entry.pop("fixed", None)
        apps[name] = App(name, **entry)
        if fixed:
            apps[name + FIXED] = App(name + FIXED, **entry | fixed)
    return apps
