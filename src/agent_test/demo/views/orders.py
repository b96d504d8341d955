"""One order, and everything that changes orders."""

from dataclasses import replace
from datetime import timedelta

from agent_test.demo import faults, forms
from agent_test.demo.layout import page
from agent_test.demo.shop import STAFF, STATUSES, TODAY, Line, Note, Order
from agent_test.demo.template import money
from agent_test.demo.web import HttpError, Response, Router, Visit, as_json, crash, done, find

router = Router()

_NEXT_STATUSES = {"pending": ("paid", "cancelled"), "paid": ("shipped", "refunded")}


@router.on("GET /orders/:number")
def order_page(visit: Visit, number: str) -> Response:
    order = find(visit.shop.orders, number)
    if faults.GUEST_ORDER in visit.faults and order.customer is None:
        raise crash()
    return page(
        visit,
        "order",
        f"Order #{number}",
        order=order,
        notes=list(order.notes.values()),
        notes_url=f"/api/orders/{number}/notes",
    )


@router.on("GET /api/orders/:number")
def overview(visit: Visit, number: str) -> Response:
    order = find(visit.shop.orders, number)
    lines = [(f"{line.quantity} × {line.product.name}", money(line.total)) for line in order.lines]
    facts = [("Customer", order.buyer), ("Status", order.status.capitalize()), *lines]
    return as_json({"facts": [*facts, ("Total", money(order.total))]})


@router.on("GET /api/orders/:number/invoice")
def invoice(visit: Visit, number: str) -> Response:
    order = find(visit.shop.orders, number)
    if order.status in ("pending", "cancelled"):
        raise HttpError(404, "No invoice yet. One is issued when the order is paid.")
    facts = [("Invoice", f"INV-{number}"), ("Sent to", order.email), ("Amount", money(order.total))]
    return as_json({"facts": facts})


@router.on("GET /api/orders/:number/tracking")
def tracking(visit: Visit, number: str) -> Response:
    order = find(visit.shop.orders, number)
    delivered = order.placed + timedelta(days=7) < TODAY
    facts = [
        ("Carrier", "Parcelway"),
        ("Tracking number", f"PW-77{number}"),
        ("Destination", order.address.city),
        ("Latest scan", "Delivered" if delivered else "In transit"),
    ]
    return as_json({"facts": facts})


@router.on("POST /api/orders")
def create(visit: Visit) -> Response:
    request, shop = visit.request, visit.shop
    customer = shop.customers[forms.choice(request, "customer", shop.customers)]
    product = shop.products[forms.choice(request, "product", shop.products)]
    line = Line(product, int(forms.number(request, "quantity", 1, 50)), product.price)
    email, address = forms.text(request, "email", forms.EMAIL), forms.address(request)
    order = Order(shop.new_id(), TODAY, customer, email, address, "pending", [line])
    shop.orders[order.number] = order
    return done(f"Order #{order.number} was created.", location=f"/orders/{order.number}")


@router.on("POST /api/orders/:number/duplicate")
def duplicate(visit: Visit, number: str) -> Response:
    original = find(visit.shop.orders, number)
    order = replace(original, number=visit.shop.new_id(), placed=TODAY, status="pending", notes={})
    visit.shop.orders[order.number] = order
    return done(f"Order #{order.number} was created.", location=f"/orders/{order.number}")


@router.on("PUT /api/orders/:number/status")
def change_status(visit: Visit, number: str) -> Response:
    order = find(visit.shop.orders, number)
    status = forms.choice(visit.request, "status", STATUSES)
    if status not in _NEXT_STATUSES.get(order.status, ()):
        raise HttpError(409, f"A {order.status} order cannot be marked as {status}.")
    order.status = status
    return done(f"Order #{number} is now {status}.")


@router.on("PUT /api/orders/:number/address")
def change_address(visit: Visit, number: str) -> Response:
    find(visit.shop.orders, number).address = forms.address(visit.request)
    return done("The address was saved.")


@router.on("PATCH /api/orders")
def assign(visit: Visit) -> Response:
    assignee = forms.choice(visit.request, "assignee", STAFF)
    for order in _chosen(visit):
        order.assignee = assignee
    return done(f"Assigned to {assignee}.")


@router.on("DELETE /api/orders")
def delete(visit: Visit) -> Response:
    orders = _chosen(visit)
    for order in orders:
        del visit.shop.orders[order.number]
    what = f"Order #{orders[0].number} was" if len(orders) == 1 else f"{len(orders)} orders were"
    return done(f"{what} deleted.", location="/orders")


@router.on("POST /api/orders/:number/notes")
def add_note(visit: Visit, number: str) -> Response:
    note = Note(visit.shop.new_id(), STAFF[0], forms.text(visit.request, "note"))
    find(visit.shop.orders, number).notes[note.id] = note
    return done("The note was added.")


@router.on("DELETE /api/orders/:number/notes/:note")
def delete_note(visit: Visit, number: str, note: str) -> Response:
    notes = find(visit.shop.orders, number).notes
    del notes[find(notes, note).id]
    return done("The note was deleted.")


def _chosen(visit: Visit) -> list[Order]:
    numbers = set(forms.text(visit.request, "numbers").split(","))
    return [find(visit.shop.orders, number) for number in numbers]
