"""What an API must keep to. The same code finds a fault, replays it, and is copied into its test.

A rule sends its own requests, and yields an aspect and a sentence for each thing that is wrong.
"""

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from agent_test.codegen.runtime.api_lists import (
    IDS,
    CannotTell,
    Paging,
    Reply,
    Row,
    Send,
    facts_in,
    key_of,
    magnitude,
    masked,
    name_of,
    pages_of,
    record_in,
    rows_in,
    shown,
    value_at,
    whole_list,
    with_query,
)

Problems = Iterator[tuple[str, str]]

MAX_OPENED = 150
NO_SUCH_WORD = "qzxjvkwq"
TOTAL = r"(total|filter(ed)?|result)?(count|total)|total(items|elements|results|records|entries)"
# Databases differ in how they order text.
COLLATIONS: tuple[Callable[[str], Any], ...] = (
    str,
    str.casefold,
    str.upper,
    lambda text: re.sub(r"[\W_]", "", text.casefold()),
    lambda text: re.sub(r"\d+", lambda number: number[0].zfill(20), text.casefold()),
)


def is_failure(reply: Reply) -> bool:
    """Whether the server broke. With 501 or 503 it says that it does not offer something."""
    return reply.status == 0 or (reply.status >= 500 and reply.status not in (501, 503))


def problem_in(reply: Reply) -> str:
    said = " ".join(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", reply.text).split())
    return f"{reply.request} answers {reply.status or 'nothing'}. {masked(said)[:500]}".strip()


def answers(
    send: Send,
    address: str,
    method: str = "GET",
    body: Any = None,
    control: str | None = None,
    creation: Mapping[str, Any] | None = None,
    gives_pages: bool = False,
) -> Problems:
    """`control` is a sound request. If it succeeds, a refusal of this one is an answer too.

    `creation` makes the record that a write is for, whose fields `address` then names in braces.
    """
    if creation:
        record = record_in(send(creation["address"], "POST", creation["body"]).succeeded().data)
        if creation["marker"] not in record.values() or not (
            own := address_of_row(address, record)
        ):
            raise CannotTell(f"{creation['address']} has made no record to try it on")
        address = own
    reply = send(address, method, body)
    if is_failure(reply):
        yield "error", problem_in(reply)
    elif control and reply.status in (400, 404, 409, 410, 413, 414, 422):
        yield from answers(send, control, gives_pages=gives_pages)
    elif method != "GET" and reply.status in (400, 409, 413, 415, 422):
        return
    elif reply.succeeded().is_a_page and not gives_pages:
        raise CannotTell(f"{reply.request} answers with a web page")


def query_runs(send: Send, address: str, body: Any, error: str = "") -> Problems:
    """For GraphQL. `error` is part of the message that is wrong; without it, any is."""
    reply, query = send(address, "POST", body), " ".join(str(body.get("query")).split())[:400]
    messages = [str(each) for each in value_at(reply.data, "errors.message") or ()]
    if wrong := [each for each in messages if error in each]:
        yield "error", f"The query {query} gets the error: {wrong[0]}"
    elif is_failure(reply):
        yield "error", f"{problem_in(reply)} The query is {query}"
    elif messages or not value_at(reply.succeeded().data, "data"):
        raise CannotTell(f"{reply.request} answers with no data, or another error")


def mismatches(schema: Mapping[str, Any], data: Any) -> Iterator[Any]:
    """The errors of jsonschema-rs, less those that users know for false alarms."""
    import jsonschema_rs

    def innermost(error: Any) -> Iterator[Any]:
        keyword = error.schema_path[-1] if error.schema_path else ""
        if keyword in ("anyOf", "oneOf"):
            if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.OneOfMultipleValid):
                return
            near = [
                branch
                for branch in error.kind.context
                if not any(is_other_type(each, error) for each in branch)
            ]
            inner = [each for first in near[:1] for wrong in first for each in innermost(wrong)]
            yield from inner if len(near) == 1 else [error]
        elif keyword != "format" or (
            error.instance and error.kind.format in ("date-time", "date", "uuid")
        ):
            yield error

    def is_other_type(error: Any, outer: Any) -> bool:
        return bool(error.schema_path[-1] == "type" and error.instance_path == outer.instance_path)

    for error in jsonschema_rs.validator_for(dict(schema), validate_formats=True).iter_errors(data):
        yield from innermost(error)


