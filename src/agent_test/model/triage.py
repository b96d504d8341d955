"""What decides whether a run passes: ignore rules, a baseline and a minimum coverage."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from agent_test.model.findings import Finding
from agent_test.model.patterns import is_parameter, percent_encoded, route_path
from agent_test.model.results import RouteResult


@dataclass(frozen=True)
class IgnoreRule:
    """An entry of `ignore:` in the config. A finding must match every field that is set."""

    reason: str
    id: str | None = None
    kind: str | None = None
    route: str | None = None
    text: str | None = None

    def matches(self, finding: Finding) -> bool:
        text = _plain(f"{finding.title} {finding.detail}")
        return (
            (self.id is None or self.id.lower() in (finding.id, finding.former_id))
            and self.kind in (None, finding.kind)
            and (self.route is None or _covers(self.route, finding))
            and (self.text is None or _plain(self.text) in text)
        )

    def describe(self) -> str:
        fields = {"id": self.id, "kind": self.kind, "route": self.route, "text": self.text}
        return ", ".join(f"{key}: {value}" for key, value in fields.items() if value)


@dataclass(frozen=True)
class Baseline:
    """The findings of an earlier run, with which this one is compared."""

    name: str
    findings: Sequence[Finding]


@dataclass(frozen=True)
class Triage:
    """The rules by which a run's findings and coverage are judged."""

    ignore: Sequence[IgnoreRule] = ()
    baseline: Baseline | None = None
    may_write: bool = False
    broken_checks: Callable[[], list[str]] = list  # what the user's own checks have raised
    min_coverage: float | None = None  # in percent
    accepted: frozenset[str] = frozenset()  # the ids of changes that were meant
    fails_on_change: bool = False

    def why_ignored(self, finding: Finding) -> str | None:
        return next((rule.reason for rule in self.ignore if rule.matches(finding)), None)

    def marked(self, result: RouteResult) -> RouteResult:
        """Returns the result with its ignored findings marked; itself, if nothing changes."""
        reasons = list(map(self.why_ignored, result.findings))
        if reasons == [finding.ignored for finding in result.findings]:
            return result
        pairs = zip(result.findings, reasons, strict=True)
        findings = [finding.model_copy(update={"ignored": reason}) for finding, reason in pairs]
        return result.model_copy(update={"findings": findings})


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def names_any(wanted: str, routes: Iterable[str]) -> bool:
    """For a route as the config names it, with `*` for any text and any names for parameters."""
    return any(_matcher(wanted).fullmatch(percent_encoded(each)) for each in routes)


@cache
def _matcher(wanted: str) -> re.Pattern[str]:
    segments = (
        ":[^/]+" if is_parameter(each) and "?" not in each else re.escape(each).replace(r"\*", ".*")
        for each in percent_encoded(wanted).rstrip("/").split("/")
    )
    # A rule for a script covers each page that its query names.
    return re.compile("/".join(segments) + r"/?(\?.*)?")


def _covers(wanted: str, finding: Finding) -> bool:
    example = route_path(finding.url) if re.search(r"/:", finding.route) else finding.route
    path = finding.route.partition(" ")[2]  # of an API's operation
    return names_any(wanted, filter(None, (finding.route, example, path)))
