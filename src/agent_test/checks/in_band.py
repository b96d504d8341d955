"""A reply with a good status, or a socket message, should not carry an error."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agent_test.browser.rpc.errors import is_for_users
from agent_test.browser.rpc.refusals import as_status
from agent_test.checks.error_replies import is_expected, is_specific
from agent_test.checks.reasons import after_our_input
from agent_test.checks.registry import builtin_check
from agent_test.checks.scripts import no_script_errors
from agent_test.checks.symptom import ErrorLocation, Scene, Symptom, first_line
from agent_test.model.made_up import holds
from agent_test.model.observation import Exchange, Observation
from agent_test.model.traffic import CallResult

_OF_A_CLIENT = re.compile(r"graphql|apollo|trpc|\brpc\b|CombinedError", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)(["'`]).*?\1""")


@builtin_check(order=40, browser_shows_it=True)
def no_error_in_a_reply(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    failures: dict[str, tuple[Symptom, CallResult]] = {}
    for exchange in seen.exchanges:
        for answer in (each for each in exchange.answers if each.error):
            if not (_retried_well(seen, exchange, answer) or _is_expected(seen, exchange, answer)):
                failure = _failure(scene, exchange, answer)
                failures.setdefault(failure.id, (failure, answer))
    lines = [e for e in no_script_errors(scene) if e.kind == "console-error"] if failures else []
    for failure, answer in failures.values():
        logged = _logged([each for each in lines if each.at > failure.at], answer)
        lines = [each for each in lines if each not in logged]
        found = failure
        if logged:
            # It takes the place of the first line's own symptom, and has the others for its echoes.
            found = replace(
                logged[0],
                severity=failure.severity,
                detail=f"{logged[0].detail}\n{failure.detail}",
                message="\n".join([*(each.message for each in logged), answer.error]),
            )
        yield after_our_input(found) if _refuses_our_input(seen, answer) else found


def _refuses_our_input(seen: Observation, answer: CallResult) -> bool:
    if answer.status < 500:
        return bool(seen.made_up)
    return is_for_users(answer.error) and any(holds(answer.error, each) for each in seen.made_up)


def _retried_well(seen: Observation, failed: Exchange, answer: CallResult) -> bool:
    good = CallResult(answer.operation, answer.arguments)
    return any(each.began > failed.began and good in each.answers for each in seen.exchanges)


def _is_expected(seen: Observation, exchange: Exchange, answer: CallResult) -> bool:
    if answer.status < 500:
        return is_expected(seen, as_status(exchange, answer))
    # Many servers refuse input with no code, in words of their own that the page passes on.
    shown = any(answer.error[:60] in text for text in (seen.after.text, *seen.after.alerts))
    return seen.typed and shown and is_for_users(answer.error)


def _logged(lines: list[Symptom], answer: CallResult) -> list[Symptom]:
    quoting = [each for each in lines if answer.error[:60] in " ".join(each.message.split())]
    # An error that is logged as an object shows only its logger's words.
    naming = [e for e in lines if answer.operation in e.message or _OF_A_CLIENT.search(e.message)]
    return quoting or naming[:1]


def _failure(scene: Scene, exchange: Exchange, answer: CallResult) -> Symptom:
    where = "a socket message" if exchange.method == "WS" else f"a {exchange.status} reply"
    address = exchange.url.partition("?")[0]
    # One broken resolver fails every query that uses it, with the same words.
    wording = scene.without_ids(
        answer.error if answer.status >= 500 else _QUOTED.sub("", answer.error)
    )
    shared = answer.status >= 500 and is_specific(answer.error)
    return Symptom(
        "request-failed",
        "major",
        cause=wording if shared else f"{answer.operation} {wording}",
        title=f"{answer.operation} failed: {first_line(answer.error, 90)}",
        detail=f"{exchange.method} {address} ({answer.operation}) got an error in {where}: "
        + answer.error,
        expected="An answer with no error.",
        url=scene.url,
        at=exchange.began,
        message=answer.error,
        place=ErrorLocation(answer.operation),
        # What it did not find may be what a stopped request would have made.
        doubtful=scene.seen.load_request_stopped and answer.status < 500,
    )
