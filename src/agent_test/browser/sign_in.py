"""Works through a sign-in form: one or more steps, further fields, and a one-time code."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import pyotp

from agent_test.browser.firewall import Firewall
from agent_test.browser.sign_in_steps import BY_HAND, Input, Pin, SignInRecorder
from agent_test.browser.tab import Tab
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.identity import Credentials
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import route_path
from agent_test.model.sign_in_fields import (
    SignInField,
    find_fields,
    how_to_fill,
    is_required,
    is_unanswered,
    name_of,
)
from agent_test.model.steps import Step
from agent_test.model.text import quoted
from agent_test.model.urls import origin_of
from agent_test.policy import words
from agent_test.policy.hosts import check_host
from agent_test.policy.login_form import (
    LoginForm,
    asks_for_code,
    boxes_like_a_code,
    is_sign_in_address,
    is_wall,
    lone_field,
    offers_sign_out,
    plain_buttons,
    read_form,
    way_in,
    way_past_banner,
    way_to_consent,
)

_ROUNDS = 10
_ANSWER_SECONDS = 5


class SignIn:
    """Signs in with one set of credentials, as often as the sign-in expires."""

    def __init__(
        self,
        credentials: Credentials,
        fields: Sequence[SignInField],
        on_secret: Callable[[str], None],
        pin: Pin,
    ) -> None:
        self._credentials = credentials
        self._fields = fields
        self._pin = pin
        self._last_code = ""
        self._mark: tuple[str, ...] | None = None  # of the form that took the password
        self._left_empty: list[Control] = []
        self.asked_at: str | None = None  # the path of the page with the form
        self.doors: list[Control] = []  # the links and buttons that led to it
        for secret in (credentials.password, credentials.totp_secret):
            if secret:
                on_secret(secret)

    def is_asked_by(self, page: Snapshot) -> bool:
        """Whether the page shows the form that took the password."""
        return self._mark is not None and read_form(page).mark == self._mark

    async def attempt(
        self,
        tab: Tab,
        firewall: Firewall,
        address: str,
        doors: Sequence[Control] = (),
        *,
        is_sure: bool = False,
    ) -> SignInRecorder | None:
        """Signs in from `address`, which `tab` shows; None if no form is to be found from there.

        With `is_sure`, the form behind `doors` is known to be the one, whatever it says.
        The password is sent once at most, so that a wrong one cannot lock the account.
        """
        hands = SignInRecorder(tab, self._pin, address)
        self.doors = list(doors)
        for each in doors:
            await hands.go_through(each)
        sent: list[str] = []
        pending = list(self._fields)
        cleared, consented = False, False
        last: Observation | None = None
        for _ in range(_ROUNDS):
            page = await _drawn(tab)
            given = [Input(box, each.value, each) for box, each in find_fields(page, pending)]
            form = read_form(page, taken=[each.control for each in given])
            led_here = is_sure or bool(self.doors)
            is_past = "password" in sent
            if is_past and (boxes := self._code_boxes(page, form)):
                if "code" in sent:
                    raise self._refusal(tab, sent)
                stage, inputs = "code", await self._code_inputs(boxes)
            elif is_past and not consented and (button := _consent(page, firewall)):
                consented = True
                await hands.click(button, "click if shown")
                continue
            elif is_past and _asks_only_for(page, given):
                stage, inputs = _stage_of(given), given
            elif last and is_past and not self._turned_away(last, page):
                return hands
            elif form.password and (sent or led_here or _may_be_the_form(page, form)):
                stage, inputs = "password", await self._password_inputs(form, given, sent)
            elif form.user and (is_wall(page) or (led_here and form.submit)):
                user = Input(form.user, self._credentials.username, "user name")
                stage, inputs = "user name", [*given, user]
            elif is_sure and not (sent or given) and (box := lone_field(page)):
                stage, inputs = "user name", [Input(box, self._credentials.username, "user name")]
            elif (sent or led_here or is_sign_in_address(page.url)) and _asks_only_for(page, given):
                stage, inputs = _stage_of(given), given
            elif (door := way_in(page)) and len(self.doors) < 3 and not sent:
                self.doors.append(door)
                await hands.go_through(door)
                continue
            elif not sent and not cleared and (button := way_past_banner(page)):
                cleared = True
                await hands.click(button, "dismiss")
                continue
            elif sent:
                raise self._refusal(tab, sent)
            else:
                return None
            is_backwards = is_past and stage in ("user name", "password")
            if stage in sent or is_backwards:
                raise self._refusal(tab, sent)
            if not sent:
                self.asked_at = route_path(page.url)
            if stage == "password":
                self._mark = read_form(page).mark
            sent.append(stage)
            pending = [each for each in pending if all(each != one.source for one in inputs)]
            last = await self._submit(tab, firewall, hands, inputs, stage)
        raise Blocked(f"The sign-in has more steps than expected; {BY_HAND}.")

    def advice(self, otherwise: str = "") -> str:
        """What to try after a sign-in that did not work. A line for the config comes last."""
        also = ", and the values of sign_in.fields" if self._fields else ""
        parts = [
            f"Check AGENT_TEST_USERNAME and AGENT_TEST_PASSWORD{also}, or {BY_HAND}.",
            otherwise,
        ]
        if empty := self._left_empty:
            parts.append(f"The form may need {_named(empty)}, left empty. {how_to_fill(empty)}")
        return " ".join(filter(None, parts))

    def _code_boxes(self, page: Snapshot, form: LoginForm) -> list[Control]:
        if form.password:
            return []
        if asks_for_code(page):
            return form.code
        return boxes_like_a_code(page) if self._credentials.totp_secret else []

    async def _password_inputs(
        self, form: LoginForm, given: list[Input], sent: list[str]
    ) -> list[Input]:
        assert form.password is not None
        inputs = [each for each in given if each.control.form == form.password.form]
        if form.code and self._credentials.totp_secret and not sent:
            inputs += await self._code_inputs(form.code)
        if form.user:
            inputs.append(Input(form.user, self._credentials.username, "user name"))
        return [*inputs, Input(form.password, self._credentials.password, "password")]

    async def _code_inputs(self, boxes: list[Control]) -> list[Input]:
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
        if len(boxes) >= len(code):
            return [Input(boxes[at], digit, "code", at) for at, digit in enumerate(code)]
        return [Input(boxes[0], code, "code")]

    async def _submit(
        self, tab: Tab, firewall: Firewall, hands: SignInRecorder, inputs: list[Input], stage: str
    ) -> Observation:
        for each in inputs:
            if isinstance(each.source, SignInField) and not each.value:
                raise BadInput(
                    f"sign_in.fields needs {each.source.variable}. Set it in the environment, "
                    "beside the credentials."
                )
        # Only a request that carries what is being entered now may pass as the sign-in.
        secret = "".join(each.value for each in inputs) if stage == "code" else inputs[-1].value
        firewall.policy = replace(firewall.policy, secrets=(secret,), secrets_sent=False)
        field = inputs[-1].control
        try:
            for each in inputs:
                seen = await hands.enter(each)
            if stage in ("user name", "password"):
                self._check_the_rest(tab.snapshot, inputs)
            sent_itself = seen.arrived or seen.posts_allowed or firewall.policy.secrets_sent
            if stage in ("user name", "password") or not sent_itself:
                seen = await _send(tab, hands, field)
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

    def _check_the_rest(self, page: Snapshot, inputs: list[Input]) -> None:
        """Once ours are filled in, as the page may fill in others from them."""
        field, ours = inputs[-1].control, {each.control.ref for each in inputs}
        self._left_empty = [
            each
            for each in page.controls
            if (each.form, each.frame, each.shared) == (field.form, field.frame, field.shared)
            if each.ref not in ours and not each.disabled and each.role != "searchbox"
            if is_unanswered(each) and name_of(each) and each not in read_form(page).code
            if each.entry and each.entry.type != "password"
        ]
        if needed := list(filter(is_required, self._left_empty)):
            raise Blocked(
                f"The sign-in form also asks for {_named(needed)}, so it was not sent. "
                + how_to_fill(needed)
            )

    def _turned_away(self, seen: Observation, page: Snapshot) -> bool:
        """A refusal may come on a page without a form, or in a dialog above a public page."""
        if is_wall(page):
            return True
        if offers_sign_out(page):
            return False
        form = read_form(page)
        if self.is_asked_by(page) or (form.password and _may_be_the_form(page, form)):
            return True
        return any(each.method == "POST" and (each.status or 0) >= 400 for each in seen.documents)

    def _refusal(self, tab: Tab, sent: list[str]) -> Blocked:
        page = tab.snapshot
        said = f' The page says: "{page.alerts[0]}".' if page.alerts else ""
        advice = {
            "user name": f"Check AGENT_TEST_USERNAME, or {BY_HAND}.",
            "code": f"Check AGENT_TEST_TOTP_SECRET, or {BY_HAND}.",
        }.get(sent[-1], self.advice())
        return Blocked(
            f"The sign-in failed: the {sent[-1]} was not accepted, and was tried only once.{said} "
            + advice
        )


def _named(fields: Sequence[Control]) -> str:
    return " and ".join(quoted(name_of(each)) for each in fields)


def _stage_of(inputs: list[Input]) -> str:
    return f"value for {_named([each.control for each in inputs])}"


def _asks_only_for(page: Snapshot, given: list[Input]) -> bool:
    """Whether the page is a step of its own for configured fields, such as a workspace's name."""
    is_small = len(page.controls) < 12 and not offers_sign_out(page) and not page.info.row_count
    ours = [each.control for each in given]
    others = (c for c in page.controls if c.gesture in ("fill", "select") and not c.shared)
    return bool(given) and is_small and all(each in ours for each in others)


def is_test_host(url: str) -> bool:
    """As opposed to one that may hold real accounts."""
    try:
        check_host(url, allow_host=False)
    except BadInput:
        return False
    return True


def _consent(page: Snapshot, firewall: Firewall) -> Control | None:
    """A provider keeps a consent, so one that may hold real accounts is left to the user."""
    is_provider = origin_of(page.url) in map(origin_of, firewall.policy.providers)
    may_agree = is_provider and is_test_host(page.url) and not offers_sign_out(page)
    return way_to_consent(page) if may_agree else None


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


async def _send(tab: Tab, hands: SignInRecorder, field: Control) -> Observation:
    # Read anew, since the button may come only with the input.
    button = read_form(tab.snapshot).submit
    if button and not (seen := await hands.click(button)).missed:
        return seen
    seen = await hands.press_enter(field)
    # Outside a form element only a button sends, and it may say anything.
    for button in plain_buttons(tab.snapshot, field):
        if (
            seen.exchanges
            or seen.stops
            or seen.socket_messages
            or not _shows(tab.snapshot, seen, field)
        ):
            break
        seen = await hands.click(button)
    return seen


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
