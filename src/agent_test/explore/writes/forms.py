"""Sends a form, and looks after a reload for what was entered."""

from agent_test.checks import writes
from agent_test.checks.writes import Breach
from agent_test.core.listings import Listing
from agent_test.core.locate import locate
from agent_test.core.page import Control, Snapshot
from agent_test.core.policy.controls import is_search
from agent_test.core.steps import Step, navigate
from agent_test.explore.gestures import Steps
from agent_test.explore.writes import entries
from agent_test.explore.writes.approach import Approach, approach
from agent_test.explore.writes.bench import Bench
from agent_test.explore.writes.marks import new_mark
from agent_test.explore.writes.records import state_of

_LONGEST_READ = 200  # a scan gives only the start of a longer value, which so cannot be put back


async def create(bench: Bench, near: Approach, fields: list[Control], mark: str) -> None:
    view, before = near.home or await _page_behind(bench, near)
    noted_at = 1 if near.home else len(bench.steps) - len(near.way)
    typed = entries.for_a_new_record(fields, mark, near.filled)
    bench.made[mark] = (*near.way, *await bench.enter(typed), near.last)
    answer = await bench.write(near.last)
    if not answer.accepted or not any(mark.lower() in (s.value or "").lower() for s in bench.steps):
        return
    shown, landed = writes.rows_holding(mark, bench.page), bench.page.url
    after = await bench.follow(view)
    entered = [(s.locator.name.strip(" *:"), s.value or "") for s in typed if s.locator]
    if holding := writes.rows_holding(mark, after):
        if breach := writes.of_a_new_record(mark, after, entered):
            await _report_rows(bench, breach, holding[0], "add one", mark, noted_at)
        await _leave_one_empty(bench, near, fields, view, holding[0])
        return
    labels = [label for label, _ in entered]
    related = (each for each in after.contents.lists if writes.belongs_to(each, labels))
    listing = (shown and writes.like(shown[0], after)) or next(related, None)
    if listing is None or _shows(mark, after):
        return
    steps = list(bench.steps)
    if await _is_elsewhere(bench, mark, landed):
        await _leave_one_empty(bench, near, fields, view, None)
        return
    bench.steps = steps
    await bench.tab.perform(view[0])
    detail = f'It was accepted, and after a reload no row holds "{mark}".'
    counted = _counts(after) if writes.is_paged(after) else ["all rows are on show"]
    same_size = bool(counted) and _counts(before) == _counts(after)
    sure = same_size and (shown is not None or not _is_filtered(after))
    breach = Breach("lost", "does not save", detail, "The new record is in its list.", sure)
    await _report_rows(bench, breach, listing, "add one", mark, noted_at)


async def edit(
    bench: Bench, near: Approach, fields: list[Control], mark: str, *, own_page: bool
) -> None:
    changes = entries.for_an_edit(
        [each for each in fields if _may_be_edited(each, near, bench)], mark, own_page=own_page
    )
    # If the app objects to one of many changes, it may still take the first alone.
    for attempt in (changes, changes[:1]) if len(changes) > 1 else (changes,):
        made = await bench.enter([step for _, step in attempt])
        changed = [field for field, step in attempt if step in made]
        answer = await bench.write(near.last)
        # Whatever the app said, only a new load tells what it has done.
        page = await _reopened(bench, near, mark)
        now = [(f, n) for f in changed if (n := locate(entries.putting_back(f), page))]
        texts = [(f, n) for f, n in now if entries.is_free_text(f)]
        if near.rows_chosen and not any(
            state_of(n) in (state_of(f) or mark, mark) for f, n in texts
        ):
            return  # another record has taken its place
        kept = [field for field, again in now if state_of(again) != state_of(field)]
        if answer.accepted or kept or bench.findings:
            break
    lost = [field for field, again in now if field not in kept and not again.disabled]
    if answer.accepted and lost and not _is_blank_again(lost, changed):
        await _report_lost(bench, lost, are_all=len(lost) == len(changed))
    if kept and not near.is_ours:
        await bench.enter(map(entries.putting_back, kept))
        await bench.write(near.last)


def _may_be_edited(field: Control, near: Approach, bench: Bench) -> bool:
    value = field.entry.value if field.entry else ""
    if field.css in near.filled or (bench.username and value.lower() == bench.username.lower()):
        return False
    is_read_whole = len(value) < _LONGEST_READ and field.entry and field.entry.type != "textarea"
    return bool(is_read_whole or near.is_ours or not value)