def fits_schema(
    send: Send, address: str, schema: Mapping[str, Any], at: Sequence[str] = (), status: int = 200
) -> Problems:
    """`schema` is of the values `at` that place in the reply, where `*` is each item of a list."""
    reply = send(address)
    if reply.status != status:
        raise CannotTell(f"{reply.request} answers {reply.status}, not {status}")
    if reply.data is None and reply.text.strip() != "null":
        yield "schema", f"{reply.request} answers with no JSON, but with {shown(reply.text)}."
        return
    places: list[tuple[str, Any]] = [("", reply.data)]
    for name in at:
        places = [
            (f"{path}/{key}", inner)
            for path, value in places
            if isinstance(value, list | dict)
            for key, inner in (enumerate(value) if isinstance(value, list) else value.items())
            if name in ("*", key)
        ]
    if not places:
        raise CannotTell(f"the reply to {reply.request} has no {'/'.join(at)}")
    for path, value in places:
        for error in mismatches(schema, value):
            place = "/".join([path, *map(str, error.instance_path)]) or "its top"
            value_shown = shown(error.instance, place.rpartition("/")[2])
            is_missing = error.schema_path[-1:] == ["required"]
            message = error.message if is_missing else f"the schema forbids {value_shown}"
            yield "schema", f"In the reply to {reply.request}, at {place}: {message}."


def hashes_in(reply: Reply) -> list[str]:
    """The fields for a password whose values are spelled as those of a hash function."""
    hashed = r"(?:\$(?:2[aby]|argon2|scrypt|[156y]\$)|pbkdf2|scrypt[:$]|bcrypt|[\da-f]{32})"
    return re.findall(rf'(?i)"(\w*pass(?:wor)?d\w*)"\s*:\s*"{hashed}', reply.text)


def keeps_passwords(send: Send, address: str) -> Problems:
    if not ((reply := send(address).succeeded()).data and rows_in(reply.data) != []):
        raise CannotTell(f"{reply.request} answers with no record")
    for name in hashes_in(reply):
        yield "access", f"The reply to {reply.request} has the field {name}."


def pages_add_up(send: Send, address: str, paging: Paging) -> Problems:
    """Small pages hold each record once, and the totals beside them are right."""
    rows, is_whole = whole_list(send, address, paging)
    if not rows:
        raise CannotTell(f"{address} is empty")
    known = {key_of(row): row for row in rows}
    found: dict[str, str] = {}
    size = max(math.ceil(len(rows) / 4), paging.get("least", 1))
    dividing = [n for n in range(size, len(rows)) if len(rows) % n == 0][:1]
    for each in {size + (len(rows) % size == 0 and size > 1), *dividing}:
        pages = pages_of(send, address, paging, min(each, paging.get("most", 100)))
        replies = list(pages if is_whole else itertools.islice(pages, 4))
        found |= dict(_paging_problems(replies, known if is_whole else None, paging, each))
    if found and {*map(key_of, whole_list(send, address, paging)[0])} != known.keys():
        raise CannotTell(f"{address} changes while it is read")
    yield from found.items()


