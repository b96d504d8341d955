"""Writes a scenario as a test file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from agent_test.codegen.dialects import Dialect
from agent_test.codegen.page_objects import PageObjects, routes_of, words_of
from agent_test.codegen.suite_steps import StepWriter
from agent_test.model.text import printable
from agent_test.suite.records import PlannedScenario, Recording, StageId
from agent_test.suite.writing.project import TESTS


@dataclass(frozen=True)
class RenderedSpec:
    """The text of a test file, and what the manifest keeps of it."""

    text: str
    statements: list[str]  # the one that does each step
    members: set[tuple[str, str]]  # what it uses of page objects, by route and name


def path_of_spec(scenario: PlannedScenario, dialect: Dialect, attempt: int = 1) -> str:
    """Both runners go through files by name, so the stage's number comes first."""
    words = [str(get_args(StageId).index(scenario.stage) + 1), *_words(scenario)]
    words += [str(attempt)] * (attempt > 1)
    if dialect.is_python:
        return f"{TESTS}/test_{'_'.join(words)}.py"
    return f"{TESTS}/{'-'.join(words)}.spec.ts"


def render_spec(
    scenario: PlannedScenario,
    recording: Recording,
    page_objects: PageObjects,
    dialect: Dialect,
    root: Path,
) -> RenderedSpec:
    writer = StepWriter(dialect, page_objects, root)
    body: list[str] = []
    statements, was_assertion = [], False
    for step, route in zip(recording.steps, routes_of(recording), strict=True):
        lines = writer.statements(step, route)
        body += [""] * (was_assertion and not step.assertion) + lines
        statements.append(lines[-1])
        was_assertion = bool(step.assertion)
    notes = [scenario.description] if scenario.description else []
    notes += [f"Traces to {each.kind.replace('_', ' ')}: {each.ref}" for each in scenario.traces_to]
    tags = [scenario.stage, scenario.priority, *["writes"] * recording.writes]
    write = _python if dialect.is_python else _typescript
    text = "\n".join(write(scenario, dialect, writer, notes, tags, body)) + "\n"
    return RenderedSpec(text, statements, writer.members)


def _words(scenario: PlannedScenario) -> list[str]:
    words = " ".join(word for word in words_of(scenario.id, 20) if word.isascii())
    return words[:70].split() or ["scenario"]


def _typescript(
    scenario: PlannedScenario,
    ts: Dialect,
    writer: StepWriter,
    notes: list[str],
    tags: list[str],
    body: list[str],
) -> Iterator[str]:
    pages = list(writer.pages.values())
    for page in sorted(pages, key=lambda each: each.stem):
        yield f'import {{ {page.class_name()} }} from "../pages/{page.module(ts)}";'
    if writer.helpers:
        yield f'import {{ {", ".join(sorted(writer.helpers))} }} from "../support/app";'
    expects = any(line.startswith("await expect(") for line in body)
    yield f'import {{ {"expect, " * expects}test }} from "../support/fixtures";'
    yield ""
    yield from map(ts.comment, notes)
    # Playwright reads a word of a title that starts with @ as a tag.
    title = ts.literal(re.sub(r"@(?=\S)", "@ ", printable(scenario.title or scenario.id)))
    listed = ", ".join(f'"@{tag}"' for tag in tags)
    yield f"test({title}, {{ tag: [{listed}] }}, async ({{ page }}) => {{"
    yield from (f"  const {page.variable(ts)} = new {page.class_name()}(page);" for page in pages)
    yield from (line and f"  {line}" for line in ("", *body))
    yield "});"


def _python(
    scenario: PlannedScenario,
    py: Dialect,
    writer: StepWriter,
    notes: list[str],
    tags: list[str],
    body: list[str],
) -> Iterator[str]:
    pages = list(writer.pages.values())
    yield "import pytest"
    expects = any(line.startswith("expect(") for line in body)
    yield from (f"from playwright.sync_api import Page{', expect' * expects}", "")
    for page in sorted(pages, key=lambda each: each.stem):
        yield f"from pages.{page.module(py)} import {page.class_name()}"
    if writer.helpers:
        yield f"from support.app import {', '.join(sorted(writer.helpers))}"
    yield from ("", "", *map(py.comment, notes))
    yield from (f"@pytest.mark.{tag}" for tag in tags)
    yield f"def test_{'_'.join(_words(scenario))}(page: Page) -> None:"
    yield f"    {py.docstring(printable(scenario.title or scenario.id))}"
    yield from (f"    {page.variable(py)} = {page.class_name()}(page)" for page in pages)
    yield from (line and f"    {line}" for line in ("", *body))
