"""How many of a page's controls get a Playwright locator that finds just that control.

    python benchmarks/suite_locators.py URL... [--type TEXT] [--show]

It signs in as `agent-test run` does. `--type` first enters a text in the first field, as for a
list that starts empty.
"""

import argparse
import asyncio
from collections import Counter

from agent_test.browser.locators.candidates import guess
from agent_test.browser.locators.choose import with_verified_query
from agent_test.browser.locators.probe import matcher, target_elements
from agent_test.codegen.dialects import Dialect
from agent_test.command.base import Context
from agent_test.command.settings import build_settings
from agent_test.config.config import Config
from agent_test.engine.engine import open_engine
from agent_test.model.steps import Step, navigate
from agent_test.run.options import RunOptions

MAX_ROWS = 3  # of each list


def kind_of(query) -> str:
    if query is None:
        return "not found"
    if any(hop.by == "nth" or ":nth-of-type" in hop.value for hop in query.hops):
        return "by position"
    return "by markup" if any(hop.by == "css" for hop in query.hops) else "by meaning"


async def measure(tab, counts: Counter, show: bool) -> None:
    for control in (await tab.scan()).controls:
        if control.row and control.row.index >= MAX_ROWS:
            continue
        step = Step(action=control.gesture, locator=control.locator())
        refs = [each.ref for each in (await target_elements(tab, step))[1]]
        found = await matcher(tab, refs, parts_too=True)(guess(step.locator).hops)
        query = (await with_verified_query(tab, step)).locator.query
        counts.update(["controls", kind_of(query)])
        counts["found by role and name alone"] += bool(refs) and found == refs
        if show:
            print(step.target, "=>", query and ".".join(Dialect("ts").chain(query.hops)))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("urls", nargs="+")
    parser.add_argument("--type", action="append", default=[])
    parser.add_argument("--show", action="store_true")
    given, counts = parser.parse_args(), Counter()
    settings = build_settings(given.urls[0], RunOptions(), Context(Config(), print))
    async with open_engine(settings, print) as engine, engine.tab() as tab:
        for url in given.urls:
            await tab.perform(navigate(url))
            for text in given.type:
                field = next(c for c in tab.snapshot.controls if c.gesture == "fill").locator()
                await tab.perform(Step(action="fill", locator=field, value=text))
                await tab.perform(Step(action="press", locator=field, value="Enter"))
            await measure(tab, counts, given.show)
    print(dict(counts))


if __name__ == "__main__":
    asyncio.run(main())
