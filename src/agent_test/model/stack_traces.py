"""Reads the browser's stack traces and console lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_FRAME = re.compile(r"\s*at (?:(?P<name>.*?) \(|async )?(?P<url>[a-z-]+://\S+?):(\d+):(\d+)\)?\s*")
_FRAME_LINE = re.compile(r"^[ \t]+at .*(:\d+|<anonymous>|native|index \d+)\)?[ \t]*$\n?", re.M)
_PLACEHOLDER = re.compile(r"%[sdifoOc%]")
_LIBRARY = re.compile(
    r"node_modules|/\.vite/deps/|/@vite/client|/@react-refresh"
    r"|(^|/)(\(webpack\)|webpack/(bootstrap|runtime|startup))\b"
)


@dataclass(frozen=True, slots=True)
class StackFrame:
    """One line of a JavaScript stack trace."""

    name: str
    url: str
    line: int  # like the column, counted from 1
    column: int

    def __str__(self) -> str:
        place = f"{self.url}:{self.line}:{self.column}"
        return f"at {self.name} ({place})" if self.name else f"at {place}"

    @property
    def in_library(self) -> bool:
        return _LIBRARY.search(self.url) is not None

    @property
    def on_server(self) -> bool:
        """Whether it is a server component's frame, which React shows under a made-up URL."""
        return self.url.startswith(("about://React/", "rsc://React/"))


def frames_in(text: str) -> list[StackFrame]:
    found = filter(None, map(_FRAME.fullmatch, text.splitlines()))
    return [
        StackFrame(each["name"] or "", each["url"], int(each[3]), int(each[4])) for each in found
    ]


def without_frames(text: str) -> str:
    return _FRAME_LINE.sub("", text).strip()


def format_console_call(arguments: Sequence[str]) -> str:
    """Formats a console call's arguments as the console does, filling in `%s` and the like."""
    template, *rest = arguments

    def fill(placeholder: re.Match[str]) -> str:
        if not rest or placeholder[0] == "%%":
            return "%" if rest else placeholder[0]
        value = rest.pop(0)
        return "" if placeholder[0] == "%c" else value

    return " ".join([_PLACEHOLDER.sub(fill, template), *rest])
