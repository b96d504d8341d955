"""Which routes a set of changed files can affect, through what imports what."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from agent_test.model.source_routes import SourceReading, SourceRoute
from agent_test.routes.source.pages import is_catch_all, looseness, serving
from agent_test.routes.source.tree import SourceTree

_NOT_OF_THE_APP = re.compile(
    r"""(^|/)(tests?|__tests__|__snapshots__|e2e|cypress|\.github|\.vscode|\.idea)/
    | (^|/)(test_[^/]*|[^/]*_test|tests|conftest)\.py$ | \.(test|spec|stories)\.\w+$
    | (^|/)(README|CHANGELOG|CHANGES|CONTRIBUTING|LICEN[CS]E|CODE_OF_CONDUCT|CODEOWNERS)[^/]*$
    | (^|/)(ROUTE_MAP[^/]*|\.gitignore|\.editorconfig|\.monkey-test[^/]*)$ | (^|/)monkey-test-
    """,
    re.VERBOSE,
)
_PROSE = re.compile(r"^docs?/.*\.(md|rst|png|jpe?g|gif|svg)$")
_MAX_LINKS = 4  # of a chain of files, in a reason


@dataclass(frozen=True)
class Affected:
    """The pages that a set of changed files can affect, each with the reason."""

    everything: str | None = None  # why no route can be ruled out
    pages: Sequence[SourceRoute] = ()
    reasons: dict[SourceRoute, str] = field(default_factory=dict)
    reading: SourceReading | None = None  # kept for the crawl, so that the source is read once

    @property
    def nothing(self) -> bool:
        return not (self.everything or self.reasons)

    def reason(self, address: str) -> str | None:
        """Why a route, given as a pattern or a URL, has to be tested. None: it need not be."""
        if self.everything or self.nothing:
            return self.everything
        fitting = list(serving(address, self.pages))
        # Under a base path that the source does not know of.
        fitting = fitting or list(serving(re.sub(r"^.*?(?=/#/)", "", address), self.pages))
        if not fitting or (is_catch_all(fitting[0].path) and fitting[0].excluded):
            return "the source does not show what renders it"
        best = (page for page in fitting if looseness(page.path) == looseness(fitting[0].path))
        return next((self.reasons[page] for page in best if page in self.reasons), None)

    def under(self, base: str) -> "Affected":
        """For an app that is served below a path of which its source says nothing."""
        if any(f"{page.path}/".startswith(base) for page in self.pages):
            return self
        moved = {page: replace(page, path=base + page.path[1:]) for page in self.pages}
        reasons = {moved[page]: reason for page, reason in self.reasons.items()}
        return Affected(self.everything, list(moved.values()), reasons)


def affected_by(
    changed: Sequence[str], tree: SourceTree, reading: SourceReading, optional: Collection[str] = ()
) -> Affected:
    """A file in `optional` counts only if a route uses it."""
    graph = _Graph(reading)
    pages = [route for route in reading.routes if route.kind == "page"]
    serves_docs = any(re.search(r"/docs?\b", page.path) and page.files for page in pages)
    causes = {}
    for file in changed:
        is_beside = _NOT_OF_THE_APP.search(file) or (_PROSE.search(file) and not serves_docs)
        if file in graph.uses:
            causes[file] = f"{file} changed"
        elif not (file in optional or is_beside):
            what = "changed" if file in tree or file.startswith(("../", ".")) else "is gone"
            return Affected(f"{file} {what}, which cannot be traced to routes")
    hit = graph.reaching(causes, reading.routes)
    reasons = {route: why for route, why in hit.items() if route.kind == "page"}
    if pages and len(reasons) == len(pages) and len(set(reasons.values())) == 1 < len(pages):
        return Affected(f"{reasons[pages[0]]}, and every page depends on it")
    doubts = {file: why.rstrip(".") for file in graph.uses if (why := reading.untraced(file))}
    # What is picked at run time is a template or a script, never a Python module.
    if not all(file.endswith(".py") for file in causes):
        reasons = graph.reaching(doubts, pages) | reasons
    views = {page.files[0] for page in pages if page.files}
    for endpoint, why in hit.items():
        if endpoint.kind == "page" or len(reasons) == len(pages):
            continue
        callers = graph.callers_of(endpoint, why, tree, pages)
        # An endpoint among the views of some pages is taken to serve those pages.
        is_built_in = not endpoint.files and not views.isdisjoint(graph.files_of(reasons))
        if not (callers or is_built_in or not views.isdisjoint(endpoint.files[:1])):
            return Affected(f"{why}; any page may use {endpoint.path}")
        reasons = callers | reasons
    return Affected(None, pages, reasons)


class _Graph:
    def __init__(self, reading: SourceReading) -> None:
        routes = reading.routes
        self._rendering = {file for route in routes for file in route.files}
        self._tables = {file for route in routes for file in route.declared_in}
        self.uses: dict[str, set[str]] = {}
        self._used_by: dict[str, list[str]] = defaultdict(list)
        waiting = deque(sorted(self._rendering | self._tables))
        while waiting:
            if (file := waiting.popleft()) in self.uses:
                continue
            used = set(reading.imports(file)) - {file}
            # A table imports every page, and yet one page does not depend on the next.
            is_table = file in self._tables and file not in self._rendering
            self.uses[file] = used - self._rendering if is_table else used
            for each in sorted(self.uses[file]):
                self._used_by[each].append(file)
                waiting.append(each)

    def files_of(self, routes: Iterable[SourceRoute]) -> set[str]:
        return {file for route in routes for file in route.files}

    def reaching(
        self, causes: dict[str, str], routes: Iterable[SourceRoute]
    ) -> dict[SourceRoute, str]:
        """`causes` says of each file what is the matter with it."""
        chains: dict[str, tuple[str, ...]] = {f: (f,) for f in causes if f in self.uses}
        waiting = deque(chains)
        while waiting:
            file = waiting.popleft()
            for user in self._used_by[file]:
                if user not in chains:
                    chains[user] = (*chains[file], user)
                    waiting.append(user)
        found = {}
        for route in routes:
            ways = [chains[file] for file in route.files if file in chains]
            for table in (file for file in route.declared_in if file in chains):
                shared = (each for each in self.uses[table] - self._rendering if each in chains)
                ways += [(table,)] if table in causes else [(*chains[f], table) for f in shared]
            if ways:
                first, *rest = min(ways, key=lambda way: (len(way), way))
                rest = rest if len(rest) <= _MAX_LINKS else [*rest[:2], "…", rest[-1]]
                found[route] = causes[first] + (f", used by {' → '.join(rest)}" if rest else "")
        return found

    def callers_of(
        self, endpoint: SourceRoute, why: str, tree: SourceTree, pages: Sequence[SourceRoute]
    ) -> dict[SourceRoute, str]:
        """The pages whose files spell the start of the endpoint's path."""
        start = endpoint.path.partition("/:")[0].rstrip("/")
        if not start:
            return {}
        spelled = re.compile(rf"""["'`}}]{re.escape(start)}[/"'`?$]""")
        own = {*endpoint.files[:1], *endpoint.declared_in}
        files = [f for f in self.uses if f not in own and spelled.search(tree.cached_text(f))]
        return self.reaching({f: f"{why}; {f} calls {endpoint.path}" for f in files}, pages)
