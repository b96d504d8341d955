"""The table of orders: filtered, sorted, paged and exported."""

from collections.abc import Callable
from math import ceil
from typing import Any

from agent_test.demo import faults
from agent_test.demo.layout import options, page
from agent_test.demo.shop import STAFF, STATUSES, Order
from agent_test.demo.template import amount
from agent_test.demo.web import Request, Response, Router, Visit, as_csv, crash

router = Router()

_PAGE_SIZE = 20
_COLUMNS: dict[str, Callable[[Order], Any]] = {
    "order": lambda order: int(order.number),
    "date": lambda order: order.placed,
    "customer": lambda order: order.buyer.casefold(),
    "status": lambda order: order.status,
    "assignee": lambda order: order.assignee,
    "total": lambda order: order.total,
}


@router.on("GET /orders")
def order_list(visit: Visit) -> Response:
    request, query = visit.request, visit.request.query
    if faults.SORT_BY_TOTAL in visit.faults and query.get("sort") == "total":
        raise crash()
    orders = _matching(visit)
    pages = range(1, max(1, ceil(len(orders) / _PAGE_SIZE)) + 1)
    current = next((number for number in pages if str(number) == query.get("page")), 1)
    start = (current - 1) * _PAGE_SIZE
    shown = orders[start : start + _PAGE_SIZE]
    return page(
        visit,
        "orders",
        "Orders",
        orders=shown,
        any_orders=bool(shown),
        first=start + 1,
        last=start + len(shown),
        count=len(orders),
        columns=[_column(request, name) for name in _COLUMNS],
        pages=[{"n": n, "href": request.link(page=n), "current": n == current} for n in pages],
        previous=current - 1 in pages and request.link(page=current - 1),
        next=current + 1 in pages and request.link(page=current + 1),
        export=request.link(page=None).replace("/orders", "/orders.csv", 1),
        search=query.get("q", ""),
        sorting=[{"name": key, "value": query[key]} for key in ("sort", "dir") if key in query],
        filtered=any(key in query for key in ("q", "status", "assignee")),
        statuses=options(((s, s.capitalize()) for s in STATUSES), query.get("status", "")),
        assignees=options(((name, name) for name in STAFF), query.get("assignee", "")),
        staff=STAFF,
        address=None,
        customers=list(visit.shop.customers.values()),
        products=[product for product in visit.shop.products.values() if product.published],
    )


@router.on("GET /orders.csv")
def export(visit: Visit) -> Response:
    orders = _matching(visit)
    if numbers := visit.request.query.get("numbers"):
        orders = [order for order in orders if order.number in numbers.split(",")]
    rows = [(o.number, o.placed, o.buyer, o.status, o.assignee, amount(o.total)) for o in orders]
    return as_csv("orders.csv", [[name.capitalize() for name in _COLUMNS], *rows])


def _matching(visit: Visit) -> list[Order]:
    query = visit.request.query
    words = query.get("q", "").strip().casefold()
    orders = [
        order
        for order in visit.shop.newest_orders()
        if query.get("status") in (None, order.status)
        and query.get("assignee") in (None, order.assignee)
        and words in f"#{order.number} {order.buyer}".casefold()
    ]
    column, descending = _sorting(visit.request)
    return sorted(orders, key=_COLUMNS[column], reverse=descending)


def _sorting(request: Request) -> tuple[str, bool]:
    """The column, and whether it descends."""
    if (column := request.query.get("sort", "")) in _COLUMNS:
        return column, request.query.get("dir") == "desc"
    return "order", True


def _column(request: Request, name: str) -> dict[str, object]:
    column, descending = _sorting(request)
    active = column == name
    direction = "desc" if active and not descending else "asc"
    return {
        "name": name,
        "href": request.link(sort=name, dir=direction, page=None),
        "direction": active and ("descending" if descending else "ascending"),
    }
