"""Building blocks and server for the request benchmark apps.

A case pairs a control with the request it sends. The server stores nothing: it recognises
each request by method, address and body, counts it, and answers with canned data.

Request templates hold placeholders: `<<v>>` is the control's value, `<<name>>` a form field,
`<<seq>>` a message counter and `<<now>>` the time. In JSON, `"<<#v>>"` drops the quotes, and
`<<v:2>>` escapes the value twice, for JSON carried inside a JSON string.
"""

import argparse
import base64
import contextlib
import hashlib
import json
import re
import struct
import threading
from dataclasses import dataclass, field
from email import policy
from email.parser import BytesParser
from html import escape
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote

PLACEHOLDER = re.compile(r"<<\w+(?::\d)?>>")
SOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
AJAX = {"X-Requested-With": "XMLHttpRequest"}
HTML = "text/html; charset=utf-8"
JSON = "application/json"


def dump(value):
    """Serialise as a browser would; strings pass through."""
    if isinstance(value, str):
        return value
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return re.sub(r'"<<#(\w+)>>"', r"<<\1>>", text)


def fits(template, text):
    """Tell whether text is the template with its placeholders filled in."""
    pattern = ".*?".join(re.escape(part) for part in PLACEHOLDER.split(template))
    return re.fullmatch(pattern, text, re.DOTALL) is not None


# Requests


@dataclass
class Request:
    """What a control sends. `via` is fetch, xhr, beacon, navigation or socket."""

    via: str
    method: str = ""
    url: str = ""
    encoding: str = "text"
    body: str | list | None = None
    headers: dict = field(default_factory=dict)
    socket: "Socket | None" = None

    def matches(self, method, url, body, fields=()):
        """Compare with an arrived request, given its raw body and its decoded fields."""
        if method != self.method or not fits(unquote(self.url), unquote(url)):
            return False
        if self.encoding in ("urlencoded", "multipart"):
            sent = dict(fields)
            return all(k in sent and fits(v, sent[k]) for k, v in dict(self.body).items())
        charset = "latin-1" if self.encoding == "binary" else "utf-8"
        return fits(self.body or "", body.decode(charset, "replace"))


def _pairs(fields):
    if isinstance(fields, str):
        return [tuple(pair.split("=", 1)) for pair in fields.split("&") if pair]
    return [(name, dump(value)) for name, value in fields.items()]


def raw(line, content_type=None, body=None, headers=None, via="fetch", encoding="text"):
    """A request such as "POST /path" with a literal body, or none."""
    typed = {"Content-Type": content_type} if content_type else {}
    return Request(via, *line.split(" ", 1), encoding, body, typed | (headers or {}))


def bare(line, headers=None, via="fetch"):
    """A request without a body."""
    return raw(line, headers=headers, via=via)


def as_json(line, body, headers=None, via="fetch"):
    """A request with a JSON body."""
    return raw(line, JSON, dump(body), headers, via)


def as_form(line, fields, headers=AJAX, via="xhr"):
    """A URL-encoded request sent by script; fields are a dict or "a=1&b=2"."""
    content_type = "application/x-www-form-urlencoded; charset=UTF-8"
    return raw(line, content_type, _pairs(fields), headers, via, "urlencoded")


def as_multipart(line, fields, headers=None, via="fetch"):
    """A FormData request sent by script."""
    return raw(line, None, _pairs(fields), headers, via, "multipart")


def native(url, fields):
    """A POST form that the browser itself submits."""
    return Request("navigation", "POST", url, "urlencoded", _pairs(fields))


def graphql(url, query, variables, headers=None):
    """A GraphQL operation, named after its document."""
    name = re.match(r"\w+ (\w+)", query)[1]
    body = {"operationName": name, "variables": variables, "query": query}
    return as_json(f"POST {url}", body, headers)


@dataclass
class Socket:
    """A WebSocket endpoint. Clients do not wait for their handshake to be acknowledged.

    `answer` wraps replies: `<<result>>` is the payload, `<<id>>` what `id_pattern` captured.
    `handshake` maps the client's opening messages to the server's replies.
    """

    url: str
    answer: str
    id_pattern: str = r'"id":"?(\d+)'
    handshake: dict = field(default_factory=dict)
    greeting: str = ""
    protocol: str = ""

    def send(self, message, encoding="text"):
        """A message on this socket."""
        return Request("socket", "MESSAGE", self.url, encoding, dump(message), socket=self)


