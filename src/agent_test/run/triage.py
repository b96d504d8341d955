"""Gathers what decides which of a run's findings count, and applies it to the progress."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from agent_test.checks.custom import failures_of
from agent_test.model.events import Event, FindingConfirmed, Listener, RouteFinished
from agent_test.model.triage import IgnoreRule, Triage
from agent_test.report.baseline import read_baseline


def build_triage(
    ignore: Iterable[IgnoreRule],
    baseline: Path | None,
    checks: Iterable[object],
    *,
    may_write: bool = False,
    min_coverage: float | None = None,
) -> Triage:
    """Call it before the run archives or overwrites anything, as that may be the baseline."""
    known = read_baseline(baseline) if baseline else None
    return Triage(tuple(ignore), known, may_write, partial(failures_of, checks), min_coverage)


def with_ignore_rules(emit: Listener, triage: Triage) -> Listener:
    """Findings are announced as the reports will have them: marked, if a rule hides them."""

    def listen(event: Event) -> None:
        match event:
            case FindingConfirmed(finding):
                ignored = triage.why_ignored(finding)
                event = FindingConfirmed(finding.model_copy(update={"ignored": ignored}))
            case RouteFinished(result):
                event = replace(event, result=triage.marked(result))
        emit(event)

    return listen
