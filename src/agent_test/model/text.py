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
    """The text on one line, with nothing that a terminal would obey."""
    return _UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def well_formed(text: str) -> str:
    """A page may hold half of a surrogate pair, as of an emoji cut short, which UTF-8 cannot."""
    return _HALF.sub("\ufffd", text)


def read_page_json(text: str) -> Any:
    """As `json.loads`, with every string well formed."""
    if _ESCAPED_HALF.search(text):
        text = _ESCAPES.sub(lambda found: "\ufffd" if found["half"] else found[0], text)
    return json.loads(text)


def quoted(value: object) -> str:
    """As JSON, on one line."""
    return json.dumps(value, ensure_ascii=False)


def indented(line: str) -> str:
    """A printable line of code or of a diff, with its sign and indentation as they are."""
    rest = line.lstrip("+- ")
    return line.removesuffix(rest) + printable(rest)


def markdown(text: str) -> str:
    """The text on one line, safe in a heading, a list item or a table cell."""
    escaped = _INLINE_MARKUP.sub(r"\\\g<0>", printable(text))
    return _BLOCK_MARKUP.sub(r"\g<0>\\", escaped)


def unescape_markdown(text: str) -> str:
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text)


def command_word(path: Path) -> str:
    """A path as one word of a command that the user is shown, from here if it is below."""
    near = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    text = near.as_posix()
    if re.fullmatch(r"[\w./:@+-]+", text):
        return text
    return shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'


def in_columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def split_words(text: str) -> list[str]:
    """The lower-case words of prose, camelCase, snake_case or kebab-case."""
    spaced = _CASE_CHANGE.sub(" ", unicodedata.normalize("NFKC", text))
    # Turkish has two letters i, and case folding maps them unevenly.
    return _WORD.findall(spaced.casefold().replace("\u0307", "").replace("ı", "i"))
