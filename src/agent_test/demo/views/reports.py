"""Sales figures."""

from collections import Counter
from datetime import timedelta

from agent_test.demo import faults
from agent_test.demo.layout import bare_page, options, page
from agent_test.demo.shop import REGIONS, TODAY, Order, revenue
from agent_test.demo.template import amount
from agent_test.demo.web import Response, Router, Visit, as_csv

router = Router()

_PERIODS = {"30": "Last 30 days", "90": "Last 90 days", "180": "Last 180 days"}
_LAST_YEAR_PER_DAY = 9_800


@router.on("GET /reports")
def reports(visit: Visit) -> Response:
    days, sales = _days(visit), _sales(visit)
    totals = {"current": {"revenue": revenue(sales)}}
    if faults.COMPARISON not in visit.faults:
        totals["previous"] = {"revenue": _LAST_YEAR_PER_DAY * int(days)}
    return page(
        visit,
        "reports",
        "Reports",
        days=days,
        periods=options(_PERIODS.items(), days),
        categories=_by_category(sales),
        revenue=revenue(sales),
        totals=totals,
    )


@router.on("GET /reports/summary")
def summary(visit: Visit) -> Response:
    if faults.SUMMARY in visit.faults:
        return bare_page("mount", "Sales summary")
    sales = _sales(visit)
    period, categories = _PERIODS[_days(visit)], _by_category(sales)
    return bare_page(
        "summary", "Sales summary", period=period, categories=categories, revenue=revenue(sales)
    )


@router.on("GET /reports.csv")
def export(visit: Visit) -> Response:
    rows = [(name, amount(cents)) for name, cents in _category_totals(_sales(visit))]
    return as_csv("sales.csv", [("Category", "Revenue"), *rows])


@router.on("GET /embed/regions")
def regions(visit: Visit) -> Response:
    sales = _sales(visit)
    groups = {name: [sale for sale in sales if sale.address.region == name] for name in REGIONS}
    by_revenue = [{"label": name, "value": revenue(group)} for name, group in groups.items()]
    by_orders = [{"label": name, "value": len(group)} for name, group in groups.items()]
    return bare_page(
        "regions",
        "Sales by region",
        by_revenue={"type": "bar", "unit": "money", "points": by_revenue},
        by_orders={"type": "bar", "points": by_orders},
    )


def _days(visit: Visit) -> str:
    days = visit.request.query.get("days", "")
    return days if days in _PERIODS else "180"


def _sales(visit: Visit) -> list[Order]:
    since = TODAY - timedelta(days=int(_days(visit)))
    return [order for order in visit.shop.orders.values() if order.is_sale and order.placed > since]


def _category_totals(sales: list[Order]) -> list[tuple[str, int]]:
    totals: Counter[str] = Counter()
    for order in sales:
        for line in order.lines:
            totals[line.product.category] += line.total
    return totals.most_common()


def _by_category(sales: list[Order]) -> list[dict[str, object]]:
    return [{"name": name, "total": cents} for name, cents in _category_totals(sales)]
