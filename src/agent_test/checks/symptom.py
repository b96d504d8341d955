"""What a check is given, and what it answers."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple
from urllib.parse import unquote

from agent_test.config.settings import Limits
from agent_test.model.findings import CITED_TEXT, Expectation, Kind, Severity, finding_id
from agent_test.model.observation import Observation
from agent_test.model.patterns import PARAMETER, fold_ids, is_parameter, route_path, segments_of
from agent_test.model.steps import Step, last_action
from agent_test.model.text import shortened

_VARYING = re.compile(
    r"https?://[^/\s]+|\b[0-9a-f]{8}-[0-9a-f-]{27}|\b(?=[a-f]*\d)[0-9a-f]{6,}\b|\d+", re.IGNORECASE
)

# What of ours may explain a lead, and can be taken away in a control run.
Doubt = Literal["input", "load"]


class ErrorLocation(NamedTuple):
    """Where an error came from."""

    name: str  # a function and its file, or a request; the same from one build to the next
    line: int = 0


@dataclass(frozen=True)
class Symptom:
    """A fault as one step shows it. Unless it is a lead, a replay makes it a finding."""

    kind: Kind
    severity: Severity
    cause: str  # makes the id: the same wherever the fault shows, with no port, record or time
    title: str
    detail: str
    expected: str
    url: str
    at: float = 0.0  # when it began, by time.monotonic()
    message: str = ""  # the app's own words, for telling whether two symptoms are one
    doubtful: bool = False  # a request that the firewall stopped may have caused it
    lead: bool = False  # it may be right after all: for a tester to judge, not for the user
    doubt: Doubt | None = None  # a lead that is a finding if it also shows without that
    same_cause: str | None = None  # equal for symptoms of other ids that one fix would end
    culprit: str | None = None  # a CSS selector of what is at fault
    expectation: Expectation | None = None
    former_cause: str = ""  # as an earlier release worded it, whose ids are in users' files
    place: ErrorLocation | None = None  # set where `cause` quotes `message`
    of_page_load: bool = False  # the request that failed was for the page itself
    # The name of the function that found it, unless the browser shows such a fault by itself.
    check: str | None = field(default=None, compare=False)

    def as_lead(self, why: str, *, doubt: Doubt | None = None) -> "Symptom":
        """The same as a lead. `why` is a sentence that says what else may explain it."""
        return replace(self, lead=True, doubt=doubt, detail=f"{self.detail}\n{why}")

    @property
    def former_id(self) -> str | None:
        differs = self.former_cause not in ("", self.cause)
        return finding_id(self.kind, self.former_cause) if differs else None

    @property
    def id(self) -> str:
        return finding_id(self.kind, self.cause)


@dataclass(frozen=True)
class Scene:
    """What a check is given: the observation of one step, and those that came before it."""

    seen: Observation
    pattern: Callable[[str], str]  # of a page's URL
    limits: Limits
    earlier: Sequence[Observation] = ()  # those before `seen`, from the last `navigate` on

    @property
    def url(self) -> str:
        """The page that the step led to, or tried to."""
        seen = self.seen
        if seen.after.url.startswith("http"):
            return seen.after.url
        if seen.documents:
            return seen.documents[0].url
        return seen.step.target if seen.step.action == "navigate" else seen.before.url

    @property
    def last_action(self) -> Observation:
        """`seen` itself, unless that is a wait: then the step whose late effects it shows."""
        history = (*self.earlier, self.seen)
        return history[last_action([each.step for each in history])]

    def endpoint(self, url: str) -> str:
        """A request's path, without ids or the slug of the record on show."""
        records = self._records()
        parts = fold_ids(route_path(url)).split("/")
        return "/".join(PARAMETER if part in records else part for part in parts)

    def without_ids(self, message: str) -> str:
        """A message without what varies from one record or run to the next."""
        for record in self._records():
            message = re.sub(rf"\b{re.escape(unquote(record))}\b", "0", message)
        return " ".join(_VARYING.sub("0", message).split())[:200]

    def _records(self) -> list[str]:
        pairs = zip(
            segments_of(self.pattern(self.url)), segments_of(route_path(self.url)), strict=False
        )
        return [value for segment, value in pairs if is_parameter(segment)]


Check = Callable[[Scene], Iterable[Symptom]]


def symptom(
    scene: Scene,
    title: str,
    *,
    detail: str = "",
    expected: str = "",
    kind: Kind = "wrong-behavior",
    severity: Severity = "major",
    cause: str | None = None,
    culprit: str | None = None,
    shows: str | None = None,
    lacks: str | None = None,
    assertions: Sequence[Step] = (),
) -> Symptom:
    """A symptom on the scene's page. Those with one `cause` are one finding.

    The generated test asserts that the text `shows` has gone, or that the text `lacks` is there.
    Or it has the `assertions`, which must fail while the fault is there and hold without it. With
    none of these, it has `agent-test replay` run the check itself.
    """
    given = {key: text for key, text in (("shows", shows), ("lacks", lacks)) if text}
    expectation = Expectation(rule=CITED_TEXT, given={**given}) if given else None
    if assertions:
        expectation = Expectation(rule="", assertions=list(assertions))
    return Symptom(
        kind,
        severity,
        cause=cause or f"{scene.pattern(scene.url)} {scene.without_ids(title)}",
        title=title,
        detail=detail or title,
        expected=expected,
        url=scene.url,
        culprit=culprit,
        expectation=expectation,
    )


def first_line(text: str, most: int = 110) -> str:
    return shortened(text.strip().partition("\n")[0].strip(), most)
