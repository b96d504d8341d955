"""`browser-test --sandbox`: the plan's writes go to a copy, and the consent ends with it."""

import shlex
import sys

import pytest

from agent_test.browser.network.connection import free_port
from tests.browser_test.stock import check, writing
from tests.sandbox.servers import Books, library


@pytest.mark.slow
async def test_a_plan_writes_to_the_copy_unasked(agents, tmp_path):
    books, port = Books.create(None, tmp_path), free_port()
    before, start = books.contents(), shlex.join([sys.executable, library.__file__, str(port)])
    case = writing({"control": "Save", "page": "/books/new"}, check("text", "Kim", 2))
    commands = ["open /books/new", "fill [name=title] Kim", "write 1 button", "check 1"]
    commands += ["snapshot", "errors", "get url"]
    flags = {"safe_to_mutate": False, "sandbox": True, "start": start, "database": books.url}

    ending = await agents.run(f"http://127.0.0.1:{port}/", case, commands, **flags)

    assert (ending.verdicts, "WROTE: case 1" in ending.report) == (("PASS",), True)
    assert (books.contents(), books.copies()) == (before, set())
    assert not agents.folder.has_consent(agents.folder.load().plan)