def _paging_problems(
    replies: list[Reply], known: dict[str, Row] | None, paging: Paging, size: int
) -> Problems:
    first = replies[0]
    seen: dict[str, Reply] = {}
    length = len(rows_in(first.data) or [])
    if "size" in paging and length > size:
        yield "size", f"{first.request} has {length} records."
        return
    for reply in replies:
        for row in rows_in(reply.data) or []:
            if (key := key_of(row)) in seen and (seen[key] is not reply or _has_id(row, reply)):
                where = "twice" if seen[key] is reply else f"as does {seen[key].request}"
                yield "repeat", f"{reply.request} has {name_of(row)}, {where}."
                return
            seen[key] = reply
    if known is None:
        return
    has_way_on = any(each in paging for each in ("page", "offset", "cursor", "links"))
    if has_way_on and (odd := known.keys() ^ seen.keys()):
        paged = {key_of(row): row for reply in replies for row in rows_in(reply.data) or []}
        one = name_of((known | paged)[min(odd)])
        counts = f"{len(seen)} records in all, and large pages have {len(known)}"
        yield "skip", f"{first.request} and the pages after it have {counts}. One is {one}."
        return
    # Beside a list that has no pages, a total may be the price of a cart.
    facts = facts_in(first if paging else Reply("", 200, first.headers))
    numbers = {name: value for name, value in facts if type(value) is int}
    totals = {n: v for n, v in numbers.items() if re.fullmatch(rf"{TOTAL}|\w+scount", n)}
    totals = {n: v for n, v in totals.items() if "total" in n or v != length}
    if any(re.fullmatch(TOTAL, name) for name in totals) and len(known) not in totals.values():
        yield "count", f"{first.request} gives {shown(totals)}, but it lists {len(known)} records."
    filled = [reply for reply in replies if rows_in(reply.data)]
    for name, value in numbers.items() if has_way_on and len(filled) > 1 else ():
        if re.fullmatch("totalpages|pagecount|(num)?pages", name) and value != len(filled):
            yield "count", f"{first.request} gives {name} {value}, but there are {len(filled)}."
    for reply, (name, value) in ((r, fact) for r in filled[:-1] for fact in facts_in(r)):
        if value is False and re.fullmatch("has(more|next)(page)?|more", name):
            yield "skip", f"{reply.request} gives {name} false, but the next page has records."


def _has_id(row: Row, reply: Reply) -> bool:
    """Whether it is there twice in all its fields, and so is no other record of the same id."""
    return any(row.get(each) for each in IDS) and (rows_in(reply.data) or []).count(row) > 1


def sort_orders(
    send: Send,
    address: str,
    paging: Paging,
    sort: Mapping[str, str],
    field: str,
    descending: bool | None,
    is_promised: bool = True,
) -> Problems:
    """Unless it `is_promised` that this field can be sorted by, the API may ignore `sort`."""
    usual, is_whole = whole_list(send, address, paging)
    small = {**paging, "most": max(math.ceil(len(usual) / 2), paging.get("least", 1), 5)}
    small["most"] = min(small["most"], paging.get("most", 100))
    can_page = any(each in paging for each in ("page", "offset", "cursor", "links"))
    rows, _ = whole_list(send, sorted_ := with_query(address, sort), small if can_page else paging)
    values = [each for row in rows if (each := value_at(row, field)) not in (None, "")]
    if len({*map(shown, values)}) < 2 or any(isinstance(each, dict | list) for each in values):
        raise CannotTell(f"{sorted_} has too few values of {field} to compare")
    ways = (False, True) if descending is None else (descending,)
    at = max(_ordered_up_to(values, each) for each in ways)
    if at < len(values):
        if not is_promised and [*map(key_of, rows)] == [*map(key_of, usual)]:
            raise CannotTell(f"{address} cannot be sorted by {field}")
        some = ", ".join(shown(each, field) for each in values[max(0, at - 3) : at + 2])
        yield "order", f"{sorted_} has these values of {field}, one after the other: {some}."
    elif is_whole and len(rows) < len(usual):
        yield "loss", f"{sorted_} lists {len(rows)} records, and {address} lists {len(usual)}."


def _ordered_up_to(values: list[Any], descending: bool) -> int:
    sizes = [magnitude(each) for each in values]
    spellings: list[list[Any]] = [sizes]
    if None in sizes or all(isinstance(each, str) and each.isdecimal() for each in values):
        spellings = [[collate(str(each)) for each in values] for collate in COLLATIONS]
        runs = [value for value, _ in itertools.groupby(values)]
        is_ranked = len(runs) == len({*map(shown, runs)}) <= min(8, len(values) / 2)
        # Such as low, normal and high, whose order is the app's own. Other alphabets have theirs.
        if is_ranked or not all(str(each).isascii() for each in values):
            plain_ones = [each for each in values if str(each).isascii()]
            if is_ranked or _ordered_up_to(plain_ones or [0], descending) >= len(plain_ones):
                return len(values)

    def up_to(keys: list[Any]) -> int:
        pairs = enumerate(itertools.pairwise(keys), 1)
        return next((at for at, (a, b) in pairs if (a < b if descending else a > b)), len(keys))

    return max(map(up_to, spellings))


