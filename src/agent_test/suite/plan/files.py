"""plan.md and plan.json, kept in step. The first is for people, and their edits to it win."""

import contextlib
import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from agent_test.config.files import unused_name, write_json, write_text
from agent_test.config.textfiles import read_text
from agent_test.model.errors import BadInput
from agent_test.model.record import first_error
from agent_test.suite.plan.markdown import apply_edits, render_plan
from agent_test.suite.plan.rules import sorted_by_stage
from agent_test.suite.records import SuitePlan

PLAN = "plan.md"


def earlier_plan(folder: Path, target: str) -> SuitePlan | None:
    there = [each for each in _pair(folder / PLAN) if each.exists()]
    return read_plan(there[0], target) if there else None


def read_plan(path: Path, target: str) -> SuitePlan:
    """`path` names either file of the pair. The other may be missing."""
    if not path.is_file():
        raise BadInput(f"There is no plan {path}. Make one with `agent-test suite plan {target}`.")
    markdown, data = _pair(path)
    plan = _read_json(data) if data.exists() else SuitePlan(target=target)
    if markdown.exists() and _digest(text := read_text(markdown)) != plan.markdown_digest:
        plan = apply_edits(plan, text, markdown) if plan.target == target else plan
    if plan.target != target:
        raise BadInput(f'{path} is a plan for "{plan.target}", not for "{target}".')
    return sorted_by_stage(plan)


def write_plan(folder: Path, plan: SuitePlan, notes: Mapping[str, str] = {}) -> Path | None:
    """If lines that a person wrote have no place in the new plan.md, returns a copy of the old."""
    markdown, data = _pair(folder / PLAN)
    plan = sorted_by_stage(plan)
    text = render_plan(plan, notes)
    copy = None
    if markdown.exists() and not _words(old := read_text(markdown)) <= _words(text):
        known = ""
        with contextlib.suppress(BadInput):
            known = _read_json(data).markdown_digest
        if _digest(old) != known:
            write_text(copy := unused_name(folder, "plan.before-", ".md"), old)
    plan.markdown_digest = _digest(text)
    write_json(data, plan.model_dump(mode="json", exclude_none=True))
    write_text(markdown, text)
    return copy


def _pair(path: Path) -> tuple[Path, Path]:
    if path.suffix.lower() == ".json":
        return path.with_suffix(".md"), path
    return path, path.with_suffix(".json")


def _read_json(path: Path) -> SuitePlan:
    fix = "Correct it, or delete it and plan.md to plan afresh."
    try:
        plan = SuitePlan.model_validate_json(read_text(path))
    except ValidationError as error:
        raise BadInput(f"{path} is not a plan: {first_error(error)}. {fix}") from None
    ids = [each.id for each in plan.scenarios]
    for scenario in plan.scenarios:
        recording = scenario.recording
        if not re.fullmatch(r"\w[\w-]{0,99}", scenario.id) or ids.count(scenario.id) > 1:
            raise BadInput(
                f'{path}: the id "{scenario.id:.100}" must be letters, digits and hyphens, and be '
                f"used once. {fix}"
            )
        size = len(recording.steps) if recording else 0
        if recording and (
            len(recording.routes) != size or len(recording.sightings) not in (0, size)
        ):
            raise BadInput(f'{path}: the lists of "{scenario.id}" differ in length. {fix}')
    return plan


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _words(text: str) -> set[str]:
    lines = (each for each in text.splitlines() if not each.startswith(("- Note: ", "## ")))
    return set(re.findall(r"[^\W\d_]+", " ".join(lines).casefold()))
