"""Starts an Electron app once, to learn the address of its first window."""

from agent_test.model.electron import ElectronCommand
from agent_test.policy import Policy


async def first_window(desktop: ElectronCommand) -> str:
    from agent_test.browser.guarded import open_launcher  # loads Playwright

    async with (
        open_launcher(desktop) as launcher,
        launcher.browser(Policy(frozenset())) as browser,
        browser.tab(),
    ):
        assert launcher.app and launcher.app.home
        return launcher.app.home
