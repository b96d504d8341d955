"""A tiny app with a bug on each page but the first, and a page that only another one leads to."""

import itertools

from tests.command import Command
from tests.site_kit import Reply, as_json, page

MENU = "<nav><a href=/>Home</a> <a href=/boats>Boats</a> <a href=/crews>Crews</a></nav>"
ROUTES = {"/", "/boats", "/crews", "/docks"}
BUGS = {("http-5xx", "/boats"), ("js-error", "/crews"), ("bad-text", "/docks")}


def asking(name, then, more=""):
    """Its bug shows only once the app has answered, so a lost request would hide it."""
    return page(
        f"{MENU}<p id=out>All about {name}.</p><button id=go>Show {name}</button> {more}",
        f"go.onclick = () => fetch('/api/{name}').then((reply) => reply.json())"
        f".then((data) => {{ out.textContent = {then} }})",
    )


def marina():
    return {
        "/": page(f"{MENU}<p>Welcome to the marina."),
        "/boats": asking("boats", "'No boats today.'"),
        "/crews": asking("crews", "data.skipper.name", "<a href=/docks>Docks</a>"),
        "/docks": asking("docks", "`Free berths: ${data.free}`"),
        "/api/boats": as_json({"error": "no such table"}, 500),
        "/api/crews": as_json({}),
        "/api/docks": as_json({}),
    }


def inject(site, path, fault, *, nth=1):
    """Calls `fault` once, before the `nth` request from now is answered. Gives a list of calls."""
    usual, count, calls = site.routes[path], itertools.count(1), []

    def answer(call):
        if next(count) == nth:
            calls.append(call)
            if isinstance(instead := fault(), Reply):
                return instead
        return usual(call) if callable(usual) else usual

    site.routes[path] = answer
    return calls


def outcome(folder):
    """All that a fault must not change in a run's folder."""
    run = Command(folder)
    findings = {
        each["id"]: (each["kind"], each["routes"], each["steps"][1:], bool(each["proof"]))
        for each in run.findings
    }
    assert all((folder / each["screenshot"]).is_file() for each in run.findings)
    return findings, {route: each["status"] for route, each in run.completed.items()}
