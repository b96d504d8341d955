"""The records that every demo starts with."""

from dataclasses import replace
from datetime import timedelta
from random import Random

from agent_test.demo.shop import (
    SEGMENTS,
    STAFF,
    TODAY,
    Address,
    Customer,
    Line,
    Note,
    Order,
    Product,
    Profile,
    Shop,
)

GUEST_ORDER_NUMBER = 1049

_PEOPLE = (
    *("Ada Whitfield", "Bruno Keller", "Camille Okafor", "Dev Malhotra", "Elena Petrova"),
    *("Farid Haddad", "Greta Lindqvist", "Hiro Tanaka", "Imani Brooks", "Jonas Vogel"),
    *("Keiko Mori", "Luis Ortega", "Maren Holt", "Nadia Rahman", "Owen Pryce", "Paula Mendes"),
)
_PLACES = (
    ("Portland", "97205"),
    ("Boston", "02116"),
    ("Chicago", "60614"),
    ("Madison", "53703"),
    ("Oakland", "94612"),
)
_STREETS = ("Alder Street", "Mill Road", "Quarry Lane", "Union Avenue")
_PRODUCTS = (
    ("Walnut desk tray", "Desk", 4800, 34, "Oiled walnut, sized for letters and notebooks."),
    ("Brass task lamp", "Lighting", 18900, 12, "A weighted base and a dimmable warm bulb."),
    ("Linen notebook", "Paper", 1850, 140, "192 dotted pages that lie flat."),
    ("Cork desk mat", "Desk", 3900, 58, "Natural cork on a backing that does not slip."),
    ("Paper pendant shade", "Lighting", 7400, 6, "Folded by hand from mulberry paper."),
    ("Weekly planner", "Paper", 2400, 85, "Undated, with a week on each spread."),
    ("Oak monitor stand", "Desk", 12900, 21, "Solid oak, with room for a keyboard below."),
    ("Canvas tool roll", "Storage", 5600, 0, "Waxed canvas with nine pockets."),
    ("Steel archive box", "Storage", 6200, 43, "Powder-coated, and made to stack."),
    ("Clip reading light", "Lighting", 2900, 67, "Runs for forty hours on a charge."),
    ("Letterpress card set", "Paper", 950, 8, "Six cotton cards with envelopes."),
    ("Felt storage basket", "Storage", 4400, 29, "Thick wool felt with leather handles."),
)


def seed() -> Shop:
    random = Random(7)
    customers = [_customer(random, number, name) for number, name in enumerate(_PEOPLE, 1)]
    products = [_product(*row) for row in _PRODUCTS]
    orders = [_order(random, number, customers, products) for number in range(1001, 1061)]
    return Shop(
        profile=Profile("Larkspur Supply", "hello@example.com"),
        orders={order.number: order for order in orders},
        customers={customer.id: customer for customer in customers},
        products={product.slug: product for product in products},
        notifications={"orders": True, "stock": True, "digest": False},
    )


def _customer(random: Random, number: int, name: str) -> Customer:
    street = f"{random.randint(4, 380)} {random.choice(_STREETS)}"
    return Customer(
        id=str(number),
        name=name,
        email=f"{name.lower().replace(' ', '.')}@example.com",
        segment=random.choices(SEGMENTS, weights=(5, 3, 2))[0],
        address=Address(street, *random.choice(_PLACES)),
        newsletter=number % 3 != 0,
        notes={"1": Note("1", STAFF[1], "Prefers deliveries before noon.")} if number % 2 else {},
    )


def _product(name: str, category: str, price: int, stock: int, description: str) -> Product:
    reviews = [
        Note("1", _PEOPLE[price % 7], "Well made, and it arrived a day early."),
        Note("2", _PEOPLE[7 + price % 9], "A little smaller than I expected, but lovely."),
    ]
    return Product(
        slug=name.lower().replace(" ", "-"),
        name=name,
        category=category,
        description=description,
        price=price,
        cost=price * 58 // 100,
        stock=stock,
        published=stock > 0,
        reviews={review.id: review for review in reviews},
    )


def _order(
    random: Random, number: int, customers: list[Customer], products: list[Product]
) -> Order:
    age = 1060 - number
    customer = random.choice(customers)
    guest = number == GUEST_ORDER_NUMBER
    open_statuses = ("pending", "paid", "shipped", "paid", "pending", "shipped", "cancelled")
    status = open_statuses[age % 7] if age < 22 else "shipped"
    return Order(
        number=str(number),
        placed=TODAY - timedelta(days=age * 3),
        customer=None if guest else customer,
        email="guest@example.com" if guest else customer.email,
        address=replace(customer.address),
        status="refunded" if age % 13 == 9 else status,
        lines=[
            Line(product, random.randint(1, 6), product.price)
            for product in random.sample(products, random.randint(1, 3))
        ],
        assignee=random.choice(STAFF),
    )
