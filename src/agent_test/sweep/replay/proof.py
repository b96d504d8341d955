"""Turns a replay that showed a finding into its proof."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from agent_test.checks.flaws import got_an_http_error
from agent_test.checks.screens import error_title
from agent_test.checks.symptom import Scene, Symptom, first_line
from agent_test.model.observation import Observation
from agent_test.model.proof import (
    Landmarks,
    PassedRequest,
    Proof,
    Signal,
    address_pattern,
    harmless_among,
    message_digest,
    path_pattern,
)
from agent_test.policy.lexicon import action_pattern
from agent_test.sweep.replay.landmarks import landmarks_of
from agent_test.sweep.replay.playback import Replay

_OF_A_REQUEST = ("http-4xx", "http-5xx", "request-failed", "broken-image")
_MAX_SHAPES = 40


def proof_of(replay: Replay, by: Literal["check", "text", "steps"] = "check") -> Proof:
    observations, symptom = replay.observations, replay.symptom
    stops = (
        stop for each in observations[: replay.strict_from] for stop in each.stops if stop.matters
    )
    stopped = {address_pattern(stop.request.url) for stop in stops if stop.request.method == "GET"}
    has_rule = symptom and symptom.expectation and symptom.expectation.rule
    return Proof(
        by=by,
        symptom=symptom.id if symptom else None,
        check=symptom.check if symptom and not has_rule else None,
        signal=signal_of(symptom, replay.scenes[-1]) if symptom else None,
        passed=passed_in(observations),
        stopped=sorted(stopped),
        addresses=harmless_in(observations, action_pattern()),
        strict_from=replay.strict_from,
        asks_password=any(
            c.entry and c.entry.type == "password" for c in observations[0].after.controls
        ),
        dismissed=replay.dismissed,
        page=_lasting_landmarks(replay),
    )


def needs_consent(replay: Replay) -> bool:
    """Whether it took a request that passed only because the data was a copy."""
    posts = (post for each in replay.observations for post in each.posts_allowed)
    return any(post.category == "confirmed" for post in posts)


def _lasting_landmarks(replay: Replay) -> Landmarks:
    """The landmarks of the last page, without what a fix would remove."""
    last, symptom = replay.observations[-1], replay.symptom
    page = last.after
    load = next((each for each in reversed(replay.observations) if each.documents), last)
    is_broken = last.died or got_an_http_error(load) or not page.url.startswith("http")
    kinds = {each.kind for each in (symptom, *replay.others) if each}
    if is_broken or page.blank or page.busy or error_title(page) or "redirect-loop" in kinds:
        return Landmarks()
    landmarks = landmarks_of(page)
    if symptom is None or symptom.kind == "bad-text":  # the headline may be what is wrong
        landmarks.headline = ""
    return landmarks


def signal_of(symptom: Symptom, scene: Scene) -> Signal | None:
    kind, limits = symptom.kind, scene.limits
    exchange = next((each for each in scene.seen.exchanges if each.began == symptom.at), None)
    if kind == "redirect-loop":
        return Signal(type="loop")
    if exchange:
        signal = Signal(
            type="request",
            method=exchange.method,
            path=path_pattern(exchange.url),
            operation=exchange.operation,
        )
        if exchange.error:
            said = symptom.message or exchange.error
            return signal.model_copy(update={"type": "reply", "text": _opening(said)})
        if exchange.method == "WS":  # a test cannot tell which message answers which
            return None
        if kind in ("hang", "slow"):
            seconds = limits.hang_seconds if kind == "hang" else limits.slow_seconds
            return signal.model_copy(update={"type": "slow", "seconds": seconds})
        return signal if kind in _OF_A_REQUEST else None
    if kind in ("js-error", "console-error") and symptom.message:
        return Signal(type="script", text=_opening(symptom.message))
    if kind == "hang":
        return Signal(type="frozen", seconds=limits.hang_seconds)
    if kind == "blank-page":
        return Signal(type="blank")
    if kind == "error-screen" and (title := error_title(scene.seen.after)):
        return Signal(type="screen", text=title)
    return None


def passed_in(observations: Sequence[Observation]) -> list[PassedRequest]:
    shapes: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for observation in observations:
        for exchange in observation.exchanges:
            went = exchange.status or not re.search("BLOCKED|ABORTED", exchange.failure or "")
            was_stopped = exchange.status is None and any(
                (stop.request.method, stop.request.url) == (exchange.method, exchange.url[:500])
                for stop in observation.stops
            )
            if exchange.method not in ("GET", "HEAD", "OPTIONS", "WS") and went and not was_stopped:
                endpoint = exchange.method, path_pattern(exchange.url)
                shapes[endpoint][message_digest(exchange.sent)] = None
        for url, message in observation.socket_messages:
            if not re.search(r"/\?token=[\w-]+$", url):  # Vite's, which a page can do without
                shapes["WS", path_pattern(url)] |= (
                    {} if message is None else {message_digest(message): None}
                )
    return [
        PassedRequest(method=method, path=path, shapes=list(digests)[:_MAX_SHAPES])
        for (method, path), digests in shapes.items()
    ]


def harmless_in(observations: Sequence[Observation], acts: str) -> list[str]:
    """The GETs that passed, and that a test's guard would stop for matching `acts`."""
    exchanges = (each for observation in observations for each in observation.exchanges)
    return harmless_among((e.url for e in exchanges if e.method == "GET" and e.status), acts)


def _opening(message: str) -> str:
    return first_line(message, 200).removesuffix("…")
