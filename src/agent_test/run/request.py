"""What the user asks of a run."""

from dataclasses import dataclass, field
from pathlib import Path

from agent_test.command.agent_pool import AgentSource, CrewFlags
from agent_test.command.options import EngineOptions
from agent_test.config.config import Config
from agent_test.model.scope import Scope
from agent_test.model.shards import Shard


@dataclass(frozen=True)
class RunRequest:
    url: str | None
    out: Path
    config: Config
    options: EngineOptions = field(default_factory=EngineOptions)
    yes: bool = False
    scope: Scope | None = None  # None: no --route, --category or --routes-file
    retest: tuple[str, ...] = ()
    allow_host: bool = False
    project: str | None = None
    agents: AgentSource | None = None  # None: no model
    agent_pool: CrewFlags = field(default_factory=CrewFlags)
    start: str | None = None  # the command that starts the app
    roles: tuple[str, ...] = ()  # none: all of the config's
    allow_read: tuple[str, ...] = ()  # the keys of rules that the earlier run offered
    by_hand: bool = False  # first open a window for the user to sign in
    baseline: Path | None = None
    min_coverage: float | None = None  # None: the config's
    shard: Shard | None = None  # None: that of the run which is resumed, if it has one
    cluster: str | None = None  # a Dask scheduler's address
    just_crawled: bool = False  # the route map is from a crawl that ended in the scope question
