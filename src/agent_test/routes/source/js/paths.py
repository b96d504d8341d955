"""The path patterns of every router, in one spelling."""

import itertools
import posixpath
import re

_MAX_OPTIONAL = 6
# `:name`, then a regular expression that may hold one level of groups, then a modifier.
_PARAMETER = re.compile(r":(\w+)(\((?:\\.|[^()\\]|\((?:\\.|[^()\\])*\))*\))?([?*+]?)")
_CHOICE = re.compile(r"\(([\w-]+(?:\|[\w-]+)*)\)")
REST = ":rest*"


def joined(*pieces: str) -> str:
    return "/" + "/".join(name for piece in pieces for name in piece.split("/") if name)


def plain(pattern: str) -> str:
    """Without regular expressions. An optional segment still ends in `?`."""

    def parameter(match: re.Match[str]) -> str:
        takes_rest = match[3] in ("*", "+") or match[2] in ("(.*)", "(.+)", "(.*?)")
        return f":{match[1]}{'*' if takes_rest else ''}{'?' if match[3] in ('?', '*') else ''}"

    segments = _PARAMETER.sub(parameter, pattern).split("/")
    return "/".join(REST if each in ("*", "**", "(.*)") else each for each in segments)


def spellings(pattern: str) -> list[str]:
    """A plain pattern with and without its optional segments."""
    choices: list[list[str]] = []
    for segment in pattern.split("/"):
        if choice := _CHOICE.fullmatch(segment):
            choices.append(choice[1].split("|"))
        elif segment.endswith("?") and ":" in segment and not segment.startswith(":"):
            choices.append([segment.partition(":")[0], segment[:-1]])
        else:
            choices.append(["", segment[:-1]] if segment.endswith("?") else [segment])
    found: dict[str, str] = {}
    for choice_of_each in itertools.islice(itertools.product(*choices), 2**_MAX_OPTIONAL):
        path = joined(*choice_of_each)
        found[re.sub(r":\w+", ":", path)] = path  # `/:a?/:b?` with one segment is `/:a`
    return list(found.values())


def from_brackets(segment: str) -> str:
    """`[id]`, `[[id]]`, `[...rest]`, `[[...rest]]` and `[id=matcher]`, as file names have them."""

    def parameter(match: re.Match[str]) -> str:
        name = re.sub(r"\W", "_", match[3]) or "rest"
        return f":{name}{'*' if match[2] or match[4] else ''}{'?' if match[1] else ''}"

    return re.sub(r"(\[)?\[(\.\.\.)?([^\]=]*)(?:=\w+)?\]\]?(\+)?", parameter, segment)


def is_group(segment: str) -> bool:
    return segment.startswith("(") and segment.endswith(")")


def base_of(options: list[str]) -> str:
    """Of bases chosen at run time, the shortest is the one that a development server has."""
    paths = (re.sub(r"^(\w+:)?//[^/]*|^\.+", "", option) for option in options)
    return min(map(joined, paths), key=len, default="/")


def resolved(start: str, target: str) -> str:
    return posixpath.normpath(joined(start, target))
