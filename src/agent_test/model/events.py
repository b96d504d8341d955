"""What a run announces as it goes. Listeners turn these into output."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agent_test.model.findings import Finding
from agent_test.model.progress import WorkLeft
from agent_test.model.results import RouteResult


@dataclass(frozen=True)
class Notice:
    """A sentence for the user, such as "Signed in."."""

    text: str


@dataclass(frozen=True)
class RoutesFound:
    """The crawl's count so far."""

    count: int


@dataclass(frozen=True)
class RouteStarted:
    """The sweep has begun a route. `done` of `total` routes are finished."""

    route: str
    done: int
    total: int


@dataclass(frozen=True)
class ActionPerformed:
    """The sweep has used a control."""

    route: str
    label: str


@dataclass(frozen=True)
class FindingConfirmed:
    """A replay has confirmed a finding. It is sent once for each finding id."""

    finding: Finding


@dataclass(frozen=True)
class RouteFinished:
    """The sweep has finished a route. `done` of `total` routes are finished."""

    result: RouteResult
    done: int
    total: int


@dataclass(frozen=True)
class RoutePaused:
    """The sweep has left a route, and will come back to it in a later pass."""

    route: str


@dataclass(frozen=True)
class SweepProgress:
    """What the sweep has left to do. `report` is set if that has just been written."""

    left: WorkLeft
    report: Path | None = None


Event = (
    Notice
    | RoutesFound
    | RouteStarted
    | ActionPerformed
    | FindingConfirmed
    | RoutePaused
    | RouteFinished
    | SweepProgress
)
Listener = Callable[[Event], None]
