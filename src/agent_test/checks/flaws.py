"""Helpers for the checks that judge a page's flaws: what the page scripts noticed in it."""

from collections.abc import Iterator

from agent_test.checks.symptom import Scene
from agent_test.model.flaws import Flaw
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot


def flaw_of(page: Snapshot, rule: str) -> Flaw | None:
    """The first flaw that the page scripts found by that rule."""
    return next((each for each in page.flaws if each.rule == rule), None)


def got_an_http_error(seen: Observation) -> bool:
    """Whether a page that the step loaded came with a 4xx or 5xx status."""
    return any((each.status or 0) >= 400 for each in seen.documents)


def new_flaws(seen: Observation, *rules: str) -> Iterator[Flaw]:
    """Those that came with this step. The page of an HTTP error is judged by its status alone."""
    if got_an_http_error(seen):
        return
    old = [] if seen.arrived else [(f.rule, f.css, f.found) for f in seen.before.flaws]
    for flaw in seen.after.flaws:
        if flaw.rule.partition(":")[0] in rules and (flaw.rule, flaw.css, flaw.found) not in old:
            yield flaw


def component_of(scene: Scene, flaw: Flaw) -> str:
    """Names the component that has the flaw, or its route if the markup has no class of its own."""
    own_class = any("." in mark for mark in flaw.component.split()[-2:])
    if flaw.shared or own_class:
        return " ".join(flaw.component.split()[-2:])
    return f"{scene.pattern(scene.url)} {flaw.component}"


def route_at_fault(scene: Scene) -> str:
    """The page's route. Empty for a control of all routes, since any of them may try it first."""
    seen = scene.last_action
    control = None if seen.arrived else locate(seen.step, seen.before)
    return "" if control and control.shared else scene.pattern(scene.url)


def since_load(scene: Scene) -> list[Observation]:
    """What the present document has been through, this step included."""
    document = scene.seen.after.document
    return [each for each in (*scene.earlier, scene.seen) if each.after.document == document]


def script_or_request_failed(seen: Observation) -> bool:
    """Whether a script or a request failed, which has a finding of its own."""
    return seen.threw or any(
        each.own
        and each.resource in ("data", "script")
        and ((each.status or 0) >= 400 or each.error or not (each.status or each.failure))
        for each in seen.exchanges
    )
