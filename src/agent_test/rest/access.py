"""Tries as each account, and as a visitor, what the API's own lists show to be another's."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from agent_test.codegen.runtime.api_lists import CannotTell, Row, key_of, whole_list
from agent_test.codegen.runtime.api_rules import address_of_row
from agent_test.config.config import Shared
from agent_test.rest.client import VISITOR
from agent_test.rest.operations import Operation
from agent_test.rest.relations import ListAndItem
from agent_test.rest.tester import ApiTester
from agent_test.rest.trials import Trial

_RECORDS = 3  # of each list, for each pair of accounts
_MOSTLY_GUARDED = 0.8


def access_trials(tester: ApiTester, own_role: str, shared: Sequence[Shared]) -> Iterator[Trial]:
    """`own_role` is the name of the account that the rest is tested as."""
    client = tester.client
    if not any(each.headers for role, each in client.accounts.items() if role != VISITOR):
        return

    def trial(
        operation: Operation, address: str, role: str | None, owner: str | None, why: str
    ) -> Iterator[Trial]:
        name, route = own_role if role is None else role, operation.label.partition(" ")[2]
        if not any(each.covers(name, route, client.origin + address) for each in shared):
            given = {"address": address, "role": role, "owner": owner, "why": why, "who": name}
            after = ("to a visitor",)
            yield Trial(operation, "is_kept_from", f"to {name or 'a visitor'}", given, after=after)

    accounts = sorted(client.accounts, key=lambda role: role != VISITOR)
    for pair in tester.relations.pairs:
        lists = {role: _rows_for(tester, pair, role) for role in accounts}
        for role, owner in itertools.permutations(accounts, 2):
            theirs, owned = lists[role], lists[owner]
            if owner == VISITOR or theirs is None or not owned:
                continue
            others = (row for key, row in owned.items() if key not in theirs)
            for address in filter(
                None, (address_of_row(pair.item, row) for row in itertools.islice(others, _RECORDS))
            ):
                yield from trial(
                    pair.operation,
                    address,
                    role,
                    owner,
                    f"{pair.address} does not list it for them",
                )
                if client.send(address, role=role).status not in (401, 403, 404):
                    continue
                for below in tester.reads:
                    rest = below.shape.removeprefix(pair.operation.shape)
                    if (
                        below.method == "GET"
                        and rest.startswith("/")
                        and "{" not in rest
                        and rest != below.shape
                    ):
                        yield from trial(
                            below, address.rstrip("/") + rest, role, owner, f"{address} is refused"
                        )
    guarded = {
        each: each.address(sound[0][0])
        for each in tester.reads
        if each.is_secured and each.method == "GET" and (sound := tester.progress[each].sound)
    }
    is_open = {each: client.send(at, role=VISITOR).ok for each, at in guarded.items()}
    if sum(is_open.values()) <= (1 - _MOSTLY_GUARDED) * len(guarded):
        for each in filter(is_open.get, guarded):
            why = "the schema says that it needs a sign-in"
            if tester.records.has_records(each):  # a page of health or of the version is for all
                yield from trial(each, guarded[each], VISITOR, None, why)


def _rows_for(tester: ApiTester, pair: ListAndItem, role: str | None) -> dict[str, Row] | None:
    """Empty if the list is refused, and None if not all of it is known."""
    send = partial(tester.client.send, role=role)
    with contextlib.suppress(CannotTell):
        if send(pair.address).status in (401, 403, 404):
            return {}
        rows, is_whole = whole_list(send, pair.address, pair.paging)
        return {key_of(row): row for row in rows} if is_whole else None
    return None
