"""Everything that the engine needs to know, from flags, the environment and the config."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field

from agent_test.config.fields import Count, CountOrZero, Megabytes, Seconds, Section
from agent_test.model.electron import ElectronCommand
from agent_test.model.identity import Identity
from agent_test.model.network import Network
from agent_test.model.patterns import PatternRules
from agent_test.model.source_routes import SourceReading
from agent_test.model.traffic import AllowRule
from agent_test.policy.guardrails import GuardrailVerbs

# The values of route parameters by name: under a pattern, or under "" for any route.
Parameters = Mapping[str, Mapping[str, tuple[str, ...]]]


class Limits(Section):
    """Bounds on a run: the keys of `limits:` in the config."""

    routes: Count = Field(2000, description="Routes to discover.")
    sibling_routes: Count = Field(
        60, description="Look-alike pages below one path, beyond which they are taken for records."
    )
    depth: Count = Field(8, description="Levels of controls within controls.")
    actions_per_route: Count = Field(2500, description="Actions on one route.")
    examples_per_route: Count = Field(20, description="Addresses to load for one route.")
    query_pairs_per_route: CountOrZero = Field(
        12, description="Pairs of query parameters to try on one route."
    )
    journeys_per_route: CountOrZero | None = Field(
        None, description="Journeys on one route. Default: by how many controls it has."
    )
    route_seconds: Seconds | None = Field(
        None, description="Time for one route, over all its passes. Default: no limit."
    )
    crawl_seconds: Seconds | None = Field(None, description="Time for a crawl. Default: no limit.")
    slow_seconds: Seconds = Field(4.0, description="When a page counts as slow.")
    hang_seconds: Seconds = Field(12.0, description="When a page counts as hung.")
    back_off_seconds: Seconds = Field(
        60.0, description="How long one step waits for an app that answers 429 or 503."
    )
    start_seconds: Seconds = Field(120.0, description="How long a started app has to answer.")
    response_megabytes: Megabytes = Field(
        5.0, description="The largest GraphQL or RPC reply that is searched for errors."
    )
    download_megabytes: Megabytes = Field(
        20.0, description="The largest export that is compared with its list."
    )


@dataclass(frozen=True)
class Settings:
    """What `open_engine` is given."""

    url: str
    identity: Identity = field(default_factory=Identity)
    follows_steps: bool = False  # they say where to go, and judge each page, the first too
    origins: tuple[str, ...] = ()
    # Raises BadInput for a host that may not be tested. Asked about where the start URL leads.
    check_host: Callable[[str], None] | None = None
    check_write_host: Callable[[str], None] | None = None  # likewise, about each write
    allow: tuple[AllowRule, ...] = ()
    guardrail_verbs: GuardrailVerbs = field(default_factory=GuardrailVerbs)
    workers: int | None = None  # None: fitted to the machine
    max_minutes: float | None = None
    patterns: PatternRules = field(default_factory=PatternRules)
    priorities: tuple[str, ...] = ()  # the routes to test first
    headed: bool = False
    limits: Limits = field(default_factory=Limits)
    checks: tuple[Callable[[Any], Any], ...] = ()  # the user's own
    network: Network = field(default_factory=Network)
    safe_to_mutate: bool = False
    copied_origins: tuple[str, ...] = ()  # where a request that may only read is let through
    secrets: tuple[str, ...] = field(default=(), repr=False)  # to mask, besides the sign-in's
    keeps_ways: bool = False  # the sweep's steps are to be played again, on two versions
    keeps_offers: bool = False  # what its pages offer is to be tried as other roles
    is_part: bool = False  # other machines test the rest of the routes
    source: Path | None = None  # the folder of the app's code
    source_reading: SourceReading | None = None  # of that folder, if it has been read already
    parameters: Parameters = field(default_factory=dict)
    device: str | None = None  # one of Playwright's, such as "Pixel 7"
    desktop: ElectronCommand | None = None  # the Electron app that stands in for the browser
