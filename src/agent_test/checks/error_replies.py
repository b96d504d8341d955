"""Reads an error reply: the app's own explanation, and whether the app was ready for a 4xx."""

import html
import re
from http import HTTPStatus
from urllib.parse import urlsplit

from agent_test.browser.rpc.refusals import refusals
from agent_test.checks.harm import FAILED_TO_LOAD, newly_says
from agent_test.checks.screens import ERROR_WORDS
from agent_test.model.observation import Complaint, Exchange, Observation
from agent_test.model.text import read_page_json

ABOUT_ACCESS = (401, 402, 403, 407, 429)
ABOUT_INPUT = (400, 404, 409, 410, 412, 422)
# Words for a user about something that is absent, as opposed to something that broke.
_ABSENCE = re.compile(
    r"\w (was |is )?not (found|available|set|configured)|\bno \w+|n(o|.)t (be found|find|exist)"
    r"|\bnothing\b|\bnone\b|no longer",
    re.IGNORECASE,
)
_SWITCHED_OFF = re.compile(
    r"\b(is|are) (not (enabled|configured|set up)|disabled|(turned|switched) off)\b", re.IGNORECASE
)
_RAW = re.compile(r"\b4\d\d\b|\bhttp\b|(error|failed)\W+not found", re.IGNORECASE)
_OF_A_REFUSAL = re.compile(
    r"unauthori[sz]ed|unauthenticated|forbidden|expired|not (signed|logged)|validation|invalid"
    r"|not found|required",
    re.IGNORECASE,
)

_MARKUP = re.compile(r"<(script|style|head|nav|header|footer)\b.*?</\1>|<[^>]*>", re.DOTALL | re.I)
_STOCK_PHRASES = (
    *(status.phrase for status in HTTPStatus),
    "an unexpected error occurred on this server",
    "something went wrong, please try again later",
)
_STOCK_WORDS = frozenset(re.findall(r"\w+", " ".join(_STOCK_PHRASES).lower())) | {"a", "the"}


def is_expected(seen: Observation, exchange: Exchange) -> bool:
    """Whether a 4xx is part of normal use, such as a refusal that the page explains."""
    if exchange.status in ABOUT_ACCESS:
        return True
    if exchange.status not in ABOUT_INPUT or exchange.resource not in ("document", "data"):
        return False
    if exchange.resource == "document":
        # A form's reply to made-up or missing input, as opposed to a link's.
        return seen.typed or (
            exchange.status != 404
            and any(c.gesture == "fill" for c in seen.after.controls)
            and seen.step.locator is not None
            and seen.step.locator.role == "button"
        )
    later = [each for each in seen.complaints if each.own and each.at > exchange.began]
    if any(each.uncaught for each in later):
        return False
    if seen.after.blank or (seen.after.busy and not seen.before.busy):
        return False
    # The page may still show what it made of the same reply the first time.
    again = exchange.url in seen.refused_before
    answered = seen.changed or seen.step.action != "click" or again
    alerts = [text for text in seen.after.alerts if seen.arrived or text not in seen.before.alerts]
    # Not `arrived`: a long page may rewrite its address as it is scrolled to the button.
    by_a_button = seen.step.locator is not None and seen.step.locator.role == "button"
    if (by_a_button or not seen.arrived) and _SWITCHED_OFF.search(explanation(exchange.body)):
        return True
    if exchange.status == 400 and is_search(seen):
        # Any word is valid input for a search, unless the page explains why it is not.
        said = explanation(exchange.body)
        return bool(said) and any(said in text for text in (seen.after.text, *seen.after.alerts))
    if seen.typed or exchange.status in (409, 412, 422):
        return answered
    if any(map(_reports_a_failure, alerts)) or newly_says(seen, FAILED_TO_LOAD):
        return False
    explained = any(map(_ABSENCE.search, alerts)) or (
        not seen.arrived and (bool(alerts) or newly_says(seen, _ABSENCE))
    )
    if not (explained or again) and any(_reports_a_failure(each.message) for each in later):
        return False
    return bool(alerts or again) if exchange.status == 400 else answered


def notes_an_expected_reply(seen: Observation, complaint: Complaint) -> bool:
    """Whether a console line only logs a 4xx that the app then dealt with."""
    return not complaint.uncaught and any(
        exchange.own
        and exchange.began < complaint.at
        and _mentions(complaint.message, exchange)
        and is_expected(seen, exchange)
        for exchange in (*seen.exchanges, *refusals(seen.exchanges, complaint.message))
        if 400 <= (exchange.status or 0) < 500
    )


def is_search(seen: Observation) -> bool:
    box = seen.step.locator
    return (
        box is not None and seen.typed and (box.role == "searchbox" or "search" in box.name.lower())
    )


def _mentions(message: str, exchange: Exchange) -> bool:
    subject = re.findall(r"[a-z]{4,}", urlsplit(exchange.url).path.lower())[-1:]
    marks = (str(exchange.status), explanation(exchange.body).lower(), *subject)
    return _OF_A_REFUSAL.search(message) is not None or any(
        mark in message.lower() for mark in marks if mark
    )


def _reports_a_failure(text: str) -> bool:
    if _RAW.search(text) or FAILED_TO_LOAD.search(text):
        return True
    return ERROR_WORDS.search(text) is not None and not _ABSENCE.search(text)


def explanation(body: str) -> str:
    """The message in a JSON or HTML body, on one line."""
    try:
        text = _message_in(read_page_json(body))
    except (ValueError, RecursionError):
        # A reply that was cut short is no JSON any more, but its message comes early.
        cut = re.match(r'\s*[{\[].*?"message"\s*:\s*"((?:[^"\\]|\\.)*)', body, re.DOTALL)
        text = cut[1] if cut else html.unescape(_MARKUP.sub(" ", body))
    return " ".join(text.split())[:300]


def is_specific(text: str) -> bool:
    """Whether it says more than "Internal Server Error" does."""
    return len(set(re.findall(r"[^\W\d]+", text.lower())) - _STOCK_WORDS) >= 2


def _message_in(value: object) -> str:
    if isinstance(value, list):
        return _message_in(value[0]) if value else ""
    if isinstance(value, dict):
        keys = ("message", "detail", "errors", "error", "title")
        return next(filter(None, (_message_in(value.get(key)) for key in keys)), "")
    return value if isinstance(value, str) else ""
