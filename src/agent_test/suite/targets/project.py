"""Finds and reads the config and the targets of a project."""

import difflib
import glob
import re
from dataclasses import dataclass
from pathlib import Path

from agent_test.config.config import Config, load_config, read_config
from agent_test.config.suite_settings import SuiteSettings, read_suite_settings
from agent_test.config.yamlfiles import read_yaml
from agent_test.model.errors import BadInput
from agent_test.model.urls import origin_of, parse_start_url
from agent_test.suite.targets.legacy import PRIVATE_TARGETS, TargetInEitherDialect
from agent_test.suite.targets.model import Target

USUAL_PLACES = ("*.target.y*ml", "targets/**/*.target.y*ml", ".targets/**/*.target.y*ml")


@dataclass(frozen=True)
class Project:
    """A config, and the targets that it names."""

    config: Config
    settings: SuiteSettings
    targets: tuple[Target, ...]

    def target(self, word: str) -> Target:
        """`word` is a target's name, the path of its file, or the URL of an app with no file."""
        by_name = {target.name.lower(): target for target in self.targets}
        if word.lower() in by_name:
            return by_name[word.lower()]
        if word.lower().endswith((".yaml", ".yml")) and "://" not in word:
            return read_target(Path(word).expanduser(), self.settings)
        if re.search(r"://|:\d+(/|$)|^localhost(/|$)", word):
            url = parse_start_url(word)
            name = re.sub(r"[^a-z0-9]+", "-", origin_of(url).partition("://")[2]).strip("-")
            return Target(name=name[:64], url=url).in_project(self.settings)
        if close := difflib.get_close_matches(word[:64].lower(), by_name, n=1):
            hint = f'Did you mean "{by_name[close[0]].name}"?'
        elif self.targets:
            hint = f"The targets are {', '.join(target.name for target in self.targets)}."
        else:
            hint = self.why_no_targets()
        raise BadInput(f'There is no target named "{word:.64}". {hint}')

    def why_no_targets(self) -> str:
        wanted = " or ".join(self.settings.includes) or "*.target.yaml, there or under targets/"
        return (
            f"No file in {self.settings.root} matches {wanted}. "
            "Add a target with: agent-test suite config add NAME --url URL"
        )


def load_project(start: Path, config_file: Path | None = None) -> Project:
    """Hosts are not checked here: one that is refused must not keep the others from running."""
    config = read_config(config_file.expanduser().absolute()) if config_file else load_config(start)
    settings = read_suite_settings(config.path, start)
    found: dict[str, Target] = {}
    for path in target_files(settings):
        target = read_target(path, settings)
        other = found.setdefault(target.name.lower(), target)
        if other is not target:
            raise BadInput(f'{other.path} and {path} are both named "{target.name}". Rename one.')
    return Project(config, settings, tuple(found.values()))


def read_target(path: Path, settings: SuiteSettings) -> Target:
    file, root = read_yaml(path), settings.root
    with file.reporting_mistakes():
        target = TargetInEitherDialect.read({} if file.data is None else file.data, root).upgraded()
    folder = path.resolve().parent
    is_private = folder.is_relative_to(root) and "private" in folder.relative_to(root).parts
    return target.in_project(settings).with_defaults(path=path.absolute(), private=is_private)


def target_files(settings: SuiteSettings) -> list[Path]:
    files: dict[Path, Path] = {}
    for pattern in (*(settings.includes or USUAL_PLACES), PRIVATE_TARGETS):
        # Unlike Path.glob, this takes absolute patterns and skips editors' hidden copies.
        for name in sorted(glob.glob(pattern, root_dir=settings.root, recursive=True)):  # noqa: PTH207
            if (path := settings.root / name).is_file():
                files.setdefault(path.resolve(), path)
    return list(files.values())
