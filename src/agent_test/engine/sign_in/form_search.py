"""Looks for a sign-in form by its structure, where no label or address names it.

It clicks controls whose effect is unknown, so its tab must be one of the read-only browser.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import parse_qsl, urljoin

from agent_test.browser.tab import Tab
from agent_test.engine.sign_in.form_filler import is_test_host
from agent_test.engine.sign_in.recorder import BY_HAND
from agent_test.engine.sign_in.signs import external_navigations
from agent_test.model.errors import Blocked
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.steps import Step, navigate
from agent_test.policy import lexicon
from agent_test.policy.login_form import (
    SignInLikelihood,
    is_sign_in_address,
    is_sign_in_page,
    lone_field,
    read_form,
    sign_in_likelihood,
)

_MAX_TRIES = 40
_MAX_CLICKS = 2  # a menu, and the entry in it


@dataclass(frozen=True)
class FormLocation:
    """Where a form is: an address, and what to click from there."""

    url: str
    clicks: tuple[Control, ...] = ()


async def find_form(tab: Tab, url: str) -> FormLocation | None:
    """Finds the form that is most like a sign-in. Raises Blocked if two are equally so."""
    queue = deque(map(FormLocation, dict.fromkeys([url, urljoin(url, "/")])))
    known: set[str] = set()
    forms: dict[object, tuple[SignInLikelihood, FormLocation, str]] = {}
    for _ in range(_MAX_TRIES):
        if not queue:
            break
        location = queue.popleft()
        observation = await _go_to(tab, location)
        providers = list(filter(is_sign_in_address, external_navigations(observation)))
        # A button that leads to a public provider may be for linking an account there.
        if providers and (location == FormLocation(url) or is_test_host(providers[0])):
            return location
        if observation.popups and tab.owns(observation.popups[0]):
            observation = await tab.perform(navigate(observation.popups[0]))
        page, form = observation.after, read_form(observation.after)
        if (likelihood := sign_in_likelihood(page)) is SignInLikelihood.CERTAIN or (
            location.clicks and is_sign_in_page(page) and not form.password
        ):
            return location
        if lone_field(page) and _was_redirected_to_sign_in(observation):
            return location
        if likelihood:
            forms.setdefault(form.signature, (likelihood, location, page.url))
        elif len(location.clicks) < _MAX_CLICKS and tab.owns(page.url):
            queue += _next_locations(tab, location, page, known)
    best = [each for each in forms.values() if each[0] == max(e[0] for e in forms.values())]
    if len(best) > 1:
        raise Blocked(
            f"The credentials were not used: the forms at {best[0][2]} and {best[1][2]} both look "
            f"like the sign-in, and one may create an account. Name the right one with "
            f"--login-url, or {BY_HAND}."
        )
    return best[0][1] if best else None


def _was_redirected_to_sign_in(observation: Observation) -> bool:
    """Whether a load was redirected to a page like `/login?next=THE_PAGE_ASKED_FOR`."""
    asked, landed = observation.step.target, observation.after.url
    if observation.step.action != "navigate" or route_path(asked) == route_path(landed):
        return False
    values = (value for _, value in parse_qsl(landed.partition("?")[2]))
    return any(value in (asked, route_path(asked)) for value in values)


async def _go_to(tab: Tab, location: FormLocation) -> Observation:
    address, clicks = location.url, location.clicks
    for at, control in enumerate(location.clicks):
        if control.href:  # quicker than a click
            address, clicks = control.href, location.clicks[at + 1 :]
    observation = await tab.perform(navigate(address))
    for control in clicks:
        observation = await tab.perform(Step(action="click", locator=control.locator()))
    return observation


def _next_locations(
    tab: Tab, location: FormLocation, page: Snapshot, known: set[str]
) -> Iterator[FormLocation]:
    """Those not tried yet. The sign-in link is mostly the last thing in the header."""
    controls = [each for each in page.controls if _may_lead_to_form(tab, each)]
    header = [each for each in controls if each.shared and each.shared == controls[0].shared]
    for control in [*reversed(header), *controls]:
        key = (
            fold_ids(route_path(control.href)) if control.href else f"{control.name} {control.css}"
        )
        if key not in known:
            known.add(key)
            yield FormLocation(location.url, (*location.clicks, control))
    for address in filter(tab.owns, page.hidden_links):
        if (key := fold_ids(route_path(address))) not in known:
            known.add(key)
            yield FormLocation(address)


def _may_lead_to_form(tab: Tab, control: Control) -> bool:
    if control.gesture != "click" or control.entry or control.disabled or control.heading:
        return False
    if (control.row and control.row.tabular) or lexicon.is_destructive(control.name):
        return False
    return not control.href or tab.owns(control.href) or is_sign_in_address(control.href)
