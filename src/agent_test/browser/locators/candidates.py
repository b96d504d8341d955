"""The Playwright locators that might name an element, the most durable first."""

import re
from collections.abc import Iterator

from agent_test.model.queries import (
    ROWS,
    TEST_IDS,
    ElementDetails,
    ElementTraits,
    LocatorCall,
    Query,
    css_string,
)
from agent_test.model.steps import Locator, Step

Chain = list[LocatorCall]
VISIBLE = LocatorCall(by="visible")

_COUNT = re.compile(r"[(\[][\d.,]+\+?[)\]]")
# Build tools and frameworks number theirs, or hash them.
_WRITTEN_BY_HAND = re.compile(
    r"(?!css-|sc-|ng-|jsx-|svelte-)[a-zA-Z][a-z]*(?:[-_]+[a-z]+|[A-Z][a-z]{2,})*"
)
_STATE = re.compile(
    r"active|selected|current|open|show|hover|focus|checked|disabled|completed|odd|even|sorted|scending"
)
_REGIONS = {"navigation", "main", "banner", "contentinfo", "complementary", "menu", "listbox"}
_REGIONS |= {"dialog", "alertdialog", "tablist", "tabpanel", "toolbar", "search", "table", "grid"}
_NAMED_REGIONS = {*_REGIONS, "form", "group", "region", "radiogroup"}
_DIALOGS = "dialog, [role=dialog], [role=alertdialog]"


def query_for(locator: Locator) -> Query:
    """Returns the locator's query that was verified in a page, or else a guess."""
    return locator.query or guess(locator)


def guess(locator: Locator) -> Query:
    """Builds a query from the locator alone, without trying it in a page."""
    hops = []
    if locator.frame:
        frames = (f"iframe[{key}={css_string(locator.frame)}]" for key in ("title", "id", "name"))
        css = "iframe" if locator.frame == "untitled" else ", ".join(frames)
        hops.append(LocatorCall(by="frame", value=css))
    own = _as_written(locator)
    if own.by != "css" or own.value != locator.css:
        if locator.dialog:
            hops += [_css(_DIALOGS), LocatorCall(by="having", text=locator.dialog, match="part")]
        if locator.row:
            hops += [_css(ROWS), LocatorCall(by="having", text=locator.row)]
    if not (locator.row and locator.role == "row"):
        hops.append(own)
    if locator.nth is not None:
        hops += [VISIBLE, LocatorCall(by="nth", value=str(locator.nth))]
    return Query(hops=hops)


def guess_for(step: Step) -> Query:
    """As `guess`, but most assertions are about all the visible elements that it finds."""
    assert step.locator is not None
    query = guess(step.locator)
    if step.assertion and step.assertion.kind not in ("value", "state", "aria"):
        query.many = True
        query.hops += [] if query.hops[-1].by == "role" else [VISIBLE]
    return query


def _as_written(locator: Locator) -> LocatorCall:
    if locator.selector:
        return _css(locator.selector)
    if locator.label:
        return LocatorCall(by="label", text=locator.label, match="part")
    if locator.text or (locator.role == "generic" and locator.name):
        return LocatorCall(by="text", text=locator.text or locator.name)
    if locator.test_id and not locator.name:
        return _css(", ".join(f"[{key}={css_string(locator.test_id)}]" for key in TEST_IDS))
    if locator.css and not (locator.name and locator.role):
        return _css(locator.css)
    return LocatorCall(by="role", value=locator.role, text=locator.name)


