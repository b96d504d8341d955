"""Journeys that come to a view by a detour, and expect what the direct way shows."""

from collections.abc import Generator, Sequence

from agent_test.checks.contracts import labels
from agent_test.checks.journeys.differences import value_of
from agent_test.checks.journeys.replies import ODD_PIECES, keeps_what_was_typed
from agent_test.checks.journeys.same_view import address_restores_the_view
from agent_test.model.edges import Edge
from agent_test.model.locate import locate
from agent_test.model.page import Control
from agent_test.model.patterns import same_page
from agent_test.model.steps import Step, Steps, navigate
from agent_test.policy.controls import is_search
from agent_test.sweep.gestures import advances
from agent_test.sweep.journeys.itinerary import (
    FORWARD,
    RELOAD,
    Expect,
    Itinerary,
    Look,
    click,
    close_layers,
    go_back,
    return_to,
    use_of,
)
from agent_test.sweep.values import value_for

SETTINGS = ("choice", "toggle", "search", "pager", "sort")  # what they do lasts, and can be seen
_MAX_LINKS = 3


def _is_exclusive(edge: Edge) -> bool:
    """Whether its use is known to replace what a neighbour's has shown."""
    return edge.kind == "choice" or edge.moves or edge.effect == "layer"


def one_then_another(look: Look, one: Edge, other: Edge) -> Itinerary:
    """Two tabs, records or options: the first, the second, and the first again."""
    setters = () if _is_exclusive(one) and _is_exclusive(other) else (one, other)
    both = (*one.way, *other.steps)
    yield from one.way
    yield from _type_a_draft(look, one)
    yield from return_to(look, other, by_link=True)
    yield from other.steps
    yield Expect((other.way, *[(*other.way, *one.steps)] * bool(setters)), setters=setters)
    yield from return_to(look, one)
    yield from one.steps
    yield Expect((one.way, *(both, other.way) * bool(setters)), setters=setters)


def _type_a_draft(look: Look, edge: Edge) -> Itinerary:
    """Changes a field of the dialog that the edge has opened."""
    fields = (c for c in look.page.controls if c.dialog is not None and c.gesture == "fill")
    field = next((c for c in fields if not (c.disabled or is_search(c) or c.on is not None)), None)
    if edge.effect == "layer" and field:
        yield Step(action="fill", locator=field.locator(), value=value_for(field))


def open_and_close(look: Look, edge: Edge) -> Itinerary:
    """A dialog or a menu leaves nothing behind, and opens again as it did at first."""
    yield from edge.path
    start = look.page
    yield from edge.steps
    yield from _type_a_draft(look, edge)
    yield from close_layers(look, start)
    yield Expect((tuple(edge.path),))
    yield from return_to(look, edge)
    yield from edge.steps
    yield Expect((edge.way,))


def be_refused_and_reopen(look: Look, edge: Edge) -> Itinerary:
    """What a dialog has said of an empty form is gone when it is opened again."""
    yield from edge.path
    start = look.page
    yield from edge.steps
    inside = [each for each in look.page.controls if each.dialog is not None and not each.disabled]
    buttons = (each for each in inside if advances(each) and look.may_click(each))
    is_empty = any(each.gesture == "fill" and not value_of(each) for each in inside)
    if is_empty and (button := next(buttons, None)):
        yield click(button)
        if look.page.overlays == look.pages[-2].overlays:
            yield from close_layers(look, start)
            yield from edge.steps
            yield Expect((edge.way,))


def back_and_forward(look: Look, edge: Edge) -> Itinerary:
    """For an edge that changes the address: Back, Forward, and a reload."""
    yield from edge.path
    start = look.page
    yield from edge.steps
    if look.page.history_index == start.history_index + 1:
        yield from go_back(look, start)
        yield Expect((tuple(edge.path), *[(edge.path[0],)] * (len(edge.path) > 1)))
        yield FORWARD
        yield Expect((edge.way, (*edge.way, RELOAD)))
    yield RELOAD
    yield Expect((edge.way,), address_restores_the_view)


def on_and_off(look: Look, edge: Edge) -> Itinerary:
    """A toggle takes itself back. After a reload it is on and applies, or is off and does not."""
    yield from edge.way
    yield from return_to(look, edge)
    yield from edge.steps
    yield Expect((tuple(edge.path), edge.way))
    yield from return_to(look, edge)
    yield from edge.steps
    yield Expect((edge.way,))
    if len(edge.path) == 1:
        yield RELOAD
        yield Expect((tuple(edge.path), edge.way))


def page_on_and_back(look: Look, edge: Edge) -> Itinerary:
    yield from edge.way
    if (yield from _turn_back(look, edge)):
        yield Expect((tuple(edge.path),))
        yield from edge.steps
        yield Expect((edge.way,))


