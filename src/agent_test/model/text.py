"""Escapes text so that it cannot act as markup or a terminal command; splits and formats it."""

import json
import re
import shlex
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

# Control characters, marks that reorder text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_HALF = re.compile("[\ud800-\udfff]")
_ESCAPED_HALF = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(
    r"\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(?P<half>\\u[dD][89a-fA-F][\da-fA-F]{2})"
)
_INLINE_MARKUP = re.compile(
    r"[\\`*\[\]<|~$]"
    r"|&(?=#?\w+;)"
    r"|(?<![^\W_])_|_(?![^\W_])"  # inside a word, an underscore is no emphasis
    r"|(?<= )#(?=#*$)"  # would close a heading
)
_BLOCK_MARKUP = re.compile(r"^(?:(?=[#>+=-])|\d+(?=[.)](?: |$)))")
_CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+|[×✕✖✗⨯╳❌☀\U0001f300-\U0001f6ff]")


def printable(text: str) -> str:
    """Returns the text on one line, with no character that a terminal would obey."""
    return _UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def well_formed(text: str) -> str:
    """Replaces lone surrogates, such as half of a truncated emoji, which UTF-8 cannot encode."""
    return _HALF.sub("\ufffd", text)


def read_page_json(text: str) -> Any:
    """Parses JSON from a page, replacing any lone surrogate in its strings."""
    if _ESCAPED_HALF.search(text):
        text = _ESCAPES.sub(lambda found: "\ufffd" if found["half"] else found[0], text)
    return json.loads(text)


def quoted(value: object) -> str:
    """Returns the value as JSON, on one line."""
    return json.dumps(value, ensure_ascii=False)


def as_text(value: object) -> str:
    """A text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else quoted(value)


def shortened(text: str, most: int) -> str:
    """At most so many characters, the last of which is an ellipsis if some were cut."""
    return text if len(text) <= most else text[: most - 1] + "…"


def indented(line: str) -> str:
    """Like `printable`, but keeps the indentation and any diff sign of a line of code."""
    rest = line.lstrip("+- ")
    return line.removesuffix(rest) + printable(rest)


def markdown(text: str) -> str:
    """Escapes the text to one line that is safe in a heading, a list item or a table cell."""
    escaped = _INLINE_MARKUP.sub(r"\\\g<0>", printable(text))
    return _BLOCK_MARKUP.sub(r"\g<0>\\", escaped)


def unescape_markdown(text: str) -> str:
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text)


def command_word(path: Path) -> str:
    """Quotes a path for a shell command that the user is shown; relative, if it is below here."""
    near = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    text = near.as_posix()
    if re.fullmatch(r"[\w./:@+-]+", text):
        return text
    return shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'


def in_columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def counted(number: int, noun: str) -> str:
    """Returns "1 route" or "3 routes"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def split_words(text: str) -> list[str]:
    """Splits prose, camelCase, snake_case or kebab-case into lower-case words."""
    spaced = _CASE_CHANGE.sub(" ", unicodedata.normalize("NFKC", text))
    # Turkish has two letters i, and case folding maps them unevenly.
    return _WORD.findall(spaced.casefold().replace("\u0307", "").replace("ı", "i"))
