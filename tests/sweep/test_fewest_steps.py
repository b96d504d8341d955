"""Cutting a finding's steps, against an app that is played with no browser."""

import pytest

from agent_test.checks.symptom import Scene, Symptom
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import route_path
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step, navigate
from agent_test.sweep.replay.minimize import minimize
from agent_test.sweep.replay.playback import Replay
from tests.site_kit import PATIENT

APP = "http://app.test"
NOISE = [f"Noise {letter}" for letter in "abcdefghijklmnop"]


def control(name):
    return Control(0, "button", name, "click", "", f"#{name}")


def steps_of(address, *names):
    clicks = (Step(action="click", locator=control(name).locator()) for name in names)
    return (navigate(APP + address), *clicks)


def play(steps, needs):
    """The button "Export" is in the menu of /orders, and fails after those that it `needs`."""
    replay, page, used = Replay(), Snapshot(), []
    for step in steps:
        name = step.locator.name if step.locator else ""
        if name and name not in [each.name for each in page.controls]:
            return None
        used.append(name)
        url = f"{APP}/orders" if name == "Orders" else page.url
        url = step.target if step.action == "navigate" else url
        own = ["Menu", *(["Export"] if name == "Menu" else [])] if "orders" in url else ["Orders"]
        before, page = page, Snapshot(url=url, controls=list(map(control, [*NOISE, *own])))
        replay.scenes.append(Scene(Observation(step, before, page), route_path, PATIENT))
        if name == "Export" and set(needs) <= set(used):
            replay.symptom = Symptom("js-error", "major", "", "", "", "", url)
            return replay
    return None


@pytest.mark.parametrize(
    ("needs", "fewest", "most_replays"),
    [
        ([], steps_of("/orders", "Menu", "Export"), 2),
        (["Noise m"], steps_of("/orders", "Noise m", "Menu", "Export"), 15),
        (["Noise b"], steps_of("/", "Noise b", "Orders", "Menu", "Export"), 30),
    ],
)
async def test_twenty_steps_are_cut_to_those_that_matter(needs, fewest, most_replays):
    tried = []

    async def attempt(steps):
        tried.append(steps)
        return play(steps, needs)

    taken = steps_of("/", *NOISE[:8], "Orders", *NOISE[8:], "Menu", "Export")
    shortest = await minimize(play(taken, needs), attempt, Masker())

    assert shortest.steps == fewest
    assert len(tried) <= most_replays
