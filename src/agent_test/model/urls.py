"""The parts of a URL, spelled as a browser spells them."""

import contextlib
import ipaddress
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from agent_test.model.errors import BadInput

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
_LOCAL_ENDINGS = (".localhost", ".test", ".local", ".docker.internal")
_EXAMPLE = "such as http://localhost:3000"


@lru_cache(maxsize=2048)
def origin_of(url: str) -> str:
    """Returns `scheme://host[:port]` without the default port, or "" if the URL has no host."""
    try:
        parts = urlsplit(url.removeprefix("blob:"))
        host, port = parts.hostname, parts.port
    except ValueError:
        return ""
    if not host or not parts.scheme:
        return ""
    if not host.isascii():
        with contextlib.suppress(UnicodeError):
            host = host.encode("idna").decode()
    if ":" in host:
        host = f"[{host}]"
    default = port in (None, _DEFAULT_PORTS.get(parts.scheme))
    return f"{parts.scheme}://{host}" + ("" if default else f":{port}")


def address_of(url: str) -> str:
    """Returns the URL's path, query and fragment."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "/"
    query = f"?{parts.query}" if parts.query else ""
    fragment = f"#{parts.fragment}" if parts.fragment else ""
    return f"{parts.path or '/'}{query}{fragment}"


def host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def port_of(url: str) -> int:
    parts = urlsplit(url)
    return parts.port or _DEFAULT_PORTS[parts.scheme]


def ip_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def site_of(host: str, *, only_icann: bool = False) -> str:
    """The registered domain, by the public suffix list: `example.co.uk` for `api.example.co.uk`.

    Each customer of a platform is a site of its own, such as `shop.herokuapp.com`. With
    `only_icann`, that host's site is the platform's domain.
    """
    if ip_of(host):
        return host
    if host.rpartition(".")[2] == "localhost":
        return "localhost"
    return _suffixes(only_icann).privatesuffix(host) or host


@cache
def _suffixes(only_icann: bool) -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # most runs never need it

    return PublicSuffixList(only_icann=only_icann)


def is_local(host: str) -> bool:
    """Whether it is this machine, or a name that is reserved for development."""
    if address := ip_of(host):
        return address.is_loopback or address.is_unspecified
    return f".{host}".endswith(_LOCAL_ENDINGS)


def parse_start_url(text: str) -> str:
    """Returns a full http(s) URL for what the user typed or pasted. Raises BadInput."""
    typed = text.strip().strip("<>\"'")
    if re.match(r"(?:[^/?#]*//)?[^/?#]*@|[^/?#]*//[^/?#:\]\[]*:(?!\d*(?:[/?#]|$)).*@", typed):
        raise BadInput(
            "The URL holds a user name or password. Leave them out, and set AGENT_TEST_USERNAME "
            "and AGENT_TEST_PASSWORD instead."
        )
    if re.fullmatch(r":?\d{2,5}(/.*)?", typed):
        typed = f"localhost:{typed.removeprefix(':')}"
    shown = typed.rpartition("@")[2].partition("?")[0][:200]
    scheme = re.match(r"([a-zA-Z][\w+.-]*):(?!\d+(?:[/?#]|$))", typed)
    if scheme and scheme[1].lower() not in ("http", "https"):
        raise BadInput(f'"{shown}" is not an http or https URL. Give one {_EXAMPLE}.')
    url = typed if scheme else _with_scheme(typed.removeprefix("//"))
    origin = origin_of(url)
    if not re.fullmatch(r"https?://(\w[\w.-]*|\[[\da-f:.]+\])(:\d+)?", origin) or "\n" in typed:
        raise BadInput(f'"{shown}" is not a URL with a valid host and port. Give one {_EXAMPLE}.')
    return origin + address_of(url)


def _with_scheme(bare: str) -> str:
    host = host_of(f"//{bare}")
    port = re.match(r"[^/?#]*:(\d+)(?:[/?#]|$)", bare)
    if port:
        secure = port[1] in ("443", "8443")
    else:
        secure = "." in host and not is_local(host) and not ip_of(host)
    return f"{'https' if secure else 'http'}://{bare}"


def address_in_tests(url: str, origin: str) -> str:
    """Makes the app's own URLs relative, so that generated tests follow AGENT_TEST_URL."""
    return address_of(url) if origin_of(url) in ("", origin) else url
