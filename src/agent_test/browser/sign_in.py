"""Works through a sign-in form: one or two steps, and a one-time code."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace

import pyotp

from agent_test.browser.firewall import Firewall
from agent_test.browser.tab import Tab
from agent_test.core import words
from agent_test.core.errors import BadInput, Blocked
from agent_test.core.hosts import check_host
from agent_test.core.login_form import (
    LoginForm,
    asks_for_code,
    is_sign_in_address,
    is_wall,
    offers_sign_out,
    read_form,
    way_in,
    way_past_banner,
    way_to_consent,
)
from agent_test.core.observation import Observation
from agent_test.core.page import Control, Snapshot
from agent_test.core.patterns import route_path
from agent_test.core.settings import Credentials
from agent_test.core.steps import Step, navigate
from agent_test.core.urls import origin_of

BY_HAND = "sign in by hand with `agent-test login URL`"
_ROUNDS = 8
_ANSWER_SECONDS = 5


class SignIn:
    """Signs in with one set of credentials, as often as the sign-in expires."""

    def __init__(self, credentials: Credentials, on_secret: Callable[[str], None]) -> None:
        self._credentials = credentials
        self._last_code = ""
        self.asked_at: str | None = None  # the path of the page with the form
        for secret in (credentials.password, credentials.totp_secret):
            if secret:
                on_secret(secret)

    async def attempt(self, tab: Tab, firewall: Firewall) -> bool:
        """Signs in from the page that `tab` shows; False if no form is to be found from there.

        The password is sent once at most, so that a wrong one cannot lock the account.
        """
        sent: set[str] = set()
        followed, cleared, consented = 0, False, False
        last: Observation | None = None
        for _ in range(_ROUNDS):
            page = await _drawn(tab)
            form = read_form(page)
            if "password" in sent and asks_for_code(page) and not form.password:
                if "code" in sent:
                    raise _refusal(tab, sent)
                stage, entries = "code", await self._code_entries(form)
            elif "password" in sent and not consented and (button := _consent(page, firewall)):
                consented = True
                await _go_through(tab, button)
                continue
            elif last and "password" in sent and not _turned_away(last, page):
                return True
            elif form.password and (sent or followed or _may_be_the_form(page, form)):
                stage, entries = "password", [(form.password, self._credentials.password)]
                if form.user:
                    entries.insert(0, (form.user, self._credentials.username))
                if form.code and self._credentials.totp_secret and not sent:
                    entries[:0] = await self._code_entries(form)
            elif form.user and (is_wall(page) or (followed and form.submit)):
                stage, entries = "user name", [(form.user, self._credentials.username)]
            elif (door := way_in(page)) and followed < 3 and not sent:
                followed += 1
                await _go_through(tab, door)
                continue
            elif not sent and not cleared and (button := way_past_banner(page)):
                cleared = True
                await _go_through(tab, button)
                continue
            elif sent:
                raise _refusal(tab, sent)
            else:
                return False
            if stage in sent or "code" in sent or (stage == "user name" and sent):
                raise _refusal(tab, sent)
            if not sent:
                self.asked_at = route_path(page.url)
            sent.add(stage)
            last = await self._submit(tab, firewall, entries, stage)
        raise Blocked(f"The sign-in has more steps than expected; {BY_HAND}.")

    async def _code_entries(self, form: LoginForm) -> list[tuple[Control, str]]:
        secret = self._credentials.totp_secret
        if not secret:
            raise Blocked(
                f"The sign-in asks for a one-time code. Set AGENT_TEST_TOTP_SECRET, or {BY_HAND}."
            )
        totp = pyotp.TOTP(secret)
        left = totp.interval - time.time() % totp.interval
        if left < 5 or totp.now() == self._last_code:  # about to expire, or used already
            await asyncio.sleep(left + 0.1)
        code = self._last_code = totp.now()
        if len(form.code) >= len(code):
            return list(zip(form.code, code, strict=False))
        return [(form.code[0], code)]

    async def _submit(
        self,
        tab: Tab,
        firewall: Firewall,
        entries: list[tuple[Control, str]],
        stage: str,
    ) -> Observation:
        # Only a request that carries what is being entered now may pass as the sign-in.
        secret = "".join(value for _, value in entries) if stage == "code" else entries[-1][1]
        firewall.policy = replace(firewall.policy, secrets=(secret,), secrets_sent=False)
        field = entries[-1][0]
        try:
            for box, value in entries:
                seen = await tab.perform(Step(action="fill", locator=box.locator(), value=value))
                if seen.missed:
                    raise Blocked(f"The sign-in form cannot be filled: {seen.missed}; {BY_HAND}.")
            sent_itself = seen.arrived or seen.posts_allowed or firewall.policy.secrets_sent
            if stage != "code" or not sent_itself:
                seen = await _send(tab, field)
            await _await_answer(tab, seen, field)
        finally:
            firewall.policy = replace(firewall.policy, secrets=())
        if seen.stopped and not seen.posts_allowed and _shows(tab.snapshot, seen, field):
            request = seen.stopped[0].request
            raise Blocked(
                f"The sign-in form sends {request.method} {request.url}, which was stopped as a "
                f"write. Add it under `allow:` in testagent.config.yaml, or {BY_HAND}."
            )
        return seen


def _consent(page: Snapshot, firewall: Firewall) -> Control | None:
    """A provider keeps a consent, so one that may hold real accounts is left to the user."""
    if origin_of(page.url) not in map(origin_of, firewall.policy.providers):
        return None
    try:
        check_host(page.url, allow_host=False)
    except BadInput:
        return None
    return None if offers_sign_out(page) else way_to_consent(page)


def _may_be_the_form(page: Snapshot, form: LoginForm) -> bool:
    """The password must not be typed into a page's own settings."""
    return is_wall(page) or (form.submit is not None and words.signs_in(form.submit.name))


