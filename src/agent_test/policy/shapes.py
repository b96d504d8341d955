"""What the arguments of a call look like: a query, or the fields of a record."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agent_test.policy.bodies import ACTION_KEYS, is_plain_select
from agent_test.policy.lexicon.names import word_set, words_of

# The parts that a query may have. The first three are seldom anything else; an app also stores
# the others, as preferences or in records.
_PARTS = {
    "position": word_set(
        """page paged pagenum pagenumber pageno pageindex currentpage current offset skip cursor
        pagetoken startrow startat startindex limitstart pagination paging start from after before
        seite pagina"""
    ),
    "limit": word_set("limit take top first maxresults length size endrow"),
    "match": word_set(
        """q query queries search term terms keyword keywords filter filters where criteria txt
        conditions domain jql facets aggs expr prefix filtermodel"""
    ),
    "order": word_set("sort sortby sorter sorting orderby ordering sortmodel dir direction"),
    "size": word_set("pagesize perpage pagelength hitsperpage itemsperpage rowsperpage"),
    "period": word_set("to end since until range period timerange daterange year month"),
    "shape": word_set(
        "fields columns select groupby metrics dimensions interval parameters include expand ids"
    ),
}
_TELLING = frozenset(("position", "limit", "match"))
_WRAPPERS = word_set("params kwargs args body request input json variables options payload batch")
_RECORD_KEYS = word_set(
    """name title description label text content body message comment note email phone quantity
    qty price amount rating position event done completed enabled checked"""
)
# By their last word: the keys that name a record, or belong to the request itself.
_NO_VALUES = ACTION_KEYS | word_set(
    """id uuid pk key slug token nonce wpnonce csrf csrfmiddlewaretoken type draw lang language
    locale timezone format"""
)
_MAX_OTHER_FIELDS = 3
_DEEPEST = 6


@dataclass(frozen=True)
class ArgumentShape:
    """How much a call's arguments look like a query, and how much like a record to store."""

    parts: frozenset[str]  # of a query
    structured: bool  # it holds a whole query, as an object or in SQL
    others: frozenset[str]  # the keys that are no part of a query
    has_values: bool  # some of those do more than name a record
    is_record: bool  # it gives values to fields that records have
    is_long: bool  # it gives more values than a read tends to
    values: tuple[Any, ...]  # of `others`

    def weight(self, *, named: bool) -> int:
        """Returns 2 for what can only be a query, 1 for what may well be one, and else 0."""
        paged = len(self.parts) > 1 and (
            "position" in self.parts or self.parts >= _TELLING - {"position"}
        )
        if paged or self.structured:
            return 2
        return int(bool(self.parts & _TELLING or (self.parts and named)))


def shape_of(arguments: Any) -> ArgumentShape:
    parts, others, structured = set(), {}, False
    for key, value in _fields(arguments, 0):
        words = words_of(key) or ("id",)
        if isinstance(value, str) and is_plain_select(value):
            structured = True
        elif part := _part_of(words, value):
            parts.add(part)
            structured |= words in (("query",), ("queries",)) and isinstance(value, dict | list)
        else:
            others[words] = value
    values = {words: value for words, value in others.items() if words[-1] not in _NO_VALUES}
    given = [words[-1] for words, value in values.items() if value not in ("", None, [], {})]
    return ArgumentShape(
        frozenset(parts),
        structured,
        frozenset(map("".join, others)),
        has_values=bool(values),
        is_record=not _RECORD_KEYS.isdisjoint(given),
        is_long=len(given) > _MAX_OTHER_FIELDS,
        values=tuple(others.values()),
    )


def _part_of(words: tuple[str, ...], value: Any) -> str | None:
    """Returns which part of a query a key is, if any.

    It goes by the whole key, or by one end: `filter[status]`, `searchText`, `query[paged]`.
    """
    name = "".join(words)
    is_number = not isinstance(value, bool) and re.fullmatch(r"\d{1,9}", str(value)) is not None
    if name in ("start", "from", "after", "before") and not is_number:
        return "period"
    if name in ("page", "current", *_PARTS["limit"]) and not (is_number or isinstance(value, dict)):
        return None
    if str(value).lower() in ("asc", "desc") or words[:2] == ("order", "0"):
        return "order"
    if part := next((part for part, keys in _PARTS.items() if name in keys), None):
        return part
    is_page = is_number and re.fullmatch(r"p|pagen\d+|\w+page(no|num|number|index)?", name)
    if (is_page and "per" not in words) or words[-1] in ("paged", "offset", "cursor"):
        return "position"
    if re.fullmatch(r"(start|end|from|to)(time|date)|(time|date)(from|to|start|end)", name):
        return "period"
    if {"search", "filter", "filters", "query"}.intersection(words[:1] + words[-1:]):
        return "match"
    return {"sort": "order", "columns": "shape"}.get(words[0])


def _fields(arguments: Any, depth: int) -> Iterator[tuple[str, Any]]:
    """The top-level fields, seen through lists and through objects that only wrap them."""
    if depth > _DEEPEST:
        return
    if isinstance(arguments, list):
        for item in arguments:
            yield from _fields(item, depth + 1)
    elif isinstance(arguments, dict):
        for key, value in arguments.items():
            wraps = key.lower() in _WRAPPERS or key.isdigit() or key in ("data", "value")
            if wraps and isinstance(value, dict | list):
                yield from _fields(value, depth + 1)
            else:
                yield key, value
