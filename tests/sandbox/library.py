"""A lending library of three pages, whose list is its start page: `python library.py PORT`.

It opens DATABASE_URL anew for each request. FAULTS names its bugs, and PASSWORD adds a sign-in.
"""

import contextlib
import html
import os
import re
import secrets
import sqlite3
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

FAULTS = set(os.environ.get("FAULTS", "").split())
URL = os.environ["DATABASE_URL"]
if "ignores" in FAULTS:
    URL = Path(".env").read_text().partition("=")[2].strip()
PASSWORD = os.environ.get("PASSWORD")
SIGN_IN = """<form method=post action=/login><label>User name <input name=user></label>
<label>Password <input name=password type=password></label><button>Sign in</button></form>"""
LOAN = """<label>Lent from <input type=date name=begins></label>
<label>Lent until <input type=date name=ends></label>"""

# With MODERN, buttons are icons in the header, rows open by a click, and the list is cut short.
MODERN = bool(os.environ.get("MODERN"))
ICON = '<button onclick="{}"><i class="fa fa-{}" style="padding:8px"></i></button>'.format
SEARCH = ICON("box.hidden=false", "search") + (
    "<form id=box hidden action=/><input type=search name=q aria-label=Search></form>"
)
SAVE = ICON("book.submit()", "check") * MODERN
SHELF = """<div role=combobox tabindex=0 aria-label=Shelf style=padding:8px
 onclick="shelves.hidden=false"></div><input type=hidden name=shelf id=shelf>
<ul id=shelves role=listbox hidden><li role=option
 onclick="shelf.value='Front'; shelves.hidden=true">Front</ul>"""


def connect(url=URL):
    parts = urlsplit(url)
    if parts.scheme == "sqlite":
        return sqlite3.connect(parts.path[1:], isolation_level=None, timeout=30)
    if parts.scheme == "postgres":
        import psycopg

        return psycopg.connect(url, autocommit=True)
    import pymysql

    account = {"user": parts.username, "password": unquote(parts.password or "")}
    where = {"host": parts.hostname, "port": parts.port, "database": parts.path[1:] or None}
    return pymysql.connect(**where, **account, autocommit=True)


def query(sql, *values):
    with contextlib.closing(connect()) as connection:
        cursor = connection.cursor()
        cursor.execute(sql if URL.startswith("sqlite") else sql.replace("?", "%s"), values)
        return cursor.fetchall() if cursor.description else []


def page(title, body, icons=""):
    return (
        f"<!doctype html><html lang=en><meta charset=utf-8><title>{title}</title>"
        f"<link rel=icon href=data:,><nav><a href=/>Books</a></nav>"
        f"{icons and f'<header>{icons}</header>'}<main><h1>{title}</h1>{body}"
    )


def form(action, title="", more=""):
    field = f'<label>Title <input name=title value="{html.escape(title)}"></label>'
    button = "" if MODERN else "<button>Save</button>"
    return f"<form id=book method=post action={action}>{field}{more}{button}</form>"


def the_list(wanted=""):
    shown = str if "markup" in FAULTS else html.escape
    books = query("SELECT id, title, state FROM books ORDER BY id")
    if "distinct" in FAULTS:
        books = {book[1]: book for book in books}.values()
    rows = "".join(
        f"<tr><td><a href=/books/{id}>{shown(title)}</a><td>{state}" for id, title, state in books
    )
    if MODERN:
        rows = "".join(
            f"<tr style=cursor:pointer onclick=\"location='/books/{id}'\">"
            f"<td>{shown(title)}<td>{state}"
            for id, title, state in [each for each in books if wanted in each[1]][:3]
        )
    table = f"<table><thead><tr><th>Book<th>State</thead><tbody>{rows}</table>"
    return page("Books", f"<a href=/books/new>New book</a>{table}", SEARCH * MODERN)


