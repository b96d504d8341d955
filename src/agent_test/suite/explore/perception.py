"""perception.json: what exploring saw, in aidlc-testagent's keys, and the journeys that it took."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from agent_test.config.files import now, write_json
from agent_test.config.textfiles import read_text
from agent_test.model.errors import BadInput
from agent_test.model.page import Control, Snapshot
from agent_test.model.record import CamelRecord, first_error
from agent_test.model.steps import Locator
from agent_test.suite.records import Recording, StageId

PERCEPTION = "perception.json"
_MAX_ELEMENTS = 120
_LONGEST_TREE = 20_000
_MAX_ROWS = 12


class PerceivedElement(CamelRecord):
    """A control of a page in perception.json."""

    role: str
    name: str | None = None
    selector: str | None = None
    attributes: dict[str, str] | None = None


class PerceivedPage(CamelRecord):
    """A page in perception.json."""

    target: str
    kind: Literal["ui", "schema"] = "ui"
    captured_at: str = ""
    url: str | None = None
    title: str | None = None
    accessibility_tree: str | None = None
    dom_summary: str | None = None
    elements: list[PerceivedElement] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)


class Journey(CamelRecord):
    """Steps that ran twice from a fresh start, and the assertions that held."""

    title: str
    route: str
    stage: StageId
    recording: Recording


class Perception(PerceivedPage):
    """The content of perception.json. It has the keys of the first page at its top level."""

    endpoints: list[dict[str, Any]] = Field(default_factory=list)
    steps: list[PerceivedPage] = Field(default_factory=list)
    journeys: list[Journey] = Field(default_factory=list)
    gaps: list[str] = Field(default_factory=list, description="What no journey covers, and why.")
    notices: list[Locator] = Field(default_factory=list, description="Answers to cookie notices.")


def perceived_page(target: str, page: Snapshot, tree: str) -> PerceivedPage:
    own_first = sorted(page.controls, key=lambda each: (bool(each.row), bool(each.shared)))
    return PerceivedPage(
        target=target,
        captured_at=now(),
        url=page.url,
        title=page.info.title,
        accessibility_tree=with_few_rows(tree)[:_LONGEST_TREE],
        dom_summary=page.text,
        elements=[_element(each) for each in own_first[:_MAX_ELEMENTS]],
    )


def with_entries(perception: Perception, more: Mapping[str, list[Any]]) -> Perception:
    """`more` holds further entries for its lists, under the keys of the file."""
    data = perception.model_dump(exclude_none=True)
    data |= {key: [*data.get(key, []), *entries] for key, entries in more.items() if entries}
    data["steps"] = [{"target": perception.target, **each} for each in data["steps"]]
    return Perception.model_validate(data | {"capturedAt": now()})


def with_few_rows(tree: str) -> str:
    """Long tables are cut short, or they would crowd out the filters and buttons after them."""
    kept: list[str] = []
    rows, row_depth = 0, -1
    for line in tree.splitlines():
        depth = len(line) - len(line.lstrip())
        if depth <= row_depth or row_depth < 0:
            is_row = re.match(r" *- '?row\b", line) is not None
            rows, row_depth = (rows + 1, depth) if is_row else (0, -1)
            if rows == _MAX_ROWS + 1:
                kept.append(f"{' ' * depth}- text: (more rows are left out)")
        if rows <= _MAX_ROWS:
            kept.append(line)
    return "\n".join(kept)


def write_perception(folder: Path, perception: Perception) -> None:
    write_json(folder / PERCEPTION, perception.model_dump(mode="json", exclude_none=True))


def read_perception(folder: Path, target: str) -> Perception:
    path, fix = folder / PERCEPTION, f"Make one with `agent-test suite explore {target}`."
    if not path.is_file():
        raise BadInput(f"--reuse-perception: there is no {path}. {fix}")
    try:
        perception = Perception.model_validate_json(read_text(path))
    except ValidationError as error:
        raise BadInput(f"{path} is not a perception: {first_error(error)}. {fix}") from None
    if perception.target != target:
        raise BadInput(f'{path} is of the target "{perception.target}". {fix}')
    return perception


def _element(control: Control) -> PerceivedElement:
    attributes = {"type": control.entry and control.entry.type, "href": control.href}
    return PerceivedElement(
        role=control.role,
        name=control.name or None,
        selector=control.css,
        attributes={name: value for name, value in attributes.items() if value} or None,
    )