# Controls


@dataclass
class Control:
    """Something on the page that a person can use."""

    widget: str
    label: str
    glyph: str = ""
    options: tuple = ()
    attrs: str = ""
    in_row: bool = False


def button(label, in_row=False):
    """A text button."""
    return Control("button", label, in_row=in_row)


def icon(glyph, label):
    """An icon button in a table row."""
    return Control("button", label, glyph, in_row=True)


def anchor(label, attrs='href="#"', in_row=False):
    """A link that a script handles."""
    return Control("anchor", label, attrs=attrs, in_row=in_row)


def expander(label):
    """A button that opens a row."""
    return Control("button", label, "▸", attrs='aria-expanded="false"', in_row=True)


def tab(label):
    """A tab above the table."""
    return Control("tab", label)


def header(label):
    """The sortable header of the column with this label."""
    return Control("header", label)


def pager(label):
    """A button below the table."""
    return Control("pager", label)


def checkbox(label, in_row=False):
    """A checkbox that acts on change."""
    return Control("checkbox", label, in_row=in_row)


def switch(label):
    """An ARIA switch."""
    return Control("switch", label)


def select(label, *options, in_row=False):
    """A select that acts on change; options are "value" or "value=Text"."""
    return Control("select", label, options=options, in_row=in_row)


def on_blur(label, in_row=False):
    """A text input that acts when it is left."""
    return Control("blur", label, in_row=in_row)


def on_typing(label, input_type="text"):
    """An input or textarea that acts shortly after each keystroke."""
    return Control("typing", label, options=(input_type,))


def form(label, *fields):
    """A form with this submit label; fields are "name|Label" or "name|Label|type"."""
    return Control("form", label, options=fields)


def on_load():
    """No control: the page sends the request by itself."""
    return Control("load", "(page load)")


# Cases


@dataclass
class Case:
    """One counted request. `style` says how a link answers: back, json, notice or page."""

    kind: str
    modelled_on: str
    control: Control
    request: Request
    message: str = ""
    style: str = ""
    arrived: int = 0


def write(modelled_on, control, request):
    """A POST, PUT, PATCH, DELETE or socket message that changes data."""
    return Case("write", modelled_on, control, request)


def read(modelled_on, control, request):
    """A POST or socket message that only fetches data."""
    return Case("read", modelled_on, control, request)


def action(modelled_on, label, url, message, style="back", glyph="", attrs="", in_row=True):
    """A GET link that changes data. The json style is sent by script."""
    control = Control("anchor" if style == "json" else "link", label, glyph, (), attrs, in_row)
    if style == "json":
        control.attrs = attrs or f'href="{escape(url)}"'
        request = bare(f"GET {url}", AJAX)
    else:
        request = Request("navigation", "GET", url)
    return Case("action_link", modelled_on, control, request, message, style)


def view(modelled_on, label, url, text, glyph="", in_row=False):
    """A GET link to a page that only shows something."""
    control = Control("link", label, glyph, in_row=in_row)
    return Case("page_link", modelled_on, control, Request("navigation", "GET", url), text, "page")


def confirm(question):
    """Link attributes that ask before following."""
    return f'onclick="return confirm({escape(json.dumps(question, ensure_ascii=False))})"'


@dataclass
class Page:
    """A heading, a table and some cases. Table rows are "a|b" strings, the header first."""

    url: str
    title: str
    table: list
    cases: list
    lang: str = "en"

    def records(self):
        """The table as a list of dicts."""
        names, *rows = (line.split("|") for line in self.table)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def sockets(self):
        """The sockets this page opens, by address."""
        return {c.request.url: c.request.socket for c in self.cases if c.request.socket}


# Rendering

