"""Gathers the locators of a plan into one page object for each route, and names them."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from keyword import iskeyword
from typing import Protocol

from agent_test.browser.locators.candidates import guess_for
from agent_test.codegen.dialects import Code, Dialect
from agent_test.model.patterns import is_parameter, segments_of
from agent_test.model.queries import Query
from agent_test.model.steps import Locator, Step
from agent_test.model.text import split_words
from agent_test.model.urls import address_of

_KINDS = {
    "textbox": "field",
    "searchbox": "field",
    "spinbutton": "field",
    "combobox": "select",
    "listbox": "select",
    "columnheader": "header",
    "menuitem": "item",
    "listitem": "item",
    "generic": "element",
    "": "element",
}
_MAX_WORDS = 5
_WIDTH = 100


class RecordedSteps(Protocol):
    """The steps of one test, and the route that each was taken on."""

    steps: list[Step]
    routes: list[str]


@dataclass
class PageObject:
    """The class that a suite gets for one route, with a member for each element that it uses."""

    route: str
    stem: str  # ASCII words
    address: str | None = None  # what `open` goes to
    members: dict[str, Query] = field(default_factory=dict)  # by the words of their names

    def class_name(self) -> str:
        return "".join(word.capitalize() for word in self.stem.split()) + "Page"

    def module(self, dialect: Dialect) -> str:
        joined = self.stem.replace(" ", "_" if dialect.is_python else "-")
        return f"{joined}_page" if dialect.is_python else f"{joined}.page"

    def path(self, dialect: Dialect) -> str:
        return f"pages/{self.module(dialect)}.{'py' if dialect.is_python else 'ts'}"

    def variable(self, dialect: Dialect) -> str:
        return dialect.name(f"{self.stem} page")


class PageObjects:
    """The page objects of some recordings. `stems` are those that routes had before."""

    def __init__(
        self, recordings: Iterable[RecordedSteps], stems: dict[str, str] | None = None
    ) -> None:
        self._stems = dict(stems or {})
        self.pages: dict[str, PageObject] = {}
        uses = [use for each in recordings for use in zip(routes_of(each), each.steps, strict=True)]
        self._tried = {
            (route, _identity(step.locator)): step.locator.query
            for route, step in uses
            if step.locator and step.locator.query
        }
        # Names that a repair has fixed come first, so that no other control takes them.
        for route, step in sorted(uses, key=lambda use: not _fixed_name(use[1])):
            if step.action == "navigate":
                page = self.page(route)
                page.address = page.address or address_of(step.target)
            elif step.locator:
                self.member(route, step)

    def page(self, route: str) -> PageObject:
        if route not in self.pages:
            if not re.fullmatch(r"[a-z][a-z0-9]*( [a-z0-9]+)*", self._stems.get(route, "")):
                self._stems[route] = _free(_stems_for(route), self._stems.values())
            self.pages[route] = PageObject(route, self._stems[route])
        return self.pages[route]

    def member(self, route: str, step: Step) -> tuple[PageObject, str]:
        locator, page = step.locator, self.page(route)
        assert locator is not None
        query = locator.query or self._tried.get((route, _identity(locator))) or guess_for(step)
        for name, known in page.members.items():
            if known.hops == query.hops and _fixed_name(step) in ("", name):
                return page, name
        names = [_fixed_name(step)] if _fixed_name(step) else _names_for(locator, query)
        name = _free(names, [*page.members, "page", "open", "constructor"])
        page.members[name] = query
        return page, name

    def query(self, route: str, step: Step) -> Query:
        page, name = self.member(route, step)
        return step.locator.query if step.locator and step.locator.query else page.members[name]


def routes_of(recording: RecordedSteps) -> list[str]:
    """One for each step. Where the recording has too few, its last stands for the rest."""
    last = recording.routes[-1] if recording.routes else "/"
    routes = (recording.routes + [last] * len(recording.steps))[: len(recording.steps)]
    return [route or "/" for route in routes]


def words_of(text: str, most: int = _MAX_WORDS) -> list[str]:
    """Those that can be part of an identifier in both languages."""
    plain = "".join(
        unicodedata.normalize("NFKD", char)[0] if "\u00c0" <= char <= "\u024f" else char
        for char in text[:200]
    )
    return [word[:24] for word in split_words(plain) if f"a{word[:24]}".isidentifier()][:most]


def _identity(locator: Locator) -> str:
    return repr(locator.model_dump(exclude={"query"}))


def _fixed_name(step: Step) -> str:
    query = step.locator and step.locator.query
    words = words_of(query.member, 20) if query else []
    return " ".join(_led_by_a_letter(words)) if words else ""


def _stems_for(route: str) -> list[str]:
    parts = [
        ["detail"] if is_parameter(segment) else words_of(segment, 3)
        for segment in segments_of(route)
    ]
    parts = [words for each in parts if (words := [w for w in each if w.isascii()])]
    stems = [[word for each in parts[-last:] for word in each] for last in (3, 4, 6)]
    return [" ".join(_led_by_a_letter(words or ["home"])) for words in stems]


def _names_for(locator: Locator, query: Query) -> list[str]:
    """The shortest first."""
    hops = [hop for hop in query.hops if hop.text or hop.by in ("css", "test-id")]
    said = locator.name or locator.label or locator.text or locator.column or locator.test_id
    if locator.role == "row":
        said = locator.row or said
    if not words_of(said or "") and hops and hops[-1].by != "having":
        said = re.split(r"[.#=>]", re.sub(r":nth-of-type\(\d+\)", "", hops[-1].value))[-1]
        said = hops[-1].text or said
    kind = words_of(_KINDS.get(locator.role, locator.role), 1) or ["element"]
    words = [word for word in words_of(said or "") if word not in kind]
    if any(hop.match == "any-numbers" for hop in hops):
        words = [word for word in words if not word.isdigit()]
    name = _led_by_a_letter([*words, *kind] if "".join(words[:1]).isidentifier() else kind + words)
    scopes = [locator.row or "", *(hop.text for hop in reversed(hops)), locator.dialog or ""]
    longer = [
        [*name, "in", *scope]
        for each in scopes
        if not set(scope := words_of(each, 3)) <= set(words_of(said or "", 20))
    ]
    is_one_of_many = not words or locator.row
    return [" ".join(each) for each in ([*longer, name] if is_one_of_many else [name, *longer])]


def _led_by_a_letter(words: list[str]) -> list[str]:
    return words if words[0].isidentifier() and not iskeyword("_".join(words)) else ["the", *words]


def _free(names: list[str], taken: Iterable[str]) -> str:
    used: Container[str] = {each.replace(" ", "") for each in taken}
    numbered = (f"{names[0]} {number}" for number in range(2, 100_000))
    return next(
        each for group in (names, numbered) for each in group if each.replace(" ", "") not in used
    )


def render_page(page: PageObject, dialect: Dialect) -> str:
    lines = _python(page, dialect) if dialect.is_python else _typescript(page, dialect)
    return "\n".join(lines) + "\n"


def _typescript(page: PageObject, ts: Dialect) -> Iterator[str]:
    yield f'import type {{ {"Locator, " * bool(page.members)}Page }} from "@playwright/test";'
    yield from ['import { visit } from "../support/app";'] if page.address else []
    yield from ("", ts.comment(f"The page at {page.route}"), f"export class {page.class_name()} {{")
    yield from (f"  readonly {ts.name(name)}: Locator;" for name in sorted(page.members))
    if page.members:
        yield from ("", "  constructor(readonly page: Page) {")
        for name, query in sorted(page.members.items()):
            head, calls = f"    this.{ts.name(name)} = page", ts.chain(query.hops)
            line = f"{head}.{'.'.join(calls)};"
            yield line if len(line) <= _WIDTH else "\n      .".join([head, *calls]) + ";"
        yield "  }"
    else:
        yield "  constructor(readonly page: Page) {}"
    if page.address:
        yield from ("", f"  async open(address = {ts.literal(page.address)}) {{")
        yield from ("    await visit(this.page, address);", "  }")
    yield "}"


def _python(page: PageObject, py: Dialect) -> Iterator[str]:
    is_counted = any(hop.match == "any-numbers" for q in page.members.values() for hop in q.hops)
    yield from ("import re", "") if is_counted else ()
    yield "from playwright.sync_api import Page"
    yield from ("", "from support.app import visit") if page.address else ()
    yield from ("", "", py.comment(f"The page at {page.route}"), f"class {page.class_name()}:")
    yield from ("    def __init__(self, page: Page) -> None:", "        self.page = page")
    for name, query in sorted(page.members.items()):
        head, calls = f"        self.{py.name(name)} = ", py.chain(query.hops)
        line = f"{head}page.{'.'.join(calls)}"
        broken = f"{head}(\n            page." + "\n            .".join(calls) + "\n        )"
        yield line if len(line) <= _WIDTH else broken
    if page.address:
        yield from ("", f"    def open(self, address: str = {py.literal(page.address)}) -> None:")
        yield f"        {py.call('visit', Code('self.page'), Code('address'))}"
