"""The store's profile, notifications and integrations."""

import re

from agent_test.demo import faults, forms
from agent_test.demo.layout import LANGUAGES, language, options, page
from agent_test.demo.shop import Profile
from agent_test.demo.web import HangUp, HttpError, Response, Router, Visit, as_json, done, find

router = Router()

_NOTIFICATIONS = {"orders": "New orders", "stock": "Low stock", "digest": "Weekly digest"}


@router.on("GET /settings")
def settings(visit: Visit) -> Response:
    return page(
        visit,
        "settings",
        "Settings",
        profile=visit.shop.profile,
        languages=options(LANGUAGES.items(), language(visit)),
        notifications=[
            {"key": key, "label": label, "on": visit.shop.notifications[key]}
            for key, label in _NOTIFICATIONS.items()
        ],
    )


@router.on("PUT /api/profile")
def save_profile(visit: Visit) -> Response:
    name = forms.text(visit.request, "name", r".{1,40}")
    visit.shop.profile = Profile(name, forms.text(visit.request, "email", forms.EMAIL))
    return done("The store's details were saved.")


@router.on("PUT /api/notifications/:key")
def notify(visit: Visit, key: str) -> Response:
    label, on = find(_NOTIFICATIONS, key), forms.switch(visit.request)
    visit.shop.notifications[key] = on
    return done(f"{label}: {'on' if on else 'off'}.")


@router.on("GET /api/tax-ids")
def check_tax_id(visit: Visit) -> Response:
    number = visit.request.query.get("number", "").strip()
    if not re.fullmatch(r"[0-9]{2}-[0-9]{7}", number):
        raise HttpError(422, "A tax ID has two digits, a hyphen and seven more digits.")
    return as_json({"facts": [("Tax ID", number), ("Format", "Valid")]})


@router.on("GET /api/carrier/status")
def carrier_status(visit: Visit) -> Response:
    if faults.CARRIER_STATUS in visit.faults:
        raise HangUp
    return as_json({"facts": [("Parcelway", "Connected"), ("Next pickup", "Tomorrow, 9:00")]})


@router.on("GET /api/payments/status")
def payments_status(visit: Visit) -> Response:
    return as_json({"facts": [("Tillpoint", "Connected"), ("Payouts", "Every Friday")]})
