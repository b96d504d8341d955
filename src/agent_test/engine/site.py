"""What every tab that plays steps in one app needs to know about it."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field

from agent_test.browser.network.rate_limit import RateLimiter
from agent_test.browser.tab import Tab
from agent_test.checks.changing_errors import ChangingErrors
from agent_test.checks.examine import examine
from agent_test.checks.symptom import Check, Scene, Symptom
from agent_test.config.settings import Limits
from agent_test.engine.learned import Learned
from agent_test.engine.side_effects import SideEffects
from agent_test.model.closing import Language
from agent_test.model.errors import AgentTestError, Blocked
from agent_test.model.events import Listener
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import RoutePatterns, route_path
from agent_test.model.results import ActionNode
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Steps
from agent_test.model.urls import origin_of

# Raises Interrupted if a step met an expired sign-in or an outage that has since been put right,
# and Blocked if it cannot be.
SessionCheck = Callable[[Tab, Observation], Awaitable[None]]


class Interrupted(Blocked):
    """The sign-in expired or the app was down. That is put right, and the tab has been reset."""

    def __init__(self, message: str = "The sign-in or the app was lost at each try.") -> None:
        super().__init__(message)


def ends_the_run(error: Exception) -> bool:
    """If not, the error concerns one route or control, and the others can go on."""
    return isinstance(error, AgentTestError | OSError) and not isinstance(error, Interrupted)


@dataclass(frozen=True)
class ControlUse:
    """A control that a walk has used: `path` leads to it from a page load, and `steps` use it."""

    route: str
    path: Steps
    steps: Steps
    control: Control
    observations: tuple[Observation, ...]  # of `steps`, as far as they were performed
    faulty: bool


@dataclass
class SweepState:
    """What the walks of different routes learn from each other. Nothing else needs it."""

    on_control_used: Callable[[ControlUse], None] | None = None  # set in a sweep for a suite
    seeks_writes: bool = False  # they are tried between its turns, so it meets them early
    keeps_ways: bool = False  # these two are as in the settings
    keeps_offers: bool = False
    # Two pages that the app's router shows just as a page load does; else none.
    router_pages: tuple[str, ...] = ()
    # The controls that act the same everywhere: the route that tries each, and its node there.
    shared_controls: dict[int, str] = field(default_factory=dict)
    shared_nodes: dict[int, ActionNode] = field(default_factory=dict)
    widget_routes: Counter[Hashable] = field(default_factory=Counter)  # on how many each was tried
    ends_sign_in: set[Hashable] = field(default_factory=set)  # widgets that proved to do that
    # Second tries take turns, so that one which loses the sign-in again has only itself to blame.
    second_try: asyncio.Lock = field(default_factory=asyncio.Lock)
    learned: Learned = field(default_factory=Learned)
    confirmed: set[str] = field(default_factory=set)  # the ids of findings that were replayed
    outlined: set[str] = field(default_factory=set)  # and of those played only for a picture
    changing_errors: ChangingErrors = field(default_factory=ChangingErrors)
    languages: dict[str, Language] = field(default_factory=dict)  # that the app's switches gave
    unswept_start: Snapshot | None = None  # the start page, if the sweep leaves it out
    crawled: list[Observation] = field(default_factory=list)  # loads that the first pass can judge
    unknown_page: str | None = None  # the fingerprint of what a made-up address shows

    def detour_for(self, url: str) -> str | None:
        """Another page for the router to go by, should it have to show the current one anew."""
        others = (each for each in self.router_pages if route_path(each) != route_path(url))
        return next(others, None)


@dataclass
class Site:
    """The app under test as one user has it: where it is, its limits, and its sign-in."""

    origin: str
    base: str  # the path that all routes are under
    patterns: RoutePatterns  # tells which route an address belongs to
    limits: Limits
    masker: Masker
    emit: Listener
    check_session: SessionCheck
    reset: Callable[[Tab], Awaitable[None]]  # gives a tab a new context, signed in
    checks: tuple[Check, ...] = ()  # the user's own
    rate_limiter: RateLimiter = field(default_factory=RateLimiter)
    ends_at: float = math.inf  # by --max-minutes
    turn_ends_at: float = math.inf  # of the sweep, while it takes turns with the writes
    side_effects: SideEffects | None = None
    start_path: str = ""  # where the start URL leads
    sweep: SweepState = field(default_factory=SweepState)

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= min(self.ends_at, self.turn_ends_at)

    @property
    def made_up_url(self) -> str:
        """An address at which the app has no page."""
        return f"{self.origin}{self.base}agent-test-404"

    def symptoms_in(self, scene: Scene) -> list[Symptom]:
        """What the built-in checks and the user's own find, with ids that last."""
        return list(map(self.sweep.changing_errors.with_stable_id, examine(scene, self.checks)))

    def contains(self, url: str) -> bool:
        """Whether the URL is at this origin, and under the base path."""
        inside = (route_path(url).partition("#")[0] + "/").startswith(self.base)
        return inside and origin_of(url) == self.origin
