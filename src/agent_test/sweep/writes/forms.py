"""Sends a form, and looks after a reload for what was entered."""

from agent_test.checks import tables, writes
from agent_test.checks.writes import WriteFault
from agent_test.model.listings import Listing
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import same_path
from agent_test.model.steps import Step, Steps, navigate
from agent_test.policy import lexicon, off_limits
from agent_test.sweep.writes import entries
from agent_test.sweep.writes.approach import Approach, go_to_control
from agent_test.sweep.writes.entries import new_mark
from agent_test.sweep.writes.freshness import write_and_look_around
from agent_test.sweep.writes.records import state_of
from agent_test.sweep.writes.write_tab import WriteTab

_LONGEST_READ = 200  # a scan gives only the start of a longer value, which so cannot be put back
_MAX_CHOICES = 4


async def create(
    write_tab: WriteTab, approach: Approach, fields: list[Control], mark: str, *, goes_deep: bool
) -> None:
    view, before = approach.home or await _page_behind(write_tab, approach)
    noted_at = 1 if approach.home else len(write_tab.steps) - len(approach.path)
    typed = entries.for_a_new_record(fields, mark, approach.filled)
    write_tab.made[mark] = (*approach.path, *await write_tab.enter(typed), approach.last)
    answer = await write_and_look_around(write_tab, approach)
    if not (answer.accepted or write_tab.findings) and (
        choices := await _choose(write_tab, approach)
    ):
        approach.path += choices
        write_tab.made[mark] = (*write_tab.made[mark][:-1], *choices, approach.last)
        answer = await write_and_look_around(write_tab, approach)
    if not answer.accepted or not any(
        mark.lower() in (s.value or "").lower() for s in write_tab.steps
    ):
        return
    shown, landed = writes.rows_holding(mark, answer.seen.after), answer.seen.after.url
    after, stored = await write_tab.follow(view), await write_tab.stored(mark)
    entered = [(s.locator.name.strip(" *:"), s.value or "") for s in typed if s.locator]
    holding = writes.rows_holding(mark, after)
    write_tab.has_found_its_record = bool(holding or (stored and stored.holding))
    if holding and (fault := writes.check_new_record(mark, after, entered)):
        await write_tab.report_rows(fault, holding[0], "add one", mark, noted_at)
    elif stored and (fault := tables.check_created(mark, stored)):
        await write_tab.report(fault, None)
    elif holding and goes_deep and approach.last.action == "click":
        await _click_twice(write_tab, approach, fields, view)
    listing = holding[0] if holding else None
    if not (write_tab.has_found_its_record or _shows(mark, after)):
        labels = [label for label, _ in entered]
        listing = _list_for(write_tab, approach, labels, shown and shown[0], landed)
        is_unstored = write_tab.has_stored is False
        if listing is None and not (is_unstored and _says_new(write_tab, approach)):
            return
        steps = list(write_tab.steps)
        if not await _is_elsewhere(write_tab, mark, landed):
            write_tab.steps = steps
            await write_tab.tab.perform(view[0])
            same_size = _counts(before) == _counts(after) and (
                bool(_counts(after)) or not writes.is_paged(after)
            )
            sure = same_size and (shown is not None or not _is_filtered(after))
            await _report_unsaved(write_tab, mark, listing, noted_at, sure, is_unstored)
            return
        write_tab.has_found_its_record, listing = True, None
    if goes_deep and write_tab.has_found_its_record:
        await _leave_one_empty(write_tab, approach, fields, view, listing)


async def _choose(write_tab: WriteTab, approach: Approach) -> Steps:
    """For a form that was refused: takes the first option of each custom select that is empty."""
    button, steps = locate(approach.last, write_tab.page), []
    boxes = {
        each.ref: each
        for each in write_tab.page.controls
        if button and (each.role, each.form, each.frame) == ("combobox", button.form, button.frame)
        if each.gesture != "select" and not (each.shared or each.disabled or state_of(each))
    }
    for box in list(boxes.values())[:_MAX_CHOICES]:
        known = {each.ref for each in write_tab.page.controls}
        opening = await write_tab.enter([Step(action="click", locator=box.locator())])
        options = (c for c in write_tab.page.controls if c.role == "option" and c.ref not in known)
        if option := next((c for c in options if c.name.strip("- ") and not c.disabled), None):
            steps += opening + await write_tab.enter(
                [Step(action="click", locator=option.locator())]
            )
    return tuple(steps)


