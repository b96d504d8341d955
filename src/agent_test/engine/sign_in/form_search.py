"""Looks for a sign-in form by its structure, where no label or address names it.

It clicks what nobody has vouched for, so its tab must be one of the read-only browser.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import parse_qsl, urljoin

from agent_test.browser.sign_in import is_test_host
from agent_test.browser.sign_in_steps import BY_HAND
from agent_test.browser.tab import Tab
from agent_test.engine.access_signs import ways_out
from agent_test.model.errors import Blocked
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.steps import Step, navigate
from agent_test.policy import words
from agent_test.policy.login_form import (
    Likeness,
    is_sign_in_address,
    is_wall,
    likeness,
    lone_field,
    read_form,
)

_MOST_TRIES = 40
_MOST_DOORS = 2  # a menu, and the entry in it


@dataclass(frozen=True)
class FormLocation:
    """An address, and what to click from there."""

    address: str
    doors: tuple[Control, ...] = ()


async def find_form(tab: Tab, url: str) -> FormLocation | None:
    """The way to the form that is most like a sign-in. Raises Blocked if two are just as like."""
    ways = deque(map(FormLocation, dict.fromkeys([url, urljoin(url, "/")])))
    known: set[str] = set()
    forms: dict[object, tuple[Likeness, FormLocation, str]] = {}
    for _ in range(_MOST_TRIES):
        if not ways:
            break
        way = ways.popleft()
        seen = await _take(tab, way)
        providers = list(filter(is_sign_in_address, ways_out(seen)))
        # A button that leads to a public provider may be for linking an account there.
        if providers and (way == FormLocation(url) or is_test_host(providers[0])):
            return way
        if seen.popups and tab.owns(seen.popups[0]):
            seen = await tab.perform(navigate(seen.popups[0]))
        page, form = seen.after, read_form(seen.after)
        if (like := likeness(page)) is Likeness.CERTAIN or (
            way.doors and is_wall(page) and not form.password
        ):
            return way
        if lone_field(page) and _was_stopped_on_the_way(seen):
            return way
        if like:
            forms.setdefault(form.mark, (like, way, page.url))
        elif len(way.doors) < _MOST_DOORS and tab.owns(page.url):
            ways += _ways_on(tab, way, page, known)
    best = [each for each in forms.values() if each[0] == max(e[0] for e in forms.values())]
    if len(best) > 1:
        raise Blocked(
            f"The credentials were not used: the forms at {best[0][2]} and {best[1][2]} both look "
            f"like the sign-in, and one may create an account. Name the right one with "
            f"--login-url, or {BY_HAND}."
        )
    return best[0][1] if best else None


def _was_stopped_on_the_way(seen: Observation) -> bool:
    """Whether a visit was sent to a page whose query names the one that was asked for."""
    asked, landed = seen.step.target, seen.after.url
    if seen.step.action != "navigate" or route_path(asked) == route_path(landed):
        return False
    values = (value for _, value in parse_qsl(landed.partition("?")[2]))
    return any(value in (asked, route_path(asked)) for value in values)


async def _take(tab: Tab, way: FormLocation) -> Observation:
    address, clicks = way.address, way.doors
    for at, door in enumerate(way.doors):
        if door.href:  # quicker than a click
            address, clicks = door.href, way.doors[at + 1 :]
    seen = await tab.perform(navigate(address))
    for door in clicks:
        seen = await tab.perform(Step(action="click", locator=door.locator()))
    return seen


def _ways_on(
    tab: Tab, way: FormLocation, page: Snapshot, known: set[str]
) -> Iterator[FormLocation]:
    """Those not tried yet. The way in is mostly the last thing in the header."""
    controls = [each for each in page.controls if _may_be_a_door(tab, each)]
    header = [each for each in controls if each.shared and each.shared == controls[0].shared]
    for door in [*reversed(header), *controls]:
        key = fold_ids(route_path(door.href)) if door.href else f"{door.name} {door.css}"
        if key not in known:
            known.add(key)
            yield FormLocation(way.address, (*way.doors, door))
    for address in filter(tab.owns, page.hidden_links):
        if (key := fold_ids(route_path(address))) not in known:
            known.add(key)
            yield FormLocation(address)


def _may_be_a_door(tab: Tab, control: Control) -> bool:
    if control.gesture != "click" or control.entry or control.disabled or control.heading:
        return False
    if (control.row and control.row.tabular) or words.is_destructive(control.name):
        return False
    return not control.href or tab.owns(control.href) or is_sign_in_address(control.href)