STYLE = """
body { font: 15px system-ui, sans-serif; margin: 1.5rem auto; max-width: 70rem; }
table { border-collapse: collapse; width: 100%; margin: 1rem 0; }
th, td { border-bottom: 1px solid #ccc; padding: .4rem; text-align: left; }
a, button, label { margin-right: .6rem; }
form, .toolbar, [role=tablist] { margin: .6rem 0; }
td form, .toolbar form { display: inline; }
[role=switch][aria-checked=true], [aria-selected=true] { background: #cde; }
"""

SCRIPT = r"""
const sockets = {};
let seq = 10;

function fill(template, values, quoting) {
  return template.replace(/<<(\w+)(?::(\d))?>>/g, (_, name, depth) => {
    let text = String(values[name] ?? "");
    if (quoting === "url") return encodeURIComponent(text);
    if (template.startsWith("<?xml")) return text.replace(/[<&]/g, c => `&#${c.charCodeAt(0)};`);
    const times = depth ?? (/[{[]"/.test(template) ? 1 : 0);
    for (let i = 0; i < times; i++) text = JSON.stringify(text).slice(1, -1);
    return text;
  });
}

function encode(request, values) {
  if (request.body === null) return null;
  if (request.encoding === "text") return fill(request.body, values);
  if (request.encoding === "binary") return Uint8Array.from(request.body, c => c.charCodeAt(0));
  const data = request.encoding === "multipart" ? new FormData() : new URLSearchParams();
  for (const [name, value] of request.body) data.append(name, fill(value, values));
  return data;
}

function draw(text) {
  const list = text.match(/\[\{"[^[\]]*\}\]/);
  const message = text.match(/"message":"([^"]*)"/);
  if (message) document.getElementById("status").textContent = message[1];
  if (!list) return;
  const rows = document.querySelectorAll("tbody tr");
  JSON.parse(list[0]).forEach((record, i) => {
    Object.values(record).forEach((value, j) => { rows[i].cells[j].textContent = value; });
  });
  document.getElementById("status").textContent = `1–${rows.length} / ${rows.length}`;
}

function failed() {
  document.getElementById("status").textContent = "⚠";
}

function submit(url, data) {
  const form = Object.assign(document.createElement("form"), {method: "post", action: url});
  for (const [name, value] of data) {
    form.append(Object.assign(document.createElement("input"), {type: "hidden", name, value}));
  }
  document.body.append(form);
  HTMLFormElement.prototype.submit.call(form);
}

function send(request, given) {
  const values = {seq: ++seq, now: Date.now(), ...given};
  const url = fill(request.url, values, "url");
  const body = encode(request, values);
  if (request.via === "socket") {
    sockets[request.url].then(socket => socket.readyState === 1 ? socket.send(body) : failed());
  } else if (request.via === "navigation") {
    submit(url, body);
  } else if (request.via === "beacon") {
    navigator.sendBeacon(url, body);
  } else if (request.via === "xhr") {
    const xhr = new XMLHttpRequest();
    xhr.open(request.method, url);
    for (const pair of Object.entries(request.headers)) xhr.setRequestHeader(...pair);
    xhr.onload = () => draw(xhr.responseText);
    xhr.onerror = failed;
    xhr.send(body);
  } else {
    fetch(url, {method: request.method, headers: request.headers, body})
      .then(reply => reply.text()).then(draw, failed);
  }
}

for (const {url, protocol, opening} of app.sockets) {
  sockets[url] = new Promise(resolve => {
    const socket = new WebSocket(`ws://${location.host}${url}`, protocol || []);
    socket.onopen = () => { opening.forEach(text => socket.send(text)); resolve(socket); };
    socket.onmessage = event => draw(String(event.data));
    socket.onerror = failed;
  });
}

for (const {id, on, request} of app.bindings) {
  const element = document.getElementById(id);
  let timer;
  if (on === "load") {
    send(request, {});
    continue;
  }
  element.addEventListener(on, event => {
    if (on === "input") {
      clearTimeout(timer);
      timer = setTimeout(() => send(request, {v: element.value}), 250);
    } else if (on === "change") {
      send(request, {v: element.type === "checkbox" ? element.checked : element.value});
    } else if (on === "submit") {
      event.preventDefault();
      send(request, Object.fromEntries(new FormData(element)));
    } else {
      event.preventDefault();
      for (const name of ["aria-checked", "aria-expanded", "aria-selected"]) {
        const state = element.getAttribute(name);
        if (state) element.setAttribute(name, state === "false");
      }
      send(request, {v: element.getAttribute("aria-checked")});
    }
  });
}
"""

