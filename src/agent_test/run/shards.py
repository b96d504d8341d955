"""Reads the output folders of shards, and says whether they make up one whole run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar
from urllib.parse import urlsplit

from agent_test.config.output_folder import OutputFolder
from agent_test.model.errors import BadInput
from agent_test.model.record import Record
from agent_test.model.scope import Scope
from agent_test.model.shards import Shard, ShardRoutes
from agent_test.model.text import counted
from agent_test.model.urls import origin_of
from agent_test.report.coverage import some_of
from agent_test.routes.map.known_routes import KnownRoutes, read_details
from agent_test.run.state.file import read_state
from agent_test.run.state.run_state import RouteState, RunState
from agent_test.run.state.store import FileRunStore

R = TypeVar("R", bound=Record)

_HIDDEN = (
    "Copy all of a shard's --out, also the files whose names start with a dot (in GitHub Actions: "
    "`include-hidden-files: true`)."
)


@dataclass(frozen=True)
class ShardFolder:
    """The output folder of one shard."""

    folder: OutputFolder
    share: ShardRoutes
    run_store: FileRunStore  # only to read from

    @property
    def state(self) -> RunState:
        return self.run_store.state

    @property
    def origin(self) -> str:
        """Where its pages were: the start URL may have led to another scheme or host."""
        urls = (url for result in self.run_store.results() for url in result.urls)
        return origin_of(next(urls, self.state.base_url))

    def pictures_of(self, route: RouteState) -> list[Path]:
        found = (self.folder.screenshots / route.slug).glob("*")
        return sorted(each for each in found if each.is_file() and not each.is_symlink())

    def moved(self, record: R, origin: str) -> R:
        """A copy whose addresses are at `origin`."""
        was = re.compile(re.escape(self.origin) + r"(?![\w-]|[.:]\w)")

        def move(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: move(item) for key, item in value.items()}
            if isinstance(value, list | tuple):
                return list(map(move, value))
            return was.sub(lambda _: origin, value) if isinstance(value, str) else value

        return record.model_validate(move(record.model_dump()))


def read_shard(path: Path) -> ShardFolder:
    if not path.expanduser().is_dir():
        raise BadInput(f"{path} is not a folder. Give the --out folder of each shard.")
    folder = OutputFolder(path)
    state = read_state(folder.state)
    if state is None:
        raise BadInput(f"{path} holds no run: it has no {folder.state.name}. {_HIDDEN}")
    if state.share is None:
        raise BadInput(f"{path} holds a run that was made without --shard, so it is not a shard.")
    if state.share.routes and not folder.route_details.is_file():
        raise BadInput(f"{folder.route_details} is missing. {_HIDDEN}")
    route_map = KnownRoutes(folder, read_details(folder))
    return ShardFolder(folder, state.share, FileRunStore(folder, state, route_map))


def refuse_mismatches(shards: Sequence[ShardFolder]) -> None:
    """Raises BadInput if two of the shards are not of one run."""
    for one, other in combinations(shards, 2):
        if mismatch := _mismatch(one, other):
            raise BadInput(f"{one.folder.root} and {other.folder.root} {mismatch}")


def what_is_missing(shards: Sequence[ShardFolder]) -> list[str]:
    """A sentence for the shards that are missing, and one for each that is unfinished."""
    count, given = shards[0].share.shard.count, {each.share.shard for each in shards}
    wanted = (Shard(index, count) for index in range(1, count + 1))
    missing = [str(shard) for shard in wanted if shard not in given]
    sentences = [f"Shard {missing[0]} is missing."] if len(missing) == 1 else []
    if len(missing) > 1:
        sentences.append(f"{len(missing)} shards are missing: {some_of(missing)}.")
    for each in shards:
        if why := _why_unfinished(each):
            sentences.append(f"Shard {each.share.shard} is unfinished: {why.rstrip('.')}.")
    return sentences


def _why_unfinished(shard: ShardFolder) -> str | None:
    state = shard.state
    if state.blocked_reason:
        return state.blocked_reason
    if pending := state.in_group("pending"):
        return f"it has {counted(len(pending), 'route')} left"
    return None if state.status == "done" else "it was cut short, or is still running"


def _mismatch(one: ShardFolder, other: ShardFolder) -> str | None:
    a, b = one.share.shard, other.share.shard
    if a.count != b.count:
        return f"are shards {a} and {b}. All shards of a run need the same N."
    if why := _why_another_app(one, other):
        return f"are not of one app: {why}. Merge each app's shards apart."
    devices = [str(each.state.options.get("device") or "a desktop") for each in (one, other)]
    if devices[0].lower() != devices[1].lower():
        return f"ran on {devices[0]} and on {devices[1]}. Merge each device's shards apart."
    if (
        len(
            {
                (bool(e.state.options.get("against")), bool(e.state.options.get("record")))
                for e in (one, other)
            }
        )
        > 1
    ):
        return "differ in --against or --record. Give all shards the same."
    scopes = [each.state.scope for each in (one, other) if each.share.routes]
    if len({_portable(scope) for scope in scopes if scope}) > 1:
        return "differ in scope. Give all the same --route, --category, --routes-file and --diff."
    return f"are both shard {a}. Give each shard once." if a == b else None


def _why_another_app(one: ShardFolder, other: ShardFolder) -> str | None:
    """The host and the port say nothing, as each machine may have started its own copy."""
    urls = [each.state.base_url for each in (one, other)]
    if len({urlsplit(url).path.rstrip("/") for url in urls}) > 1:
        return f"they started at {urls[0]} and at {urls[1]}"
    if not (one.share.routes and other.share.routes):
        return None  # one of them did not get as far as the split
    a, b = (set(each.share.routes) - {"/"} for each in (one, other))
    if a != b and 2 * len(a & b) <= min(len(a), len(b)):
        return f"most of their routes differ ({some_of(sorted(a ^ b))})"
    return None


def _portable(scope: Scope) -> Scope:
    """Without the folders of its files, which differ from one machine to the next."""
    return replace(
        scope,
        routes=tuple(sorted(urlsplit(name).path for name in scope.routes)),
        categories=tuple(sorted(name.casefold() for name in scope.categories)),
        routes_file=scope.routes_file and PureWindowsPath(scope.routes_file).name,
        checkpoints=tuple(sorted(PureWindowsPath(each).name for each in scope.checkpoints)),
    )