def filter_narrows(
    send: Send, address: str, paging: Paging, filters: Sequence[Mapping[str, Any]]
) -> Problems:
    """Each filter has a `name`, a `value`, a `test`, and the `fields` that it may be about."""
    usual, _ = whole_list(send, address, paging)
    narrowed = with_query(address, {each["name"]: each["value"] for each in filters})
    rows, is_whole = whole_list(send, narrowed, paging)
    keys = {*map(key_of, rows)}

    def wrong(fields: Sequence[str]) -> tuple[str, str] | None:
        def verdicts(row: Row) -> list[bool | None]:
            pairs = zip(filters, fields, strict=True)
            return [_passes(value_at(row, at), each["test"], each["value"]) for each, at in pairs]

        def described(row: Row) -> str:
            return f"{name_of(row)}, with {shown({at: value_at(row, at) for at in fields})}"

        if extra := [row for row in rows if False in verdicts(row)]:
            return "extra", f"{narrowed} lists {described(extra[0])}; {len(extra)} do not match."
        lost = [row for row in usual if all(verdicts(row)) and key_of(row) not in keys]
        if lost and is_whole:
            return "loss", f"{narrowed} leaves out {described(lost[0])}; {len(lost)} are missing."
        return None

    if not usual:
        raise CannotTell(f"{address} is empty")
    if any(each.get("is_a_guess") for each in filters) and len(rows) in (0, len(usual)):
        raise CannotTell(f"{narrowed} may name its records in another way")
    problems = [*map(wrong, itertools.product(*(each["fields"] for each in filters)))]
    if None not in problems:
        yield from filter(None, problems[:1])


def _passes(value: Any, test: str, wanted: Any) -> bool | None:
    """None if the filter may take it or leave it."""
    if isinstance(value, list):
        verdicts = [_passes(each, test, wanted) for each in value]
        return any(verdicts) or (None if None in verdicts else False)
    if isinstance(wanted, list):  # any of them will do
        return _passes(wanted, "equals", value) if value is not None else None
    if test in ("equals", "includes"):
        text, part = (shown(each).strip('"').casefold() for each in (value, wanted))
        is_near = isinstance(value, str) and not part.isdecimal() and part in text
        if value == wanted or text == part:
            return True
        return None if is_near or value is None or (test == "includes" and wanted) else False
    size, bound = magnitude(value), magnitude(wanted)
    if size is None or bound is None:
        return None
    if isinstance(wanted, str) and "-" in wanted[1:]:  # a moment, perhaps in another zone's day
        is_day = len(wanted) == 10 or len(str(value)) == 10
        if is_day and str(value)[:10] == wanted[:10]:
            return True if test in (">=", "<=") else None
        if 0 < abs(size - bound) < (86_400 if is_day else 1):
            return None
    if size == bound:
        return True if test in (">=", "<=") else None
    return size > bound if test.startswith(">") else size < bound


def search_narrows(
    send: Send, address: str, paging: Paging, name: str, field: str | None = None, word: str = ""
) -> Problems:
    """With a `field` that is known to be searched, a `word` in it finds its record."""
    usual, _ = whole_list(send, address, paging)
    if not usual:
        raise CannotTell(f"{address} is empty")
    searched = with_query(address, {name: word or NO_SUCH_WORD})
    rows, is_whole = whole_list(send, searched, paging)
    if not field:
        if len(rows) == len(usual):
            yield "ignored", f"{searched} lists all {len(rows)} records."
        return
    keys = {*map(key_of, rows)}
    for row in usual if is_whole else ():
        text = str(value_at(row, field))
        if word.casefold() in re.findall(r"\w+", text.casefold()) and key_of(row) not in keys:
            yield "loss", f"{searched} leaves out {name_of(row)}, whose {field} is {shown(text)}."


