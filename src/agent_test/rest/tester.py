"""Takes an API's reads through four passes: reach each, more records, the rules, made-up values."""

import contextlib
import itertools
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qs, parse_qsl

from agent_test.checks.error_replies import explanation
from agent_test.codegen.runtime.api_lists import CannotTell, Reply, rows_in, value_at, with_query
from agent_test.codegen.runtime.api_rules import is_failure
from agent_test.config.files import now
from agent_test.model.events import FindingConfirmed, Listener, Notice
from agent_test.model.findings import Finding
from agent_test.model.results import ActionNode, RouteResult
from agent_test.model.secrets.detection import names_secret
from agent_test.model.text import as_text, counted, shortened
from agent_test.policy.gets import act_in_description
from agent_test.rest import faults
from agent_test.rest.client import Client, Stopped, Unanswered
from agent_test.rest.operations import Api, Call, Operation
from agent_test.rest.planning import list_trials
from agent_test.rest.records import Records
from agent_test.rest.relations import Relations
from agent_test.rest.trials import Trial, play

MAX_TRIES = 12  # at values for an operation's path, until one succeeds
MAX_PATHS = 40  # of one operation, in all
_FEW = 10  # the records of any list that is no longer are opened
_LISTS = 2  # of one operation, the longest, are held to the rules
# What the library's values lack, and servers break on.
_AWKWARD = ("'", "%", "\\", "(", "[", "\x00", "é漢😀", " ", "a" * 300)
_EXTREME = ("0", "-1", "100000", str(2**31), str(2**63))


@dataclass
class Progress:
    """What has come of one operation so far."""

    replies: dict[str, tuple[Call, Reply]] = field(default_factory=dict)  # to its sound requests
    refusal: str = ""  # the first, or why nothing was sent
    trials: dict[str, ActionNode] = field(default_factory=dict)
    judged: list[Trial] = field(default_factory=list)  # they held, or were broken twice
    findings: dict[str, Finding] = field(default_factory=dict)
    unconfirmed: dict[str, Finding] = field(default_factory=dict)
    culprits: set[tuple[frozenset[str], bool]] = field(default_factory=set)
    limits: set[str] = field(default_factory=set)
    is_finished: bool = False

    @property
    def sound(self) -> list[tuple[Call, Reply]]:
        """Those that succeeded, the longest list first."""
        found = (each for each in self.replies.values() if _succeeds(each[1]))
        return sorted(found, key=lambda each: -len(rows_in(each[1].data) or ()))


def _succeeds(reply: Reply) -> bool:
    """GraphQL refuses with a status of 200."""
    is_refusal = isinstance(reply.data, dict) and reply.data.get("errors")
    data = value_at(reply.data, "data")
    return reply.ok and not (is_refusal and not (isinstance(data, dict) and any(data.values())))


def _is_odd(operation: Operation, address: str) -> bool:
    """Whether its query has a value that the schema does not list. Any reply to that is fair."""
    listed = {(e.name, as_text(value)) for e in operation.query for value in e.documented}
    required = {each.name for each in operation.query if each.is_required}
    pairs = parse_qsl(address.partition("?")[2], keep_blank_values=True)
    return any(pair not in listed and pair[0] not in required for pair in pairs)


