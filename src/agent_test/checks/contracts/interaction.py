"""A step as the contracts see it: the control that was used, and what came before."""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import parse_qsl, unquote

from pydantic import JsonValue

from agent_test.checks.contracts import labels
from agent_test.checks.contracts.values import mentions, plain
from agent_test.checks.symptom import Scene, Symptom, first_line
from agent_test.model.findings import Expectation, Severity
from agent_test.model.listings import HEADING, Cell, Listing
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import query_of, route_path, same_path
from agent_test.model.text import split_words

_IN_JSON = re.compile(r'"([^"]{1,60})": ?[\[{]*"?([^",\]}]{0,200})')
_UNCONFIRMED = "But the app may mean it otherwise: nothing else bears out this reading of the page."
Parameter = tuple[str, str]


class Interaction:
    """One step of a scene, with the control that it used and the lists that it changed."""

    def __init__(self, scene: Scene, index: int | None = None) -> None:
        self.scene = scene
        self._index = len(scene.earlier) if index is None else index
        self.seen = scene.seen if index is None else scene.earlier[index]
        self.step = self.seen.step
        self.before, self.after = self.seen.before, self.seen.after

    @cached_property
    def previous(self) -> "Interaction | None":
        return Interaction(self.scene, self._index - 1) if self._index else None

    def history(self) -> Iterator["Interaction"]:
        """The earlier interactions, latest first."""
        action = self.previous
        while action:
            yield action
            action = action.previous

    @cached_property
    def control(self) -> Control | None:
        control = locate(self.step, self.before)
        return control if control and not control.frame and not control.disabled else None

    @property
    def place(self) -> Cell | None:
        return self.before.contents.places.get(self.control.ref) if self.control else None

    @property
    def label(self) -> str:
        """What was clicked or chosen."""
        if self.step.action == "select":
            return self.step.value or ""
        return self.control.name if self.control and self.step.action == "click" else ""

    @property
    def caption(self) -> str:
        """What the control's group is called: by the words before it, or by its menu's button."""
        if not self.control:
            return ""
        said = self.before.contents.captions.get(self.control.ref, "")
        opener = self.previous.control if self.previous and self.control.floating else None
        if self.previous and opener and not opener.floating:
            said += f" {labels.prompt_of(opener)} {self.previous.caption}"
        return plain(said)

    @cached_property
    def asked(self) -> frozenset[Parameter]:
        """What the step has added to the address and to the requests, as names and values.

        The app's own code has put these together, so they tell what it takes the control for.
        """
        asked = (query_of(self.after.url) | _parameters(self.seen)) - query_of(self.before.url)
        for earlier in self.history() if asked else ():
            asked -= _parameters(earlier.seen)
        return frozenset((" ".join(split_words(name)), value) for name, value in asked if value)

    def asks_for(self, value: str) -> bool:
        """Whether the address or a request has come to hold this value."""
        old, new = (unquote(route_path(page.url)) for page in (self.before, self.after))
        said = (f"{name} {text}" for name, text in self.asked)
        return any(mentions(each, value) for each in said) or (
            mentions(new, value) and not mentions(old, value)
        )

    @property
    def stays(self) -> bool:
        return same_path(self.before.url, self.after.url)

    @property
    def in_heading(self) -> bool:
        return self.step.action == "click" and self.place is not None and self.place.row == HEADING

    @property
    def applies(self) -> bool:
        """Whether it sends what was chosen or typed before it."""
        if self.step.action == "press":
            return self.step.value == "Enter"
        return self.step.action == "click" and self.control is not None and applies(self.control)

    @property
    def origin(self) -> "Interaction":
        """The interaction that made the choice: the one before, if this one only sends it."""
        return self.previous if self.applies and self.previous else self

    @property
    def opens_an_overlay(self) -> bool:
        return len(self.after.overlays) > len(self.before.overlays)

    @property
    def has_unsent_input(self) -> bool:
        """Whether another field was changed to no effect yet, and may be sent along with this."""
        own = self.control.css if self.control else None
        for earlier in self.history():
            if earlier.seen.arrived and earlier.before.document != earlier.after.document:
                break
            control = earlier.control
            if control and control.css != own and (control.entry or control.role == "option"):
                is_tick = control.row is not None and control.row.tabular
                if not is_tick and all(old.rows == new.rows for old, new in earlier.lists()):
                    return True
        return False

    def lists(self) -> Iterator[tuple[Listing, Listing]]:
        """Each list of data that the control is no part of, before and after."""
        place = self.place
        for index, old in enumerate(self.before.contents.lists):
            if place and place.listing == index and place.row != HEADING:
                continue
            if not old.aside and (new := same_list(old, self.after)):
                yield old, new

    def symptom(
        self,
        cause: str,
        title: str,
        detail: str,
        expected: str,
        culprit: str,
        test: Expectation,
        *,
        sure: bool = True,
        severity: Severity = "major",
        page: Snapshot | None = None,
    ) -> Symptom:
        """`page` is the one at fault, if that is not the one that the step led to.

        A contract rests on a guess at what the control is for, which a replay would only repeat.
        So it is `sure` only if something else bears the guess out, and is otherwise a lead.
        """
        symptom = Symptom(
            kind="wrong-behavior",
            severity=severity,
            cause=f"{cause} on {self.scene.pattern((page or self.after).url)}",
            title=first_line(" ".join(title.split()), 140),
            detail=detail,
            expected=expected,
            url=self.scene.url,
            culprit=culprit,
            expectation=test,
        )
        return symptom if sure else symptom.as_lead(_UNCONFIRMED)


