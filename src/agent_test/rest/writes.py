"""With consent: creates records from made-up values, and changes and deletes only those."""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import replace

from agent_test.codegen.runtime.api_lists import record_in, value_at
from agent_test.config.files import now
from agent_test.config.write_log import LoggedWrite
from agent_test.engine.permitted_hosts import HostCheck
from agent_test.model.events import Notice
from agent_test.model.traffic import SentWrite
from agent_test.policy.lexicon.names import names_destruction
from agent_test.rest.client import Unanswered
from agent_test.rest.operations import Call, Operation
from agent_test.rest.records import fields_for
from agent_test.rest.tester import ApiTester, Progress

MAX_WRITES = 25  # made-up bodies for one operation


def test_writes(
    tester: ApiTester, check_host: HostCheck, log: Callable[[LoggedWrite], None]
) -> None:
    client = tester.client
    tester.emit(Notice("Trying the operations that write."))

    def logged(write: SentWrite) -> None:
        entry = LoggedWrite(
            at=now(),
            by="api",
            route=write.key,
            control="",
            method=write.method,
            url=write.url,
            operation=write.operation,
        )
        log(client.masker.record(entry))

    posts = [each for each in tester.stopped if each.method == "POST" and not each.seen]
    with client.writing(check_host, logged), contextlib.suppress(Unanswered):
        for operation in sorted(posts, key=lambda each: len(each.places)):
            if not _may_remove(operation):
                _create(tester, operation)
    for each in tester.stopped:
        if each.method in ("PUT", "PATCH", "DELETE") or _may_remove(each):
            tester.stopped[each] = "it would change a record that this test did not create"


def _may_remove(operation: Operation) -> bool:
    return names_destruction(f"{operation.name} {operation.shape.rpartition('/')[2]}")


def _create(tester: ApiTester, operation: Operation) -> None:
    path = next(tester.records.paths_for(operation), None)
    if path is None:
        tester.stopped[operation] = "no real value was found for its path"
        return
    items = [each for each in tester.api.operations if each.shape == operation.shape + "/{}"]
    before = {
        each
        for item in items[:1]
        for each in itertools.islice(tester.records.paths_for(item), 1000)
    }
    made = [
        own
        for data in _send_all(tester, operation, path)
        for item in items[:1]
        if (own := _path_of(item, path, data)) and own not in before
    ]
    for item in items if made else ():
        if item.method in ("PUT", "PATCH"):
            list(_send_all(tester, item, made[0]))
    for item in (each for each in items if each.method == "DELETE"):
        for own in dict.fromkeys(made):
            list(_send_all(tester, item, own))


def _path_of(item: Operation, parent: tuple[str, ...], data: object) -> tuple[str, ...] | None:
    record = record_in(data)
    fields = next(fields_for(item.places[-1:], record), None)
    return (*parent, str(value_at(record, fields[0]))) if fields else None


def _send_all(tester: ApiTester, operation: Operation, path: tuple[str, ...]) -> Iterator[object]:
    """Yields the reply to each request that has succeeded."""
    why = tester.stopped.pop(operation, "")
    progress = tester.progress.setdefault(operation, Progress())
    bodies = {json.dumps(each.body): each.body for each in operation.made_up()} or {"": None}
    spread = list(bodies.values())
    base = Call(path, tester.records.query_for(operation))
    has_sent = not why
    for number, body in enumerate(spread[:: max(1, len(spread) // MAX_WRITES)][:MAX_WRITES]):
        if reply := tester.call(operation, call := replace(base, body=body), made_up=True):
            has_sent = True
            progress.replies[f"{path} {number}"] = call, reply
            progress.refusal = f"it answers {reply.status} to made-up values"
            if reply.ok:
                yield reply.data
    progress.is_finished = True
    if not has_sent:
        tester.stopped[operation] = tester.progress.pop(operation).refusal.partition(": ")[2]
