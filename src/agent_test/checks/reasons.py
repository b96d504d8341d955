"""Asks of each error for a second reason to believe it, and makes a lead of one that has none.

A replay only repeats what we did, mistakes included. So an error counts only if it is not
explained by something that is ours: a value that we made up, a request that was cut off, a host
that this machine cannot reach, or a busy machine.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from http import HTTPStatus
from urllib.parse import urlsplit

from agent_test.checks.error_replies import ABOUT_ACCESS, ABOUT_INPUT, explanation, is_search
from agent_test.checks.flaws import since_load
from agent_test.checks.harm import (
    FAILED_TO_LOAD,
    does_harm,
    is_crash,
    loses_the_page,
    was_cut_short,
)
from agent_test.checks.screens import ERROR_WORDS
from agent_test.checks.symptom import Scene, Symptom, first_line
from agent_test.model.load import is_beyond_patience, patience
from agent_test.model.locate import locate
from agent_test.model.made_up import ANY_TEXT, holds
from agent_test.model.observation import Complaint, Exchange, Observation
from agent_test.model.urls import is_local
from agent_test.policy.telemetry import is_telemetry
from agent_test.policy.url_parts import parse_target

AT_ONCE_SECONDS = 0.5  # between a reply and the error that it causes
_LAG_SECONDS = 0.2  # of the browser's own work on a request, on an idle machine
_SURE_SHARE = 0.6  # of the time that a hang is given; the load varies while it is waited for
_CUT_OFF = re.compile(r"ABORTED|BLOCKED_BY_CLIENT")
_OF_A_LOST_REQUEST = re.compile(
    r"fetch|request|response|status|network|http|xhr|ajax|cancel|abort|offline|connect"
    r"|fail|could ?n.?t|could not|unable",
    re.IGNORECASE,
)
# What is left of a reply, an event or a plain object that is thrown or logged.
_WORDLESS = re.compile(r"\W*(\w*|\[object \w+\]|[{\[].*|\w+ \{.*)\W*", re.DOTALL)
_OF_VALIDATION = re.compile(r"validat|ZodError|errorFields", re.IGNORECASE)
_OF_A_SESSION = re.compile(r"token|session|auth|cookie|credential|log.?in|sign.?in", re.IGNORECASE)
_NOTICE = re.compile(r"\bdeprecat|will be removed", re.IGNORECASE)
_OF_TIME = re.compile(r"\bslow|timed?.?out|too long|\d ?ms\b", re.IGNORECASE)
_CALLED_OFF = re.compile(
    r"^\w*(Cancel|Abort|NavigationDuplicated)|\b(was|been|navigation) (cancell?ed|aborted)"
    r"|Redirected when going from",
    re.IGNORECASE,
)
_OF_GRAPHICS = re.compile(r"webgl|webgpu", re.IGNORECASE)
_NO_WAY_OUT = re.compile(
    r"ENOTFOUND|EAI_AGAIN|ENETUNREACH|getaddrinfo|no such host|UnknownHost|name resolution"
    r"|(resolve|unknown) host|service not known|network is unreachable|proxy ?(error|connect)",
    re.IGNORECASE,
)
_MISSING_NAME = re.compile(r"(\w+) is not (?:a function|a constructor|defined)|\(reading '(\w+)'\)")


def weigh(scene: Scene, symptom: Symptom) -> Symptom:
    """The symptom as a lead if it lacks a second reason; else as severe as its harm."""
    if symptom.lead:
        return symptom
    exchange, complaint = exchange_of(scene, symptom), complaint_of(scene, symptom)
    match symptom.kind:
        case "http-4xx" if exchange:
            return _weigh_refusal(scene.seen, exchange, symptom)
        case "http-5xx" if exchange and _passes_on_an_outage(exchange):
            return symptom.as_lead("The server could not reach another host.")
        case "js-error" | "console-error" if complaint and _is_plain_error(symptom):
            return _weigh_error(scene, complaint, symptom)
        case "error-screen" | "blank-page":
            return _weigh_screen(scene, symptom)
        case "hang" | "slow" | "stuck-loading":
            return _weigh_time(scene, exchange, symptom)
    return symptom


def exchange_of(scene: Scene, symptom: Symptom) -> Exchange | None:
    return next((each for each in scene.seen.exchanges if each.began == symptom.at), None)


def complaint_of(scene: Scene, symptom: Symptom) -> Complaint | None:
    said = (each for each in scene.seen.complaints if each.at == symptom.at)
    return next((each for each in said if each.message == symptom.message), None)


def refuses_our_input(seen: Observation, reply: Exchange) -> bool:
    """Whether a 4xx may be the answer to a value of ours, wherever the app has kept that."""
    if reply.status not in ABOUT_INPUT or reply.resource not in ("document", "data", "frame"):
        return False
    if reply.status == 400 and is_search(seen) and not _explains_itself(seen):
        return False  # any word is valid input for a search
    is_unanswered = seen.step.action == "click" and not (seen.changed or seen.after.alerts)
    if reply.method != "GET" and is_unanswered and not seen.after.refuses_input:
        return False  # a user whose form is refused must be told
    return bool(seen.made_up) or ANY_TEXT in reply.body


def _explains_itself(seen: Observation) -> bool:
    """Whether the page has something new to say, other than that it failed."""
    new = set(seen.after.alerts) - set(seen.before.alerts)
    return bool(new) and not any(map(ERROR_WORDS.search, new))


def after_our_input(symptom: Symptom) -> Symptom:
    return symptom.as_lead("It came only with a value that the run made up.", doubt="input")


def _weigh_refusal(seen: Observation, reply: Exchange, symptom: Symptom) -> Symptom:
    if refuses_our_input(seen, reply):
        return after_our_input(symptom)
    if reply.resource in ("document", "frame", "font"):
        return symptom
    later = [each for each in seen.complaints if each.own and each.at > reply.began]
    if does_harm(seen) and not _server_failed(seen):
        return symptom
    if reply.resource == "data" and _may_be_a_look_up(reply, later):
        return symptom.as_lead("The page carries on, so this may be a look-up that found nothing.")
    return replace(symptom, severity="minor")


def _server_failed(seen: Observation) -> bool:
    return any(each.own and (each.status or 0) >= 500 for each in seen.exchanges)


def _may_be_a_look_up(reply: Exchange, later: list[Complaint]) -> bool:
    """It is not if the code then breaks, or gives up on a reply that is none of the API's own."""
    if reply.status not in ABOUT_INPUT or any(map(is_crash, later)):
        return False
    if reply.status == 400:
        asks_who = _OF_A_SESSION.search(f"{urlsplit(reply.url).path} {explanation(reply.body)}")
        return bool(asks_who) or not later
    is_the_apis = reply.body.lstrip().startswith(("{", "["))
    return is_the_apis or not any(FAILED_TO_LOAD.search(each.message) for each in later)


