"""Fills Directus with made-up authors, articles, products, files, an editor and a dashboard."""

import itertools
import json
import random
import struct
import urllib.request
import zlib
from typing import Any

PASSWORD = "Harbor-qa-2026"
AUTHORS = [
    *("Jonas Weber", "Priya Nair", "Tomás Ortega", "Lin Yue"),
    *("Amara Obi", "Sven Berg", "Chloé Martin", "Noor Haddad"),
]
TOPICS = [
    *("Winter mooring", "Customs forms", "Crane safety", "Fuel prices"),
    *("Night shifts", "Tide tables", "Cold storage", "Rail links"),
]
ANGLES = ["in Hamburg", "for beginners", "explained", "in numbers", "next year"]
STATUSES = ["draft", "review", "published"]
GOODS = {
    "rope": ["Dock line", "Anchor rode"],
    "paint": ["Hull primer", "Deck varnish"],
    "safety": ["Life vest", "Flare kit"],
}
PICTURES = {
    "dock": (30, 90, 160),
    "crane": (220, 150, 20),
    "ferry": (20, 140, 110),
    "buoy": (200, 50, 50),
}
headers: dict[str, str] = {}


def api(method: str, path: str, body: object, kind: str = "application/json") -> Any:
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(
        f"http://127.0.0.1:9110{path}", data, {"Content-Type": kind, **headers}, method=method
    )
    with urllib.request.urlopen(request) as reply:
        return json.loads(reply.read() or "{}").get("data")


def field(name: str, kind: str, interface: str, default: object = None, **meta: object) -> object:
    schema = {} if default is None else {"default_value": default}
    return {"field": name, "type": kind, "meta": {"interface": interface, **meta}, "schema": schema}


def choices(values: list[str]) -> object:
    return {"choices": [{"text": value.title(), "value": value} for value in values]}


def add_collection(name: str, template: str, *fields: object) -> None:
    key = {
        "field": "id",
        "type": "integer",
        "meta": {"hidden": True, "readonly": True},
        "schema": {"is_primary_key": True, "has_auto_increment": True},
    }
    described = {"collection": name, "schema": {}, "meta": {"display_template": template}}
    api("POST", "/collections", {**described, "fields": [key, *fields]})


def add_collections() -> None:
    name = field("name", "string", "input", required=True)
    email, city = field("email", "string", "input"), field("city", "string", "input")
    add_collection("authors", "{{name}}", name, email, city)
    add_collection(
        "articles",
        "{{title}}",
        field("title", "string", "input", required=True),
        field(
            "status", "string", "select-dropdown", "draft", options=choices(STATUSES), width="half"
        ),
        field("publish_on", "date", "datetime", width="half"),
        field(
            "author",
            "integer",
            "select-dropdown-m2o",
            special=["m2o"],
            display="related-values",
            display_options={"template": "{{name}}"},
        ),
        field("body", "text", "input-rich-text-html"),
        field("cover", "uuid", "file-image", special=["file"]),
        field("featured", "boolean", "boolean", False),
    )
    add_collection(
        "products",
        "{{name}}",
        name,
        field("price", "float", "input"),
        field("stock", "integer", "input"),
        field("category", "string", "select-dropdown", options=choices(list(GOODS))),
        field("notes", "text", "input-rich-text-md"),
    )
    for column, other in (("author", "authors"), ("cover", "directus_files")):
        relation = {"collection": "articles", "field": column, "related_collection": other}
        api("POST", "/relations", relation)


def png(color: tuple[int, int, int]) -> bytes:
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", 320, 200, 8, 2, 0, 0, 0),
        b"IDAT": zlib.compress((b"\0" + bytes(color) * 320) * 200),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )


def upload(name: str) -> str:
    head = (
        f'--X\r\nContent-Disposition: form-data; name="file"; filename="{name}.png"\r\n'
        "Content-Type: image/png\r\n\r\n"
    )
    body = head.encode() + png(PICTURES[name]) + b"\r\n--X--\r\n"
    return str(api("POST", "/files", body, "multipart/form-data; boundary=X")["id"])


def add_items() -> None:
    files = [upload(name) for name in PICTURES]
    authors = [
        {
            "name": name,
            "email": f"writer{number}@example.com",
            "city": random.choice(["Hamburg", "Lisbon", "Oslo"]),
        }
        for number, name in enumerate(AUTHORS)
    ]
    articles = [
        {
            "title": f"{topic} {angle}",
            "status": random.choice(STATUSES),
            "publish_on": f"2026-{random.randint(1, 12):02}-{random.randint(1, 28):02}",
            "author": random.randint(1, len(AUTHORS)),
            "body": f"<p>Notes on <b>{topic.lower()}</b>.</p>",
            "cover": random.choice(files),
            "featured": random.random() < 0.2,
        }
        for topic, angle in itertools.product(TOPICS, ANGLES)
    ]
    products = [
        {
            "name": f"{name} {size}",
            "price": round(random.uniform(4, 1400), 2),
            "stock": random.randint(0, 250),
            "category": category,
            "notes": "Ships in **two** days.",
        }
        for category, names in GOODS.items()
        for name, size in itertools.product(names, ["XS", "S", "M", "L", "XL"])
    ]
    for name, items in (("authors", authors), ("articles", articles), ("products", products)):
        api("POST", f"/items/{name}", items)


def add_editor() -> None:
    role = api("POST", "/roles", {"name": "Editor"})["id"]
    policy = api("POST", "/policies", {"name": "Edit articles", "app_access": True})["id"]
    api("POST", "/access", {"role": role, "policy": policy})
    for action in ("read", "create", "update"):
        permission = {"collection": "articles", "action": action, "fields": ["*"]}
        api("POST", "/permissions", {"policy": policy, **permission})
    account = {"email": "jonas@example.com", "password": PASSWORD, "role": role}
    api("POST", "/users", {"first_name": "Jonas", "last_name": "Weber", **account})


def add_dashboard() -> None:
    panel = {
        "dashboard": api("POST", "/dashboards", {"name": "Stock"})["id"],
        "name": "Units in stock",
        "show_header": True,
        "type": "metric",
        "options": {"collection": "products", "field": "stock", "function": "sum"},
    }
    api("POST", "/panels", {**panel, "position_x": 1, "position_y": 1, "width": 14, "height": 8})


def main() -> None:
    random.seed(7)
    tokens = api("POST", "/auth/login", {"email": "mara@example.com", "password": PASSWORD})
    headers["Authorization"] = f"Bearer {tokens['access_token']}"
    api("PATCH", "/users/me", {"first_name": "Mara", "last_name": "Holm"})
    api("PATCH", "/settings", {"project_name": "Harbor CMS"})
    add_collections()
    add_items()
    add_editor()
    add_dashboard()


if __name__ == "__main__":
    main()
