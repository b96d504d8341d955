"""A small app behind a sign-in, with a list, a dialog, a clock, and several ways to write."""

import itertools
from html import escape

from tests.site_kit import Reply, page, redirect

PASSWORD = "tr0ub4dor-and-3"
ACCOUNT = {"LIBRARY_USER": "ada", "LIBRARY_PASS": PASSWORD}
_DIALOGS = """
<button onclick="about.showModal()">About</button>
<dialog id=about><h2>About the library</h2><button onclick="about.close()">Close</button></dialog>
<button onclick="ask.showModal()">Retire shelf</button>
<dialog id=ask><h2>Are you sure</h2></dialog>
<button onclick="fetch('/api/lend').then(() => out.innerHTML = '<h2>Lent</h2>')">Lend</button>
<div id=out></div><a href=/books>Books</a> <a href=/inbox>Inbox</a>
"""


def library():
    books, ticks = ["Dune", "Emma", "Ulysses"], itertools.count(10)

    def members_only(show):
        return lambda call: (
            show(call) if call.cookies.get("sid") == "s" * 24 else redirect("/login")
        )

    def sign_in(call):
        is_right = call.data.get("password") == PASSWORD
        return redirect("/", f"sid={'s' * 24}") if is_right else Reply("No", 401)

    def home(_):
        return page(f"<h2>Visit {next(ticks)}</h2>{_DIALOGS}", title="Library")

    def listing(call):
        word = call.query.get("q", "")
        rows = "".join(f"<tr><td>{each}<td>Novel" for each in books if word.lower() in each.lower())
        return page(
            f'<form><input type=search name=q aria-label=Search value="{escape(word)}"></form>'
            f"<table><thead><tr><th>Title<th>Kind<tbody>{rows}</table>"
            "<form method=post><label>Title <input name=title></label><button>Add</button></form>",
            title="Books",
        )

    def add(call):
        books.append(escape(call.data["title"]))
        return redirect("/books?added=yes")

    form = (
        "<form method=post><label>User <input name=username></label>"
        "<label>Password <input name=password type=password></label><button>Sign in</button></form>"
    )
    return {
        "/login": page(form, title="Sign in"),
        "POST /login": sign_in,
        "/": members_only(home),
        "/books": members_only(listing),
        "POST /books": members_only(add),
        "/inbox": page("<p>Mail", "fetch('/api/mark-seen', {method: 'POST'})", title="Inbox"),
        "/api/*": "{}",
    }


def write_target(folder, url, more=""):
    (folder / "library.target.yaml").write_text(
        f"name: library\nadapter: playwright-web\nurl: {url}\n{more}", encoding="utf-8"
    )
