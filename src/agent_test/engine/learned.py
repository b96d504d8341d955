"""What the walks of a run have learned of the app's code, so that each thing is done once."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from agent_test.model.functions import Function
from agent_test.model.observation import Observation, request_key
from agent_test.model.results import ActionNode


@dataclass
class ComponentControl:
    """One control of a component, and what it did in each place where it was tried."""

    places: set[Hashable] = field(default_factory=set)
    first_route: str = ""
    effect: Hashable = None
    varies: bool = False  # what it does depends on where it is
    is_known: bool = False  # a further try would only repeat the last
    reveals: set[Hashable] = field(default_factory=set)
    # Each route that it has led to without a fault, and the routes from which it did.
    led_to: dict[str, set[str]] = field(default_factory=dict)
    has_failed: bool = False


@dataclass
class PlainKind:
    """Like fields or anchors with no handler of their own, and what came of those tried."""

    idle: list[ActionNode] = field(default_factory=list)  # those that ran no new code
    acts: bool = False  # one has set something off after all


def endpoints_of(observation: Observation) -> set[str]:
    """The app's own endpoints that the step called for data."""
    return set(map(request_key, observation.data_requests))


@dataclass
class Learned:
    """The functions, endpoints and components that the run has met."""

    components: defaultdict[Hashable, ComponentControl] = field(
        default_factory=lambda: defaultdict(ComponentControl)
    )
    plain: defaultdict[Hashable, PlainKind] = field(default_factory=lambda: defaultdict(PlainKind))
    counted_on: dict[Hashable, str] = field(default_factory=dict)  # of what waits on many routes
    _functions: set[Function] = field(default_factory=set)
    _unstored: list[Function] = field(default_factory=list)
    _endpoints: set[str] = field(default_factory=set)

    def is_news(self, observation: Observation, functions: list[Function] | None) -> bool | None:
        """Notes a step. Whether it ran or called anything for the first time; None if unknown."""
        endpoints = endpoints_of(observation) - self._endpoints
        self._endpoints |= endpoints
        new = set(functions or ()) - self._functions
        self._functions |= new
        self._unstored += new
        if endpoints or any(each.has_run for each in new):
            return True
        return None if functions is None else False

    def take_unstored(self) -> list[Function]:
        """The functions that no route's result holds yet."""
        functions, self._unstored = self._unstored, []
        return functions
