"""Routes that are reached by the recorded steps of a checkpoint, and those behind them."""

import re
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from agent_test.config.textfiles import read_text
from agent_test.engine.site import Site
from agent_test.model.errors import BadInput
from agent_test.model.record import first_error
from agent_test.model.recordings import Checkpoint, from_root
from agent_test.model.routes import Discovery
from agent_test.model.secrets.masking import loads_masked_path
from agent_test.model.steps import Step, navigate
from agent_test.model.urls import address_of, origin_of
from agent_test.routes.index import RouteIndex
from agent_test.sweep.links import FoundLink

R = TypeVar("R", bound=BaseModel)

_MAX_WAYS = 3  # for a route behind a checkpoint


def checkpoint_to_sweep(path: Path) -> Checkpoint:
    """Refuses steps that the sweep may not take. aidlc-testagent's have none, only an address."""
    checkpoint = read_recorded(path, Checkpoint, "checkpoint")
    way = checkpoint.way
    if not origin_of(checkpoint.snapshot.url).startswith("http"):
        raise BadInput(f"{path}: `snapshot.url` must be the full address of a page.")
    if way and way[0].action != "navigate":
        raise BadInput(f"{path}: its `way` must begin with a navigate step.")
    for number, step in enumerate(way, 1):
        if step.action in ("upload", "assert"):
            raise BadInput(f"{path}: take step {number} out of its `way`: it is an {step.action}.")
        if step.action == "fill" and re.fullmatch(r"\$\{\w+\}", step.value or ""):
            raise BadInput(
                f"{path}: step {number} of its way types a secret, which the sweep never does. "
                "Give the target an `auth`, so that it starts signed in, and record it anew."
            )
    return checkpoint


def read_recorded(path: Path, kind: type[R], noun: str) -> R:
    """A file of `suite explore --manual`. `noun` says in a message what it should have been."""
    try:
        return kind.model_validate_json(read_text(path))
    except ValidationError as error:
        raise BadInput(
            f"{path} is not a {noun} ({first_error(error)}). Correct it, "
            "or delete it and record it anew with `agent-test suite explore TARGET --manual`."
        ) from None


def with_checkpoints(
    route_index: RouteIndex, checkpoints: Sequence[Checkpoint], site: Site
) -> Discovery:
    """The index's routes and the checkpoints' own, which get the steps that reach them."""
    ways: dict[object, list[list[Step]]] = {}
    for each in checkpoints:
        address = address_of(each.snapshot.url)
        if site.contains(url := site.origin + address):
            route_index.add(FoundLink(url))
            ways.setdefault(site.patterns.key(url), []).append(each.way or [navigate(address)])
    found = route_index.discovery()
    for route in found.routes:
        route.ways = ways.get(site.patterns.key(route.path), [])
    return found


def add_steps_to_new_routes(
    found: Discovery, known: Container[str], ways: Mapping[str, Sequence[Step]], site: Site
) -> None:
    """Gives each new route the steps that reach it. `ways` has such steps by URL."""
    for route in found.routes:
        if route.path not in known:
            key = site.patterns.key(route.path)
            own = [way for url, way in ways.items() if site.patterns.key(url) == key]
            masked = (
                [site.masker.record(from_root(step, site.origin)) for step in way] for way in own
            )
            route.ways = [way for way in masked if not loads_masked_path(way)][:_MAX_WAYS]
