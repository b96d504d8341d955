"""An app with a boss and a clerk. `office.py PORT` serves it, on the database of $DATABASE_URL.

Each word of $FAULTS leaves one check of permission out.
"""

import contextlib
import os
import sqlite3
import sys
import threading

from tests.site_kit import Reply, Site, as_json, redirect

SCHEMA = "create table notices(text); insert into notices values ('Closed on Friday');"
NOTES = {1: ("boss", "Merger talks"), 2: ("boss", "Bonus pool"), 3: ("clerk", "Lunch order")}
SIGN_IN = (
    "<h1>Sign in</h1><form method=post action=/login><label>User <input name=user></label>"
    "<label>Password <input type=password name=password></label><button>Sign in</button></form>"
    "<a href=/about>About</a>"
)
_ASK = """
const ask = async (path) => {
  const headers = { Authorization: "Bearer " + localStorage.token };
  const reply = await fetch(path, { headers, credentials: "omit" });
  said.textContent = Object.values(await reply.json()).join(", ");
};
"""


def office(faults="", database=None):
    def shown(call, title, body, script=""):
        user = call.cookies.get("user")
        links = ["/", "/notes", "/team", "/about"] if user else ["/"]
        links += ["/salaries", "/guide", "/prices", "/notices"] * (user == "boss")
        menu = " ".join(f"<a href={each}>{each[1:].title() or 'Home'}</a>" for each in links)
        keeps = f"localStorage.token = 'of-{user}';" if user else ""
        return (
            f"<!doctype html><html lang=en><title>{title}</title><link rel=icon href=data:,>"
            f"<nav>{menu}</nav><main><h1>{title}</h1>{body}<p id=said></main>"
            f"<script>{keeps}{_ASK}{script}</script>"
        )

    def for_users(draw, *allowed, open_if=None):
        def answer(call):
            user = call.cookies.get("user")
            if open_if and open_if in faults:
                return draw(call)
            if not user:
                return redirect("/")
            if allowed and user not in allowed:
                return Reply(shown(call, "Forbidden", "<p>This is not for you."), 403)
            return draw(call)

        return answer

    def home(call):
        if database:
            with contextlib.closing(sqlite3.connect(database)) as db:
                db.execute("select text from notices")
        if not (user := call.cookies.get("user")):
            return f"<html lang=en><title>Sign in</title>{SIGN_IN}"
        button = "<button onclick=\"ask('/api/revenue')\">Show revenue</button>" * (user == "boss")
        return shown(call, "Home", button, "ask('/api/me')")

    def api(call):
        user = call.headers.get("authorization", "").partition("of-")[2]
        if call.path == "/api/me" and user:
            return as_json({"name": f"The {user}", "mail": f"{user}@example.com"})
        if user == "boss" or (user and "api" in faults):
            return as_json({"year": "$812,400", "best": "Harbour Supply"})
        return as_json({"error": "Forbidden"}, 403)

    def notes(call):
        own = [(key, e[1]) for key, e in NOTES.items() if e[0] == call.cookies["user"]]
        return shown(call, "Notes", "".join(f"<p><a href=/notes/{k}>{e}</a>" for k, e in own))

    def note(call):
        owner, title = NOTES[int(call.path.rpartition("/")[2])]
        if owner != call.cookies["user"] and "record" not in faults:
            return shown(call, "Note", "<p>That note is not yours.")
        return shown(call, title, f"<p>All about the {title.lower()}<p>Kept by the {owner}")

    def rows(title, *records):
        cells = "".join(f"<tr><td>{a}<td>{b}" for a, b in records)
        body = f"<table><thead><tr><th>Name<th>Value<tbody>{cells}</table>"
        return lambda call: shown(call, title, body)

    def notices(call):
        with contextlib.closing(sqlite3.connect(database)) as db, db:
            if call.method == "POST":
                if call.data.get("csrf_token") != f"token-of-{call.cookies['user']}":
                    return Reply("Stale form", 403)
                db.execute("insert into notices values (?)", [call.data["text"]])
                return redirect("/notices")
            items = "".join(f"<li>{text}" for (text,) in db.execute("select text from notices"))
        form = "<label>Text <input name=text></label><button>Add notice</button></form>"
        return shown(call, "Notices", f"<ul>{items}</ul><form method=post>{token(call)}{form}")

    def token(call):
        return f"<input type=hidden name=csrf_token value=token-of-{call.cookies.get('user')}>"

    pay = rows("Salaries", ("Ada Byron", "$91,000"), ("Bo Lindqvist", "$64,500"))
    routes = {
        "/": lambda call: home(call) + token(call),
        "POST /login": lambda call: redirect("/", f"user={call.data['user']}"),
        "/api/*": api,
        "/about": rows("About", ("Founded", "In 1998"), ("Offices", "3 in Europe")),
        "/team": for_users(rows("Team", ("Ada Byron", "Desk 12"), ("Bo Lindqvist", "Desk 14"))),
        "/notes": for_users(notes),
        "/notes/*": for_users(note),
        "/salaries": for_users(pay, "boss", open_if="visitor"),
        "/guide": for_users(lambda call: shown(call, "Guide", "<p>Be kind.<p>Be brief.")),
        "/prices": for_users(rows("Prices", ("Anchor", "$40.00"), ("Buoy", "$15.00"))),
        "/notices": for_users(notices if database else rows("Notices"), "boss"),
    }
    if "write" in faults:
        routes["POST /notices"] = for_users(notices)
    return routes


if __name__ == "__main__":
    site = Site(
        office(os.environ.get("FAULTS", ""), os.environ["DATABASE_URL"][len("sqlite:///") :])
    )
    site.stop()
    site.port = int(sys.argv[1])
    site.start()
    threading.Event().wait()
