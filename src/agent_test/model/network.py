"""The network settings for reaching the app: proxy, HTTP authentication, headers and rate."""

import contextlib
import ipaddress
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

from agent_test.model.errors import BadInput
from agent_test.model.urls import host_of, ip_of, origin_of

_THIS_MACHINE = ("localhost", "*.localhost", "127.*", "0.0.0.0", "::1")


@dataclass(frozen=True)
class HttpAccount:
    """A user name and password for HTTP authentication."""

    username: str
    password: str = field(repr=False)


@dataclass(frozen=True)
class Proxy:
    """An HTTP proxy, and the hosts that are reached without it."""

    origin: str
    account: HttpAccount | None = None
    exempt: tuple[str, ...] = _THIS_MACHINE  # hosts, in which `*` is anything

    def serves(self, url: str) -> bool:
        return not any(fnmatchcase(host_of(url), pattern) for pattern in self.exempt)


@dataclass(frozen=True)
class Network:
    """How every browser of a run connects to the app."""

    proxy: Proxy | None = None
    insecure: bool = False  # accept a certificate that no authority has signed
    # The hosts that the user named. The app's origins will not do: a page can add to those.
    hosts: frozenset[str] = frozenset()  # only these get the headers and the password
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    header_secrets: tuple[str, ...] = field(default=(), repr=False)
    http_account: HttpAccount | None = None  # for the browser's own password prompt
    rate: float | None = None  # the most requests a second that the app is to get

    def secrets(self) -> list[str]:
        accounts = (self.http_account, self.proxy and self.proxy.account)
        return [*self.header_secrets, *(account.password for account in accounts if account)]


def parse_proxy(text: str, no_proxy: str, source: str) -> Proxy:
    """Parses a proxy's URL and the NO_PROXY list.

    `source` names the flag or variable. No message holds `text`, which may have a password.
    """
    url = text.strip() if "://" in text else f"http://{text.strip()}"
    origin = origin_of(url)
    if not origin.startswith(("http://", "https://")):
        raise BadInput(f"{source} must be an HTTP proxy, such as http://proxy.example.com:3128.")
    parts = urlsplit(url)
    account = None
    if parts.username:
        account = HttpAccount(unquote(parts.username), unquote(parts.password or ""))
    exempt = (pattern for entry in no_proxy.split(",") for pattern in host_patterns(entry))
    return Proxy(origin, account, (*_THIS_MACHINE, *exempt))


def proxy_address(text: str, source: str) -> str:
    """Checks a proxy URL from a flag or a setting. It is stored, so it may hold no password."""
    proxy = parse_proxy(text, "", source)
    if proxy.account:
        raise BadInput(f"{source} holds a password. Put that address in HTTPS_PROXY instead.")
    return proxy.origin


def host_patterns(entry: str) -> list[str]:
    """Returns wildcard patterns for one NO_PROXY entry: a domain, an address or an IPv4 range."""
    entry = entry.strip().lower().removeprefix("*.").removeprefix(".")
    if entry == "*" or ip_of(entry):
        return [entry]
    with contextlib.suppress(ValueError):
        # Never as a range: Chromium would then exempt sockets too, which go round the firewall.
        block = ipaddress.IPv4Network(entry, strict=False)
        octets = math.ceil(block.prefixlen / 8)
        starts = (str(each.network_address) for each in block.subnets(new_prefix=8 * octets))
        return [".".join([*each.split(".")[:octets], "*"][:4]) for each in starts]
    host = host_of(f"//{entry}")
    return [host, f"*.{host}"] if re.fullmatch(r"[\w.*:-]+", host) and "/" not in entry else []
