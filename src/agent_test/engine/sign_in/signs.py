"""The signs in an observation that the app wants a sign-in."""

import re

from agent_test.browser.rpc.errors import ASKS_FOR_TEXT
from agent_test.model.observation import Exchange, Observation, request_key
from agent_test.model.patterns import fold_ids, route_path
from agent_test.policy.login_form import (
    is_sign_in_address,
    is_sign_in_page,
    is_sign_in_path,
    sign_in_link,
)

_EXPIRED_STATUSES = (401, 419, 440)
# Some frameworks answer 403 to a signed-out visitor, as they do to a user who lacks a permission.
_ABOUT_SIGN_IN = re.compile(r"authenticat|credentials|expired|(log|sign)(ged|ed)?.?in", re.I)


def requires_sign_in(observation: Observation) -> bool:
    """Whether a page load ended at a sign-in page, was refused, or was sent to another site."""
    return (
        is_sign_in_page(observation.after)
        or any(each.status in (401, 403) for each in observation.documents)
        or bool(external_navigations(observation))
    )


def signs_of_expiry(observation: Observation) -> set[str]:
    """A key for each thing that suggests an expired sign-in. Some apps show these all the time."""
    # A refusal that is followed by a good answer to the same request has been dealt with.
    last_answers = {request_key(each): each for each in observation.exchanges if each.own}
    signs = {key for key, each in last_answers.items() if _is_unauthenticated(each)}
    calls = (answer for each in observation.exchanges for answer in each.answers)
    last_calls = {each.operation: each for each in calls if each.status != ASKS_FOR_TEXT}
    signs |= {
        f"call of {name}" for name, each in last_calls.items() if each.status in _EXPIRED_STATUSES
    }
    step, page, is_new_page = observation.step, observation.after, observation.arrived
    is_load = step.action == "navigate"
    cause = fold_ids(route_path(step.target)) if is_load else step.describe()
    sent_away = any(is_load or is_sign_in_address(url) for url in external_navigations(observation))
    if sent_away or (
        is_sign_in_page(page) and (is_new_page or not is_sign_in_page(observation.before))
    ):
        signs.add(f"sign-in page after {cause}")
    elif is_new_page and (link := sign_in_link(page)) and not link.row:
        signs.add(f"offers {link.name}")
    return signs


def external_navigations(observation: Observation) -> list[str]:
    """The addresses outside the app that the firewall kept the step from loading."""
    stops = (stop for stop in observation.stops if stop.navigation)
    return [stop.request.url for stop in stops if stop.request.category == "external"]


def _is_unauthenticated(exchange: Exchange) -> bool:
    if exchange.status == 403:
        return exchange.resource == "document" or bool(_ABOUT_SIGN_IN.search(exchange.body))
    # A script's request follows a redirect to the sign-in page, and gets that page with a 200.
    is_fetch = exchange.resource == "data" and exchange.method == "GET"
    return exchange.status in _EXPIRED_STATUSES or (is_fetch and is_sign_in_path(exchange.url))
