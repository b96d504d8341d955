"""Components that many pages share, whose controls need not be tried on each.

Markup alone cannot tell: one filter bar does something else on each list. So a control is left
out only once it has done the same in two places, with no new code in the second, and with nothing
that belongs to the page.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from urllib.parse import urlsplit

from agent_test.engine.learned import ComponentControl, Learned, endpoints_of
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import route_path, segments_of
from agent_test.sweep.move import Move
from agent_test.sweep.page_state import PageState

_WAYS_TO_ONE_PAGE = 3


class Components:
    """One route's view of what the run knows of components."""

    def __init__(self, learned: Learned, route: str, pattern: Callable[[str], str]) -> None:
        self._pattern = pattern
        self._known = learned.components
        self._route = route

    def note_queued(self, move: Move) -> None:
        """What opens a control has to be tried for as long as that control has."""
        if move.opener and move.shared_key is None and (opener := _kind_of(move.opener)):
            self._known[opener].reveals.add(_kind_of(move))

    def learn(self, move: Move, done: Sequence[Observation], *, faulty: bool) -> None:
        if (kind := _kind_of(move)) is None:
            return
        known = self._known[kind]
        known.first_route = known.first_route or self._route
        known.places.add(self._place_of(move))
        known.varies |= faulty or move.node.outcome != "exercised"
        known.has_failed |= faulty
        if done[-1].arrived and move.node.outcome == "exercised":
            target = self._pattern(done[-1].after.url)
            known.led_to.setdefault(target, set()).add(self._route)
        if _leads_elsewhere(move):  # its address says all that it does
            known.is_known = True
            return
        effect = _effect_of(move, done)
        is_odd = known.effect is not None and known.effect != effect
        known.varies |= is_odd or any(_concerns_the_page(move, each) for each in done)
        known.effect = effect
        known.is_known = len(known.places) > 1 and all(each.is_news is False for each in done)

    def tried_elsewhere(self, move: Move) -> str | None:
        """The first route on which a like move was exercised; None if this one is needed."""
        kind = _kind_of(move)
        if not self._is_done(kind, set()) or self._place_of(move) in self._known[kind].places:
            return None
        return self._known[kind].first_route

    def kind_of(self, move: Move) -> Hashable:
        """Alike for its copies on other routes, unless those have proved to differ."""
        known = self._known.get(kind := _kind_of(move))
        return None if known and known.varies and not _is_a_way_out(known) else kind

    def _is_done(self, kind: Hashable, met: set[Hashable]) -> bool:
        known = self._known.get(kind)
        if known and _is_a_way_out(known):
            return True
        if known is None or known.varies or not known.is_known:
            return False
        met.add(kind)
        return all(each in met or self._is_done(each, met) for each in known.reveals)

    def _place_of(self, move: Move) -> Hashable:
        return self._route, move.layer


def _is_a_way_out(known: ComponentControl) -> bool:
    """Whether it leads to the same few pages from wherever it stands, as a site's search does."""
    ways = sum(len(each) for each in known.led_to.values() if len(each) >= _WAYS_TO_ONE_PAGE)
    return not known.has_failed and 3 * ways > 2 * len(known.places)


def _kind_of(move: Move) -> Hashable:
    """Alike for this use of this control in each copy of its component. None if it has no like."""
    control, opener = move.control, move.opener
    if control is None or move.group is None or move.group.component is None:
        return None
    row = opener.control.row if opener and opener.control else None
    if row and row.is_record and control.dialog is None and not _leads_elsewhere(move):
        return None  # an item of a row's menu acts on that row's record
    last = move.steps[-1]
    return move.group.component, last.action, last.value


def _leads_elsewhere(move: Move) -> bool:
    control = move.control
    if control is None or control.href is None:
        return False
    return route_path(control.href) != route_path(move.state.page.url)


def changed_a_list(observation: Observation) -> bool:
    """Whether the step stayed on its page, and one of the lists there has other rows now."""
    before, after = observation.before, observation.after
    if route_path(before.url) != route_path(after.url):
        return False
    rows = {each.css: each.rows for each in before.contents.lists if not each.in_dialog}
    return any(rows.get(each.css, each.rows) != each.rows for each in after.contents.lists)


def _concerns_the_page(move: Move, observation: Observation) -> bool:
    """Whether the step sent, changed or gave out something of this page's own."""
    if observation.arrived or observation.stopped or observation.native or observation.popups:
        return True
    if changed_a_list(observation):
        return True
    called = observation.data_requests
    if move.control and move.control.dialog is None:
        return bool(called)
    # A dialog may have data of its own, as a file picker does, at an address unlike the page's.
    own = set(segments_of(route_path(observation.before.url)))
    return any(own & set(urlsplit(each.url).path.split("/")) for each in called)


def _effect_of(move: Move, done: Sequence[Observation]) -> Hashable:
    """The endpoints that it called, and the controls and words that it brought up."""
    after, earlier = done[-1].after, [done[0].before, *_pages_to(move.state)]
    known = {_look_of(control) for page in earlier for control in page.controls}
    words = set(after.text.split()).difference(*(page.text.split() for page in earlier))
    return (
        frozenset().union(*map(endpoints_of, done)),
        frozenset(map(_look_of, after.controls)) - known,
        # A tooltip is all that most hovers show, and each has words of its own.
        frozenset(() if move.steps[-1].action == "hover" else words),
    )


def _pages_to(state: PageState | None) -> Iterator[Snapshot]:
    while state:
        yield state.page
        state = state.parent


def _look_of(control: Control) -> Hashable:
    return control.role, control.name, control.glyph, control.href
