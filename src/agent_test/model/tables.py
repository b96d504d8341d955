"""The tables of an app's database, and what a run has seen happen to them."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from pydantic import Field

from agent_test.model.record import Record
from agent_test.model.text import counted

Row = tuple[Any, ...]
Columns = dict[str, list[str]]  # by table, each column as its name, a space and its type


class Table(NamedTuple):
    """What is known of a table's rows without reading them."""

    rows: int
    checksum: object


Tables = Mapping[str, Table]


def changed_between(before: Tables, after: Tables) -> set[str]:
    return {name for name in {*before, *after} if before.get(name) != after.get(name)}


class DataRecord(Record):
    """What became of the app's database in a run, over all its resumes."""

    mode: Literal["copy", "watched"]
    is_whole: bool = Field(default=True, description="The mode held for all of the run.")
    tables: int = 0
    changed: dict[str, list[str]] = Field(
        default_factory=dict,
        description="By table, the requests that were under way as it changed. There may be none.",
    )
    of_sign_in: list[str] = Field(
        default_factory=list, description="Session tables, and others that signing in changed."
    )

    def sentence(self) -> str:
        part = "" if self.is_whole else " That holds for a part of this run."
        return self._outcome() + part

    def _outcome(self) -> str:
        if self.mode == "copy":
            return "The app ran on a copy of its data."
        apart = f", apart from the sign-in's ({', '.join(self.of_sign_in)})" * bool(self.of_sign_in)
        if self.changed:
            return (
                f"{counted(len(self.changed), 'table')} changed{apart}: {', '.join(self.changed)}."
            )
        return f"By the checksums of {counted(self.tables, 'table')}, no table changed{apart}."

    def lines(self) -> list[tuple[str, str]]:
        """Each table that changed, with the cause."""
        return [
            (table, ", or ".join(requests) or "No request of this run was under way.")
            for table, requests in self.changed.items()
        ]
