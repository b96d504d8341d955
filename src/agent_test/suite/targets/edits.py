"""Writes a config and targets for the user, and leaves what they wrote themselves as it was."""

import glob
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml.comments import CommentedMap

from agent_test.config.config import CONFIG_NAME
from agent_test.config.edits import dumped, editing_yaml, save_edited, text_to_edit
from agent_test.config.files import make_folder, write_text
from agent_test.config.values import plain_key
from agent_test.model.errors import BadInput
from agent_test.suite.targets.legacy import ALIASES
from agent_test.suite.targets.model import NAME, NAME_RULE, Target
from agent_test.suite.targets.project import Project, load_project, read_target, target_files

Changes = Mapping[str, object]  # by key, with a dot between a section and its key

_FIRST_CONFIG = """\
version: 1
env: staging-only # or any, to accept hosts that may be production

# With no llm, the model is Claude if ANTHROPIC_API_KEY is set, and otherwise there is none.
# llm: {provider: claude-cli}

defaults:
  max_heal_attempts: 2
  timeout_ms: 30000
  approval: prompt # or auto, or manual-edit
  max_budget_usd: 5 # for one run of one target; 0 is no limit
  stability: {runs: 3, quarantine: true}
"""


def create_config(path: Path | None, start: Path) -> Path | None:
    """None if there is one already."""
    if path.exists() if path else load_project(start).config.path:
        return None
    path = path or start / CONFIG_NAME
    make_folder(path.parent)
    write_text(path, _FIRST_CONFIG)
    return path


def add_target(project: Project, name: str, changes: Changes, *, private: bool) -> Target:
    if not NAME.fullmatch(name):
        raise BadInput(f"A target's name has {NAME_RULE}.")
    settings = project.settings
    path = settings.root / "targets" / ("private" if private else "public") / f"{name}.target.yaml"
    if path.exists() or any(each.name.lower() == name.lower() for each in project.targets):
        raise BadInput(f"{name} exists already. Change it: agent-test suite config target {name}")
    text = _changed("", {"name": name, **changes})
    if _check(text, project).name != name:
        raise BadInput("Nothing was saved: give the name once, and not with --set.")
    make_folder(path.parent)
    if private and not (path.parent / ".gitignore").exists():
        write_text(path.parent / ".gitignore", "*\n")
    write_text(path, text)
    if project.config.path and path not in target_files(settings):
        folder = glob.escape(path.parent.relative_to(settings.root).as_posix())
        _include(project.config.path, f"{folder}/*.target.yaml")
    return read_target(path, settings)


def change_target(project: Project, target: Target, changes: Changes) -> Target:
    if target.path is None:
        raise BadInput("This target has no file. Make one with: agent-test suite config add")
    text = _changed(text_to_edit(target.path), changes)
    if _check(text, project).name != target.name:
        raise BadInput("Nothing was saved: the name also names its suite's folder. Edit the file.")
    save_edited(target.path, text)
    return read_target(target.path, project.settings)


def parse_setting(text: str) -> tuple[str, object]:
    """`KEY=VALUE`, where the value is a number, true or false, a `[list]`, or else plain text."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not re.fullmatch(r"[\w-]+(\.[\w-]+)?", key):
        raise BadInput("--set takes KEY=VALUE, as in success.min_scenarios=5.")
    if value.startswith("[") and value.endswith("]"):
        return key, [each.strip(" \"'") for each in value[1:-1].split(",") if each.strip()]
    if re.fullmatch(r"0|[1-9][0-9]{0,8}", value):
        return key, int(value)
    return key, {"true": True, "false": False, "": None}.get(value, value)


def _changed(text: str, changes: Changes) -> str:
    yaml = editing_yaml(text)
    data = yaml.load(text) or CommentedMap()
    for place, value in changes.items():
        *sections, key = place.split(".")
        within = data
        for name in sections:
            written = _as_written(name, within)
            if not isinstance(within.get(written), dict):
                short = within.get(written)  # as in `auth: form`
                within[written] = CommentedMap({"strategy": short} if short else {})
            within = within[written]
        within[_as_written(key, within)] = value
    return dumped(yaml, data)


def _as_written(name: str, within: Mapping[Any, Any]) -> Any:
    spellings = {name, *(alias for alias, meant in ALIASES.items() if meant == name)}
    return next((key for key in within if plain_key(key) in map(plain_key, spellings)), name)


def _check(text: str, project: Project) -> Target:
    """Only what would load is saved."""
    with tempfile.TemporaryDirectory() as folder:
        write_text(draft := Path(folder, "draft.yaml"), text)
        try:
            return read_target(draft, project.settings)
        except BadInput as error:
            cause = re.sub(r"^, line \d+: ", "", str(error).removeprefix(str(draft)))
            raise BadInput(f"Nothing was saved: {cause}") from None


def _include(config: Path, pattern: str) -> None:
    yaml = editing_yaml(text := text_to_edit(config))
    data = yaml.load(text)
    if not isinstance(data["targets"], list):
        data["targets"] = [data["targets"]]
    data["targets"].append({"include": pattern})
    save_edited(config, dumped(yaml, data))
