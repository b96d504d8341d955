"""Writes literals, calls and locators in TypeScript and Python. All page text passes through here.

Playwright's two APIs differ only by rule, so names are given once, as TypeScript has them.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from agent_test.model.queries import LocatorCall

Language = Literal["ts", "python"]


class Code(str):
    """Source text of our own. Any other string is written as a literal."""

    __slots__ = ()


Value = str | int | bool | re.Pattern[str] | Mapping[str, int]
PAGE = Code("page")
# The method of Playwright's page for each of these actions.
HISTORY_METHODS = {"back": "goBack", "forward": "goForward", "reload": "reload"}

_GETTERS = {
    "label": "getByLabel",
    "placeholder": "getByPlaceholder",
    "text": "getByText",
    "title": "getByTitle",
}
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t"}


class Dialect:
    """Writes expressions and statements in one of the two languages."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.is_python = language == "python"
        self.helpers: set[str] = set()  # the names of those that `helper` has written a call of

    def name(self, words: str) -> str:
        """An identifier from ASCII words, or from a name in camel case."""
        if self.is_python:
            return re.sub(r"(?<=[a-z])(?=[A-Z])| ", "_", words).lower()
        return re.sub(r" (.)", lambda found: found[1].upper(), words)

    def literal(self, value: Value) -> str:
        if isinstance(value, Code):
            return value
        if isinstance(value, bool):
            return str(value) if self.is_python else str(value).lower()
        if isinstance(value, int):
            return str(value)
        if isinstance(value, re.Pattern):
            return self._pattern(value)
        if isinstance(value, Mapping):  # its keys are ours
            pairs = (f"{self.literal(k) if self.is_python else k}: {v}" for k, v in value.items())
            return f"{{{', '.join(pairs)}}}" if self.is_python else f"{{ {', '.join(pairs)} }}"
        quote = "'" if '"' in value and "'" not in value else '"'
        return quote + self._escaped(value, quote) + quote

    def docstring(self, text: str) -> str:
        inner = re.sub(r'"(?="|$)', r'\\"', self._escaped(text, ""))
        return f'"""{inner}"""'

    def _escaped(self, text: str, quote: str) -> str:
        escapes = {**_ESCAPES, quote: f"\\{quote}"}
        return "".join(escapes.get(char) or self._char(char) for char in text)

    def call(self, function: str, *arguments: Value, **options: Value) -> Code:
        parts = [self.literal(each) for each in arguments]
        if self.is_python:
            parts += [f"{self.name(key)}={self.literal(each)}" for key, each in options.items()]
        elif options:
            pairs = ", ".join(f"{key}: {self.literal(each)}" for key, each in options.items())
            parts.append(f"{{ {pairs} }}")
        return Code(f"{self.name(function)}({', '.join(parts)})")

    def helper(self, function: str, *arguments: Value, **options: Value) -> Code:
        """A call of one of our own functions, which a suite's test has to import."""
        self.helpers.add(self.name(function))
        return self.call(function, *arguments, **options)

    def method(self, receiver: str, method: str, *arguments: Value, **options: Value) -> Code:
        return Code(f"{receiver}.{self.call(method, *arguments, **options)}")

    def expect(self, subject: str, matcher: str, *arguments: Value, **options: Value) -> Code:
        """`matcher` may start with `not.`."""
        negated, _, name = matcher.rpartition(".")
        prefix = ("not_" if self.is_python else "not.") if negated else ""
        return Code(f"expect({subject}).{prefix}{self.call(name, *arguments, **options)}")

    def statement(self, expression: str) -> str:
        return expression if self.is_python else f"await {expression};"

    def comment(self, text: str) -> str:
        shown = "".join(char if char.isprintable() else "?" for char in " ".join(text.split()))
        return f"{'#' if self.is_python else '//'} {shown}"

    def first(self, locator: str) -> Code:
        return Code(f"{locator}.first" if self.is_python else f"{locator}.first()")

    def chain(self, hops: Sequence[LocatorCall]) -> list[str]:
        """The calls that lead from a page to the element."""
        return [self._hop(hop, framed=any(h.by == "frame" for h in hops)) for hop in hops]

    def _hop(self, hop: LocatorCall, *, framed: bool) -> str:
        exact = {"exact": True} if hop.match == "exact" else {}
        match hop.by:
            case "role" if hop.text:
                return self.call("getByRole", hop.value, name=hop.wanted, **exact)
            case "role":
                return self.call("getByRole", hop.value)
            case "test-id":
                return self.call("getByTestId", hop.value)
            case "css":
                return self.call("locator", hop.value)
            case "frame":
                return self.call("frameLocator", hop.value)
            case "having" if exact and not framed:
                inner = self.method("page", "getByText", hop.text, exact=True)
                return self.call("filter", has=inner)
            case "having":
                return self.call("filter", hasText=hop.text)
            case "visible":
                return self.call("filter", visible=True)
            case "nth":
                index = int(hop.value) if re.fullmatch(r"[0-9]{1,6}", hop.value) else 0
                return self.call("nth", index) if index else self.first("")[1:]
            case _:
                return self.call(_GETTERS[hop.by], hop.wanted, **exact)

    def _pattern(self, pattern: re.Pattern[str]) -> str:
        source = pattern.pattern
        if not self.is_python:
            return f"/{''.join(map(self._char, source))}/"  # its slashes are escaped already
        source = re.sub(r"\\.", lambda found: "/" if found[0] == "\\/" else found[0], source)
        is_plain = source.isprintable() and '"' not in source
        literal = f'r"{source}"' if is_plain else self.literal(source)
        return f"re.compile({literal})"

    def _char(self, char: str) -> str:
        if char.isprintable():
            return char
        if self.is_python and ord(char) > 0xFFFF:
            return f"\\U{ord(char):08x}"
        units = char.encode("utf-16-be", errors="surrogatepass").hex()
        return "".join(f"\\u{units[at : at + 4]}" for at in range(0, len(units), 4))
