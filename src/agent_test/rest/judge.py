"""Sends an operation's calls, examines every reply, and holds operations to rules."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import parse_qs

from agent_test.agents.jobs import LimitReached
from agent_test.codegen.runtime.api_lists import CannotTell, Reply, value_at, with_query
from agent_test.codegen.runtime.api_rules import is_failure
from agent_test.model.errors import AgentTestError
from agent_test.model.events import FindingConfirmed, Listener
from agent_test.model.findings import Finding
from agent_test.model.results import ActionNode
from agent_test.rest import faults
from agent_test.rest.client import Client, Stopped, Unanswered
from agent_test.rest.made_up import has_odd_value
from agent_test.rest.operations import Api, Call, Operation
from agent_test.rest.progress import Progress
from agent_test.rest.records import Records
from agent_test.rest.trials import Trial, play


class Judge:
    """`progress` has an entry for each operation that is tried."""

    def __init__(self, client: Client, api: Api, records: Records, emit: Listener) -> None:
        self._client, self._api, self._records, self._emit = client, api, records, emit
        self.progress: dict[Operation, Progress] = {}
        self._tried: set[str] = set()  # the faults that single replies have shown
        self._announced: set[str] = set()

    @contextlib.contextmanager
    def guarding(self, operation: Operation) -> Iterator[None]:
        """Gives up on one operation, and not on the test: it hangs, or cannot be made sense of."""
        try:
            yield
        except (AgentTestError, LimitReached):
            raise
        except Unanswered as why:
            self.progress[operation].limits.add(str(why))
        except Exception as error:  # its text may quote a reply
            why_not = f"its schema or its reply could not be judged ({type(error).__name__})"
            self.progress[operation].limits.add(why_not)

    def call(self, operation: Operation, call: Call, *, made_up: bool = False) -> Reply | None:
        """None if the policy has stopped it."""
        address, progress = operation.address(call), self.progress[operation]
        try:
            reply = self._client.send(address, operation.method, call.body)
        except Stopped as why:
            progress.refusal = progress.refusal or f"it was stopped: {why}"
            return None
        if not self._client.is_writing:
            self._examine(operation, address, call.body, reply, made_up=made_up)
        return reply

    def send(
        self, address: str, method: str = "GET", body: Any = None, role: str | None = None
    ) -> Reply:
        """For the rules."""
        reply = self._client.send(address, method, body, role)
        if role is None and (operation := self._api.operation_at(method, address)):
            if reply.ok:
                self._records.learn(operation, Call(operation.values_in(address)), reply.data)
            self._examine(operation, address, body, reply, made_up=False)
        return reply

    def _examine(
        self, operation: Operation, address: str, body: Any, reply: Reply, *, made_up: bool
    ) -> None:
        trials: Iterable[Trial] = ()
        is_fair = made_up and reply.ok and has_odd_value(operation, address)
        if operation.is_graphql and value_at(reply.data, "errors"):
            trials = faults.query_errors(operation, address, body, reply, made_up=made_up)
        elif is_failure(reply):
            trials = self._with_fewest_values(operation, address, body, reply, made_up=made_up)
        elif operation.method == "GET" and not is_fair:
            breaks = faults.schema_breaks(operation, address, reply, made_up=made_up)
            trials = (*breaks, *faults.leaks(operation, address, reply))
        for trial in trials:
            assert trial.verdict
            if (key := f"{operation.label} {trial.verdict.id}") not in self._tried:
                self._tried.add(key)
                self.hold(trial)

    def _with_fewest_values(
        self, operation: Operation, address: str, body: Any, reply: Reply, *, made_up: bool
    ) -> Iterator[Trial]:
        progress, (path, _, text) = self.progress[operation], address.partition("?")
        query = parse_qs(text, keep_blank_values=True)
        known = (names for names, was_made_up in progress.culprits if was_made_up <= made_up)
        if any(names and names <= query.keys() for names in known):
            return
        sound = next((call for call, _ in progress.sound), None)
        for name in sorted(
            query.keys() - {each.name for each in operation.query if each.is_required}
        ):
            fewer = {key: value for key, value in query.items() if key != name}
            with contextlib.suppress(CannotTell):
                still = self._client.send(with_query(path, fewer), operation.method, body)
                query, reply = (fewer, still) if is_failure(still) else (query, reply)
        usual = {name: [str(value)] for name, value in (sound.query if sound else {}).items()}
        names = [name for name, value in query.items() if usual.get(name) != value]
        values = [value for name in names for value in query[name]]
        if made_up and not names and sound is None and (frozenset(), False) in progress.culprits:
            return  # it fails whatever it is given, which its real values have shown
        progress.culprits.add((frozenset(names), made_up))
        if made_up and not names and sound and body is None:
            names, values = ["the path"], sorted({*operation.values_in(path)} - {*sound.path})
        elif names and not has_odd_value(operation, with_query(path, query)):
            made_up = False
        given: dict[str, Any] = {"address": with_query(path, query)}
        given |= (
            {"body": body} if operation.is_graphql else {"method": operation.method, "body": body}
        )
        if names and sound and operation.method == "GET":
            given["control"] = operation.address(sound)
        given |= {"gives_pages": True} if operation.gives_pages else {}
        yield faults.server_error(
            operation, given, reply, ", ".join(names), values, made_up=made_up
        )

    def hold(self, trial: Trial) -> None:
        progress = self.progress[trial.operation]
        broken = {name for name, node in progress.trials.items() if node.action_result == "error"}
        if not trial.verdict and (broken & {trial.about, *trial.after} or progress.limits):
            return
        node = ActionNode(label=trial.about, type="rule", action_result="holds")
        try:
            send = self._client.send if trial.verdict else self.send
            found, unconfirmed = play(trial, send, self._client)
        except Unanswered:
            raise
        except CannotTell as why:
            node.outcome, node.note = "unreachable", self._client.masker.text(str(why))
            progress.trials.setdefault(trial.about, node)
            return
        self.note(trial.operation, found)
        progress.unconfirmed |= {each.id: each for each in unconfirmed}
        if found or not (unconfirmed or trial.verdict):
            node.action_result = "error" if found else "holds"
            progress.judged.append(trial)
            progress.trials[trial.about] = node

    def note(self, operation: Operation, findings: Iterable[Finding]) -> None:
        for each in findings:
            self.progress[operation].findings.setdefault(each.id, each)
            if (cause := each.same_cause or each.id) not in self._announced:
                self._announced.add(cause)
                self._emit(FindingConfirmed(each))
