"""Writes recorded steps as a scenario that `agent-test scenario` runs with no model."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from agent_test.model.recordings import from_root
from agent_test.model.sample_files import is_sample
from agent_test.model.steps import Assertion, Locator, Step
from agent_test.model.text import printable
from agent_test.model.urls import origin_of

_FLAGS = {
    "visible": {"visible": True},
    "hidden": {"visible": False},
    "no-errors": {"no_errors": True},
}
_VALUE_KEYS = {"press": "key", "drag": "by", "resize": "size"}
_SECONDS_FOR_A_STEP = 5
_LEAST_SECONDS = 60


@dataclass(frozen=True)
class RecordedScenario:
    """Recorded steps, with what else their scenario file needs."""

    test_id: str
    name: str
    url: str
    steps: Sequence[Step]
    writes: bool
    signed_in: bool
    description: str = ""
    # The values that stand for a secret, with its variable. Any other `${NAME}` is only text.
    secrets: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()


def scenario_text(scenario: RecordedScenario) -> str:
    origin = origin_of(scenario.url)
    steps = [_step(from_root(step, origin), scenario.secrets) for step in scenario.steps]
    document = {
        "test_id": _text(scenario.test_id),
        "name": _text(printable(scenario.name)),
        **({"description": _text(scenario.description)} if scenario.description else {}),
        "url": _text(scenario.url),
        "mode": "write" if scenario.writes else "read",
        "sign_in": scenario.signed_in,
        "timeout": f"{max(_LEAST_SECONDS, _SECONDS_FOR_A_STEP * len(steps))}s",
        # A second attempt would write a second time.
        **({"max_retries": 0} if scenario.writes else {}),
        "steps": steps,
    }
    yaml, text = YAML(), io.StringIO()
    yaml.width = 2**20
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(document, text)
    notes = (re.sub("[\ufffe\uffff]", "", printable(note)) for note in scenario.notes)
    return "".join(f"# {note}\n" for note in notes) + text.getvalue()


def _text(text: str) -> Any:
    return DoubleQuotedScalarString(text.replace("${", "$${"))


def _step(step: Step, secrets: Mapping[str, str]) -> dict[str, Any]:
    keys: dict[str, Any] = {"action": step.action}
    if step.action == "navigate":
        keys["url"] = _text(step.target)
    if step.locator:
        keys["target"] = _target(step.locator)
    if step.at:
        keys["at"] = _text("{},{}".format(*step.at))
    if step.to:
        keys["to"] = _target(step.to)
    if step.assertion:
        keys |= _assertion(step.assertion)
    elif step.action == "wait":
        keys["duration"] = f"{max(float(step.value or 0), 0.1):g}s"
    elif step.action == "fill" and step.value and step.value in secrets:
        keys["value"] = DoubleQuotedScalarString(f"${{{secrets[step.value]}}}")
    elif step.action == "upload" and is_sample(step.value or ""):
        keys["sample"] = (step.value or "").partition(".")[2] or "any"
    elif step.value is not None:
        keys[_VALUE_KEYS.get(step.action, "value")] = _text(step.value)
    return keys


def _target(locator: Locator) -> CommentedMap:
    keys = ("selector", "label", "text", "role", "name", "test_id", "row", "column", "dialog")
    values = {key: getattr(locator, key) for key in (*keys, "frame", "css")}
    target = CommentedMap({key: _text(value) for key, value in values.items() if value})
    if locator.nth is not None:
        target["nth"] = locator.nth + 1
    return target


def _assertion(assertion: Assertion) -> dict[str, Any]:
    if assertion.kind == "prose":  # no variable is read in prose
        return {"assertion": DoubleQuotedScalarString(assertion.expected)}
    key = assertion.kind.replace("-", "_")
    return _FLAGS.get(assertion.kind) or {key: _text(assertion.expected)}
