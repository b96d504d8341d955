"""What has come of each operation so far, and that as a result for the reports."""

from collections.abc import Callable
from dataclasses import dataclass, field

from agent_test.codegen.runtime.api_lists import Reply, rows_in, value_at
from agent_test.config.files import now
from agent_test.model.findings import Finding
from agent_test.model.results import ActionNode, RouteResult
from agent_test.rest.operations import Call, Operation
from agent_test.rest.trials import Trial


@dataclass
class Progress:
    """Of one operation."""

    operation: Operation
    replies: dict[str, tuple[Call, Reply]] = field(default_factory=dict)  # to its real values
    refusal: str = ""  # the first, or why nothing was sent
    trials: dict[str, ActionNode] = field(default_factory=dict)
    judged: list[Trial] = field(default_factory=list)  # they held, or were broken twice
    findings: dict[str, Finding] = field(default_factory=dict)
    unconfirmed: dict[str, Finding] = field(default_factory=dict)
    # The parameters with which it fails, and whether their values were made up.
    culprits: set[tuple[frozenset[str], bool]] = field(default_factory=set)
    limits: set[str] = field(default_factory=set)  # with one, no more is sent to it
    is_finished: bool = False

    def is_success(self, reply: Reply) -> bool:
        """GraphQL refuses with a status of 200, and a single-page app answers every address."""
        if reply.is_a_page:
            return reply.ok and self.operation.gives_pages
        is_refusal = isinstance(reply.data, dict) and reply.data.get("errors")
        data = value_at(reply.data, "data")
        return reply.ok and not (is_refusal and not (isinstance(data, dict) and any(data.values())))

    @property
    def sound(self) -> list[tuple[Call, Reply]]:
        """The calls that have succeeded, the longest list first."""
        found = (each for each in self.replies.values() if self.is_success(each[1]))
        return sorted(found, key=lambda each: -len(rows_in(each[1].data) or ()))

    @property
    def is_turned_away(self) -> bool:
        """Whether it has only answered as it would to someone who is not signed in."""
        replies = [reply for _, reply in self.replies.values()]
        is_barred = all(e.status in (302, 303, 401, 403) or (e.ok and e.is_a_page) for e in replies)
        return bool(replies) and is_barred and not self.sound

    def result(self, origin: str, mask: Callable[[str], str]) -> RouteResult:
        operation, sound = self.operation, self.sound
        result = RouteResult(
            route=operation.label,
            tested_at=now(),
            status="partial" if self.findings else "pass",
            urls=[mask(origin + operation.address(call)) for call, _ in sound[:3]],
            actions=list(self.trials.values()),
            findings=list(self.findings.values()),
            unconfirmed=list(self.unconfirmed.values()),
            limits=sorted(map(mask, self.limits)),
        )
        if not sound:
            lacks = ", ".join(each.name for each in operation.places) or "its arguments"
            why = f"no real value was found for {lacks}"
            why = why if self.is_finished else "the test ended before its turn"
            result.status, result.note = (
                "untested",
                mask(self.refusal or min(self.limits, default=why)),
            )
        elif self.limits or not self.is_finished:
            result.status, result.undone = "incomplete", ["some of its requests"]
        return result
