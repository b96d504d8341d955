"""Holds an operation to a rule, plays the rule again if it is broken, and words the finding."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from agent_test.codegen.runtime.api_lists import CannotTell, Reply, Send
from agent_test.codegen.runtime.api_rules import RULES
from agent_test.model.findings import API, Expectation, Finding, Kind, Severity, finding_id
from agent_test.model.fingerprints import digest
from agent_test.model.proof import Proof
from agent_test.model.steps import Step
from agent_test.model.text import quoted, well_formed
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
    "ignored": ("The search is ignored", "Only the records that match."),
    "access": ("Private data is given out", "A refusal, with 401, 403 or 404."),
}
# A framework may offer a search on every list, whether or not it has fields to search.
_SEVERITIES: dict[str, Severity] = {"access": "critical", "ignored": "minor"}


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
    after: tuple[str, ...] = ()  # the simpler trials, by `about`, whose faults it would repeat

    def verdict_on(self, aspect: str) -> Verdict:
        title, expected = _WORDS.get(aspect, ("", ""))
        label = self.operation.label
        is_of_one_cause = self.rule in ("sort_orders", "pages_add_up")
        return self.verdict or Verdict(
            "access" if aspect == "access" else "wrong-behavior",
            _SEVERITIES.get(aspect, "major"),
            f"{title}: {self.about}",
            expected,
            cause=f"{label} {self.about} {aspect}",
            same_cause=f"{label} {self.rule} {aspect}" if is_of_one_cause else "",
        )


def problems_of(rule: str, given: Mapping[str, Any], send: Send) -> dict[str, str]:
    """The first of each aspect. Raises CannotTell."""
    return dict(reversed(list(RULES[rule](send, **given))))


def step_of(url: str, method: str, body: Any) -> Step:
    return Step(
        action="request", target=f"{method} {url}", value=None if body is None else quoted(body)
    )


def play(trial: Trial, send: Send, client: Client) -> tuple[list[Finding], list[Finding]]:
    """The findings, and what did not show twice. Raises CannotTell."""
    steps: dict[str, Step] = {}  # by address

    def noted(
        sending: Send, address: str, method: str = "GET", body: Any = None, role: str | None = None
    ) -> Reply:
        steps[address] = step_of(client.origin + address, method, body)
        return sending(address, method, body, role)

    first, again = problems_of(trial.rule, trial.given, partial(noted, send)), {}
    with contextlib.suppress(CannotTell):
        again = first and problems_of(trial.rule, trial.given, partial(noted, client.send))
    found: tuple[list[Finding], list[Finding]] = [], []
    for aspect, text in first.items():
        detail = again.get(aspect, text)
        words = {word.rstrip(".,:") for word in detail.split()}
        named = [step for address, step in steps.items() if address in words][:_MAX_STEPS]
        finding = finding_of(trial, aspect, detail, named or [*steps.values()][-1:], client)
        found[aspect not in again].append(finding)
    return found


def finding_of(
    trial: Trial, aspect: str, detail: str, steps: list[Step], client: Client
) -> Finding:
    verdict, label = trial.verdict_on(aspect), trial.operation.label
    finding = Finding(
        id=verdict.id,
        same_cause=digest(verdict.same_cause) if verdict.same_cause else None,
        kind=verdict.kind,
        severity=verdict.severity,
        source=API,
        title=well_formed(verdict.title),
        detail=well_formed(detail),
        expected=verdict.expected,
        route=label,
        routes=[label],
        url=steps[-1].target.partition(" ")[2],
        steps=steps,
        expectation=Expectation(rule=trial.rule, given={**trial.given, "aspect": aspect}),
        writes=client.is_writing,
        proof=None if client.is_writing else Proof(by="check"),
    )
    return client.masker.record(finding)
