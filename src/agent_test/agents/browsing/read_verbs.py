"""The verbs that only read."""

import textwrap
from dataclasses import replace

from agent_test.agents.browsing.outcome import errors_of, quote_address, stops_of
from agent_test.agents.browsing.outline import write_lines
from agent_test.agents.browsing.replies import (
    MAX_CHARACTERS,
    BadArguments,
    CommandRefused,
    Reply,
    ReplyBuilder,
)
from agent_test.agents.browsing.session import Session
from agent_test.browser.reading import read_outline
from agent_test.model.secrets.masking import MASK
from agent_test.model.steps import Step

_LONG_OPTIONS = {"--interactive": "-i", "--urls": "-u", "--compact": "-c", "--selector": "-s"}
_SWITCHES = ("-i", "-u", "-c")  # agent-browser's -c asks for what a snapshot here always is
_WIDTH = 1_000


async def snapshot(session: Session, words: list[str]) -> Reply:
    options = _snapshot_options(words)
    first_row, first_line = (_count(options.get(name, "1")) for name in ("--rows", "--from"))
    await session.scan()
    scope = None
    if "-s" in options:
        await session.visible(options["-s"])
        scope = session.find(options["-s"])
    outline = await read_outline(session.tab, scope, first_row)
    renderer = session.renderer()
    if scope is None and first_row == 1:
        session.last_outlines[tuple(session.tab.snapshot.overlays)] = renderer.render(outline)
    renderer = replace(renderer, controls_only="-i" in options, addresses="-u" in options)
    lines = renderer.render(outline)[first_line - 1 :]

    builder = ReplyBuilder(session.site.masker)
    quote_address(session, builder)
    count = write_lines(builder, lines)
    if count < len(lines):
        left, following = len(lines) - count, first_line + count
        builder.add(f"{left} more lines: repeat this command with `--from {following}`.")
    elif not lines:
        builder.add("There is nothing to read there.")
    if first_row > 1:
        builder.add("Far down a long list, controls have no refs. Filter or sort to reach them.")
    return builder.build()


async def get(session: Session, words: list[str]) -> Reply:
    await session.scan()
    page = session.tab.snapshot
    answer: str | None
    match words:
        case ["url"]:
            answer = page.url
        case ["title"]:
            answer = page.info.title
        case ["count", target]:
            return Reply(True, str(int((await session.probe(target)).count)))
        case ["text", target]:
            answer = (await session.visible(target)).text
        case ["value", target]:
            answer = (await session.visible(target)).value
        case ["attr", target, name]:
            answer = (await session.visible(target, name)).attribute
        case _:
            raise BadArguments
    if answer is None:
        raise CommandRefused(
            f"That element has no {'value' if words[0] == 'value' else 'such attribute'}."
        )
    if not answer.strip():
        return Reply(True, "It is empty.")
    if session.holds_password and words[0] in ("value", "attr"):
        answer = MASK

    builder = ReplyBuilder(session.site.masker)
    text = session.site.masker.text(answer[: 2 * MAX_CHARACTERS]).replace("\t", " | ")
    pieces = (piece for line in text.splitlines() for piece in textwrap.wrap(line, _WIDTH))
    if not all(map(builder.quote, pieces)) or len(answer) > 2 * MAX_CHARACTERS:
        builder.add("There is more. `snapshot -s TARGET` reads it part by part.")
    return builder.build()


async def is_(session: Session, words: list[str]) -> Reply:
    await session.scan()
    match words:
        case ["visible", target]:
            answer = (await session.probe(target)).count > 0
        case ["enabled", target]:
            answer = (await session.visible(target)).enabled
        case ["checked", target]:
            answer = (await session.visible(target)).checked
        case _:
            raise BadArguments
    return Reply(True, "true" if answer else "false")


async def screenshot(session: Session, words: list[str]) -> Reply:
    if any(word.startswith("-") for word in words):
        raise BadArguments
    await session.scan()
    label = " ".join(words).replace("\\", "/").rpartition("/")[2].removesuffix(".png")
    path = await session.save_screenshot(label or f"step {len(session.record.steps)}")
    builder = ReplyBuilder(session.site.masker)
    builder.add_path("Screenshot", path)
    return builder.build(image=path)


async def errors(session: Session, words: list[str]) -> Reply:
    if words:
        raise BadArguments
    # What a timer or a poll did since the last step belongs to no step yet.
    late = await session.tab.perform(short_wait := Step(action="wait", value="0.05"))
    failed = any(each.failure or (each.status or 0) >= 400 for each in late.exchanges)
    if late.complaints or late.stops or late.posts_allowed or late.died or failed:
        session.record_step(late, short_wait)
    builder = ReplyBuilder(session.site.masker)
    newest_first = session.record.steps[::-1]
    for noun, texts_of in (("errors", errors_of), ("stopped requests", stops_of)):
        texts = [f"step {each.number}: {text}" for each in newest_first for text in texts_of(each)]
        builder.quote_some(f"The {noun} so far, newest first:", texts, 15, 350)
        if not texts:
            builder.add(f"No {noun} so far.")
    return builder.build()


def _snapshot_options(words: list[str]) -> dict[str, str]:
    options = {}
    rest = iter(words)
    for word in rest:
        name = _LONG_OPTIONS.get(word, word)
        if name in _SWITCHES:
            options[name] = ""
        elif name in ("-s", "--rows", "--from") and (value := next(rest, None)):
            options[name] = value
        else:
            raise BadArguments
    return options


def _count(word: str) -> int:
    if not word.isdecimal() or len(word) > 9 or int(word) < 1:
        raise BadArguments
    return int(word)
