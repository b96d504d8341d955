"""How two sights differ, in words, and which differences have one cause."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import zip_longest

from agent_test.compare.matching import Matching, Parts, match
from agent_test.compare.noise import is_shifted, shows_the_day, steady
from agent_test.model.changes import Aspect
from agent_test.model.fingerprints import long_digest
from agent_test.model.patterns import has_parameter
from agent_test.model.sights import Call, Part, Sight
from agent_test.model.text import counted, quoted, shortened

NOTHING = "(nothing)"
STOPPED = "stopped"  # the status of a call that the firewall did not send

_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
_TOKEN = re.compile(r"\w+|[^\w\s]")
_ROWS_SHOWN = 6
_PIXELS, _PIXELS_IF_TEXT_DIFFERS = 6, 40


@dataclass(frozen=True)
class Difference:
    """Those with the same `place`, or the same `edit`, are taken to have one cause."""

    aspect: Aspect
    title: str
    before: str
    after: str
    place: str
    edit: str = ""
    old: Part | None = None  # what to outline on each side
    new: Part | None = None

    @property
    def id(self) -> str:
        whole = f"{self.aspect} {self.place} {steady(self.before)} {steady(self.after)}"
        return f"change-{long_digest(whole)[:8]}"

    @property
    def causes(self) -> list[str]:
        return [long_digest(f"{self.aspect} {each}") for each in (self.place, self.edit) if each]

    @property
    def is_in_the_frame(self) -> bool:
        return any(each and each.zone == "frame" for each in (self.old, self.new))


def differences(before: Sight, after: Sight, route: str) -> list[Difference]:
    if before == after:
        return []
    gone = set(before.errors) - set(after.errors)
    errors = [Difference("error-gone", each, each, NOTHING, each) for each in sorted(gone)]
    if whole := _other_page(before, after, route):
        return [whole, *errors]
    found = [*_calls(before.calls, after.calls), *_files(before, after, route)]
    if before.parts != after.parts:
        found += _Pages(before, after, route).differences()
    return [*found, *errors]


def have_parted(before: Sight, after: Sight) -> bool:
    """Whether the sides are at different pages, so that further steps would show nothing new."""
    return _other_page(before, after, "") is not None or bool(before.obstacle or after.obstacle)


def is_stopped_on_one_side(before: Sight, after: Sight) -> bool:
    """Then the firewall has made the difference, and not the app."""
    stopped = [{c.name for c in e.calls if c.status == STOPPED} for e in (before, after)]
    sent = [{*e.loaded, *(c.name for c in e.calls if c.status != STOPPED)} for e in (before, after)]
    return bool((stopped[0] - stopped[1]) & sent[1] or (stopped[1] - stopped[0]) & sent[0])


def _other_page(before: Sight, after: Sight, route: str) -> Difference | None:
    old, new = before.status, after.status
    if before.obstacle != after.obstacle:
        title = "The last step can no longer be taken" if after.obstacle else "A step works now"
        states = [each.obstacle or "It can be taken." for each in (before, after)]
        aspect: Aspect = "control-gone" if after.obstacle else "control-new"
        return Difference(aspect, title, states[0], states[1], f"{route} {states}")
    if old and new and old != new and max(old, new) >= 400:
        aspect, title = "page", f"{route} answers {new}, and no longer {old}"
        if {old, new} & {404, 410} and min(old, new) < 400:
            aspect, state = ("route-gone", "gone") if new >= 400 else ("route-new", "new")
            title = f"The route {route} is {state}"
        return Difference(aspect, title, f"HTTP {old}", f"HTTP {new}", route)
    paths = [steady(re.split(r"\?|#(?![/!])", each.address)[0]) for each in (before, after)]
    if paths[0] != paths[1]:
        title = f"It leads to {shortened(paths[1], 60)}, and no longer to {shortened(paths[0], 60)}"
        edit = _edit(*paths)
        return Difference("page", title, before.address, after.address, f"{route} {edit}", edit)
    return None


def _calls(before: Sequence[Call], after: Sequence[Call]) -> Iterator[Difference]:
    for name in dict.fromkeys(each.name for each in (*before, *after)):
        old, new = ([each for each in side if each.name == name] for side in (before, after))
        statuses = [", ".join(sorted({e.status for e in side})) for side in (old, new)]
        if len(old) != len(new):
            counts = [counted(len(side), "time") for side in (old, new)]
            title = f"{name} is sent {counts[1]}, and no longer {counts[0]}"
            if not (old and new):
                title = f"{name} is {'now' if new else 'no longer'} sent"
            yield Difference("request-count", title, counts[0], counts[1], name)
        if old and new and statuses[0] != statuses[1]:
            title = f"{name} answers {statuses[1]}, and no longer {statuses[0]}"
            yield Difference("request-status", title, statuses[0], statuses[1], name)
        elif len(old) == len(new):
            yield from _shapes(name, old, new)


def _shapes(name: str, before: Sequence[Call], after: Sequence[Call]) -> Iterator[Difference]:
    """Nothing is known of what lies below a null, or in an empty list."""
    old, new = ({k: v for e in side for k, v in e.shape.items()} for side in (before, after))

    def only_in(own: dict[str, str], other: dict[str, str]) -> list[str]:
        retyped = {k for k in own.keys() & other.keys() if "empty" not in (own[k], other[k])}
        fields = {k for k in own.keys() - other.keys() if not k.endswith(("[]", "*"))}
        paths = {k for k in retyped if own[k] != other[k]}
        paths |= {k for k in fields if other.get(k.rpartition(".")[0]) == "object"}
        return [f"{path.lstrip('.') or 'the reply'}: {own[path]}" for path in sorted(paths)]

    lost, found = only_in(old, new), only_in(new, old)
    if (lost or found) and "…" not in old | new:
        texts = ["\n".join(each[:_ROWS_SHOWN]) or NOTHING for each in (lost, found)]
        title = f"The reply to {name} has another shape"
        yield Difference("request-shape", title, texts[0], texts[1], name, " ".join(texts))


def _files(before: Sight, after: Sight, route: str) -> Iterator[Difference]:
    if list(map(steady, before.opened)) != list(map(steady, after.opened)):
        old, new = (", ".join(each.opened) or NOTHING for each in (before, after))
        yield Difference("control", "The step opens something else", old, new, f"{route} opens")
    if before.file == after.file:
        return
    # JSON is often one line, in which a timing would hide all else.
    were, are = (list(map(steady, re.split(r'\n|, ?(?=")', e.file))) for e in (before, after))
    blocks = [each for each in SequenceMatcher(None, were, are).get_opcodes() if each[0] != "equal"]
    for _, a, b, c, d in blocks[:_ROWS_SHOWN]:
        old, new = (e or NOTHING for e in _excerpts("\n".join(were[a:b]), "\n".join(are[c:d])))
        field = re.match(r'\s*"[^"]*":', old)
        place = field[0] if field else route
        yield Difference("file", "The file has other content", old, new, place, _edit(old, new))


class _Pages:
    def __init__(self, before: Sight, after: Sight, route: str) -> None:
        self._before, self._after, self._route = before, after, route

    def differences(self) -> list[Difference]:
        before, after = self._before.parts, self._after.parts
        matching = match(before, after)
        if self._before.is_cut and self._after.is_cut:
            _drop_the_ends(matching, before[-1], after[-1])
        texts = [each for pair in matching.pairs if (each := self._text(*pair))]
        worded = [each.new.css for each in texts if each.new and each.new.kind == "text"]
        found = [
            *self._rows(matching),
            *(e for e in texts if e.new and not _says_it_again(e.new, worded)),
            *(self._run(parts, is_gone=True) for parts in matching.gone),
            *(self._run(parts, is_gone=False) for parts in matching.new),
            *(each for pair in matching.pairs for each in self._settings(*pair)),
        ]
        return [*found, *([] if found else self._layout(matching)), *_looks(matching)]

    def _place(self, part: Part) -> str:
        """Alike for one element of a template, whatever record or route it shows."""
        is_of_a_record = part.zone != "frame" and (part.row or has_parameter(self._route))
        words = "" if is_of_a_record else _NUMBER.sub("0", steady(part.text))
        is_named = "." in part.component or words
        where = "" if is_named else self._route + re.sub(r"\(\d+\)", "", part.css)
        return f"{part.kind} {part.component} {part.caption} {words} {where}"

    def _is_the_same(self, old: str, new: str) -> bool:
        if steady(old) == steady(new):
            return old == new or not is_shifted(old, new)
        return shows_the_day(old, new, self._before.day, self._after.day)

    def _text(self, old: Part, new: Part) -> Difference | None:
        if self._is_the_same(old.text, new.text):
            return None
        was, now = _excerpts(old.text, new.text)
        aspect: Aspect = "text"
        edit = _edit(old.text, new.text)
        numbers = [_NUMBER.findall(each.text) for each in (old, new)]
        title = f"{_subject(new)} reads {_short(now)}, and no longer {_short(was)}"
        if new.kind == "picture":
            aspect, title = "picture", f"A picture{_column(new)} is another"
        elif numbers[0] != numbers[1] and all(numbers):
            aspect = "number"
            edit = f"{new.component} {_edit_of_numbers(old.text, new.text)}"
        return Difference(aspect, title, was, now, self._place(old), edit, old, new)

    def _run(self, parts: Parts, *, is_gone: bool) -> Difference:
        """Parts that stand together, and that only one side has."""
        controls = [each for each in parts if each.kind == "control"]
        lead = next((e for e in (*controls, *parts) if e.text and e.kind != "picture"), parts[0])
        words = _line(parts)
        noun = "control" if lead.kind == "control" else lead.kind
        name = "" if lead.kind == "picture" or not lead.text else f" {_short(lead.text)}"
        others = len(controls) - (lead.kind == "control")
        more = f", with {counted(others, 'more control')}" if others else ""
        title = f"The {noun}{name}{_column(lead)} is {'gone' if is_gone else 'new'}{more}"
        place, edit = self._place(lead), f"{is_gone} {steady(words)}"
        if is_gone:
            aspect: Aspect = "control-gone" if controls else "text"
            return Difference(aspect, title, words, NOTHING, place, edit, old=lead)
        aspect = "control-new" if controls else "text-new"
        return Difference(aspect, title, NOTHING, words, place, edit, new=lead)

    def _rows(self, matching: Matching) -> Iterator[Difference]:
        lost, found = matching.rows_gone, matching.rows_new
        if lost or found:
            old, new = (rows[0][0] if rows else None for rows in (lost, found))
            counts = [f"{counted(len(lost), 'row')} gone"] * bool(lost)
            counts += [f"{counted(len(found), 'row')} new"] * bool(found)
            title = f"The list has other rows: {', '.join(counts)}"
            place = self._list_of((lost or found)[0][0])
            # A dialog's items, or a new section's, are no change to the records of a list.
            yield Difference("rows", title, _lines(lost), _lines(found), place, "", old, new)
        for was, now in matching.reordered:
            first = next(i for i, rows in enumerate(zip_longest(was, now)) if _differ(*rows))
            lead, is_list = (was or now)[0][0], bool((was or now)[0][0].row and len(was[0]) > 1)
            title = f"The {'rows' if is_list else 'items'} are in another order"
            old, new = (rows[first][0] if first < len(rows) else None for rows in (was, now))
            place = self._list_of(lead)
            yield Difference(
                "order", title, _lines(was[first:]), _lines(now[first:]), place, "", old, new
            )

    def _list_of(self, part: Part) -> str:
        """Alike for the lists of one template."""
        path = re.sub(r":nth-of-type\(\d+\)", "", part.row or part.css)
        return f"{path} {part.component if '.' in part.component else self._route}"

    def _settings(self, old: Part, new: Part) -> Iterator[Difference]:
        if old.settings == new.settings or not self._is_the_same(old.text, new.text):
            return
        for name in sorted({*old.settings, *new.settings}):
            was, now = old.settings.get(name, ""), new.settings.get(name, "")
            if self._is_the_same(was, now):
                continue
            edit = f"{name} {_edit(was, now)}"
            was, now = (each or NOTHING for each in _excerpts(was, now))
            control = f"The control {_short(new.text)}" if new.text else "A control"
            title = f"{control}{_column(new)} has another {name}"
            if {was, now} == {"yes", NOTHING}:
                title = (
                    f"{control}{_column(new)} is {'now' if now == 'yes' else 'no longer'} {name}"
                )
                edit = ""
            elif name == "options":
                title = f"{control} has other options"
            aspect: Aspect = "control-gone" if (name, now) == ("disabled", "yes") else "control"
            place = f"{name} {self._place(old)}"
            yield Difference(aspect, title, was, now, place, edit, old, new)

    def _layout(self, matching: Matching) -> Iterator[Difference]:
        """Only the first part that has moved, since it pushes the others."""
        is_exact = all(old.text == new.text for old, new in matching.pairs)
        least = _PIXELS if is_exact else _PIXELS_IF_TEXT_DIFFERS
        moved = [
            (old, new)
            for old, new in matching.pairs
            if old.zone != "notice" and old.text == new.text
            if max(abs(a - b) for a, b in zip(old.box, new.box, strict=True)) >= least
        ]
        if moved:
            old, new = min(moved, key=lambda pair: (pair[0].box[1], pair[0].box[0]))
            was, now = ("{2} × {3} px, at {0}, {1}".format(*each.box) for each in (old, new))
            by = [b - a for a, b in zip(old.box, new.box, strict=True)]
            title = f"{_subject(new)} {_short(new.text)} has moved, or has another size"
            yield Difference("layout", title, was, now, old.component, str(by), old, new)


def _drop_the_ends(matching: Matching, old: Part, new: Part) -> None:
    """Of two pages that were both too long to read, each was cut at another place."""
    matching.gone = [each for each in matching.gone if old not in each]
    matching.new = [each for each in matching.new if new not in each]
    matching.rows_gone = [each for each in matching.rows_gone if each[0].box[1] < new.box[1]]
    matching.rows_new = [each for each in matching.rows_new if each[0].box[1] < old.box[1]]


def _looks(matching: Matching) -> Iterator[Difference]:
    """A row that has moved may have another stripe."""
    have_moved = matching.reordered or matching.rows_gone or matching.rows_new
    changed = ((a, b) for a, b in matching.pairs if a.look != b.look and not (have_moved and a.row))
    for old, new in {(a.look, b.look, a.component): (a, b) for a, b in changed}.values():
        lines = zip(old.look.splitlines(), new.look.splitlines(), strict=False)
        pairs = [(was, now) for was, now in lines if was != now]
        if pairs and steady(old.text) == steady(new.text):
            was, now = ("\n".join(each) for each in zip(*pairs, strict=True))
            names = ", ".join(each.partition(":")[0] for each, _ in pairs)
            title = f"{_subject(new)} {_short(new.text)} has another look: {names}"
            yield Difference("look", title, was, now, str(pairs[0]), old.component, old, new)


def as_other_data(difference: Difference) -> Difference:
    title = "The two sides seem to hold different data"
    return replace(difference, aspect="data", title=title, place="data", edit="")


def _says_it_again(part: Part, worded: Sequence[str]) -> bool:
    """A control's name is the text in it."""
    return part.kind == "control" and any(css.startswith(part.css) for css in worded)


