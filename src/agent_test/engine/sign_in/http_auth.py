"""HTTP authentication: the browser's own password prompt, shown for an app or a proxy."""

from dataclasses import replace

from agent_test.browser.network.connection import AuthChallenge, Connection
from agent_test.model.errors import Blocked
from agent_test.model.identity import Identity
from agent_test.model.network import HttpAccount, Network
from agent_test.model.secrets.masking import Masker

_HTTP_VARIABLES = "AGENT_TEST_HTTP_USERNAME and AGENT_TEST_HTTP_PASSWORD"


def answer_prompt(connection: Connection, identity: Identity, app: str, masker: Masker) -> bool:
    """Asks the user for an account if the origin `app` has prompted for one. True if it did.

    Raises Blocked if a prompt stands in the way and nobody can answer it.
    """
    for origin, challenge in connection.challenges.items():
        if problem := _problem_with(origin, challenge, connection.network, app, identity):
            ask = identity.ask_credentials
            given = ask() if ask and not (challenge.refused or challenge.by_proxy) else None
            if given is None:
                raise Blocked(problem)
            masker.add(given.password)
            account = HttpAccount(given.username, given.password)
            connection.network = replace(connection.network, http_account=account)
            return True
    return False


def answered_prompt(connection: Connection, identity: Identity, app: str) -> bool:
    """Whether the identity's credentials were given at a prompt of the origin `app`."""
    given = identity.credentials
    if given is None or app not in connection.challenges:
        return False
    return connection.network.http_account == HttpAccount(given.username, given.password)


def _problem_with(
    origin: str, challenge: AuthChallenge, network: Network, app: str, identity: Identity
) -> str | None:
    """None if the prompt has been answered, or does not keep the browser from the app."""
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
            f"{origin} asks for a sign-in at an HTTP prompt. Set {identity.variables.required}, or "
            f"{_HTTP_VARIABLES} if a sign-in form comes after it."
        )
    return None
