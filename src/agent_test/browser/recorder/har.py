"""A page's XHR and fetch calls, and their HAR 1.2 with no secret in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from agent_test.model.secrets.bodies import SHORTEST_ECHO, masked_body, masked_header, secrets_among
from agent_test.model.secrets.masking import Masker

Headers = list[tuple[str, str]]

_MAX_ECHOES = 100


@dataclass
class HarEntry:
    """One XHR or fetch call and its response, not yet masked."""

    method: str
    url: str
    started_at: str
    headers: Headers = field(default_factory=list, repr=False)
    sent: str = field(default="", repr=False)
    status: int = 0
    status_text: str = ""
    reply_headers: Headers = field(default_factory=list, repr=False)
    reply: str | None = field(default=None, repr=False)  # None: binary, too long or unfinished
    milliseconds: float = 0.0
    failure: str | None = None

    @property
    def stopped(self) -> bool:
        return "ERR_BLOCKED_BY_CLIENT" in (self.failure or "")


def har(calls: Sequence[HarEntry], masker: Masker, version: str) -> dict[str, Any]:
    """Returns the calls as a masked HAR log.

    A value that one call shows to be a secret is masked in all of them.
    """
    headers = (header for call in calls for header in (*call.headers, *call.reply_headers))
    bodies = (text for call in calls for text in (call.sent, call.reply or ""))
    found = dict.fromkeys(secrets_among(headers, bodies))
    echoes = Masker([each for each in found if len(each) >= SHORTEST_ECHO][:_MAX_ECHOES])

    def mask(text: str) -> str:
        return echoes.text(masker.text(text))

    creator = {"name": "agent-test", "version": version}
    entries = [_entry(call, mask) for call in calls]
    return {"log": {"version": "1.2", "creator": creator, "entries": entries}}


def _entry(call: HarEntry, mask: Callable[[str], str]) -> dict[str, Any]:
    def part(headers: Headers) -> dict[str, Any]:
        pairs = [{"name": name, "value": masked_header(name, it, mask)} for name, it in headers]
        unknown = {"headersSize": -1, "bodySize": -1}
        return {"httpVersion": "HTTP/1.1", "cookies": [], "headers": pairs, **unknown}

    url = mask(call.url)
    query = [{"name": k, "value": v} for k, v in parse_qsl(urlsplit(url).query, True)]
    request = {"method": call.method, "url": url, "queryString": query, **part(call.headers)}
    if call.sent:
        kind = _header(call.headers, "content-type")
        request["postData"] = {"mimeType": kind, "text": masked_body(call.sent, kind, mask)}
    kind = _header(call.reply_headers, "content-type")
    content = {"size": len((call.reply or "").encode(errors="replace")), "mimeType": kind}
    if call.reply is not None:
        content["text"] = masked_body(call.reply, kind, mask)
    entry = {
        "startedDateTime": call.started_at,
        "time": call.milliseconds,
        "request": request,
        "response": {
            "status": call.status,
            "statusText": call.status_text,
            "content": content,
            "redirectURL": mask(_header(call.reply_headers, "location")),
            **part(call.reply_headers),
        },
        "cache": {},
        "timings": {"send": 0, "wait": call.milliseconds, "receive": 0},
    }
    if call.failure:
        entry["comment"] = "stopped by the write firewall" if call.stopped else call.failure
    return entry


def _header(headers: Headers, wanted: str) -> str:
    return next((value for name, value in headers if name.lower() == wanted), "")