def the_book(id):
    if "counts" in FAULTS:
        query("UPDATE books SET views = views + 1 WHERE id = ?", id)
    for title, state in query("SELECT title, state FROM books WHERE id = ?", id):
        actions = f"""<p>{state}<form method=post action=/books/{id}/checkout>
        <button>Check out</button></form>
        <form method=post action=/books/{id}/delete><button>Delete</button></form>"""
        if "moves" in FAULTS:
            actions += f"""<form method=post action=/books/{id}/move><label>Shelf <select name=to>
            <option>Front<option>Cellar</select></label><button>Submit</button></form>"""
        return page(html.escape(title), form(f"/books/{id}", title) + actions, SAVE)
    return None


def refusal(data):
    if not data.get("title") or (len(data["title"]) > 60 and "long" not in FAULTS):
        return "The title must have 1 to 60 letters."
    if data.get("begins", "") > (data.get("ends") or "9") and "order" not in FAULTS:
        return "The end must be after the start."
    return None


def write(path, data):
    """Returns where to go next."""
    id, act = re.fullmatch(r"/books/(\w+)/?(\w*)", path).groups()
    if len(data.get("title", "")) > 60:
        raise ValueError("value too long")
    if id == "new":
        is_known = query("SELECT id FROM books WHERE title = ?", data["title"])
        for _ in range(0 if is_known or "lost" in FAULTS else 1 + ("twice" in FAULTS)):
            query("INSERT INTO books (title) VALUES (?)", data["title"])
    elif act == "delete":
        [(other,)] = query("SELECT max(id) FROM books WHERE id <> ?", int(id))
        query("DELETE FROM books WHERE id = ?", other if "neighbour" in FAULTS else int(id))
    elif act:
        query("UPDATE books SET state = ? WHERE id = ?", data.get("to", "Lent"), int(id))
    else:
        query("UPDATE books SET title = ? WHERE id = ?", data["title"], int(id))
    return "/" if id == "new" or act == "delete" else f"/books/{id}"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, body="", status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def is_let_in(self):
        token = self.headers.get("Cookie", "").partition("library=")[2]
        return not PASSWORD or (token and query("SELECT 1 FROM sessions WHERE token = ?", token))

    def do_HEAD(self):
        self.reply()

    def do_GET(self):
        if not self.is_let_in():
            return self.reply(page("Sign in", SIGN_IN))
        found = None
        if self.path.partition("?")[0] == "/":
            found = the_list(dict(parse_qsl(urlsplit(self.path).query)).get("q", ""))
        elif self.path == "/books/new":
            found = page("New book", form("/books/new", more=SHELF if MODERN else LOAN), SAVE)
        elif re.fullmatch(r"/books/\d+", self.path):
            found = the_book(int(self.path[7:]))
        return self.reply(found or page("Not found", ""), 200 if found else 404)

    def do_POST(self):
        data = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/login":
            is_known = query("SELECT 1 FROM readers WHERE name = ?", data.get("user", ""))
            if not is_known or data.get("password") != PASSWORD:
                return self.reply(page("Sign in", f"<p role=alert>Wrong password.</p>{SIGN_IN}"))
            query("INSERT INTO sessions VALUES (?)", token := secrets.token_hex())
            query("UPDATE readers SET visits = visits + 1")
            return self.reply(status=303, Location="/", Set_Cookie=f"library={token}")
        if MODERN and self.path == "/books/new" and not data.get("shelf"):
            again = form(self.path, data.get("title", ""), SHELF)
            return self.reply(page("Book", f"<p role=alert>A shelf is required.</p>{again}", SAVE))
        if re.fullmatch(r"/books/\w+", self.path) and (why := refusal(data)):
            return self.reply(page("Book", f"<p role=alert>{why}</p>{form(self.path)}"), 422)
        try:
            return self.reply(status=303, Location=write(self.path, data))
        except ValueError:
            return self.reply(page("Server error", ""), 500)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
