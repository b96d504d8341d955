"""A page's XHR and fetch calls, and their HAR 1.2 with no secret in it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from agent_test.model.secrets.detection import names_secret
from agent_test.model.secrets.masking import MASK, Masker

Headers = list[tuple[str, str]]

_SECRET_HEADER = re.compile(r"cookie|authorization|[cx]srf|token|secret|signature|session|key$")
_SECRET_FIELD = re.compile(
    r"passw(or)?d|passphrase|authorization|cookie|[cx]srf|card.?number|^(cvc|cvv|pin)$", re.I
)
_SHORTEST_ECHO = 8  # a shorter value may stand elsewhere by chance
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
    found = dict.fromkeys(secret for call in calls for secret in _secrets_in(call))
    echoes = Masker([each for each in found if len(each) >= _SHORTEST_ECHO][:_MAX_ECHOES])

    def mask(text: str) -> str:
        return echoes.text(masker.text(text))

    creator = {"name": "agent-test", "version": version}
    entries = [_entry(call, mask) for call in calls]
    return {"log": {"version": "1.2", "creator": creator, "entries": entries}}


def _entry(call: HarEntry, mask: Callable[[str], str]) -> dict[str, Any]:
    def part(headers: Headers) -> dict[str, Any]:
        pairs = [
            {"name": name, "value": MASK if _SECRET_HEADER.search(name.lower()) else mask(value)}
            for name, value in headers
        ]
        unknown = {"headersSize": -1, "bodySize": -1}
        return {"httpVersion": "HTTP/1.1", "cookies": [], "headers": pairs, **unknown}

    url = mask(call.url)
    query = [{"name": k, "value": v} for k, v in parse_qsl(urlsplit(url).query, True)]
    request = {"method": call.method, "url": url, "queryString": query, **part(call.headers)}
    if call.sent:
        kind = _header(call.headers, "content-type")
        request["postData"] = {"mimeType": kind, "text": _body(call.sent, kind, mask)}
    kind = _header(call.reply_headers, "content-type")
    content = {"size": len((call.reply or "").encode(errors="replace")), "mimeType": kind}
    if call.reply is not None:
        content["text"] = _body(call.reply, kind, mask)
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


def _is_secret(name: str, value: object) -> bool:
    if value is None or isinstance(value, bool):
        return False
    plain = "" if isinstance(value, dict | list) else str(value)
    return bool(_SECRET_FIELD.search(name)) or names_secret(name.removesuffix("s"), plain)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _body(text: str, kind: str, mask: Callable[[str], str]) -> str:
    if kind.startswith("multipart/"):
        return "(a multipart body is left out)"
    if isinstance(data := _parsed(text), dict | list):
        try:
            return json.dumps(_masked(data, mask), ensure_ascii=False)
        except RecursionError:
            return "(it is nested too deeply to be masked)"
    if "x-www-form-urlencoded" in kind:
        pairs = [(k, MASK if _is_secret(k, v) else mask(v)) for k, v in parse_qsl(text, True)]
        return urlencode(pairs, safe="*")
    return mask(re.sub(r"<(?:input|meta)\b[^<>]*>", _without_hidden_value, text))


def _without_hidden_value(tag: re.Match[str]) -> str:
    if not re.search(r"hidden|password|[cx]srf|token", tag[0], re.IGNORECASE):
        return tag[0]
    return re.sub(r"""\b(value|content)=("[^"]*"|'[^']*'|[^\s>]+)""", rf'\1="{MASK}"', tag[0])


def _masked(data: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {mask(k): MASK if _is_secret(k, v) else _masked(v, mask) for k, v in data.items()}
    if isinstance(data, list):
        return [_masked(each, mask) for each in data]
    if isinstance(data, str):
        return mask(data)
    return data if mask(str(data)) == str(data) else MASK


def _secrets_in(call: HarEntry) -> Iterator[str]:
    for name, value in (*call.headers, *call.reply_headers):
        if name.lower() == "cookie":
            yield from (each.partition("=")[2] for each in value.split("; "))
        elif name.lower() == "set-cookie":
            yield value.partition(";")[0].partition("=")[2]
        elif _SECRET_HEADER.search(name.lower()):
            yield value.rpartition(" ")[2]
    for text in (call.sent, call.reply or ""):
        for name, value in re.findall(r'"([\w-]{1,60})"\s*:\s*"([^"\\]{1,4096})"', text):
            if _is_secret(name, value):
                yield value
