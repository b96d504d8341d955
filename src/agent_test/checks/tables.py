"""What a write should have done to the database, judged from its tables before and after."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from agent_test.checks.writes import WriteFault
from agent_test.model.tables import Row, Tables, changed_between

# Two records that one click has made differ in these: a time, a number or a made-up key.
_OF_ITS_OWN = re.compile(r"\d{4}-\d\d-\d\d[ T].*|[\d.]{10,}|[\w-]*\d[\w-]*(?<=[\w-]{16})")


@dataclass(frozen=True)
class Stored:
    """The tables at one moment, and the rows that hold a record's name."""

    tables: Tables
    holding: Mapping[str, list[Row]]


def has_changed(before: Stored, after: Stored) -> bool:
    return bool(changed_between(before.tables, after.tables))


def check_created(mark: str, after: Stored) -> WriteFault | None:
    """A log may have two rows for one record, but then its own table has one."""
    copies = {
        table: max(Counter(map(_content, rows)).values()) for table, rows in after.holding.items()
    }
    if not copies or min(copies.values()) < 2:
        return None
    table = min(copies, key=copies.__getitem__)
    detail = f'It was used once, and the table {table} has {copies[table]} like rows with "{mark}".'
    return WriteFault("twice", "creates more than one record", detail, "It creates one record.")


def check_deleted(chosen: str, before: Stored, after: Stored) -> WriteFault | None:
    """A record may also be deleted by a mark in its row, or in a table of its own."""
    expected = f'Only "{chosen}" is deleted.'
    if not before.holding:  # the page may show it otherwise than it is stored
        return None
    if not has_changed(before, after):
        detail = f'It was accepted, but no table changed, and "{chosen}" is still stored.'
        return WriteFault("kept", "does not delete", detail, expected)
    lost = {
        table: before.tables[table].rows - after.tables[table].rows
        for table in before.holding
        if table in after.tables and after.tables[table].rows < before.tables[table].rows
    }
    went = {
        table: sum(
            (Counter(map(repr, rows)) - Counter(map(repr, after.holding.get(table, [])))).values()
        )
        for table, rows in before.holding.items()
    }
    if lost and not any(went.values()):
        table = next(iter(lost))
        detail = f'"{chosen}" was chosen. It is still in the table {table}, which lost another row.'
        return WriteFault("other", "deletes the wrong record", detail, expected)
    if lost and all(number > went[table] for table, number in lost.items()):
        table = next(iter(lost))
        detail = f'"{chosen}" was chosen, and the table {table} lost {lost[table]} rows.'
        # They may have been its children.
        return WriteFault("other", "deletes other records too", detail, expected, sure=False)
    return None


def _content(row: Row) -> tuple[str, ...]:
    """Without its key, which is taken to be the first column if that is a number."""
    values = [str(each) for each in row]
    values = values[1:] if values[0].isdecimal() else values
    return tuple(each for each in values if not _OF_ITS_OWN.fullmatch(each))
