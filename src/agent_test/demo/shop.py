"""The shop's records. Money is in cents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import count

TODAY = date(2025, 6, 30)  # fixed, so that every run sees the same pages
STATUSES = ("pending", "paid", "shipped", "refunded", "cancelled")
SEGMENTS = ("Retail", "Wholesale", "Partner")
REGIONS = ("East", "Central", "West")
STAFF = ("Morgan Reyes", "Priya Nair", "Tomas Berg")


@dataclass
class Address:
    street: str
    city: str
    postcode: str

    @property
    def region(self) -> str:
        return REGIONS[int(self.postcode[0]) * len(REGIONS) // 10]


@dataclass
class Note:
    id: str
    author: str
    text: str


@dataclass
class Customer:
    id: str
    name: str
    email: str
    segment: str
    address: Address
    newsletter: bool = False
    notes: dict[str, Note] = field(default_factory=dict)


@dataclass
class Product:
    slug: str
    name: str
    category: str
    description: str
    price: int
    cost: int
    stock: int
    published: bool = True
    reviews: dict[str, Note] = field(default_factory=dict)

    @property
    def initials(self) -> str:
        return "".join(word[0] for word in self.name.split()[:2]).upper()

    @property
    def low_on_stock(self) -> bool:
        return self.stock < 10


@dataclass
class Line:
    product: Product
    quantity: int
    price: int

    @property
    def total(self) -> int:
        return self.quantity * self.price


@dataclass
class Order:
    number: str
    placed: date
    customer: Customer | None  # None: a guest checkout
    email: str
    address: Address
    status: str
    lines: list[Line]
    assignee: str = STAFF[0]
    notes: dict[str, Note] = field(default_factory=dict)

    @property
    def buyer(self) -> str:
        return self.customer.name if self.customer else "Guest"

    @property
    def total(self) -> int:
        return sum(line.total for line in self.lines)

    @property
    def state(self) -> dict[str, bool]:
        """The status as flags, since templates cannot compare."""
        return {status: status == self.status for status in STATUSES}

    @property
    def is_sale(self) -> bool:
        return self.status in ("paid", "shipped")


@dataclass
class Profile:
    name: str
    email: str


@dataclass
class Shop:
    profile: Profile
    orders: dict[str, Order]
    customers: dict[str, Customer]
    products: dict[str, Product]
    notifications: dict[str, bool]
    plan: str = "Growth"
    _ids: Iterator[int] = field(default_factory=lambda: count(1061))

    def new_id(self) -> str:
        return str(next(self._ids))

    def newest_orders(self) -> list[Order]:
        return sorted(self.orders.values(), key=lambda order: -int(order.number))

    def orders_of(self, customer: Customer) -> list[Order]:
        return [order for order in self.newest_orders() if order.customer is customer]


def revenue(orders: Iterable[Order]) -> int:
    return sum(order.total for order in orders if order.is_sale)
