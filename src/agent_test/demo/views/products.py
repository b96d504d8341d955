"""The catalogue, and each product's page."""

from collections.abc import Callable
from typing import Any

from agent_test.demo import faults, forms
from agent_test.demo.layout import options, page
from agent_test.demo.shop import Product
from agent_test.demo.template import money
from agent_test.demo.web import Response, Router, Visit, as_json, crash, done, find, redirect

router = Router()

_ORDERINGS: dict[str, Callable[[Product], Any]] = {
    "name": lambda product: product.name.casefold(),
    "price": lambda product: product.price,
    "stock": lambda product: product.stock,
}
_WAREHOUSES = ("Portland", "Chicago", "Boston")


@router.on("GET /products")
def catalogue(visit: Visit) -> Response:
    request, products = visit.request, visit.shop.products.values()
    category, ordering = request.query.get("category", ""), request.query.get("sort", "name")
    shown = [product for product in products if category in ("", product.category)]
    return page(
        visit,
        "products",
        "Products",
        products=sorted(shown, key=_ORDERINGS.get(ordering, _ORDERINGS["name"])),
        count=len(shown),
        chosen_category=category,
        orderings=options(((name, name.capitalize()) for name in _ORDERINGS), ordering),
        categories=[
            {
                "label": name or "All",
                "href": request.link(category=name),
                "current": name == category,
            }
            for name in ("", *sorted({product.category for product in products}))
        ],
    )


@router.on("GET /api/supplier-prices")
def supplier_prices(visit: Visit) -> Response:
    if faults.SUPPLIER_PRICES in visit.faults:
        raise crash()
    products = visit.shop.products.values()
    return as_json({"facts": sorted((product.name, money(product.cost)) for product in products)})


@router.on("GET /products/:slug")
def product_page(visit: Visit, slug: str) -> Response:
    product = find(visit.shop.products, slug)
    share = product.stock // 4
    levels = (product.stock - 2 * share, share, share)
    chart = {
        "type": "stacked" if faults.STOCK_CHART in visit.faults else "bar",
        "points": [{"label": w, "value": n} for w, n in zip(_WAREHOUSES, levels, strict=True)],
    }
    reviews = list(product.reviews.values())
    return page(visit, "product", product.name, product=product, chart=chart, reviews=reviews)


@router.on("PUT /api/products/:slug")
def edit(visit: Visit, slug: str) -> Response:
    product, request = find(visit.shop.products, slug), visit.request
    product.name, product.description, product.price = (
        forms.text(request, "name"),
        forms.text(request, "description"),
        round(forms.number(request, "price", 0.5, 10_000) * 100),
    )
    return done("The product was saved.")


@router.on("PUT /api/products/:slug/published")
def publish(visit: Visit, slug: str) -> Response:
    product = find(visit.shop.products, slug)
    product.published = forms.switch(visit.request)
    return done("The product is on sale." if product.published else "The product is hidden.")


@router.on("POST /api/products/:slug/deliveries")
def receive_stock(visit: Visit, slug: str) -> Response:
    find(visit.shop.products, slug).stock += int(forms.number(visit.request, "quantity", 1, 500))
    return done("The delivery was booked in.")


@router.on("GET /products/:slug/reviews/:review/delete", writes=True)
def delete_review(visit: Visit, slug: str, review: str) -> Response:
    find(visit.shop.products, slug).reviews.pop(review, None)
    return redirect(f"/products/{slug}")
