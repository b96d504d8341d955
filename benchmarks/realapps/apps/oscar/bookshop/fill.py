"""Made-up stock, customers and orders. Runs in the app's own Python."""

import datetime
import io
import random
from decimal import Decimal

from django.contrib.auth.models import User
from django.contrib.flatpages.models import FlatPage
from django.contrib.sites.models import Site
from django.core.files.images import ImageFile
from django.utils import timezone
from oscar.apps.address.models import Country, UserAddress
from oscar.apps.basket.models import Basket
from oscar.apps.catalogue.categories import create_from_breadcrumbs
from oscar.apps.catalogue.models import Option, Product, ProductClass
from oscar.apps.catalogue.reviews.models import ProductReview
from oscar.apps.checkout.calculators import OrderTotalCalculator
from oscar.apps.communication.models import CommunicationEventType, Notification
from oscar.apps.offer.applicator import Applicator
from oscar.apps.offer.models import Benefit, Condition, ConditionalOffer, Range
from oscar.apps.order.models import ShippingAddress
from oscar.apps.order.utils import OrderCreator
from oscar.apps.partner.models import Partner
from oscar.apps.partner.strategy import Default
from oscar.apps.shipping.methods import Free
from oscar.apps.voucher.models import Voucher, VoucherSet
from oscar.apps.wishlists.models import WishList
from PIL import Image, ImageDraw

FIRST = ["Zoë", "Søren", "Amara", "José", "Łucja", "Tom"]
LAST = ["Müller", "O'Neill", "Okafor", "Peña", "Hart"]
STARTS = ["The Secret", "A History", "Songs", "The Last Map", "Gardens", "Cafés"]
ENDS = [
    "the North",
    "Zürich",
    "the Deep Sea",
    "Winter",
    "São Paulo",
    "the Moon",
    "Small Things",
    "the Orchard",
]
SHELVES = [
    "Fiction > Crime",
    "Fiction > Fantasy",
    "Non-fiction > Travel",
    "Non-fiction > Cookery",
    "Poetry",
]
chance = random.Random(1)
now = timezone.now()
days = datetime.timedelta(days=1)


def cover(number):
    image = Image.new("RGB", (300, 440), (60 + number * 37 % 170, 50 + number * 17 % 120, 110))
    ImageDraw.Draw(image).rectangle((40, 60, 260, 170), fill=(245, 238, 220))
    image.save(file := io.BytesIO(), "JPEG")
    return ImageFile(file, name=f"cover-{number}.jpg")


Site.objects.update(name="Lantern Books")
for code, name in (("FR", "France"), ("DE", "Germany"), ("GB", "United Kingdom")):
    country = Country.objects.create(
        iso_3166_1_a2=code, printable_name=name, name=name, is_shipping_country=True
    )
admin = User.objects.create_superuser(
    "admin", "admin@example.test", "demo-pass-123", first_name="Ada", last_name="Marsh"
)
customers = [admin] + [
    User.objects.create_user(
        f"reader{n}",
        f"reader{n}@example.test",
        first_name=FIRST[n % 6],
        last_name=LAST[n % 5],
        date_joined=now - n * 9 * days,
    )
    for n in range(26)
]
partners = [
    Partner.objects.create(name=name) for name in ("Northern Wholesale", "Éditions du Phare")
]
book = ProductClass.objects.create(name="Book")
book.attributes.create(name="Author", code="author", type="text")
book.attributes.create(name="Pages", code="pages", type="integer")
Option.objects.create(name="Gift message", type="text")
shelves = [create_from_breadcrumbs(trail) for trail in SHELVES]

books = []
for n in range(48):
    title = f"{STARTS[n % 6]} of {ENDS[n // 6]}"
    product = Product(
        product_class=book,
        title=title,
        upc=f"97800000{n:05}",
        description=f"<p>{title}, in a new edition.</p>",
    )
    product.attr.author, product.attr.pages = f"{FIRST[n % 6]} {LAST[n % 5]}", 120 + n * 7
    product.save()
    product.categories.add(shelves[n % 5])
    product.images.create(original=cover(n), caption=title)
    product.stockrecords.create(
        partner=partners[n % 2],
        partner_sku=f"LB-{n:03}",
        price=Decimal(chance.randrange(5, 40)) + Decimal("0.99"),
        num_in_stock=0 if n % 16 == 7 else 40,
        low_stock_threshold=39 if n % 9 == 0 else None,
    )
    books.append(product)
