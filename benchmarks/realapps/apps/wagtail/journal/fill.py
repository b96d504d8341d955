"""Made-up content. Runs in the app's own Python."""

import datetime
import io
import json

from django.contrib.auth.models import Group, User
from django.core.files.base import ContentFile
from django.core.files.images import ImageFile
from django.utils import timezone
from PIL import Image as Picture
from PIL import ImageDraw
from wagtail.contrib.forms.models import FormSubmission
from wagtail.contrib.redirects.models import Redirect
from wagtail.contrib.search_promotions.models import Query, SearchPromotion
from wagtail.documents.models import Document
from wagtail.images.models import Image
from wagtail.log_actions import log
from wagtail.models import Collection, Locale, Page, Site

from journal.models import ArticlePage, Author, FormField, FormPage, Masthead, SectionPage, Topic

PEOPLE = [
    "Zoë Müller",
    "Søren Lindqvist",
    "Amara Okafor",
    "José Peña",
    "Łucja Wójcik",
    "Nguyễn Lan",
]
PLACES = [
    "the lighthouse",
    "Café Ørsted",
    "the fish market",
    "Smuggler's Cove",
    "the old ferry",
    "North Pier",
    "the boatyard",
]
ANGLES = [
    "A morning at",
    "Saving",
    "Ten years of",
    "Winter comes to",
    "Who runs",
    "Letters about",
    "Painting",
    "A last look at",
]


def picture(number):
    image = Picture.new("RGB", (800, 530), (40 + number * 23 % 180, 110 + number * 7 % 90, 190))
    ImageDraw.Draw(image).ellipse(
        (80 + number * 12, 90, 300 + number * 12, 310), fill=(250, 220, 120)
    )
    image.save(file := io.BytesIO(), "JPEG")
    return ImageFile(file, name=f"harbour-{number}.jpg")


admin = User.objects.create_superuser(
    "admin", "admin@example.test", "demo-pass-123", first_name="Ada", last_name="Marsh"
)
for number, person in enumerate(PEOPLE):
    first, last = person.split()
    user = User.objects.create_user(
        f"writer{number}", f"writer{number}@example.test", first_name=first, last_name=last
    )
    user.groups.add(Group.objects.get(name="Editors" if number else "Moderators"))

collections = [
    Collection.get_first_root_node().add_child(name=name) for name in ("Photographs", "Archive")
]
images, documents = [], []
for number in range(35):
    title = f"View {number + 1} of {PLACES[number % 7]}"
    image = Image.objects.create(
        title=title,
        file=picture(number),
        collection=collections[number % 2],
        uploaded_by_user=admin,
    )
    image.get_file_size()
    image.tags.add(("harbour", "boats", "été")[number % 3])
    images.append(image)
for number, title in enumerate(
    ["Tide tables", "Ferry timetable", "Règlement du port", "Mooring fees", "Style guide"]
):
    file = ContentFile(f"{title}\n".encode(), name=f"document-{number}.txt")
    documents.append(
        Document.objects.create(title=title, file=file, collection=collections[number % 2])
    )
    documents[-1].get_file_size()
    documents[-1].get_file_hash()

authors = []
for person, portrait in zip(PEOPLE, images, strict=False):
    authors.append(
        Author.objects.create(
            name=person, biography=f"{person} writes about the coast.", portrait=portrait
        )
    )
    log(authors[-1], "wagtail.create", user=admin, revision=authors[-1].save_revision(user=admin))
topics = [
    Topic.objects.create(name=name, locale=Locale.get_default())
    for name in ("History", "Food", "Weather", "Société")
]
for topic in topics:
    log(topic, "wagtail.create", user=admin)


def publish(parent, page):
    page.owner = admin
    parent.add_child(instance=page)
    page.save_revision(user=admin, log_action=True).publish(user=admin)
    page.refresh_from_db()
    return page


welcome = Page.objects.get(depth=2)
home = publish(
    Page.get_first_root_node(),
    SectionPage(title="Harbour Journal", intro="<p>Stories from the waterfront.</p>"),
)
Site.objects.update(root_page=home, hostname="127.0.0.1", port=80, site_name="Harbour Journal")
welcome.delete()
Masthead.objects.create(site=Site.objects.get(), editor="Ada Marsh", email="desk@example.test")
news = publish(home, SectionPage(title="News", intro="<p>What happened this season.</p>"))
publish(home, SectionPage(title="About us", intro="<p>We are six writers and <b>one boat</b>.</p>"))

articles = []
for number in range(56):
    place = PLACES[number % 7]
    body = [
        {
            "type": "paragraph",
            "value": f"<p>At {place} the gulls were <i>loud</i>.</p>",
        },
        {"type": "image", "value": images[number % 35].pk},
        {"type": "quote", "value": "It has always been like this."}
        if number % 3
        else {"type": "document", "value": documents[number % 5].pk},
    ]
    page = ArticlePage(
        title=f"{ANGLES[number % 8]} {place}",
        slug=f"story-{number + 1}",
        date=datetime.date(2023, 1, 9) + datetime.timedelta(days=number * 5),
        author=authors[number % 6 if number % 2 else 0],
        topic=topics[number % 4],
        body=json.dumps(body),
    )
    articles.append(publish(news, page))
for page in articles[:6]:
    page.title += " (revised)"
    page.save_revision(user=admin, log_action=True)
for page in articles[2:4]:
    page.get_workflow().start(page, User.objects.get(username="writer1"))
for page in articles[6:8]:
    page.unpublish(user=admin)
for page in articles[8:10]:
    Page.objects.filter(pk=page.pk).update(locked=True, locked_by=admin, locked_at=timezone.now())

fields = [
    FormField(label=label, field_type=kind)
    for label, kind in (("Name", "singleline"), ("Email", "email"), ("Message", "multiline"))
]
for field in fields:
    field.clean_name = field.label.lower()
contact = publish(home, FormPage(title="Contact", form_fields=fields))
for number in range(24):
    answers = {
        "name": PEOPLE[number % 6],
        "email": f"reader{number}@example.test",
        "message": f"More on {PLACES[number % 7]}, please.",
    }
    FormSubmission.objects.create(page=contact, form_data=answers)
for number, page in enumerate(articles[10:15]):
    Redirect.add_redirect(f"/archive/{number + 1}", page)
SearchPromotion.objects.create(
    query=Query.get("ferry"), page=articles[11], description="Our most read story"
)
