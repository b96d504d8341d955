"""Everything that the engine needs to know, from flags, the environment and the config."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent_test.model.electron import ElectronCommand
from agent_test.model.identity import Identity
from agent_test.model.network import Network
from agent_test.model.traffic import AllowRule
from agent_test.policy.guardrails import BarredVerbs
from agent_test.routes.source.declared import SourceReading

# The values of route parameters by name: under a pattern, or under "" for any route.
Parameters = Mapping[str, Mapping[str, tuple[str, ...]]]

ROLES = "monkey-test-roles"  # under --out: a folder for each role


@dataclass(frozen=True)
class Limits:
    """The keys of `limits:` in the config."""

    routes: int = 2000
    sibling_routes: int = 60  # plain routes below one path; any more are taken for records
    depth: int = 8  # controls within controls
    actions_per_route: int = 2500
    examples_per_route: int = 20
    query_pairs_per_route: int = 12
    route_seconds: float | None = None  # None: a fair share of the run's time
    crawl_seconds: float = 300.0  # of a crawl that no sweep of all routes follows
    slow_seconds: float = 4.0
    hang_seconds: float = 12.0
    back_off_seconds: float = 60.0  # for one step that the app answers with 429 or 503
    start_seconds: float = 120.0  # for an app that we start, until it answers
    response_megabytes: float = 5.0  # of a GraphQL or RPC reply that is searched for errors
    download_megabytes: float = 20.0  # of an export that is compared with its list


@dataclass(frozen=True)
class Settings:
    url: str
    identity: Identity = field(default_factory=Identity)
    follows_steps: bool = False  # they say where to go, and judge each page, the first too
    origins: tuple[str, ...] = ()
    # Raises BadInput for a host that may not be tested. Asked about where the start URL leads.
    check_host: Callable[[str], None] | None = None
    check_write_host: Callable[[str], None] | None = None  # likewise, about each write
    allow: tuple[AllowRule, ...] = ()
    barred_verbs: BarredVerbs = field(default_factory=BarredVerbs)
    workers: int | None = None  # None: fitted to the machine
    max_minutes: float | None = None
    headed: bool = False
    limits: Limits = Limits()
    checks: tuple[Callable[[Any], Any], ...] = ()  # the user's own
    network: Network = field(default_factory=Network)
    safe_to_mutate: bool = False
    is_part: bool = False  # other machines test the rest of the routes
    source: Path | None = None  # the folder of the app's code
    source_reading: SourceReading | None = None  # of that folder, if it has been read already
    parameters: Parameters = field(default_factory=dict)
    device: str | None = None  # one of Playwright's, such as "Pixel 7"
    desktop: ElectronCommand | None = None  # the Electron app that stands in for the browser
