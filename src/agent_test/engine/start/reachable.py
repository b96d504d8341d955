"""Asks, with no browser, whether an address on this machine answers."""

import contextlib
import http.client
import socket
import ssl
from urllib.parse import urlsplit

from agent_test.browser.network.connection import reachable_host
from agent_test.model.urls import host_of, is_local, port_of

_SECONDS = 2


def listens(url: str) -> bool:
    with contextlib.suppress(OSError), socket.create_connection(_host_and_port(url), _SECONDS):
        return True
    return False


def status_at(url: str, seconds: float = _SECONDS) -> int | None:
    """The status of a HEAD request for `/`. None if no HTTP reply comes."""
    reply = _head(url, seconds)
    return reply.status if reply else None


def may_be_an_app(url: str) -> bool:
    """On a Mac, the AirPlay receiver listens on Flask's usual port."""
    if not listens(url):
        return False
    reply = _head(url, _SECONDS)
    return not (reply and "AirTunes" in reply.getheader("server", ""))


def _head(url: str, seconds: float) -> http.client.HTTPResponse | None:
    host, port = _host_and_port(url)
    connection = http.client.HTTPConnection(host, port, timeout=seconds)
    if url.startswith("https"):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # nothing is sent
        connection = http.client.HTTPSConnection(host, port, timeout=seconds, context=context)
    with contextlib.suppress(OSError, http.client.HTTPException), contextlib.closing(connection):
        connection.request("HEAD", "/")
        return connection.getresponse()
    return None


def with_working_scheme(url: str) -> str:
    """For an address whose scheme was guessed: the other one, if only that is answered."""
    parts = urlsplit(url)
    # Some servers answer plain text on their HTTPS port with a 400.
    if not (parts.port and is_local(host_of(url))) or status_at(url) not in (None, 400):
        return url
    other = parts._replace(scheme="http" if parts.scheme == "https" else "https").geturl()
    return other if status_at(other) not in (None, 400) else url


def _host_and_port(url: str) -> tuple[str, int]:
    return reachable_host(url), port_of(url)
