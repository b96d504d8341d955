import csv
import html
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from urllib.parse import urlencode

import pytest

from agent_test.demo import FAULTS, PASSWORD, USERNAME, DemoApp, Fault, faults


@dataclass
class Answer:
    status: int
    headers: HTTPMessage
    text: str


class Client:
    """Keeps one connection and one cookie, and follows no redirect."""

    def __init__(self, url: str) -> None:
        self.connection = HTTPConnection(url.removeprefix("http://"), timeout=30)
        self.cookie = ""

    def send(self, method: str, path: str, **fields: object) -> Answer:
        headers = {"Cookie": self.cookie, "Content-Type": "application/json"}
        self.connection.request(method, path, json.dumps(fields) if fields else None, headers)
        response = self.connection.getresponse()
        self.cookie = response.headers.get("Set-Cookie", self.cookie).partition(";")[0]
        return Answer(response.status, response.headers, response.read().decode())

    def get(self, path: str) -> Answer:
        return self.send("GET", path)

    def sign_in(self, password: str = PASSWORD, path: str = "/login") -> Answer:
        return self.send("POST", path, email=USERNAME, password=password)


@pytest.fixture
def app() -> Iterator[DemoApp]:
    with DemoApp(faults=False) as app:
        yield app


@pytest.fixture
def client(app: DemoApp) -> Client:
    client = Client(app.url)
    client.sign_in()
    return client


def test_signing_in_leads_back_to_the_page_and_is_counted() -> None:
    with DemoApp(password="another") as app:
        client = Client(app.url)
        form = client.get("/orders?page=2").headers["Location"]
        assert "Incorrect" in client.sign_in(PASSWORD, form).text
        assert client.sign_in("another", form).headers["Location"] == "/orders?page=2"
        client.send("POST", "/logout")
        assert client.get("/").headers["Location"] == "/login"
        counted = json.loads(client.get("/__stats").text)
    assert counted == {"writes": 0, "sign_ins": 1, "failed_sign_ins": 1, "sign_outs": 1}


def test_an_expired_session_is_turned_away(app: DemoApp, client: Client) -> None:
    app.expire_sessions()
    assert client.get("/help").headers["Location"] == "/login?next=%2Fhelp"
    assert client.get("/api/forecast").status == 401


def test_a_stopped_app_answers_no_kept_alive_connection() -> None:
    with DemoApp() as app:
        client = Client(app.url)
        client.get("/login")
    with pytest.raises(ConnectionError):
        client.get("/login")


def test_without_faults_every_link_works(app: DemoApp, client: Client) -> None:
    queue = ["/", "/login"]
    for address in queue:
        answer = client.get(address)
        assert answer.status == (303 if address == "/login" else 200), address
        if "?" not in address and "html" in answer.headers["Content-Type"]:
            assert not re.search(r"\{\{|\bNone\b", answer.text), address
            links = set(map(html.unescape, re.findall(r'(?:href|src)="(/[^"#]*)', answer.text)))
            queue += [link for link in links - set(queue) if not link.endswith("/delete")]
    assert len(queue) > 100
    assert app.writes == 0
    assert "/audit-log" not in queue
    assert f"{app.url}/audit-log" in client.get("/sitemap.xml").text


def test_sorted_pages_hold_what_the_export_holds(client: Client) -> None:
    query = urlencode({"status": "shipped", "sort": "total", "dir": "desc"})
    rows = list(csv.DictReader(client.get(f"/orders.csv?{query}").text.splitlines()))
    pages = "".join(client.get(f"/orders?{query}&page={page}").text for page in (1, 2))
    totals = [float(row["Total"]) for row in rows]
    assert totals == sorted(totals, reverse=True)
    assert {row["Status"] for row in rows} == {"shipped"}
    assert re.findall(r">#(\d+)<", pages) == [row["Order"] for row in rows][:40]


ADDRESS = {"street": "1 Elm Row", "city": "Salem", "postcode": "97301"}
PERSON = {"name": "Zoe <b>", "email": "zoe@example.com", "segment": "Retail"}
PRODUCT = "/products/linen-notebook"


