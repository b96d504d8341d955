"""Which hosts a command may read, and which it may write to, by its flag and the config."""

from collections.abc import Callable, Sequence
from functools import partial

from agent_test.config.config import Config
from agent_test.policy.hosts import check_host

HostCheck = Callable[[str], None]  # raises BadInput for a URL whose host is not permitted


def for_reading(config: Config, allow_host: bool, also: Sequence[str] = ()) -> HostCheck:
    anywhere = allow_host or config.env == "any"
    return partial(check_host, allow_host=anywhere, allowed=(*config.allow_hosts, *also))


def for_writing(config: Config, allow_host: bool) -> HostCheck:
    """`env: any` opens every host to reading only."""
    return partial(check_host, allow_host=allow_host, allowed=config.allow_hosts)
