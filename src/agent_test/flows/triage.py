"""Gathers what decides which of a run's findings count."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from agent_test.core.triage import IgnoreRule, Triage
from agent_test.flows.own_checks import failures_of
from agent_test.store.baseline import read_baseline


def build_triage(
    ignore: Iterable[IgnoreRule],
    baseline: Path | None,
    checks: Iterable[object],
    *,
    may_write: bool = False,
) -> Triage:
    """Call it before the run archives or overwrites anything, as that may be the baseline."""
    known = read_baseline(baseline) if baseline else None
    return Triage(tuple(ignore), known, may_write, partial(failures_of, checks))
