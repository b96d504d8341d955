"""What the walks of all routes share."""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field

from agent_test.browser.rate_limit import RateLimiter
from agent_test.browser.tab import Tab
from agent_test.checks.changing_errors import ChangingErrors
from agent_test.checks.symptom import Check
from agent_test.config.settings import Limits
from agent_test.engine.side_effects import SideEffects
from agent_test.model.errors import AgentTestError, Blocked
from agent_test.model.events import Listener
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import RoutePatterns, route_path
from agent_test.model.results import ActionNode
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step
from agent_test.model.urls import origin_of

# Raises Interrupted if a step met an expired sign-in or an outage that has since been put right,
# and Blocked if it cannot be.
SessionCheck = Callable[[Tab, Observation], Awaitable[None]]


class Interrupted(Blocked):
    """The sign-in expired or the app was away. It is back, and the step has to be done again."""

    def __init__(self, message: str = "The sign-in or the app was lost at each try.") -> None:
        super().__init__(message)


def ends_the_run(error: Exception) -> bool:
    """Otherwise it is the trouble of one route or control, and the others go on."""
    return isinstance(error, AgentTestError | OSError) and not isinstance(error, Interrupted)


@dataclass(frozen=True)
class ControlUse:
    """A control that a walk has used: `way` leads to it from a page load, and `steps` use it."""

    route: str
    way: tuple[Step, ...]
    steps: tuple[Step, ...]
    control: Control
    seen: tuple[Observation, ...]  # of `steps`, as far as they were taken
    faulty: bool


@dataclass
class Site:
    origin: str
    base: str  # the path that all routes are under
    folder: RoutePatterns
    limits: Limits
    masker: Masker
    emit: Listener
    vet: SessionCheck
    reset: Callable[[Tab], Awaitable[None]]  # makes a tab as good as new, and signed in
    checks: tuple[Check, ...] = ()  # the user's own
    rate_limiter: RateLimiter = field(default_factory=RateLimiter)
    ends_at: float = math.inf  # by --max-minutes
    witness: "Callable[[ControlUse], None] | None" = None  # hears of each use of a control
    side_effects: SideEffects | None = None
    detours: tuple[str, ...] = ()  # set if the app's router can stand in for a page load
    tried_once: dict[Hashable, str] = field(default_factory=dict)  # and on which route
    shared_nodes: dict[Hashable, ActionNode] = field(default_factory=dict)  # of those, there
    widgets: Counter[Hashable] = field(default_factory=Counter)  # on how many routes
    ends_sign_in: set[Hashable] = field(default_factory=set)  # widgets that proved to
    # Second tries take turns, so that one which loses the sign-in again has only itself to blame.
    second_try: asyncio.Lock = field(default_factory=asyncio.Lock)
    confirmed: set[str] = field(default_factory=set)  # finding ids
    changing_errors: ChangingErrors = field(default_factory=ChangingErrors)
    start_path: str = ""  # where the start URL leads
    unswept_start: Snapshot | None = None  # the start page, if the sweep leaves it out
    unknown_page: str | None = None  # the fingerprint of what a made-up address shows

    @property
    def made_up_url(self) -> str:
        return f"{self.origin}{self.base}agent-test-404"

    def detour_for(self, url: str) -> str | None:
        return next((each for each in self.detours if route_path(each) != route_path(url)), None)

    def holds(self, url: str) -> bool:
        inside = (route_path(url).partition("#")[0] + "/").startswith(self.base)
        return inside and origin_of(url) == self.origin
