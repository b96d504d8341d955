"""What the use of a control means to the policy: whether it may be used, and what it causes."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import get_args

from agent_test.model.page import Control
from agent_test.model.steps import Step
from agent_test.model.traffic import Cause, CauseKind, LinkPlace, Request, Verdict
from agent_test.policy import lexicon
from agent_test.policy.lexicon import meaning_of, names, sense_of
from agent_test.policy.lexicon.browsing import SEARCH, turns_a_page
from agent_test.policy.links import action_in_link
from agent_test.policy.url_parts import parse_target

_TURNS_A_PAGE = re.compile(r"[\d\s«»‹›<>←→❮❯….]+")
_CHOICES = ("checkbox", "switch", "radio", "menuitemcheckbox")
_SHORTEST_TYPED = 4  # characters: "2" is also the number of a page
_MAX_TYPED = 50


def is_search(control: Control) -> bool:
    entry = control.entry
    if entry is None:
        return False
    text = f"{control.name} {entry.key} {entry.placeholder}"
    return control.role == "searchbox" or SEARCH.search(text) is not None


def is_destructive(control: Control, labels: Sequence[str]) -> bool:
    """Whether using the control may destroy something, by its labels and its dialog.

    A "Yes" is as destructive as the question that it answers.
    """
    is_place = not control.asks_first and labels and _may_be_a_place(labels[0], control.language)
    if is_place and (
        control.role == "tab" or (control.href and not link_commands(control, labels))
    ):
        return False
    answers = control.dialog and not lexicon.dismisses(control.name)
    return any(map(lexicon.is_destructive, [*labels, *([control.dialog or ""] if answers else [])]))


def _may_be_a_place(label: str, language: str) -> bool:
    """Whether the label may name a folder and not an action, as "Archive" and "Trash" may."""
    meaning = meaning_of(label, language)
    return meaning is not None and not (meaning.is_sure or meaning.objects) and bool(meaning.verb)


def link_commands(control: Control, labels: Sequence[str]) -> bool:
    """Whether following the link would carry out a command."""
    texts = tuple(filter(None, labels))
    return _commands(texts, control.href or "", control.language, _place_of(control))


@lru_cache(maxsize=8192)  # a page's links are judged after each step on it
def _commands(labels: tuple[str, ...], url: str, language: str, place: LinkPlace) -> bool:
    return action_in_link(labels, parse_target(url), language, place=place) is not None


def _place_of(control: Control) -> LinkPlace:
    row = control.row
    if row is None or row.label == control.name or control.shared:
        return "page"
    if control.name and control.hint.startswith(control.name):  # its title is all its name
        return "icon"
    return "row" if row.tabular else "page"


def _browses(control: Control) -> bool:
    searches = control.gesture == "fill" and is_search(control)
    return control.role == "tab" or control.heading or control.browses or searches


def cause_of(step: Step, control: Control, labels: Sequence[str], page: str, last: Cause) -> Cause:
    """Describes a step as the cause of the requests that follow it.

    `labels` are those of whatever the step sets off, such as the submit button of a field.
    """
    if control.dialog and lexicon.advances(control.name):
        labels = [*labels, control.dialog]
    typed, value = last.typed, step.value or ""
    looks_up = is_search(control) or control.role == "combobox"
    if step.action == "fill" and not looks_up and len(value) >= _SHORTEST_TYPED:
        typed = tuple(dict.fromkeys((*typed, value)))[-_MAX_TYPED:]
    kind = _kind(step, control, labels, filled=bool(typed))
    sends = control.submits or (step.action == "press" and control.entry and "Enter" in value)
    return Cause(
        "submit" if sends and control.posts_to else kind,
        tuple(labels),
        control.language,
        page,
        link=control.href,
        place=_place_of(control),
        browses=kind == "reading" and not control.href and _browses(control),
        form=control.posts_to,
        searches=kind == "reading",
        typed=typed,
    )


def without_control(last: Cause) -> Cause:
    """Returns the cause for a key or click on no control, which may still commit a field."""
    return Cause(page=last.page, typed=last.typed) if last.kind in ("load", "reading") else last


def after_sending(cause: Cause, request: Request, verdict: Verdict) -> Cause:
    """Returns the cause once a request is sent.

    After a page load or a confirmed write, further requests only render the result.
    """
    if request.resource == "document" or verdict.category == "confirmed":
        return cause if cause.kind == "load" else Cause(page=cause.page, typed=cause.typed)
    return cause


def most_suspect(causes: Iterable[Cause]) -> Cause:
    """Returns the cause that is likeliest to write, for a request whose tab is not known."""
    return max(causes, key=lambda each: get_args(CauseKind).index(each.kind), default=Cause())


def _kind(step: Step, control: Control, labels: Sequence[str], *, filled: bool) -> CauseKind:
    if step.action in ("drag", "upload"):  # what is dropped or chosen is there to be kept
        return "command"
    if step.action in ("hover", "focus") or control.role == "tab":
        return "reading"
    if control.href:
        if control.asks_first or link_commands(control, labels):
            return "command"
        # Its script may do what its label says, unless that is long enough to be a record's title.
        orders = _by_labels(labels, control) == "command" and len(control.name.split()) <= 2
        return "unclear" if orders else "reading"
    if control.gesture == "fill" and step.action != "click":
        if is_search(control) or control.role == "combobox":
            return "command" if _by_labels(labels, control) == "command" else "reading"
        if step.action == "fill":
            return "unclear" if control.row or control.form else "choice"
        return "reading" if _searches(labels) else "command"
    in_a_record = control.row is not None and control.row.tabular and not control.heading
    if control.role == "switch" or (in_a_record and control.entry):
        return "command"
    if control.role in ("row", "combobox") and not control.entry:
        return "reading"  # its label is a record's text, or the choice that it shows
    if control.entry or control.role in _CHOICES:
        if sense_of(control.name, control.language) == "views" or is_search(control):
            return "reading"
        if _by_labels(labels, control) == "command":
            return "command"
        return "unclear" if control.row and control.gesture == "click" else "choice"
    kind = _by_labels(labels, control)
    if kind == "reading" and (filled or control.submits) and not _searches(labels):
        return "unclear"  # "Next" takes a wizard's answers along
    navigates = control.shared is not None and control.on is None
    turns = _TURNS_A_PAGE.fullmatch(control.name) is not None and not in_a_record
    browses = _browses(control) or navigates or turns
    return "reading" if kind == "unclear" and browses else kind


def _searches(labels: Sequence[str]) -> bool:
    return any(map(SEARCH.search, labels))


def _by_labels(labels: Sequence[str], control: Control) -> CauseKind:
    """Classifies by the first label with a known meaning. Text counts before an icon."""
    for label in labels:
        if turns_a_page(label) and not (control.row and control.row.tabular):
            return "reading"
        if names.names_either(label):
            return "unclear"
        if sense := sense_of(label, control.language):
            edits = sense == "opens-form" and control.row is not None and not control.submits
            return "reading" if sense == "views" else "unclear" if edits else "command"
    return "unclear"
