"""Holds a list against other operations: its records' own addresses, and the record above it."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agent_test.codegen.runtime.api_lists import (
    IDS,
    CannotTell,
    Paging,
    Reply,
    Row,
    Send,
    plain,
    record_in,
    rows_in,
    value_at,
)
from agent_test.codegen.runtime.api_rules import address_of_row
from agent_test.rest.operations import Call, Operation
from agent_test.rest.planning import paging_of
from agent_test.rest.records import fields_for, item_address, nouns_in, singular
from agent_test.rest.trials import Trial


@dataclass(frozen=True)
class ListAndItem:
    """A list, and the address below it at which its records open."""

    address: str
    paging: Paging
    operation: Operation  # of the records
    item: str


class Relations:
    """It keeps the pairs that it has found, for the check of access."""

    def __init__(self, reads: Sequence[Operation], send: Send) -> None:
        self._gets = [each for each in reads if each.method == "GET"]
        self._send = send
        self.pairs: list[ListAndItem] = []

    def trials(
        self, listing: Operation, call: Call, reply: Reply, *, opens: bool
    ) -> Iterator[Trial]:
        rows, paging = rows_in(reply.data) or [], paging_of(listing, reply)
        given = {
            "address": listing.address(Call(call.path, {} if listing.seen else call.query)),
            "paging": paging,
        }
        for operation, parent in self._items_of(listing, call) if opens else ():
            if item := self._item(operation, parent, rows):
                about = f"its records at {operation.label.partition(' ')[2]}"
                yield Trial(listing, "rows_open", about, given | {"item": item})
                if operation.shape.startswith(listing.shape):
                    self.pairs.append(ListAndItem(str(given["address"]), paging, operation, item))
        above, _, name = listing.shape.rpartition("/")
        owner = next((each for each in self._gets if each.shape == above), None)
        if not (owner and above.endswith("{}")) or listing.seen or call.query:
            return
        its_address = owner.address(Call(call.path))
        with contextlib.suppress(CannotTell):
            record = record_in(self._send(its_address).succeeded().data)
            counts = rf"(num|total)?{singular(name)}(e?s)?(count|total)?"
            for field, value in record.items():
                if (
                    type(value) is int
                    and re.fullmatch(counts, plain(field))
                    and plain(field) != singular(name)
                ):
                    more = {"parent": its_address, "field": field}
                    yield Trial(listing, "count_agrees", f"the {field} of its parent", given | more)
            noun = "".join(nouns_in(above)[-1:])
            for field in (each for row in rows[:1] for each in row if plain(each) == f"{noun}id"):
                if (
                    record.get("id")
                    and noun != singular(name)
                    and any(row.get(field) == record["id"] for row in rows)
                ):
                    more = {"field": field, "value": str(record["id"])}
                    yield Trial(
                        listing, "belongs_to_parent", f"the {field} of its records", given | more
                    )

    def _items_of(
        self, listing: Operation, call: Call
    ) -> Iterator[tuple[Operation, tuple[str, ...]]]:
        """Those below the list; or else those of the same name that need no parent."""
        below = [
            each
            for each in self._gets
            if re.fullmatch(re.escape(listing.shape) + r"(/\{\})+", each.shape)
        ]
        yield from ((each, call.path) for each in below[:1])
        for each in () if below else self._gets:
            is_at_top = re.fullmatch(r"[^{]*(/\{\})+", each.shape)
            if is_at_top and nouns_in(each.path)[-1:] == nouns_in(listing.path)[-1:]:
                yield each, ()

    def _item(self, operation: Operation, parent: tuple[str, ...], rows: list[Row]) -> str | None:
        """The address is right if it gives the very record that the row stands for."""
        for row in rows[:3]:
            for fields in fields_for(operation.places[len(parent) :], row):
                item = item_address(operation, parent, fields)
                with contextlib.suppress(CannotTell):
                    record = record_in(self._send(address_of_row(item, row) or "").succeeded().data)
                    if all(value_at(record, f) == value_at(row, f) for f in (*fields, *IDS)):
                        return item
        return None
