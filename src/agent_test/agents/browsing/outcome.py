"""Records a step, and tells its agent in one reply all that came of it."""

import contextlib
from pathlib import Path

from agent_test.agents.browsing.outline import compare, write_lines
from agent_test.agents.browsing.record import RecordedStep
from agent_test.agents.browsing.replies import Draft, Refusal, Reply
from agent_test.agents.browsing.session import Session
from agent_test.browser.reading import read_outline
from agent_test.model.observation import CONFIRMED, Observation
from agent_test.model.patterns import same_path
from agent_test.model.steps import Step

_MOST_CHARACTERS = 8_000
_NATIVE = {
    "confirm": "The page asked for a confirmation, which was declined.",
    CONFIRMED: "The page asked for a confirmation, which was accepted as part of the write.",
    "prompt": "The page asked for text in a prompt, which was dismissed.",
    "alert": "The page showed an alert, which was closed.",
}


async def tell(
    session: Session, seen: Observation, step: Step, *, trouble: str | None = None
) -> Reply:
    """`trouble` is our own sentence on why the step is not what the agent asked for."""
    recorded = session.keep(seen, step)
    draft = Draft(session.site.masker, _MOST_CHARACTERS)
    if trouble:
        draft.say(trouble)
    draft.say(f"Step {recorded.number}:")
    draft.quote(step.describe(), 300)
    draft.quote_some("New errors:", errors_of(recorded), 4)
    draft.quote_some(
        "Stopped by the firewall, so what depends on it is untested and is no bug:",
        stops_of(recorded),
        4,
    )
    if seen.died:
        draft.say(f"The page is {seen.died} and was closed. Use `open URL` to go on.")
    if seen.after.url == "about:blank":
        draft.say("No page is open now.")
        return draft.reply(ok=False)

    if recorded.symptoms and (picture := await _photograph(session, recorded)):
        draft.say_path("Screenshot", picture)
    left = [s.request.url for s in seen.stops if s.navigation and not s.matters]
    draft.quote_some("It leads out of the app, and was not followed:", left, 1)
    for kind in dict.fromkeys(seen.native):
        draft.say(_NATIVE.get(kind, f"The page started a {kind}."))
    draft.quote_some("A new tab opened and was closed; `open` it to look:", seen.popups, 2)
    if session.tab.strict:
        draft.say("A destructive control was used: data requests are stopped until next `open`.")
    if seen.deprived:
        draft.say("A request that this page sent as it loaded was stopped, so it may lack data.")
    await _tell_changes(session, seen, draft)
    return draft.reply(ok=trouble is None)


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


def quote_address(session: Session, draft: Draft) -> None:
    page = session.tab.snapshot
    draft.quote(f"url: {page.url}", 500)
    if page.info.title:
        draft.quote(f"title: {page.info.title}", 200)


async def _photograph(session: Session, recorded: RecordedStep) -> Path | None:
    with contextlib.suppress(Refusal):
        return await session.photograph(f"step {recorded.number} error")
    return None


async def _tell_changes(session: Session, seen: Observation, draft: Draft) -> None:
    earlier, page = seen.before, seen.after
    lines = session.speller().spell(await read_outline(session.tab))
    elsewhere = not same_path(page.url, earlier.url)
    if elsewhere or seen.step.action == "navigate":
        session.readings.clear()
        draft.say("The page:")
        quote_address(session, draft)
        if (count := write_lines(draft, lines)) < len(lines):
            draft.say(f"There is more: `snapshot --from {count + 1}`.")
    else:
        if seen.arrived:
            draft.say("Now at:")
            quote_address(session, draft)
        # What a closing dialog uncovers is no news, unless it changed meanwhile.
        closed = len(page.overlays) < len(earlier.overlays)
        beneath = session.readings.get(tuple(page.overlays)) if closed else None
        shown, gone = compare(beneath or session.readings.get(tuple(earlier.overlays), []), lines)
        if closed:
            draft.say("A dialog or menu closed.")
        only_the_field = seen.step.action in ("fill", "select") and len(gone) == len(shown) == 1
        if len(page.overlays) <= len(earlier.overlays) and not only_the_field:
            draft.quote_some("Gone or replaced:", [line.text for line in gone], 4, 160)
        if shown:
            draft.say("New or changed:")
            if write_lines(draft, shown) < len(shown):
                draft.say("More has changed: take a `snapshot`.")
        elif not (gone or closed):
            unseen = page.digest != earlier.digest
            draft.say("Only text that is left out changed." if unseen else "No text changed.")
        if seen.arrived and any(line.table for line in lines) and not any(s.table for s in shown):
            draft.say("The rows on show are the same as before.")
    session.readings[tuple(page.overlays)] = lines