def _passes_on_an_outage(reply: Exchange) -> bool:
    said = explanation(reply.body)
    names_a_url = reply.status in (502, 503, 504) and not reply.is_html and "://" in said
    return names_a_url or _NO_WAY_OUT.search(said) is not None


def _is_plain_error(symptom: Symptom) -> bool:
    """Not a build that failed, or a line that stands for the error in a reply."""
    return symptom.place is not None and (symptom.kind == "js-error" or symptom.severity == "minor")


def _weigh_error(scene: Scene, complaint: Complaint, symptom: Symptom) -> Symptom:
    seen, line = scene.seen, first_line(complaint.message, 300)
    if host := _missing_library(scene, line):
        return symptom.as_lead(f"It needs a script from {host}, which did not load.")
    if _follows_a_lost_request(seen, complaint):
        return symptom.as_lead(
            "It follows a request that was cut off, or that another host failed."
        )
    if not _breaks(seen, complaint):
        if _is_validation(seen, complaint):
            return symptom.as_lead("It came with a form's refusal of its input.")
        if refusal := _refusal_behind(seen, complaint):
            return symptom.as_lead(f"It only passes on a {refusal.status} reply.")
        quotes_us = ANY_TEXT in line or any(holds(line, each) for each in seen.made_up)
        if quotes_us or (seen.made_up and not complaint.uncaught):
            return after_our_input(symptom)
        if _CALLED_OFF.search(line):
            return symptom.as_lead("A router or an editor says that it called its own work off.")
        if _OF_GRAPHICS.search(line):
            return symptom.as_lead("The run's browser may have no graphics card.")
        if not complaint.uncaught and _NOTICE.search(line):
            return symptom.as_lead("It is a notice for developers, and nothing failed.")
        if _OF_TIME.search(line) and not does_harm(seen):
            return symptom.as_lead("It is about time, which depends on the machine.")
    is_unnoticed = complaint.uncaught and not (
        does_harm(seen) or was_cut_short(scene) or seen.overlay
    )
    return replace(symptom, severity="minor") if is_unnoticed else symptom


def _breaks(seen: Observation, complaint: Complaint) -> bool:
    """No input excuses this."""
    return is_crash(complaint) or (complaint.uncaught and loses_the_page(seen))


def _lost_scripts(scene: Scene) -> Iterator[Exchange]:
    """Other hosts' scripts that this document lacks."""
    for observation in since_load(scene):
        for each in observation.exchanges:
            if not each.own and each.resource == "script" and not 0 < (each.status or 0) < 400:
                yield each


def _missing_library(scene: Scene, line: str) -> str | None:
    names = [each.lower() for found in _MISSING_NAME.findall(line) for each in found if each]
    for script in _lost_scripts(scene):
        address = script.url.lower()
        is_named = script.url in line or any(len(each) > 3 and each in address for each in names)
        # A library's global need not be in its address, but an app does not build on a tracker's.
        may_define_it = "is not defined" in line and not is_telemetry(parse_target(script.url))
        if is_named or may_define_it:
            return urlsplit(script.url).hostname
    return None


