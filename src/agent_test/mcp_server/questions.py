"""Puts a run's questions to the user as forms, and turns their answers into flags."""

import re
import shlex
from collections.abc import Mapping
from typing import Any, get_args

from agent_test.command.options import Options, spelling
from agent_test.mcp_server.asking import ask, checkbox
from agent_test.model.errors import BadInput
from agent_test.model.text import printable

Question = Mapping[str, Any]  # as a host's reply has it

_PLACEHOLDER = re.compile(r"(?:^| )(URL|FILE|PATH)$")
# With no answer from the user, a run goes on only in ways that need no consent.
_DEFAULTS = {"scope": "--yes", "writes": "--read-only"}
_WAYS_OUT = {
    "url": "No app is named. Give `url`. To have the app started, the user starts the server with "
    "--start COMMAND.",
    "sign-in": "The app asks for a sign-in. The user starts the server with --env-file FILE, a "
    "file that sets AGENT_TEST_USERNAME and AGENT_TEST_PASSWORD, or runs `agent-test login URL` "
    "in a terminal. Never ask them for the password.",
}


async def answer_to(question: Question, options: Options) -> dict[str, Any]:
    """The flags to go on with. Raises BadInput if only the user could give them."""
    choices = {printable(each["label"]): each for each in question["options"]}
    fields: dict[str, Any] = {"choice": {"type": "string", "title": "Answer", "enum": [*choices]}}
    open_ended = [label for label, each in choices.items() if _PLACEHOLDER.search(each["flags"])]
    if open_ended:
        fields["value"] = {"type": "string", "title": f"For “{open_ended[0]}”: which?"}
    lines = [f"{label}: {each['description']}" for label, each in choices.items()]
    text = "What shall I test?" if question["id"] == "scope" else question["text"]
    answer = await ask("\n".join([text, "", *lines]), fields) or {}
    flags = choices.get(str(answer.get("choice")), {}).get("flags")
    if flags and (found := _PLACEHOLDER.search(flags)):
        value = str(answer.get("value") or "").strip()
        flags = value and flags[: found.start(1)] + shlex.quote(value)
    if not (flags := flags or _DEFAULTS.get(question["id"])):
        raise BadInput(_WAYS_OUT.get(question["id"], f"The user has not answered: {text}"))
    return _values_of(flags, options)


async def chosen_rules(offer: Question) -> list[str]:
    """The keys of the offered allow rules that the user ticks."""
    labels = {rule_key(each): printable(each["label"]) for each in offer["options"]}
    answer = await ask(offer["text"], {key: checkbox(label) for key, label in labels.items()})
    return [key for key in labels if answer and answer.get(key) is True]


def rule_key(choice: Mapping[str, str]) -> str:
    return choice["flags"].split()[-1]


def _values_of(flags: str, options: Options) -> dict[str, Any]:
    """A choice is a URL, or one flag with at most one value."""
    first, *rest = shlex.split(flags) if flags.startswith("--") else ["--url", *shlex.split(flags)]
    flag = next(each for each in options.flags() if spelling(each.name) == first)
    is_repeatable = list[str] in get_args(flag.type)
    return {flag.name: flag.parse(rest if is_repeatable else rest[0] if rest else True)}
