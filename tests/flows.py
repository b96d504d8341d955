"""Calls the flows of `run` and `replay` in process, with flags as keywords."""

from pathlib import Path
from typing import Any

from agent_test.command.base import Context
from agent_test.config.config import Config
from agent_test.model.events import Listener
from agent_test.model.scope import Scope
from agent_test.model.shards import Shard
from agent_test.report.summary import RunSummary
from agent_test.run.options import ReplayOptions, RunOptions
from agent_test.run.pipeline import run
from agent_test.run.replay.run import replay

_OF_THE_CONTEXT = ("ask", "agents", "credentials")


async def run_flow(
    url: str | None,
    out: Path,
    config: Config,
    emit: Listener = print,
    *,
    scope: Scope | None = None,
    shard: Shard | None = None,
    **flags: Any,
) -> RunSummary:
    if scope:
        flags |= {
            "route": list(scope.routes),
            "category": list(scope.categories),
            "routes_file": scope.routes_file and Path(scope.routes_file),
            "checkpoint": list(map(Path, scope.checkpoints)),
            "diff": scope.diff,
        }
    context = _take_context(config, emit, flags)
    options = RunOptions.of(url=url, out=out, shard=shard and str(shard), **flags)
    return await run(options, context)


async def replay_flow(finding: str, out: Path, config: Config, emit: Listener = print, **flags):
    context = _take_context(config, emit, flags)
    return await replay(ReplayOptions.of(finding=finding, out=out, **flags), context)


def _take_context(config: Config, emit: Listener, flags: dict[str, Any]) -> Context[Any]:
    return Context(config, emit, **{name: flags.pop(name, None) for name in _OF_THE_CONTEXT})
