"""Writes tests of an API, and curl lines. What the API has sent enters them only as literals."""

import pprint
import re
import shlex
from collections.abc import Mapping
from typing import Any

from agent_test.codegen.sources import render_template, runtime_code
from agent_test.model.findings import Finding
from agent_test.model.steps import Step
from agent_test.model.text import printable

_VARIABLE = re.compile(r"(\$\{\w+\})")


def support_code(origin: str, headers: Mapping[str, str]) -> str:
    """The imports, the rules and the client that a test's statements need."""
    parts = (runtime_code(name) for name in ("api_lists", "api_rules", "api_client"))
    values = {"origin": repr(origin), "headers": repr(dict(headers))}
    return render_template("api_support.py", **values, runtime="\n\n\n".join(parts))


def check_lines(rule: str, given: Mapping[str, Any], module: str = "") -> list[str]:
    """Statements that hold the API to a rule. `module` has the support code, if this has not."""
    if not all(each.isidentifier() for each in (rule, *given)):
        return ['pytest.fail("The stored rule is damaged.")']
    at, values = module and f"{module}.", {k: v for k, v in given.items() if k != "aspect"}
    lines = [f"problems = {at}{rule}(", f"    {at}send,"]
    for name, value in values.items():
        first, *rest = pprint.pformat(value, width=84, sort_dicts=False).split("\n")
        lines += [f"    {name}={first}", *(f"    {' ' * (len(name) + 1)}{each}" for each in rest)]
        lines[-1] += ","
    return [*lines, ")", f"{at}check(problems)"]


def curl_lines(finding: Finding, headers: Mapping[str, str]) -> list[str]:
    """A secret is named by its variable, which the shell fills in."""
    role = finding.expectation.given.get("role") if finding.expectation else None
    if role == "":
        headers = {name: text for name, text in headers.items() if "${AGENT_TEST_" not in text}
    elif role:
        own = "${AGENT_TEST_" + re.sub(r"\W", "_", str(role).upper()) + "_TOKEN}"
        headers = {k: re.sub(r"\$\{AGENT_TEST_\w*TOKEN\}", own, v) for k, v in headers.items()}
    flags = [f"-H {_with_variables(f'{name}: {text}')}" for name, text in headers.items()]
    return [_curl(step, flags) for step in finding.steps if step.action == "request"]


def _curl(step: Step, flags: list[str]) -> str:
    method, _, url = step.target.partition(" ")
    words = ["curl", "-i", "-g", *flags]
    words += ["-X", shlex.quote(method)] * (method != "GET")
    words += ["--json", shlex.quote(printable(step.value))] if step.value else []
    return " ".join([*words, shlex.quote(printable(url))])


def _with_variables(text: str) -> str:
    parts = _VARIABLE.split(text)
    return "".join(
        f'"{each}"' if at % 2 else shlex.quote(each) for at, each in enumerate(parts) if each
    )
