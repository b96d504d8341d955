"""A small API of ships, whose faults are switched on by name, and a way to test it in process."""

import json

from agent_test.command.base import Context
from agent_test.config.config import Config
from agent_test.run import api
from agent_test.run.options import ApiOptions
from tests.site_kit import PATIENT, Reply, Run, as_json

TOKEN, CLERKS_TOKEN = "k7Qw2xTide9rope4", "m3Zp8vKeel5mast1"
NAMES = [
    "Tern",
    "auk",
    "Petrel",
    "Skua",
    "eider",
    "Gannet",
    "Fulmar",
    "Shag",
    "Loon",
    "Brant",
    "Knot",
]
SHIP = {
    "type": "object",
    "required": ["id", "name"],
    "properties": {
        "id": {"type": "integer"},
        "name": {"type": "string"},
        "tons": {"type": "integer", "nullable": True},
        "status": {"type": "string", "enum": ["moored", "away"]},
        "built_at": {"type": "string", "format": "date-time"},
    },
}


def query(name, **schema):
    return {"name": name, "in": "query", "schema": {"type": "string"} | schema}


def described(schema=None, *parameters, **more):
    content = {"content": {"application/json": {"schema": schema}}} if schema else {}
    return {"parameters": parameters, "responses": {"200": {"description": "", **content}}, **more}


ONE = {"$ref": "#/components/schemas/Ship"}
ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
BODY = {
    "required": True,
    "content": {"application/json": {"schema": SHIP | {"required": ["name"]}}},
}
SCHEMA = {
    "openapi": "3.0.3",
    "info": {"title": "Harbour", "version": "1"},
    "servers": [{"url": "https://harbour.example.com/v1"}],
    "security": [{"key": []}],
    "components": {
        "schemas": {"Ship": SHIP},
        "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
    },
    "paths": {
        "/ships": {
            "get": described(
                {"type": "object", "properties": {"items": {"type": "array", "items": ONE}}},
                query("page", type="integer", minimum=1),
                query("per_page", type="integer", minimum=1, maximum=50),
                query("sort", enum=["name", "-name", "tons"]),
                query("status", enum=["moored", "away"]),
                query("min_tons", type="integer"),
                query("q") | {"description": "Searches the name."},
            ),
            "post": described(ONE, requestBody=BODY),
        },
        "/ships/{id}": {
            "get": described(ONE, ID),
            "put": described(ONE, ID, requestBody=BODY),
            "delete": described(None, ID),
        },
        "/ships/{id}/voyages": {"get": described(None, ID)},
        "/ships/{id}/delete": {"get": described(None, ID)},
        "/ships/{id}/letter": {"get": described(None, ID, summary="Marks the letter as read.")},
        "/upload-token": {"get": described()},
        "/pilots/{id}": {"get": described(None, ID)},
    },
}


class Harbour:
    """The clerk's list has only the ships that are moored."""

    def __init__(self, *faults):
        self.faults = set(faults)
        self.schema = json.loads(json.dumps(SCHEMA))
        self.ships = [
            {
                "id": 100 + at,
                "name": name,
                "tons": None if at == 6 else (at * 37) % 11 * 13 + 5,
                "status": "away" if at % 3 == 0 else "moored",
                "built_at": f"2020-01-{at + 1:02}T10:00:00Z",
                "voyage_count": at % 3,
            }
            for at, name in enumerate(NAMES)
        ]

    @property
    def routes(self):
        return {"/openapi.json": lambda _: as_json(self.schema), "/v1/*": self.answer}

    def answer(self, call):
        token = call.headers.get("authorization", "").removeprefix("Bearer ")
        if (token := token or call.cookies.get("sid")) not in (TOKEN, CLERKS_TOKEN):
            return as_json({"message": "Sign in"}, 401)
        visible = [s for s in self.ships if token == TOKEN or s["status"] == "moored"]
        kind, *rest = call.path.split("/")[2:]
        if kind == "ships" and not rest:
            return (
                self.save(call, {"id": 200 + len(self.ships)})
                if call.method == "POST"
                else self.list(visible, call.query)
            )
        known = self.ships if "access" in self.faults else visible
        ship = next((s for s in known if kind == "ships" and str(s["id"]) == rest[0]), None)
        if ship is None or (ship["id"] == 104 and "missing" in self.faults):
            return as_json({"message": "Not found"}, 404)
        if call.method == "DELETE":
            self.ships.remove(ship)
        if call.method == "PUT":
            return self.save(call, ship)
        return self.voyages(ship) if rest[1:] else as_json(self.detail(ship))

    def save(self, call, ship):
        name = call.data.get("name") if isinstance(call.data, dict) else None
        if not isinstance(name, str):
            return as_json(
                {"message": "name is not a string"}, 500 if "write" in self.faults else 422
            )
        ship["name"] = name
        self.ships += [] if ship in self.ships else [ship]
        return as_json(ship)

    def detail(self, ship):
        changes = {"differs": {"tons": 1}, "type": {"id": str(ship["id"])}}
        changes["hash"] = {"password_hash": "$2b$12$" + "a1" * 26}
        return ship | next(
            (c for f, c in changes.items() if f in self.faults and ship["id"] == 108), {}
        )

    def voyages(self, ship):
        if "crash" in self.faults and ship["id"] == 109:
            return Reply(f"division by zero for token={TOKEN}", 500, "text/plain")
        count = ship["voyage_count"] + ("children" in self.faults)
        return as_json([{"id": ship["id"] * 10 + n, "ship_id": ship["id"]} for n in range(count)])

    def list(self, ships, query):
        numbers = [
            query.get(*each) for each in (("page", "1"), ("per_page", "5"), ("min_tons", "0"))
        ]
        if "zero" in self.faults and numbers[1] == "0":
            return as_json({"message": "integer division by zero"}, 500)
        if not all(each.isascii() and each.isdecimal() for each in numbers) or "0" in numbers[:2]:
            return as_json({"message": "bad number"}, 400)
        page, size, least = map(int, numbers)
        total = len(ships)
        ships = [
            each
            for each in ships
            if query.get("status", each["status"]) == each["status"] or "filter" in self.faults
            if not least or (each["tons"] or 0) >= least + ("bound" in self.faults)
            if query.get("q", "").lower() in each["name"].lower() or "search" in self.faults
        ]
        if (sort := query.get("sort", "")) == "tons":
            ships.sort(key=lambda s: str(s["tons"]) if "sort" in self.faults else s["tons"] or 0)
        elif "name" in sort:
            ships.sort(key=lambda each: each["name"].lower(), reverse=sort[0] == "-")
        start = (page - 1) * (size - ("repeat" in self.faults) + ("skip" in self.faults))
        total = total if "total" in self.faults else len(ships)
        return as_json({"items": ships[start : start + size], "total": total})


async def tested(url, out, config=None, **flags):
    """The real flow of `agent-test api`."""
    notices = []
    context = Context(config or Config(limits=PATIENT), lambda event: notices.append(str(event)))
    summary = await api.test_api(ApiOptions.of(url=url, out=out, **flags), context)
    return Run(summary.report.parents[1], summary, notices)


tested.__test__ = False
