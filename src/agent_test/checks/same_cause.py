"""Tells which findings have one cause, though their ids name different routes or endpoints."""

import hashlib
import re
from urllib.parse import urlsplit

from agent_test.checks.error_replies import explanation, is_specific
from agent_test.checks.flaws import flaw_of, route_at_fault
from agent_test.checks.frameworks import warning_in
from agent_test.checks.harm import is_crash
from agent_test.checks.reasons import complaint_of, exchange_of
from agent_test.checks.symptom import Scene, Symptom, first_line
from agent_test.model.locate import locate
from agent_test.model.observation import Complaint, Exchange
from agent_test.model.stack_traces import frames_in

_EXCEPTION = re.compile(r"\b[A-Z]\w+(Error|Exception)\b.{0,80}|SQLSTATE.{0,80}")
# An app says these of any failure at all.
_APOLOGY = re.compile(
    r"contact|try again|support|administrator|\blogs?\b|sorry|unexpected|unknown|internal", re.I
)
_OF_A_SCRIPT = ("js-error", "console-error")
# All the handlers in markup that a script has written are given one place, such as 1:1.
_IN_MARKUP = re.compile(r"(^|Element\.)on[a-z]+$")
_POLICY = "content security policy"
_PATH = re.compile(r"(?<!\w)/[^\s'\"]+")


def same_cause(scene: Scene, symptom: Symptom) -> str | None:
    """A digest that is equal for symptoms which one fix would end; None if nothing tells."""
    key = None
    if symptom.kind in ("http-5xx", "request-failed") and (reply := exchange_of(scene, symptom)):
        key = _of_a_request(scene, reply)
    elif symptom.cause.startswith("policy "):
        key = _POLICY
    elif symptom.kind in _OF_A_SCRIPT and (complaint := complaint_of(scene, symptom)):
        key = _of_an_error(complaint)
    elif symptom.kind == "dead-control":
        key = _of_a_control(scene)
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:8] if key else None


def _of_a_request(scene: Scene, reply: Exchange) -> str | None:
    if reply.error:  # its id is by its words already
        return None
    if reply.failure == "csp":
        return _POLICY
    said = explanation(reply.body)
    if reply.is_html:  # an error page has the same frame around it, whatever failed
        said = found[0] if (found := _EXCEPTION.search(said)) else ""
    said = _PATH.sub("", said)
    if is_specific(said) and (_EXCEPTION.search(said) or not _APOLOGY.search(said)):
        return scene.without_ids(said)
    if reply.status not in (None, 502, 503, 504):
        return None
    # No handler gives these: a server of its own is down, or the one behind a proxied path.
    parts = urlsplit(reply.url)
    is_apart = parts.netloc != urlsplit(scene.url).netloc
    segments = [each for each in parts.path.split("/") if each and not re.fullmatch(r"v\d+", each)]
    return f"{reply.status or reply.failure} {parts.netloc} {'' if is_apart else segments[:2]}"


def _of_a_control(scene: Scene) -> str | None:
    """Links of one place with one address, or the entries of one list with one handler."""
    control, idle = locate(scene.seen.step, scene.seen.before), flaw_of(scene.seen.after, "idle")
    if control is None or idle is None:
        return None
    route = route_at_fault(scene)
    if control.href:
        return f"{route} #{control.href.partition('#')[2]}"
    if {"to-top", "followed"} <= set(idle.hints):
        return f"{route} # {control.shape}"
    is_wired = control.wiring and "has-handler" in idle.hints and "unwired" not in idle.hints
    if control.row and control.name == control.row.label and is_wired:
        return f"{route} {control.row.list} {control.shape} {control.wiring}"
    return None


def _of_an_error(complaint: Complaint) -> str | None:
    if warning_in(complaint):  # the stack is the framework's
        return None
    if not is_crash(complaint):  # one helper may speak for any number of callers
        frames = complaint.frames
        is_placed = not any(_IN_MARKUP.search(each.name) for each in frames)
        return " ".join(map(str, frames)) if frames and is_placed else None
    line = first_line(complaint.message, 300)
    if line.endswith(" is not defined"):
        return line
    return next((str(each) for each in frames_in(complaint.stack)), None)