def by_meaning(locator: Locator, element: ElementDetails, *, counts_vary: bool) -> list[Chain]:
    """Returns candidates that use the element's test id, role, label or text."""
    hops = list(_test_ids(element))
    name, role = locator.name or locator.label or locator.text or "", locator.role
    if role == "row" and element.label:
        return [[each] for each in hops] + list(_as_row(element, element.label))
    named = []
    role = element.role if role == "generic" else role  # a header's cell, for one
    if name and role not in ("", "generic"):
        named.append(LocatorCall(by="role", value=role, text=name))
    if name:
        named += [LocatorCall(by="label", text=name), LocatorCall(by="text", text=name)]
    is_counted = _COUNT.search(name) or (element.has_badge and re.search(r"[^\W\d]{2}", name))
    if counts_vary and is_counted:
        named = [each.model_copy(update={"match": "any-numbers"}) for each in named] + named
    # An icon's glyph or a colon is part of the name for Playwright, and not always for us.
    loose = [each.model_copy(update={"match": "part"}) for each in named if each.match == "exact"]
    if placeholder := element.attributes.get("placeholder"):
        named.append(LocatorCall(by="placeholder", text=placeholder))
    if title := element.attributes.get("title"):
        named.append(LocatorCall(by="title", text=title))
    return [[each] for each in (*hops, *named, *(loose if counts_vary else loose[:1]))]


def by_markup(locator: Locator, element: ElementDetails) -> list[Chain]:
    """Returns candidates that use the element's id, attributes, classes or tag."""
    hops = list(_ids(element))
    for key in ("name", "href"):
        if not re.match(r"#?$|javascript:", value := element.attributes.get(key, "")):
            hops.append(_css(f"{_tag(element)}[{key}={css_string(value)}]"))
    classes = list(_classes(element))
    role = (
        [LocatorCall(by="role", value=locator.role)] if locator.role not in ("", "generic") else []
    )
    # Any button may come to be the only one, so its class says more.
    hops += classes + role if locator.role in ("button", "link") else role + classes
    hops.append(_css(_tag(element)))
    text = (
        [LocatorCall(by="having", text=element.text, match="part")]
        if 0 < len(element.text) < 60
        else []
    )
    return [[each, *text] for each in hops]


def row_scopes(locator: Locator, element: ElementDetails) -> Iterator[Chain]:
    if locator.role == "row":
        return
    row = next((each for each in element.around if each.label), None)
    if row:
        yield from _as_row(row, locator.row or row.label)
    if locator.row:  # a card is a row to us, and a mere element to Playwright
        for each in [each for each in element.around if each.has_similar_sibling][:3]:
            tags = [] if each.tag in ("div", "span") else [_css(_tag(each))]
            for hop in (*_test_ids(each), *_classes(each), *tags):
                yield [hop, LocatorCall(by="having", text=locator.row)]


def region_scopes(element: ElementDetails) -> Iterator[Chain]:
    for each in element.around:
        if each.name and each.role in _NAMED_REGIONS:
            yield [LocatorCall(by="role", value=each.role, text=each.name)]
        if each.role in _REGIONS:
            yield [LocatorCall(by="role", value=each.role)]
        yield from ([hop] for hop in (*_test_ids(each), *_ids(each)))
    for each in element.around[:6]:
        yield from ([hop] for hop in _classes(each))


def _as_row(row: ElementTraits, label: str) -> Iterator[Chain]:
    for kind in (LocatorCall(by="role", value=row.role), _css(_tag(row))):
        yield [kind, LocatorCall(by="having", text=label)]
        yield [kind, LocatorCall(by="having", text=label, match="part")]


def _test_ids(traits: ElementTraits) -> Iterator[LocatorCall]:
    for key in TEST_IDS:
        if value := traits.attributes.get(key):
            is_usual = key == "data-testid"
            yield (
                LocatorCall(by="test-id", value=value)
                if is_usual
                else _css(f"[{key}={css_string(value)}]")
            )


def _ids(traits: ElementTraits) -> Iterator[LocatorCall]:
    if _WRITTEN_BY_HAND.fullmatch(traits.attributes.get("id", "")):
        yield _css(f"#{traits.attributes['id']}")


def _classes(traits: ElementTraits) -> Iterator[LocatorCall]:
    names = [each for each in traits.classes if _WRITTEN_BY_HAND.fullmatch(each)]
    for name in [each for each in names if not _STATE.search(each)][:-4:-1]:
        yield _css(f"{_tag(traits)}.{name}")


def _tag(traits: ElementTraits) -> str:
    return traits.tag if re.fullmatch(r"[a-zA-Z][\w-]*", traits.tag) else "*"


def _css(selector: str) -> LocatorCall:
    return LocatorCall(by="css", value=selector)
