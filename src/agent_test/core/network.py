"""What stands between this machine and the app: a proxy, a gate, a certificate of its own."""

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from agent_test.core.errors import BadInput
from agent_test.core.urls import host_of, ip_of, is_local, origin_of

_THIS_MACHINE = ("localhost", "*.localhost", "127.0.0.1/8", "0.0.0.0", "[::1]")


@dataclass(frozen=True)
class Account:
    username: str
    password: str = field(repr=False)


@dataclass(frozen=True)
class Proxy:
    origin: str
    account: Account | None = None
    exempt: tuple[str, ...] = ()  # as in NO_PROXY: domains, addresses and ranges

    def serves(self, url: str) -> bool:
        host = host_of(url)
        if is_local(host) and (ip_of(host) or f".{host}".endswith(".localhost")):
            return False
        return not any(_covers(entry, host) for entry in self.exempt)

    def exempt_patterns(self) -> list[str]:
        """The hosts that it does not serve, as Chromium spells them."""
        patterns = list(_THIS_MACHINE)
        for entry in self.exempt:
            if "/" in entry or ip_of(entry):
                patterns.append(f"[{entry}]" if ":" in entry and "/" not in entry else entry)
            else:
                patterns += [entry, f"*.{entry}"]
        return patterns


@dataclass(frozen=True)
class Network:
    proxy: Proxy | None = None
    insecure: bool = False  # accept a certificate that no authority has signed
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # for the app's origins
    http_account: Account | None = None  # for the browser's own password prompt

    def secrets(self) -> list[str]:
        accounts = (self.http_account, self.proxy and self.proxy.account)
        return [account.password for account in accounts if account]


def parse_proxy(text: str, no_proxy: str, source: str) -> Proxy:
    """`source` names the flag or variable. No message holds `text`, which may have a password."""
    url = text.strip() if "://" in text else f"http://{text.strip()}"
    origin = origin_of(url)
    if not origin.startswith(("http://", "https://")):
        raise BadInput(f"{source} must be an HTTP proxy, such as http://proxy.example.com:3128.")
    parts = urlsplit(url)
    account = None
    if parts.username:
        account = Account(unquote(parts.username), unquote(parts.password or ""))
    return Proxy(origin, account, tuple(filter(None, map(_exempt_host, no_proxy.split(",")))))


def _exempt_host(entry: str) -> str:
    entry = entry.strip().lower().removeprefix("*.").removeprefix(".")
    if "/" in entry or entry == "*" or ip_of(entry):
        return entry if ";" not in entry else ""
    return host_of(f"//{entry}".partition(";")[0])


def _covers(entry: str, host: str) -> bool:
    if "/" not in entry:
        return entry in ("*", host) or host.endswith(f".{entry}")
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return False
