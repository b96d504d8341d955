"""Steps that a widget's contract needs, and that the walk does not take."""

from agent_test.browser.tab import Tab
from agent_test.explore.walk import Walk


async def probe(walk: Walk, tab: Tab) -> None:
    return None
