"""Writes the steps of a suite's test as statements, which find elements through page objects."""

import os
import re
from pathlib import Path

from agent_test.codegen.assertions import (
    ABOUT_THE_PAGE,
    UNCHECKED,
    Unwritable,
    assertion_code,
    expects_absence,
    timeout_option,
)
from agent_test.codegen.dialects import HISTORY_METHODS, PAGE, Code, Dialect, Value
from agent_test.codegen.page_objects import PageObject, PageObjects
from agent_test.codegen.pointer import pointer_code, resize_code
from agent_test.model.sample_files import is_sample
from agent_test.model.steps import Assertion, Step
from agent_test.model.urls import address_of

_VARIABLE = re.compile(r"\$(\$\{)|\$\{([A-Za-z_]\w*)\}", re.ASCII)
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_FAR = 100_000  # pixels


class StepWriter:
    """Writes the statements of one test, and notes what the test's file has to import for them."""

    def __init__(self, dialect: Dialect, page_objects: PageObjects, root: Path) -> None:
        """`root` is the suite's folder, from which the paths of uploaded files start."""
        self._dialect = Dialect(dialect.language)  # a new one, whose `helpers` are this test's
        self._page_objects, self._root = page_objects, root
        self._is_settled = False
        self.helpers = self._dialect.helpers
        self.pages: dict[str, PageObject] = {}  # by route
        self.members: set[tuple[str, str]] = set()  # the route and name of each that is used

    def statements(self, step: Step, route: str) -> list[str]:
        """The last is the one that does the step."""
        dialect, assertion = self._dialect, step.assertion
        if assertion and assertion.kind in UNCHECKED:
            return [dialect.comment(f"Not checked here ({assertion.kind}): {assertion.expected}")]
        if assertion:
            return list(map(dialect.statement, self._assertion(step, assertion, route)))
        self._is_settled = step.action == "navigate"
        if step.locator and step.action not in ("navigate", "assert"):
            return [dialect.statement(self._element_action(step, route))]
        return [dialect.statement(self._page_action(step, route))]

    def _page_action(self, step: Step, route: str) -> Code:
        dialect, value = self._dialect, step.value or ""
        if method := HISTORY_METHODS.get(step.action):
            return dialect.method(PAGE, method)
        match step.action:
            case "navigate":
                page, address = self._page_objects.page(route), address_of(step.target)
                self.members.add((route, "open"))
                given = [] if address == page.address else [address]
                return dialect.method(self._variable(page), "open", *given)
            case "press":
                return dialect.method("page.keyboard", "press", value or "Escape")
            case "scroll":
                how = re.fullmatch(r"(up|down|left|right) ([0-9]{1,6})", value)
                right, down = _DIRECTIONS[how[1] if how else "down"]
                pixels = int(how[2]) if how else _FAR
                return dialect.helper("scroll", PAGE, right * pixels, down * pixels)
            case "resize":
                return resize_code(step, dialect, PAGE)
            case "wait" if not step.target and re.fullmatch(r"[0-9]{1,4}(\.[0-9]+)?", value):
                return dialect.method(PAGE, "waitForTimeout", round(float(value) * 1000))
            case "wait":
                return dialect.helper("settle", PAGE)
        raise Unwritable(f"a step to {step.action} names nothing to {step.action}")

    def _element_action(self, step: Step, route: str) -> Code:
        dialect, value, element = self._dialect, step.value or "", self._element(step, route)
        query, timeout = self._page_objects.query(route, step), timeout_option(step)
        match step.action:
            case "fill":
                return dialect.method(element, "fill", self._with_variables(value), **timeout)
            case "select":
                return dialect.method(element, "selectOption", value, **timeout)
            case "press":
                return dialect.method(element, "press", value or "Enter", **timeout)
            case "upload" if is_sample(value):
                raise Unwritable("a made-up file cannot be uploaded by a suite")
            case "upload":
                files = [relative_to(self._root, Path(each)) for each in value.splitlines()]
                return dialect.helper("upload", element, *files)
            case "scroll":
                return dialect.method(element, "scrollIntoViewIfNeeded")
            case "wait":
                one = dialect.first(element) if query.many else element
                return dialect.method(one, "waitFor", **timeout)
        force: dict[str, Value] = {"force": True} if query.force else {}
        onto = self._element(Step(action="hover", locator=step.to), route) if step.to else None
        return pointer_code(step, dialect, element, onto, **force, **timeout)

    def _assertion(self, step: Step, assertion: Assertion, route: str) -> list[Code]:
        element, many = None, False
        if step.locator and assertion.kind not in ABOUT_THE_PAGE:
            element, many = self._element(step, route), self._page_objects.query(route, step).many
        code = assertion_code(step, self._dialect, element, many=many)
        if self._is_settled or not expects_absence(assertion):
            return [code]
        self._is_settled = True
        return [self._dialect.helper("settle", PAGE), code]

    def _variable(self, page: PageObject) -> str:
        self.pages[page.route] = page
        return page.variable(self._dialect)

    def _element(self, step: Step, route: str) -> Code:
        page, name = self._page_objects.member(route, step)
        self.members.add((route, name))
        return Code(f"{self._variable(page)}.{self._dialect.name(name)}")

    def _with_variables(self, text: str) -> Code:
        """`${NAME}` is read from the environment, and `$${` stands for `${`."""
        parts, rest = [], ""
        for index, piece in enumerate(_VARIABLE.split(text)):
            if index % 3 < 2 or not piece:
                rest += piece or ""
                continue
            parts += [self._dialect.literal(rest)] if rest else []
            parts, rest = [*parts, self._dialect.helper("env", piece)], ""
        return Code(" + ".join(parts + [self._dialect.literal(rest)] * bool(rest or not parts)))


def relative_to(root: Path, path: Path) -> str:
    """The path as seen from `root`, so that a suite works in every checkout."""
    try:
        return Path(os.path.relpath(path, root)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()
