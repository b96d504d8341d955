"""Reads a file of cases, and refuses one that would check less than it seems to."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from jsonschema import Draft7Validator

from agent_test.model.errors import BadInput

from .jsonfiles import Json, merged, read_object

SCHEMA = Path(__file__).parents[1] / "workflow_test_schemas.json"
_MAX_PROBLEMS = 10


@dataclass(frozen=True)
class Input:
    """A JSON file of the case's folder, and the case's changes to it."""

    path: str | None = None
    overrides: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Expected:
    """What must hold of a case's files once its stage is over."""

    files_created: Sequence[str] = ()
    content_patterns: Mapping[str, Sequence[re.Pattern[str]]] = field(default_factory=dict)
    valid_json: bool = False
    buildable: bool = False


@dataclass(frozen=True)
class Case:
    """One test of one stage: its inputs, the scripted answers, and what is expected."""

    name: str
    stage: str
    step: int
    testdata: Path
    project_spec: Input
    state_block: Input
    draft_files: Mapping[str, str]
    mock_reviews: Sequence[Json]
    script: Sequence[Json]
    expected: Expected


def read_cases(path: Path) -> list[Case]:
    document = read_object(path)
    if problems := _problems_in(document):
        lines = "".join(f"\n  {problem}" for problem in problems[:_MAX_PROBLEMS])
        raise BadInput(f"{path} is not a file of stage tests (see docs/stage-tests.md):{lines}")
    cases: list[Case] = []
    for entry in document["cases"]:
        try:
            if any(case.name == entry["name"] for case in cases):
                raise BadInput("an earlier case has that name. Give each its own.")
            cases.append(_case(entry, document["base_inputs"], path.resolve().parent / "testdata"))
        except BadInput as error:
            raise BadInput(f'{path}, case "{entry["name"]}": {error}') from None
    return cases


def inner_path(text: str) -> str:
    """The path with forward slashes, provided that it stays in the case's folder."""
    path = PureWindowsPath(text)
    if path.anchor or ".." in path.parts or not path.parts or "\0" in text:
        raise BadInput(
            f'"{text}" is not inside the case\'s folder. Give a path such as testdata/page.html.'
        )
    return path.as_posix()


def _case(entry: Json, base: Json, testdata: Path) -> Case:
    overrides, outputs = entry.get("override_inputs", {}), entry["expected_outputs"]

    def input_(key: str) -> Input:
        path = inner_path(base[key]) if key in base else None
        return Input(path, overrides.get(f"{key}_overrides", {}))

    drafts = merged(base.get("draft_files", {}), overrides.get("draft_files_overrides", {}))
    patterns = {
        inner_path(path): [_pattern(each) for each in ([one] if isinstance(one, str) else one)]
        for path, one in outputs.get("content_patterns", {}).items()
    }
    return Case(
        name=entry["name"],
        stage=entry.get("stage") or f"phase {entry['phase']}",
        step=int(entry.get("step", 1)),
        testdata=testdata,
        project_spec=input_("project_spec"),
        state_block=input_("state_block"),
        draft_files={inner_path(path): text for path, text in drafts.items()},
        mock_reviews=overrides.get("mock_reviews", base.get("mock_reviews", [])),
        script=entry.get("script", []),
        expected=Expected(
            [inner_path(path) for path in outputs.get("files_created", [])],
            patterns,
            outputs.get("valid_json", False),
            outputs.get("buildable", False),
        ),
    )


def _pattern(text: str) -> re.Pattern[str]:
    # No one means an empty group, so `run()` must find its brackets too.
    source = re.sub(r"\\.|\(\)", lambda found: r"\(\)" if found[0] == "()" else found[0], text)
    try:
        return re.compile(source)
    except re.error as error:
        raise BadInput(
            f"the pattern {text} is not a regular expression ({error}). To mean a bracket or "
            r"another sign itself, write \\ before it."
        ) from None


def _problems_in(document: Json) -> list[str]:
    schema = read_object(SCHEMA)
    problems = list(_misspelt(document, schema, schema["definitions"], "$"))
    for error in Draft7Validator(schema).iter_errors(document):
        hint = error.schema.get("errorMessage") if isinstance(error.schema, dict) else None
        message = hint if hint and error.validator in ("anyOf", "oneOf") else error.message[-200:]
        if error.validator == "additionalProperties" and isinstance(error.schema, dict):
            message += f". The keys are: {', '.join(error.schema['properties'])}"
        problems.append(f"{error.json_path}: {message}.")
    return [re.sub(r"^\$\.", "", re.sub(r"^\$:", "the file:", each)) for each in problems]


def _misspelt(value: Any, schema: Json, definitions: Json, where: str) -> Iterator[str]:
    """The format allows other keys, but a slip of the finger must not drop an input unseen."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if isinstance(value, list) and "items" in schema:
        for index, item in enumerate(value):
            yield from _misspelt(item, schema["items"], definitions, f"{where}[{index}]")
    elif isinstance(value, dict) and (known := schema.get("properties")):
        for key, item in value.items():
            if key in known:
                yield from _misspelt(item, known[key], definitions, f"{where}.{key}")
            elif close := difflib.get_close_matches(key.lower(), known, n=1, cutoff=0.68):
                yield f'{where}: there is no key "{key}". Did you mean "{close[0]}"?'
