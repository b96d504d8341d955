"""Whether a sign-in has worked: the app must show something that it does not show signed out.

Neither a cookie nor a redirect proves that, since a failed sign-in has them too.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urljoin

from agent_test.engine.outages import successful_data_requests
from agent_test.engine.sign_in.state import SignInState
from agent_test.model.observation import Observation, request_key
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.urls import origin_of
from agent_test.policy import lexicon
from agent_test.policy.login_form import is_dead_end, offers_sign_out, sign_in_link

_MAX_PAGES = 12
_NO_SUCH_PAGE = "agent-test-no-such-page"


class _Summary(NamedTuple):
    path: str
    controls: set[tuple[str, str]]  # the role and name of each, but for banners and dialogs
    text: str


async def sees_more_than_a_visitor(
    state: SignInState, home: Observation, signed_out_home: Observation | None = None
) -> bool:
    """Compares pages with the sign-in and without it, until one differs.

    The start page may be the same for all, so where the sign-in led and the links are tried too.
    """
    start = state.url
    if await _differs_signed_out(state, start, home, signed_out_home):
        return True
    links = (state.landing, *(each.href for each in _clicks_to_form(state)), *_links(home.after))
    others = {
        fold_ids(route_path(url)): url
        for url in filter(None, links)
        if origin_of(url) == origin_of(start) and route_path(url) != route_path(start)
    }
    for url in list(others.values())[:_MAX_PAGES]:
        if await _differs_signed_out(state, url, await state.load(url)):
            return True
    return False


async def is_stuck_at(state: SignInState, home: Observation) -> bool:
    """Whether the app answers every address with one page, such as "Change your password"."""
    if not is_dead_end(home.after):
        return False
    other = await state.load(urljoin(home.after.url, _NO_SUCH_PAGE))
    start, made_up = _summary(home.after), _summary(other.after)
    return _status(other) < 400 and (made_up.controls, made_up.text) == (start.controls, start.text)


async def _differs_signed_out(
    state: SignInState, url: str, signed_in: Observation, signed_out: Observation | None = None
) -> bool:
    page = signed_in.after
    if _is_refused(state, signed_in) or page.blank or _only_links_to_form(page):
        return False
    signed_out = signed_out or await state.load_signed_out(url)
    public = signed_out.after
    refused = {request_key(each) for each in signed_out.exchanges if each.status in (401, 403)}
    if _is_refused(state, signed_out) or refused & successful_data_requests(signed_in):
        return True
    to_form = _controls_to_form(public, _clicks_to_form(state))
    still_there = [each for each in page.controls if (each.role, each.name) in to_form]
    if _can_sign_out(page) > _can_sign_out(public) or (to_form and not still_there):
        return True
    # A refusal may leave a message or a link on a page that still offers to sign in.
    if any(each.href or lexicon.signs_in(each.name) for each in still_there):
        return False
    text_counts = not still_there and set(page.alerts) <= set(public.alerts)
    if not (differences := _differences(page, public, text_counts=text_counts)):
        return False
    # What also differs between two signed-out loads, such as a clock or an advert, proves nothing.
    again = (await state.load_signed_out(url)).after
    return bool(differences - _differences(again, public, text_counts=True))


def _is_refused(state: SignInState, observation: Observation) -> bool:
    return state.is_locked_out(observation) or _status(observation) >= 400


def _clicks_to_form(state: SignInState) -> Sequence[Control]:
    return state.form.filler.clicks if state.form else ()


def _controls_to_form(page: Snapshot, clicks: Sequence[Control]) -> set[tuple[str, str]]:
    """The role and name of each control on the page that leads to the sign-in form."""
    clicked = {(each.role, each.name) for each in clicks[:1]}
    link = sign_in_link(page)
    return {(c.role, c.name) for c in page.controls if c is link or (c.role, c.name) in clicked}


def _only_links_to_form(page: Snapshot) -> bool:
    """As does a page that says "Too many attempts"."""
    own = [each for each in page.controls if not each.shared]
    return len(own) == 1 and own[0] is sign_in_link(page) and not _can_sign_out(page)


def _can_sign_out(page: Snapshot) -> bool:
    in_menus = (label for labels in page.hidden_links.values() for label in labels)
    return offers_sign_out(page) or any(map(lexicon.signs_out, in_menus))


def _differences(page: Snapshot, public: Snapshot, *, text_counts: bool) -> set[str]:
    ours, theirs = _summary(page), _summary(public)
    differs = {
        "address": ours.path != theirs.path,
        "controls": bool(ours.controls - theirs.controls),
        "text": text_counts and ours.text != theirs.text,
    }
    return {aspect for aspect, is_so in differs.items() if is_so}


def _summary(page: Snapshot) -> _Summary:
    lasting = (c for c in page.controls if not c.floating and not lexicon.dismisses(c.name))
    return _Summary(
        fold_ids(route_path(page.url)), {(c.role, c.name) for c in lasting}, page.digest
    )


def _status(observation: Observation) -> int:
    return (observation.documents[-1].status or 0) if observation.documents else 0


def _links(page: Snapshot) -> Iterator[str]:
    """Those of the navigation come first."""
    for each in sorted(page.controls, key=lambda control: not control.shared):
        if each.href and not lexicon.signs_out(each.name):
            yield each.href
    yield from page.hidden_links
