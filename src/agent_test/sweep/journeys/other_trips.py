"""Journeys with late replies, a failing server, an unhurried pointer or a narrow window."""

from collections.abc import Iterator
from itertools import islice

from agent_test.checks.journeys.pointer import stays_put, takes_a_slow_click
from agent_test.checks.journeys.requests import last_request_wins, tells_of_a_failed_write
from agent_test.checks.journeys.window import keeps_its_columns
from agent_test.model.edges import Edge
from agent_test.model.page import Control, Snapshot
from agent_test.model.steps import Locator, Manner, Step, Steps
from agent_test.model.views import Target
from agent_test.sweep.journeys.itinerary import Expect, Itinerary, Look, click, return_to

_RELEASE = Step(action="release")
_TIME_TO_TELL = Step(action="wait", value="1.5")
_NARROW = Step(action="resize", value="390x800")
_MAX_TARGETS = 8
_MAX_NARROW_CONTROLS = 5


def _done(step: Step, manner: Manner) -> Step:
    return step.model_copy(update={"manner": manner})


def overtake(look: Look, one: Edge, other: Steps) -> Itinerary:
    """The reply to `one` comes only after the `other` steps have had theirs."""
    assert one.asks_at is not None
    *before, asking = one.way[: len(one.path) + one.asks_at + 1]
    yield from before
    yield _done(asking, "held")
    between = list[Step]()
    for step in return_to(look, one.model_copy(update={"steps": list(other)})):
        assert isinstance(step, Step)
        between.append(step)
        yield step
    yield from (*other, _RELEASE)
    yield Expect(((*before, asking, *between, *other),), last_request_wins)


def fail_a_write(_: Look, edge: Edge) -> Itinerary:
    """The write stays in the browser, and the page is told that the server has failed."""
    yield from (*edge.way[:-1], _done(edge.way[-1], "held"), _RELEASE, _TIME_TO_TELL)
    yield Expect(check=tells_of_a_failed_write)


def click_slowly(_: Look, edge: Edge) -> Itinerary:
    yield from (*edge.way[:-1], _done(edge.way[-1], "slowly"))
    yield Expect((edge.way,), takes_a_slow_click)


def around_the_page(look: Look, load: Step) -> Itinerary:
    """Points at what reacts to that, narrows the window, draws and drags."""
    yield load
    wide = look.page
    new = (each for each in look.targets if look.is_new((each.action, each.component)))
    targets = list(islice(new, _MAX_TARGETS))
    for target in sorted(targets, key=lambda each: each.action == "focus"):
        if target.action in ("hover", "focus"):
            yield Step(action=target.action, locator=_locator(target, wide))
            yield Expect(((load,),), stays_put)
    if len(look.pages) > 1 and any(each.action == "focus" for each in targets):
        yield load
    yield _NARROW
    yield Expect(((load,),), keeps_its_columns)
    controls = list(islice(_only_there(look, wide), _MAX_NARROW_CONTROLS))
    yield Step(action="resize")
    yield Expect(((load,),))
    for target in targets:
        yield from _draw_or_drag(target, wide, load)
    for control in controls:
        yield from (load, _NARROW, click(control))


def _locator(target: Target, page: Snapshot) -> Locator:
    control = next((c for c in page.controls if c.ref == target.ref and not c.frame), None)
    return control.locator() if control else Locator(selector=target.css)


def _only_there(look: Look, wide: Snapshot) -> Iterator[Control]:
    """The controls that the page has now, and did not have while it was `wide`."""
    known = {(each.role, each.name, each.href) for each in wide.controls}
    for each in look.page.controls:
        is_new = (each.role, each.name, each.href) not in known
        kind = each.part, each.wiring, not each.row and each.name
        if is_new and look.may_click(each) and look.is_new(kind):
            yield each


def _draw_or_drag(target: Target, page: Snapshot, load: Step) -> Itinerary:
    locator = _locator(target, page)
    if target.action == "drag":
        yield from (load, Step(action="drag", locator=locator, to=Locator(selector=target.to)))
    elif target.action == "click":
        middle = (target.size[0] // 2, target.size[1] // 2)
        yield from (load, Step(action="click", locator=locator, at=middle))
        yield Step(action="drag", locator=locator, at=middle, value=f"{middle[0] // 2},10")
