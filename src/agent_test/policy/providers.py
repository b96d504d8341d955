"""The requests by which an app renews its sign-in at an OpenID Connect or OAuth provider."""

from agent_test.model.traffic import Request
from agent_test.model.urls import origin_of
from agent_test.policy.url_parts import UrlParts, parse_target


def authorization_endpoint(request: Request) -> str | None:
    """Returns the provider's endpoint at which this request asks for a sign-in, if it does.

    A request that asks the provider to carry out an action does not count.
    """
    if request.method != "GET" or request.resource != "document" or "client_id=" not in request.url:
        return None
    target = parse_target(request.url)
    if not target.parameter("response_type") or target.parameter("kc_action"):
        return None
    return origin_of(request.url) + target.path


def only_renews(request: Request) -> bool:
    return parse_target(request.url).parameter("prompt") in (None, "none")


def renews_in_a_frame(request: Request, target: UrlParts) -> bool:
    if request.resource != "frame":
        return target.path.endswith("/.well-known/openid-configuration")
    asks = target.parameter("prompt") == "none" and target.parameter("client_id")
    return bool(asks or (target.parameter("code") and target.parameter("state")))
