"""Each tab has a panel of its own."""

import re
from collections.abc import Iterator

from agent_test.checks.contracts import labels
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

    start = " ".join(panel.text.split())[:120]
    if panel.shown > old.shown > 0 and old.text in panel.text:
        title = f'The tab "{panel.tab}" leaves the panel of "{old.tab}" in view'
        yield broken(title, f"{panel.shown} panels are shown at once.", old.text)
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
            yield broken(title, f'Both show "{start}".', panel.text, sure=sure)
    titled = labels.without_count(panel.title)
    if (
        titled in names
        and plain(old.title) != plain(panel.title)
        and not mentions(panel.text, name)
    ):
        title = f'The tab "{panel.tab}" shows the panel headed "{panel.title}"'
        yield broken(title, f'That is the name of another tab. It shows "{start}".', panel.text)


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
