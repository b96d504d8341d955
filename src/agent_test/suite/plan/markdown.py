"""The text of plan.md, and what a person's edits to it mean."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from agent_test.model.errors import BadInput
from agent_test.model.text import markdown, printable, unescape_markdown
from agent_test.suite.plan.legacy import in_our_layout
from agent_test.suite.plan.rules import STAGES, id_for
from agent_test.suite.plan.sentences import normalized, sentence_for, steps_of
from agent_test.suite.records import PlannedScenario, Recording, RequirementLink, StageId, SuitePlan

_EDITING_HINT = (
    "<!-- Your edits count. Delete, rename, move or add a scenario; delete, change or add a step, "
    "in the words of the others. -->"
)
_OUT_OF_SCOPE = "Out of scope / not covered"
_TITLE = re.compile(r"#\s+test plan\s*[—–:-]+\s*(.+)", re.IGNORECASE)
_HEADING = re.compile(r"(##|###)\s+(.*?)(?:\s+#+)?")
_FIELD = re.compile(r"[-*+]\s+\**(id|priority|layer|traces to|depends on|note)\**:\**\s*(.*)", re.I)
_ITEM = re.compile(r"(?:\d+[.)]|[-*+])\s+(.*)")


@dataclass
class _Entry:
    title: str
    stage: StageId
    line: int
    fields: dict[str, str] = field(default_factory=dict)
    text: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)


def render_plan(plan: SuitePlan, notes: Mapping[str, str]) -> str:
    """`notes` are by the scenario's id."""
    blocks = [
        f"# Test plan — {markdown(plan.target)}",
        _EDITING_HINT,
        "## Summary",
        markdown(plan.summary),
    ]
    for stage in plan.stages:
        blocks.append(f"## {STAGES[stage.id]}")
        for scenario in (each for each in plan.scenarios if each.stage == stage.id):
            blocks += _blocks_of(scenario, notes.get(scenario.id, ""))
    blocks += [f"## {_OUT_OF_SCOPE}", "\n".join(f"- {markdown(e)}" for e in plan.out_of_scope)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _blocks_of(scenario: PlannedScenario, note: str) -> Iterator[str]:
    fields = {
        "Id": scenario.id,
        "Priority": scenario.priority,
        "Traces to": _traces(scenario),
        "Depends on": ", ".join(scenario.depends_on),
        "Note": note,
    }
    yield f"### {markdown(scenario.title)}"
    yield markdown(scenario.description)
    yield "\n".join(f"- {name}: {markdown(value)}" for name, value in fields.items() if value)
    yield "\n".join(f"{number}. {markdown(step)}" for number, step in enumerate(scenario.steps, 1))


def _traces(scenario: PlannedScenario) -> str:
    return printable("; ".join(f"{each.kind} {each.ref}" for each in scenario.traces_to))


def apply_edits(plan: SuitePlan, text: str, path: Path) -> SuitePlan:
    """The plan as `text` has it. A scenario keeps its recording while its actions are the same."""
    text = re.sub(r"(?<!\\)<!--.*?-->", lambda found: "\n" * found[0].count("\n"), text, flags=re.S)
    title = next(filter(None, (_TITLE.match(each.strip()) for each in text.splitlines())), None)
    if title is None:
        raise BadInput(f'{path} is not a plan: it has no line "# Test plan — {plan.target}".')
    entries, sections = _parse(text, path)
    left = {each.id: each for each in plan.scenarios}
    named = {each.fields.get("id") for each in entries}
    scenarios: list[PlannedScenario] = []
    for entry in entries:
        titled = (e.id for e in left.values() if e.title == entry.title and e.id not in named)
        old = left.pop(entry.fields.get("id") or next(titled, ""), None)
        taken = [each.id for each in (*plan.scenarios, *scenarios)]
        new = PlannedScenario(id=id_for(entry.title, taken), title=entry.title)
        scenarios.append(_edited_scenario(entry, old or new, plan, path))
    ids = {each.id for each in scenarios}
    for scenario in scenarios:
        scenario.depends_on = [each for each in scenario.depends_on if each in ids]
    changes = {
        "target": unescape_markdown(title[1]).strip("` "),
        "summary": " ".join(sections["summary"]),
        "scenarios": scenarios,
        "out_of_scope": [re.sub(r"^[-*+]\s+", "", each) for each in sections["rest"]],
        "declined": [each for each in (*plan.declined, *left) if each not in ids],
    }
    return plan.model_copy(update=changes)


def _parse(text: str, path: Path) -> tuple[list[_Entry], dict[str, list[str]]]:
    entries: list[_Entry] = []
    sections: dict[str, list[str]] = {"summary": [], "rest": []}
    stage: StageId | None = None
    section, entry, in_step = "", None, False
    for number, line in in_our_layout([printable(each) for each in text.splitlines()]):
        heading, item = _HEADING.fullmatch(line), _ITEM.fullmatch(line)
        named = _FIELD.fullmatch(line)
        if heading and heading[1] == "##":
            said, entry = heading[2].lower(), None
            section = "summary" if "summary" in said else "rest" if "of scope" in said else ""
            stage = next((e for e in STAGES if e in said.replace("-", "").replace(" ", "")), None)
        elif heading and section != "rest":  # moved there, a scenario is not wanted
            if stage is None:
                raise BadInput(
                    f"{path}, line {number}: this scenario is under no stage. Put it below one of "
                    f"{', '.join(f'## {each}' for each in STAGES.values())}."
                )
            entries.append(entry := _Entry(unescape_markdown(heading[2]), stage, number))
        elif named and stage and (entry is None or named[1].lower() in entry.fields):
            raise BadInput(
                f'{path}, line {number}: this scenario has no "### Title" line above it. Add one, '
                "or delete all of its lines."
            )
        elif entry and named:
            entry.fields[named[1].lower()] = unescape_markdown(named[2]).strip("` ")
        elif entry and item:
            entry.steps.append(unescape_markdown(item[1]))
        elif entry and line and in_step:  # a formatter has wrapped it
            entry.steps[-1] += f" {unescape_markdown(line)}"
        elif line and (entry or section):
            (entry.text if entry else sections[section]).append(unescape_markdown(line))
        in_step = bool(entry and entry.steps and line and (item or in_step))
    return entries, sections


def _edited_scenario(
    entry: _Entry, old: PlannedScenario, plan: SuitePlan, path: Path
) -> PlannedScenario:
    fields = entry.fields
    changes: dict[str, object] = {
        "title": entry.title,
        "stage": entry.stage,
        "description": " ".join(entry.text),
        "priority": fields.get("priority", old.priority).lower(),
        "depends_on": re.findall(r"[\w-]+", fields.get("depends on", "")),
    }
    try:
        if (traces := fields.get("traces to", "")) != _traces(old):
            pairs = (each.strip().partition(" ") for each in traces.split(";") if each.strip())
            changes["traces_to"] = [
                RequirementLink.model_validate(
                    {"kind": kind.lower().rstrip(":"), "ref": ref.strip()}
                )
                for kind, _, ref in pairs
            ]
        scenario = PlannedScenario.model_validate(dict(old) | changes)
    except ValidationError as error:
        fault = error.errors()[0]
        what = "a trace's first word" if fault["loc"] == ("kind",) else "the priority"
        choices = fault["msg"].removeprefix("Input ")
        raise BadInput(f"{path}, line {entry.line}: in this scenario, {what} {choices}.") from None
    if not entry.steps or not entry.title:
        raise BadInput(
            f"{path}, line {entry.line}: a scenario needs a title and steps. Add them or delete it."
        )
    if list(map(_comparable, entry.steps)) != list(map(_comparable, old.steps)):
        scenario.steps, scenario.bug = entry.steps, None
        scenario.recording = old.recording and _with_fewer_assertions(old.recording, entry.steps)
        if scenario.recording is None:
            known = (s for e in (*plan.scenarios, old) if e.recording for s in e.recording.steps)
            scenario.draft = steps_of(entry.steps, [*known, *(old.draft or ())])
            scenario.confirmed = None
    return scenario


def _with_fewer_assertions(recording: Recording, sentences: list[str]) -> Recording | None:
    waiting, kept = list(map(_comparable, sentences)), []
    for index, step in enumerate(recording.steps):
        if waiting and waiting[0] == _comparable(sentence_for(step)):
            waiting.pop(0)
            kept.append(index)
        elif not step.assertion:
            return None
    lists = {name: value for name, value in recording if isinstance(value, list) and value}
    changes = {name: [value[index] for index in kept] for name, value in lists.items()}
    return None if waiting else recording.model_copy(update=changes)


def _comparable(step: str) -> str:
    return normalized(printable(step))
