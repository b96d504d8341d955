"""Signs in to an API: by a token, by the schema's own ways, or else as its pages do."""

import asyncio
import base64
import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from agent_test.browser.network.storage import Storage
from agent_test.codegen.runtime.api_lists import value_at
from agent_test.config.credentials import read_variables
from agent_test.config.settings import Settings
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.identity import Credentials, CredentialVariables
from agent_test.model.steps import navigate
from agent_test.model.urls import address_of, host_of, origin_of
from agent_test.rest.client import Account, Client

if TYPE_CHECKING:  # slow to import, and a token needs no browser
    from agent_test.engine.engine import Engine

Schemes = Sequence[Mapping[str, Any]]


def token_variable(role: str = "") -> str:
    return CredentialVariables.of_role(role).password.replace("PASSWORD", "TOKEN")


def read_token(role: str, env_file: Path | None) -> str | None:
    name = token_variable(role)
    token = read_variables([name], env_file, os.environ).get(name, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise BadInput(f"{name} must be one line of ASCII. Copy the token again.")
    return token or None


def token_header(token: str, schemes: Schemes) -> tuple[str, str]:
    """Its name, and its value with `{}` for the token. A token with a space has its own scheme."""
    keys = [each for each in schemes if each.get("type") == "apiKey"]
    names = [str(each.get("name")).lower() for each in keys if each.get("in") == "header"]
    if names and "authorization" not in names and len(keys) == len(schemes):
        return names[0], "{}"
    return "authorization", "{}" if " " in token else "Bearer {}"


def without_browser(client: Client, settings: Settings, schemes: Schemes) -> Account | None:
    """None if only the app's own pages can sign this user in."""
    identity = settings.identity
    if identity.storage_state:
        storage = Storage.read(identity.storage_state)
        if not (storage.state["origins"] or storage.session):
            return Account(_cookie_header(storage, settings.url))
    elif credentials := identity.credentials:
        flows = (value_at(each, "flows.password.tokenUrl") for each in schemes)
        if address := next(filter(None, flows), None):
            url = urljoin(settings.url, address)
            if origin_of(url) == client.origin:
                return Account(
                    _by_password(client, url, credentials),
                    lambda: _by_password(client, url, credentials),
                )
        if any("basic" in (each.get("type"), str(each.get("scheme")).lower()) for each in schemes):
            pair = base64.b64encode(f"{credentials.username}:{credentials.password}".encode())
            return Account({"authorization": f"Basic {pair.decode()}"})
    return None if identity.can_sign_in else Account()


def _by_password(client: Client, url: str, credentials: Credentials) -> dict[str, str]:
    form = {"username": credentials.username, "password": credentials.password}
    reply = client.sign_in(address_of(url), form | {"grant_type": "password"})
    if not isinstance(token := value_at(reply.data, "access_token"), str):
        raise Blocked(f"{url} answers the sign-in with {reply.status}. Check the credentials.")
    client.masker.add(token)
    return {"authorization": f"Bearer {token}"}


async def as_its_pages(engine: "Engine", url: str) -> Account:
    """The cookies and headers that the app's start page sends. The engine must stay open."""
    from agent_test.browser.resend import Resender

    async def headers() -> dict[str, str]:
        async with engine.tab() as tab:
            resender = Resender(tab)
            await tab.perform(navigate(engine.url))
            return _cookie_header(await tab.storage(), url) | resender.headers_for(url)

    async def renewed() -> dict[str, str]:
        with contextlib.suppress(Blocked):  # the request that follows tells
            await engine.check()
        return await headers()

    loop = asyncio.get_running_loop()
    return Account(
        await headers(), lambda: asyncio.run_coroutine_threadsafe(renewed(), loop).result()
    )


def _cookie_header(storage: Storage, url: str) -> dict[str, str]:
    host = f".{host_of(url)}"
    own = (c for c in storage.state["cookies"] if host.endswith("." + c["domain"].lstrip(".")))
    text = "; ".join(f"{each['name']}={each['value']}" for each in own)
    return {"cookie": text} if text else {}
