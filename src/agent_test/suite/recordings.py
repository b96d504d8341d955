"""Takes a recording's steps again, in the guarded browser."""

from agent_test.browser.tab import Tab
from agent_test.core.observation import Observation
from agent_test.core.steps import Step, navigate
from agent_test.core.suites import Recording
from agent_test.core.urls import address_of
from agent_test.suite.context import App


def at(origin: str, step: Step) -> Step:
    """The step for the app at `origin`. With "", a `navigate` keeps only its address."""
    return navigate(origin + address_of(step.target)) if step.action == "navigate" else step


async def take(tab: Tab, origin: str, step: Step) -> Observation:
    return await tab.perform(at(origin, step))


async def replay(app: App, recording: Recording) -> list[Observation]:
    """From a fresh context, up to and with the first step that cannot be taken."""
    done = []
    async with app.tab() as tab:
        for step in recording.steps:
            done.append(seen := await take(tab, app.site.origin, step))
            if seen.missed or seen.refused or seen.died:
                break
    return done