class ApiTester:
    """It blocks. Whenever it is cut short, `results` has what was found until then."""

    def __init__(self, client: Client, api: Api, records: Records, emit: Listener) -> None:
        self.client, self.api, self.records, self.emit = client, api, records, emit
        self.stopped = {each: why for each in api.operations if (why := self._why_not(each))}
        self.progress = {each: Progress() for each in api.operations if each not in self.stopped}
        self.reads = sorted(self.progress, key=lambda each: (len(each.places), len(each.path)))
        self.relations = Relations(self.reads, self.send)
        self._tried: set[str] = set()  # the ids of the faults that single replies have shown
        self._announced: set[str] = set()

    def _why_not(self, operation: Operation) -> str | None:
        example = Call(("1",) * len(operation.places), body=None)
        if operation.is_graphql and not operation.seen:
            return None if operation.name.startswith("Query.") else "a GraphQL mutation"
        call = next(iter(operation.seen), example)
        verdict = self.client.verdict(operation.address(call), operation.method, call.body)
        if not verdict.allowed or operation.method not in ("GET", "HEAD", "POST"):
            return verdict.reason or f"a {operation.method} request"
        if self.client.is_allowed_by_rule(operation.address(call), operation.method):
            return None
        if names_secret(operation.shape.rpartition("/")[2], ""):
            return "it hands out a credential, which it may first create"
        acts = (act_in_description(operation.name, e) for e in operation.descriptions or [""])
        return next(filter(None, acts), None)

    def test_reads(self, *, between: Iterable[Trial], made_up: bool) -> None:
        """The trials `between` are made and played when the lists are known."""
        self.emit(Notice(f"Looking for real values for {counted(len(self.reads), 'operation')}."))
        for _ in range(2):  # a later list may have the ids that an earlier operation lacked
            for operation in self.reads:
                self.reach(operation, MAX_TRIES, until_sound=True)
        reached = [each for each in self.reads if self.progress[each].sound]
        self.emit(Notice(f"{len(reached)} have answered. Checking their records and lists."))
        for operation in self.reads:
            self.reach(operation, MAX_PATHS, until_sound=False)
            for trial in self._trials_of(operation):
                self.hold(trial)
        for trial in between:
            self.hold(trial)
        if made_up:
            self.emit(Notice("Trying made-up values."))
        for operation in self.reads:
            with self._noting_silence(operation):
                for call in self._made_up(operation) if made_up else ():
                    self.call(operation, call, made_up=True)
            self.progress[operation].is_finished = True

    def reach(self, operation: Operation, most: int, *, until_sound: bool) -> None:
        progress = self.progress[operation]
        with self._noting_silence(operation):
            for call in itertools.islice(self._real_calls(operation), most):
                best = next(iter(progress.sound), None)
                if progress.limits or (until_sound and best and rows_in(best[1].data) != []):
                    return
                key = f"{operation.address(call)} {json.dumps(call.body)}"
                if key not in progress.replies and (reply := self.call(operation, call)):
                    progress.replies[key] = call, reply
                    if _succeeds(reply):
                        self.records.learn(operation, call, reply.data)
                        self._note_sign_in(operation, call)
                    else:
                        said = shortened(explanation(reply.text), 80)
                        progress.refusal = (
                            progress.refusal
                            or f"it answers {reply.status or 'nothing'}{said and f': {said}'}"
                        )

    def _note_sign_in(self, operation: Operation, call: Call) -> None:
        """Finds one request by which to tell that the sign-in has expired."""
        account, address = self.client.accounts[None], operation.address(call)
        if account.headers and not account.worked_at and operation.method == "GET":
            is_needed = self.client.send(address, role="").status == 401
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
            yield from self.relations.trials(
                operation, call, reply, opens=number < _LISTS or len(rows) <= _FEW
            )

    def _made_up(self, operation: Operation) -> Iterator[Call]:
        """One odd value at a time, in a request that is known to be sound; then many at once."""
        progress = self.progress[operation]
        sound = next(iter(progress.sound), None)
        if progress.limits or (operation.method == "POST" and operation.seen):
            return
        if operation.is_graphql:
            yield from operation.made_up()
            return
        tried = next(iter(progress.replies.values()), None)
        if tried is None or (sound is None and tried[1].status in (401, 403, 404, 501, 503)):
            return
        base, calls = (sound or tried)[0], list(operation.made_up())
        for each in operation.query:
            values = [call.query[each.name] for call in calls if each.name in call.query]
            values = [*each.documented, *(_EXTREME if each.is_number else _AWKWARD), *values]
            for value in {json.dumps(value): value for value in values}.values():
                yield base.with_query({each.name: value})
        for at, place in enumerate(operation.places):
            values = [call.path[at] for call in calls]
            for value in dict.fromkeys(
                [*_EXTREME, *(() if place.is_number else _AWKWARD), *values]
            ):
                if value:
                    yield replace(base, path=(*base.path[:at], value, *base.path[at + 1 :]))
        for each in (each for each in operation.query if each.is_required):
            yield replace(base, query={k: v for k, v in base.query.items() if k != each.name})
        names = {each.name for each in operation.query}
        several = [each for each in calls if len(each.query) > 1 and names.issuperset(each.query)]
        yield from (replace(each, path=base.path) for each in several[:1] + several[-40:])

    @contextlib.contextmanager
    def _noting_silence(self, operation: Operation) -> Iterator[None]:
        """A request that hangs may still be at work, so no more are sent to that operation."""
        try:
            yield
        except Unanswered as why:
            self.progress[operation].limits.add(self.client.masker.text(str(why)))

    def call(self, operation: Operation, call: Call, *, made_up: bool = False) -> Reply | None:
        """None if the policy has stopped it."""
        address = operation.address(call)
        try:
            reply = self.client.send(address, operation.method, call.body)
        except Stopped as why:
            self.progress[operation].refusal = (
                self.progress[operation].refusal or f"it was stopped: {why}"
            )
            return None
        if made_up and operation.is_graphql and _succeeds(reply):
            self.progress[operation].replies.setdefault("made up", (call, reply))
        self._examine(operation, address, call.body, reply, made_up=made_up)
        return reply

    def send(
        self, address: str, method: str = "GET", body: Any = None, role: str | None = None
    ) -> Reply:
        """For the rules. Each reply is examined too."""
        operation = self.api.operation_at(method, address)
        if operation in self.stopped:
            raise Stopped(self.stopped[operation])
        reply = self.client.send(address, method, body, role)
        if operation and role is None:
            if reply.ok:
                self.records.learn(operation, Call(operation.values_in(address)), reply.data)
            self._examine(operation, address, body, reply, made_up=False)
        return reply

    def _examine(
        self, operation: Operation, address: str, body: Any, reply: Reply, *, made_up: bool
    ) -> None:
        trials: Iterable[Trial] = ()
        if operation.is_graphql and value_at(reply.data, "errors"):
            trials = faults.query_errors(operation, address, body, reply, made_up=made_up)
        elif is_failure(reply):
            trials = self._with_fewest_values(operation, address, body, reply, made_up=made_up)
        elif operation.method == "GET" and not (
            made_up and reply.ok and _is_odd(operation, address)
        ):
            breaks = faults.schema_breaks(operation, address, reply, made_up=made_up)
            trials = (*breaks, *faults.leaks(operation, address, reply))
        for trial in trials:
            assert trial.verdict
            key = f"{operation.label} {trial.verdict.id}"
            if key not in self._tried:
                self._tried.add(key)
                self.hold(trial)

    def _with_fewest_values(
        self, operation: Operation, address: str, body: Any, reply: Reply, *, made_up: bool
    ) -> Iterator[Trial]:
        progress, (path, _, text) = self.progress[operation], address.partition("?")
        query = parse_qs(text, keep_blank_values=True)
        if any(
            names and names <= query.keys() and was <= made_up for names, was in progress.culprits
        ):
            return
        sound = next((call for call, _ in progress.sound), None)
        required = {each.name for each in operation.query if each.is_required}
        for name in [each for each in query if each not in required and not self.client.is_writing]:
            fewer = {key: value for key, value in query.items() if key != name}
            with contextlib.suppress(CannotTell):
                if is_failure(
                    still := self.client.send(with_query(path, fewer), operation.method, body)
                ):
                    query, reply = fewer, still
        usual = {name: [str(value)] for name, value in (sound.query if sound else {}).items()}
        names = [name for name, value in query.items() if usual.get(name) != value]
        progress.culprits.add((frozenset(names), made_up))
        is_of_the_path = not names and body is None
        if made_up and is_of_the_path and sound is None:
            return  # it fails whatever it is given, which its real values have shown
        values = [value for name in names for value in query[name]]
        if made_up and is_of_the_path and sound:
            names, values = ["the path"], sorted({*operation.values_in(path)} - {*sound.path})
        elif names and not _is_odd(operation, with_query(path, query)):
            made_up = False
        control = sound and operation.method == "GET" and operation.address(sound)
        given = {"address": with_query(path, query), "method": operation.method, "body": body}
        given["control"] = control if names and control else None
        yield faults.server_error(
            operation, given, reply, ", ".join(names), values, made_up=made_up
        )

    def hold(self, trial: Trial) -> None:
        progress = self.progress[trial.operation]
        is_broken = {
            name for name, node in progress.trials.items() if node.action_result == "error"
        }
        if not trial.verdict and (is_broken & {trial.about, *trial.after} or progress.limits):
            return
        node = ActionNode(label=trial.about, type="rule", action_result="holds")
        try:
            with self._noting_silence(trial.operation):
                found, unconfirmed = play(
                    trial, self.client.send if trial.verdict else self.send, self.client
                )
                progress.findings |= {each.id: each for each in found}
                progress.unconfirmed |= {each.id: each for each in unconfirmed}
                self._announce(found)
                if found:
                    node.action_result = "error"
                if found or not (unconfirmed or trial.verdict):
                    progress.judged.append(trial)
                    progress.trials[trial.about] = node
        except CannotTell as why:
            node.outcome, node.note = "unreachable", self.client.masker.text(str(why))
            progress.trials.setdefault(trial.about, node)

    def _announce(self, findings: list[Finding]) -> None:
        for each in findings:
            if (cause := each.same_cause or each.id) not in self._announced:
                self._announced.add(cause)
                self.emit(FindingConfirmed(each))

    def results(self) -> list[RouteResult]:
        unreadable = [
            RouteResult(route=label, tested_at=now(), status="untested", note=why)
            for label, why in self.api.unreadable.items()
        ]
        found = [self._result(*each) for each in self.progress.items()]
        return sorted([*found, *unreadable], key=lambda each: each.route.partition(" ")[::-1])

    def _result(self, operation: Operation, progress: Progress) -> RouteResult:
        mask, sound = self.client.masker.text, progress.sound
        result = RouteResult(
            route=operation.label,
            tested_at=now(),
            status="partial" if progress.findings else "pass",
            urls=[mask(self.client.origin + operation.address(call)) for call, _ in sound[:3]],
            actions=list(progress.trials.values()),
            findings=list(progress.findings.values()),
            unconfirmed=list(progress.unconfirmed.values()),
            limits=sorted(progress.limits),
        )
        if not sound:
            lacks = ", ".join(each.name for each in operation.places) or "its arguments"
            late = "" if progress.is_finished else "the test ended before its turn"
            why = progress.refusal or min(progress.limits, default="") or late
            result.status, result.note = (
                "untested",
                mask(why or f"no real value was found for {lacks}"),
            )
        elif progress.limits or not progress.is_finished:
            result.status, result.undone = "incomplete", ["made-up values"]
        return result

    def refusals(self) -> Counter[int]:
        """The statuses of the operations that never succeeded."""
        untested = (each for each in self.progress.values() if each.replies and not each.sound)
        return Counter(next(iter(each.replies.values()))[1].status for each in untested)
