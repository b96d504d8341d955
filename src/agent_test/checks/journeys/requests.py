"""A page against its requests: one for each action, the last one wins, and a failure is told."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from agent_test.checks.acceptance import says_success
from agent_test.checks.contracts import labels
from agent_test.checks.journeys.differences import in_words, pieces_of, text_change, texts_of
from agent_test.checks.journeys.trip import Trip, control_of, name_of
from agent_test.checks.screens import ERROR_WORDS
from agent_test.checks.symptom import Symptom
from agent_test.checks.writes import doubling_cause
from agent_test.model.observation import Exchange, Observation, request_key
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.text import quoted
from agent_test.policy import lexicon

_AT_ONCE_SECONDS = 0.05
_OVERTAKEN_SECONDS = 0.3  # a user can reach another control while so slow a reply is awaited
_ALL_ZONES = ("main", "layer", "frame", "notice")
_UNDER_WAY = re.compile(r"\w+ing\b.{0,20}(\.\.\.|…)$|^please wait", re.IGNORECASE)
_SHORT = 80  # characters


def sends_each_request_once(trip: Trip) -> Iterator[Symptom]:
    seen = trip.last
    if seen.step.locator is None or seen.after.document != seen.before.document:
        return
    writes = _held_writes(seen)
    reads = [e for e in seen.data_requests if e.status == 200 and not e.failure]
    for first, second in combinations(writes or reads, 2):
        is_the_same = (first.method, first.url, first.payload) == (
            second.method,
            second.url,
            second.payload,
        )
        gap = second.began - first.began
        if not is_the_same or not (writes or gap < _AT_ONCE_SECONDS * seen.slowdown):
            continue
        request = (
            f"{first.method} {fold_ids(route_path(first.url))} {first.operation or ''}".strip()
        )
        is_dev_build = not writes and seen.after.view and seen.after.view.is_dev_build
        symptom = trip.symptom(
            "sent twice",
            f"{name_of(seen.step)} sends {request} twice",
            "Two equal requests left before either was answered."
            + " The firewall kept both from the server." * bool(writes),
            "One action sends one request.",
            severity="major" if writes else "minor",
            place=request,
            doubt="React runs each effect twice in development." if is_dev_build else None,
        )
        cause = doubling_cause(trip.pattern(seen.before.url), seen.step) if writes else None
        yield replace(symptom, same_cause=cause)
        return


def _held_writes(seen: Observation) -> list[Exchange]:
    """Those that the page sent while no reply could come, so that none is a second attempt."""
    stopped = {(each.request.method, each.request.url) for each in seen.stopped}
    sent = (each for each in seen.data_requests if each.is_pending and each.method != "GET")
    is_held = seen.step.manner == "held"
    return [each for each in sent if is_held and (each.method, each.url[:500]) in stopped]


def last_request_wins(trip: Trip) -> Iterator[Symptom]:
    """For a held step, a second one, and a release. The direct way has both steps unheld."""
    held = next(index for index, each in enumerate(trip.seen) if each.step.manner == "held")
    release = next(each for each in trip.seen if each.step.action == "release")
    firsts, seconds = [each[held].after for each in trip.direct], trip.references
    change = text_change(firsts[0], seconds)
    of_first = {each.text for each in change.extra if all(each.text in texts_of(e) for e in firsts)}
    of_second = {each.text for each in change.missing}
    late = text_change(trip.page, [release.before])
    came = [each for each in late.extra if each.text in of_first]
    went = [each for each in late.missing if each.text in of_second]
    if not (came or (went and not of_first)) or not text_change(trip.page, seconds):
        return
    if text_change(release.before, seconds).missing and not went:
        return  # the page had not shown the second, and may have ignored it
    one, other = trip.seen[held], trip.seen[trip.seen.index(release) - 1]
    controls = [control_of(each) for each in (one, other)]
    is_one_control = all(controls) and len({each and each.css for each in controls}) == 1
    slowest = max(each.seconds for each in trip.direct[0][held].data_requests or [_no_request()])
    may_happen = is_one_control or slowest / one.slowdown >= _OVERTAKEN_SECONDS
    first_name, second_name = (name_of(_entering(trip.seen, each).step) for each in (one, other))
    yield trip.symptom(
        "late reply",
        f"A late reply for {first_name} replaces what {second_name} shows",
        f"When it came, the page {'showed' if came else 'lost'} {in_words(came or went)}.",
        "The page shows what was asked for last.",
        culprit=next((each.row or each.css for each in came), None),
        doubt=None if may_happen else "The server answers too quickly for a user to meet this.",
    )


def _no_request() -> Exchange:
    return Exchange("GET", "", "data", 0.0)


def _entering(seen: Sequence[Observation], each: Observation) -> Observation:
    """For the step that sends a search, the one that typed it."""
    before = seen[seen.index(each) - 1]
    return before if each.step.action == "press" and before.step.action == "fill" else each


def tells_of_a_failed_write(trip: Trip) -> Iterator[Symptom]:
    """For a held write and a release, which answers it with a 500."""
    index = next(index for index, each in enumerate(trip.seen) if each.step.manner == "held")
    sending, later = trip.seen[index], trip.seen[index + 1 :]
    writes, control = _held_writes(sending), control_of(sending)
    failed = {request_key(each) for each in later[0].exchanges if each.status == 500}
    # What else was stopped, a second attempt too, leaves the page in a state of our making.
    if not writes or len(sending.stopped) > len(writes) or any(each.stopped for each in later):
        return
    is_a_command = any(each.method != "POST" for each in writes) or (
        control is not None
        and not labels.searches(control)
        and _commands(control.name, control.submits)
    )
    if not (failed and is_a_command) or any(each.arrived and each.documents for each in later):
        return
    before, answered = sending.before, later[0].after
    new = text_change(answered, [before], _ALL_ZONES).extra
    said = [each.text for each in new] + [e for e in answered.alerts if e not in before.alerts]
    if any(map(ERROR_WORDS.search, said)) or any(each.native for each in later):
        return
    name, request = (
        name_of(sending.step),
        f"{writes[0].method} {fold_ids(route_path(writes[0].url))}",
    )
    how = f"{request} was answered with the status 500, in place of being sent."
    notices = {
        *answered.alerts,
        *(each.text for each in new if len(each.text) < _SHORT and not each.row),
    }
    if praise := next((e for e in said if e in notices and says_success(e)), None):
        yield trip.symptom(
            "false success",
            f"{name} says {quoted(praise[:60])} though its request failed",
            how,
            "The page says that it failed.",
            culprit=next((each.css for each in new if each.text == praise), None),
            kind="failed-write",
            place=request,
        )
        return
    waiting = text_change(trip.page, [before], _ALL_ZONES).extra
    spinner = next((each for each in waiting if _UNDER_WAY.search(each.text)), None)
    has_spoken = set(answered.alerts) - set(sending.after.alerts) or len(
        pieces_of(answered, zones=_ALL_ZONES)
    ) > len(pieces_of(sending.after, zones=_ALL_ZONES))
    if (spinner or trip.page.busy > before.busy) and not has_spoken:
        yield trip.symptom(
            "endless write",
            f"{name} keeps loading after its request has failed",
            f"{how} The page says nothing of that.",
            "The page says that it failed, and can be used again.",
            culprit=spinner.css if spinner else None,
            kind="stuck-loading",
            severity="minor",
            place=request,
        )


def _commands(label: str, submits: bool) -> bool:
    """A POST that is stopped may be a read in truth, unless its control says otherwise."""
    is_a_verb = lexicon.saves(label) or lexicon.creates(label) or lexicon.is_destructive(label)
    return is_a_verb or (submits and not labels.APPLY.search(label.lower()))
