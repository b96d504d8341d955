"""With consent: creates records from made-up values, and changes and deletes only those.

A record is the test's own only if it shows the marker that was sent to create it.
"""

import contextlib
import json
import re
import secrets
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from agent_test.codegen.runtime.api_lists import IDS, Reply, plain, record_in, rows_in
from agent_test.codegen.runtime.api_rules import is_failure, problem_in
from agent_test.config.files import now
from agent_test.config.write_log import LoggedWrite
from agent_test.engine.permitted_hosts import HostCheck
from agent_test.model.events import Notice
from agent_test.model.traffic import SentWrite
from agent_test.policy.lexicon.names import names_destruction
from agent_test.rest import faults
from agent_test.rest.client import Unanswered
from agent_test.rest.operations import Call, Operation
from agent_test.rest.progress import Progress
from agent_test.rest.records import item_address
from agent_test.rest.tester import ApiTester
from agent_test.rest.trials import finding_of, step_of

MAX_WRITES = 25  # made-up bodies for one operation
MARKER = "Agenttest"
_NOT_OURS = "it could change a record that this test did not create"


def test_writes(
    tester: ApiTester, check_host: HostCheck, log: Callable[[LoggedWrite], None], *, on_a_copy: bool
) -> None:
    client = tester.client
    tester.emit(Notice("Trying the operations that write."))

    def logged(write: SentWrite) -> None:
        entry = LoggedWrite(
            at=now(), by="api", route=write.key, control="", method=write.method, url=write.url
        )
        log(client.masker.record(entry))

    writes = [
        each for each in tester.stopped if each.method not in ("GET", "HEAD") and not each.seen
    ]
    tester.stopped |= dict.fromkeys(writes, _NOT_OURS)
    posts = sorted((each for each in writes if each.method == "POST"), key=lambda e: len(e.places))
    with client.writing(check_host, logged), contextlib.suppress(Unanswered):
        for operation in posts:
            may_act = on_a_copy and not names_destruction(f"{operation.name} {operation.path}")
            if operation in tester.stopped and (may_act or _creates(operation, tester)):
                _create(tester, operation, writes)


def _creates(operation: Operation, tester: ApiTester) -> bool:
    """Whether it is a POST to a collection, as opposed to an act on something that is there."""
    if operation.is_graphql:
        return re.match(r"Mutation\.(create|new)[A-Z_]", operation.name) is not None
    shapes = {each.shape for each in tester.api.operations}
    listings = (its for each, its in tester.progress.items() if each.shape == operation.shape)
    is_listed = any(rows_in(reply.data) is not None for its in listings for _, reply in its.sound)
    return not operation.shape.endswith("{}") and (is_listed or f"{operation.shape}/{{}}" in shapes)


def _create(tester: ApiTester, operation: Operation, writes: list[Operation]) -> None:
    path = next(tester.records.paths_for(operation), None)
    if path is None:
        tester.stopped[operation] = "no real value was found for its path"
        return
    below = [
        each
        for each in writes
        if each.shape.startswith(f"{operation.shape}/{{}}") and len(each.places) == len(path) + 1
    ]
    made = [
        own
        for call, reply in _send_all(tester, operation, path, {})
        if below and (own := _own_record(operation, below[0], call, reply))
    ]
    for other in sorted(below, key=lambda each: (each.method == "DELETE", -len(each.shape))):
        is_removal = other.method == "DELETE" and other.shape == f"{operation.shape}/{{}}"
        for field, value, creation in made if is_removal else made[:1]:
            again = {"address": item_address(other, path, [field]), "creation": creation}
            list(_send_all(tester, other, (*path, value), again))


def _own_record(
    operation: Operation, item: Operation, call: Call, reply: Reply
) -> tuple[str, str, dict[str, Any]] | None:
    """The field and the value that address it, and how a replay can make another."""
    record, marker = record_in(reply.data), re.search(rf"{MARKER}\w+", json.dumps(call.body))
    names = (plain(item.places[-1].name), *IDS)
    field = next((each for name in names for each in record if plain(each) == name), None)
    if not (
        marker and field and marker[0] in record.values() and type(record[field]) in (str, int)
    ):
        return None
    creation = {"address": operation.address(call), "body": call.body, "marker": marker[0]}
    return field, str(record[field]), creation


def _marked(body: Any) -> Any:
    """The library's plainest text is the empty one. In its place goes one that no record has."""
    if not isinstance(body, dict):
        return body
    marker = MARKER + secrets.token_hex(3)
    return {name: marker if value == "" else value for name, value in body.items()}


def _send_all(
    tester: ApiTester, operation: Operation, path: tuple[str, ...], again: Mapping[str, Any]
) -> Iterator[tuple[Call, Reply]]:
    """Yields the requests that succeed. `again` is what a replay needs in place of their path."""
    was_stopped = tester.stopped.pop(operation, None)
    progress = tester.progress.setdefault(operation, Progress(operation))
    bodies = [*{json.dumps(each.body): each.body for each in operation.made_up()}.values()] or [
        None
    ]
    base = Call(path, tester.records.query_for(operation))
    for body in bodies[:: max(1, len(bodies) // MAX_WRITES)][:MAX_WRITES]:
        call = replace(base, body=body if operation.is_graphql else _marked(body))
        if reply := tester.judge.call(operation, call, made_up=True):
            progress.replies[str(len(progress.replies))] = call, reply
            progress.refusal = f"it answers {reply.status} to made-up values"
            if is_failure(reply):
                _note_failure(tester, operation, call, reply, again)
            elif reply.ok:
                yield call, reply
    progress.is_finished = True
    if was_stopped and not progress.replies:
        tester.stopped[operation] = tester.progress.pop(operation).refusal.partition(": ")[2]


def _note_failure(
    tester: ApiTester, operation: Operation, call: Call, reply: Reply, again: Mapping[str, Any]
) -> None:
    """A write is not repeated to confirm it."""
    address = operation.address(call)
    given = {"address": address, "body": call.body}
    given |= {} if operation.is_graphql else {"method": operation.method, **again}
    trial = faults.server_error(operation, given, reply, "", [], made_up=True)
    steps = [step_of(tester.client.origin + address, operation.method, call.body)]
    tester.judge.note(
        operation, [finding_of(trial, "error", problem_in(reply), steps, tester.client)]
    )
