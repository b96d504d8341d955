"""Reads lists and records out of an API's replies, whatever its envelopes and its way of paging."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

Row = dict[str, Any]
# The names of the parameters `size` and `page`, `offset` or `cursor`; the `first` page's number;
# and the `least` and `most` rows that a page may be asked for. Without a name, links are followed.
Paging = Mapping[str, Any]

MAX_ROWS = 400
MAX_PAGES = 40
ENVELOPES = ("data", "items", "results", "result", "records", "content", "embedded", "hits")
IDS = ("id", "uuid", "_id", "pk")
HALF_A_PAIR = r"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w"
SECRET = (
    r"(?i:\w*(?:passw(?:or)?d|secret|token|api_?key|private_?key|card_?number)\w*|pin|cv[cv]|otp)"
)


class CannotTell(Exception):
    """The API did not answer in a way that shows whether a rule holds."""


@dataclass
class Reply:
    """What the API answered. The status is 0 if nothing came."""

    request: str
    status: int
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case
    text: str = ""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_a_page(self) -> bool:
        return "html" in self.headers.get("content-type", "") and self.data is None

    @cached_property
    def data(self) -> Any:
        """Without what JSON allows and UTF-8 or arithmetic does not: half an emoji, and NaN."""
        text = re.sub(HALF_A_PAIR, lambda found: found[1] or "\\ufffd", self.text)
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(text, parse_constant=lambda _: None)
        return None

    def succeeded(self) -> "Reply":
        if not self.ok:
            raise CannotTell(f"{self.request} answers {self.status or 'nothing'}")
        return self


Send = Callable[..., Reply]  # (address, method="GET", body=None, role=None)


def plain(name: str) -> str:
    """The same for `per_page`, `perPage` and `per-page`."""
    return re.sub(r"[\W_]", "", name).lower()


def with_query(address: str, values: Mapping[str, Any]) -> str:
    path, _, query = address.partition("?")
    pairs = [pair for pair in parse_qsl(query, keep_blank_values=True) if pair[0] not in values]
    for name, value in values.items():
        for each in value if isinstance(value, list) else [value]:
            pairs.append((name, each if isinstance(each, str) else json.dumps(each)))
    return f"{path}?{urlencode(pairs, errors='replace')}" if pairs else path


def rows_in(data: Any) -> list[Row] | None:
    """None if it is no list of records."""
    if isinstance(data, list):
        is_records = all(isinstance(each, dict) for each in data)
        return list(map(record_in, data)) if is_records else None
    if not isinstance(data, dict) or any(name in data for name in IDS):
        return None
    for name, value in data.items():
        if plain(name) in ENVELOPES and (rows := rows_in(value)) is not None:
            return rows
    lists = [rows_in(value) for value in data.values() if isinstance(value, list)]
    filled = list(filter(None, lists)) or [each for each in lists if each is not None][:1]
    return filled[0] if len(filled) == 1 else None


def record_in(data: Any) -> Row:
    if not isinstance(data, dict):
        return {}
    if not any(name in data for name in IDS):
        for name, value in data.items():
            if isinstance(value, dict) and (len(data) == 1 or plain(name) in ENVELOPES):
                return record_in(value)
    return data | data["attributes"] if isinstance(data.get("attributes"), dict) else data


def value_at(row: Any, path: str) -> Any:
    """`path` is a field's name, or such as `owner.login`. Below a list, it gives a list."""
    if isinstance(row, list):
        return [value_at(each, path) for each in row]
    if not isinstance(row, dict) or path in row:
        return row.get(path) if isinstance(row, dict) else None
    name, _, rest = path.partition(".")
    return value_at(row.get(name), rest) if rest else None


def masked(text: str) -> str:
    """Without the values of fields that are named as secrets are."""
    return re.sub(rf'("{SECRET}"\s*:\s*)(?:"(?:[^"\\]|\\.)*"?|[\d.]+)', r'\1"***"', text)


def shown(value: Any, field: object = "") -> str:
    if re.fullmatch(SECRET, str(field).rpartition(".")[2]):
        return "***"
    text = masked(json.dumps(value, ensure_ascii=False, sort_keys=True))
    return text if len(text) <= 120 else text[:119] + "…"


