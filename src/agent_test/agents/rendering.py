"""Turns a job into the text of its prompt."""

import math
import textwrap
from collections.abc import Mapping, Sequence

import jinja2

from agent_test.agents.jobs import Job
from agent_test.config.bundle import read_prompt
from agent_test.model.text import printable

MAX_TOKENS = 6000

_LINE_LENGTH = 300
# Lines to a section, and characters to a line, in the order that they are tried.
_ROOM = (
    (60, 300),
    (40, 240),
    (30, 200),
    (30, 120),
    (20, 120),
    (12, 120),
    (6, 100),
    (2, 80),
    (0, 0),
)
_JINJA = jinja2.Environment(
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render(job: Job, *, job_id: str, session: str, command: str | None) -> str:
    """Returns the job's prompt, with its brief shortened until it fits.

    `command` is how a shell calls agent-test; None for an agent that has tools and no shell.
    """
    template = _JINJA.from_string(read_prompt(job.template))
    inputs = {name: _one_line(value) for name, value in job.inputs.items()}
    inputs |= {"JOB_ID": job_id, "SESSION": session, "COMMAND": command}
    for lines, length in _ROOM:
        prompt = template.render(inputs, BRIEF=_brief(job.brief, lines, length))
        if estimate_tokens(prompt) < MAX_TOKENS:
            break
    return prompt


def prompt_lines(text: str) -> list[str]:
    """Splits a long text into lines for a template, which cuts each string input to one line."""
    return [part for line in text.splitlines() for part in textwrap.wrap(line, 1000)]


def estimate_tokens(text: str) -> int:
    """Estimates the tokens in a text.

    It errs high: English has some four characters to a token, other scripts far fewer.
    """
    foreign = sum(len(char.encode()) for char in text if not char.isascii())
    return math.ceil(sum(map(str.isascii, text)) / 3 + foreign * 2 / 3)


def _brief(sections: Mapping[str, Sequence[str]], max_lines: int, length: int) -> str:
    blocks = []
    for heading, lines in sections.items():
        shown = [_as_data(line, length) for line in lines[:max_lines]]
        if len(lines) > max_lines:
            shown.append(f"({len(lines) - max_lines} more are left out for lack of room)")
        if lines:
            blocks.append("\n".join([f"{heading}:", *(f"- {line}" for line in shown)]))
    return "\n\n".join(blocks)


def _one_line(value: object) -> object:
    if isinstance(value, str):
        return _as_data(value, 4 * _LINE_LENGTH)
    return [_one_line(item) for item in value] if isinstance(value, list | tuple) else value


def _as_data(text: str, length: int) -> str:
    """Removes line breaks and tags, so that a page's text cannot pass for part of the prompt."""
    line = printable(text).replace("<", "‹")
    return line if len(line) <= length else f"{line[: length - 1]}…"
