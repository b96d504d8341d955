"""Keeps the browser of a generated test from writing, as the firewall does during a run."""

import base64
import contextlib
import hashlib
import json
import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import Error

from agent_test.codegen.runtime.placeholders import (
    HEARTBEAT,
    IN_PAGES,
    IN_WORKERS,
    PLAIN_FILE,
    VARYING,
)


def fits(pattern: str, path: str) -> bool:
    return re.fullmatch(re.sub(r":id|(\\\*){3}", "[^/?]+", re.escape(pattern)), path) is not None


def address_of(url: str) -> str:
    """Its path, and the names of its parameters."""
    parts = urlsplit(url)
    names = "&".join(sorted(parse_qs(parts.query, keep_blank_values=True)))
    return f"{parts.path or '/'}?{names}".removesuffix("?")


def only_queries(body: str) -> bool:
    """Whether it is GraphQL with no mutation. A fix may well reword a query."""
    try:
        data = json.loads(body)
        calls = data if isinstance(data, list) else [data]
        queries = [(call.get("payload") or call)["query"] for call in calls]
        reads = r"\s*(query\b|subscription\b|fragment\b|\{\s*\w)"
        return bool(queries) and all(re.match(reads, q) and "mutation" not in q for q in queries)
    except (ValueError, TypeError, KeyError, AttributeError):
        return False


class Guard:
    """Lets a browser send what only reads, or what it was recorded as sending, and nothing else.

    `let_through` has the digests of what was sent, by method and path. A GET that matches `acts`
    passes only if its address is among `harmless`.
    """

    reads_only = True

    def __init__(
        self,
        browser: Any,
        let_through: dict[tuple[str, str], list[str]],
        acts: re.Pattern[str],
        harmless: list[str],
    ) -> None:
        self.let_through, self.acts, self.harmless = let_through, acts, harmless
        self.cdp: Any = None
        if browser.browser_type.name != "chromium":
            return
        # On the whole browser, as `page.route` misses beacons, workers and redirects.
        self.cdp = browser.new_browser_cdp_session()
        self.cdp.on("Fetch.requestPaused", self._judge)
        scripts_of_workers = {"resourceType": "Other", "requestStage": "Response"}
        self.cdp.send("Fetch.enable", {"patterns": [{"urlPattern": "*"}, scripts_of_workers]})

    def cover(self, context: Any) -> None:
        """Call it before the context loads a page."""
        if self.reads_only:
            context.add_init_script(IN_PAGES)
        context.route_web_socket(re.compile(".*"), self._relay)
        if self.cdp is None:
            context.route(re.compile(".*"), self._route)
        else:  # Chromium takes a worker whose script was changed for one from the internet
            context.grant_permissions(["local-network-access"])

    def may_send(self, method: str, url: str, body: str, is_page: bool = False) -> bool:
        parts = urlsplit(url)
        if method not in ("GET", "HEAD", "OPTIONS"):
            return self.was_recorded(method, parts.path or "/", body)
        if method == "OPTIONS" or PLAIN_FILE.search(parts.path):
            return True
        words = re.sub(r"([a-z])([A-Z])", r"\1-\2", f"{parts.path}?{parts.query}")
        return not self.acts.search(words) or any(
            fits(each, address_of(url)) for each in self.harmless
        )

    def was_recorded(self, method: str, path: str, body: str) -> bool:
        if method == "WS" and (HEARTBEAT.fullmatch(body) or re.search(r"/_next/[\w-]*hmr$", path)):
            return True
        lasting_part = VARYING.sub(r"\1", body if method in ("POST", "WS") else "")
        shape = hashlib.sha256(lasting_part.encode(errors="replace")).hexdigest()[:12]
        return any(
            shape in shapes or only_queries(body)
            for (known, pattern), shapes in self.let_through.items()
            if known == method and fits(pattern, path)
        )

    def may_connect(self, url: str) -> bool:
        return not re.search(r"/\?token=[\w-]+$", url)  # Vite's, which a page can do without

    def on_stop(self, method: str, url: str, is_beacon: bool = False) -> None:
        """Called for each request or message that is stopped."""

    def on_message(self, path: str, text: str) -> None:
        """Called for each message from a socket's server."""

    def _route(self, route: Any, sent: Any) -> Any:
        if self.may_send(
            sent.method, sent.url, (sent.post_data_buffer or b"").decode(errors="replace")
        ):
            return route.fallback()
        self.on_stop(sent.method, sent.url, sent.resource_type in ("ping", "beacon"))
        return route.abort()

    def _judge(self, event: dict[str, Any]) -> Any:
        sent, key = event["request"], {"requestId": event["requestId"]}
        headers = {name.lower(): value for name, value in sent["headers"].items()}
        method, url = headers.get("x-http-method-override", sent["method"]), sent["url"]
        body = headers.get("next-action", "") + sent.get(
            "postData", "(unread)" * sent.get("hasPostData", 0)
        )
        is_page = event["resourceType"] == "Document"
        with contextlib.suppress(Error):  # the page may be gone
            if "responseStatusCode" in event or "responseErrorReason" in event:
                return self._pass_reply(event)
            if urlsplit(url).hostname == "socket-of-a-worker.invalid":
                self.on_stop("WS", parse_qs(urlsplit(url).query)["url"][0])
            elif self.may_send(method, url, body, is_page):
                return self.cdp.send("Fetch.continueRequest", key)
            else:
                self.on_stop(method, url, event["resourceType"] in ("Ping", "CSPViolationReport"))
            self.cdp.send(
                "Fetch.failRequest",
                {**key, "errorReason": "Aborted" if is_page else "BlockedByClient"},
            )
        return None

    def _pass_reply(self, event: dict[str, Any]) -> Any:
        """No init script reaches a worker, so its own script is given the lines."""
        key, headers = {"requestId": event["requestId"]}, event.get("responseHeaders", [])
        kind = "".join(each["value"] for each in headers if each["name"].lower() == "content-type")
        if not (
            self.reads_only and event.get("responseStatusCode") == 200 and "javascript" in kind
        ):
            return self.cdp.send("Fetch.continueRequest", key)
        reply = self.cdp.send("Fetch.getResponseBody", key)
        script = (
            base64.b64decode(reply["body"]) if reply["base64Encoded"] else reply["body"].encode()
        )
        body = base64.b64encode(script + IN_WORKERS.encode()).decode()
        kept = [
            each
            for each in headers
            if each["name"].lower() not in ("content-length", "content-encoding")
        ]
        return self.cdp.send(
            "Fetch.fulfillRequest",
            {**key, "responseCode": 200, "responseHeaders": kept, "body": body},
        )

    def _relay(self, page_end: Any) -> None:
        url = page_end.url
        if not self.may_connect(url):
            page_end.on_message(lambda message: None)
            return
        server_end = page_end.connect_to_server()

        def text_of(message: str | bytes) -> str:
            return message if isinstance(message, str) else message.decode(errors="replace")

        def send(message: str | bytes) -> None:
            if self.may_send("WS", url, text_of(message)):
                server_end.send(message)
            else:
                self.on_stop("WS", url)

        def receive(message: str | bytes) -> None:
            self.on_message(urlsplit(url).path or "/", text_of(message))
            page_end.send(message)

        page_end.on_message(send)
        server_end.on_message(receive)
