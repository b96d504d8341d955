"""What a journey is made of: steps that are chosen on the way, and what is expected between."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field

from agent_test.checks.contracts import labels
from agent_test.checks.controls import ESCAPE, closing_controls
from agent_test.checks.journeys.same_view import shows_the_same_view
from agent_test.checks.journeys.trip import TripCheck
from agent_test.engine.site import Site
from agent_test.model.edges import Edge
from agent_test.model.fingerprints import digest
from agent_test.model.locate import locate
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import same_page
from agent_test.model.steps import Step, Steps
from agent_test.model.views import Target
from agent_test.policy.controls import is_destructive
from agent_test.sweep.links import affects_session

BACK, FORWARD, RELOAD = Step(action="back"), Step(action="forward"), Step(action="reload")
_MAX_BACKS = 2


@dataclass(frozen=True)
class Expect:
    """A rule that is to hold at this point of a journey.

    `ways` are direct ways, each from a page load. The view may be that of any of them. The rule
    applies only if each of `setters` gives the same view when it is used twice as when once.
    """

    ways: tuple[Steps, ...] = ()
    check: TripCheck = shows_the_same_view
    setters: tuple[Edge, ...] = ()


@dataclass
class Look:
    """What a journey can see, to choose its next step by."""

    site: Site
    pages: list[Snapshot] = field(default_factory=list)  # after each step since the last `navigate`
    targets: list[Target] = field(default_factory=list)  # of the page, as it was first loaded
    met: set[Hashable] = field(default_factory=set)  # by any journey of the run

    @property
    def page(self) -> Snapshot:
        return self.pages[-1]

    def may_click(self, control: Control) -> bool:
        """For a control that has no edge, and so may be one that the sweep has left alone."""
        is_risky = is_destructive(control, [control.name]) or affects_session(control)
        stays = not control.href or self.site.contains(control.href)
        return stays and control.gesture == "click" and not (is_risky or control.disabled)

    def is_new(self, thing: Hashable) -> bool:
        """True only the first time that a journey of the run asks."""
        is_new = thing not in self.met
        self.met.add(thing)
        return is_new


Itinerary = Iterator[Step | Expect]  # a step that cannot be taken ends it


@dataclass(frozen=True)
class Journey:
    """`key` is alike for the journeys of one route that would run the same code."""

    key: Hashable
    itinerary: Callable[[Look], Itinerary]
    needs_targets: bool = False
    names: tuple[str, ...] = ()  # of its controls

    @property
    def id(self) -> str:
        """Alike on any route. The names count, as a library's checkboxes share one handler."""
        return digest(repr((self.key, self.names)))


def click(control: Control) -> Step:
    return Step(action="click", locator=control.locator())


def use_of(look: Look, edge: Edge) -> Steps:
    """The edge's steps, or if its row is not on show, a click on its like in another row."""
    used = locate(edge.steps[0], look.pages[min(len(edge.path), len(look.pages)) - 1])
    if locate(edge.steps[0], look.page) or not used or edge.steps[0].action != "click":
        return tuple(edge.steps)
    alike = (c for c in look.page.controls if (c.shape, c.wiring) == (used.shape, used.wiring))
    other = next((c for c in alike if c.row and look.may_click(c)), None)
    return (click(other),) if other else tuple(edge.steps)


def close_layers(look: Look, start: Snapshot) -> Itinerary:
    """Closes the dialog or the menu that has opened since `start`."""
    if len(look.page.overlays) > len(start.overlays):
        closer = next((each for each in closing_controls(look.page) if each.floating), None)
        yield click(closer) if closer else ESCAPE


def go_back(look: Look, start: Snapshot, *, by_link: bool = False) -> Itinerary:
    """To the address of `start`: with Back, or if it is wanted and there, by the page's link."""
    links = (c for c in look.page.controls if c.href and same_page(c.href, start.url))
    buttons = (c for c in look.page.controls if labels.BACK.search(c.name.lower().strip(" ←‹<")))
    if same_page(look.page.url, start.url):
        return
    if by_link and (link := next(links, None) or next(buttons, None)):
        yield click(link)
        return
    for _ in range(_MAX_BACKS):
        is_further = look.page.history_index > start.history_index
        if is_further and not same_page(look.page.url, start.url):
            yield BACK


def return_to(look: Look, edge: Edge, *, by_link: bool = False) -> Itinerary:
    """The steps by which a user gets to the edge's control again. The journey began by its path."""
    start = look.pages[min(len(edge.path), len(look.pages)) - 1]
    yield from close_layers(look, start)
    if not locate(edge.steps[0], look.page):
        yield from go_back(look, start, by_link=by_link)
    if not locate(edge.steps[0], look.page):  # a menu closes when its item is used
        offered = [i for i, step in enumerate(edge.path) if i and locate(step, look.page)]
        yield from edge.path[offered[-1] :] if offered else ()
