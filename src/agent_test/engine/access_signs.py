"""What an observation says about the way into the app: shut out, signed out, or down."""

import re

from agent_test.browser.rpc.errors import ASKS_FOR_TEXT
from agent_test.model.observation import Exchange, Observation, request_key
from agent_test.model.patterns import fold_ids, route_path
from agent_test.policy.login_form import is_sign_in_address, is_sign_in_path, is_wall, way_in

_GATEWAY = (429, 502, 503, 504)  # a 429 gets here only once the back-off has given up
_NO_SERVER = re.compile(
    "ERR_(CONNECTION|EMPTY_RESPONSE|ADDRESS|NAME|SOCKET|TUNNEL|PROXY|INTERNET|NETWORK_CHANGED"
    "|CONTENT_LENGTH_MISMATCH|INCOMPLETE_CHUNKED|INSUFFICIENT_RESOURCES)"
)
_EXPIRED = (401, 419, 440)
# Some frameworks answer 403 to a stranger, as they do to a user who lacks a permission.
_ABOUT_SIGN_IN = re.compile(r"authenticat|credentials|expired|(log|sign)(ged|ed)?.?in", re.I)


def shut_out(seen: Observation) -> bool:
    return (
        is_wall(seen.after)
        or any(each.status in (401, 403) for each in seen.documents)
        or bool(ways_out(seen))
    )


def why_down(seen: Observation) -> str | None:
    last = seen.documents[-1] if seen.documents else None
    if last is None or any(stop.navigation for stop in seen.stops):
        return None
    if last.status in _GATEWAY:
        return f"status {last.status}"
    if last.status is None and "TOO_MANY_REDIRECTS" not in (last.failure or ""):
        return last.failure if last.failure and "ABORTED" not in last.failure else "it timed out"
    return None


def served_data(seen: Observation) -> set[str]:
    return {request_key(each) for each in _data(seen) if each.status == 200}


def lost_back_end(seen: Observation, served: set[str]) -> Exchange | None:
    """A request that finds no server, if all of those in `served` now fare the same."""
    again = [each for each in _data(seen) if request_key(each) in served]
    return again[0] if again and all(map(found_no_server, again)) else None


def signs_of_outage(seen: Observation) -> bool:
    lost = seen.died == "crashed" or any(e.own and found_no_server(e) for e in seen.exchanges)
    return lost or (why_down(seen) is not None and seen.documents[-1].seconds > 1)


def signs_of_expiry(seen: Observation) -> set[str]:
    # A refusal that is followed by a good answer to the same request has been dealt with.
    last_answers = {request_key(each): each for each in seen.exchanges if each.own}
    signs = {key for key, each in last_answers.items() if _takes_for_a_stranger(each)}
    calls = (answer for each in seen.exchanges for answer in each.answers)
    last_calls = {each.operation: each for each in calls if each.status != ASKS_FOR_TEXT}
    signs |= {f"call of {name}" for name, each in last_calls.items() if each.status in _EXPIRED}
    step = seen.step
    cause = fold_ids(route_path(step.target)) if step.action == "navigate" else step.describe()
    sent_out = any(step.action == "navigate" or is_sign_in_address(url) for url in ways_out(seen))
    if sent_out or (is_wall(seen.after) and (seen.arrived or not is_wall(seen.before))):
        signs.add(f"wall after {cause}")
    elif seen.arrived and (door := way_in(seen.after)) and not door.row:
        signs.add(f"offers {door.name}")
    return signs


def ways_out(seen: Observation) -> list[str]:
    """The addresses outside the app that the step was kept from loading."""
    stops = (stop for stop in seen.stops if stop.navigation)
    return [stop.request.url for stop in stops if stop.request.category == "external"]


def _data(seen: Observation) -> list[Exchange]:
    return [each for each in seen.exchanges if each.own and each.resource == "data"]


def found_no_server(exchange: Exchange) -> bool:
    return exchange.status in _GATEWAY or bool(_NO_SERVER.search(exchange.failure or ""))


def _takes_for_a_stranger(exchange: Exchange) -> bool:
    if exchange.status == 403:
        return exchange.resource == "document" or bool(_ABOUT_SIGN_IN.search(exchange.body))
    # A script's request follows a redirect to the sign-in page, and gets that page with a 200.
    redirected = exchange.resource == "data" and exchange.method == "GET"
    return exchange.status in _EXPIRED or (redirected and is_sign_in_path(exchange.url))