def _says_new(write_tab: WriteTab, approach: Approach) -> bool:
    labels = (step.locator.name for step in (*approach.path, approach.last) if step.locator)
    return lexicon.creates(" ".join([write_tab.route.replace("/", " "), *labels]))


def _list_for(
    write_tab: WriteTab, approach: Approach, labels: list[str], shown: Listing | None, landed: str
) -> Listing | None:
    """The list of this page that a new record belongs in. `shown` had it before the reload."""
    page = write_tab.page
    lists = [each for each in page.contents.lists if not each.in_dialog]
    if found := (shown and writes.same_list_after_reload(shown, page)) or next(
        (each for each in lists if writes.belongs_to(each, labels)), None
    ):
        return found
    leads_there = same_path(landed, page.url) and _says_new(write_tab, approach)
    return lists[0] if leads_there and len(lists) == 1 else None


async def _report_unsaved(
    write_tab: WriteTab,
    mark: str,
    listing: Listing | None,
    noted_at: int,
    sure: bool,
    is_unstored: bool,
) -> None:
    detail = f'It was accepted, and after a reload no row holds "{mark}".'
    detail += " No table of the database changed." * is_unstored
    # With no list, it may have been meant for a file or another service.
    sure = listing is not None and (sure or is_unstored)
    fault = WriteFault("lost", "does not save", detail, "The new record is in its list.", sure)
    if listing:
        await write_tab.report_rows(fault, listing, "add one", mark, noted_at)
    else:
        await write_tab.report(fault, None)


async def edit(write_tab: WriteTab, approach: Approach, fields: list[Control], mark: str) -> None:
    editable = [each for each in fields if _may_be_edited(each, approach, write_tab)]
    form = write_tab.page
    changes = entries.for_an_edit(editable, mark, own_page=off_limits.is_own_page(write_tab.route))
    # If the app objects to one of many changes, it may still take the first alone.
    for attempt in (changes, changes[:1]) if len(changes) > 1 else (changes,):
        made = await write_tab.enter([step for _, step in attempt])
        changed = [field for field, step in attempt if step in made]
        answer = await write_and_look_around(write_tab, approach)
        stored = await write_tab.stored(mark)
        # Whatever the app said, only a new load tells what it has done.
        page = await _reopened(write_tab, approach, mark)
        now = [(f, n) for f in changed if (n := locate(entries.putting_back(f), page))]
        texts = [(f, n) for f, n in now if entries.is_free_text(f)]
        if approach.rows_chosen and not any(
            state_of(n) in (state_of(f) or mark, mark) for f, n in texts
        ):
            return  # another record has taken its place
        kept = [field for field, again in now if state_of(again) != state_of(field)]
        if answer.accepted or kept or write_tab.findings:
            break
    lost = [field for field, again in now if field not in kept and not again.disabled]
    is_no_edit = len(lost) == len(changed) and (
        _has_acted(write_tab, lost, form) or _has_made_another(mark, lost, answer.seen, stored)
    )
    if answer.accepted and lost and not (is_no_edit or _is_blank_again(lost, changed)):
        await _report_lost(write_tab, lost, are_all=len(lost) == len(changed))
    if kept and not approach.is_ours:
        await write_tab.enter(map(entries.putting_back, kept))
        await write_tab.write(approach.last)


def _has_acted(write_tab: WriteTab, lost: list[Control], form: Snapshot) -> bool:
    """Whether a form of selects alone has done what they said, and so is an action's."""
    if any(each.gesture != "select" for each in lost):
        return False
    if write_tab.has_stored is not None:
        return write_tab.has_stored
    chosen = (each.entry.options[-1] for each in lost if each.entry)
    return any(write_tab.page.text.count(each) != form.text.count(each) for each in chosen)


def _has_made_another(
    mark: str, lost: list[Control], seen: Observation, stored: tables.Stored | None
) -> bool:
    """A form that copies or forks a record is filled in too, and has its old values each time."""
    leads_to_it = mark.lower() in seen.after.url.lower()
    return any(map(entries.is_free_text, lost)) and bool(leads_to_it or (stored and stored.holding))


def _may_be_edited(field: Control, approach: Approach, write_tab: WriteTab) -> bool:
    value = field.entry.value if field.entry else ""
    if field.css in approach.filled or (
        write_tab.username and value.lower() == write_tab.username.lower()
    ):
        return False
    is_read_whole = len(value) < _LONGEST_READ and field.entry and field.entry.type != "textarea"
    return bool(is_read_whole or approach.is_ours or not value)


