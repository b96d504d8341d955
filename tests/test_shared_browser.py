"""Tests that share a Chromium share nothing else."""

import asyncio

from agent_test.browser.guarded import open_launcher
from agent_test.model.steps import navigate
from agent_test.policy import Policy
from tests.site_kit import PATIENT, page, use

COUNTS_VISITS = page(
    "<button onclick=\"fetch('/items', {method: 'POST'})\">Add</button>",
    "document.querySelector('h1').textContent = localStorage.n = +(localStorage.n ?? 0) + 1",
)


async def test_the_next_launch_has_the_same_process_no_storage_and_its_own_firewall(
    serve, chromium
):
    site, processes = serve({"/": COUNTS_VISITS}), []
    for _ in range(2):
        async with (
            open_launcher(chromium) as launcher,
            launcher.browser(Policy(frozenset({site.url})), limits=PATIENT) as browser,
        ):
            tab = await browser.new_tab()  # left open
            assert (await tab.perform(navigate(site.url))).after.headings == ["1"]
            assert len((await use(tab, "Add")).stopped) == 1
            processes.append(process := tab.elements.window.context.browser)
        assert (process.contexts, process.is_connected()) == ([], True)
    assert (processes[0] is processes[1], site.writes) == (True, [])


async def test_a_process_with_a_half_closed_context_is_not_lent_again(chromium):
    async with (
        open_launcher(chromium) as launcher,
        launcher.browser(Policy(frozenset()), limits=PATIENT) as browser,
    ):
        context = (await browser.new_tab()).elements.window.context
        closing = asyncio.create_task(context.close())
        await asyncio.sleep(0)
        closing.cancel()
    assert not context.browser.is_connected()
