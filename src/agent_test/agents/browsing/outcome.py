"""Records a step, and writes the reply that tells the agent what happened."""

import contextlib
from collections import Counter
from pathlib import Path

from agent_test.agents.browsing.outline import compare, write_lines
from agent_test.agents.browsing.record import RecordedStep
from agent_test.agents.browsing.replies import CommandRefused, Reply, ReplyBuilder
from agent_test.agents.browsing.session import Session
from agent_test.browser.inspection import inspect, read_view
from agent_test.browser.reading import read_outline
from agent_test.checks.contracts.interaction import same_list
from agent_test.checks.contracts.lists import identities, main_list
from agent_test.model.observation import CONFIRMED, Observation
from agent_test.model.patterns import same_path
from agent_test.model.steps import Step
from agent_test.model.text import counted
from agent_test.model.urls import address_of
from agent_test.model.views import Piece, View

_MAX_CHARACTERS = 8_000
_NATIVE = {
    "confirm": "The page asked for a confirmation, which was declined.",
    CONFIRMED: "The page asked for a confirmation, which was accepted as part of the write.",
    "prompt": "The page asked for text in a prompt, which was dismissed.",
    "alert": "The page showed an alert, which was closed.",
}


async def report_step(
    session: Session, observation: Observation, step: Step, *, trouble: str | None = None
) -> Reply:
    """Records the step, and returns the reply with its errors and the changes to the page.

    `trouble` is our own sentence on why the step is not what the agent asked for.
    """
    last_view = session.observed[-1].after.view if session.observed else None
    if observation.after.is_html and not observation.died:
        await inspect(session.tab, observation, layout=True)
        await read_view(session.tab, observation.after)
    recorded = session.record_step(observation, step)
    builder = ReplyBuilder(session.site.masker, _MAX_CHARACTERS)
    if trouble:
        builder.add(trouble)
    builder.add(f"Step {recorded.number}:")
    builder.quote(step.describe(), 300)
    builder.quote_some("New errors:", errors_of(recorded), 4)
    builder.quote_some("Looks odd to the script, but may be right:", recorded.leads, 3)
    builder.quote_some("Requests:", _requests_of(observation), 8, 160)
    builder.quote_some(
        "Stopped by the firewall, so what depends on it is untested and is no bug:",
        stops_of(recorded),
        4,
    )
    if observation.died:
        builder.add(f"The page is {observation.died} and was closed. Use `open URL` to go on.")
    if observation.after.url == "about:blank":
        builder.add("No page is open now.")
        return builder.build(ok=False)

    if recorded.symptoms and (picture := await _error_screenshot(session, recorded)):
        builder.add_path("Screenshot", picture)
    left = [s.request.url for s in observation.stops if s.navigation and not s.matters]
    builder.quote_some("It leads out of the app, and was not followed:", left, 1)
    for kind in dict.fromkeys(observation.native):
        builder.add(_NATIVE.get(kind, f"The page started a {kind}."))
    builder.quote_some("A new tab opened and was closed; `open` it to look:", observation.popups, 2)
    if session.tab.strict:
        builder.add("A destructive control was used: data requests are stopped until next `open`.")
    if observation.load_request_stopped:
        builder.add("A request that this page sent as it loaded was stopped, so it may lack data.")
    await _report_changes(session, observation, builder)
    if last_view and observation.after.view and step.action != "navigate":
        _report_rows(observation, builder)
        _report_pixels(last_view, observation.after.view, builder)
    return builder.build(ok=trouble is None)


def errors_of(recorded: RecordedStep) -> list[str]:
    return [
        f"{each.kind}{' (perhaps from a stopped request)' if each.doubtful else ''}: "
        f"{each.title}. {each.detail}"
        for each in recorded.symptoms
    ]


def stops_of(recorded: RecordedStep) -> list[str]:
    texts = (
        f"{each.method} {each.url} {each.operation or ''} ({each.reason or each.category})"
        for each in recorded.stopped
    )
    return list(dict.fromkeys(texts))


