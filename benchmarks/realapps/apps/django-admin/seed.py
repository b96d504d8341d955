"""Seed the shop and serve its Django admin."""

from datetime import UTC, datetime, timedelta

import django
import seedkit
from django.conf import settings
from django.core.management import call_command

CONTRIB = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
settings.configure(
    DEBUG=False,
    SECRET_KEY="only-for-local-tests",
    ALLOWED_HOSTS=["127.0.0.1", "localhost"],
    ROOT_URLCONF="shop.urls",
    STATIC_URL="/static/",
    TIME_ZONE="UTC",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}},
    INSTALLED_APPS=[f"django.contrib.{name}" for name in CONTRIB] + ["shop"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
    LOGGING={
        "version": 1,
        "disable_existing_loggers": False,
        "root": {"handlers": ["stderr"]},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
    },
)
django.setup()

from django.contrib.auth.models import Group, Permission, User  # noqa: E402
from django.db import transaction  # noqa: E402
from shop import models as m  # noqa: E402


@transaction.atomic
def fill():
    start = datetime(2023, 10, 1, 9, tzinfo=UTC)
    User.objects.create_superuser("admin", "admin@example.com", "demo-pass-123", date_joined=start)
    clerk = User.objects.create_user(
        "clerk", "clerk@example.com", "clerk-pass-123", is_staff=True, date_joined=start
    )
    clerk.user_permissions.set(
        Permission.objects.filter(codename__in=["view_customer", "view_tag"])
    )
    Group.objects.create(name="Warehouse")
    countries = [
        m.Country.objects.create(code=code, name=name)
        for code, name in [("PT", "Portugal"), ("KE", "Kenya"), ("JP", "Japan")]
    ]
    suppliers = [
        m.Supplier.objects.create(
            name=f"Supplier {letter}",
            country=countries[i % 3],
            email=f"sales-{letter.lower()}@example.com",
        )
        for i, letter in enumerate("ABCDEF")
    ]
    tags = [m.Tag.objects.create(name=name) for name in ("kitchen", "gift", "sale", "new")]
    products = []
    for colour in ("Red", "Blue", "Green", "Grey", "White", "Black"):
        for thing in (
            "mug",
            "bowl",
            "teapot",
            "jug",
            "plate",
            "tray",
            "vase",
            "lamp",
            "jar",
            "pan",
        ):
            i = len(products)
            products.append(
                m.Product.objects.create(
                    name=f"{colour} {thing}",
                    slug=f"{colour.lower()}-{thing}",
                    price=4.5 + i,
                    description=f"A {colour.lower()} {thing}.",
                    stock=i * 7 % 40,
                    active=i % 9 != 0,
                    supplier=suppliers[i % 6],
                )
            )
            products[-1].tags.set(tags[i % 4 : i % 4 + 2])
    customers = [
        m.Customer.objects.create(
            name=f"Customer {i:02}",
            email=f"customer{i}@example.com",
            street=f"{i} Sample Street",
            town=f"Town {i % 5 + 1}",
            region=("North", "South")[i % 2],
            postcode=f"{1000 + i}",
        )
        for i in range(1, 16)
    ]
    for i in range(40):
        order = m.Order.objects.create(
            customer=customers[i % 12],
            status=m.Order.STATES[i % 4][0],
            placed=start + timedelta(days=i * 5),
        )
        for j in range(i % 3 + 1):
            m.OrderLine.objects.create(
                order=order, product=products[(i + j * 17) % 60], quantity=j + 1
            )


def seed():
    call_command("migrate", run_syncdb=True, verbosity=0)
    fill()


def serve():
    call_command("runserver", seedkit.ADDRESS, "--noreload", "--insecure")


seedkit.main(seed, serve)
