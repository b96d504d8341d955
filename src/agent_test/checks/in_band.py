"""A reply with a good status, or a socket message, should not carry an error."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agent_test.checks.handling import is_expected
from agent_test.checks.replies import is_specific
from agent_test.checks.scripts import no_script_errors
from agent_test.checks.symptom import Scene, Symptom, first_line
from agent_test.core.observation import Exchange, Observation
from agent_test.core.rpc.refusals import as_status
from agent_test.core.traffic import Answer

_OF_A_CLIENT = re.compile(r"graphql|apollo|trpc|\brpc\b|CombinedError", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)(["'`]).*?\1""")


def no_error_in_a_reply(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    failures = [
        (exchange, answer)
        for exchange in seen.exchanges
        for answer in exchange.answers
        if answer.error and not _retried_well(seen, exchange, answer)
        if not _is_expected(seen, exchange, answer)
    ]
    lines = [e for e in no_script_errors(scene) if e.kind == "console-error"] if failures else []
    for exchange, answer in failures:
        failure = _failure(scene, exchange, answer)
        if line := _logged(lines, exchange, answer):
            # It takes the place of the console line's own symptom, which has the same id.
            lines = [each for each in lines if each is not line]
            detail = f"{line.detail}\n{failure.detail}"
            message = f"{line.message}\n{answer.error}"
            yield replace(line, severity=failure.severity, detail=detail, message=message)
        else:
            yield failure


def _retried_well(seen: Observation, failed: Exchange, answer: Answer) -> bool:
    good = Answer(answer.operation, answer.arguments)
    return any(each.began > failed.began and good in each.answers for each in seen.exchanges)


def _is_expected(seen: Observation, exchange: Exchange, answer: Answer) -> bool:
    return answer.status < 500 and is_expected(seen, as_status(exchange, answer))


def _logged(lines: list[Symptom], exchange: Exchange, answer: Answer) -> Symptom | None:
    later = [each for each in lines if each.at > exchange.began]
    quoting = (each for each in later if answer.error[:60] in " ".join(each.message.split()))
    # An error that is logged as an object shows only its logger's words.
    naming = (e for e in later if answer.operation in e.message or _OF_A_CLIENT.search(e.message))
    return next(quoting, None) or next(naming, None)


def _failure(scene: Scene, exchange: Exchange, answer: Answer) -> Symptom:
    where = "a socket message" if exchange.method == "WS" else f"a {exchange.status} reply"
    address = exchange.url.partition("?")[0]
    # One broken resolver fails every query that uses it, with the same words.
    gist = scene.gist(answer.error if answer.status >= 500 else _QUOTED.sub("", answer.error))
    shared = answer.status >= 500 and is_specific(answer.error)
    return Symptom(
        "request-failed",
        "major",
        cause=gist if shared else f"{answer.operation} {gist}",
        title=f"{answer.operation} failed: {first_line(answer.error, 90)}",
        detail=f"{exchange.method} {address} ({answer.operation}) got an error in {where}: "
        + answer.error,
        expected="An answer with no error.",
        url=scene.url,
        at=exchange.began,
        message=answer.error,
        # What it did not find may be what a stopped request would have made.
        doubtful=scene.seen.deprived and answer.status < 500,
    )
