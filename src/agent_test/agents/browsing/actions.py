"""The verbs that act on the page. Each turns its arguments into a Step, performs it and replies."""

import re
import time
from collections.abc import Awaitable, Callable
from fnmatch import fnmatchcase
from urllib.parse import urljoin

from agent_test.agents.browsing.outcome import report_step
from agent_test.agents.browsing.replies import BadArguments, CommandRefused, Reply
from agent_test.agents.browsing.session import Session
from agent_test.agents.browsing.verbs import PASSWORD_REFERENCE
from agent_test.browser import reading
from agent_test.browser.page.elements import MOVING_KEY
from agent_test.browser.tab import Tab
from agent_test.engine.player import Player
from agent_test.engine.site import Interrupted
from agent_test.model.observation import Observation
from agent_test.model.page import Control
from agent_test.model.sample_files import ANY_SAMPLE, is_sample
from agent_test.model.steps import Action, Locator, Step, navigate, pixel_pair, window_size
from agent_test.model.urls import address_of, origin_of
from agent_test.policy.login_form import is_sign_in_page, read_form

_SCROLL_PIXELS = "600"
_DRAWINGS = "canvas, svg, img"
_KEY = re.compile(
    r"((Shift|Control|Alt|Meta|ControlOrMeta)\+){0,3}"
    r"([!-*,-~]|Enter|Space|Tab|Escape|Backspace|Delete|Home|End|Page(Up|Down)"
    r"|Arrow(Up|Down|Left|Right)|F[1-9])"
)
# With --headed the clipboard is the user's own.
_PASTE = re.compile(r"(Control|Meta).*\+[vV]$")
MAX_WAIT_SECONDS = 10.0
_SHORT_WAIT = Step(action="wait", value="0.2")

Condition = Callable[[], Awaitable[bool]]


async def open_page(session: Session, words: list[str]) -> Reply:
    if len(words) != 1:
        raise BadArguments
    site, tab = session.site, session.open_tab
    assert tab is not None
    here = tab.snapshot.url if tab.owns(tab.snapshot.url) else site.origin + site.base
    try:
        url = urljoin(here, words[0])
    except ValueError:
        url = ""
    if not url.startswith(("http://", "https://")) or not tab.owns(url):
        raise CommandRefused(f"Only the app's own pages can be opened, under {site.origin}.")
    step = navigate(origin_of(url) + address_of(url))
    await tab.restore_size()
    return await report_step(session, await _load(session, tab, step), step)


async def point(action: Action, session: Session, words: list[str]) -> Reply:
    at = pixel_pair(" ".join(words[1:]))
    if not words or (words[1:] and (at is None or min(at) < 0)):
        raise BadArguments
    target = await session.element(words[0], _DRAWINGS) if at else await session.control(words[0])
    if isinstance(target, Control) and action != "hover":
        _require_enabled(target)
    return await act(session, Step(action=action, locator=_locator_of(target), at=at))


async def drag(session: Session, words: list[str]) -> Reply:
    by = pixel_pair(" ".join(words[1:]))
    if by is None and len(words) != 2:
        raise BadArguments
    step = Step(action="drag", locator=_locator_of(await session.element(words[0])))
    if by:
        step.value = "{},{}".format(*by)
    else:
        step.to = _locator_of(await session.element(words[1]))
    return await act(session, step)


async def upload(session: Session, words: list[str]) -> Reply:
    """An agent names a kind and never a path, so that no file of the user's can leave."""
    value = ".".join([ANY_SAMPLE, *words[1:]])
    if not words or not is_sample(value):
        raise BadArguments
    control = await session.control(words[0])
    _require_enabled(control)
    return await act(session, Step(action="upload", locator=control.locator(), value=value))


async def resize(session: Session, words: list[str]) -> Reply:
    if (size := window_size(" ".join(words))) is None:
        raise BadArguments
    return await act(session, Step(action="resize", value="{}x{}".format(*size)))


def _locator_of(target: Control | Locator) -> Locator:
    return target.locator() if isinstance(target, Control) else target


async def fill(session: Session, words: list[str]) -> Reply:
    if len(words) < 2:
        raise BadArguments
    control, text = await session.control(words[0]), " ".join(words[1:])
    if control.gesture != "fill":
        raise CommandRefused(f"That control takes no text. Use `{control.gesture}` on it.")
    _require_enabled(control)
    # A typed line break would be the Enter key, which sends a form.
    step = Step(action="fill", locator=control.locator(), value=text.rstrip("\r\n"))
    if PASSWORD_REFERENCE not in text:
        return await act(session, step)

    page = session.tab.snapshot
    is_the_field = (
        is_sign_in_page(page) and read_form(page).password is control and not control.frame
    )
    if text != PASSWORD_REFERENCE or not is_the_field or not session.tab.owns(page.url):
        raise CommandRefused(
            "The password goes only into the password field of the sign-in form, alone."
        )
    if session.password is None:
        raise CommandRefused("This run has no password.")
    session.note_password()
    return await act(session, step, really=step.model_copy(update={"value": session.password}))


