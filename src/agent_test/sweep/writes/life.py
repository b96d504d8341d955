"""Follows one record from its creation to its deletion, as steps that can be taken again."""

from collections.abc import Sequence

from agent_test.model.listings import HEADING
from agent_test.model.locate import locate
from agent_test.model.page import Snapshot
from agent_test.model.patterns import same_path
from agent_test.model.steps import Assertion, AssertionKind, Locator, Step, Steps, navigate
from agent_test.sweep.writes import entries
from agent_test.sweep.writes.approach import ROW_ROLES
from agent_test.sweep.writes.pending import PendingWrite
from agent_test.sweep.writes.trial import WriteOrder, WriteTrial, prepare
from agent_test.sweep.writes.write_tab import WriteNotTried, WriteTab

Later = tuple[WriteOrder, PendingWrite]  # a write that has worked

TRIES = 3  # for each kind of write, as a new record may not have every control


async def is_listed(write_tab: WriteTab, mark: str, url: str) -> bool:
    write_tab.own_mark = mark
    await write_tab.follow([navigate(url)])
    await write_tab.follow(write_tab.search_for_own())
    return write_tab.lists(mark)


async def follow(
    write_tab: WriteTab, creation: Steps, home: str | None, later: Sequence[Later]
) -> Steps:
    """Create, find, open, edit, change and delete, as far as the app has them.

    Raises WriteNotTried unless it gets from the first to the last.
    """
    creation, mark = entries.with_a_new_mark(creation)
    await write_tab.make_a_record(creation, mark)
    url, begin = home or creation[0].target, len(write_tab.steps)
    if not await is_listed(write_tab, mark, url):
        raise WriteNotTried("the new record is not in its list")
    view = write_tab.steps[begin:]
    steps = [*write_tab.steps, _expect("text", mark)]
    links = (each for each in write_tab.page.controls if each.href and each.name == mark)
    if link := next(links, None):
        opening = Step(action="click", locator=Locator(role=link.role, name=mark, nth=0))
        await write_tab.follow([opening])
        steps += [opening, _expect("no-errors")]
    name = mark
    for order in (WriteOrder.EDIT, WriteOrder.CHANGE, WriteOrder.DELETE):
        for pending in [each for its, each in later if its is order][:TRIES]:
            begin = len(write_tab.steps)
            if (trial := await _on_our_record(write_tab, pending, url)) is None:
                continue
            renamed = await _write(trial, name)
            steps += _by_mark(write_tab, begin, name, url)
            is_there = await is_listed(write_tab, mark, url)
            if is_there == (order is WriteOrder.DELETE):
                raise WriteNotTried("a step did not leave the record as expected")
            name = renamed if write_tab.lists(renamed) else name
            if order is WriteOrder.DELETE:
                return (*steps, *_searching(view, mark, name), _expect("no-text", name))
            steps += [*_searching(view, mark, name), _expect("text", name)]
            break
    raise WriteNotTried("no control deletes the new record")


async def _on_our_record(
    write_tab: WriteTab, pending: PendingWrite, list_url: str
) -> WriteTrial | None:
    begin, home, write_tab.route = len(write_tab.steps), pending.home_url, pending.result.route
    try:
        trial = await prepare(write_tab, pending.path, home)
    except WriteNotTried:
        return None
    # An address with the record's id would lead to another's record the next time.
    loaded = {step.target for step in write_tab.steps[begin:] if step.action == "navigate"}
    return trial if trial.approach.is_ours and loaded <= {home, list_url} else None


async def _write(trial: WriteTrial, name: str) -> str:
    """Returns what the record may be called afterwards."""
    write_tab, renamed = trial.write_tab, name
    if trial.order is WriteOrder.EDIT:
        renamed = f"{name}x"
        changes = entries.for_an_edit(trial.fields, renamed, own_page=False)
        await write_tab.enter(step for field, step in changes if entries.is_free_text(field))
    else:
        blank = entries.for_a_new_record(trial.fields, trial.mark, set())
        await write_tab.enter(blank)
    if not (await write_tab.write(trial.approach.last)).accepted:
        raise WriteNotTried("the app refused a step")
    return renamed


def _searching(view: Sequence[Step], mark: str, name: str) -> list[Step]:
    return [entries.with_mark(step, mark, name) for step in view]


def _by_mark(write_tab: WriteTab, begin: int, name: str, list_url: str) -> list[Step]:
    """The steps from `begin` on. Those in the record's row name it, and not its place or its id."""
    steps, pages = write_tab.steps, write_tab.pages[-len(write_tab.steps) :]
    return [
        _in_our_row(steps[index], page, name) if same_path(page.url, list_url) else steps[index]
        for index, page in enumerate(pages[begin - 1 : -1], begin)
    ]


def _in_our_row(step: Step, page: Snapshot, name: str) -> Step:
    control = locate(step, page)
    place = page.contents.places.get(control.ref) if control and not control.frame else None
    if not (control and place) or place.row == HEADING or control.dialog is not None:
        return step
    if control.name == name:
        return Step(action=step.action, locator=Locator(role=control.role, name=name, nth=0))
    listing = page.contents.lists[place.listing]
    if name.lower() not in " ".join(listing.rows[place.row]).lower():
        return step
    row = f':is({"tr, [role=row]" if listing.tabular else listing.row_css}):has-text("{name}")'
    if control.role in ROW_ROLES and name in control.name:
        return Step(action=step.action, locator=Locator(selector=f"{row} >> text={name} >> nth=0"))
    has_an_id, within = any(map(str.isdigit, control.name)), f"{row} >> role={control.role}"
    named = "" if has_an_id or not control.name else f"[name={_quoted(control.name)}]"
    alike = [
        each
        for each in page.controls
        if (its := page.contents.places.get(each.ref)) and its[:2] == place[:2]
        if each.role == control.role and (not named or each.name == control.name)
    ]
    position = list(dict.fromkeys(each.ref for each in alike)).index(control.ref)
    locator = Locator(selector=f"{within}{named} >> nth={position}")
    return Step(action=step.action, locator=locator, value=step.value)


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace("\\", "\\\\").replace('"', '\\"'))


def _expect(kind: AssertionKind, expected: str = "") -> Step:
    return Step(action="assert", assertion=Assertion(kind=kind, expected=expected))
