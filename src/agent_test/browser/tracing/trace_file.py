"""Rewrites Playwright's trace files with one action for each step, and with no secret.

Only what is known to be masked is copied, so a part that a later Playwright adds is left out.
"""

import hashlib
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import parse_qsl, urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

from agent_test.model.secrets.bodies import (
    HOLDS_A_HIDDEN_VALUE,
    SHORTEST_ECHO,
    is_secret,
    masked_body,
    masked_data,
    masked_header,
    secrets_among,
)
from agent_test.model.secrets.detection import secrets_in_header
from agent_test.model.secrets.masking import MASK, Masker

Event = dict[str, Any]

_MAX_BODY_MEGABYTES = 5
_LEFT_OUT = "(left out, as it cannot be masked)"
_DRAWN = re.compile(r"image/(?!svg)|font|woff")
_EMBEDDED = re.compile(r"(data:(?:image/(?!svg)|font/|application/[\w-]*font)[^\s\"')]*)")
_VALUES = ("value", "content", "__playwright_value_")
_SCREEN = ("viewport", "deviceScaleFactor", "isMobile", "userAgent")


def masked_trace(parts: Sequence[Path], title: str, masker: Masker, known: Iterable[str]) -> bytes:
    """Joins the traces of several contexts. A secret that any part shows is masked in all."""
    traces = [_Trace(path) for path in parts]
    found = {secret for trace in traces for secret in trace.secrets()}
    echoes = Masker([*known, *(each for each in found if len(each) >= SHORTEST_ECHO)])
    result = io.BytesIO()
    with ZipFile(result, "w", ZIP_DEFLATED) as archive:
        writer = _Writer(archive, (masker, echoes))
        for number, trace in enumerate(traces):
            writer.write(f"{number}-trace", trace, title)
    return result.getvalue()


class _Trace:
    """The files of one context, as Playwright wrote them."""

    def __init__(self, path: Path) -> None:
        with ZipFile(path) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        self.events = _lines(self.files["trace.trace"])
        self.requests = [each["snapshot"] for each in _lines(self.files["trace.network"])]

    def text_of(self, content: Event) -> str | None:
        data = self.files.get(content.get("_file", ""), b"")
        try:
            is_text = len(data) <= _MAX_BODY_MEGABYTES * 1_000_000 and b"\0" not in data
            return data.decode() if is_text else None
        except UnicodeDecodeError:
            return None

    def secrets(self) -> Iterator[str]:
        for entry in self.requests:
            request, reply = entry["request"], entry["response"]
            sent = request.get("postData") or {}
            headers = [(it["name"], it["value"]) for it in (*request["headers"], *reply["headers"])]
            bodies = [self.text_of(each) or "" for each in (sent, reply["content"])]
            yield from secrets_among(headers, bodies)
            for header in request["headers"]:
                found = secrets_in_header(header["name"].lower(), header["value"])
                yield from (each.value for each in found)
            fields = (*request["queryString"], *sent.get("params", ()))
            yield from (it["value"] for it in fields if is_secret(it["name"], it["value"]))
        for event in self.events:
            if event["type"] == "frame-snapshot":
                yield from _secrets_in_page(event["snapshot"]["html"])


