"""Takes an API's reads through four passes: reach each, more records, the rules, made-up values."""

import itertools
import json
from collections.abc import Iterable, Iterator

from agent_test.checks.error_replies import explanation
from agent_test.codegen.runtime.api_lists import rows_in
from agent_test.config.files import now
from agent_test.model.events import Listener, Notice
from agent_test.model.results import RouteResult
from agent_test.model.text import counted, shortened
from agent_test.rest.acts import why_not_sent, without_acting_parameters
from agent_test.rest.client import VISITOR, Client
from agent_test.rest.judge import Judge
from agent_test.rest.made_up import variants_of
from agent_test.rest.operations import Api, Call, Operation
from agent_test.rest.planning import list_trials
from agent_test.rest.progress import Progress
from agent_test.rest.records import Records
from agent_test.rest.relations import Relations
from agent_test.rest.trials import Trial

MAX_TRIES = 12  # at values for an operation's path, until one succeeds
MAX_PATHS = 40  # of one operation, in all
_LISTS = 2  # of one operation, the longest, are held to the rules
_FEW = 10  # the records of any list that is no longer are opened too


class ApiTester:
    """It blocks. Whenever it is cut short, `results` has what was found until then."""

    def __init__(self, client: Client, api: Api, records: Records, emit: Listener) -> None:
        self.client, self.records, self.emit = client, records, emit
        self.api = api = without_acting_parameters(api)
        self.stopped = {each: why for each in api.operations if (why := why_not_sent(each, client))}
        client.why_barred = self._why_barred
        self.judge = Judge(client, api, records, emit)
        self.progress = self.judge.progress
        self.progress |= {
            each: Progress(each) for each in api.operations if each not in self.stopped
        }
        self.reads = sorted(self.progress, key=lambda each: (len(each.places), len(each.path)))
        self.relations = Relations(self.reads, self.judge.send)

    def _why_barred(self, method: str, address: str) -> str | None:
        """A value for `/jobs/{name}` may spell the path of another operation."""
        operation = self.api.operation_at(method, address)
        return self.stopped.get(operation) if operation else None

    def test_reads(self, *, between: Iterable[Trial], made_up: bool) -> None:
        """The trials `between` are made and played when the lists are known."""
        judge = self.judge
        self.emit(Notice(f"Looking for real values for {counted(len(self.reads), 'operation')}."))
        for operation in self.reads * 2:  # a later list may have the ids that an earlier one lacked
            self.reach(operation)
        reached = sum(bool(each.sound) for each in self.progress.values())
        self.emit(Notice(f"{reached} have answered. Checking their records and lists."))
        for operation in self.reads:
            with judge.guarding(operation):
                self._reach(operation, MAX_PATHS, until_sound=False)
                for trial in self._trials_of(operation):
                    judge.hold(trial)
        for trial in between:
            with judge.guarding(trial.operation):
                judge.hold(trial)
        if made_up:
            self.emit(Notice("Trying made-up values."))
        for operation, progress in ((each, self.progress[each]) for each in self.reads):
            with judge.guarding(operation):
                for call in self._made_up(operation) if made_up else ():
                    reply = judge.call(operation, call, made_up=True)
                    if reply and operation.is_graphql and progress.is_success(reply):
                        progress.replies.setdefault("made up", (call, reply))
            progress.is_finished = True

    def reach(self, operation: Operation) -> None:
        with self.judge.guarding(operation):
            self._reach(operation, MAX_TRIES, until_sound=True)

    def _reach(self, operation: Operation, most: int, *, until_sound: bool) -> None:
        progress = self.progress[operation]
        for call in itertools.islice(self._real_calls(operation), most):
            best = next(iter(progress.sound), None)
            if progress.limits or (until_sound and best and rows_in(best[1].data) != []):
                return
            key = f"{operation.address(call)} {json.dumps(call.body)}"
            if key in progress.replies or not (reply := self.judge.call(operation, call)):
                continue
            progress.replies[key] = call, reply
            if progress.is_success(reply):
                self.records.learn(operation, call, reply.data)
                self._note_sign_in(operation, call)
            elif not progress.refusal:
                said = (
                    "a web page"
                    if reply.ok and reply.is_a_page
                    else shortened(explanation(reply.text), 80)
                )
                progress.refusal = f"it answers {reply.status or 'nothing'}{said and f': {said}'}"

    def _note_sign_in(self, operation: Operation, call: Call) -> None:
        """Finds one request by which to tell that the sign-in has expired."""
        account, address = self.client.accounts[None], operation.address(call)
        if account.headers and not account.worked_at and operation.method == "GET":
            is_needed = self.client.send(address, role=VISITOR).status == 401
            account.worked_at = address if is_needed else None

    def _real_calls(self, operation: Operation) -> Iterator[Call]:
        yield from operation.seen
        if operation.is_graphql:
            yield from filter(None, [operation.plain_query(self.records.value_for)])
        elif operation.method != "POST" or not operation.seen:
            query = operation.seen[0].query if operation.seen else self.records.query_for(operation)
            body = next(operation.made_up(), Call()).body if operation.method == "POST" else None
            yield from (Call(path, query, body) for path in self.records.paths_for(operation))

    def _trials_of(self, operation: Operation) -> Iterator[Trial]:
        sound = self.progress[operation].sound if operation.method == "GET" else []
        for number, (call, reply) in enumerate(sound):
            if (rows := rows_in(reply.data)) is None:
                return
            if rows and number < _LISTS:
                yield from list_trials(operation, call, reply, rows)
            opens = number < _LISTS or len(rows) <= _FEW
            yield from self.relations.trials(operation, call, reply, opens=opens)

    def _made_up(self, operation: Operation) -> Iterable[Call]:
        progress = self.progress[operation]
        if progress.limits or (operation.method == "POST" and operation.seen):
            return ()
        if operation.is_graphql:
            return operation.made_up()
        tried = next(iter(progress.sound or progress.replies.values()), None)
        if tried is None or progress.is_turned_away or tried[1].status in (404, 501, 503):
            return ()
        return variants_of(operation, tried[0])

    def results(self) -> list[RouteResult]:
        unreadable = [
            RouteResult(route=label, tested_at=now(), status="untested", note=why)
            for label, why in self.api.unreadable.items()
        ]
        origin, mask = self.client.origin, self.client.masker.text
        found = [each.result(origin, mask) for each in self.progress.values()]
        return sorted([*found, *unreadable], key=lambda each: each.route.partition(" ")[::-1])