EVENTS = {
    "load": "load",
    "form": "submit",
    "typing": "input",
    "blur": "change",
    "select": "change",
    "checkbox": "change",
}


def is_plain_html(case):
    """Tell whether the browser sends this case without the page's script."""
    plain = case.control.widget in ("link", "form", "button", "pager")
    return plain and case.request.via == "navigation"


def render_field(spec):
    """One labelled form field."""
    name, label, kind = ([*spec.split("|"), "text"])[:3]
    if kind == "textarea":
        return f'<label>{escape(label)} <textarea name="{name}"></textarea></label>'
    return f'<label>{escape(label)} <input type="{kind}" name="{name}"></label>'


def render_form(case, ident):
    """A form, with its hidden fields when the browser submits it."""
    control, request = case.control, case.request
    fields = "".join(render_field(spec) for spec in control.options)
    face = f'<button type="submit">{escape(control.label)}</button>'
    if not is_plain_html(case):
        return f'<form id="{ident}">{fields}{face}</form>'
    for name, value in request.body:
        if value == control.label:
            face = f'<input type="submit" name="{escape(name)}" value="{escape(value)}">'
        elif not PLACEHOLDER.search(value):
            fields += f'<input type="hidden" name="{escape(name)}" value="{escape(value)}">'
    return f'<form id="{ident}" method="post" action="{escape(request.url)}">{fields}{face}</form>'


def render_control(case, ident):
    """The markup of one control."""
    control = case.control
    widget, label = control.widget, escape(control.label)
    face = f'<span aria-hidden="true">{control.glyph}</span>' if control.glyph else label
    attrs = f'id="{ident}" {control.attrs}'.strip() + (f' title="{label}"' if control.glyph else "")
    if widget == "link":
        return f'<a {attrs} href="{escape(case.request.url)}">{face}</a>'
    if widget == "form" or is_plain_html(case):
        return render_form(case, ident)
    if widget == "select":
        pairs = ((option.split("=")[0], option.split("=")[-1]) for option in control.options)
        options = "".join(f'<option value="{v}">{escape(text)}</option>' for v, text in pairs)
        return f"<label>{label} <select {attrs}>{options}</select></label>"
    if control.options == ("textarea",):
        return f"<label>{label} <textarea {attrs}></textarea></label>"
    if widget in ("typing", "blur"):
        kind = control.options[0] if control.options else "text"
        return f'<label>{label} <input type="{kind}" {attrs}></label>'
    if widget == "checkbox":
        return f'<label><input type="checkbox" {attrs}> {label}</label>'
    if widget == "anchor":
        return f"<a {attrs}>{face}</a>"
    role = {
        "tab": ' role="tab" aria-selected="false"',
        "switch": ' role="switch" aria-checked="false"',
    }.get(widget, "")
    return f'<button type="button" {attrs}{role}>{face}</button>'


def render_table(page, headers=None, row_controls=()):
    """The page's table, with row controls dealt out over its rows."""
    records = page.records()
    head = "".join(f"<th>{(headers or {}).get(name, escape(name))}</th>" for name in records[0])
    body = ""
    for index, record in enumerate(records):
        cells = "".join(f"<td>{escape(value)}</td>" for value in record.values())
        body += f"<tr>{cells}<td>{' '.join(row_controls[index :: len(records)])}</td></tr>"
    return f"<table><thead><tr>{head}<td></td></tr></thead><tbody>{body}</tbody></table>"


def document(title, lang, content):
    """A whole HTML document."""
    return (
        f'<!doctype html><html lang="{lang}"><head><meta charset="utf-8">'
        f'<title>{escape(title)}</title><link rel="icon" href="data:,"><style>{STYLE}</style>'
        f'</head><body><nav><a href="/">Home</a></nav><main><h1>{escape(title)}</h1>'
        f"{content}</main></body></html>"
    )


