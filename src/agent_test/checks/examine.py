"""Runs every check on an observation, and leaves one symptom for each cause."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from agent_test.checks import screens
from agent_test.checks.error_replies import explanation
from agent_test.checks.reasons import AT_ONCE_SECONDS, exchange_of, weigh
from agent_test.checks.registry import builtin_checks
from agent_test.checks.same_cause import same_cause
from agent_test.checks.symptom import Check, Scene, Symptom, first_line
from agent_test.model.findings import SEVERITIES

_FAILED_REQUEST = ("http-5xx", "http-4xx", "request-failed", "redirect-loop", "hang")
_SCRIPT = ("js-error", "console-error")
_SCREEN = ("error-screen", "blank-page")
# These leave the page working, and say nothing of the control that led to it.
COSMETIC_KINDS = ("bad-text", "broken-image", "layout", "accessibility")
_ABOUT_A_REQUEST = re.compile(
    r"\b[45]\d\d\b|fetch|request|response|status|json|http|graphql|\bload|network|\bapi|server",
    re.IGNORECASE,
)
# A rejection with a reply or a plain object as its reason has no words of its own.
_FOR_WANT_OF_DATA = re.compile(
    r"undefined|null|not iterable|is not a function|unexpected|fail|could ?n.?t|could not|unable"
    r"|unavailable|went wrong|\berror\b(?!: )|\bobject\b|^\W*\w*\W*$",
    re.IGNORECASE,
)


def examine(scene: Scene, more: Sequence[Check] = ()) -> list[Symptom]:
    """The symptoms that the built-in checks and the user's own, `more`, find in the scene."""
    stopped_at = _first_stop(scene)
    checks = [(each.function, each.browser_shows_it) for each in builtin_checks()]
    checks += [(each, False) for each in more]
    symptoms = [
        symptom if browser_shows_it else replace(symptom, check=check.__name__)
        for check, browser_shows_it in checks
        for symptom in check(scene)
        # What a screen shows has no time of its own, so any stop may be behind it.
        if (symptom.at or math.inf) < stopped_at or stopped_at == math.inf
    ]
    own = {each.__name__ for each in more}
    symptoms = [each if each.check in own else weigh(scene, each) for each in symptoms]
    symptoms.sort(key=_precedence)
    causes: list[Symptom] = []
    for symptom in symptoms:
        index = next(
            (i for i, cause in enumerate(causes) if _explains(scene, cause, symptom)), None
        )
        if index is None:
            causes.append(symptom)
        elif causes[index].id != symptom.id and (symptom.at or not symptom.lead):
            causes[index] = _with_effect(causes[index], symptom)
    return [replace(each, same_cause=same_cause(scene, each)) for each in causes]


def _first_stop(scene: Scene) -> float:
    """When the firewall first stopped a request that the page needed; infinity if it did not."""
    seen = scene.seen
    lacks_data = seen.arrived and screens.lacks_stopped_data(seen)
    stops = [stop for stop in seen.stops if stop.matters and (lacks_data or not stop.ambient)]
    return min((stop.at for stop in stops), default=math.inf)


def _precedence(symptom: Symptom) -> int:
    # A console line often only echoes an uncaught error, or the screen that shows it.
    order = {"js-error": 1, "error-screen": 2, "blank-page": 2, "console-error": 3}
    rank = 4 if symptom.kind in COSMETIC_KINDS else order.get(symptom.kind, 0)
    return rank + 5 * symptom.lead


def _explains(scene: Scene, cause: Symptom, symptom: Symptom) -> bool:
    if cause.id == symptom.id:
        return True
    if cause.lead and not (symptom.lead and cause.at):
        return False
    if cause.kind == "error-screen" and symptom.kind in ("bad-text", "layout"):
        return True
    if cause.cause.startswith("policy script") and symptom.kind == "dead-control":
        return True
    failed = exchange_of(scene, cause)
    if cause.kind in _FAILED_REQUEST and not (failed and failed.resource == "font"):
        if symptom.kind in _SCREEN or (symptom.kind == "bad-text" and symptom.severity == "major"):
            return True
        if symptom.kind in _SCRIPT and symptom.at > cause.at:
            return _follows_from_request(scene, cause, symptom) or _echoes(cause, symptom)
    if cause.kind == "js-error" and symptom.kind in _SCREEN:
        return True
    if cause.kind in _SCREEN and symptom.kind == "console-error":
        return True
    return cause.kind in _SCRIPT and symptom.kind == "console-error" and _echoes(cause, symptom)


def _follows_from_request(scene: Scene, cause: Symptom, symptom: Symptom) -> bool:
    """Coming at the same moment is not enough, as all faults of a page's load do."""
    message = first_line(symptom.message, 300)
    if _ABOUT_A_REQUEST.search(message):
        return True
    failed = exchange_of(scene, cause)
    if failed is None:
        return False
    if "is not defined" in message:
        return failed.resource == "script"
    delay = symptom.at - (failed.began + failed.seconds)
    at_once = -0.05 < delay < AT_ONCE_SECONDS * scene.seen.slowdown
    said = explanation(failed.body)
    return (at_once and _FOR_WANT_OF_DATA.search(message) is not None) or (
        len(said) > 3 and said in symptom.message
    )


def _echoes(cause: Symptom, symptom: Symptom) -> bool:
    if symptom.message.startswith("The above error occurred"):
        return True
    if cause.kind == symptom.kind and abs(symptom.at - cause.at) < 0.2:
        a, b = (first_line(each.message, 300) for each in (cause, symptom))
        shared = SequenceMatcher(None, a, b, autojunk=False).find_longest_match()
        # A common opening is only the logger's prefix.
        if shared.size >= 30 and (shared.a or shared.b):
            return True
    one, other = (re.sub(r"^\w*Error: ", "", first_line(s.message, 500)) for s in (cause, symptom))
    return (len(one) > 8 and one in symptom.message) or (len(other) > 8 and other in cause.message)


def _with_effect(cause: Symptom, effect: Symptom) -> Symptom:
    is_seen = effect.kind not in _SCRIPT and not effect.lead
    return replace(
        cause,
        severity=min(cause.severity, effect.severity, key=SEVERITIES.index)
        if is_seen
        else cause.severity,
        detail=f"{cause.detail}\nThen: {effect.title}",
    )
