"""Which hosts a command may read, and which it may write to, by its flag and the config."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from agent_test.config.config import Config
from agent_test.model.errors import BadInput
from agent_test.model.urls import origin_of
from agent_test.policy.hosts import check_host

HostCheck = Callable[[str], None]  # raises BadInput for a URL whose host is not permitted


def for_reading(config: Config, allow_host: bool, also: Sequence[str] = ()) -> HostCheck:
    anywhere = allow_host or config.env == "any"
    return partial(check_host, allow_host=anywhere, allowed=(*config.allow_hosts, *also))


def for_writing(config: Config, allow_host: bool) -> HostCheck:
    """`env: any` opens every host to reading only."""
    if config.copied_origins:
        return partial(_check_copied, config.copied_origins)
    return partial(check_host, allow_host=allow_host, allowed=config.allow_hosts)


def _check_copied(origins: Sequence[str], url: str) -> None:
    if (origin := origin_of(re.sub("^ws", "http", url))) not in origins:
        raise BadInput(f"--sandbox writes only to what it has started, which {origin} is not.")
