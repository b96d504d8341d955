"""The first page after signing in."""

from agent_test.demo import faults
from agent_test.demo.layout import page
from agent_test.demo.shop import revenue
from agent_test.demo.web import Response, Router, Visit, as_json

router = Router()


@router.on("GET /")
def dashboard(visit: Visit) -> Response:
    shop = visit.shop
    orders = shop.newest_orders()
    return page(
        visit,
        "dashboard",
        "Dashboard",
        revenue=revenue(orders),
        pending=sum(order.status == "pending" for order in orders),
        to_ship=sum(order.status == "paid" for order in orders),
        customers=len(shop.customers),
        orders=orders[:6],
        low_stock=[product for product in shop.products.values() if product.low_on_stock],
    )


@router.on("GET /api/forecast")
def forecast(visit: Visit) -> Response:
    monthly = revenue(visit.shop.orders.values()) / 6
    months = [
        {"label": month, "value": round(monthly * 1.04**ahead)}
        for ahead, month in enumerate(("July", "August", "September"), 1)
    ]
    return as_json({"periods" if faults.FORECAST in visit.faults else "months": months})
