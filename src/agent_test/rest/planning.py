"""Chooses the rules that a list is held to, by its parameters' names and the rows that it gave."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta, timezone
from functools import partial
from typing import Any

from agent_test.codegen.runtime.api_lists import (
    Reply,
    Row,
    magnitude,
    plain,
    rows_in,
    value_at,
    way_on,
    with_query,
)
from agent_test.model.secrets.bodies import is_secret
from agent_test.model.text import split_words
from agent_test.rest.operations import Call, Operation, Parameter
from agent_test.rest.records import singular
from agent_test.rest.trials import Trial

MAX_SORTS = 12  # of one list
_EAST = timezone(timedelta(hours=9))
_PAGES, _LINKS = "its pages and totals", "its links to the next page"
_PAGING = {
    "size": "limit|perpage|pagesize|size|count|max|maxresults|maxitems|take|top|pagelimit|rows",
    "page": "page|page(number|no|num|index)|p",
    "offset": "(page)?offset|skip|start|start(at|index)",
    "cursor": "(page|next)?(cursor|token)|continuation(token)?|(page|starting)?after|marker",
}
_SORT = re.compile("sort|sort(by|field|key|on|column)|order(by|ing)?")
_DIRECTION = re.compile("(sort|order)?(order|dir|direction)")
_SEARCH = re.compile("q|query|search|search(term|text|query)|keywords?|term|text")
# The words of a parameter that bound a field. With `=`, the bound itself must be let through.
_BOUNDS = {
    **dict.fromkeys(("min", "minimum", "gte", "ge"), ">="),
    **dict.fromkeys(("max", "maximum", "lte", "le"), "<="),
    **dict.fromkeys(("from", "since", "after", "gt", "start"), ">"),
    **dict.fromkeys(("to", "until", "before", "lt", "end"), "<"),
}
_FILLERS = ("filter", "by", "is", "has", "at", "on", "eq", "in", "date", "time")


def paging_of(operation: Operation, reply: Reply) -> dict[str, Any]:
    # A shoe's `size` and an event's `start` are filters.
    fields = {plain(name) for row in (rows_in(reply.data) or [])[:1] for name in row}
    found: dict[str, Parameter] = {}
    for (kind, names), each in itertools.product(_PAGING.items(), operation.query):
        is_fit = kind == "cursor" or each.is_number or "type" not in each.schema
        if is_fit and re.fullmatch(names, plain(each.name)) and plain(each.name) not in fields:
            found.setdefault(kind, each)
    way = next((each for each in ("page", "offset", "cursor") if each in found), None)
    paging: dict[str, Any] = {kind: found[kind].name for kind in ("size", way) if kind in found}
    if size := found.get("size"):
        paging["least"] = max(1, int(size.schema.get("minimum", 1)))
        paging["most"] = int(min(100, size.schema.get("maximum", 100)))
    if way == "page":
        page = found["page"]
        says_zero = re.search(r"\b(0|zero)[- ](based|indexed)|(from|at) (0|zero)\b", page.about)
        paging["first"] = 0 if says_zero or page.schema.get("default") == 0 else 1
    if way is None and way_on(reply, link=True):
        paging["links"] = True
    return paging


def list_trials(operation: Operation, call: Call, reply: Reply, rows: list[Row]) -> Iterator[Trial]:
    paging = paging_of(operation, reply)
    if operation.seen:  # a page has asked for one part of the list
        left_out = {paging.get(each) for each in _PAGING}
        call = Call(call.path, {k: v for k, v in call.query.items() if k not in left_out})
    given = {"address": operation.address(call), "paging": paging}
    others = [each for each in operation.query if each.name not in paging.values()]
    fields = _fields_in(rows)
    sorts = list(itertools.islice(_sorts(others, fields), MAX_SORTS))
    filters = [found for each in others for found in _filters(each, fields)]

    def trial(rule: str, about: str, *after: str, **more: Any) -> Trial:
        return Trial(operation, rule, about, given | more, after=after)

    yield trial("pages_add_up", _PAGES)
    for sort in sorts:
        yield trial("sort_orders", f"the sort by {sort['field']}", _PAGES, **sort)
    for each in filters:
        yield trial("filter_narrows", f"the filter {each['name']}", filters=[each])
    firsts = list({each["name"]: each for each in reversed(filters)}.values())[::-1]
    sure = [each for each in firsts if len(each["fields"]) == 1]
    for one, other in itertools.islice(itertools.combinations(sure, 2), 10):
        about = f"the filters {one['name']} and {other['name']} together"
        alone = (f"the filter {each['name']}" for each in (one, other))
        yield trial("filter_narrows", about, *alone, filters=[one, other])
    for search in (each for each in others if _SEARCH.fullmatch(plain(each.name))):
        searching = partial(trial, "search_narrows", f"the search {search.name}", name=search.name)
        yield searching()
        for name, word in _searches(search, fields):
            yield searching(field=name, word=word)
            searched = with_query(str(given["address"]), {search.name: word})
            for one in sure[:2]:
                about = f"the filter {one['name']}"
                yield trial(
                    "filter_narrows", f"{about} in a search", about, address=searched, filters=[one]
                )
    if paging.keys() <= {"least", "most"}:
        return
    by_links = {k: v for k, v in paging.items() if k in ("size", "least", "most")} | {"links": True}
    variants: list[tuple[str, dict[str, Any]]] = [("", {})]
    variants += [(f"the sort by {each['field']}", each["sort"]) for each in sorts]
    variants += [(f"the filter {each['name']}", {each["name"]: each["value"]}) for each in firsts]
    for about, query in variants:
        address = with_query(str(given["address"]), query)
        if about:
            yield trial("pages_add_up", f"its pages with {about}", _PAGES, address=address)
        if way_on(reply, link=True) and "links" not in paging:
            about = f"{_LINKS}{about and f' with {about}'}"
            yield trial("pages_add_up", about, _PAGES, _LINKS, address=address, paging=by_links)


def _fields_in(rows: list[Row]) -> dict[str, list[Any]]:
    """The values of each field, and of each field of a record in a field."""
    names: dict[str, None] = {}
    for name, value in (item for row in rows for item in row.items()):
        inner = next(iter(value), None) if isinstance(value, list) else value
        names |= dict.fromkeys(
            [f"{name}.{each}" for each in inner] if isinstance(inner, dict) else [name]
        )
    fields = {}
    for name in names:
        found = [value_at(row, name) for row in rows]
        flat = (each for value in found for each in (value if isinstance(value, list) else [value]))
        values = [each for each in flat if isinstance(each, str | int | float) and each != ""]
        if values and not is_secret(name.rpartition(".")[2], values[0]):
            fields[name] = values
    return fields


def _named(words: list[str], fields: Mapping[str, list[Any]]) -> list[str]:
    """The fields that these words name: exactly, or else but for such as `_at` or a unit."""
    wanted = singular("".join(words))
    if exact := [each for each in fields if singular(each) == wanted]:
        return exact[:1]
    core = [singular(each) for each in words if each not in _FILLERS]
    cores = {
        name: [singular(each) for each in split_words(name) if each not in _FILLERS]
        for name in fields
    }
    near = [name for name, its in cores.items() if core and its == core]
    return near or [
        n
        for n, its in cores.items()
        if core and its[:-1] == core and "." not in n and its[-1] in ("cent", "minor", "id")
    ]


def _sorts(
    parameters: list[Parameter], fields: Mapping[str, list[Any]]
) -> Iterator[dict[str, Any]]:
    def is_direction(each: Parameter) -> bool:
        words = " ".join(map(str, (*each.choices, *each.examples))) or each.about
        return bool(_DIRECTION.fullmatch(plain(each.name)) and re.search(r"(?i)\b(de|a)sc", words))

    by = next(
        (
            each
            for each in parameters
            if _SORT.fullmatch(plain(each.name)) and not is_direction(each)
        ),
        None,
    )
    direction = next(filter(is_direction, parameters), None)
    if by is None:
        return
    ways = {
        str(each): str(each).lower().startswith("desc")
        for each in ((direction.choices or ["asc", "desc"]) if direction else ())
    }
    said = f"{by.about} {by.examples} {by.schema.get('default', '')}"
    has_minus = re.search(r"(?<![\w-])-(\w|[`'\") ])|minus", said) is not None
    varied = [name for name, values in fields.items() if "." not in name and len({*values}) > 1]
    varied.sort(key=lambda name: not re.search(rf"\b{re.escape(name)}\b", said))
    free = [f"{sign}{name}" for name in varied for sign in ("", "-")[: 1 + has_minus]]
    values = [str(each) for each in by.choices] or [*map(str, by.examples), *free]
    for value in dict.fromkeys(values):
        words = split_words(value)
        is_down = value.startswith("-") or words[-1:] == ["desc"]
        is_up = words[-1:] == ["asc"] or (has_minus or f"-{value}" in values)
        named = _named(words[:-1] if words[-1:] in (["asc"], ["desc"]) else words, fields)
        if len(named) != 1:
            continue
        sort = {"field": named[0], "is_promised": bool(by.choices) or value in by.examples}
        for way, descending in ways.items() or [("", is_down or (False if is_up else None))]:
            query = {by.name: value} | ({direction.name: way} if direction else {})
            yield sort | {"sort": query, "descending": descending}


def _filters(parameter: Parameter, fields: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    words, name = split_words(parameter.name), plain(parameter.name)
    if any(each.fullmatch(name) for each in (_SORT, _DIRECTION, _SEARCH)) or name == "fields":
        return
    common: dict[str, Any] = {"name": parameter.name}
    if not (named := _named(words, fields)):
        # A record in a field is named by its id or by its name, and the schema seldom says which.
        keys = ["id"] if parameter.is_number else ["login", "slug", "name", "title", "id"]
        held = {
            plain(each): each
            for each in fields
            if singular(each.partition(".")[0]) == singular(name)
        }
        named = [held[each] for key in keys for each in held if each.endswith(key)][:1]
        common |= {"is_a_guess": True} if named else {}
    is_a_start = re.search(r"(?i)\bstart(ing|s)?\b.*\b(from|at|after)\b", parameter.about)
    bound = next((each for each in (*words[-1:], *words[:1]) if each in _BOUNDS), None)
    if len(named) == 1 and not is_a_start:
        values = [each for each in fields[named[0]] if _is_valid(each, parameter)]
        may_widen = re.search(r"(?i)\binclud|\balso\b|\bshow", parameter.about)
        test = "includes" if may_widen and parameter.schema.get("type") == "boolean" else "equals"
        usual = [value for value, _ in Counter(values).most_common()]
        for value in dict.fromkeys(usual[:6] if parameter.choices else [*usual[:2], *usual[-1:]]):
            yield common | {"value": value, "test": test, "fields": named}
        if parameter.repeats and parameter.choices and len(usual) > 1:
            yield common | {"value": usual[:2], "test": test, "fields": named}
    elif bound:
        rest = [each for each in words if each != bound]
        is_dated = not parameter.is_number and not {*rest} - {*_FILLERS}
        dates = [n for n, its in fields.items() if "." not in n and _is_moment(its[0])]
        named = _named(rest, fields) or (dates if is_dated else [])
        test = _BOUNDS[bound]
        if len(test) == 1 and re.search(r"(?i)\binclusive|\b(on|at) or\b", parameter.about):
            test += "="
        sized = (
            v
            for n in named[:1]
            for v in fields[n]
            if magnitude(v) and not str(v).startswith(("000", "9999"))
        )
        values = sorted(sized, key=lambda each: magnitude(each) or 0)
        for value in dict.fromkeys(values[len(values) * part // 3] for part in (1, 2) if values):
            for spelled in _spelled_for(parameter, value):
                yield common | {"value": spelled, "test": test, "fields": named}


def _is_moment(value: Any) -> bool:
    return isinstance(value, str) and "-" in value[1:] and magnitude(value) is not None


def _spelled_for(parameter: Parameter, value: Any) -> list[Any]:
    """A moment is also given in another time zone, where it is the same moment."""
    kind = parameter.schema.get("format")
    if not _is_moment(value) or kind not in ("date", "date-time"):
        return [value]
    if kind == "date" or len(value) == 10:
        return [value[:10] + "T00:00:00Z" * (kind != "date")]
    moment = datetime.fromisoformat(value)
    return [value, moment.astimezone(_EAST).isoformat()] if moment.tzinfo else [value]


def _is_valid(value: Any, parameter: Parameter) -> bool:
    if parameter.choices:
        return value in parameter.choices
    is_switch = parameter.schema.get("type") == "boolean"
    is_number = not isinstance(value, bool) and magnitude(value) is not None
    return (
        is_switch == isinstance(value, bool)
        and (is_number or not parameter.is_number)
        and len(str(value)) < 100
    )


def _searches(parameter: Parameter, fields: Mapping[str, list[Any]]) -> Iterator[tuple[str, str]]:
    """Words from the fields that its description names."""
    about = {singular(each) for each in split_words(parameter.about)}
    for name in [each for each in fields if singular(each) in about][:3]:
        words = [word for each in fields[name] for word in re.findall(r"[^\W\d_]{4,}", str(each))]
        for word in words[:1]:
            yield name, word
            if re.search(r"(?i)insensitiv|ignor\w+ (the )?case", parameter.about):
                yield name, word.swapcase()
