"""Reads the small part of the shell's language in which a line means just what it says.

That is literal words, commands joined by `&&`, `;` or line breaks, and one quoted heredoc at the
end. Bash and zsh agree on all of it. Anything else is refused, never guessed at.
"""

from __future__ import annotations

import re
from typing import NamedTuple

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_BLANKS = re.compile(r"(?:[ \t]|(?<=[ \t])\\\n)+")
_JOIN = re.compile(r"&&|;|\n")
_HEREDOC = re.compile(r"""<<[ \t]*(['"])([A-Za-z0-9_-]+)\1[ \t]*\n""")
_PIECE = re.compile(
    r"(?P<bare>[\w@%+:,./=-]+)"
    r"|'(?P<single>[^']*)'"
    r'|"(?P<double>(?:[^"\\$`]|\\[^\n])*)"'
    r"""|\\(?P<escaped>[ -~])"""
)
_ESCAPE_IN_DOUBLE = re.compile(r'\\([$`"\\])')
_WHY = {
    "$`": "variables and substitutions are not allowed; put text with $ or ` in single quotes",
    '"': "a quote is not closed, or holds $ or `; put such text in single quotes",
    "'": "a quote is not closed",
    "|": "pipes and || are not allowed",
    "<>": "the one redirection allowed is a heredoc with a quoted delimiter: <<'EOF'",
    "&": "background jobs are not allowed; put a URL in single quotes",
}


class UnsupportedSyntax(Exception):
    """The line uses more of the shell than is allowed. The message says what."""


class ShellCommand(NamedTuple):
    """One simple shell command, with its quotes removed."""

    words: list[str]
    heredoc: str | None = None


def parse(line: str) -> list[ShellCommand]:
    """Splits a shell line into commands. Raises UnsupportedSyntax for any other syntax."""
    if _CONTROL.search(line):
        raise UnsupportedSyntax("control characters are not allowed")
    commands: list[ShellCommand] = []
    words: list[str] = []
    awaited = False  # a command has to follow `&&`
    at = 0
    while at < len(line):
        if blanks := _BLANKS.match(line, at):
            at = blanks.end()
        elif join := _JOIN.match(line, at):
            if words:
                commands.append(ShellCommand(words))
                words, awaited = [], join[0] == "&&"
            elif join[0] != "\n":
                raise UnsupportedSyntax(f"a command is missing before {join[0]}")
            at = join.end()
        elif words and (heredoc := _HEREDOC.match(line, at)):
            if line[at - 1] not in " \t":  # `2<<` would name a descriptor
                raise UnsupportedSyntax("put a space before <<")
            return [*commands, ShellCommand(words, _body(line[heredoc.end() :], heredoc[2]))]
        else:
            word, at = _word(line, at)
            words.append(word)
    if words:
        return [*commands, ShellCommand(words)]
    if awaited or not commands:
        raise UnsupportedSyntax("a command is missing")
    return commands


def _word(line: str, start: int) -> tuple[str, int]:
    text, at = "", start
    while piece := _PIECE.match(line, at):
        if piece.lastgroup == "bare" and not text and piece[0].startswith("="):
            # zsh would expand it.
            raise UnsupportedSyntax("put a word that starts with = in single quotes")
        value = piece[piece.lastgroup or 0]
        text += _ESCAPE_IN_DOUBLE.sub(r"\1", value) if piece.lastgroup == "double" else value
        at = piece.end()
    if at == start:
        reasons = (why for signs, why in _WHY.items() if line[at] in signs)
        raise UnsupportedSyntax(
            next(reasons, f"put a word that holds {line[at]!r} in single quotes")
        )
    return text, at


def _body(rest: str, delimiter: str) -> str:
    lines = rest.split("\n")
    if delimiter not in lines:
        raise UnsupportedSyntax(f"the heredoc must end with a line that is only {delimiter}")
    end = lines.index(delimiter)
    if any(line.strip(" \t") for line in lines[end + 1 :]):
        raise UnsupportedSyntax("nothing may follow the heredoc")
    return "".join(f"{line}\n" for line in lines[:end])
