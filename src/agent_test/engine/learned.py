"""What the walks of a run have learned of the app's code, so that each thing is done once."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from agent_test.model.functions import Function
from agent_test.model.observation import Observation, request_key


@dataclass
class ComponentControl:
    """One control of a component, and what it did in each place where it was tried."""

    places: set[Hashable] = field(default_factory=set)
    first_route: str = ""
    effect: Hashable = None
    varies: bool = False  # what it does depends on where it is
    is_known: bool = False  # a further try would only repeat the last
    reveals: set[Hashable] = field(default_factory=set)


def endpoints_of(observation: Observation) -> set[str]:
    """The app's own endpoints that the step called for data."""
    return {request_key(e) for e in observation.exchanges if e.own and e.resource == "data"}


@dataclass
class Learned:
    """The functions, endpoints and components that the run has met."""

    components: defaultdict[Hashable, ComponentControl] = field(
        default_factory=lambda: defaultdict(ComponentControl)
    )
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
