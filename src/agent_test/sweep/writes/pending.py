"""The writes of a run that are still to be tried, and storing what came of each."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from agent_test.engine.site import Site
from agent_test.model.events import ActionPerformed, FindingConfirmed
from agent_test.model.findings import Finding
from agent_test.model.patterns import fold_ids, is_parameter, route_path, segments_of
from agent_test.model.results import ActionNode, RouteResult
from agent_test.model.routes import Route
from agent_test.model.steps import Locator, Steps
from agent_test.policy import lexicon
from agent_test.sweep.writes.trial import BUTTON_STANDS_FOR_IT
from agent_test.sweep.writes.untried import mark_as_tried, untried
from agent_test.sweep.writes.write_tab import WriteNotTried, WriteTab

# Stores a route's result, under the route's own path.
Save = Callable[[str, RouteResult], None]


@dataclass(frozen=True)
class Home:
    """The list that a form or a record's page belongs to."""

    route: str
    url: str


@dataclass(eq=False)
class PendingWrite:
    """A control that is still to be tried as a write."""

    result: RouteResult
    node: ActionNode
    path: Steps
    home: Home | None
    request: str | None  # what the sweep saw it send

    @property
    def home_url(self) -> str | None:
        return self.home.url if self.home else None

    @property
    def family(self) -> str:
        """The same for a list and the pages of its records."""
        return self.home.route if self.home else self.result.route

    @property
    def is_on_a_record(self) -> bool:
        """What a form there creates, such as a comment, is no record of the list."""
        below = segments_of(self.result.route)[len(segments_of(self.family)) :]
        return any(map(is_parameter, below))

    @property
    def label(self) -> str:
        last = self.path[-1].locator
        return label_of(self.path) if last and last.name else self.node.label

    @property
    def identity(self) -> tuple[str, ...]:
        """The same for one write, by whichever page or way it is reached."""
        last = self.path[-1].locator
        choices = (
            f"{step.describe()} {step.value}"
            for step in self.path
            if step.action == "select" or (step.locator and step.locator.role == "tab")
        )
        name = _without_its_record(last) if last else ""
        sent = self.request or f"{self.result.route} {id(self)}"
        return sent, re.sub(r"\d+", "", name).strip(), (last and last.dialog) or "", *choices


def pending_writes(
    results: Iterable[RouteResult], routes: Sequence[Route], origin: str
) -> list[PendingWrite]:
    """The trials change these results."""
    found = []
    for result in results:
        for node in untried(result):
            path = tuple(node.way or ())
            home = home_of(result.route, path, routes, origin)
            sent = re.match(r"(POST|PUT|PATCH|DELETE) (\S+) was stopped", node.note or "")
            request = f"{sent[1]} {fold_ids(sent[2])}" if sent else None
            found.append(PendingWrite(result, node, path, home, request))
    return found


def note_outcome(pending: PendingWrite, write_tab: WriteTab, site: Site) -> None:
    if write_tab.sent:
        node = pending.node
        sent = dict.fromkeys(f"{e.method} {fold_ids(route_path(e.url))}" for e in write_tab.sent)
        verb = "changed no table" if write_tab.has_stored is False else "wrote"
        verb = verb if write_tab.was_accepted else "was refused, or failed"
        node.outcome, node.action_result = "exercised", "written"
        node.note, node.screenshot = f"{verb}: {', '.join(sent)}", write_tab.screenshot
        site.emit(ActionPerformed(pending.result.route, site.masker.text(node.label)))


def reason_of(error: Exception) -> str:
    return str(error) if isinstance(error, WriteNotTried) else "its tab broke down"


def note_not_tried(pending: PendingWrite, error: Exception) -> None:
    why = reason_of(error)
    pending.node.note = f"not tried as a write: {why}"
    if why == BUTTON_STANDS_FOR_IT:
        pending.node.outcome = "same"


def mark_as_the_same(pending: PendingWrite) -> None:
    mark_as_tried(pending.result, pending.node)
    pending.node.outcome, pending.node.note = "same", "the same write was made by another way"


def add_finding(result: RouteResult, finding: Finding, site: Site) -> None:
    if all(known.id != finding.id for known in result.findings):
        result.findings.append(finding)
        result.status = "partial"
        site.emit(FindingConfirmed(site.masker.record(finding)))


def label_of(path: Steps) -> str:
    """The last control, after the one that opened its dialog: "Save" alone says little."""
    locators = [step.locator for step in path if step.locator and step.action != "fill"]
    if not locators:
        return ""
    last = locators[-1]
    opener = next((each for each in reversed(locators) if each.dialog != last.dialog), None)
    names = [_without_its_record(each) for each in (opener, last) if each]
    return " > ".join(filter(None, names)) or last.role


def _without_its_record(locator: Locator) -> str:
    """A menu's item is a row too, and its name begins with that row's."""
    name, row = locator.name, locator.row
    return name.replace(row, "").strip() if row and not name.startswith(f"{row} ") else name


def home_of(route: str, path: Steps, routes: Iterable[Route], origin: str) -> Home | None:
    """For `/orders/:id` or `/orders/new` it is `/orders`, or else the page that links there."""
    parts, by_path = segments_of(route), {each.path: each for each in routes}
    words = re.split(r"[\W_]+", parts[-1].lower()) if parts else []
    is_a_form = "edit" in words or parts[-1:] == ("+",) or lexicon.creates(" ".join(words))
    if not (is_a_form or any(map(is_parameter, parts))):
        return None
    above = [
        each
        for each in by_path
        if (its := segments_of(each)) and each.strip("/#") and not is_parameter(its[-1])
        if its == parts[: len(its)] != parts
    ]
    if nearest := max(above, key=len, default=None):
        # The parameters that it has are those of the control's own page.
        own = segments_of(route_path(path[0].target))
        values = iter([each for each, part in zip(own, parts, strict=False) if is_parameter(part)])
        filled = [next(values, e) if is_parameter(e) else e for e in nearest.split("/")]
        return Home(nearest, origin + "/".join(filled))
    known = by_path.get(route)
    linking = (known and known.linked_from) or ("/" if "/" in by_path else None)
    # A form for a record may be linked from the record's page, and that from the list.
    for each in by_path.values():
        if linking and linking in each.examples and is_parameter(each.path.rpartition("/")[2]):
            linking = each.linked_from
            break
    return Home(fold_ids(route_path(linking)), origin + linking) if linking else None