async def _drawn(tab: Tab) -> Snapshot:
    """The page, once it is past a spinner or a "Signing you in" between two steps."""
    give_up = time.monotonic() + _ANSWER_SECONDS
    while not tab.snapshot.controls and time.monotonic() < give_up:
        if not (tab.snapshot.blank or tab.snapshot.busy or is_sign_in_address(tab.snapshot.url)):
            break
        await tab.perform(Step(action="wait"))
    return tab.snapshot


async def _go_through(tab: Tab, door: Control) -> None:
    seen = await tab.perform(Step(action="click", locator=door.locator()))
    # A banner may cover the link, and a new window is closed as soon as it has loaded.
    if address := door.href if seen.missed else next(iter(seen.popups), None):
        await tab.perform(navigate(address))


async def _send(tab: Tab, field: Control) -> Observation:
    # Read anew, since the button may come only with the input.
    if button := read_form(tab.snapshot).submit:
        seen = await tab.perform(Step(action="click", locator=button.locator()))
        if not seen.missed:
            return seen
    return await tab.perform(Step(action="press", locator=field.locator(), value="Enter"))


def _shows(page: Snapshot, seen: Observation, field: Control) -> bool:
    return page.document == seen.before.document and any(c.ref == field.ref for c in page.controls)


async def _await_answer(tab: Tab, seen: Observation, field: Control) -> None:
    """Some forms stay up for a moment after they have been accepted."""
    give_up = time.monotonic() + _ANSWER_SECONDS
    while not _refused(seen) and time.monotonic() < give_up:
        page = tab.snapshot
        if not _shows(page, seen, field) or _field_count(page) > _field_count(seen.before):
            return
        await tab.perform(Step(action="wait"))


def _field_count(page: Snapshot) -> int:
    return sum(each.gesture == "fill" and not each.disabled for each in page.controls)


def _refused(seen: Observation) -> bool:
    posts = {each.url for each in seen.posts_allowed if each.category == "sign-in"}
    answers = [each.status or 0 for each in seen.exchanges if each.url[:500] in posts]
    return answers[-1] >= 400 if answers else bool(seen.stopped)


def _turned_away(seen: Observation, page: Snapshot) -> bool:
    """A refusal may come on a page without a form, or in a dialog above a public page."""
    if is_wall(page):
        return True
    if offers_sign_out(page):
        return False
    form = read_form(page)
    asks_again = form.password is not None and _may_be_the_form(page, form)
    return asks_again or any(e.method == "POST" and (e.status or 0) >= 400 for e in seen.documents)


def _refusal(tab: Tab, sent: set[str]) -> Blocked:
    what = next(stage for stage in ("code", "password", "user name") if stage in sent)
    said = f' The page says: "{tab.snapshot.alerts[0]}".' if tab.snapshot.alerts else ""
    variable = {
        "user name": "AGENT_TEST_USERNAME",
        "password": "AGENT_TEST_USERNAME and AGENT_TEST_PASSWORD",
        "code": "AGENT_TEST_TOTP_SECRET",
    }[what]
    return Blocked(
        f"The sign-in failed: the {what} was not accepted, and was tried only once.{said} "
        f"Check {variable}, or {BY_HAND}."
    )