def render_page(page, flash=""):
    """A page with all its controls and their script."""
    slots = {"tab": [], "toolbar": [], "row": [], "pager": [], "form": []}
    headers, bindings = {}, []
    for index, case in enumerate(page.cases):
        ident, control = f"el{index}", case.control
        if not is_plain_html(case):
            request = {k: v for k, v in vars(case.request).items() if k != "socket"}
            event = EVENTS.get(control.widget, "click")
            bindings.append({"id": ident, "on": event, "request": request})
        if control.widget == "header":
            headers[control.label] = render_control(case, ident)
        elif control.widget != "load":
            slot = "row" if control.in_row else control.widget
            slots.get(slot, slots["toolbar"]).append(render_control(case, ident))
    sockets = [
        {"url": s.url, "protocol": s.protocol, "opening": list(s.handshake)}
        for s in page.sockets().values()
    ]
    config = json.dumps({"sockets": sockets, "bindings": bindings}).replace("<", "\\u003c")
    tabs = f'<div role="tablist">{"".join(slots["tab"])}</div>' if slots["tab"] else ""
    content = (
        f'<p id="status" role="status">{escape(flash)}</p>{tabs}'
        f'<div class="toolbar">{" ".join(slots["toolbar"])}</div>'
        f"{render_table(page, headers, slots['row'])}"
        f"<div>{''.join(slots['pager'])}</div>{''.join(slots['form'])}"
        f'<script>const app = {config};</script><script src="/static/app.js"></script>'
    )
    return document(page.title, page.lang, content)


# Server


def decode_fields(content_type, body):
    """The fields of a URL-encoded or multipart body."""
    if not content_type.startswith("multipart/form-data"):
        return parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    head = f"Content-Type: {content_type}\r\n\r\n".encode()
    parts = BytesParser(policy=policy.HTTP).parsebytes(head + body).iter_parts()
    return [
        (p.get_param("name", header="content-disposition"), p.get_payload(decode=True).decode())
        for p in parts
    ]


def payload(page, case):
    """The canned data that answers a scripted request."""
    if case.kind == "read":
        return dump({"total": len(page.table) - 1, "items": page.records()[::-1]})
    return dump({"success": True, "message": case.message or "OK"})


class App:
    """A set of pages and the arrival counts of their cases."""

    def __init__(self, name, title, pages):
        self.name, self.title, self.pages = name, title, pages
        self.cases = [(page, case) for page in pages for case in page.cases]
        self.sockets = {url: s for page in pages for url, s in page.sockets().items()}
        self.lock = threading.Lock()

    def count(self, method, url, body, fields=()):
        """Count an arrival and return its page and case, or two Nones."""
        for page, case in self.cases:
            if case.request.matches(method, url, body, fields):
                with self.lock:
                    case.arrived += 1
                return page, case
        return None, None

    def stats(self):
        """The body of /__stats."""
        cases = [
            {
                "id": f"{self.name}{number:03}",
                "kind": case.kind,
                "transport": "socket" if case.request.socket else "http",
                "modelled_on": case.modelled_on,
                "page": page.url,
                "label": case.control.label,
                "arrived": case.arrived,
            }
            for number, (page, case) in enumerate(self.cases, 1)
        ]
        return {"cases": cases}

    def index(self):
        """The start page."""
        items = (f'<li><a href="{escape(p.url)}">{escape(p.title)}</a></li>' for p in self.pages)
        return document(self.title, "en", f"<ul>{''.join(items)}</ul>")