def _turn_back(look: Look, edge: Edge) -> Generator[Step, None, bool]:
    """After the use of a pager. False if it offers no way back."""
    controls = [each for each in look.page.controls if not each.disabled]
    back = (c for c in controls if labels.turns_back(c))
    first = (c for c in controls if labels.page_number(c) == 1 and not (c.row and c.row.tabular))
    is_next = (used := locate(edge.steps[0], look.pages[-2])) and labels.turns_on(used)
    if control := next(back if is_next else first, None):
        yield click(control)
    return control is not None


def use_again(look: Look, edge: Edge) -> Itinerary:
    """For the rules that hold after each step."""
    yield from edge.way
    yield from return_to(look, edge)
    yield from edge.steps


def searching_for(text: str, edge: Edge) -> Steps:
    return (edge.steps[0].model_copy(update={"value": text}), *edge.steps[1:])


def search_again(look: Look, edge: Edge) -> Itinerary:
    """Text that code may stumble over, then nothing, and then the word that finds something."""
    yield from edge.path
    yield from searching_for(" ".join(ODD_PIECES), edge)
    yield Expect(check=keeps_what_was_typed)
    yield from return_to(look, edge)
    yield from searching_for("", edge)
    yield Expect(((*edge.path, *searching_for("", edge)), tuple(edge.path)))
    yield from return_to(look, edge)
    yield from edge.steps
    yield Expect((edge.way,))


def child_then_parent(look: Look, parent: Edge, child: Edge, other: Edge | None) -> Itinerary:
    """Acts inside a tab or a folder, looks at the `other`, and comes back."""
    yield from parent.way
    yield from (use := use_of(look, child))
    if other:
        yield from return_to(look, other, by_link=True)
        yield from other.steps
        both = () if _is_exclusive(other) else (parent, other)
        yield Expect((other.way, (*other.way, *use)), setters=both)
    yield from return_to(look, parent, by_link=True)
    yield from parent.steps
    setters = () if _is_exclusive(parent) else (parent,)
    yield Expect((parent.way, (*parent.way, *use)), setters=setters)


def leave_and_return(look: Look, setting: Edge | None, away: Edge, *, by_link: bool) -> Itinerary:
    """A page may keep its setting while the user is away, or drop it, but not half of it."""
    yield from setting.way if setting else away.path
    start, left = look.page, setting.way if setting else tuple(away.path)
    yield from (use := use_of(look, away))
    if setting and use == tuple(away.steps) and locate(away.steps[0], look.page):
        yield Expect((away.way, (*away.way, *setting.steps)))  # a neighbour of the same list
    if not same_page(look.page.url, start.url):
        yield from go_back(look, start, by_link=by_link)
        yield Expect((left, tuple(away.path), (away.path[0],)))


def follow_links(look: Look, edge: Edge) -> Itinerary:
    """Goes on by the app's router. Each page is as a load of its address shows it."""
    yield from edge.way
    used = [locate(edge.steps[0], look.pages[-2])]
    if locate(edge.steps[0], look.page):
        yield from edge.steps
        yield Expect(((navigate(look.page.url),), edge.way))
    for _ in range(_MAX_LINKS):
        if (link := _next_link(look, used)) is None:
            return
        used.append(link)
        yield click(link)
        if look.page.document != look.pages[0].document:
            return
        yield Expect(((navigate(look.page.url),),))


def _next_link(look: Look, used: Sequence[Control | None]) -> Control | None:
    """Best is another record of a kind that has been shown, by a link of a kind not yet used."""
    seen = [each.url for each in look.pages]
    patterns, shapes = (
        set(map(look.site.patterns.pattern, seen)),
        {each.shape for each in used if each},
    )
    links = [
        each
        for each in look.page.controls
        if each.href and look.may_click(each) and not each.frame
        if not any(same_page(each.href, url) for url in seen)
    ]

    def rank(link: Control) -> tuple[bool, bool, bool]:
        return (
            bool(link.shared),
            link.shape in shapes,
            look.site.patterns.pattern(link.href or "") not in patterns,
        )

    return min(links, key=rank, default=None)


def two_together(look: Look, one: Edge, other: Edge) -> Itinerary:
    """The second setting may reset the first. If it does not, their order makes no difference."""
    yield from one.way
    yield from return_to(look, other)
    yield from other.steps
    if one.kind in SETTINGS and other.kind in SETTINGS and other.kind != "pager":
        yield Expect(((*other.way, *one.steps), other.way))
    elif one.kind in SETTINGS and other.kind == "pager" and (yield from _turn_back(look, other)):
        yield Expect((one.way,))
    if one.kind == "toggle" and locate(one.steps[0], look.page):
        yield from one.steps
        if other.kind in SETTINGS and other.kind != "pager":
            yield Expect((other.way, (*other.way, *one.steps)))
