"""Gives a GET its effect: it reads, unless its address or its cause commands something."""

import itertools
import re
from collections import Counter

from agent_test.model.patterns import query_of, same_path
from agent_test.model.traffic import Cause, Request
from agent_test.model.urls import origin_of
from agent_test.policy.addresses import action_in_query, action_in_url, opens_editor
from agent_test.policy.bodies import ACTION_KEYS, holds_text
from agent_test.policy.files import is_code, is_plain_file
from agent_test.policy.graphql import graphql_calls
from agent_test.policy.lexicon import names, sense_of
from agent_test.policy.lexicon.names import words_of
from agent_test.policy.links import action_in_link
from agent_test.policy.memory import RequestMemory, kind_of
from agent_test.policy.operations import UPKEEP, Call, Operation
from agent_test.policy.providers import renews_in_a_frame
from agent_test.policy.shapes import shape_of
from agent_test.policy.sockets import is_poll
from agent_test.policy.url_parts import UrlParts, may_be_id, names_form_token

PLAIN_GET = Operation("read")

_SWAPS_A_PAGE = re.compile("hx-|x-pjax|x-up-|turbo|x-inertia|rsc$|x-livewire")
_VERBS = (
    re.compile(r"^([a-z]+)\b(?! (?:up|of|for)\b)"),  # "Reset the cache", but not "Adds up"
    re.compile(
        r"(?:\.|\b(?:also|it|this|endpoint|operation|call))\s+([a-z]+s)\b(?! (?:up|of|for|are)\b)"
    ),
    re.compile(
        r"(?:[,;]|\band)\s+([a-z]+(?:s|ing)) (?:the|it|an?|all)\b"
    ),  # ", marking it as read"
    re.compile(r"\bwill (?:also )?([a-z]+)"),
)
_STARTS_WORK = names.word_set("trigger restart flush sync launch ack consume")
_NOT_CHOSEN = ("", "-1", "0")


def get_operation(request: Request, target: UrlParts, memory: RequestMemory) -> Operation:
    if opens_editor(target):
        return Operation("external", "it would act on the developer's editor or dev server")
    if is_plain_file(target, request.resource):
        return action_in_query(target) or UPKEEP
    if action := action_in_url(target):
        return action
    if is_code(target, request.resource) or is_poll(target) or renews_in_a_frame(request, target):
        return UPKEEP
    if names.names_refresh(target.last, words_of(target.path)) and request.resource == "data":
        return Operation("refresh", "refreshes the sign-in")
    if memory.acted and (acted := memory.acted.get(kind_of(request.url))):
        return Operation("write", f"one like it may have changed data: {acted.reason}")
    return _bulk_action(request, target) or _by_cause(request, target, memory) or PLAIN_GET


def act_in_name(name: str) -> str | None:
    """Returns why a read is an action by what its schema calls it. Its first verb decides."""
    words = words_of(name)
    if names.names_sign_out(words):
        return "it signs out"
    for before, word in itertools.pairwise(("", *words)):
        if word in ("read", "include", "with", "is", "can") or names.read_weight(word):
            return None
        if names.write_word([before, word]) == word or word in _STARTS_WORK:
            return f'its name says "{word}"'
    return None


def act_in_description(description: str) -> str | None:
    """Returns why a read is an action by what its schema says of it, or None."""
    text = description.strip()[:500].lower()
    for word in (word for verbs in _VERBS for word in verbs.findall(text)):
        stem = re.sub("(e?s|ing)$", "", word)
        if names.write_word(forms := [word, stem, f"{stem}e"]) or _STARTS_WORK.intersection(forms):
            return f'its description says "{word}"'
    return None


def mutations_in_address(request: Request, target: UrlParts) -> list[Call]:
    # A page may merely show a document, as GraphiQL does with the one in its address.
    if request.resource in ("document", "frame") and target.last not in ("graphql", "gql"):
        return []
    return [each for each in graphql_calls(dict(target.query)) if each.declared == "mutation"]


