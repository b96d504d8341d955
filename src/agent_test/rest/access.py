"""Tries as each account, and as a visitor, what the API's own lists show to be another's."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from agent_test.codegen.runtime.api_lists import CannotTell, Row, key_of, whole_list
from agent_test.codegen.runtime.api_rules import address_of_row
from agent_test.config.config import Shared
from agent_test.model.errors import Blocked
from agent_test.rest.client import VISITOR
from agent_test.rest.operations import Operation
from agent_test.rest.relations import ListAndItem
from agent_test.rest.tester import ApiTester
from agent_test.rest.trials import Trial

_RECORDS = 3  # of each list, for each pair of accounts
_MOSTLY_GUARDED = 0.8
_REFUSALS = (401, 403, 404)


class AccessCheck:
    """`own_role` is the name of the account that the rest is tested as."""

    def __init__(self, tester: ApiTester, own_role: str, shared: Sequence[Shared]) -> None:
        self._tester, self._client = tester, tester.client
        self._own_role, self._shared = own_role, shared
        self._controls: dict[str | None, str | None] = {}

    def trials(self) -> Iterator[Trial]:
        """Raises Blocked if a role's sign-in is refused: it would seem to be kept from all."""
        if not any(each.headers for role, each in self._client.accounts.items() if role != VISITOR):
            return
        reads = {
            each: each.address(sound[0][0])
            for each in self._tester.reads
            if each.method == "GET" and (sound := self._tester.progress[each].sound)
        }
        public = {each for each, at in reads.items() if 200 <= self._status(at, VISITOR) < 300}
        private = [at for each, at in reads.items() if each not in public]
        self._controls = {role: self._control(role, private) for role in self._client.accounts}
        for pair in self._tester.relations.pairs:
            yield from self._of_records(pair)
        secured = [each for each in reads if each.is_secured]
        if len(public.intersection(secured)) <= (1 - _MOSTLY_GUARDED) * len(secured):
            why = "the schema says that it needs a sign-in"
            for each in secured:  # a page of health or of the version is for all
                if each in public and self._tester.records.has_records(each):
                    yield from self._trial(each, reads[each], VISITOR, None, why)

    def _status(self, address: str, role: str | None) -> int:
        try:
            return self._client.send(address, role=role).status
        except CannotTell:
            return 0

    def _control(self, role: str | None, private: list[str]) -> str | None:
        """An address that shows the role to be signed in."""
        statuses = {}
        for address in private if role != VISITOR else ():
            statuses[address] = self._status(address, role)
            if 200 <= statuses[address] < 300:
                return address
        if statuses and {*statuses.values()} <= {302, 303, 401}:
            raise Blocked(f"The API does not accept the sign-in of the role {role}. Check it.")
        return None

    def _of_records(self, pair: ListAndItem) -> Iterator[Trial]:
        accounts = sorted(self._client.accounts, key=lambda role: role != VISITOR)
        lists = {role: self._rows_for(pair, role) for role in accounts}
        below = {
            each: rest
            for each in self._tester.reads
            if each.method == "GET" and each.shape.startswith(f"{pair.operation.shape}/")
            if "{" not in (rest := each.shape.removeprefix(pair.operation.shape))
        }
        for role, owner in itertools.permutations(accounts, 2):
            theirs, owned = lists[role], lists[owner]
            if owner == VISITOR or theirs is None or not owned:
                continue
            others = [row for key, row in owned.items() if key not in theirs][:_RECORDS]
            for address in filter(None, (address_of_row(pair.item, row) for row in others)):
                why = f"{pair.address} does not list it for them"
                yield from self._trial(pair.operation, address, role, owner, why)
                for each, rest in below.items() if self._status(address, role) in _REFUSALS else ():
                    why = f"{address} is refused"
                    yield from self._trial(each, address.rstrip("/") + rest, role, owner, why)

    def _rows_for(self, pair: ListAndItem, role: str | None) -> dict[str, Row] | None:
        """Empty if the list is refused, and None if not all of it is known."""
        if self._status(pair.address, role) in _REFUSALS:
            return {}
        with contextlib.suppress(CannotTell):
            send = partial(self._client.send, role=role)
            rows, is_whole = whole_list(send, pair.address, pair.paging)
            return {key_of(row): row for row in rows} if is_whole else None
        return None

    def _trial(
        self, operation: Operation, address: str, role: str | None, owner: str | None, why: str
    ) -> Iterator[Trial]:
        name, route = self._own_role if role is None else role, operation.label.partition(" ")[2]
        if not any(
            each.covers(name, route, self._client.origin + address) for each in self._shared
        ):
            given = {"address": address, "role": role, "owner": owner, "who": name, "why": why}
            given["control"] = self._controls[role]
            about = f"to {name or 'a visitor'}"
            yield Trial(operation, "is_kept_from", about, given, after=("to a visitor",))
