"""Works through a sign-in form: one or two steps, and a one-time code."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace

import pyotp

from agent_test.browser.firewall import Firewall
from agent_test.browser.tab import Tab
from agent_test.core.errors import Blocked
from agent_test.core.login_form import LoginForm, is_wall, read_form, way_in
from agent_test.core.observation import Observation
from agent_test.core.page import Control
from agent_test.core.settings import Credentials
from agent_test.core.steps import Step

BY_HAND = "sign in by hand with `agent-test login URL`"
_ROUNDS = 7
_ANSWER_SECONDS = 5


class SignIn:
    """Signs in with one set of credentials, as often as the sign-in expires."""

    def __init__(self, credentials: Credentials, on_secret: Callable[[str], None]) -> None:
        self._credentials = credentials
        self._last_code = ""
        for secret in (credentials.password, credentials.totp_secret):
            if secret:
                on_secret(secret)

    async def attempt(self, tab: Tab, firewall: Firewall) -> bool:
        """Signs in from the page that `tab` shows; False if no form is to be found from there.

        The password is sent once at most, so that a wrong one cannot lock the account.
        """
        sent: set[str] = set()
        followed = 0
        for _ in range(_ROUNDS):
            page = tab.snapshot
            form = read_form(page)
            if "password" in sent and _asks_for_code(form, len(page.controls)):
                stage, entries = "code", await self._code_entries(form)
            elif "password" in sent and not is_wall(page):
                return True
            elif form.password:
                stage, entries = "password", [(form.password, self._credentials.password)]
                if form.user:
                    entries.insert(0, (form.user, self._credentials.username))
            elif form.user and (is_wall(page) or followed):
                stage, entries = "user name", [(form.user, self._credentials.username)]
            elif (door := way_in(page)) and followed < 3 and not sent:
                followed += 1
                await tab.perform(Step(action="click", locator=door.locator()))
                continue
            elif sent:
                raise _refusal(tab, "password" if "password" in sent else "user name")
            else:
                return False
            if stage in sent or "code" in sent or (stage == "user name" and sent):
                raise _refusal(tab, "code" if "code" in sent else stage)
            sent.add(stage)
            await self._submit(tab, firewall, form, entries, stage)
        raise Blocked(f"The sign-in has more steps than expected; {BY_HAND}.")

    async def _code_entries(self, form: LoginForm) -> list[tuple[Control, str]]:
        secret = self._credentials.totp_secret
        if not secret:
            raise Blocked(
                f"The sign-in asks for a one-time code. Set AGENT_TEST_TOTP_SECRET, or {BY_HAND}."
            )
        totp = pyotp.TOTP(secret)
        left = totp.interval - time.time() % totp.interval
        if left < 2 or totp.now() == self._last_code:  # about to expire, or used already
            await asyncio.sleep(left + 0.1)
        code = self._last_code = totp.now()
        if len(form.code) >= len(code):
            return list(zip(form.code, code, strict=False))
        return [(form.code[0], code)]

    async def _submit(
        self,
        tab: Tab,
        firewall: Firewall,
        form: LoginForm,
        entries: list[tuple[Control, str]],
        stage: str,
    ) -> None:
        # Only a request that carries what is being entered now may pass as the sign-in.
        secret = "".join(value for _, value in entries) if stage == "code" else entries[-1][1]
        firewall.policy = replace(firewall.policy, secrets=(secret,))
        try:
            for field, value in entries:
                seen = await tab.perform(Step(action="fill", locator=field.locator(), value=value))
            submitted_itself = stage == "code" and (seen.arrived or bool(seen.posts_allowed))
            if not submitted_itself:
                seen = await tab.perform(
                    Step(action="click", locator=form.submit.locator())
                    if form.submit
                    else Step(action="press", locator=entries[-1][0].locator(), value="Enter")
                )
            await _await_answer(tab, seen, entries[-1][0])
        finally:
            firewall.policy = replace(firewall.policy, secrets=())
        if seen.stopped and not seen.posts_allowed and is_wall(tab.snapshot):
            request = seen.stopped[0].request
            raise Blocked(
                f"The sign-in form sends {request.method} {request.url}, which was stopped as a "
                f"write. Add it under `allow:` in testagent.config.yaml, or {BY_HAND}."
            )


def _asks_for_code(form: LoginForm, controls: int) -> bool:
    return bool(form.code) and form.user is None and controls < 15 + len(form.code)


async def _await_answer(tab: Tab, seen: Observation, field: Control) -> None:
    """Some forms stay up for a moment after they have been accepted."""
    refused = seen.stopped or any((each.status or 0) >= 400 for each in seen.exchanges)
    give_up = time.monotonic() + _ANSWER_SECONDS
    while not refused and time.monotonic() < give_up:
        page = tab.snapshot
        same = page.document == seen.before.document and any(
            each.ref == field.ref for each in page.controls
        )
        gained = len(page.controls) > len(seen.before.controls) or page.alerts != seen.before.alerts
        if not same or gained:
            return
        await tab.perform(Step(action="wait"))


def _refusal(tab: Tab, what: str) -> Blocked:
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