def asks_for_records(target: UrlParts) -> bool:
    """Whether the URL is a REST read, such as `/api/users?page=2` or `/api/users/7`.

    An API that is built so does not write on a GET.
    """
    name = next((each for each in reversed(target.segments) if not may_be_id(each)), "")
    is_plural = re.fullmatch(r"[\w-]+[^su]s(\.json)?", name) is not None
    only_selects = not shape_of(dict(target.query)).has_values
    return names.read_weight(name) == 2 or (is_plural and only_selects)


def _bulk_action(request: Request, target: UrlParts) -> Operation | None:
    """Stops a GET form that sends ticked records along with an action, whatever that is called.

    A list often has one form for its search, its pager and its actions, so any of them sends it.
    """
    cause, ids = request.cause, Counter(key for key, value in target.query if may_be_id(value))
    has_ticked = any(count > 1 or key.endswith("]") for key, count in ids.items())
    if request.resource != "document" or not has_ticked:
        return None
    has_token = any(names_form_token(key) for key, _ in target.query)
    is_submitted = cause.link is None and cause.kind != "load"
    for key, value in target.query:
        words = words_of(key.rstrip("0123456789"))  # the menu may be repeated below the list
        if value in _NOT_CHOSEN or ACTION_KEYS.isdisjoint(words[-1:]) or words[-1] == "mode":
            continue
        # One that the page's own address has only names the page.
        is_chosen = has_token or (is_submitted and (key, value) not in query_of(cause.page))
        if is_chosen and sense_of(value, cause.language) != "views":
            reason = f'"{key}={value[:40]}" would be done to the ticked records'
            return Operation("write", reason, f"{key}={value}")
    return None


def _applies_a_filter(request: Request) -> bool:
    """Whether Enter in a field sends what a click on its form's "Apply" may send anyway."""
    cause = request.cause
    applies = words_of(cause.label)[:1] == ("apply",) and names.names_either(cause.label)
    stays = request.resource == "document" and same_path(request.url, cause.page)
    return applies and stays and (cause.kind, cause.link, cause.place) == ("command", None, "page")


def _by_cause(request: Request, target: UrlParts, memory: RequestMemory) -> Operation | None:
    cause = request.cause
    is_link = cause.link is not None and request.url == cause.link.partition("#")[0]
    if is_link and _is_sent_by_script(request, target):
        senses = {sense_of(label, cause.language) for label in cause.labels}
        if senses.isdisjoint(("views", "opens-form")):
            return Operation("write", f'the link "{cause.label}" sends a call and opens no page')
    if cause.kind not in ("command", "submit") or not _is_sent_by_the_control(request, cause):
        return None
    if _applies_a_filter(request):
        return None
    if holds_text(dict(target.query), cause.typed) and not asks_for_records(target):
        return Operation("write", f'"{cause.label}" sends text that was typed into the page')
    if kind_of(request.url) in memory.reads or (not is_link and asks_for_records(target)):
        return None
    return action_in_link(cause.labels, target, cause.language, place=cause.place)


def _is_sent_by_script(request: Request, target: UrlParts) -> bool:
    """Whether a script fetches a record's link as a call, and not to swap in its page."""
    headers = request.headers
    swaps = "html" in headers.get("accept", "") or any(map(_SWAPS_A_PAGE.match, headers))
    if request.resource != "data" or swaps or asks_for_records(target):
        return False
    selects = shape_of(dict(target.query)).parts
    return any(map(may_be_id, (*target.segments, *dict(target.query).values()))) and not selects


def _is_sent_by_the_control(request: Request, cause: Cause) -> bool:
    """Whether the control itself sent it. Images and other sites' frames only render the result."""
    own = origin_of(request.url) == origin_of(cause.page)
    return request.resource in ("document", "data") or (request.resource == "frame" and own)
