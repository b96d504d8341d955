"""Which hosts may be tested without the user saying so."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from agent_test.model.errors import BadInput
from agent_test.model.urls import host_of, ip_of, is_local, origin_of, site_of

_STAGING = re.compile(
    r"(staging|stage|stg|test|testing|qa|uat|dev|develop|development|preview|preprod|sandbox"
    r"|local|localhost)\d*"
)
_PRODUCTION = re.compile(r"(prod|production|prd)\d*")


def check_host(url: str, *, allow_host: bool, allowed: Sequence[str] = ()) -> None:
    """Refuses a host that may be production. `allowed` holds names, or `*.domain` patterns."""
    host = host_of(url)
    if allow_host or is_local(host) or _is_staging(host) or _is_dev_server(url):
        return
    if any(_covers(pattern, host) for pattern in allowed):
        return
    raise BadInput(
        f"{host or 'The host'} is not plainly a local or staging host, so it may hold real data. "
        "If you are entitled to test it, add --allow-host, or list it under allow_hosts in "
        "testagent.config.yaml."
    )


def _is_staging(host: str) -> bool:
    """Whether the host's name says that it is for testing.

    A domain that was bought says nothing. A name under it does, also on a hosting platform.
    """
    chosen = host.removesuffix(site_of(host, only_icann=True))
    words = re.split(r"[._-]", chosen.replace("pre-prod", "preprod"))
    return any(map(_STAGING.fullmatch, words)) and not any(map(_PRODUCTION.fullmatch, words))


def _is_dev_server(url: str) -> bool:
    """Whether it is a container or VM on the private network, with a port of its own.

    An intranet's real apps use the default port.
    """
    host = host_of(url)
    if address := ip_of(host):
        private = address.is_private and not address.is_link_local
    else:
        private = re.fullmatch(r"(?!0x)[a-z][\w-]*", host) is not None
    return private and urlsplit(origin_of(url)).port is not None


def _covers(pattern: str, host: str) -> bool:
    name = host_of(pattern if "//" in pattern else f"//{pattern.strip()}")
    if name.startswith("*."):
        return f".{host}".endswith(name[1:])
    return bool(name) and host == name