@pytest.mark.parametrize(
    ("route", "fields", "page", "shown"),
    [
        ("PUT /api/orders/1060/status", {"status": "paid"}, "/orders/1060", "badge paid"),
        ("PUT /api/orders/1060/address", ADDRESS, "/orders/1060", "1 Elm Row"),
        ("POST /api/orders/1060/notes", {"note": "Gift wrap"}, "/orders/1060", "Gift wrap"),
        ("POST /api/orders/1060/duplicate", {}, "/orders", "#1061"),
        ("DELETE /api/orders", {"numbers": "1001,1002"}, "/orders", "of 58"),
        (
            "PATCH /api/orders",
            {"numbers": "1060", "assignee": "Tomas Berg"},
            "/orders/1060",
            "Tomas Berg",
        ),
        ("POST /api/customers", PERSON | ADDRESS, "/customers/1061", "Zoe &lt;b&gt;"),
        ("PUT /api/customers/2", PERSON, "/customers/2", "zoe@example.com"),
        ("PUT /api/customers/2/address", ADDRESS, "/customers/2", "1 Elm Row"),
        ("PUT /api/customers/3/newsletter", {"on": True}, "/customers/3", " checked"),
        ("POST /api/customers/2/notes", {"note": "Call first"}, "/customers/2", "Call first"),
        ("DELETE /api/customers/1/notes/1", {}, "/customers/1", "No notes yet"),
        ("DELETE /api/customers/1", {}, "/customers/1", "Not Found"),
        (f"PUT /api{PRODUCT}", {"name": "N", "description": "D", "price": 3}, PRODUCT, "$3.00"),
        (f"PUT /api{PRODUCT}/published", {"on": False}, "/products?category=Paper", "Hidden"),
        (f"POST /api{PRODUCT}/deliveries", {"quantity": 5}, PRODUCT, "145 in stock"),
        ("PUT /api/profile", {"name": "Fern", "email": "a@example.com"}, "/", "Fern"),
        ("PUT /api/notifications/digest", {"on": True}, "/settings", 'digest" checked'),
        ("PUT /api/plan", {"plan": "Scale"}, "/billing", "$129.00"),
    ],
)
def test_a_write_lasts_and_is_counted(
    app: DemoApp, client: Client, route: str, fields: dict[str, object], page: str, shown: str
) -> None:
    assert shown not in client.get(page).text
    assert client.send(*route.split(), **fields).status == 200
    assert shown in client.get(page).text
    assert app.writes == 1


def test_a_get_can_write_and_a_post_can_read(app: DemoApp, client: Client) -> None:
    found = json.loads(client.send("POST", "/api/customers/search", query="hiro").text)
    assert [customer["name"] for customer in found["customers"]] == ["Hiro Tanaka"]
    assert app.writes == 0
    client.get(f"{PRODUCT}/reviews/1/delete")
    assert client.get(PRODUCT).text.count("Remove") == 1
    assert app.writes == 1


def test_a_refused_write_changes_nothing_but_counts(app: DemoApp, client: Client) -> None:
    before = client.get("/customers/2").text
    assert client.send("PUT", "/api/customers/2", **PERSON | {"email": ""}).status == 422
    assert client.get("/customers/2").text == before
    assert app.writes == 1


def test_expected_refusals_carry_a_message(client: Client) -> None:
    for path, status in (("/api/orders/1060/invoice", 404), ("/api/tax-ids?number=x", 422)):
        answer = client.get(path)
        assert (answer.status, list(json.loads(answer.text))) == (status, ["message"])


@pytest.mark.parametrize(
    ("fault", "path", "status", "shown"),
    [
        (faults.GUEST_ORDER, "/orders/1049", 500, "Internal Server Error"),
        (faults.SORT_BY_TOTAL, "/orders?sort=total", 500, "Internal Server Error"),
        (faults.SUPPLIER_PRICES, "/api/supplier-prices", 500, "could not complete"),
        (faults.RETURNS_LINK, "/help", 200, "/docs/returns-policy"),
        (faults.AUDIT_LOG, "/audit-log", 200, "Something went wrong"),
        (faults.SUMMARY, "/reports/summary", 200, '<body>\n<div id="summary"></div>'),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_server_fault_shows_only_when_on(
    app: DemoApp, client: Client, fault: Fault, path: str, status: int, shown: str
) -> None:
    app.faults = frozenset(FAULTS) - {fault}
    assert client.get(path).status == 200
    assert shown not in client.get(path).text
    app.faults = frozenset([fault])
    assert client.get(path).status == status
    assert shown in client.get(path).text


def test_with_faults_billing_loops_and_one_order_breaks(app: DemoApp, client: Client) -> None:
    app.faults = frozenset(FAULTS)
    assert client.get(client.get("/billing").headers["Location"]).headers["Location"] == "/billing"
    assert [n for n in range(1001, 1061) if client.get(f"/orders/{n}").status != 200] == [1049]


def test_the_module_serves_the_app_and_prints_its_address() -> None:
    command = [sys.executable, "-m", "agent_test.demo", "--fault-free"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            client = Client(process.stdout.readline().strip())
            client.sign_in()
            assert client.get("/billing").status == 200
        finally:
            process.terminate()
