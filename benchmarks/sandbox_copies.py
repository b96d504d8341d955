"""How long it takes to copy and to reset 200,000 rows, beside the time to insert them.

    python benchmarks/sandbox_copies.py

It starts PostgreSQL and MariaDB servers of its own, as the tests do.
"""

import asyncio
import contextlib
import sys
import tempfile
import time
from pathlib import Path

from agent_test.model.tables import changed_between
from agent_test.sandbox.addresses import parse_address
from agent_test.sandbox.copies import copy_of_database
from agent_test.sandbox.databases.opening import database_at

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from tests.sandbox.servers import Books, library, running, sql

DIGITS = "({}) ".format(" UNION ALL ".join(f"SELECT {each} AS n" for each in range(10)))
FILL = (
    "INSERT INTO books (title, views) SELECT 'A title of about the usual length', a.n + 10 * b.n "
    f"FROM {DIGITS} a, {DIGITS} b, {DIGITS} c, {DIGITS} d, {DIGITS} e, {DIGITS} f WHERE f.n < 2"
)


async def measure(books: Books, label: str) -> None:
    """The copy includes remembering its rows, and the reset finding what has changed."""
    began = time.monotonic()
    sql(books.url, FILL)
    filled = time.monotonic()
    original = database_at(parse_address(books.url, Path(), "the benchmark"))
    async with copy_of_database(original, Path(), {}, print) as copy:
        database = copy.database
        database.expect_visit()
        database.remember(copy.folder)
        known, copied = database.tables(), time.monotonic()
        sql(copy.variables["DATABASE_URL"], "DELETE FROM books WHERE id = 1")
        database.restore(changed_between(known, database.tables()))
        assert database.tables() == known and known["books"].rows > 200_000
        reset = time.monotonic()
    times = (filled - began, copied - filled, reset - copied, reset - filled)
    print(f"| {label} |", *(f"{each:.1f} |" for each in times), f"{times[3] / times[0]:.1f} |")


async def main() -> None:
    print("| Database | Insert (s) | Copy (s) | Reset (s) | Both (s) | Both / insert |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        await measure(Books.create(None, Path(folder)), "SQLite")
        with running("postgres") as server:
            await measure(Books.create(server, Path(folder)), "PostgreSQL")
            books = Books.create(server, Path(folder))
            with contextlib.closing(library.connect(books.url)):
                await measure(books, "PostgreSQL, in use")
        with running("mysql") as server:
            await measure(Books.create(server, Path(folder)), "MariaDB")


if __name__ == "__main__":
    asyncio.run(main())
