"""Checks each widget's contract, which is what its purpose promises: a sort orders the rows."""

from collections.abc import Iterator

from agent_test.checks.contracts import (
    counting,
    exports,
    filtering,
    paging,
    records,
    returning,
    searching,
    sorting,
    tabs,
    totals,
)
from agent_test.checks.contracts.interaction import Interaction
from agent_test.checks.registry import builtin_check
from agent_test.checks.symptom import Scene, Symptom
from agent_test.model.observation import Observation

# One fault may break several, as a filter that lets too much through also belies its count.
_OF_A_STEP = (
    exports.exports,
    sorting.sorts,
    filtering.filters,
    searching.searches,
    paging.pages,
    returning.clearing,
    returning.closing,
    returning.going_back,
    records.records,
    tabs.tabs,
    counting.promises,
)
_OF_A_PAGE = (counting.counts, totals.totals)


@builtin_check(order=190)
def widgets_keep_their_contracts(scene: Scene) -> Iterator[Symptom]:
    seen = scene.seen
    if not _is_fit_to_judge(seen) or any(each.stopped for each in scene.earlier[-3:]):
        return
    action = Interaction(scene)
    steps = () if seen.step.action == "navigate" else _OF_A_STEP
    broken = [symptom for contract in steps for symptom in contract(action)]
    sure = [each for each in broken if not each.lead]
    yield from (sure or broken)[:1]
    if not sure and (seen.arrived or seen.before.digest != seen.after.digest):
        for contract in _OF_A_PAGE:
            yield from sorted(contract(action), key=lambda each: each.lead)[:1]


def _is_fit_to_judge(seen: Observation) -> bool:
    """A page that is unfinished, or that an error has hit, promises nothing."""
    if seen.died or seen.obstacle or seen.load_request_stopped:
        return False
    if seen.after.busy and (seen.arrived or not seen.before.busy):
        return False
    if seen.step.action != "navigate" and any(each.uncaught for each in seen.complaints):
        return False
    return not any(
        (each.status or 0) >= 400
        for each in seen.exchanges
        if each.own and each.resource in ("document", "data")
    )
