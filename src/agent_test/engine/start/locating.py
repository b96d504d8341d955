"""Which app a run is for when no URL is given, and whether it has to be started first."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agent_test.config.config import Config
from agent_test.engine.start.dev_command import find_dev_command
from agent_test.engine.start.process import StartCommand
from agent_test.engine.start.reachable import listens, may_be_an_app
from agent_test.model.errors import BadInput
from agent_test.model.urls import host_of, is_local, parse_start_url


@dataclass(frozen=True)
class StartOffer:
    """The project's dev command, and its usual address if something answers there already."""

    command: str
    running_at: str | None

    @property
    def flag(self) -> str:
        return f"--start {json.dumps(self.command)}"


def offer_for(project: Path) -> StartOffer | None:
    found = find_dev_command(project)
    if found is None:
        return None
    return StartOffer(found.command, found.url if found.url and may_be_an_app(found.url) else None)


@dataclass(frozen=True)
class AppLocation:
    """Where the app is, and how it is started."""

    given: str | None  # the URL to give the run, if it does not know one
    url: str | None  # where the app is to answer; None if the command decides
    start: StartCommand | None


def locate_app(
    given: str | None,
    known: str | None,
    command: str | None,
    config: Config,
    accepts: Callable[[StartOffer], bool] | None = None,
) -> AppLocation:
    """`accepts` asks the user; nothing is started unasked.

    `known` is the URL that was given, or else that of the earlier run or of the config.
    """
    project = config.path.parent if config.path and not command else Path.cwd()
    command = command or config.start
    url = parse_start_url(known) if known else None
    is_down = not given and url and is_local(host_of(url)) and accepts and not listens(url)
    if not command and (not url or is_down) and (offer := offer_for(project := Path.cwd())):
        offer = StartOffer(offer.command, None) if url else offer
        if not (accepts and accepts(offer)):
            if not url:
                raise BadInput(_how_to_name(offer))
        elif offer.running_at:
            given = offer.running_at
        else:
            command = offer.command
    if command and url and not is_local(host_of(url)):
        raise BadInput(f"--start runs an app on this machine, and {host_of(url)} is another.")
    start = StartCommand(command, project, config.limits.start_seconds) if command else None
    return AppLocation(given, url, start)


def _how_to_name(offer: StartOffer) -> str:
    if offer.running_at:
        return f"Give the app's URL. This project's usual one answers: {offer.running_at}"
    return f"Give the app's URL, or have this project started for the run: {offer.flag}"