class _Writer:
    """Writes masked copies into a zip."""

    def __init__(self, archive: ZipFile, maskers: Sequence[Masker]) -> None:
        self._archive = archive
        self._maskers = maskers
        self._text = cache(lambda text: self._masked(text, is_prose=True))
        self._address = cache(lambda text: self._masked(text, is_prose=False))

    def write(self, name: str, trace: _Trace, title: str) -> None:
        events = (self._event(each, trace, title) for each in _by_step(trace.events))
        requests = (
            {"type": "resource-snapshot", "snapshot": self._request(each, trace)}
            for each in trace.requests
        )
        for suffix, entries in (("trace", events), ("network", requests)):
            lines = "".join(json.dumps(each) + "\n" for each in entries if each)
            self._archive.writestr(f"{name}.{suffix}", lines)

    def _masked(self, text: str, *, is_prose: bool) -> str:
        pieces = _EMBEDDED.split(text)
        for masker in self._maskers:
            pieces[::2] = map(masker.text if is_prose else masker.address, pieces[::2])
        return "".join(pieces)

    def _event(self, event: Event, trace: _Trace, title: str) -> Event | None:
        match event["type"]:
            case "context-options":
                options = {key: it for key, it in event["options"].items() if key in _SCREEN}
                return event | {"options": options, "title": self._text(title)}
            case "before":
                return event | {"title": self._text(event["title"])}
            case "input" | "after":
                return event
            case "console":
                place = masked_data(event["location"], self._address)
                return event | {"text": self._text(event["text"]), "args": [], "location": place}
            case "event":
                return event | {"params": masked_data(event["params"], self._text)}
            case "frame-snapshot":
                return event | {"snapshot": self._page(event["snapshot"], trace)}
        return None

    def _page(self, page: Event, trace: _Trace) -> Event:
        sheets = [each | {"url": self._address(each["url"])} for each in page["resourceOverrides"]]
        for sheet in sheets:
            if file := sheet.get("file"):
                sheet["file"] = self._file({"_file": file, "mimeType": "text/css"}, trace)
        return page | {
            "frameUrl": self._address(page["frameUrl"]),
            "html": self._node(page["html"]),
            "resourceOverrides": sheets,
        }

    def _node(self, node: Any) -> Any:
        if isinstance(node, str):
            return self._text(node)
        if not _is_element(node):
            return list(map(self._node, node)) if isinstance(node, list) else node
        tag, attributes, *children = node
        hides = tag in ("INPUT", "META") and HOLDS_A_HIDDEN_VALUE.search(_label_of(attributes))

        def masked(name: str, value: str) -> str:
            if name in _VALUES:
                return MASK if hides and value else self._text(value)
            return MASK if is_secret(name, value) else self._address(value)

        kept = {name: masked(name, value) for name, value in attributes.items()}
        return [tag, kept, *map(self._node, children)]

    def _request(self, entry: Event, trace: _Trace) -> Event:
        request, reply = (self._message(entry[side]) for side in ("request", "response"))
        request["url"] = url = self._address(request["url"])
        query = parse_qsl(urlsplit(url).query, True)
        request["queryString"] = [{"name": name, "value": value} for name, value in query]
        if sent := request.get("postData"):
            request["postData"] = {"text": "", "params": [], **self._content(sent, trace)}
        reply["redirectURL"] = self._address(reply["redirectURL"])
        reply["content"] = self._content(reply["content"], trace)
        return entry | {"request": request, "response": reply}

    def _message(self, message: Event) -> Event:
        headers = [
            {"name": it["name"], "value": masked_header(it["name"], it["value"], self._address)}
            for it in message["headers"]
        ]
        return message | {"headers": headers, "cookies": []}

    def _content(self, content: Event, trace: _Trace) -> Event:
        kept: Event = {key: content[key] for key in ("mimeType", "size") if key in content}
        if content.get("_file") in trace.files:
            kept["_file"] = self._file(content, trace)
        return kept

    def _file(self, content: Event, trace: _Trace) -> str:
        """Stores a body under a new name, since the old one is a digest of its secrets."""
        kind, text = content.get("mimeType", ""), trace.text_of(content)
        data = trace.files.get(content["_file"], b"")
        if text is None:
            data = data if _DRAWN.search(kind) else _LEFT_OUT.encode()
        else:
            mask = self._address if "css" in kind else self._text
            data = masked_body(text, kind, mask).encode(errors="replace")
        suffix = PurePosixPath(content["_file"]).suffix
        name = f"resources/{hashlib.sha256(data).hexdigest()[:40]}{suffix}"
        if name not in self._archive.NameToInfo:
            self._archive.writestr(name, data)
        return name


def _by_step(events: list[Event]) -> Iterator[Event]:
    """Leaves out the calls within each step, and gives the step their first and last pictures.

    Those calls are our scans of the page, and their results hold all that it stores.
    """
    calls = [each for each in events if each["type"] == "before"]
    steps = {each["callId"] for each in calls if each["method"] == "tracingGroup"}
    step_of = {each["callId"]: each.get("parentId") for each in calls}
    taken: defaultdict[str | None, list[tuple[str, str]]] = defaultdict(list)
    for page in (each["snapshot"] for each in events if each["type"] == "frame-snapshot"):
        taken[step_of.get(page["callId"])].append((page["callId"], page["phase"]))
    roles: dict[tuple[str, str], Event] = {}
    for step in steps & taken.keys():
        acts = [each for each in taken[step] if each[1] == "action"]
        chosen = {"before": taken[step][:1], "action": acts[-1:], "after": taken[step][-1:]}
        roles |= {it: {"callId": step, "phase": to} for to, some in chosen.items() for it in some}
    for event in events:
        if event["type"] == "frame-snapshot":  # all stay, as each builds on those before it
            page = event["snapshot"]
            yield event | {"snapshot": page | roles.get((page["callId"], page["phase"]), {})}
        elif event["type"] == "input" and (role := roles.get((event["callId"], "action"))):
            yield event | {"callId": role["callId"]}
        elif event["type"] == "before" and event["callId"] in steps:
            yield event | {"stack": []}
        elif "callId" not in event or event["callId"] in steps:
            yield event


def _lines(data: bytes) -> list[Event]:
    return [json.loads(line) for line in data.split(b"\n") if line]


def _is_element(node: Any) -> bool:
    """Whether it is a tag with attributes, and not a text or a pointer to an earlier snapshot."""
    return isinstance(node, list) and len(node) > 1 and isinstance(node[1], dict)


def _label_of(attributes: Event) -> str:
    return " ".join(attributes.get(key, "") for key in ("type", "name", "id", "autocomplete"))


def _secrets_in_page(node: Any) -> Iterator[str]:
    if _is_element(node):
        _, attributes, *children = node
        for value in filter(None, map(attributes.get, _VALUES)):
            if attributes.get("type") == "password" or is_secret(attributes.get("name", ""), value):
                yield value
        yield from (value for name, value in attributes.items() if is_secret(name, value))
        for child in children:
            yield from _secrets_in_page(child)