def _follows_a_lost_request(seen: Observation, complaint: Complaint) -> bool:
    line = first_line(complaint.message, 300)
    for each in seen.exchanges:
        failed_elsewhere = not each.own and (each.failure or (each.status or 0) >= 400)
        # The browser also calls a reply aborted whose body is empty or unread.
        is_cut_off = each.status is None and _CUT_OFF.search(each.failure or "")
        if each.resource not in ("data", "script") or not (failed_elsewhere or is_cut_off):
            continue
        if failed_elsewhere and urlsplit(each.url).netloc in complaint.message:
            return True
        at_once = _comes_at_once(seen, complaint, each)
        is_needed = not is_telemetry(parse_target(each.url))
        if at_once and is_needed and (_OF_A_LOST_REQUEST.search(line) or _WORDLESS.fullmatch(line)):
            return True
    return False


def _comes_at_once(seen: Observation, complaint: Complaint, request: Exchange) -> bool:
    delay = complaint.at - (request.began + request.seconds)
    return complaint.at > request.began and abs(delay) < AT_ONCE_SECONDS * seen.slowdown


def _is_validation(seen: Observation, complaint: Complaint) -> bool:
    """Form libraries log or reject with what is wrong, while the form shows it to the user."""
    if seen.step.action == "navigate" or seen.after.document != seen.before.document:
        return False
    line = first_line(complaint.message, 300)
    control = locate(seen.step, seen.before)
    in_a_form = seen.typed or (
        control is not None
        and any(each.entry and each.form == control.form for each in seen.before.controls)
    )
    if not in_a_form:
        return False
    is_marked = seen.after.refuses_input
    if _OF_VALIDATION.search(line + complaint.fields) or _WORDLESS.fullmatch(line):
        return is_marked or seen.changed or bool(seen.after.alerts)
    is_shown = any(len(each) > 3 and each in complaint.message for each in seen.after.alerts)
    return is_marked and (is_shown or not seen.before.refuses_input)


def _refusal_behind(seen: Observation, complaint: Complaint) -> Exchange | None:
    """The 4xx that an HTTP client threw or logged. It is judged by itself."""
    line = first_line(complaint.message, 300).lower()
    for reply in _refusals(seen):
        assert reply.status
        marks = (str(reply.status), HTTPStatus(reply.status).phrase, explanation(reply.body))
        is_named = any(len(each) > 2 and each.lower() in line for each in marks)
        is_about_it = FAILED_TO_LOAD.search(line) or _WORDLESS.fullmatch(line)
        if (is_named and reply.began < complaint.at) or (
            is_about_it and _comes_at_once(seen, complaint, reply)
        ):
            return reply
    return None


def _refusals(seen: Observation) -> list[Exchange]:
    statuses = (*ABOUT_ACCESS, *ABOUT_INPUT)
    return [each for each in seen.data_requests if each.status in statuses]


def _weigh_screen(scene: Scene, symptom: Symptom) -> Symptom:
    seen = scene.seen
    if _server_failed(seen):
        return symptom
    needed = [each for each in _lost_scripts(scene) if not is_telemetry(parse_target(each.url))]
    if needed and seen.arrived:
        host = urlsplit(needed[0].url).hostname
        return symptom.as_lead(f"The page may need a script from {host}, which did not load.")
    refusals = _refusals(seen)
    broke = any(_breaks(seen, each) for each in seen.complaints if each.own)
    quotes_us = any(len(each) > 3 and each in seen.after.text for each in seen.made_up)
    is_refused = any(refuses_our_input(seen, each) for each in refusals)
    if (is_refused or quotes_us) and not broke:
        return after_our_input(symptom)
    if any(each.status == 403 for each in refusals) and not broke:
        return symptom.as_lead("This account may not see the page's data.")
    return symptom


def _weigh_time(scene: Scene, request: Exchange | None, symptom: Symptom) -> Symptom:
    seen, limits = scene.seen, scene.limits
    if symptom.kind == "slow" and request:
        # The load slows a server on this machine throughout, and any other only in being heard.
        is_here = is_local(urlsplit(request.url).hostname or "")
        lag = _LAG_SECONDS * (seen.slowdown - 1)
        own_seconds = request.seconds / seen.slowdown if is_here else request.seconds - lag
        is_sure = own_seconds >= limits.slow_seconds
    elif request:
        is_sure = request.seconds >= _SURE_SHARE * limits.hang_seconds * patience(seen.slowdown)
    else:
        is_sure = True
    if seen.died != "crashed" and not (is_sure and not is_beyond_patience(seen.slowdown)):
        why = f"The machine was busy: work took {seen.slowdown:.1f} times as long as usual."
        return symptom.as_lead(why, doubt="load")
    keeps_the_page = request and request.resource != "document" and not seen.after.blank
    is_partial = symptom.kind == "hang" and keeps_the_page
    return replace(symptom, severity="major") if is_partial else symptom