bag = Product.objects.create(
    product_class=ProductClass.objects.create(name="Gift"),
    title="Canvas book bag",
    structure="parent",
)
bag.categories.add(create_from_breadcrumbs("Gifts"))
bag.images.create(original=cover(99))
for colour in ("Red", "Navy"):
    child = Product.objects.create(
        parent=bag, title=f"Canvas book bag, {colour}", structure="child"
    )
    child.stockrecords.create(
        partner=partners[0], partner_sku=f"BAG-{colour}", price=12, num_in_stock=20
    )

everything = Range.objects.create(name="Everything", includes_all_products=True, is_public=True)
picks = Range.objects.create(name="Staff picks", is_public=True)
for product in books[:6]:
    picks.add_product(product)


def offer(name, products, percent, **fields):
    return ConditionalOffer.objects.create(
        name=name,
        description=f"{percent}% off.",
        condition=Condition.objects.create(range=products, type=Condition.COUNT, value=1),
        benefit=Benefit.objects.create(range=products, type=Benefit.PERCENTAGE, value=percent),
        **fields,
    )


offer("Staff picks for less", picks, 10)
offer(
    "Summer reading", everything, 15, start_datetime=now - 200 * days, end_datetime=now - 120 * days
)
offer("Flash sale", everything, 25).suspend()
by_code = offer("Welcome discount", everything, 5, offer_type=ConditionalOffer.VOUCHER)
valid = {"start_datetime": now - 30 * days, "end_datetime": now + 3000 * days}
for name in ("Welcome", "Book club", "Students"):
    Voucher.objects.create(name=name, code=name.upper().replace(" ", ""), **valid).offers.add(
        by_code
    )
for name in ("Fair leaflets", "Newsletter"):
    batch = VoucherSet.objects.create(
        name=name, count=4, description="One code for each reader.", **valid
    )
    for n in range(4):
        Voucher.objects.create(
            name=f"{name} {n + 1}", code=f"{name[:4].upper()}{n}", voucher_set=batch, **valid
        ).offers.add(by_code)

in_stock = [product for product in books if product.stockrecords.get().num_in_stock]
for n in range(32):
    user = customers[n % 12 if n % 3 else n % 4]
    basket = Basket.objects.create(owner=user)
    basket.strategy = Default()
    for product in chance.sample(in_stock, 1 + n % 3):
        basket.add_product(product)
    Applicator().apply(basket, user)
    place = {
        "first_name": user.first_name,
        "last_name": user.last_name,
        "line1": f"{user.pk} Quay Street",
        "line4": "Whitby",
        "postcode": "YO21 1AA",
        "country": country,
    }
    UserAddress.objects.get_or_create(user=user, **place)
    charge = Free().calculate(basket)
    order = OrderCreator().place_order(
        basket,
        OrderTotalCalculator().calculate(basket, charge),
        Free(),
        charge,
        user=user,
        shipping_address=ShippingAddress.objects.create(**place),
        date_placed=now - (31 - n) * days,
    )
    basket.submit()
    for status in ("Being processed", "Complete")[: n % 3]:
        order.set_status(status)

for n in range(14):
    ProductReview.objects.create(
        product=books[47 - n % 7],
        user=customers[1 + n],
        score=1 + n * 3 % 5,
        title=("Could not put it down", "Très bien", "A slow start")[n % 3],
        body="I read it over one weekend.",
        status=ProductReview.APPROVED if n % 4 else ProductReview.FOR_MODERATION,
    )
wishes = WishList.objects.create(owner=admin, name="Birthday")
for product in books[10:13]:
    wishes.add(product)
Notification.objects.create(
    recipient=admin, subject="Your order has been sent", body="It should arrive on Friday."
)
CommunicationEventType.objects.create(
    code="ORDER_PLACED", name="Order placed", category=CommunicationEventType.ORDER_RELATED
)
FlatPage.objects.create(
    url="/about/", title="About us", content="<p>A small bookshop by the sea.</p>"
).sites.add(1)
