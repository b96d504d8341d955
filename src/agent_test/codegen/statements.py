"""Writes one step as statements of a test, with the meaning that the executor gives it."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from agent_test.codegen.dialects import Code, Dialect, Value
from agent_test.codegen.page_objects import PageObject, PageObjects
from agent_test.model.matchers import COUNT, STATES, squeezed
from agent_test.model.steps import Assertion, Step
from agent_test.model.urls import address_of

UNCHECKED = ("axe", "tokens", "visual", "prose")
PAGE = Code("page")

_VARIABLE = re.compile(r"\$(\$\{)|\$\{([A-Za-z_]\w*)\}", re.ASCII)
_MATCHERS = {"checked": "toBeChecked", "enabled": "toBeEnabled", "focused": "toBeFocused"}
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_FAR = 100_000  # pixels


class Unwritable(Exception):
    """Why a step cannot be part of a test."""


class Statements:
    """Those of one test. It notes the page objects and the helpers that they use."""

    def __init__(self, dialect: Dialect, book: PageObjects, root: Path) -> None:
        self._say, self._book, self._root = dialect, book, root
        self.pages: dict[str, PageObject] = {}
        self.members: set[tuple[str, str]] = set()  # routes and names
        self.helpers: set[str] = set()
        self._is_settled = False

    def of(self, step: Step, route: str) -> list[str]:
        """The last is the one that does the step."""
        say = self._say
        if step.assertion and step.assertion.kind in UNCHECKED:
            return [
                say.comment(f"Not checked here ({step.assertion.kind}): {step.assertion.expected}")
            ]
        if step.assertion:
            return list(map(say.statement, self._assert(step, step.assertion, route)))
        self._is_settled = step.action == "navigate"
        return list(map(say.statement, self._act(step, route)))

    def _act(self, step: Step, route: str) -> list[Code]:
        say, value = self._say, step.value or ""
        if step.action == "navigate":
            page, address = self._page(self._book.page(route)), address_of(step.target)
            self.members.add((route, "open"))
            given = [] if address == self._book.page(route).address else [address]
            return [say.method(page, "open", *given)]
        if step.locator and step.action != "assert":
            return [self._use(step, route)]
        match step.action:
            case "press":
                return [say.method("page.keyboard", "press", value or "Escape")]
            case "back":
                return [say.method(PAGE, "goBack")]
            case "scroll":
                how = re.fullmatch(r"(up|down|left|right) ([0-9]{1,6})", value)
                right, down = _DIRECTIONS[how[1] if how else "down"]
                pixels = int(how[2]) if how else _FAR
                return [self._helper("scroll", PAGE, right * pixels, down * pixels)]
            case "wait" if not step.target and re.fullmatch(r"[0-9]{1,4}(\.[0-9]+)?", value):
                return [say.method(PAGE, "waitForTimeout", round(float(value) * 1000))]
            case "wait":
                return [self._helper("settle", PAGE)]
        raise Unwritable(f"a step to {step.action} names nothing to {step.action}")

    def _use(self, step: Step, route: str) -> Code:
        say, value, element = self._say, step.value or "", self._element(step, route)
        query, patience = self._book.query(route, step), _patience(step)
        match step.action:
            case "fill":
                return say.method(element, "fill", self._typed(value), **patience)
            case "select":
                return say.method(element, "selectOption", value, **patience)
            case "press":
                return say.method(element, "press", value or "Enter", **patience)
            case "upload":
                files = [relative_to(self._root, Path(each)) for each in value.splitlines()]
                return self._helper("upload", element, *files)
            case "scroll":
                return say.method(element, "scrollIntoViewIfNeeded")
            case "wait":
                return say.method(
                    say.first(element) if query.many else element, "waitFor", **patience
                )
        force: dict[str, Value] = {"force": True} if query.force else {}
        return say.method(element, step.action, **force, **patience)

    def _assert(self, step: Step, assertion: Assertion, route: str) -> list[Code]:
        say, kind, expected = self._say, assertion.kind, squeezed(assertion.expected)
        patience = _patience(step)
        if kind == "url":
            is_whole = expected.startswith(("http://", "https://"))
            address = unquote(address_of(expected) if is_whole else expected)
            return [self._helper("expectAddress", PAGE, address, **patience)]
        if kind == "title":
            return [say.expect(PAGE, "toHaveTitle", self._helper("phrase", expected), **patience)]
        if kind in ("text", "no-text"):
            where = self._element(step, route) if step.locator else PAGE
            if kind == "text":
                return [self._helper("expectText", where, expected, **patience)]
            return [*self._settle(), self._helper("expectNoText", where, expected, **patience)]
        if kind == "no-errors":
            return [self._helper("expectNoErrors", PAGE)]
        element = (
            self._element(step, route) if step.locator else say.method(PAGE, "locator", "body")
        )
        many = bool(step.locator) and self._book.query(route, step).many

        def expect(subject: str, matcher: str, *arguments: Value, **options: Value) -> list[Code]:
            return [say.expect(subject, matcher, *arguments, **options, **patience)]

        match kind:
            case "visible":
                return expect(say.first(element) if many else element, "toBeVisible")
            case "hidden":
                subject = say.first(element) if many else element
                return self._settle() + expect(subject, "toBeHidden")
            case "count" if (count := COUNT.fullmatch(expected)) and count[0] != "at least 0":
                number = int(count[2])
                if count[1] == "at least ":
                    return expect(say.method(element, "nth", number - 1), "toBeVisible")
                if count[1]:
                    return self._settle() + expect(say.method(element, "nth", number), "toBeHidden")
                return ([] if number else self._settle()) + expect(element, "toHaveCount", number)
            case "value" if step.locator and step.locator.role in ("textbox", "searchbox"):
                return expect(element, "toHaveValue", assertion.expected)
            case "value":
                return [self._helper("expectValue", element, expected)]
            case "state" if expected in STATES:
                flag, is_set = STATES[expected]
                if flag in _MATCHERS:
                    return expect(element, ("" if is_set else "not.") + _MATCHERS[flag])
                return [self._helper("expectState", element, flag, is_set)]
            case "aria":
                return expect(element, "toMatchAriaSnapshot", assertion.expected)
        raise Unwritable(f'"{expected}" is no {kind} that a test can check')

    def _settle(self) -> list[Code]:
        """What should be absent is absent from a page that is still loading, too."""
        was_settled, self._is_settled = self._is_settled, True
        return [] if was_settled else [self._helper("settle", PAGE)]

    def _page(self, page: PageObject) -> str:
        self.pages[page.route] = page
        return page.variable(self._say)

    def _element(self, step: Step, route: str) -> Code:
        page, name = self._book.member(route, step)
        self.members.add((route, name))
        return Code(f"{self._page(page)}.{self._say.name(name)}")

    def _helper(self, name: str, *arguments: Value, **options: Value) -> Code:
        self.helpers.add(self._say.name(name))
        return self._say.call(name, *arguments, **options)

    def _typed(self, text: str) -> Code:
        """`${NAME}` is read from the environment, and `$${` stands for `${`."""
        parts, rest = [], ""
        for index, piece in enumerate(_VARIABLE.split(text)):
            if index % 3 < 2 or not piece:
                rest += piece or ""
                continue
            parts += [self._say.literal(rest)] if rest else []
            parts, rest = [*parts, self._helper("env", piece)], ""
        return Code(" + ".join(parts + [self._say.literal(rest)] * bool(rest or not parts)))


def _patience(step: Step) -> dict[str, Value]:
    return {"timeout": round(step.timeout * 1000)} if step.timeout else {}


def relative_to(root: Path, path: Path) -> str:
    """So that the suite works in every checkout."""
    try:
        return Path(os.path.relpath(path, root)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()