def _differ(one: Parts | None, other: Parts | None) -> bool:
    return one is None or other is None or steady(_line(one)) != steady(_line(other))


def _subject(part: Part) -> str:
    return f"The {'page title' if part.kind == 'title' else part.kind}{_column(part)}"


def _column(part: Part) -> str:
    return f" under {_short(part.caption)}" if part.caption and part.caption != part.text else ""


def _short(text: str) -> str:
    return quoted(shortened(text, 50))


def _line(parts: Parts) -> str:
    worded = [each.text for each in parts if each.kind == "text"]
    others = [each.text or f"a {each.kind}" for each in parts]
    return shortened(" | ".join(worded or dict.fromkeys(others)), 200)


def _lines(rows: Sequence[Parts]) -> str:
    more = [f"and {len(rows) - _ROWS_SHOWN} more"] * (len(rows) > _ROWS_SHOWN)
    return "\n".join([*map(_line, rows[:_ROWS_SHOWN]), *more]) or NOTHING


def _excerpts(old: str, new: str) -> tuple[str, str]:
    """Of long texts, the stretch in which they begin to differ."""
    same = next((i for i, (a, b) in enumerate(zip_longest(old, new)) if a != b), 0)
    start = same - 20 if same > 40 and max(len(old), len(new)) > 120 else 0
    was, now = (shortened("…" * bool(start) + each[start:], 200) for each in (old, new))
    return was, now


def _edit(old: str, new: str) -> str:
    """The words that went and came, whatever stands around them."""
    was, now = (Counter(_TOKEN.findall(_NUMBER.sub("0", steady(each)))) for each in (old, new))
    return f"{sorted(was - now)} {sorted(now - was)}" if was != now else f"{old} {new}"


def _edit_of_numbers(old: str, new: str) -> str:
    """How a format has changed, or else by how much the numbers have."""
    forms = [re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", each)) for each in (old, new)]
    if forms[0] != forms[1]:
        return str(forms)
    pairs = zip(_NUMBER.findall(old), _NUMBER.findall(new), strict=False)
    return str([round(float(b.replace(",", "")) - float(a.replace(",", "")), 2) for a, b in pairs])
