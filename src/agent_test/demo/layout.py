"""The frame around each page, in the visitor's language."""

from collections.abc import Iterable
from http import HTTPStatus

from agent_test.demo.template import render
from agent_test.demo.web import HttpError, Response, Visit

LANGUAGES = {"en": "English", "de": "Deutsch"}

_NAVIGATION = (
    ("/", "Dashboard"),
    ("/orders", "Orders"),
    ("/customers", "Customers"),
    ("/products", "Products"),
    ("/reports", "Reports"),
    ("/settings", "Settings"),
    ("/help", "Help"),
)

_GERMAN = {
    "Dashboard": "Übersicht",
    "Orders": "Bestellungen",
    "Customers": "Kunden",
    "Products": "Produkte",
    "Reports": "Berichte",
    "Settings": "Einstellungen",
    "Help": "Hilfe",
    "Billing": "Abrechnung",
    "Audit log": "Protokoll",
}


def language(visit: Visit) -> str:
    chosen = visit.request.cookies.get("language", "en")
    return chosen if chosen in LANGUAGES else "en"


def page(visit: Visit, template: str, title: str, /, **values: object) -> Response:
    """A page with the sidebar and the top bar."""
    words = _GERMAN if language(visit) == "de" else {}
    section = "/" + visit.request.path.split("/")[1]
    title = words.get(title, title)
    body = render(
        "shell",
        content=render(template, title=title, **values),
        store=visit.shop.profile.name,
        language=language(visit),
        navigation=[
            {"href": href, "label": words.get(label, label), "current": href == section}
            for href, label in _NAVIGATION
        ],
    )
    return Response(render("document", title=title, body=body).encode())


def bare_page(template: str, title: str, /, *, status: int = 200, **values: object) -> Response:
    body = render(template, title=title, **values)
    return Response(render("document", title=title, body=body).encode(), status)


def error_page(error: HttpError) -> Response:
    title = f"{error.status} {HTTPStatus(error.status).phrase}"
    return bare_page("error", title, status=error.status, message=error.message)


def options(choices: Iterable[tuple[str, str]], chosen: str) -> list[dict[str, object]]:
    """The values for `options.html`, from pairs of value and label."""
    return [{"value": value, "label": label, "chosen": value == chosen} for value, label in choices]
