"""Each tab has a panel of its own."""

import re
from collections.abc import Iterator

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.interaction import Interaction, rule
from agent_test.checks.contracts.values import mentions, plain
from agent_test.checks.symptom import Symptom
from agent_test.model.listings import Listing, Panel
from agent_test.model.page import Snapshot

_EMPTY = re.compile(
    r"\b(no|none|nothing|empty|soon|yet|keine?|aucune?|sin|loading|select|sign in)\b"
)
# These choose among views of the same data, which may well come out alike.
_A_VIEW = re.compile(
    r"\d|\b(day|week|month|year|dai|today|recent|new|top|latest|popular|mine|my|list|grid|table"
    r"|card|compact|preview|source|raw|html|text|desktop|mobile|light|dark)"
)


def _panel(page: Snapshot, bar: str) -> Panel | None:
    return next((each for each in page.contents.panels if each.bar == bar), None)


def tabs(action: Interaction) -> Iterator[Symptom]:
    name = labels.without_count(action.label)
    panel = next(
        (p for p in action.after.contents.panels if labels.without_count(p.tab) == name), None
    )
    old = _panel(action.before, panel.bar) if panel else None
    if not name or not panel or not old or labels.without_count(old.tab) == name:
        return
    names = {labels.without_count(each) for each in panel.tabs} - {name}

    def broken(title: str, detail: str, text: str, *, sure: bool = True) -> Symptom:
        return action.symptom(
            f"a tab among {sorted(names | {name})} shows another's panel",
            title,
            detail,
            "Each tab shows a panel of its own.",
            panel.css,
            rule("text-gone", within=panel.css, text=text, most=0),
            sure=sure,
        )

    controls = action.after.controls
    visited = [p for each in (action, *action.history()) if (p := _panel(each.before, panel.bar))]
    start = " ".join(panel.text.split())[:120]
    if panel.shown > old.shown > 0 and old.text in panel.text:
        title = f'The tab "{panel.tab}" leaves the panel of "{old.tab}" in view'
        # An accordion may have the same roles, and has several sections open at once.
        sure = sum(each.bar == panel.bar for each in action.after.contents.panels) == 1
        sure = sure and not any(c.on and plain(c.name) == plain(old.tab) for c in controls)
        yield broken(title, f"{panel.shown} panels are shown at once.", old.text, sure=sure)
    for earlier in (action, *action.history()):
        other = _panel(earlier.before, panel.bar)
        if earlier.step.action == "navigate" or not other:
            break
        rival = labels.without_count(other.tab)
        if rival in names and other.digest == panel.digest != "":
            if _may_be_alike(action, panel, names | {name}):
                break
            title = f'The tab "{panel.tab}" shows the same panel as "{other.tab}"'
            # Where no tab names its panel, the real one may lie elsewhere.
            sure = bool(panel.shown) or earlier.before.digest == action.after.digest
            sure = sure and not any(_A_VIEW.search(each) for each in (name, rival))
            sure = sure and _should_differ(action, panel, other, visited)
            yield broken(title, f'Both show "{start}".', panel.text, sure=sure)
    titled = labels.without_count(panel.title)
    if (
        titled in names
        and plain(old.title) != plain(panel.title)
        and not mentions(panel.text, name)
    ):
        title = f'The tab "{panel.tab}" shows the panel headed "{panel.title}"'
        # An overview may begin with a part of another tab. Then that one has not got its heading.
        swapped = any(
            (labels.without_count(each.tab), labels.without_count(each.title)) == (titled, name)
            for each in visited
        )
        detail = f'That is the name of another tab. It shows "{start}".'
        yield broken(title, detail, panel.text, sure=swapped)


def _should_differ(action: Interaction, panel: Panel, other: Panel, visited: list[Panel]) -> bool:
    """Two forms may be alike, as for two languages, and so may the answers to two queries."""
    if mentions(panel.title, other.tab) and not mentions(panel.text, panel.tab):
        return True
    page = action.after
    has_fields = any(each.entry and each.panel and not each.row for each in page.controls)
    has_rows = any(_is_in(each, panel) for each in lists.data_lists(page))
    if has_fields or (has_rows and action.asked):
        return False
    return len(panel.tabs) == 2 or any(each.digest != panel.digest for each in visited)


def _is_in(listing: Listing, panel: Panel) -> bool:
    first = listing.rows[0] if listing.rows else listing.headings
    start = plain(" ".join(first))[:30].replace(" ", "")
    return any(first) and start in plain(panel.text).replace(" ", "")


def _may_be_alike(action: Interaction, panel: Panel, names: set[str]) -> bool:
    """Two empty states are alike, and so are two filters that leave the same rows."""
    text = plain(panel.text)
    if len(text) < 12 or (len(text) < 200 and _EMPTY.search(text)):
        return True
    listed = [each for each in action.after.contents.lists if _is_in(each, panel)]
    if any(each.tabular and not each.size for each in listed):
        return True
    cells = {plain(cell) for each in listed if each.width > 1 for row in each.rows for cell in row}
    return bool(cells & names) or any(labels.ALL.search(each) for each in names)
