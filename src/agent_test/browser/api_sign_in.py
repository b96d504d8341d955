"""Signs in with one request, and keeps the cookies that its reply sets."""

from playwright.async_api import Error, async_playwright

from agent_test.browser.network.storage import Storage
from agent_test.model.errors import Blocked
from agent_test.model.identity import Credentials
from agent_test.model.network import Network
from agent_test.model.urls import host_of


async def sign_in_by_request(url: str, credentials: Credentials, network: Network) -> Storage:
    account = {"username": credentials.username, "password": credentials.password}
    if "@" in credentials.username:
        account["email"] = credentials.username
    headers = dict(network.headers) if host_of(url) in network.hosts else {}
    async with async_playwright() as playwright:
        client = await playwright.request.new_context(ignore_https_errors=network.insecure)
        try:
            # A redirect could take the password to another host.
            reply = await client.post(url, data=account, headers=headers, max_redirects=0)
        except Error:
            raise Blocked(f"{url} does not answer. Start the app, or correct login_url.") from None
        state = await client.storage_state()
    if reply.status >= 400:
        raise Blocked(f"{url} answers the sign-in with {reply.status}. Check the credentials.")
    if not state["cookies"]:
        raise Blocked(
            f"{url} took the sign-in, but set no cookie. For a token that the page stores, use "
            "the strategy form or external."
        )
    return Storage(dict(state))
