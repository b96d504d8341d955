"""Directus with made-up authors, articles, products, files, an editor and a dashboard."""

import contextlib
import itertools
import os
import random
import subprocess
from pathlib import Path
from typing import Any

import seedkit

PASSWORD = "Harbor-qa-2026"
# The `directus` command would first check for updates.
DIRECTUS = ("node", seedkit.HOME / "node_modules/@directus/api/dist/cli/run.js")
os.environ.update(
    HOST="127.0.0.1",
    PORT=str(seedkit.PORT),
    PUBLIC_URL=seedkit.URL,
    SECRET="made-up-for-a-throw-away-copy-0123456789",
    DB_CLIENT="pg",
    DB_HOST="127.0.0.1",
    DB_PORT="5432",
    DB_DATABASE="cms",
    DB_USER="app",
    DB_PASSWORD="none",
    ADMIN_EMAIL="mara@example.com",
    ADMIN_PASSWORD=PASSWORD,
    TELEMETRY="false",
    PROJECT_OWNER="mara@example.com",
    EMAIL_VERIFY_SETUP="false",
    EMAIL_SENDMAIL_PATH="/bin/true",
    AI_ENABLED="false",
    MCP_ENABLED="false",
    PRESSURE_LIMITER_ENABLED="false",
    LOG_STYLE="raw",
    **dict.fromkeys(
        ("TELEMETRY_URL", "COMPLIANCE_URL", "MARKETPLACE_REGISTRY"), f"{seedkit.URL}/off"
    ),
)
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
    reply = seedkit.request(method, path, body, {"Content-Type": kind, **headers})
    return reply["data"] if reply else None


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


def upload(name: str) -> str:
    head = (
        f'--X\r\nContent-Disposition: form-data; name="file"; filename="{name}.png"\r\n'
        "Content-Type: image/png\r\n\r\n"
    )
    body = head.encode() + seedkit.png(PICTURES[name]) + b"\r\n--X--\r\n"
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


def fill() -> None:
    random.seed(7)
    tokens = api("POST", "/auth/login", {"email": "mara@example.com", "password": PASSWORD})
    headers["Authorization"] = f"Bearer {tokens['access_token']}"
    api("PATCH", "/users/me", {"first_name": "Mara", "last_name": "Holm"})
    api("PATCH", "/settings", {"project_name": "Harbor CMS"})
    add_collections()
    add_items()
    add_editor()
    add_dashboard()


def postgres() -> contextlib.AbstractContextManager[None]:
    server = ("postgres", "-D", "postgres", "-h", "127.0.0.1", "-k", seedkit.DATA, "-F")
    probe = ["pg_isready", "-q", "-h", "127.0.0.1", "-U", "app", "-d", "postgres"]
    return seedkit.running(
        *seedkit.UNPRIVILEGED, *server, ready=lambda: subprocess.call(probe) == 0
    )


def seed() -> None:
    for folder in ("uploads", "extensions"):
        Path(folder).mkdir()
    seedkit.write("package.json", "{}")  # Directus looks there for extensions
    seedkit.run(*seedkit.UNPRIVILEGED, "initdb", "-N", "-U", "app", "-A", "trust", "postgres")
    with postgres():
        seedkit.run("createdb", "-h", "127.0.0.1", "-U", "app", "cms")
        seedkit.run(*DIRECTUS, "bootstrap")
        with seedkit.running(*DIRECTUS, "start", ready="/server/ping"):
            fill()


def serve() -> None:
    with postgres():
        seedkit.run(*DIRECTUS, "start")


seedkit.main(seed, serve)
