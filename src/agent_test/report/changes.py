"""How the reports show the changes against a base."""

import re
from difflib import SequenceMatcher
from urllib.parse import quote

from agent_test.model.changes import Change, Changes
from agent_test.model.text import counted, markdown, printable
from agent_test.report.coverage import some_of
from agent_test.report.markdown import NONE, field_list, section, table
from agent_test.report.step_words import in_words

_MAX_LINES = 10  # at a terminal

Marked = list[tuple[str, bool]]  # stretches of a text, each with whether the other side lacks it


def marked(change: Change) -> tuple[Marked, Marked]:
    old, new = (re.findall(r"\w+|\W", each) for each in (change.before, change.after))
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return (
        [("".join(old[a:b]), tag != "equal") for tag, a, b, _, _ in blocks if a < b],
        [("".join(new[c:d]), tag != "equal") for tag, _, _, c, d in blocks if c < d],
    )


def where(change: Change) -> str:
    others = len(change.routes) - 1
    return change.route + (f" and {counted(others, 'more route')}" if others > 0 else "")


def remarks(changes: Changes) -> str:
    """What the comparison did not cover, or set aside."""
    sentences = {
        f"{counted(changes.left_out, 'step')} could not be taken on both sides.": changes.left_out,
        f"{counted(changes.unsteady, 'difference')} did not recur.": changes.unsteady,
    }
    return " ".join(text for text, number in sentences.items() if number)


def terminal_lines(changes: Changes) -> list[str]:
    lines = [printable(f"{e.id}  {where(e)}: {e.title}") for e in changes.open[:_MAX_LINES]]
    more = len(changes.open) - _MAX_LINES
    return lines + [f"and {more} more, in the report"] * (more > 0)


def comment_lines(change: Change) -> list[str]:
    lines = [f"[{change.aspect}] {where(change)}: {change.title}"]
    lines += [f"- before: {change.before}", f"- after: {change.after}"]
    lines += [f"- reviewer: {change.intent}. {change.reason}"] * bool(change.intent)
    return [*lines, f"- agent-test accept {change.id}"]


def changes_section(changes: Changes | None) -> str:
    if changes is None:
        return ""
    accepted = [(each.title, each.id, some_of(each.routes)) for each in changes.accepted]
    return section(
        "## Changes",
        markdown(f"{changes.sentence()} {remarks(changes)}"),
        *(map(_change, changes.open) if changes.open else [NONE]),
        section("### Accepted", table(("Change", "Id", "Routes"), accepted)),
    )


def _change(change: Change) -> str:
    fields = {
        "Routes": some_of(change.routes),
        "Before": change.before.replace("\n", " / "),
        "After": change.after.replace("\n", " / "),
        "With it": "; ".join(change.with_it),
        "Reviewer": change.intent and f"{change.intent}. {change.reason}",
        "Steps": "; ".join(map(in_words, change.steps)),
        "If it is meant": f"agent-test accept {change.id}",
    }
    pictures = {"before": change.before_picture, "after": change.after_picture}
    links = [
        f"[{name}](../{quote(path, errors='replace')})" for name, path in pictures.items() if path
    ]
    lines = [field_list({name: value for name, value in fields.items() if value})]
    lines += [f"- **Pictures:** {', '.join(links)}"] * bool(links)
    return section(f"### {markdown(change.title)}", "\n".join(lines))