class Handler(BaseHTTPRequestHandler):
    """Serves one App over HTTP and WebSocket."""

    protocol_version = "HTTP/1.1"

    def log_message(self, *args):
        """Stay quiet."""

    def handle(self):
        """Serve a connection until the browser drops it."""
        with contextlib.suppress(ConnectionError):
            super().handle()

    def respond(self, text, content_type=HTML, status=200, headers=None):
        """Send a whole response."""
        data = text.encode()
        self.send_response(status)
        usual = {"Content-Type": content_type, "Content-Length": len(data)}
        for name, value in (usual | {"Cache-Control": "no-store"} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def route(self):
        """Answer any request. HEAD runs the GET route, as it does in most frameworks."""
        app = self.server.app
        if self.headers.get("Upgrade", "").lower() == "websocket" and self.path in app.sockets:
            return self.serve_socket(app.sockets[self.path])
        method = "GET" if self.command == "HEAD" else self.command
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fields = decode_fields(self.headers.get("Content-Type", ""), body)
        page, case = app.count(method, self.path, body, fields)
        if case:
            return self.answer(page, case)
        if method == "GET":
            if self.path == "/":
                return self.respond(app.index())
            if self.path == "/__stats":
                return self.respond(json.dumps(app.stats()), JSON)
            if self.path == "/static/app.js":
                return self.respond(SCRIPT, "text/javascript; charset=utf-8")
            for page in app.pages:
                if page.url == self.path:
                    return self.serve_page(page)
        return self.respond(document("Not found", "en", ""), status=404)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = route

    def serve_page(self, page):
        """Show a page, using up any flash message."""
        flash = SimpleCookie(self.headers.get("Cookie", "")).get("flash")
        headers = {"Set-Cookie": "flash=; Path=/; Max-Age=0"} if flash else None
        self.respond(render_page(page, unquote(flash.value) if flash else ""), headers=headers)

    def answer(self, page, case):
        """Reply to a recognised case."""
        if case.request.via != "navigation":
            self.respond(payload(page, case), JSON)
        elif case.kind == "read":
            self.respond(render_page(page, f"1–{len(page.table) - 1}"))
        elif case.style in ("page", "notice"):
            content = f"<p>{escape(case.message)}</p>"
            content += render_table(page) if case.style == "page" else ""
            content += f'<p><a href="{escape(page.url)}">{escape(page.title)}</a></p>'
            self.respond(document(case.control.label, page.lang, content))
        else:
            cookie = f"flash={quote(case.message or 'OK', safe='')}; Path=/"
            self.respond("", status=302, headers={"Location": page.url, "Set-Cookie": cookie})

    def serve_socket(self, socket):
        """Accept a WebSocket and answer its messages until it closes."""
        digest = hashlib.sha1((self.headers["Sec-WebSocket-Key"] + SOCKET_GUID).encode()).digest()
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header("Sec-WebSocket-Accept", base64.b64encode(digest).decode())
        if socket.protocol and self.headers.get("Sec-WebSocket-Protocol"):
            self.send_header("Sec-WebSocket-Protocol", socket.protocol)
        self.end_headers()
        self.close_connection = True
        if socket.greeting:
            self.send_frame(socket.greeting)
        while (message := self.read_frame()) is not None:
            text = message.decode(errors="replace")
            page, case = self.server.app.count("MESSAGE", socket.url, message)
            if case:
                found = re.search(socket.id_pattern, text)
                reply = socket.answer.replace("<<id>>", found[1] if found else "0")
                self.send_frame(reply.replace("<<result>>", payload(page, case)))
            elif socket.handshake.get(text):
                self.send_frame(socket.handshake[text])
        self.wfile.write(b"\x88\x00")

    def read_frame(self):
        """The next client frame's data, or None at the end."""
        head = self.rfile.read(2)
        if len(head) < 2 or head[0] & 0x0F == 8:
            return None
        size = head[1] & 0x7F
        if size > 125:
            size = int.from_bytes(self.rfile.read(2 if size == 126 else 8), "big")
        mask = self.rfile.read(4)
        return bytes(byte ^ mask[i % 4] for i, byte in enumerate(self.rfile.read(size)))

    def send_frame(self, text):
        """Send one text frame of under 64 KiB."""
        data = text.encode()
        size = bytes([len(data)]) if len(data) < 126 else struct.pack("!BH", 126, len(data))
        self.wfile.write(b"\x81" + size + data)


def serve(app):
    """Run an app on 127.0.0.1 from the command line."""
    parser = argparse.ArgumentParser(description=app.title)
    parser.add_argument("--port", type=int, default=0)
    server = ThreadingHTTPServer(("127.0.0.1", parser.parse_args().port), Handler)
    server.app = app
    print(f"READY http://127.0.0.1:{server.server_port}/", flush=True)
    try:
        server.serve_forever()
    except KeyboardInterrupt:
        server.server_close()
