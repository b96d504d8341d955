"""After a write, a page agrees with what a fresh load of it shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent_test.checks.journeys.differences import (
    CONTENT,
    in_words,
    is_one_place,
    is_sorted_alike,
    set_otherwise,
    text_change,
    texts_of,
)
from agent_test.checks.writes import WriteFault
from agent_test.model.page import Snapshot
from agent_test.model.views import Piece

_ZONES = (*CONTENT, "frame")
_EXPECTED = "The page shows at once what a reload shows."


@dataclass(frozen=True)
class StalePage:
    """What is wrong, and a piece of the page that shows it."""

    fault: WriteFault
    piece: Piece


def shows_a_change(before: Snapshot, fresh: Snapshot) -> bool:
    return bool(text_change(before, [fresh], _ZONES))


def check_freshness(
    before: Snapshot, live: Snapshot, fresh: Sequence[Snapshot], how: str
) -> StalePage | None:
    """`before` is the view ahead of the write, and `how` says which way `live` was reached."""
    for each in fresh:
        # A form may be left filled in or be emptied. Anything else makes it another view.
        unlike = [c for c, _ in set_otherwise(live, each) if not (c.entry and c.form)]
        if unlike or not (is_one_place(live, each) and is_sorted_alike(live, each)):
            return None
    written, stale = text_change(before, fresh, _ZONES), text_change(live, fresh, _ZONES)
    if not written:
        return None
    gone = [e for e in stale.extra if e.text in {each.text for each in written.extra}]
    absent = [e for e in stale.missing if e.text in {each.text for each in written.missing}]
    doubled = [e for e in stale.extra if e.row and e.text in texts_of(fresh[0]) and e not in gone]
    emptied = [e for e in stale.missing if e.row and e not in absent]
    if pieces := [*absent, *gone]:
        parts = (("lacks", absent), ("still shows", gone))
        what = " and ".join(f"{words} {in_words(each)}" for words, each in parts if each)
        title = f"leaves {how} stale until a reload"
    elif pieces := doubled if len(doubled) > 1 and not stale.missing else []:
        what, title = f"shows {in_words(doubled)} twice", f"doubles rows on {how} until a reload"
    elif pieces := emptied if len(emptied) > 1 and not stale.extra else []:
        what, title = f"lacks {in_words(emptied)}", f"takes rows off {how} until a reload"
    else:
        return None
    # A page may show the result in its own way, and leave its log or its time for the next load.
    only_a_remark = len(absent) == 1 and not gone and any(set_otherwise(before, live))
    has_rows = any(each.row for each in pieces) and not only_a_remark
    is_a_count = any(a.css == b.css for a in absent for b in gone)
    detail = f"The write was accepted. The page {what}, unlike a fresh load of it."
    fault = WriteFault(f"stale {how}", title, detail, _EXPECTED, has_rows or is_a_count)
    return StalePage(fault, max(pieces, key=lambda each: bool(each.row)))
