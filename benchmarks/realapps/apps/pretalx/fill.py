"""A made-up conference with a released schedule. Runs in the app's own Python."""

import datetime
import io
import random

from django.core.files.base import ContentFile
from django.utils import timezone
from django_scopes import scope, scopes_disabled
from PIL import Image, ImageDraw
from pretalx.common.models.settings import GlobalSettings
from pretalx.event.models import Event, Team
from pretalx.event.utils import create_organiser_with_team
from pretalx.person.models import SpeakerInformation, SpeakerProfile, User
from pretalx.schedule.models import Room
from pretalx.submission.models import (
    Answer,
    Question,
    Resource,
    Review,
    Submission,
    SubmissionType,
    Tag,
    Track,
)

FIRST = ["Zoë", "Søren", "Amara", "José", "Łucja", "Tom"]
LAST = ["Müller", "O'Neill", "Okafor", "Peña", "Hart"]
ANGLES = [
    "Mapping",
    "Ten years of",
    "Measuring",
    "A beginner's guide to",
    "Rethinking",
    "Open data on",
    "Teaching with",
]
SUBJECTS = [
    "rivers",
    "cycle lanes",
    "street trees",
    "night trains",
    "São Paulo's buses",
    "old maps",
    "tides",
    "city noise",
]
chance = random.Random(1)


def portrait(number):
    image = Image.new("RGB", (200, 200), (60 + number * 37 % 170, 120, 170))
    ImageDraw.Draw(image).ellipse((55, 40, 145, 130), fill=(245, 225, 200))
    image.save(file := io.BytesIO(), "PNG")
    return ContentFile(file.getvalue())


settings = GlobalSettings().settings
settings.update_check_enabled, settings.update_check_ack = False, True
admin = User.objects.create_user(
    email="admin@example.test", password="demo-pass-123", name="Ada Marsh", is_administrator=True
)
first_day = timezone.now().date() + datetime.timedelta(days=300)
with scopes_disabled():
    organiser, team = create_organiser_with_team(
        name="Open Maps Society", slug="openmaps", users=[admin]
    )
    team.all_events = team.is_reviewer = True
    team.save()
    event = Event.objects.create(
        name="Map Days",
        slug="mapdays",
        organiser=organiser,
        is_public=True,
        date_from=first_day,
        date_to=first_day + datetime.timedelta(days=1),
        timezone="Europe/Berlin",
        email="team@example.test",
        locale_array="en,de",
        content_locale_array="en,de",
        locale="en",
        landing_page_text="Two days of talks about maps and the people who make them.",
    )

with scope(event=event):
    event.feature_flags["use_tracks"] = True
    event.save()
    event.cfp.headline, event.cfp.text = (
        "Tell us about your maps",
        "We welcome first-time speakers.",
    )
    event.cfp.deadline = event.datetime_from - datetime.timedelta(days=7)
    event.cfp.save()
    reviewing, selecting = event.review_phases.order_by("position")
    reviewing.start, reviewing.end = timezone.now(), event.cfp.deadline
    selecting.start, selecting.end = event.cfp.deadline, event.datetime_from
    reviewing.save()
    selecting.save()
    kinds = [
        event.cfp.default_type,
        SubmissionType.objects.create(event=event, name="Workshop", default_duration=60),
    ]
    tracks = [
        Track.objects.create(event=event, name=n, color=c)
        for n, c in (("Cities", "#1d6fa5"), ("Nature", "#2e7d32"), ("Société", "#a5391d"))
    ]
    rooms = [
        Room.objects.create(event=event, name=name, position=n, capacity=80)
        for n, name in enumerate(("Main hall", "Große Bühne"))
    ]
    tags = [
        Tag.objects.create(event=event, tag=name, color="#6a4fa3")
        for name in ("keynote", "needs mentor")
    ]
    level = Question.objects.create(
        event=event, question="Who is it for?", variant="choices", target="submission"
    )
    levels = [
        level.options.create(answer=name) for name in ("Beginners", "Practitioners", "Experts")
    ]
    diet = Question.objects.create(
        event=event, question="Any dietary needs?", variant="string", target="speaker", position=1
    )
    SpeakerInformation.objects.create(
        event=event, title="Getting here", text="Take tram 4 to the last stop."
    )

    speakers = []
    for n in range(30):
        user = User.objects.create_user(
            email=f"speaker{n}@example.test", name=f"{FIRST[n % 6]} {LAST[n % 5]}"
        )
        SpeakerProfile.objects.create(
            user=user, event=event, biography=f"Has been making maps for {n + 2} years."
        )
        if n % 3:
            user.avatar.save(f"portrait-{n}.png", portrait(n))
        else:
            Answer.objects.create(question=diet, person=user, answer="Vegetarian")
        speakers.append(user)
    reviewers = [
        User.objects.create_user(email=f"reviewer{n}@example.test", name=name)
        for n, name in enumerate(("Nguyễn Lan", "Piet Visser"))
    ]
    Team.objects.create(
        organiser=organiser, name="Reviewers", is_reviewer=True, all_events=True
    ).members.add(*reviewers)
    category = event.score_categories.get()

    for n in range(56):
        subject = SUBJECTS[n % 8]
        talk = Submission.objects.create(
            event=event,
            title=f"{ANGLES[n % 7]} {subject}",
            submission_type=kinds[n % 5 == 4],
            track=tracks[n % 3],
            abstract=f"What we learned from **{subject}**, and what we would do again.",
            description="With examples, and time for questions.",
            content_locale="en",
        )
        talk.speakers.add(
            speakers[n % 30 if n % 4 else n // 8], *([speakers[29 - n // 9]] if n % 9 == 1 else [])
        )
        talk.log_action("pretalx.submission.create", person=talk.speakers.first())
        option = chance.choice(levels)
        Answer.objects.create(
            question=level, submission=talk, answer=str(option.answer)
        ).options.add(option)
        if n % 7 == 0:
            talk.tags.add(tags[n % 2])
            Resource(submission=talk, description="Notes").resource.save(
                "notes.txt", ContentFile(b"Notes for the talk.\n")
            )
        for reviewer in reviewers[: n % 3]:
            review = Review.objects.create(submission=talk, user=reviewer, text="A clear proposal.")
            review.scores.add(chance.choice(category.scores.all()))
            review.save()
        if n < 24:
            talk.accept(person=admin)
        elif n > 47:
            talk.reject(person=admin)
        if n < 20:
            talk.confirm(person=admin)
            start = event.datetime_from + datetime.timedelta(days=n // 10, hours=10 + n % 10 // 2)
            talk.slots.update(
                room=rooms[n % 2],
                start=start,
                end=start + datetime.timedelta(minutes=talk.get_duration()),
            )
    for mail in event.queued_mails.all()[:10]:
        mail.sent = timezone.now()
        mail.save()
    event.wip_schedule.freeze("1.0", user=admin, notify_speakers=False)
