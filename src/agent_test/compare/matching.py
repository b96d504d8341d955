"""Finds which part of one page is which of another, though rows and controls came and went."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from agent_test.compare.noise import steady
from agent_test.model.sights import Part

Parts = list[Part]


@dataclass
class Matching:
    """The first of each pair is the base's."""

    pairs: list[tuple[Part, Part]] = field(default_factory=list)
    gone: list[Parts] = field(default_factory=list)  # each is a run of neighbours
    new: list[Parts] = field(default_factory=list)
    rows_gone: list[Parts] = field(default_factory=list)
    rows_new: list[Parts] = field(default_factory=list)
    # The same rows, or the same parts one to a list, in each side's order.
    reordered: list[tuple[list[Parts], list[Parts]]] = field(default_factory=list)


def match(before: Sequence[Part], after: Sequence[Part]) -> Matching:
    matching = Matching()
    old, new = rows_in(before), rows_in(after)
    twins = _match_rows(old, new)
    lists: defaultdict[str, list[str]] = defaultdict(list)
    for row in (each for each in new if each in twins):
        _align(old[twins[row]], new[row], matching)
        lists[row.rpartition(" > ")[0]].append(row)
    position = {row: index for index, row in enumerate(old)}
    for rows in lists.values():
        were = sorted((twins[each] for each in rows), key=position.__getitem__)
        if were != [twins[each] for each in rows]:
            matching.reordered.append(([old[e] for e in were], [new[e] for e in rows]))
    matched = set(twins.values())
    matching.rows_gone = [parts for row, parts in old.items() if row not in matched]
    matching.rows_new = [parts for row, parts in new.items() if row not in twins]
    _align(
        [e for e in before if e.row not in old], [e for e in after if e.row not in new], matching
    )
    return matching


def rows_in(parts: Sequence[Part]) -> dict[str, Parts]:
    rows: defaultdict[str, Parts] = defaultdict(list)
    for part in parts:
        rows[part.row].append(part)
    return {row: its for row, its in rows.items() if row and texts_in(its)}


def texts_in(parts: Sequence[Part]) -> tuple[str, ...]:
    return tuple(steady(each.text) for each in parts if each.kind == "text")


def _match_rows(old: dict[str, Parts], new: dict[str, Parts]) -> dict[str, str]:
    """For each new row, the old one that shows the same record."""
    old_texts, new_texts = ({row: texts_in(e) for row, e in side.items()} for side in (old, new))
    alike: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for row, texts in old_texts.items():
        alike[texts].append(row)
    twins = {row: alike[texts].pop(0) for row, texts in new_texts.items() if alike[texts]}
    free = old.keys() - set(twins.values())
    old_own, new_own = _own_texts(old_texts), _own_texts(new_texts)
    owners = {text: row for row in free for text in old_own[row]}
    for row in [each for each in new if each not in twins]:
        votes = Counter(owners[text] for text in new_own[row] if owners.get(text) in free)
        best, shared = max(sorted(votes.items()), key=lambda each: each[1], default=(row, 0))
        if best in free and 2 * shared >= min(len(new_own[row]), len(old_own[best])):
            is_alike = shared or len(set(new_texts[row]) ^ set(old_texts[best])) <= 2
            if is_alike:
                twins[row] = best
                free.remove(best)
    return twins


def _own_texts(rows: dict[str, tuple[str, ...]]) -> dict[str, set[str]]:
    """For each row, what no other row says."""
    counts = Counter(text for texts in rows.values() for text in set(texts))
    return {row: {e for e in texts if counts[e] == 1} for row, texts in rows.items()}


def _key(part: Part) -> Hashable:
    return part.kind, steady(part.text)


def _align(old: Parts, new: Parts, matching: Matching) -> None:
    keys = [list(map(_key, each)) for each in (old, new)]
    if keys[0] == keys[1]:
        matching.pairs += zip(old, new, strict=True)
        return
    is_built_alike = _outline(old) == _outline(new)
    if is_built_alike and Counter(keys[0]) != Counter(keys[1]):
        matching.pairs += zip(old, new, strict=True)
        return
    blocks = []
    for tag, a, b, c, d in SequenceMatcher(
        None, keys[0], keys[1], autojunk=len(old) > 1000
    ).get_opcodes():
        if tag == "equal":
            matching.pairs += zip(old[a:b], new[c:d], strict=True)
        else:
            blocks.append((old[a:b], new[c:d]))
    left = [Counter(_key(part) for block in blocks for part in block[side]) for side in (0, 1)]
    moved = {key for key in left[0] if left[0][key] == left[1][key]}
    if first := next((p for lost, _ in blocks for p in lost if _key(p) in moved and p.text), None):
        was, now = ([[e] for e in side if _is_beside(e, first)] for side in (old, new))
        if [_key(e[0]) for e in was] != [_key(e[0]) for e in now]:
            matching.reordered.append((was, now))
    for block in blocks:
        lost, found = ([part for part in side if _key(part) not in moved] for side in block)
        _pair_up(lost, found, matching)


def _outline(parts: Parts) -> list[tuple[str, str]]:
    return [(each.kind, each.css.removeprefix(each.row)) for each in parts]


def _is_beside(part: Part, other: Part) -> bool:
    return (part.kind, part.component, part.zone) == (other.kind, other.component, other.zone)


def _pair_up(lost: Parts, found: Parts, matching: Matching) -> None:
    """Within one stretch of the page, a part that is built like a lost one has replaced it."""
    gone = []
    for part in lost:
        if twin := next((each for each in found if _is_beside(each, part)), None):
            found.remove(twin)
            matching.pairs.append((part, twin))
        else:
            gone.append(part)
    if len(gone) == len(found) == 1 and gone[0].kind == found[0].kind:
        matching.pairs.append((gone.pop(), found.pop()))
    matching.gone += [gone] if gone else []
    matching.new += [found] if found else []
