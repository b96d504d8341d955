"""Sends the requests of a generated API test, and turns what a rule yields into a failure."""

import base64
import http.client
import itertools
import json
import os
import re
import ssl
import string
import urllib.error
import urllib.request
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import pytest

from agent_test.codegen.runtime.api_lists import CannotTell, Reply
from agent_test.codegen.runtime.placeholders import HEADERS, ORIGIN

TIMEOUT_SECONDS = 30
SENT_SECRETS: set[str] = set()  # an error may quote them


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect could take the sign-in to another host."""

    def redirect_request(self, *_: Any) -> None:
        return None


def send(address: str, method: str = "GET", body: Any = None, role: str | None = None) -> Reply:
    given = urlsplit(os.environ.get("AGENT_TEST_URL") or ORIGIN)
    origin = f"{given.scheme}://{given.netloc}"
    headers = {"accept": "application/json, */*", **sign_in_headers(role, given.hostname or "")}
    sent = " ".join(text for name, text in headers.items() if name != "accept")
    SENT_SECRETS.update(re.findall(r"[^\s;=]{8,}", sent))
    if body is not None:
        headers["content-type"] = "application/json"
    data = None if body is None else json.dumps(body).encode()
    tls = ssl.create_default_context()
    if os.environ.get("AGENT_TEST_INSECURE"):
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    is_here = given.hostname in ("localhost", "127.0.0.1", "::1")
    proxy = urllib.request.ProxyHandler({} if is_here else None)
    opener = urllib.request.build_opener(NoRedirects, proxy, urllib.request.HTTPSHandler(0, tls))
    request = urllib.request.Request(
        f"{origin}/{quote(address.lstrip('/'), safe=string.punctuation)}",
        data,
        headers,
        method=method,
    )
    try:
        response = opener.open(request, timeout=TIMEOUT_SECONDS)
    except urllib.error.HTTPError as refusal:
        response = refusal
    except urllib.error.URLError as error:
        raise CannotTell(f"{origin} does not answer ({error.reason})") from None
    except (OSError, http.client.HTTPException):
        return Reply(f"{method} {address}", 0)
    with response:
        names = {name.lower(): value for name, value in response.headers.items()}
        text = response.read().decode(errors="replace")
        return Reply(f"{method} {address}", response.status, names, text)


def sign_in_headers(role: str | None, host: str) -> dict[str, str]:
    """`role` is None for the usual account, and "" for a visitor."""
    prefix = f"AGENT_TEST_{role.upper().replace('-', '_')}_" if role else "AGENT_TEST_"

    def variable(name: str) -> str:
        is_of_account = name.startswith("AGENT_TEST_")
        value = os.environ.get(name.replace("AGENT_TEST_", prefix), "")
        return "" if is_of_account and role == "" else value

    headers = {
        name: re.sub(r"\$\{(\w+)\}", lambda found: variable(found[1]), text)
        for name, text in HEADERS.items()
        if all(map(variable, re.findall(r"\$\{(\w+)\}", text)))
    }
    if role == "":
        headers.pop("authorization", None)
    if user := variable("AGENT_TEST_USERNAME"):
        pair = base64.b64encode(f"{user}:{variable('AGENT_TEST_PASSWORD')}".encode()).decode()
        headers.setdefault("authorization", f"Basic {pair}")
    if state := variable("AGENT_TEST_STORAGE_STATE"):
        cookies = json.loads(Path(state).read_bytes())["cookies"]
        own = (each for each in cookies if f".{host}".endswith("." + each["domain"].lstrip(".")))
        headers["cookie"] = "; ".join(f"{each['name']}={each['value']}" for each in own)
    headers |= json.loads(variable("AGENT_TEST_HEADERS") or "{}")
    if (
        role
        and not {"authorization", "cookie"} & headers.keys()
        and not variable("AGENT_TEST_TOKEN")
    ):
        raise CannotTell(f"the role {role} has no sign-in. Set {prefix}TOKEN")
    return headers


def check(problems: Iterable[tuple[str, str]]) -> None:
    """Fails the test for each problem, and if the rule cannot tell."""
    try:
        wrong = "\n".join(text for _, text in itertools.islice(problems, 5))
    except CannotTell as why:
        wrong = f"Cannot tell: {why}."
    for secret in sorted(SENT_SECRETS, key=len, reverse=True):
        wrong = wrong.replace(secret, "***")
    if wrong:
        pytest.fail(wrong, pytrace=False)
