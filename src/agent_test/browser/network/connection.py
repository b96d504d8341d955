"""How the browsers of a run, and their relayed sockets, get through to the app."""

import base64
import contextlib
import socket
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import truststore

from agent_test.browser.network.rate_limit import RateLimiter
from agent_test.model.electron import UrlAliases
from agent_test.model.network import HttpAccount, Network
from agent_test.model.observation import Observation
from agent_test.model.secrets.masking import Masker
from agent_test.model.urls import host_of, origin_of, port_of


@dataclass
class AuthChallenge:
    """A request for HTTP authentication, from a server or from the proxy."""

    scheme: str
    by_proxy: bool
    refused: bool = False


# It is also told whether the step was part of signing in.
StepWatcher = Callable[[Observation, bool], Awaitable[None]]


class Connection:
    """What all browsers of a run share: the network settings, masker and rate limiter."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.aliases = UrlAliases()
        self.masker = Masker()  # it learns the credentials that are sent and stored
        self.rate_limiter = RateLimiter(network.rate)
        self.challenges: dict[str, AuthChallenge] = {}  # by the origin that made it
        self.step_watcher: StepWatcher | None = None
        self._answered: set[tuple[str, str]] = set()

    def launch_arguments(self, sink: int) -> list[str]:
        """Returns Chromium's proxy switches. `sink` is the port that refuses unrelayed sockets."""
        proxy = self.network.proxy
        server = proxy.origin if proxy else "direct://"
        # Only WebSockets use the "socks" slot, and they end in the sink. So a host is exempt from
        # the proxy for http and https alone, or its sockets would go round the sink too.
        exempt = [f"[{host}]" if ":" in host else host for host in proxy.exempt] if proxy else []
        bypass = [f"{scheme}://{host}" for host in exempt for scheme in ("http", "https")]
        return [
            f"--proxy-server=http={server};https={server};socks=http://127.0.0.1:{sink}",
            f"--proxy-bypass-list={';'.join(['<-loopback>', *bypass])}",
            *(["--ignore-certificate-errors"] if self.network.insecure else []),
        ]

    def answer(self, event: dict[str, Any], *, own: bool) -> dict[str, str]:
        """Answers an HTTP authentication challenge.

        A password goes only to the proxy or the app, and a wrong one is not sent again.
        """
        asked, network = event["authChallenge"], self.network
        by_proxy, origin = asked.get("source") == "Proxy", origin_of(asked["origin"])
        if not (by_proxy or (own and host_of(origin) in network.hosts)):
            return {"response": "CancelAuth"}
        challenge = self.challenges.setdefault(origin, AuthChallenge(asked["scheme"], by_proxy))
        challenge.refused |= (event["requestId"], origin) in self._answered
        of_the_proxy = network.proxy.account if network.proxy else None
        account = of_the_proxy if by_proxy else network.http_account
        if account is None or challenge.refused:
            return {"response": "CancelAuth"}
        self._answered.add((event["requestId"], origin))
        return {
            "response": "ProvideCredentials",
            "username": account.username,
            "password": account.password,
        }

    def headers_for(self, url: str, *, own: bool) -> dict[str, str]:
        """Returns the extra headers for a request to the app.

        They include the password if the origin has asked for it, so that no new tab meets a 401.
        """
        if not own or host_of(url) not in self.network.hosts:
            return {}
        headers = dict(self.network.headers)
        challenge, account = self.challenges.get(origin_of(url)), self.network.http_account
        if account and challenge and challenge.scheme == "basic" and not challenge.refused:
            pair = f"{account.username}:{account.password}".encode()
            headers.setdefault("authorization", f"Basic {base64.b64encode(pair).decode()}")
        return headers

    def socket_options(self, url: str) -> dict[str, Any]:
        """Returns the proxy and TLS options for a relayed socket. `url` has http or https."""
        proxy = self.network.proxy
        options: dict[str, Any] = {"proxy": None}
        if proxy and proxy.serves(url):
            options["proxy"] = proxy.origin.replace("//", f"//{_userinfo(proxy.account)}", 1)
        elif (host := reachable_host(url)) != host_of(url):
            options["host"] = host
        if self.network.insecure and url.startswith("https"):
            options["ssl"] = context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        elif url.startswith("https"):  # as Chromium, it trusts what the system does
            options["ssl"] = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return options


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def reachable_host(url: str) -> str:
    """Returns the host to connect to for a URL.

    To a browser `localhost` and all below it are both loopbacks, whatever the system says.
    """
    host = host_of(url)
    for address in ("127.0.0.1", "::1") if f".{host}".endswith(".localhost") else ():
        with contextlib.suppress(OSError), socket.create_connection((address, port_of(url)), 0.5):
            return address
    return host


def _userinfo(account: HttpAccount | None) -> str:
    if account is None:
        return ""
    return f"{quote(account.username, safe='')}:{quote(account.password, safe='')}@"
