"""Whether a sign-in has worked: the app must give it something that a stranger does not get.

Neither a cookie nor a redirect shows that, since a failed sign-in has them too.
"""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin

from agent_test.engine.access_signs import served_data
from agent_test.model.observation import Observation, request_key
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.urls import origin_of
from agent_test.policy import words
from agent_test.policy.login_form import is_holding_page, offers_sign_out, way_in

Visit = Callable[[str], Awaitable[Observation]]

_MOST_PAGES = 12
_NO_SUCH_PAGE = "agent-test-no-such-page"


@dataclass(frozen=True)
class SignInVerifier:
    visit: Visit  # in a new tab that has the sign-in
    visit_as_stranger: Visit
    asks_to_sign_in: Callable[[Observation], bool]
    doors: Sequence[Control]  # that led to the form

    async def is_given(
        self, url: str, home: Observation, outside: Observation | None, others: Iterable[str]
    ) -> bool:
        """`outside` is a stranger's visit of `url`, if one has been made.

        The start page may be the same for all, so `others` and its links are compared too.
        """
        if await self._sets_apart(url, home, outside):
            return True
        doors = [each.href for each in self.doors if each.href]
        places = {
            fold_ids(route_path(each)): each
            for each in (*others, *doors, *_links(home.after))
            if origin_of(each) == origin_of(url) and route_path(each) != route_path(url)
        }
        for place in list(places.values())[:_MOST_PAGES]:
            if await self._sets_apart(place, await self.visit(place), None):
                return True
        return False

    async def is_held_at(self, home: Observation) -> bool:
        """Whether the app answers any address with one page, which leads nowhere."""
        if not is_holding_page(home.after):
            return False
        other = await self.visit(urljoin(home.after.url, _NO_SUCH_PAGE))
        return _status(other) < 400 and _look(other.after)[1:] == _look(home.after)[1:]

    async def _sets_apart(self, url: str, own: Observation, outside: Observation | None) -> bool:
        if self._keeps_out(own) or own.after.blank or self._only_leads_back(own.after):
            return False
        outside = outside or await self.visit_as_stranger(url)
        page, public = own.after, outside.after
        refused = {request_key(each) for each in outside.exchanges if each.status in (401, 403)}
        if self._keeps_out(outside) or refused & served_data(own):
            return True
        doors = self._doors_on(public)
        left = [each for each in page.controls if (each.role, each.name) in doors]
        if _lets_sign_out(page) > _lets_sign_out(public) or (doors and not left):
            return True
        # A refusal may leave a message or a link on a page that still offers the way in.
        if any(each.href or words.signs_in(each.name) for each in left):
            return False
        text_counts = not left and set(page.alerts) <= set(public.alerts)
        if not (news := _differences(page, public, text_counts=text_counts)):
            return False
        # What differs between two strangers too, such as a clock or an advert, proves nothing.
        again = (await self.visit_as_stranger(url)).after
        return bool(news - _differences(again, public, text_counts=True))

    def _keeps_out(self, seen: Observation) -> bool:
        return self.asks_to_sign_in(seen) or _status(seen) >= 400

    def _doors_on(self, page: Snapshot) -> set[tuple[str, str]]:
        """The role and name of each control that leads to the form."""
        taken = {(each.role, each.name) for each in self.doors[:1]}
        door = way_in(page)
        return {(c.role, c.name) for c in page.controls if c is door or (c.role, c.name) in taken}

    def _only_leads_back(self, page: Snapshot) -> bool:
        """As a page does that says "Too many attempts", with a link to the form."""
        own = [each for each in page.controls if not each.shared]
        return len(own) == 1 and own[0] is way_in(page) and not _lets_sign_out(page)


def _lets_sign_out(page: Snapshot) -> bool:
    in_menus = (label for labels in page.hidden_links.values() for label in labels)
    return offers_sign_out(page) or any(map(words.signs_out, in_menus))


def _differences(page: Snapshot, public: Snapshot, *, text_counts: bool) -> set[str]:
    (path, controls, text), (public_path, public_controls, public_text) = map(_look, (page, public))
    differs = {
        "address": path != public_path,
        "controls": bool(controls - public_controls),
        "text": text_counts and text != public_text,
    }
    return {aspect for aspect, is_so in differs.items() if is_so}


def _look(page: Snapshot) -> tuple[str, set[tuple[str, str]], str]:
    lasting = (c for c in page.controls if not c.floating and not words.dismisses(c.name))
    return fold_ids(route_path(page.url)), {(c.role, c.name) for c in lasting}, page.digest


def _status(seen: Observation) -> int:
    return (seen.documents[-1].status or 0) if seen.documents else 0


def _links(page: Snapshot) -> Iterator[str]:
    """The menu's first."""
    for each in sorted(page.controls, key=lambda control: not control.shared):
        if each.href and not words.signs_out(each.name):
            yield each.href
    yield from page.hidden_links
