"""The verbs that act. Each makes a Step of its words, performs it and tells what came of it."""

import re
from urllib.parse import urljoin

from agent_test.agents.browsing.outcome import tell
from agent_test.agents.browsing.replies import Misuse, Refusal, Reply
from agent_test.agents.browsing.session import Session
from agent_test.agents.browsing.verbs import PASSWORD_REFERENCE
from agent_test.browser import reading
from agent_test.browser.elements import MOVING_KEY
from agent_test.browser.tab import Tab
from agent_test.engine.player import Player
from agent_test.engine.site import Interrupted
from agent_test.model.observation import Observation
from agent_test.model.page import Control
from agent_test.model.steps import Action, Step, navigate
from agent_test.model.urls import address_of, origin_of
from agent_test.policy.login_form import is_sign_in_page, read_form

_SCROLL_PIXELS = "600"
_KEY = re.compile(
    r"((Shift|Control|Alt|Meta|ControlOrMeta)\+){0,3}"
    r"([!-*,-~]|Enter|Space|Tab|Escape|Backspace|Delete|Home|End|Page(Up|Down)"
    r"|Arrow(Up|Down|Left|Right)|F[1-9])"
)
# With --headed the clipboard is the user's own.
_PASTE = re.compile(r"(Control|Meta).*\+[vV]$")


async def open_page(session: Session, words: list[str]) -> Reply:
    if len(words) != 1:
        raise Misuse
    site, tab = session.site, session.open_tab
    assert tab is not None
    here = tab.snapshot.url if tab.owns(tab.snapshot.url) else site.origin + site.base
    try:
        url = urljoin(here, words[0])
    except ValueError:
        url = ""
    if not url.startswith(("http://", "https://")) or not tab.owns(url):
        raise Refusal(f"Only the app's own pages can be opened, under {site.origin}.")
    step = navigate(origin_of(url) + address_of(url))
    return await tell(session, await _load(session, tab, step), step)


async def point(action: Action, session: Session, words: list[str]) -> Reply:
    if len(words) != 1:
        raise Misuse
    control = await session.control(words[0])
    if action != "hover":
        _require_enabled(control)
    return await act(session, Step(action=action, locator=control.locator()))


async def fill(session: Session, words: list[str]) -> Reply:
    if len(words) < 2:
        raise Misuse
    control, text = await session.control(words[0]), " ".join(words[1:])
    if control.gesture != "fill":
        raise Refusal(f"That control takes no text. Use `{control.gesture}` on it.")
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
        raise Refusal("The password goes only into the password field of the sign-in form, alone.")
    if session.password is None:
        raise Refusal("This run has no password.")
    session.note_password()
    return await act(session, step, really=step.model_copy(update={"value": session.password}))


async def select(session: Session, words: list[str]) -> Reply:
    if len(words) < 2:
        raise Misuse
    control, wanted = await session.control(words[0]), " ".join(words[1:])
    if control.gesture != "select":
        raise Refusal("That is not a native select. Click it, then click the option.")
    _require_enabled(control)
    options = await reading.options_of(session.tab, control)
    labels = [label for label, _ in options if label == wanted]
    labels += [label for label, value in options if wanted in (value, label.lower())]
    if not labels:
        raise Refusal("It has no such option. It has:", [label for label, _ in options])
    return await act(session, Step(action="select", locator=control.locator(), value=labels[0]))


async def press(session: Session, words: list[str]) -> Reply:
    if len(words) != 1 or not _KEY.fullmatch(key := words[0]):
        raise Misuse
    if _PASTE.search(key):
        raise Refusal("Pasting is not offered. Use `fill`.")
    await session.look()
    # Naming the control lets the firewall weigh its label, just as for a click.
    control = None if MOVING_KEY.fullmatch(key) else await reading.focused_control(session.tab)
    if control and control.gesture == "select":
        raise Refusal("The focus is on a select. Use `select`, or `press Tab` to move on.")
    locator = control.locator() if control else None
    return await act(session, Step(action="press", locator=locator, value=key))


async def scroll(session: Session, words: list[str]) -> Reply:
    how = re.fullmatch(r"(up|down|left|right)(?: ([0-9]{1,7}))?", " ".join(words) or "down")
    if how is None:
        raise Misuse
    return await act(session, Step(action="scroll", value=f"{how[1]} {how[2] or _SCROLL_PIXELS}"))


async def back(session: Session, words: list[str]) -> Reply:
    if words:
        raise Misuse
    if session.tab.snapshot.history_index < 1:
        raise Refusal("There is no earlier page of the app. Use `open URL`.")
    return await act(session, Step(action="back"))


async def act(session: Session, step: Step, *, really: Step | None = None) -> Reply:
    if session.prepare:
        step = await session.prepare(session, step)
    seen = await session.tab.perform(really or step)
    if reason := seen.missed or seen.refused:
        raise Refusal("That was not done, because:", [reason])
    return await conclude(session, seen, step)


async def conclude(
    session: Session, seen: Observation, step: Step, *, trouble: str | None = None
) -> Reply:
    tab = session.open_tab
    assert tab is not None
    try:
        await session.site.check_session(tab, seen)
    except Interrupted:
        again = navigate(seen.before.url)
        trouble = (
            "The sign-in had expired or the app was down, which is not a bug. The "
            "page was reloaded: do your last steps again."
        )
        return await tell(session, await _load(session, tab, again), again, trouble=trouble)
    return await tell(session, seen, step, trouble=trouble)


async def _load(session: Session, tab: Tab, step: Step) -> Observation:
    return await Player(tab, check_session=session.site.check_session).load(step)


def _require_enabled(control: Control) -> None:
    if control.disabled:
        raise Refusal("That control is disabled.")
