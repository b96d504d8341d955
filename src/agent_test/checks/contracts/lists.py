"""What can be told of a list: what names its rows, how long it says it is, whether that is all."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from agent_test.checks.contracts import labels
from agent_test.checks.contracts.interaction import Interaction, rule, same_list
from agent_test.checks.contracts.values import changes_by_itself, is_blank, plain
from agent_test.model.findings import Expectation
from agent_test.model.listings import Listing, NumberText
from agent_test.model.page import Control, Snapshot
from agent_test.policy.lexicon.browsing import MORE

NUMBER = r"\d{1,3}(?:[,.' ]\d{3})+|\d+"
_OF = r"(?:of|out of|von|sur|de|di|van|av|z|из|/)"
_SHOWING = r"(?P<showing>(?:showing|displaying|viewing|found|zeige|affichage|mostrando):? )?"
_NOUN = r"(?P<noun>[^\W\d]+(?:\(s\))?(?: [^\W\d]+){0,2})"
_RANGE = re.compile(
    rf"(?<![\d/.:-])(?P<first>{NUMBER}) ?(?:[-–—]|to|bis|à|al?|tot) ?(?P<last>{NUMBER})"
    rf"(?: [^\W\d]+)? {_OF} (?P<total>{NUMBER})(?![\d+])"
)
_PART = re.compile(rf"{_SHOWING}(?P<shown>{NUMBER}) {_OF} (?P<total>{NUMBER})(?: {_NOUN})?\.?")
_COUNT = re.compile(rf"{_SHOWING}(?:total:? |all )?(?P<total>{NUMBER}) {_NOUN}(?P<rest>.*)")
_TITLED = re.compile(rf"(?:{_NOUN} ?\(|(?P<bare>total):? )(?P<total>\d+)(?(bare)|\))")
_PAGE_OF = re.compile(rf"(?:page|seite|página|pagina) (?P<page>\d+) {_OF} (?P<pages>\d+)")
_RESULTS = labels.stems("results matches hits ergebnisse treffer résultats resultados risultati")
_THINGS = labels.stems("rows items records entries einträge éléments registros") | _RESULTS
_FILLERS = labels.stems("found shown total matching listed gefunden trouvés")
_COUNTS_ROWS = re.compile(r"|no|nr|rank|pos|position|row|place")
_USUAL_PAGES = (5, 6, 8, 10, 12, 15, 16, 20, 24, 25, 30, 40, 50, 100, 200, 250, 500, 1000)


@dataclass(frozen=True)
class StatedCount:
    """What a text says of the length of the list that it stands by."""

    note: NumberText
    total: int
    shown: int | None = None
    first: int | None = None
    of_results: bool = False  # it counts what a filter has left, and not all there is


def integer(text: str) -> int:
    return int(re.sub(r"\D", "", text))


def _notes_on(listing: Listing, page: Snapshot) -> list[tuple[NumberText, str]]:
    lists = page.contents.lists
    return [
        (note, " ".join(note.text.lower().split()))
        for note in page.contents.notes
        if note.about is not None and lists[note.about] is listing and not note.in_control
    ]


def stated_counts(listing: Listing, page: Snapshot) -> list[StatedCount]:
    titles = labels.stems(" ".join([listing.title, *page.headings[:1], *listing.headings[:2]]))
    found = []
    for note, text in _notes_on(listing, page):
        if span := _RANGE.search(text):
            first, last = integer(span["first"]), integer(span["last"])
            if 0 < first <= last and not re.search(r"about|many|more than", text):
                found.append(
                    StatedCount(note, integer(span["total"]), last - first + 1, first, True)
                )
            continue
        said = _PART.fullmatch(text) or _COUNT.fullmatch(text) or _TITLED.fullmatch(text)
        if said is None:
            continue
        parts = said.groupdict()
        noun, _, clause = (parts["noun"] or "").partition(" where")
        noun, _, order = noun.partition(" sorted")
        nouns = labels.stems(noun) - _FILLERS
        if not nouns <= _THINGS | titles or not (
            nouns or parts.get("showing") or parts.get("bare")
        ):
            continue
        if parts.get("rest", "").strip(" .") and not (clause or order):
            continue
        if said.re is _TITLED and not parts["bare"] and plain(listing.title) != plain(text):
            continue
        # A bare "Total 46" may be a sum, unless it is part of a pager.
        if parts.get("bare") and not any(map(labels.turns_on, page.controls)):
            continue
        results = bool(parts.get("showing") or nouns & _RESULTS or "found" in text)
        shown = integer(parts["shown"]) if parts.get("shown") else None
        found.append(StatedCount(note, integer(parts["total"]), shown, None, results))
    return found


def page_of(listing: Listing, page: Snapshot) -> tuple[int, int] | None:
    """From "Page 2 of 5"."""
    said = (_PAGE_OF.search(text) for _, text in _notes_on(listing, page))
    return next(((int(each["page"]), int(each["pages"])) for each in said if each), None)


def around(listing: Listing, page: Snapshot) -> list[Control]:
    """The controls that are no part of the list."""
    lists, places = page.contents.lists, page.contents.places
    return [
        control
        for control in page.controls
        if (place := places.get(control.ref)) is None or lists[place.listing] is not listing
    ]


def is_whole(listing: Listing, page: Snapshot) -> bool:
    """Whether nothing suggests further rows, before or after those that are shown."""
    if listing.virtual or (page.overlays and not listing.in_dialog):
        return False
    if (page_of(listing, page) or (1, 1))[1] > 1:
        return False
    if any(each.first and each.shown != each.total for each in stated_counts(listing, page)):
        return False
    return not any(
        labels.turns_on(control)
        or labels.turns_back(control)
        or (labels.page_number(control) == 2 and not _is_in_a_table(control))
        or MORE.search(plain(control.name))
        for control in around(listing, page)
        if not control.disabled
    )


def _is_in_a_table(control: Control) -> bool:
    return control.row is not None and control.row.tabular


def may_be_cut(listing: Listing) -> bool:
    """A list of just this length may be the first part of one that grows as it is scrolled."""
    return listing.size in _USUAL_PAGES


def is_cut(listing: Listing, action: Interaction) -> bool:
    """Like `may_be_cut`, unless the list was longer as the page loaded."""
    first = [action, *action.history()][-1]
    loaded = same_list(listing, first.after)
    return may_be_cut(listing) and not (loaded and loaded.size > listing.size)


def length(listing: Listing, page: Snapshot) -> int | None:
    """How many rows it has on all its pages, if that can be told."""
    said = stated_counts(listing, page)
    totals = {each.total for each in said if each.first} or {e.total for e in said if not e.shown}
    if is_whole(listing, page):
        cut = may_be_cut(listing) and any(each.total > listing.size + 1 for each in said)
        if not cut:
            return listing.size
    return totals.pop() if len(totals) == 1 else None


def main_list(page: Snapshot) -> Listing | None:
    lists = data_lists(page)
    lists = [each for each in lists if each.tabular] or lists
    return max(lists, key=lambda each: each.size * each.width, default=None)


def data_lists(page: Snapshot) -> list[Listing]:
    return [each for each in page.contents.lists if each.width > 1 and not each.aside]


def is_shared_out(count: int, listing: Listing, page: Snapshot) -> bool:
    """Whether another list has so many rows, or several have them together."""
    others = [each for each in data_lists(page) if each is not listing]
    alike = [each.size for each in others if each.tabular == listing.tabular]
    sizes = [each.size for each in others]
    sums = {listing.size + each for each in (*sizes, sum(alike), sum(sizes))}
    return count in sums or count in sizes


def may_hide_rows(listing: Listing, page: Snapshot) -> bool:
    """Whether it may have more rows than were read: folded, built otherwise, or in a twin list."""
    places, all_lists = page.contents.places, page.contents.lists
    unfolds = any(
        each.on is False and not each.entry and all_lists[at.listing] is listing and at.column <= 1
        for each in page.controls
        if (at := places.get(each.ref)) and at.row >= 0
    )
    build = (listing.tabular, listing.headings, listing.width)
    twins = sum((each.tabular, each.headings, each.width) == build for each in data_lists(page))
    return unfolds or listing.unread > 0 or twins > 1


def kinds_of_rows(listing: Listing) -> Iterator[frozenset[int]]:
    """The sets of rows that an app may count or export apart: by a status, or by an empty cell."""
    everything = frozenset(range(len(listing.rows)))
    for index in range(listing.width):
        cells = listing.column(index)
        kinds = [{each for each in cells if is_blank(each)}]
        kinds.append({each for each in cells if labels.ENDED.search(plain(each))})
        if len(counted := Counter(cells)) <= min(5, len(cells) - 1):
            kinds += [{each} for each in counted]
        for kind in kinds:
            rows = frozenset(i for i, cell in enumerate(cells) if cell in kind)
            if rows and rows != everything:
                yield from (rows, everything - rows)


def naming_columns(listing: Listing) -> list[int]:
    """Those in which each row has a value of its own."""
    return [
        index
        for index in range(listing.width)
        if len(set(values := listing.column(index))) == len(values)
        and not any(is_blank(value) or changes_by_itself(value) for value in values)
        and not _numbers_the_rows(listing, index)
    ]


def _numbers_the_rows(listing: Listing, index: int) -> bool:
    unnamed = _COUNTS_ROWS.fullmatch(plain(listing.heading(index))) is not None
    return unnamed and all(re.fullmatch(r"#?\d{1,3}\.?", each) for each in listing.column(index))


def same_column(listing: Listing, index: int, other: Listing) -> list[str]:
    """Its values in `other`. Cards have columns only for the parts that some card has."""
    if listing.tabular:
        return other.column(index)
    key = listing.cell_css[index]
    return other.column(other.cell_css.index(key)) if key in other.cell_css else []


def identities(listing: Listing) -> list[str]:
    """Each row as one text, without what changes by itself or with the row's place."""
    kept = [i for i in range(listing.width) if not _numbers_the_rows(listing, i)]
    return [
        " ".join(" ".join(row[i].split()) for i in kept if i < len(row) and _lasts(row[i]))
        for row in listing.rows
    ]


def _lasts(cell: str) -> bool:
    return bool(cell) and not changes_by_itself(cell)


def missing(old: Listing, new: Listing | None, among: list[int] | None = None) -> list[str]:
    """The names of the rows of `old`, or of those `among` them, that `new` lacks."""
    columns = naming_columns(old)
    if not columns or (new and new.size > len(new.rows)):
        return []
    # A row is there if any of its names is, since a column may be live.
    present = {i: set(same_column(old, i, new)) if new else set() for i in columns}
    values = {i: old.column(i) for i in columns}
    return [
        values[columns[0]][row]
        for row in (range(len(old.rows)) if among is None else among)
        if not any(values[i][row] in present[i] for i in columns[:2])
    ]


def cell_css(listing: Listing, index: int) -> str | None:
    return listing.cell_css[index] if index < len(listing.cell_css) else None


def shows(listing: Listing, names: list[str]) -> Expectation:
    return rule("rows-shown", rows=listing.row_css, texts=[*names[:5]])
