"""Says what keeps the browser from the app, and what the user can do about it."""

from agent_test.browser.connection import AuthChallenge
from agent_test.model.network import Network

_HTTP_VARIABLES = "AGENT_TEST_HTTP_USERNAME and AGENT_TEST_HTTP_PASSWORD"


def explain_outage(url: str, reason: str, network: Network) -> str:
    if "ERR_CERT" in reason:
        return (
            f"{url} has a certificate that the browser does not trust ({reason}). If it is your "
            "own self-signed one, add --insecure."
        )
    if reason == "status 429":
        return (
            f"{url} keeps answering 429, too many requests. Run again later, with a lower --rate "
            "or a higher limits.back_off_seconds."
        )
    fix = "Start the app or correct the address, then run again."
    if "ERR_SSL_PROTOCOL" in reason:
        fix = "It may not speak HTTPS: try the address with http://."
    elif network.proxy and network.proxy.serves(url):
        fix += f" It was asked through the proxy {network.proxy.origin}; NO_PROXY exempts a host."
    return f"{url} does not answer ({reason}). {fix}"


def why_challenged(origin: str, challenge: AuthChallenge, network: Network, app: str) -> str | None:
    """None if the call for a password has been answered, or does not bar the app."""
    if challenge.by_proxy:
        if challenge.refused or not (network.proxy and network.proxy.account):
            verb = "refused the" if challenge.refused else "asks for a"
            return (
                f"The proxy {origin} {verb} password. Set HTTPS_PROXY and HTTP_PROXY to "
                "http://USER:PASSWORD@HOST:PORT."
            )
    elif origin == app and challenge.refused:
        return (
            f"{origin} refused the user name and password at its HTTP prompt. They were tried "
            f"once. If the prompt has an account of its own, set {_HTTP_VARIABLES}."
        )
    elif origin == app and network.http_account is None:
        return (
            f"{origin} asks for a sign-in at an HTTP prompt. Set AGENT_TEST_USERNAME and "
            f"AGENT_TEST_PASSWORD, or {_HTTP_VARIABLES} if a sign-in form comes after it."
        )
    return None