async def _reopened(bench: Bench, near: Approach, mark: str) -> Snapshot:
    """A row that has a new name may have a new place, so it is looked for by its mark."""
    if not near.rows_chosen:
        return await bench.follow(near.way)
    used = bench.used
    await approach(bench, (*near.way, near.last), mark, None)
    bench.used = used
    return bench.page


async def _report_lost(bench: Bench, lost: list[Control], *, are_all: bool) -> None:
    names = ", ".join(f'"{each.name}"' for each in lost)
    values = ", ".join(repr(state_of(each)) for each in lost)
    breach = Breach(
        "lost",
        "does not save" if are_all else f"does not save {names}",
        f"It was accepted, but after a reload {names} had the old value: {values}",
        "What was saved is there after a reload.",
    )
    first = lost[0]
    await bench.report(breach, "saved-field", css=first.css, label=first.name, old=state_of(first))


async def _leave_one_empty(
    bench: Bench, near: Approach, fields: list[Control], view: Steps, listing: Listing | None
) -> None:
    required = next((f for f in fields if f.gesture == "fill" and entries.is_required(f)), None)
    if required is None:
        return
    bench.steps.clear()
    before, mark = await bench.follow(view), new_mark()
    noted_at = len(bench.steps)
    await bench.follow(near.way)
    others = [each for each in fields if each is not required]
    await bench.enter(
        [*entries.for_a_new_record(others, mark, near.filled), entries.fill(required, "")]
    )
    if (button := locate(near.last, bench.page)) is None or button.disabled:
        return
    answer = await bench.write(near.last)
    if not (answer.sent and answer.accepted):
        return
    after = await bench.follow(view)
    sizes = [(writes.like(listing, page) or listing).size for page in (before, after) if listing]
    recounted = listing is None and _counts(before) != _counts(after)
    if _shows(mark, after) or recounted or (sizes and sizes[1] > sizes[0]):
        breach = Breach(
            "required",
            f'accepts an empty "{required.name}"',
            "The field is marked as required. It was left empty, and a record was made.",
            "The form is refused.",
        )
        if among := listing or next(iter(after.contents.lists), None):
            await _report_rows(bench, breach, among, "add none", mark, noted_at)


async def _page_behind(bench: Bench, near: Approach) -> tuple[Steps, Snapshot]:
    """The way to what lay behind the form: all before the step that brought up its dialog."""
    view = tuple(
        step
        for step in near.way
        if step.action == "navigate"
        or (step.locator and step.locator.role == "tab" and not step.locator.dialog)
    )
    bench.steps.clear()
    page = await bench.follow(view)
    await bench.follow(near.way)
    return view, page


async def _is_elsewhere(bench: Bench, mark: str, landed: str) -> bool:
    """Whether a search finds it, or the page that the form led to has it."""
    if box := next((c for c in bench.page.controls if c.gesture == "fill" and is_search(c)), None):
        enter = Step(action="press", locator=box.locator(), value="Enter")
        await bench.enter([entries.fill(box, mark), enter])
        if writes.rows_holding(mark, bench.page):
            return True
    return _shows(mark, await bench.follow((navigate(landed),)))


async def _report_rows(
    bench: Bench, breach: Breach, listing: Listing, should: str, mark: str, noted_at: int
) -> None:
    await bench.report(
        breach,
        "written-rows",
        rows=listing.row_css,
        should=should,
        text=mark,
        noted_before_step=noted_at,
    )


def _shows(mark: str, page: Snapshot) -> bool:
    return mark.lower() in page.contents.text.lower()


def _counts(page: Snapshot) -> list[str]:
    return [note.text for note in page.contents.notes if note.about is not None]


def _is_filtered(page: Snapshot) -> bool:
    """Whether a tab or a choice may keep a new record out of the list."""
    chosen = [
        str(state_of(each)) if each.gesture == "select" else each.name
        for each in page.controls
        if not (each.shared or (each.row and each.row.tabular))
        if each.gesture == "select" or each.ref in page.contents.chosen
    ]
    return any(
        text and not text.isdigit() and not text.lower().startswith(("all", "any"))
        for text in chosen
    )


def _is_blank_again(lost: list[Control], changed: list[Control]) -> bool:
    """A form that adds or sends something shows its defaults each time, and is no edit."""
    texts = [each for each in changed if each.gesture == "fill" and entries.is_free_text(each)]
    return len(lost) == len(changed) and bool(texts) and not any(map(state_of, texts))