def _parameters(seen: Observation) -> frozenset[Parameter]:
    found: set[Parameter] = set()
    for each in seen.exchanges:
        if each.own and each.resource in ("document", "data"):
            sent = each.sent[:5000]
            found.update(query_of(each.url), _IN_JSON.findall(sent) or parse_qsl(sent))
    return frozenset(found)


def applies(control: Control) -> bool:
    named = labels.APPLY.search(plain(control.name)) is not None
    return control.role == "button" and control.on is None and (named or control.submits)


def may_wait_for_a_button(field: Control, page: Snapshot) -> bool:
    """Whether a button follows the field's group, and so may have to send it, in any language."""
    index = next((i for i, each in enumerate(page.controls) if each.css == field.css), None)
    later = page.controls[index + 1 : index + 12] if field.entry and index is not None else []
    button = next((each for each in later if not each.entry), None)
    if not button or button.role != "button" or button.on is not None:
        return False
    in_a_list = button.heading or button.row is not None
    return not (in_a_list or labels.CLEAR.search(plain(button.name)))


def is_chosen(control: Control, page: Snapshot) -> bool:
    """Whether it is switched on, or marked as the current one of its kind."""
    return bool(control.on) or control.ref in page.contents.chosen


def same_list(listing: Listing, page: Snapshot) -> Listing | None:
    """The same list in another snapshot."""
    alike = [each for each in page.contents.lists if each.headings == listing.headings]
    in_place = [each for each in alike if each.css == listing.css]
    if in_place or (any(listing.headings) and len(alike) == 1):
        return (in_place or alike)[0]
    # A notice that comes or goes above a run of cards moves it.
    built = [each for each in alike if each.cell_css == listing.cell_css and each.width > 2]
    return built[0] if len(built) == 1 and built[0].title == listing.title else None


def rule(name: str, **given: JsonValue) -> Expectation:
    return Expectation(rule=name, given=given)


def quoted_list(values: list[str], most: int = 6) -> str:
    shown = ", ".join(f'"{" ".join(value.split())[:60]}"' for value in values[:most])
    return shown + (f" and {len(values) - most} more" if len(values) > most else "")