def _requests_of(observation: Observation) -> list[str]:
    """The app's own pages and data, without those that the firewall stopped."""
    stopped = {(each.request.method, each.request.url) for each in observation.stops}
    texts = Counter(
        f"{each.method} {address_of(each.url)} {each.operation or ''}".strip()
        + f": {each.status or each.failure or 'no answer yet'}"
        for each in observation.exchanges
        if each.own and each.resource in ("document", "data")
        if each.status or (each.method, each.url[:500]) not in stopped
    )
    return [text + f" ({count} times)" * (count > 1) for text, count in texts.items()]


def _report_rows(observation: Observation, builder: ReplyBuilder) -> None:
    """A table is shown whole when it changes, but of cards only those that came or went."""
    old = main_list(observation.before)
    if old is None or not same_path(observation.before.url, observation.after.url):
        return
    new = same_list(old, observation.after)
    if new and new.size != old.size:
        builder.add(f"The list has {counted(new.size, 'row')} now, and had {old.size}.")
        rows = [] if new.tabular else identities(new)
        if not set(map(tuple, new.rows)).isdisjoint(map(tuple, old.rows)):  # or all were shown
            builder.quote_some("Its rows are:", rows, 12, 100)


def _report_pixels(before: View, after: View, builder: ReplyBuilder) -> None:
    def of_kind(kind: str) -> list[dict[str, Piece]]:
        return [{p.css: p for p in view.pieces if p.kind == kind} for view in (before, after)]

    (drawn, redrawn), (old, new) = of_kind("picture"), of_kind("text")
    kept = drawn.keys() & redrawn.keys()
    is_same_text = [each.text for each in old.values()] == [each.text for each in new.values()]
    if any(drawn[css].text != redrawn[css].text for css in kept):
        builder.add("A drawing or a picture changed. Only a `screenshot` shows how.")
    elif kept and not is_same_text:
        builder.add("The drawings and pictures are as before.")
    elif is_same_text and any(old[css].box != new[css].box for css in old.keys() & new.keys()):
        builder.add("Something moved or changed its size. Only a `screenshot` shows how.")


def quote_address(session: Session, builder: ReplyBuilder) -> None:
    page = session.tab.snapshot
    builder.quote(f"url: {page.url}", 500)
    if page.info.title:
        builder.quote(f"title: {page.info.title}", 200)


async def _error_screenshot(session: Session, recorded: RecordedStep) -> Path | None:
    with contextlib.suppress(CommandRefused):
        return await session.save_screenshot(f"step {recorded.number} error")
    return None


async def _report_changes(
    session: Session, observation: Observation, builder: ReplyBuilder
) -> None:
    earlier, page = observation.before, observation.after
    lines = session.renderer().render(await read_outline(session.tab))
    elsewhere = not same_path(page.url, earlier.url)
    if elsewhere or observation.step.action == "navigate":
        session.last_outlines.clear()
        builder.add("The page:")
        quote_address(session, builder)
        if (count := write_lines(builder, lines)) < len(lines):
            builder.add(f"There is more: `snapshot --from {count + 1}`.")
    else:
        if observation.arrived:
            builder.add("Now at:")
            quote_address(session, builder)
        # What a closing dialog uncovers is no news, unless it changed meanwhile.
        closed = len(page.overlays) < len(earlier.overlays)
        beneath = session.last_outlines.get(tuple(page.overlays)) if closed else None
        shown, gone = compare(
            beneath or session.last_outlines.get(tuple(earlier.overlays), []), lines
        )
        if closed:
            builder.add("A dialog or menu closed.")
        only_the_field = (
            observation.step.action in ("fill", "select") and len(gone) == len(shown) == 1
        )
        if len(page.overlays) <= len(earlier.overlays) and not only_the_field:
            builder.quote_some("Gone or replaced:", [line.text for line in gone], 4, 160)
        if shown:
            builder.add("New or changed:")
            if write_lines(builder, shown) < len(shown):
                builder.add("More has changed: take a `snapshot`.")
        elif not (gone or closed):
            unseen = page.digest != earlier.digest
            builder.add("Only text that is left out changed." if unseen else "No text changed.")
        if (
            observation.arrived
            and any(line.table for line in lines)
            and not any(s.table for s in shown)
        ):
            builder.add("The rows on show are the same as before.")
    session.last_outlines[tuple(page.overlays)] = lines
