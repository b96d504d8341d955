"""What a write should have done to a list or a form, judged from a reload before and after."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from agent_test.model.findings import Severity
from agent_test.model.fingerprints import digest
from agent_test.model.listings import Listing
from agent_test.model.page import Snapshot
from agent_test.model.steps import Step

_BY_THE_CLOCK = re.compile(r"\bago\b|\bnow\b|today|yesterday|\bvor \w|il y a|\bhace |\d:\d\d", re.I)
# Only one record can be this, so the one that was changes too.
_EXCLUSIVE = re.compile(
    r"default|primary|main|current|move|\bup\b|down|\btop\b|swap|merge|all\b", re.I
)
_NO_STATUS = frozenset({"mark", "statu", "chang", "set", "make", "order", "item", "as"})
_NOTHING = re.compile(r"\W*|n/?a|none|null|undefined", re.IGNORECASE)
_PAGER = re.compile(
    r"\W*(next|older|more|load more|show more|weiter|suivant|page \d+|2)\W*$|[›»>→]+$", re.I
)


@dataclass(frozen=True)
class WriteFault:
    """One way in which a write did not do what it should."""

    rule: str  # part of the finding's id
    title: str
    detail: str
    expected: str
    sure: bool = True
    severity: Severity = "major"


@dataclass(frozen=True)
class Change:
    """How the rows of a list differ between two loads, by what names each."""

    before: dict[str, list[str]]
    after: dict[str, list[str]]

    @property
    def gone(self) -> list[str]:
        return [key for key in self.before if key not in self.after]

    def altered(self, key: str) -> list[tuple[int, str, str]]:
        """Figures and times are left out, as ranks, balances and clocks move by themselves."""
        cells = zip(self.before.get(key, ()), self.after.get(key, ()), strict=False)
        return [
            (column, old, new)
            for column, (old, new) in enumerate(cells)
            if _letters(old) != _letters(new) and not _BY_THE_CLOCK.search(f"{old} {new}")
        ]

    @property
    def changed(self) -> list[str]:
        return [key for key in self.before if self.altered(key)]


def key_column(listing: Listing) -> int | None:
    """A column whose values tell all rows apart, and are no mere row numbers."""
    distinct = [
        index
        for index in range(listing.width)
        if all(values := listing.column(index)) and len(set(values)) == len(values)
        if values != [str(n) for n in range(1, len(values) + 1)]
        if not any(map(_BY_THE_CLOCK.search, values))
    ]
    return distinct[0] if distinct else None


def compare(before: Listing, after: Listing | None, column: int) -> Change:
    def by_key(listing: Listing | None) -> dict[str, list[str]]:
        return dict(zip(listing.column(column), listing.rows, strict=True)) if listing else {}

    if after and not after.tabular:  # the parts of cards are listed as they are first met
        order = [after.cell_css.index(c) if c in after.cell_css else -1 for c in before.cell_css]
        after = replace(after, rows=[[[*row, ""][i] for i in order] for row in after.rows])
    return Change(by_key(before), by_key(after))


def same_list_after_reload(listing: Listing, page: Snapshot) -> Listing | None:
    """The same list on another load of its page, which a banner may have moved."""
    alike = [each for each in page.contents.lists if each.headings == listing.headings]
    placed = [each for each in alike if each.css == listing.css]
    cells = {cell for row in listing.rows for cell in row}
    sharing = [each for each in alike if cells & {cell for row in each.rows for cell in row}]
    return next(iter(placed or (sharing if len(sharing) == 1 else ())), None)


def is_paged(page: Snapshot) -> bool:
    return any(each.virtual or each.size > len(each.rows) for each in page.contents.lists) or any(
        _PAGER.match(each.name)
        and not (each.disabled or each.shared or (each.row and each.row.tabular))
        for each in page.controls
    )


def check_delete(change: Change, chosen: str, *, nested: bool) -> WriteFault | None:
    others = [key for key in change.gone if key != chosen]
    stays = chosen in change.after
    expected = f'Only "{chosen}" is deleted.'
    if others:
        how = "instead" if stays else "too"
        detail = f'"{chosen}" was chosen. After a reload {_some(others)} had gone {how}.'
        title = "deletes the wrong record" if stays else "deletes other records too"
        return WriteFault("other", title, detail, expected, sure=stays or not nested)
    if stays and not change.altered(chosen):
        detail = f'It was accepted, but after a reload "{chosen}" is still there, unchanged.'
        return WriteFault("kept", "does not delete", detail, expected)
    return None


def check_change(
    change: Change, at_once: Change, chosen: str, label: str, neighbours: Sequence[str]
) -> WriteFault | None:
    """`at_once` is what the page showed before the reload; `neighbours` the row's other labels."""
    own = change.altered(chosen)
    is_hit = bool(own) or chosen in change.gone
    shrank = len(change.after) < len(change.before)  # or else rows only moved to another page
    others = [key for key in (*change.changed, *change.gone * shrank) if key != chosen]
    swapped = all(
        change.altered(key) and {new for _, _, new in own} & set(change.before[key])
        for key in others
    )
    if others and not _EXCLUSIVE.search(label) and not (swapped and len(others) == 1):
        how = "too" if is_hit else "instead"
        detail = f'"{chosen}" was chosen. After a reload {_some(others)} had changed {how}.'
        title = "changes other records too" if is_hit else "changes other records"
        return WriteFault("other", title, detail, f'Only "{chosen}" changes.')
    if not is_hit and not others and (shown := at_once.altered(chosen)):
        _, old, new = shown[0]
        detail = f'"{chosen}" showed "{new}", and after a reload it is "{old}" again.'
        # A button that now says "Sent" is no state of the record.
        is_state = not any(each in old for each in (label, *neighbours)) or len(shown) > 1
        return WriteFault("lost", "is not saved", detail, "The change outlasts a reload.", is_state)
    for column, old, new in own:
        statuses = {row[column] for row in change.before.values() if column < len(row)} - {old}
        meant = next((each for each in sorted(statuses) if _names(label, each)), None)
        rival = next((each for each in neighbours if _names(each, new)), None)
        is_status = len(new.split()) == 1 and label not in old
        if is_status and (meant or rival) and not any(_names(label, now) for _, _, now in own):
            detail = f'"{chosen}" went from "{old}" to "{new}".'
            expected = f'It becomes "{meant}".' if meant else "It does as its label says."
            return WriteFault("label", "does not do as labelled", detail, expected)
    return None