async def _reopened(write_tab: WriteTab, approach: Approach, mark: str) -> Snapshot:
    """A row that has a new name may have a new place, so it is looked for by its mark."""
    if not approach.rows_chosen:
        return await write_tab.follow(approach.path)
    used = write_tab.used
    await go_to_control(write_tab, (*approach.path, approach.last), mark, None)
    write_tab.used = used
    return write_tab.page


async def _report_lost(write_tab: WriteTab, lost: list[Control], *, are_all: bool) -> None:
    names = ", ".join(f'"{each.name}"' for each in lost)
    values = ", ".join(repr(state_of(each)) for each in lost)
    fault = WriteFault(
        "lost",
        "does not save" if are_all else f"does not save {names}",
        f"It was accepted, but after a reload {names} had the old value: {values}",
        "What was saved is there after a reload.",
    )
    first = lost[0]
    await write_tab.report_field(fault, first.css, first.name, state_of(first))


async def _click_twice(
    write_tab: WriteTab, approach: Approach, fields: list[Control], view: Steps
) -> None:
    write_tab.steps.clear()
    await write_tab.follow(view)
    mark, noted_at = new_mark(), len(write_tab.steps)
    await write_tab.follow(approach.path)
    await write_tab.enter(entries.for_a_new_record(fields, mark, approach.filled))
    known = list(write_tab.findings), list(write_tab.leads)
    answer = await write_tab.write(approach.last.model_copy(update={"manner": "twice"}))
    write_tab.findings, write_tab.leads = known  # a server may rightly refuse the second
    holding = writes.rows_holding(mark, await write_tab.follow(view)) if answer.sent else None
    write_tab.made_a_spare = holding is not None and len(holding[1]) == 1
    if holding and len(holding[1]) > 1:
        detail = f'After a reload {len(holding[1])} rows hold "{mark}".'
        title = "creates a record for each click of a double click"
        fault = WriteFault("double click", title, detail, "A double click creates one record.")
        await write_tab.report_rows(fault, holding[0], "add one", mark, noted_at)


async def _leave_one_empty(
    write_tab: WriteTab,
    approach: Approach,
    fields: list[Control],
    view: Steps,
    listing: Listing | None,
) -> None:
    required = next((f for f in fields if f.gesture == "fill" and entries.is_required(f)), None)
    if required is None:
        return
    write_tab.steps.clear()
    before, mark = await write_tab.follow(view), new_mark()
    noted_at = len(write_tab.steps)
    await write_tab.follow(approach.path)
    others = [each for each in fields if each is not required]
    await write_tab.enter(
        [*entries.for_a_new_record(others, mark, approach.filled), entries.fill(required, "")]
    )
    if (button := locate(approach.last, write_tab.page)) is None or button.disabled:
        return
    answer = await write_tab.write(approach.last)
    if not (answer.sent and answer.accepted):
        return
    after = await write_tab.follow(view)
    sizes = [
        (writes.same_list_after_reload(listing, page) or listing).size
        for page in (before, after)
        if listing
    ]
    recounted = listing is None and _counts(before) != _counts(after)
    if _shows(mark, after) or recounted or (sizes and sizes[1] > sizes[0]):
        fault = WriteFault(
            "required",
            f'accepts an empty "{required.name}"',
            "The field is marked as required. It was left empty, and a record was made.",
            "The form is refused.",
        )
        if among := listing or next(iter(after.contents.lists), None):
            await write_tab.report_rows(fault, among, "add none", mark, noted_at)


async def _page_behind(write_tab: WriteTab, approach: Approach) -> tuple[Steps, Snapshot]:
    """The page behind the form's dialog, and the steps that lead there."""
    write_tab.steps.clear()
    page = await write_tab.follow(approach.view)
    await write_tab.follow(approach.path)
    return approach.view, page


async def _is_elsewhere(write_tab: WriteTab, mark: str, landed: str) -> bool:
    """Whether a search finds it, or the page that the form led to has it."""
    if await write_tab.enter(write_tab.search_for(mark)) and writes.rows_holding(
        mark, write_tab.page
    ):
        return True
    return _shows(mark, await write_tab.follow((navigate(landed),)))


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
