"""Checks the reply to a scenario's `request`, and keeps the values that it is to save."""

from typing import Any

from agent_test.browser.resend import Answer
from agent_test.model.observation import AssertionResult
from agent_test.model.secrets.bodies import is_secret, masked_body
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import as_text, shortened
from agent_test.policy.bodies import UNKNOWN, parse_json
from agent_test.scenarios.model import ApiRequest


def check_answer(
    request: ApiRequest, answer: Answer, saved: dict[str, Any], masker: Masker
) -> AssertionResult:
    said = f"{request.method} {request.url} answered {answer.status}"
    reply = shortened(" ".join(masked_body(answer.text, "", masker.text).split()), 300)
    if answer.status not in (request.statuses or range(200, 300)):
        wanted = " or ".join(map(str, request.statuses)) or "2xx"
        return AssertionResult(False, f"{said}, not {wanted}: {reply}")
    data = parse_json(answer.text)
    if answer.was_redirected and data is UNKNOWN:
        return AssertionResult(False, f"{said} with another page, as for want of a sign-in")
    for field in (*request.expected, *request.saved.values()):
        if (value := _at(data, field)) is UNKNOWN:
            return AssertionResult(False, f"{said}, with no {field} in {reply}")
        names = [name for name, its in request.saved.items() if its == field]
        if any(is_secret(each, value) for each in (field.rpartition(".")[2], *names)):
            masker.add(as_text(value))
        if not _is_spelled(value, wanted := request.expected.get(field, as_text(value))):
            shown = shortened(as_text(value), 200)
            return AssertionResult(False, f"{said}, and its {field} is {shown}, not {wanted}")
        saved |= dict.fromkeys(names, value)
    return AssertionResult(True, said)


def _is_spelled(value: Any, text: str) -> bool:
    """`2.0` spells 2, but `true` does not spell 1."""
    parsed = parse_json(text)
    return text == as_text(value) or (
        parsed == value and isinstance(parsed, bool) == isinstance(value, bool)
    )


def _at(data: Any, field: str) -> Any:
    for name in field.removeprefix("$").replace("[", ".").replace("]", "").strip(".").split("."):
        if isinstance(data, list):
            data = {str(at): each for at, each in enumerate(data)} | {"length": len(data)}
        data = data.get(name, UNKNOWN) if isinstance(data, dict) else UNKNOWN
    return data
