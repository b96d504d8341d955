"""The list of customers, and each one's page."""

from agent_test.demo import faults, forms
from agent_test.demo.layout import options, page
from agent_test.demo.shop import SEGMENTS, STAFF, Customer, Note, revenue
from agent_test.demo.web import Response, Router, Visit, as_json, done, find

router = Router()

_SEGMENTS = [(name, name) for name in SEGMENTS]
_ZONES = [
    {"region": "West", "days": 2},
    {"region": "Central", "days": 3},
    {"region": "East", "days": 5},
]


@router.on("GET /customers")
def customer_list(visit: Visit) -> Response:
    return page(visit, "customers", "Customers", segments=options(_SEGMENTS, ""), address=None)


@router.on("POST /api/customers/search", writes=False)
def search(visit: Visit) -> Response:
    shop, data = visit.shop, visit.request.data
    words = str(data.get("query", "")).strip().casefold()
    found = [
        {
            "id": customer.id,
            "name": customer.name,
            "email": customer.email,
            "city": customer.address.city,
            "segment": customer.segment,
            "orders": len(shop.orders_of(customer)),
            "spent": revenue(shop.orders_of(customer)),
        }
        for customer in sorted(shop.customers.values(), key=lambda each: each.name.casefold())
        if data.get("segment", "") in ("", customer.segment)
        and words in f"{customer.name} {customer.email} {customer.address.city}".casefold()
    ]
    return as_json({"customers": found})


@router.on("GET /customers/:key")
def customer_page(visit: Visit, key: str) -> Response:
    customer = find(visit.shop.customers, key)
    orders = visit.shop.orders_of(customer)
    return page(
        visit,
        "customer",
        customer.name,
        customer=customer,
        orders=orders,
        spent=revenue(orders),
        segments=options(_SEGMENTS, customer.segment),
        notes=list(customer.notes.values()),
        notes_url=f"/api/customers/{key}/notes",
        delivery={"zones": None if faults.DELIVERY_ZONE in visit.faults else _ZONES},
    )


@router.on("POST /api/customers")
def create(visit: Visit) -> Response:
    details, address = _details(visit), forms.address(visit.request)
    customer = Customer(visit.shop.new_id(), *details, address)
    visit.shop.customers[customer.id] = customer
    return done(f"{customer.name} was added.", location=f"/customers/{customer.id}")


@router.on("PUT /api/customers/:key")
def edit(visit: Visit, key: str) -> Response:
    customer = find(visit.shop.customers, key)
    customer.name, customer.email, customer.segment = _details(visit)
    return done("The customer was saved.")


@router.on("PUT /api/customers/:key/address")
def change_address(visit: Visit, key: str) -> Response:
    find(visit.shop.customers, key).address = forms.address(visit.request)
    return done("The address was saved.")


@router.on("PUT /api/customers/:key/newsletter")
def subscribe(visit: Visit, key: str) -> Response:
    customer = find(visit.shop.customers, key)
    customer.newsletter = forms.switch(visit.request)
    return done("Subscribed." if customer.newsletter else "Unsubscribed.")


@router.on("DELETE /api/customers/:key")
def delete(visit: Visit, key: str) -> Response:
    customer = find(visit.shop.customers, key)
    for order in visit.shop.orders_of(customer):
        order.customer = None
    del visit.shop.customers[key]
    return done(f"{customer.name} was deleted.", location="/customers")


@router.on("POST /api/customers/:key/notes")
def add_note(visit: Visit, key: str) -> Response:
    note = Note(visit.shop.new_id(), STAFF[0], forms.text(visit.request, "note"))
    find(visit.shop.customers, key).notes[note.id] = note
    return done("The note was added.")


@router.on("DELETE /api/customers/:key/notes/:note")
def delete_note(visit: Visit, key: str, note: str) -> Response:
    notes = find(visit.shop.customers, key).notes
    del notes[find(notes, note).id]
    return done("The note was deleted.")


def _details(visit: Visit) -> tuple[str, str, str]:
    request = visit.request
    name, email = forms.text(request, "name"), forms.text(request, "email", forms.EMAIL)
    return name, email, forms.choice(request, "segment", SEGMENTS)
