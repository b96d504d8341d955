"""Holds an operation to a rule, plays the rule again if it is broken, and words the finding."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agent_test.codegen.runtime.api_lists import CannotTell, Reply, Send
from agent_test.codegen.runtime.api_rules import RULES
from agent_test.model.findings import API, Expectation, Finding, Kind, Severity, finding_id
from agent_test.model.fingerprints import digest
from agent_test.model.proof import Proof
from agent_test.model.secrets.bodies import SHORTEST_ECHO, secrets_among
from agent_test.model.steps import Step
from agent_test.rest.client import Client
from agent_test.rest.operations import Operation

_MAX_STEPS = 4
# By the aspects that the rules yield: what is wrong, and what was expected.
_WORDS = {
    "size": ("A page is longer than was asked for", "No more records than the page's size."),
    "repeat": ("A record is listed twice", "Each record on one page, once."),
    "skip": ("The pages skip records", "Small pages hold the same records as large ones."),
    "count": ("A count is wrong", "It equals the number of records that are listed."),
    "order": ("The records are out of order", "The order that was asked for, over all pages."),
    "loss": ("Records are missing", "Each record that matches."),
    "extra": ("Records are listed that do not match", "Only the records that match."),
    "missing": ("A listed record does not open", "Each record of the list, at its own address."),
    "differs": ("A record differs from its row in the list", "The same values in both."),
    "access": ("Private data is given out", "A refusal, with 401, 403 or 404."),
}


class Verdict(NamedTuple):
    """What a finding is called, and what its id is made from."""

    kind: Kind
    severity: Severity
    title: str
    expected: str
    cause: str
    same_cause: str = ""  # findings that share it are joined

    @property
    def id(self) -> str:
        return finding_id(self.kind, f"api {self.cause}")


@dataclass(frozen=True)
class Trial:
    """One rule of `api_rules.py`, and what it is given."""

    operation: Operation
    rule: str
    about: str  # what it is held to, in words that name no record
    given: Mapping[str, Any] = field(default_factory=dict)
    verdict: Verdict | None = None  # known already, if a reply has shown the fault
    after: tuple[
        str, ...
    ] = ()  # the simpler trials, by their `about`, whose faults it would repeat

    def verdict_on(self, aspect: str) -> Verdict:
        title, expected = _WORDS.get(aspect, ("", ""))
        label = self.operation.label
        is_of_one_cause = self.rule in ("sort_orders", "pages_add_up")
        return self.verdict or Verdict(
            "access" if aspect == "access" else "wrong-behavior",
            "critical" if aspect == "access" else "major",
            f"{title}: {self.about}",
            expected,
            cause=f"{label} {self.about} {aspect}",
            same_cause=f"{label} {self.rule} {aspect}" if is_of_one_cause else "",
        )


def problems_of(rule: str, given: Mapping[str, Any], send: Send) -> dict[str, str]:
    """The first of each aspect. Raises CannotTell."""
    return dict(reversed(list(RULES[rule](send, **given))))


def play(trial: Trial, send: Send, client: Client) -> tuple[list[Finding], list[Finding]]:
    """The findings, and what did not show twice. Raises CannotTell."""
    sent: list[tuple[Step, Reply]] = []

    def noting(sending: Send) -> Callable[..., Reply]:
        def noted(
            address: str, method: str = "GET", body: Any = None, role: str | None = None
        ) -> Reply:
            reply = sending(address, method, body, role)
            value = None if body is None else json.dumps(body, ensure_ascii=False)
            sent.append(
                (
                    Step(
                        action="request", target=f"{method} {client.origin}{address}", value=value
                    ),
                    reply,
                )
            )
            return reply

        return noted

    first = problems_of(trial.rule, trial.given, noting(send))
    if not first:
        return [], []
    try:
        again = problems_of(trial.rule, trial.given, noting(client.send))
    except CannotTell:
        again = {}
    for secret in secrets_among((), (reply.text for _, reply in sent)):
        if len(secret) >= SHORTEST_ECHO and any(
            secret[:20] in each for each in (*first.values(), *again.values())
        ):
            client.masker.add(secret)
    steps = list({step.target: step for step, _ in sent}.values())
    found = {
        aspect: _finding(trial, aspect, again.get(aspect, text), steps, client)
        for aspect, text in first.items()
    }
    return [f for a, f in found.items() if a in again], [
        f for a, f in found.items() if a not in again
    ]


def _finding(trial: Trial, aspect: str, detail: str, steps: list[Step], client: Client) -> Finding:
    def is_named(step: Step) -> bool:
        address = step.target.partition(" ")[2].removeprefix(client.origin)
        return (
            f"{address} " in detail.replace(",", " ").replace(":", " ") + " "
            or f"{address}." in detail
        )

    verdict, label = trial.verdict_on(aspect), trial.operation.label
    steps = [*filter(is_named, steps)][:_MAX_STEPS] or steps[-1:]
    return client.masker.record(
        Finding(
            id=verdict.id,
            same_cause=digest(verdict.same_cause) if verdict.same_cause else None,
            kind=verdict.kind,
            severity=verdict.severity,
            source=API,
            title=verdict.title,
            detail=detail,
            expected=verdict.expected,
            route=label,
            routes=[label],
            url=steps[-1].target.partition(" ")[2],
            steps=steps,
            expectation=Expectation(rule=trial.rule, given={**trial.given, "aspect": aspect}),
            writes=client.is_writing,
            proof=Proof(by="check"),
        )
    )
