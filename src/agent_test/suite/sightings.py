"""What is noted of a control as a step uses it, so that it can be known again after a change.

Whatever could hold a token or a person's data is kept as a digest.
"""

import re
from urllib.parse import urlsplit

from pydantic import Field

from agent_test.model.fingerprints import digest
from agent_test.model.locate import locate
from agent_test.model.observation import Exchange, Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import fold_ids, query_of, route_path, same_path
from agent_test.model.record import Record

_CLOCK_OR_NONCE = re.compile(r"[\d.]{10,}|[\w-]{20,}")
_MOST_SHOWN = 40  # the least digests, which two like sets mostly share


class Effect(Record):
    """What a step brought about."""

    route: str = ""
    address: str = Field(default="", description="Of the route with its query.")
    requests: list[str] = Field(default_factory=list, description="Method, path and a digest.")
    overlays: list[str] = Field(default_factory=list, description="Those that it left open.")
    shown: str = Field(default="", description="Of each word, control and order that appeared.")
    native: list[str] = Field(default_factory=list)
    errors: bool = False
    telling: bool = Field(default=False, description="Whether it did more than change itself.")


class Sighting(Record):
    link: str = Field(default="", description="Of where it leads.")
    field: str = Field(default="", description="Of a form field's name or id.")
    shape: str = ""
    in_table: bool = False
    shared: bool = False
    others: str = Field(default="", description="Of each other control on the page.")
    effect: Effect = Field(default_factory=Effect)


def sight(seen: Observation) -> Sighting | None:
    """None for a step that uses no control."""
    control = None if seen.step.action == "assert" else locate(seen.step, seen.before)
    if control is None:
        return None
    rest = [each for each in neighbours(control, seen.before) if not is_same(each, control)]
    return marks_of(control).model_copy(
        update={"others": " ".join(sorted(map(identity, rest))), "effect": effect_of(seen)}
    )


def marks_of(control: Control) -> Sighting:
    return Sighting(
        link=digest(_address(control.href)) if control.href else "",
        field=digest(control.entry.key) if control.entry and control.entry.key else "",
        shape=digest(control.shape),
        in_table=_table_row(control) is not None,
        shared=bool(control.shared),
    )


def neighbours(control: Control, page: Snapshot) -> list[Control]:
    """Each element once, less those in other rows of tables, which come and go with the data."""
    rows = (None, _table_row(control))
    near = {(each.frame, each.ref): each for each in page.controls if _table_row(each) in rows}
    return list(near.values())


def is_same(one: Control, other: Control) -> bool:
    return (one.frame, one.ref) == (other.frame, other.ref)


def identity(control: Control) -> str:
    """Less the counts in its name, so that "Inbox 3" is still there as "Inbox 4"."""
    name = control.name
    return digest(f"{control.role} {' '.join(_words(name)) or name or control.icon}")


def effect_of(seen: Observation) -> Effect:
    before, after = seen.before, seen.after
    own = [each for each in seen.exchanges if each.own]
    # What a new page fetches for itself is not the control's doing.
    in_place = after.document == before.document and same_path(after.url, before.url)
    asked = [each for each in own if each.resource == ("data" if in_place else "document")]
    shown = _parts(after) - _parts(before) if in_place else set()
    native = {*seen.native, *(f"popup {digest(_address(url))}" for url in seen.popups)}
    return Effect(
        route=fold_ids(route_path(after.url)),
        address=digest(_address(after.url)),
        requests=sorted({_request(each) for each in asked}),
        overlays=sorted(f"{each.partition(':')[0]} {digest(each)}" for each in after.overlays),
        shown=" ".join(sorted(shown)[:_MOST_SHOWN]),
        native=sorted(native),
        errors=any(each.uncaught and each.own for each in seen.complaints)
        or any((each.status or 0) >= 400 for each in asked),
        telling=bool(seen.arrived or asked or shown or native or after.overlays != before.overlays),
    )


def _table_row(control: Control) -> tuple[str, int] | None:
    row = control.row
    return (row.list, row.index) if row and row.tabular and not control.heading else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())


def _parts(page: Snapshot) -> set[str]:
    controls = (identity(each) for each in page.controls if not _table_row(each))
    lists = page.contents.lists
    orders = (str([re.sub(r"\s+", " ", cell) for cell in each.column(0)]) for each in lists)
    sorts = (str(each.marks) for each in lists if any(each.marks))
    return {*controls, *map(digest, (*page.headings, *_words(page.text), *orders, *sorts))}


def _request(exchange: Exchange) -> str:
    sent = _CLOCK_OR_NONCE.sub("", exchange.sent)
    detail = digest(f"{_address(exchange.url)} {exchange.operation or ''} {sent}")
    return f"{exchange.method} {fold_ids(urlsplit(exchange.url).path)} {detail}"


def _address(url: str) -> str:
    pairs = [(key, _CLOCK_OR_NONCE.sub("", value)) for key, value in query_of(url)]
    return f"{route_path(url)} {sorted(pairs)}"
