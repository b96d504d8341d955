"""Generated apps that are large in one way each, with planted bugs."""

import contextlib
import itertools
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECTION = 20  # routes: its index, and the pages that the index links to
# Made-up words, as numbered names would be taken for the records of one route.
WORDS = ["".join(each) for each in itertools.product(*["bdfgklmnprstvz", "aeiou"] * 2, "kx")]


@dataclass
class App:
    pages: dict[str, str] = field(default_factory=dict)
    bugs: list[tuple[str, str]] = field(default_factory=list)  # a kind, and a pattern for its text

    def add(self, path: str, title: str, body: str, nav: str = "") -> None:
        self.pages[path] = (
            f"<!doctype html><html lang=en><meta charset=utf-8><title>{title}</title>"
            f"<link rel=icon href=data:,>{nav}"
            f"<main><h1>{title}</h1><p id=said>Ready</p>{body}</main>"
        )

    def throwing(self, name: str, word: str) -> str:
        self.bugs.append(("js-error", f"{word} is not defined"))
        return f'<button onclick="{word}()">{name}</button>'


def button(name: str) -> str:
    return f"<button onclick=\"said.textContent = 'Showing {name}'\">{name}</button>"


def many_routes(count: int) -> App:
    """Each route has the shared navigation and two controls. Each section has two bugs."""
    app, words = App(), iter(WORDS)
    sections = ["/", *(f"/{next(words)}/" for _ in range(count // SECTION - 1))]
    nav = f"<nav><a href=/>Home</a> <a href={sections[-1]}>Latest</a></nav>"
    for section in sections:
        names = [next(words) for _ in range(SECTION - 1)]
        links = [f"{section}{name}" for name in names] + (sections[1:] if section == "/" else [])
        items = "".join(f"<li><a href={each}>{each.strip('/')}</a>" for each in links)
        own = section.strip("/") or "home"
        app.add(section, own, f"{button(f'Summary of {own}')}<ul>{items}</ul>", nav)
        for index, name in enumerate(names):
            more = f"<details><summary>About {name}</summary>It is one of many.</details>"
            chart = button(f"Chart of {name}")
            if index == 5:
                chart = app.throwing(f"Chart of {name}", f"draw_{name}")
            elif index == 15:
                chart = f"<button onclick=\"fetch('/broken/{name}')\">Chart of {name}</button>"
                app.bugs.append(("http-5xx", f"/broken/{name}"))
            app.add(section + name, name, chart + more, nav)
    return app


def long_table(count: int = 5000) -> App:
    """An odd row far down has a button that throws, and a later one shows NaN."""
    app, rows = App(), []
    for number in range(1, count + 1):
        is_odd = number == count * 7 // 8
        preview = app.throwing("Preview", "preview_disputed") if is_odd else button("Preview")
        amount = "NaN" if number == count - 10 else f"{number * 37 % 900}.50"
        rows.append(
            f"<tr><td><input type=checkbox aria-label='Select order {number}'>"
            f"<td><a href=/orders/{number}>Order {number}</a><td>{WORDS[number].title()}"
            f"<td>{'Disputed' if is_odd else ('Paid', 'Open')[number % 2]}"
            f"<td>${amount}<td>{preview}"
        )
        app.add(f"/orders/{number}", f"Order {number}", "<a href=/>All orders</a>")
    head = "<tr><th>Select<th>Order<th>Customer<th>Status<th>Amount<th>Actions"
    app.add("/", "Orders", f"<table><thead>{head}<tbody>{''.join(rows)}</table>")
    app.bugs.append(("bad-text", "NaN"))
    return app


def tall_page(pixels: int = 20_000) -> App:
    """The bugs are in its last section."""
    app = App()
    parts = [
        f"<h2>{word.title()}</h2>{f'<p>Notes on {word}.</p>' * 8}{button(f'Details of {word}')}"
        for word in WORDS[: pixels // 500 * 7 : 7]
    ]
    parts[-1] += (
        "<p>Last edited by [object Object]</p><img src=/lost.png alt=Map width=90 height=60>"
    )
    parts[-1] += app.throwing("Show sources", "list_sources")
    app.add("/", "Brochure", "".join(f"<section style=height:500px>{p}</section>" for p in parts))
    app.bugs += [("bad-text", "object Object"), ("broken-image", "lost.png")]
    return app


def many_controls(count: int = 2000) -> App:
    """Each has a name of its own. The 100th throws, and the last one's name is leaked text."""
    app = App()
    buttons = [button(f"Show {word}") for word in WORDS[:count]]
    buttons[99] = app.throwing(f"Show {WORDS[99]}", "open_panel")
    buttons[-1] = button("Panel of [object Object]")
    app.add("/", "Panels", f"<div>{' '.join(buttons)}</div>")
    app.bugs.append(("bad-text", "object Object"))
    return app


@contextlib.contextmanager
def serving(app: App) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            body = app.pages.get(self.path, "").encode()
            self.send_response(200 if body else 500 if self.path.startswith("/broken/") else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def handle(self) -> None:
            with contextlib.suppress(ConnectionError):
                super().handle()

        def log_message(self, *_: object) -> None:
            """The run's own output is enough."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
