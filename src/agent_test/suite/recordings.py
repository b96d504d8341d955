"""Takes a recording's steps again, in the guarded browser."""

from agent_test.browser.tab import Tab
from agent_test.model.observation import Observation
from agent_test.model.steps import Step, navigate
from agent_test.model.urls import address_of


def at(origin: str, step: Step) -> Step:
    """The step for the app at `origin`. With "", a `navigate` keeps only its address."""
    return navigate(origin + address_of(step.target)) if step.action == "navigate" else step


async def take(tab: Tab, origin: str, step: Step) -> Observation:
    return await tab.perform(at(origin, step))
