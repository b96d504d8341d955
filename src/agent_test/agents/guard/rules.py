"""Judges the tool calls of our agents, both in the hook and under the Agent SDK."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple, Protocol

from agent_test.agents.browsing.verbs import ALL_VERBS, VERBS
from agent_test.agents.guard.command import INTERPRETERS, launcher_of, our_command
from agent_test.agents.guard.shell import ShellCommand, UnsupportedSyntax, parse

# A checkout may also hold its user's env files and runs, which are no part of the plugin.
_PLUGIN_PARTS = (
    *("agents", "docs", "hooks", "prompts", "reference", "scripts", "skills", "src"),
    *("README.md", "plugin.json"),
)
_LONGEST_LINE = 1_000_000

Resolve = Callable[[str], str]


class GrantFields(Protocol):
    """The fields of a Grant that the rules need. The hook has no pydantic to make a real one."""

    @property
    def job_id(self) -> str: ...
    @property
    def session(self) -> str | None: ...
    @property
    def prompt_file(self) -> PurePath: ...
    @property
    def readable(self) -> Sequence[PurePath]: ...


class Decision(NamedTuple):
    """Whether a tool call may go ahead, and the reason that the agent is given."""

    verdict: Literal["allow", "deny", "ask"]
    reason: str

    def hook_output(self) -> dict[str, dict[str, str]]:
        """Returns the decision as the JSON of a PreToolUse hook."""
        return {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": self.verdict,
                "permissionDecisionReason": f"agent-test: {self.reason}",
            }
        }


_ALLOWED = Decision("allow", "this is part of the agent's job.")
_NO_JOB = Decision(
    "deny", "you have no open job. Read your prompt file first; if it is refused too, stop."
)


def check_tool_call(
    tool_name: str,
    tool_input: Mapping[str, object],
    grant: GrantFields | None,
    *,
    plugin_root: PurePath,
    own_tools: Collection[str] = (),
    resolve: Resolve = os.path.realpath,
) -> Decision:
    """Allows only the calls that the agent's job needs.

    `grant` is None if the agent has no job. `own_tools` names the SDK's in-process tools. `resolve`
    follows symlinks, and is the only contact with the machine.
    """
    if tool_name == "Read":
        return _check_read(tool_input.get("file_path"), grant, plugin_root, resolve)
    if tool_name != "Bash" and tool_name not in own_tools:
        return Decision("deny", f"this agent may not use {tool_name}.")
    if grant is None:
        return _NO_JOB
    if tool_name in own_tools:
        return _ALLOWED
    line = tool_input.get("command")
    if not isinstance(line, str) or len(line) > _LONGEST_LINE:
        return Decision("deny", "the command is missing or too long.")
    if changes_the_shell(tool_input):
        return Decision("deny", "run the command in the foreground, with no change of sandbox.")
    try:
        commands = parse(line)
    except UnsupportedSyntax as error:
        return Decision("deny", f"{error}.")
    if all(_is_allowed(command, grant, plugin_root, resolve) for command in commands):
        return _ALLOWED
    ours = our_command(plugin_root)
    forms = [f"{ours} submit {grant.job_id} <<'EOF' (then the result, and a line EOF)"]
    if grant.session:
        forms.insert(0, f"{ours} browser --session {grant.session} {'|'.join(VERBS)} ...")
    return Decision("deny", "\n".join(["this agent may run only:", *forms]))


def changes_the_shell(tool_input: Mapping[str, object]) -> bool:
    return bool(tool_input.get("run_in_background") or tool_input.get("dangerouslyDisableSandbox"))


def is_ours(
    words: Sequence[str], plugin_root: PurePath, resolve: Resolve = os.path.realpath
) -> bool:
    """Whether the first two words start the plugin's launcher."""
    # The launcher is named as it is, never by way of a link that could later point elsewhere.
    launchers = {launcher_of(plugin_root), launcher_of(PurePath(resolve(str(plugin_root))))}
    return len(words) > 2 and words[0] in INTERPRETERS and words[1] in launchers


def _is_allowed(
    command: ShellCommand, grant: GrantFields, plugin_root: PurePath, resolve: Resolve
) -> bool:
    words = command.words
    if not is_ours(words, plugin_root, resolve):
        return False
    if command.heredoc is not None:
        return words[2:] == ["submit", grant.job_id]
    in_session = grant.session is not None and words[2:5] == ["browser", "--session", grant.session]
    # Whether a session has the verbs of a case or a suite is for the engine to say.
    return in_session and len(words) > 5 and words[5] in ALL_VERBS


def _check_read(
    path: object, grant: GrantFields | None, plugin_root: PurePath, resolve: Resolve
) -> Decision:
    if not isinstance(path, str) or "\0" in path or not PurePath(path).is_absolute():
        return Decision("deny", "give the file's absolute path.")
    places = [plugin_root / part for part in _PLUGIN_PARTS]
    if grant:
        places += [grant.prompt_file, *grant.readable]
    real_places = [PurePath(resolve(str(place))) for place in places]
    # Readers differ on whether `..` is taken before or after links, and on trimming a path.
    readings = {path, os.path.normpath(path), os.path.normpath(path.strip())}
    if all(any(map(PurePath(resolve(each)).is_relative_to, real_places)) for each in readings):
        return _ALLOWED
    if grant is None:
        return _NO_JOB
    return Decision(
        "deny", "this agent may read only its prompt, its reports and screenshots, and the plugin."
    )
