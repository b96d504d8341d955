"""A total agrees with what it adds up: a column, a line's quantity and price, a bill's parts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from agent_test.checks.contracts import lists
from agent_test.checks.contracts.interaction import Interaction, quoted_list, rule
from agent_test.checks.contracts.values import amount, decimals, is_blank, plain
from agent_test.checks.symptom import Symptom
from agent_test.model.listings import Listing
from agent_test.model.page import Snapshot

_SUBTOTAL = re.compile(r"(items? )?(sub ?total|zwischensumme|sous total|subtotale|小计|小計)\b.*")
_TOTAL = re.compile(
    r"(grand |order |invoice |cart )?(totals?|totale|sum|summe|gesamt\w*|totaal|итого|合计|合計)"
    r"( amount| price| cost| due| ttc| [a-z]{3})?"
)
_DISCOUNT = re.compile(r"discount|coupon|promo|voucher|rabatt|remise|descuento|sconto")
_ADJUSTS = re.compile(
    _DISCOUNT.pattern + r"|\b(tax|taxes|vat|gst|mwst|ust|tva|iva|btw|shipping|delivery|versand"
    r"|fees?|tip|surcharge|credit|deposit)\b"
)
_NOT_ADDED = re.compile(
    r"unique|distinct|av(era)?g|mean|median|rate|ratio|\bper\b|unit|users|visitors"
)
_LINE = re.compile(r"(?P<label>[^\W\d].*?)[:\s]+(?P<figure>[-−–(]? ?\D{0,4}\d[\d.,'’ ]*\D{0,4})")
_QUANTITY = re.compile(r"qty|quantity|units|hours|menge|anzahl|quantité|qté|cantidad")
_PRICE = re.compile(r"(unit )?(price|cost)( each)?|rate|each|(einzel)?preis|prix.*|precio.*")
_AMOUNT = re.compile(r"(line )?(sub ?)?total|amount|sum|summe|gesamt|betrag|montant|importe")
_POINTS = (".", ",")


@dataclass(frozen=True)
class TotalLine:
    """A labelled figure under a list."""

    label: str
    figure: str
    css: str
    column: int | None = None


def totals(action: Interaction) -> Iterator[Symptom]:
    page = action.after
    for listing in page.contents.lists:
        if listing.size != len(listing.rows) or listing.virtual or listing.grouped:
            continue
        yield from _lines_multiply(action, listing)
        lines = _lines_under(listing, page)
        subtotal = next((each for each in lines if _SUBTOTAL.fullmatch(each.label)), None)
        sums = [each for each in lines if _TOTAL.fullmatch(each.label)]
        others = [each for each in lines if each is not subtotal and each not in sums]
        if subtotal:
            yield from _adds_up(action, listing, subtotal, [])
            between = lines[lines.index(subtotal) + 1 : lines.index(sums[-1])] if sums else []
            if len(sums) == 1 and lines.index(subtotal) < lines.index(sums[0]):
                yield from _bill_adds_up(action, subtotal, between, sums[0])
        else:
            for total in sums:
                yield from _adds_up(action, listing, total, others)


def _lines_under(listing: Listing, page: Snapshot) -> list[TotalLine]:
    lines = []
    for cells in listing.footer:
        label = next((cell for cell in cells if cell), "")
        figures = [(i, cell) for i, cell in enumerate(cells) if cell is not label and _reads(cell)]
        aligned = len(cells) == listing.width
        lines += [
            TotalLine(plain(label), c, listing.css, i if aligned else None) for i, c in figures
        ]
    said = set()
    for note in page.contents.notes:
        if note.about is None or page.contents.lists[note.about] is not listing or not note.follows:
            continue
        # A block of several lines comes before the lines in it.
        text = re.sub(r"\n(?=[-−–(]? ?[^\w\n]{0,2}(?:[A-Z]{3} )?\d)", " ", note.text)
        for row in text.split("\n"):
            found = _LINE.fullmatch(re.sub(r"(?<=[^\W\d]|[):])(?=[-−$€£¥₹])", " ", row))
            if found and _reads(found["figure"].strip()) and row not in said:
                said.add(row)
                lines.append(TotalLine(plain(found["label"]), found["figure"].strip(), note.css))
    return lines


def _reads(text: str) -> bool:
    return "%" not in text and any(amount(text, point) for point in _POINTS)


def _figures(cells: list[str], point: str, like: str) -> list[float] | None:
    """The cells as numbers, if all are in the currency and unit of `like`."""
    model = amount(like, point)
    found = [(0.0, "", "") if is_blank(cell) else amount(cell, point) for cell in cells]
    kinds = {
        each[1:] for each, cell in zip(found, cells, strict=True) if each and not is_blank(cell)
    }
    if model is None or None in found or kinds != {model[1:]} or model[2] in ("k", "m", "b"):
        return None
    return [each[0] for each in found if each]


def _slack(texts: list[str], point: str) -> float:
    """What rounding each of them can come to."""
    return (
        sum(0.5 * 10.0 ** -decimals(text, point) for text in texts if re.search(r"[^\d\s]", text))
        + 1e-6
    )


def _adds_up(
    action: Interaction, listing: Listing, total: TotalLine, others: list[TotalLine]
) -> Iterator[Symptom]:
    if total.column is None and total.figure.isdigit():
        return  # it may count the rows
    closest: tuple[float, int, str] | None = None
    for column, point in product(range(listing.width), _POINTS):
        cells = listing.column(column)
        figures, stated = _figures(cells, point, total.figure), amount(total.figure, point)
        if not figures or not stated:
            continue
        extras = [found[0] for each in others[:5] if (found := amount(each.figure, point))]
        slack = _slack([*cells, total.figure], point)
        for fair in _fair_sums(listing, figures, point):
            for signs in product((0, 1, -1), repeat=len(extras)):
                adjusted = fair + sum(a * b for a, b in zip(signs, extras, strict=True))
                if abs(adjusted - stated[0]) <= slack:
                    return
        if total.column in (None, column):
            closest = sum(figures), column, point
    if closest is None or listing.size < 2 or not lists.is_whole(listing, action.after):
        return
    added, column, point = closest
    cells, heading = listing.column(column), listing.heading(column)
    stated = amount(total.figure, point)
    assert stated is not None
    if _NOT_ADDED.search(plain(heading)) or stated[0] == listing.size:
        return
    if (
        lists.may_be_cut(listing)
        and (listing.size >= 10 or total.column is None)
        and stated[0] > 1.5 * added
    ):
        return
    figures = _figures(cells, point, total.figure) or []
    one_off = any(abs(abs(added - stated[0]) - abs(each)) < 0.006 for each in figures)
    untold = not _SUBTOTAL.fullmatch(total.label) and not others and _mentions_more(action.after)
    averaged = min(figures) <= stated[0] <= max(figures)
    right = f"{added:.{decimals(total.figure, point)}f}"
    yield action.symptom(
        "a total is wrong",
        f"The total {total.figure} is not the sum of its rows, {right}",
        f'"{total.label}" says {total.figure}, but {quoted_list(cells, 12)}'
        + (f' under "{heading}"' if heading else "")
        + f" add up to {right}.",
        "The total is the sum of its rows, with whatever the page adds or takes off.",
        total.css,
        rule("amount-shown", within=total.css, amount=right)
        if not others
        else rule("text-gone", within=total.css, text=total.figure, most=0),
        sure=_is_a_sum(action, listing, total, heading, one_off=one_off, more=stated[0] > added)
        and (
            (one_off and stated[0] < added)
            or not (untold or averaged or (total.column is None and not _is_a_bill(listing, total)))
        ),
    )


def _is_a_sum(
    action: Interaction,
    listing: Listing,
    total: TotalLine,
    heading: str,
    *,
    one_off: bool,
    more: bool,
) -> bool:
    """Whether more than its label says that it adds up these rows, and no others.

    People may be counted once in a total and in several rows, a parent row takes in its children,
    and the top ten may stand over the total of all.
    """
    if lists.may_hide_rows(listing, action.after) or (
        more and not one_off and lists.may_be_cut(listing) and not _SUBTOTAL.fullmatch(total.label)
    ):
        return False
    is_money = re.search(r"[^\d\s.,'’()−–-]|[.,]\d\d$", total.figure) is not None
    is_added = any(each.fullmatch(plain(heading)) for each in (_QUANTITY, _AMOUNT))
    return is_money or is_added or one_off


def _is_a_bill(listing: Listing, total: TotalLine) -> bool:
    return listing.tabular or _SUBTOTAL.fullmatch(total.label) is not None


def _mentions_more(page: Snapshot) -> bool:
    """Whether the page speaks of tax or the like, which may be in a total with no line for it."""
    cells = {plain(cell) for each in page.contents.lists for row in each.rows for cell in row}
    cells |= {plain(control.name) for control in page.controls}
    lines = (plain(line) for line in re.split(r"[\n\t]", page.contents.text))
    return any(
        _ADJUSTS.search(line) and not re.search(r"address", line)
        for line in lines
        if line not in cells
    )


def _fair_sums(listing: Listing, figures: list[float], point: str) -> Iterator[float]:
    """What a careful page may call the total of a column."""
    yield from (sum(figures), sum(figures) / len(figures))
    for index in range(listing.width):
        cells = listing.column(index)
        heading = plain(listing.heading(index))
        if _QUANTITY.fullmatch(heading) or not listing.tabular:
            counts = [amount(cell.strip("×x "), point) for cell in cells]
            if all(counts):
                yield sum(n[0] * each for n, each in zip(counts, figures, strict=True) if n)
        if re.search(r"balance|cumul|running|saldo", heading):
            yield from (figures[0], figures[-1])
        # Rows that were called off may be left out, or taken off.
        void = [
            bool(
                re.search(
                    r"cancel|void|refund|reject|draft|fail|declin|debit|expense|storn", c, re.I
                )
            )
            for c in cells
        ]
        if any(void):
            kinds = [
                [c == kind for c in cells]
                for kind in {c for c, v in zip(cells, void, strict=True) if v}
            ]
            for apart in (void, *kinds[:4]):
                left_out = sum(each for each, out in zip(figures, apart, strict=True) if out)
                yield from (sum(figures) - left_out, sum(figures) - 2 * left_out)


def _bill_adds_up(
    action: Interaction, subtotal: TotalLine, between: list[TotalLine], total: TotalLine
) -> Iterator[Symptom]:
    lines = [subtotal, *between, total]
    right = None
    for point in _POINTS:
        found = [amount(each.figure, point) for each in lines]
        figures = [each[0] for each in found if each]
        if len(figures) < len(lines) or len(between) > 5:
            continue
        ways = [
            _ways_to_count(each, figure) for each, figure in zip(between, figures[1:], strict=False)
        ]
        slack = _slack([each.figure for each in lines], point)
        if any(abs(figures[0] + sum(way) - figures[-1]) <= slack for way in product(*ways)):
            return
        right = (
            right or f"{figures[0] + sum(way[0] for way in ways):.{decimals(total.figure, point)}f}"
        )
    if right:
        # A line that could not be read, such as "Discount 10%", may make up the difference.
        text = action.after.contents.text
        start = text.find(subtotal.figure, max(0, text.lower().find(subtotal.label[:3])))
        part = text[
            text.rfind(subtotal.figure, start, text.rfind(total.figure)) : text.rfind(total.figure)
        ]
        named = [
            row
            for row in part.split("\n")
            if _ADJUSTS.search(plain(row)) and "free" not in row.lower()
        ]
        yield action.symptom(
            "a total is wrong",
            f"The total {total.figure} does not follow from its parts, which make {right}",
            "The page says " + ", ".join(f"{each.label} {each.figure}" for each in lines) + ".",
            f"The total is {right}.",
            total.css,
            rule("amount-shown", within=total.css, amount=right),
            sure=len(named) <= len(between) and (bool(between) or not _mentions_more(action.after)),
        )


def _ways_to_count(line: TotalLine, figure: float) -> tuple[float, ...]:
    """The likeliest comes first. Tax may be in the prices already."""
    if _DISCOUNT.search(line.label):
        return (figure,) if figure < 0 else (-figure, 0)
    if re.fullmatch(r"shipping|delivery|versand", line.label):
        return (figure,)
    return (figure, 0, -figure)


def _lines_multiply(action: Interaction, listing: Listing) -> Iterator[Symptom]:
    headings = [plain(each) for each in listing.headings]
    found = [
        next((i for i, heading in enumerate(headings) if name.fullmatch(heading)), None)
        for name in (_QUANTITY, _PRICE, _AMOUNT)
    ]
    if None in found or any(_ADJUSTS.search(heading) for heading in headings):
        return
    rows = list(zip(*(listing.column(i) for i in found if i is not None), strict=True))
    readings = []
    for point in _POINTS:
        wrong = []
        for row in rows:
            count, price, total = (amount(cell, point) for cell in row)
            if not (count and price and total):
                break
            slack = _slack([row[1]], point) * abs(count[0]) + _slack([row[2]], point)
            if abs(abs(count[0] * price[0]) - abs(total[0])) > slack:
                right = f"{count[0] * price[0]:.{decimals(row[2], point)}f}"
                wrong.append((row, right, total[0] == price[0]))
        else:
            readings.append(wrong)
    if readings and all(readings):
        wrong = readings[0]
        (count_text, price_text, total_text), right, _ = wrong[0]
        yield action.symptom(
            "a total is wrong",
            f"A line's total is {total_text}, but {count_text} × {price_text} is {right}",
            f"{len(wrong)} of {len(rows)} lines are not their quantity times their price.",
            "Each line's total is its quantity times its price.",
            listing.css,
            rule("amount-shown", within=listing.css, amount=right),
            sure=all(unmultiplied for _, _, unmultiplied in wrong)
            or (len(wrong) * 2 < len(rows) and not _mentions_more(action.after)),
        )