def key_of(row: Row) -> str:
    """What tells a record from the others in its list."""
    has_id = any(row.get(each) for each in IDS)  # two tags may have the id of one commit
    return json.dumps([row.get(each) for each in (*IDS, "name")] if has_id else row, sort_keys=True)


def name_of(row: Row) -> str:
    names = (each for each in (*IDS, "number", "code", "slug", "key", "name") if row.get(each))
    return next((f"{each} {shown(row[each])}" for each in names), None) or shown(row)


def magnitude(value: Any) -> float | None:
    """A number or a moment, also if it comes as text."""
    if isinstance(value, int | float) or re.fullmatch(r"-?\d+(\.\d+)?", str(value)):
        return float(value) if len(str(value)) < 100 else None
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value):
        with contextlib.suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(value)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return None


def facts_in(reply: Reply) -> Iterator[tuple[str, Any]]:
    """What a reply says about its list: in its headers, and beside its rows."""
    for name, text in reply.headers.items():
        if name.startswith("x-") and text.isdecimal() and "limit" not in name:
            yield plain(name[2:]), int(text)
    for link in re.findall(r'<([^>]*)>\s*;\s*rel="?next', reply.headers.get("link", "")):
        yield "next", link
    data = reply.data if isinstance(reply.data, dict) else {}
    about = ("meta", "pag", "link", "cursor", *ENVELOPES)
    inner = (v for k, v in data.items() if isinstance(v, dict) and plain(k).startswith(about))
    for part in (data, *inner):
        for name, value in part.items():
            yield plain(name), value.get("href") if isinstance(value, dict) else value


def way_on(reply: Reply, *, link: bool) -> str | None:
    """The address of the next page, or else its cursor."""
    for name, value in facts_in(reply):
        is_named = re.fullmatch(r"next(page)?(cursor|token|url|link)?|(end)?cursor|after", name)
        if is_named and value and type(value) in (str, int) and ("?" in str(value)) == link:
            return str(value)
    return None


def pages_of(send: Send, address: str, paging: Paging, size: int) -> Iterator[Reply]:
    """Each page up to the last one. Raises CannotTell."""
    query = {paging["size"]: size} if "size" in paging else {}
    if "page" in paging:
        query[paging["page"]] = paging["first"]
    reply = send(address := with_query(address, query)).succeeded()
    if rows_in(reply.data) is None and reply.text.strip() != "null":
        raise CannotTell(f"{reply.request} answers with no list")
    count = 0
    for number in range(1, MAX_PAGES + 1):
        yield reply
        rows = rows_in(reply.data) or []
        count += len(rows)
        if "page" in paging or "offset" in paging:
            if not rows:
                return
            way = "page" if "page" in paging else "offset"
            place = paging["first"] + number if way == "page" else count
            address = with_query(address, {paging[way]: place})
        elif "cursor" in paging and (cursor := way_on(reply, link=False)):
            address = with_query(address, {paging["cursor"]: cursor})
        elif link := way_on(reply, link=True):
            parts = urlsplit(link)
            address = f"{parts.path or urlsplit(address).path}?{parts.query}"
        else:
            return
        reply = send(address)
        # Past its end, a list may be refused, or stay at its last page.
        if reply.status in (400, 404, 416, 422) or rows_in(reply.succeeded().data) == rows:
            return
    raise CannotTell(f"{address} has more than {MAX_PAGES} pages")


def whole_list(send: Send, address: str, paging: Paging) -> tuple[list[Row], bool]:
    """Its rows, and whether those are all."""
    rows: list[Row] = []
    most = paging.get("most", 100)
    for number, reply in enumerate(pages_of(send, address, paging, most), 1):
        rows += rows_in(reply.data) or []
        if len(rows) >= MAX_ROWS or number == MAX_PAGES:
            return rows, False
    has_way_on = any(each in paging for each in ("page", "offset", "cursor", "links"))
    # A round number of rows, and no way to ask for more, looks like a limit of the server's.
    is_cut = len(rows) == most or (len(rows) > 0 and len(rows) % 10 == 0) or len(rows) == 25
    return rows, has_way_on or not is_cut
