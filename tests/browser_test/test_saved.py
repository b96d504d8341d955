"""A case is paid for once: its scenario runs under the real command, with no model."""

import asyncio
import re
import shlex

import pytest

from tests.browser_test.stock import ADD_COMMANDS, ADDING, SEARCH_COMMANDS, SEARCHING, Stock
from tests.command import Command


async def again(report, folder, *flags):
    """Runs the very command that the report gives."""
    [words] = re.findall(r"`agent-test (.*)`", report)
    return await asyncio.to_thread(Command(folder).finish, *shlex.split(words), *flags)


@pytest.mark.slow
async def test_a_saved_case_passes_until_the_app_breaks(agents, serve, tmp_path):
    stock = Stock(serve)
    ending = await agents.run(stock.url, SEARCHING, SEARCH_COMMANDS)
    assert "SAVED: case 1 (read)" in ending.report

    code, output = await again(ending.report, tmp_path)
    assert code == 0, output
    stock.items.append("Tightrope")
    code, output = await again(ending.report, tmp_path)
    assert (code, "counted 2" in output) == (1, True), output


@pytest.mark.slow
async def test_a_saved_write_needs_consent_and_is_the_only_one(agents, serve, tmp_path):
    stock = Stock(serve)
    strays = ("open /", "click #drop-Hook", "fill input[name=name] Stray", "click #add")
    ending = await agents.run(stock.url, ADDING, [*strays, *ADD_COMMANDS])
    assert "SAVED: case 1 (write)" in ending.report
    stock.items.remove("Oar")

    code, output = await again(ending.report, tmp_path, "--yes")
    assert (code != 0, stock.site.writes) == (True, ["POST /items"]), output
    code, output = await again(ending.report, tmp_path, "--safe-to-mutate")
    assert (code, stock.items) == (0, ["Rope", "Hook", "Anchor", "Oar"]), output


async def test_a_case_without_evidence_is_not_saved(agents, serve):
    ending = await agents.run(Stock(serve).url, SEARCHING, ["open /"])
    assert ("SAVED" in ending.report, agents.folder.scenarios.exists()) == (False, False)
