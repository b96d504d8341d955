"""What stands between this machine and the app: a proxy, a gate, a certificate of its own."""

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
    username: str
    password: str = field(repr=False)


@dataclass(frozen=True)
class Proxy:
    origin: str
    account: HttpAccount | None = None
    exempt: tuple[str, ...] = _THIS_MACHINE  # hosts, in which `*` is anything

    def serves(self, url: str) -> bool:
        return not any(fnmatchcase(host_of(url), pattern) for pattern in self.exempt)


@dataclass(frozen=True)
class Network:
    proxy: Proxy | None = None
    insecure: bool = False  # accept a certificate that no authority has signed
    # Those that the user named. A page can make any origin the app's, by sending it a token.
    hosts: frozenset[str] = frozenset()  # which alone get the headers and the password
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    header_secrets: tuple[str, ...] = field(default=(), repr=False)
    http_account: HttpAccount | None = None  # for the browser's own password prompt
    rate: float | None = None  # the most requests a second that the app is to get

    def secrets(self) -> list[str]:
        accounts = (self.http_account, self.proxy and self.proxy.account)
        return [*self.header_secrets, *(account.password for account in accounts if account)]


def parse_proxy(text: str, no_proxy: str, source: str) -> Proxy:
    """`source` names the flag or variable. No message holds `text`, which may have a password."""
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
    """For a flag or a setting, which is stored and so may hold no password."""
    proxy = parse_proxy(text, "", source)
    if proxy.account:
        raise BadInput(f"{source} holds a password. Put that address in HTTPS_PROXY instead.")
    return proxy.origin


def host_patterns(entry: str) -> list[str]:
    """Of an entry of NO_PROXY: a domain, an address or a range of IPv4 addresses."""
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