def rows_open(send: Send, address: str, paging: Paging, item: str) -> Problems:
    """`item` is a record's address, with the row's fields in braces, as in `/orders/{number}`."""
    rows = whole_list(send, address, paging)[0][:MAX_OPENED]
    replies = [(row, at, send(at)) for row in rows if (at := address_of_row(item, row))]
    if not any(reply.ok for _, _, reply in replies):
        raise CannotTell(f"no record of {address} opens")
    for row, _, reply in replies:
        if reply.status in (400, 404, 410, 422):
            yield (
                "missing",
                f"{address} lists {name_of(row)}, but {reply.request} answers {reply.status}.",
            )
    opened = [(row, at, record_in(reply.data)) for row, at, reply in replies if reply.ok]
    # A list may leave a field unfilled in all its rows.
    filled = Counter(name for row in rows for name, value in row.items() if value)
    told: set[str] = set()
    for row, at, record in opened:
        names = [n for n in filled if n in row and n in record and _differ(row[n], record[n])]
        if not {*names} - told:
            continue
        again = record_in(send(at).data)
        is_as_listed = row in whole_list(send, address, paging)[0]
        told |= {*names}
        names = [each for each in names if is_as_listed and again.get(each) == record[each]]
        if names:
            listed, own = ({each: one[each] for each in names[:4]} for one in (row, record))
            yield (
                "differs",
                f"{address} gives {shown(listed)} for {name_of(row)}, and {at} gives {shown(own)}.",
            )


def address_of_row(item: str, row: Row) -> str | None:
    values = {name: value_at(row, name) for name in re.findall(r"\{([^}]*)\}", item)}
    if any(type(each) not in (str, int) or each in ("", ".", "..") for each in values.values()):
        return None
    return re.sub(
        r"\{([^}]*)\}", lambda name: quote(str(values[name[1]]), "", errors="replace"), item
    )


def _differ(listed: Any, own: Any) -> bool:
    if listed == own or any(isinstance(each, dict | list) for each in (listed, own)):
        return False
    if (size := magnitude(listed)) is not None and (other := magnitude(own)) is not None:
        is_moment = isinstance(listed, str) and "-" in listed[1:]
        is_day = is_moment and len(listed) == 10 and str(own).startswith(listed)
        return not is_day and abs(size - other) >= (1 if is_moment else 1e-6)
    is_cut_short = isinstance(listed, str) and len(listed) >= 20
    return not (is_cut_short and str(own).startswith(listed.rstrip(".… ")))


def count_agrees(send: Send, address: str, paging: Paging, parent: str, field: str) -> Problems:
    """The `field` of the record at `parent` counts the list at `address`."""
    count = record_in(send(parent).succeeded().data).get(field)
    rows, is_whole = whole_list(send, address, paging)
    if type(count) is not int or not is_whole:
        raise CannotTell(f"{field} of {parent} cannot be compared with {address}")
    if count != len(rows):
        yield "count", f"{parent} gives {field} {count}, but {address} lists {len(rows)} records."


def belongs_to_parent(send: Send, address: str, paging: Paging, field: str, value: str) -> Problems:
    """Each record of a list below one parent names that parent in its `field`."""
    for row in whole_list(send, address, paging)[0]:
        if row.get(field) and str(row[field]) != value:
            yield "extra", f"{address} lists {name_of(row)}, whose {field} is {shown(row[field])}."


def is_kept_from(
    send: Send,
    address: str,
    role: str | None,
    owner: str | None,
    who: str,
    why: str,
    control: str | None = None,
) -> Problems:
    """A role is "" for a visitor, and None for the usual account. `why` shows it to be private.

    `control` is an address that the role may have, by which its sign-in is known to be good.
    """
    own, other = send(address, role=owner).succeeded(), send(address, role=role)
    if not own.data:
        raise CannotTell(f"{own.request} answers with no record")
    if other.ok and other.data == own.data:
        yield (
            "access",
            f"{who or 'A visitor'} gets {shown(other.data)} from {address}, though {why}.",
        )
    elif control:
        send(control, role=role).succeeded()
    if other.status not in (403, 404, *((302, 303, 401) if control or role == "" else ())):
        other.succeeded()


RULES: dict[str, Callable[..., Problems]] = {
    rule.__name__: rule
    for rule in (
        *(answers, query_runs, fits_schema, pages_add_up, sort_orders, filter_narrows),
        *(
            search_narrows,
            rows_open,
            count_agrees,
            belongs_to_parent,
            is_kept_from,
            keeps_passwords,
        ),
    )
}
