"""Finds the pages in a Markdown route map, whoever wrote it and in whatever layout."""

import re
from collections.abc import Iterator

_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_NOT_PAGES = re.compile(
    r"\b(apis?|endpoints|webhooks?|handlers|excluded|planned|future|removed|redirects|todo)\b", re.I
)
_ALSO_PAGES = re.compile(r"\b(pages?|live|current|frontend|ui)\b|^category \d", re.I)
_NOT_BUILT = re.compile(
    r"❌.*|(planned|todo|removed|deleted|not (created|built|implemented))\b.{0,20}", re.I
)
_ROUTE_COLUMN = re.compile(r"\b(routes?|paths?|urls?|address|pattern)\b", re.I)
_METHOD = re.compile(r"\b(GET|POST|PUT|PATCH|DELETE)\b")
# What may stand before the route on its line: a tree's branches, a bullet, a box, methods.
_LEAD = re.compile(
    r"(?:[\s│├└─|`*+•>,-]|\d+[.)]|\[[ xX]\]"
    r"|(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b(?:/(?=[A-Z]))?)*"
)
_ADDRESS = r"(?:https?://|#?/)(?:[^\s`|\"']|\\\|)*"
_FILE = re.compile(
    r"\.(ico|png|jpe?g|svg|gif|css|[cm]?[jt]sx?|vue|svelte|py|rb|json|xml|txt|md|webmanifest)$"
    r"|^/(api|_next|static)(/|$)"
)


def page_routes(text: str) -> Iterator[str]:
    """Leaves out endpoints, files, diagrams, and routes that are excluded, planned or removed."""
    header: list[str] = []
    for line in _lines_about_pages(text):
        if _is_row(line):
            cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip("|"))]
            found = _in_row(cells, header)
            header = header or cells
        else:
            header = []
            found = _in_line(line)
        yield from (route for route in found if not _FILE.search(route.partition("?")[0]))


def has_plain_spaces(route: str) -> bool:
    """Whether its spaces stand between words, as in `/orders/Blue mug`, and set off no remark."""
    return re.search(r"[^\w%] | [^\w&]|/:\w+ ", route.replace(" & ", " ")) is None


def _is_row(line: str) -> bool:
    return line.startswith("|") or " | " in line or bool(re.fullmatch(r"[-:| ]*\|[-:| ]*", line))


def _lines_about_pages(text: str) -> Iterator[str]:
    skipped_level = 0
    fence: str | None = None
    text = re.sub(r"<!--.*?(-->|\Z)", "", text, flags=re.S)
    for line in map(str.strip, text.replace("\xa0", " ").split("\n")):
        if line.startswith(("```", "~~~")):
            fence = line.strip("`~ ") if fence is None else None
            continue
        if fence is None and (heading := _HEADING.fullmatch(line)):
            level, line = len(heading[1]), heading[2]
            if level <= skipped_level:
                skipped_level = 0
            # The title speaks for the whole file, and "/settings/api" is a route, not a topic.
            topic = re.sub(r"\S*/\S*", "", line)
            other = level > 1 and _NOT_PAGES.search(topic) and not _ALSO_PAGES.search(topic)
            if other and not skipped_level:
                skipped_level = level
        if not skipped_level and fence in (None, "", "text", "txt"):
            yield line


def _in_row(cells: list[str], header: list[str]) -> list[str]:
    if any(_NOT_BUILT.fullmatch(cell.strip("*_ ")) for cell in _status_cells(cells, header)):
        return []
    methods = [cell for cell in cells if _METHOD.search(cell) and _LEAD.fullmatch(cell)]
    if methods and "GET" not in methods[0]:
        return []
    named = [cell for cell, name in zip(cells, header, strict=False) if _ROUTE_COLUMN.search(name)]
    return next(filter(None, map(_in_line, [*named, *cells])), [])


def _status_cells(cells: list[str], header: list[str]) -> list[str]:
    """A cross under "Auth" says nothing of whether the page exists."""
    pairs = zip(cells, header, strict=False)
    return [cell for cell, name in pairs if re.search("status|state|built|exists", name, re.I)]


def _in_line(line: str) -> list[str]:
    if re.search(r"\((planned|todo|removed)\b|~~", line, re.I):
        return []
    lead = _LEAD.match(line)
    rest = line[lead.end() :] if lead else line
    found = re.match(_ADDRESS, rest)
    if found is None:
        # A name first: "- Orders: `/orders`", "- [Orders](/orders)".
        if not (lead and lead[0].strip(" *`>")) and not line.startswith(("* ", "[")):
            return []
        found = re.search(rf"(?:(?<=\]\()#?/[^\s)]*|(?:(?<=`)|(?<=[:–—→-] )){_ADDRESS})", rest)
        if found is None or len(rest[: found.start()].split()) > 5:
            return []
    methods = _METHOD.findall(line[: len(line) - len(rest) + found.start()])
    if methods and "GET" not in methods:
        return []
    is_code = line[: len(line) - len(rest) + found.start()].count("`") % 2 == 1
    first = _with_its_words(found[0], rest[found.end() :], is_code=is_code)
    others = re.match(r"`((?:,\s*`[^`]+`)+)", rest[found.start() + len(first) :])
    routes = [first, *re.findall(r"`((?:https?://|#?/)[^`]*)`", others[1] if others else "")]
    return [re.sub(r"\\(.)", r"\1", re.sub(r"(\*\*)?[,:;]?$", "", route)) for route in routes]


def _with_its_words(start: str, rest: str, *, is_code: bool) -> str:
    """A route goes on after a space, up to the end of its backticks, its cell or its column."""
    whole = start + re.split(r"`|\*\*|\t|\s\s|\s(?:#|//)|\s[-–—→]+\s", rest)[0].rstrip()
    if is_code and not re.search(r" (/|->|→)", code := start + rest.partition("`")[0]):
        return code.rstrip()
    return whole if rest.startswith(" ") and has_plain_spaces(whole) else start
