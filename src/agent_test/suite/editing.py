"""The two changes that a repair may make to a plan. Writing the suite again carries them out."""

from agent_test.core.steps import Locator, Step
from agent_test.core.suites import Recording, SuitePlan
from agent_test.suite.candidates import guess
from agent_test.suite.page_objects import Book, routes_of


def replace_locator(
    plan: SuitePlan, scenario_id: str, index: int, locator: Locator, *, everywhere: bool = True
) -> SuitePlan:
    """With `everywhere`, all steps that share its member of the page object follow.

    The member then keeps its name, so no test changes.
    """
    plan = plan.model_copy(deep=True)
    recordings = [each.recording for each in plan.scenarios if each.recording]
    own, book = _recording_of(plan, scenario_id), Book(recordings)
    page, name = book.member(routes_of(own)[index], own.steps[index])
    places = [
        (recording, at)
        for recording in recordings
        for at, route in enumerate(routes_of(recording))
        if route == page.route
        and recording.steps[at].locator
        and book.member(route, recording.steps[at])[1] == name
    ]
    keeps_name = everywhere or len(places) == 1
    query = (locator.query or guess(locator)).model_copy(update={"member": name * keeps_name})
    change = {"locator": locator.model_copy(update={"query": query}), "target": locator.describe()}
    for recording, at in places if everywhere else [(own, index)]:
        recording.steps[at] = recording.steps[at].model_copy(update=change)
    return plan


def insert_step(plan: SuitePlan, scenario_id: str, index: int, step: Step) -> SuitePlan:
    """Before the step at `index`, and on its route."""
    plan = plan.model_copy(deep=True)
    recording = _recording_of(plan, scenario_id)
    recording.routes = routes_of(recording)
    recording.routes.insert(index, recording.routes[min(index, len(recording.routes) - 1)])
    recording.steps.insert(index, step)
    if recording.sightings:
        recording.sightings.insert(index, None)
    return plan


def _recording_of(plan: SuitePlan, scenario_id: str) -> Recording:
    return next(e.recording for e in plan.scenarios if e.id == scenario_id and e.recording)
