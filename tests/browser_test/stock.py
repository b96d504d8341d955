"""A small stock list that can be searched and written to, and plans for testing it."""

from collections.abc import Callable

from tests.site_kit import Call, Reply, Routes, Site, as_json, page, redirect

NAME, ADD, SEARCH = "input[name=name]", "#add", "input[name=q]"


class Stock:
    """`extra` and `script` are added to the list's page."""

    def __init__(self, serve: Callable[[Routes], Site], extra: str = "", script: str = "") -> None:
        self.items = ["Rope", "Hook", "Anchor"]
        self._extra, self._script = extra, script
        self.site = serve(
            {
                "GET /": self.listing,
                "POST /items": self._add,
                "DELETE /items/*": self._delete,
                "/report": Reply(page("<p>It broke.", title="Server Error"), 500),
                "POST /api/*": as_json({}),
            }
        )
        self.url = self.site.url

    def listing(self, call: Call) -> str:
        rows = "".join(
            f"<tr><td>{item}<td>in stock<td><button id=drop-{item.replace(' ', '')} "
            f"onclick=\"ask('{item}')\">Delete</button>"
            for item in self.items
            if call.query.get("q", "").lower() in item.lower()
        )
        return page(
            "<form><label>Search <input name=q type=search></label></form>"
            f"<table><thead><tr><th>Item<th>State<th>Act<tbody>{rows}</table><p>Total: 16"
            "<form method=post action=/items><label>Name <input name=name required></label>"
            f"<button id=add>Add</button></form><a id=report href=/report>Report</a>{self._extra}",
            "const drop = (item) => fetch('/items/' + item, {method: 'DELETE'})"
            ".then(() => location.reload());"
            f"var ask = (item) => confirm('Sure?') && drop(item);{self._script}",
            title="Stock",
        )

    def _add(self, call: Call) -> Reply:
        self.items.append(call.data["name"])
        return redirect("/", status=303)

    def _delete(self, call: Call) -> Reply:
        self.items.remove(call.path.rpartition("/")[2])
        return as_json({})


def check(kind: str, expected: str = "", after: int = 0, **more: str) -> dict:
    return {"says": f"{kind} {expected}", "kind": kind, "expected": expected, "after": after} | more


def reading(*checks: dict, title: str = "Look", steps: tuple[str, ...] = ()) -> dict:
    return {"title": title, "mode": "read", "start": "/", "steps": steps, "checks": checks}


def writing(write: dict, *checks: dict, title: str = "Change") -> dict:
    """A case of two steps, the second of which writes."""
    case = reading(*checks, title=title, steps=("Prepare", "Send"))
    return case | {"mode": "write", "writes": [{"step": 2, "page": "/", "what": "a test"} | write]}


SEARCHING = reading(
    check("count", "1", 2, target="tbody tr"),
    check("url", "q=rope", 2),
    check("no-errors", after=2),
    title="Search",
    steps=('Fill "Search" with "rope"', "Press Enter"),
)
SEARCH_COMMANDS = ("open /", f"fill {SEARCH} rope", "press Enter", "check 1", "check 2", "check 3")
ADDING = writing(
    {"control": "Add", "what": 'add the item "Oar"'},
    check("no-text", "Oar"),
    check("text", "Oar", 2),
    title="Add",
)
ADD_COMMANDS = ("open /", "check 1", f"fill {NAME} Oar", f"write 1 {ADD}", "check 2")