def rows_holding(mark: str, page: Snapshot) -> tuple[Listing, list[list[str]]] | None:
    """Of the list that has the most of them."""
    found = [
        (each, [row for row in each.rows if mark.lower() in " ".join(row).lower()])
        for each in page.contents.lists
        if not each.in_dialog
    ]
    return max((each for each in found if each[1]), key=lambda each: len(each[1]), default=None)


def check_new_record(
    mark: str, page: Snapshot, typed: Iterable[tuple[str, str]]
) -> WriteFault | None:
    """`typed` has the label and the value of each field."""
    if (holding := rows_holding(mark, page)) is None:
        return None
    listing, rows = holding
    if (copies := max(Counter(_letters(" ".join(row)) for row in rows).values())) > 1:
        detail = f'It was used once, and after a reload {copies} rows hold "{mark}".'
        return WriteFault("twice", "creates more than one record", detail, "It creates one record.")
    cells = {
        _letters(heading): cell for heading, cell in zip(listing.headings, rows[0], strict=False)
    }
    for label, value in typed:
        if _letters(label) and _NOTHING.fullmatch(cells.get(_letters(label), "unlisted")):
            detail = f'"{value}" was entered, and the new row has nothing under "{label}".'
            return WriteFault(
                "field", f'does not save "{label}"', detail, "What was entered is kept."
            )
    return None


def doubling_cause(route: str, step: Step) -> str:
    """A write that is sent twice and the two records that it makes are one fault."""
    return digest(f"twice {route} {_letters(step.locator.name) if step.locator else ''}")


def belongs_to(listing: Listing, labels: Iterable[str]) -> bool:
    """Whether a form with these fields makes the records of that list."""
    return len({*map(_letters, listing.headings)} & {*map(_letters, labels)} - {""}) >= 2


def _names(label: str, status: str) -> bool:
    """ "Approve" names "Approved", and "Mark as paid" names "Paid"."""
    words = re.findall(r"[^\W\d]{4,}", status.lower())
    stems = {word.rstrip("e")[:5] for word in re.findall(r"[^\W\d]{4,}", label.lower())}
    return len(words) == 1 and any(words[0].startswith(stem) for stem in stems - _NO_STATUS)


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text).lower()


def _some(keys: Sequence[str]) -> str:
    more = f" and {len(keys) - 3} more" if len(keys) > 3 else ""
    return ", ".join(f'"{key}"' for key in keys[:3]) + more
