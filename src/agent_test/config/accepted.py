"""`testagent.accepted.yaml`: the changes that were meant, which `agent-test accept` writes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from agent_test.config.config import Config
from agent_test.config.edits import add_to_list
from agent_test.config.fields import Many, Section, matching, read_with_folder
from agent_test.config.yamlfiles import read_yaml
from agent_test.model.changes import Change

ACCEPTED_NAME = "testagent.accepted.yaml"

_ChangeId = Annotated[str, matching(r"(?i)change-[\da-f]{8}", "an id such as change-3fa9c2d1")]


class _Entry(Section):
    id: _ChangeId
    title: Any = Field(None, description="For people, as are the two below.")
    route: Any = None
    reason: Any = None


def _id_in(data: object, folder: Path) -> str:
    return _Entry.read(data if isinstance(data, Mapping) else {"id": data}, folder).id.lower()


class _File(Section):
    accepted: Many[Annotated[str, read_with_folder(_id_in, _Entry)]] = ()


def accepted_file(config: Config) -> Path:
    return (config.path.parent if config.path else Path.cwd()) / ACCEPTED_NAME


def read_accepted(config: Config) -> frozenset[str]:
    if not (path := accepted_file(config)).exists():
        return frozenset()
    file = read_yaml(path)
    with file.reporting_mistakes():
        return frozenset(_File.read({} if file.data is None else file.data, path.parent).accepted)


def add_accepted(config: Config, changes: Sequence[Change]) -> None:
    entries = [each.model_dump(include={"id", "title", "route"}) for each in changes]
    add_to_list(accepted_file(config), "accepted", entries)