async def select(session: Session, words: list[str]) -> Reply:
    if len(words) < 2:
        raise BadArguments
    control, wanted = await session.control(words[0]), " ".join(words[1:])
    if control.gesture != "select":
        raise CommandRefused("That is not a native select. Click it, then click the option.")
    _require_enabled(control)
    options = await reading.options_of(session.tab, control)
    labels = [label for label, _ in options if label == wanted]
    labels += [label for label, value in options if wanted in (value, label.lower())]
    if not labels:
        raise CommandRefused("It has no such option. It has:", [label for label, _ in options])
    return await act(session, Step(action="select", locator=control.locator(), value=labels[0]))


async def press(session: Session, words: list[str]) -> Reply:
    if len(words) != 1 or not _KEY.fullmatch(key := words[0]):
        raise BadArguments
    if _PASTE.search(key):
        raise CommandRefused("Pasting is not offered. Use `fill`.")
    await session.scan()
    # Naming the control lets the firewall weigh its label, just as for a click.
    control = None if MOVING_KEY.fullmatch(key) else await reading.focused_control(session.tab)
    if control and control.gesture == "select":
        raise CommandRefused("The focus is on a select. Use `select`, or `press Tab` to move on.")
    locator = control.locator() if control else None
    return await act(session, Step(action="press", locator=locator, value=key))


async def scroll(session: Session, words: list[str]) -> Reply:
    how = re.fullmatch(r"(up|down|left|right)(?: ([0-9]{1,7}))?", " ".join(words) or "down")
    if how is None:
        raise BadArguments
    return await act(session, Step(action="scroll", value=f"{how[1]} {how[2] or _SCROLL_PIXELS}"))


async def by_history(action: Action, session: Session, words: list[str]) -> Reply:
    if words:
        raise BadArguments
    if action == "back" and session.tab.snapshot.history_index < 1:
        raise CommandRefused("There is no earlier page of the app. Use `open URL`.")
    return await act(session, Step(action=action))


async def act(session: Session, step: Step, *, really: Step | None = None) -> Reply:
    """Performs and reports `step`. If given, `really` is performed instead: it has the password."""
    if session.prepare:
        step = await session.prepare(session, step)
    observation = await session.tab.perform(really or step)
    if reason := observation.missed or observation.refused:
        raise CommandRefused("That was not done, because:", [reason])
    return await finish_step(session, observation, step)


async def finish_step(
    session: Session, observation: Observation, step: Step, *, trouble: str | None = None
) -> Reply:
    """Reports a performed step. If the sign-in or the app was lost, it reloads the page first."""
    tab = session.open_tab
    assert tab is not None
    try:
        await session.site.check_session(tab, observation)
    except Interrupted:
        again = navigate(observation.before.url)
        trouble = (
            "The sign-in had expired or the app was down, which is not a bug. The "
            "page was reloaded: do your last steps again."
        )
        return await report_step(session, await _load(session, tab, again), again, trouble=trouble)
    return await report_step(session, observation, step, trouble=trouble)


async def _load(session: Session, tab: Tab, step: Step) -> Observation:
    return await Player(tab, check_session=session.site.check_session).load(step)


def _require_enabled(control: Control) -> None:
    if control.disabled:
        raise CommandRefused("That control is disabled.")


async def wait(session: Session, words: list[str]) -> Reply:
    seconds, condition = _wait_condition(session, words)
    began = time.monotonic()
    if condition:
        await session.scan()
        await condition()  # a bad target is refused before anything is observed and lost
    observation = await session.tab.perform(_SHORT_WAIT)
    met = False
    while not observation.died:
        session.refs.update(observation.after)
        met = condition is not None and await condition()
        if met or time.monotonic() - began >= seconds:
            break
        _extend(observation, await session.tab.perform(_SHORT_WAIT))
    trouble = f"It did not come within {seconds:g} s." if condition and not met else None
    step = Step(action="wait", value=f"{time.monotonic() - began:.1f}")
    return await finish_step(session, observation, step, trouble=trouble)


def _wait_condition(session: Session, words: list[str]) -> tuple[float, Condition | None]:
    mask = session.site.masker.text  # or waiting could be used to guess at a secret

    async def shows_text() -> bool:
        text = mask((await session.probe("body")).text)
        return " ".join(words[1].split()) in " ".join(text.split())

    async def is_at() -> bool:
        url = mask(session.tab.snapshot.url)
        return words[1] in url or fnmatchcase(url, words[1])

    async def shows_target() -> bool:
        return (await session.probe(words[0])).count > 0

    match words:
        case ["--text" | "-t", _]:
            return MAX_WAIT_SECONDS, shows_text
        case ["--url" | "-u", _]:
            return MAX_WAIT_SECONDS, is_at
        case ["--load" | "-l", _]:
            return 0, None
        case [number] if number.isdecimal():
            return min(float(number) / 1000, MAX_WAIT_SECONDS), None
        case [target] if not target.startswith("-"):
            return MAX_WAIT_SECONDS, shows_target
    raise BadArguments


def _extend(observation: Observation, later: Observation) -> None:
    observation.after, observation.died, observation.load_request_stopped = (
        later.after,
        later.died,
        later.load_request_stopped,
    )
    observation.exchanges += later.exchanges
    observation.complaints += later.complaints
    observation.stops += later.stops
    observation.posts_allowed += later.posts_allowed
    observation.native += later.native
    observation.popups += later.popups
