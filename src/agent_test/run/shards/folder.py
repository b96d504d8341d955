"""Reads the output folder of a shard, and changes nothing in it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from agent_test.config.output_folder import OutputFolder
from agent_test.model.errors import BadInput
from agent_test.model.record import Record
from agent_test.model.shards import ShardRoutes
from agent_test.model.urls import origin_of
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
            if isinstance(value, list):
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
