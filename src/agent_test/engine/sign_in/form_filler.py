"""Works through a sign-in form: one or more steps, further fields, and a one-time code."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import pyotp

from agent_test.browser.network.firewall import Firewall
from agent_test.browser.overload import load_factor
from agent_test.browser.tab import Tab
from agent_test.engine.sign_in.recorder import BY_HAND, Input, QueryOf, SignInRecorder
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.identity import Credentials, CredentialVariables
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
from agent_test.policy import lexicon
from agent_test.policy.hosts import check_host
from agent_test.policy.login_form import (
    LoginForm,
    asks_for_code,
    banner_button,
    boxes_like_a_code,
    consent_button,
    is_sign_in_address,
    is_sign_in_page,
    lone_field,
    offers_sign_out,
    plain_buttons,
    read_form,
    sign_in_link,
)

_MAX_STAGES = 10
_ANSWER_SECONDS = 5


class FormFiller:
    """Fills in and submits a sign-in form, with one set of credentials, as often as needed."""

    def __init__(
        self,
        credentials: Credentials,
        variables: CredentialVariables,
        fields: Sequence[SignInField],
        on_secret: Callable[[str], None],
        query_of: QueryOf,
    ) -> None:
        self._credentials = credentials
        self._variables = variables
        self._fields = fields
        self._query_of = query_of
        self._last_code = ""
        self._signature: tuple[str, ...] | None = None  # of the form that took the password
        self._left_empty: list[Control] = []
        self.form_path: str | None = None  # the path of the page with the form
        self.clicks: list[Control] = []  # the links and buttons that led to it
        for secret in (credentials.password, credentials.totp_secret):
            if secret:
                on_secret(secret)

    def is_shown_on(self, page: Snapshot) -> bool:
        """Whether the page shows the form that took the password."""
        return self._signature is not None and read_form(page).signature == self._signature

    async def attempt(
        self,
        tab: Tab,
        firewall: Firewall,
        address: str,
        clicks: Sequence[Control] = (),
        *,
        is_sure: bool = False,
    ) -> SignInRecorder | None:
        """Signs in from `address`, which `tab` shows; None if no form is to be found from there.

        With `is_sure`, the form that `clicks` lead to is known to be the one, whatever it says.
        The password is sent once at most, so that a wrong one cannot lock the account.
        """
        recorder = SignInRecorder(tab, self._query_of, address)
        self.clicks = list(clicks)
        for each in clicks:
            await recorder.follow(each)
        sent: list[str] = []
        pending = list(self._fields)
        banner_closed, consented = False, False
        last: Observation | None = None
        for _ in range(_MAX_STAGES):
            page = await _settled_page(tab)
            given = [Input(box, each.value, each) for box, each in find_fields(page, pending)]
            form = read_form(page, taken=[each.control for each in given])
            is_expected = is_sure or bool(self.clicks)
            password_sent = "password" in sent
            if password_sent and (boxes := self._code_boxes(page, form)):
                if "code" in sent:
                    raise self._refusal(tab, sent)
                stage, inputs = "code", await self._code_inputs(boxes)
            elif password_sent and not consented and (button := _consent_to_give(page, firewall)):
                consented = True
                await recorder.click(button, "click if shown")
                continue
            elif password_sent and _asks_only_for(page, given):
                stage, inputs = _stage_of(given), given
            elif last and password_sent and not self._was_refused(last, page):
                return recorder
            elif form.password and (sent or is_expected or _may_be_the_form(page, form)):
                stage, inputs = "password", await self._password_inputs(form, given, sent)
            elif form.user and (is_sign_in_page(page) or (is_expected and form.submit)):
                user = Input(form.user, self._credentials.username, "user name")
                stage, inputs = "user name", [*given, user]
            elif is_sure and not (sent or given) and (box := lone_field(page)):
                stage, inputs = "user name", [Input(box, self._credentials.username, "user name")]
            elif (sent or is_expected or is_sign_in_address(page.url)) and _asks_only_for(
                page, given
            ):
                stage, inputs = _stage_of(given), given
            elif (link := sign_in_link(page)) and len(self.clicks) < 3 and not sent:
                self.clicks.append(link)
                await recorder.follow(link)
                continue
            elif not sent and not banner_closed and (button := banner_button(page)):
                banner_closed = True
                await recorder.click(button, "dismiss")
                continue
            elif sent:
                raise self._refusal(tab, sent)
            else:
                return None
            is_backwards = password_sent and stage in ("user name", "password")
            if stage in sent or is_backwards:
                raise self._refusal(tab, sent)
            if not sent:
                self.form_path = route_path(page.url)
            if stage == "password":
                self._signature = read_form(page).signature
            sent.append(stage)
            pending = [each for each in pending if all(each != one.source for one in inputs)]
            last = await self._submit(tab, firewall, recorder, inputs, stage)
        raise Blocked(f"The sign-in has more steps than expected; {BY_HAND}.")

    def advice(self, otherwise: str = "") -> str:
        """What to try after a sign-in that did not work. A line for the config comes last."""
        also = ", and the values of sign_in.fields" if self._fields else ""
        parts = [
            f"Check {self._variables.required}{also}, or {BY_HAND}.",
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
                f"The sign-in asks for a one-time code. Set {self._variables.totp_secret}, or "
                f"{BY_HAND}."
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
        self,
        tab: Tab,
        firewall: Firewall,
        recorder: SignInRecorder,
        inputs: list[Input],
        stage: str,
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
                observation = await recorder.enter(each)
            if stage in ("user name", "password"):
                self._check_other_fields(tab.snapshot, inputs)
            sent_itself = (
                observation.arrived or observation.posts_allowed or firewall.policy.secrets_sent
            )
            if stage in ("user name", "password") or not sent_itself:
                observation = await _send(tab, recorder, field)
            await _await_answer(tab, observation, field)
        finally:
            firewall.policy = replace(firewall.policy, secrets=())
        if (
            observation.stopped
            and not observation.posts_allowed
            and _still_shows(tab.snapshot, observation, field)
        ):
            request = observation.stopped[0].request
            raise Blocked(
                f"The sign-in form sends {request.method} {request.url}, which was stopped as a "
                f"write. Add it under `allow:` in testagent.config.yaml, or {BY_HAND}."
            )
        return observation

    def _check_other_fields(self, page: Snapshot, inputs: list[Input]) -> None:
        """Raises Blocked for a required field that is still empty once `inputs` are entered."""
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

    def _was_refused(self, observation: Observation, page: Snapshot) -> bool:
        """Whether the password was refused: maybe on a page with no form, or in a dialog."""
        if is_sign_in_page(page):
            return True
        if offers_sign_out(page):
            return False
        form = read_form(page)
        if self.is_shown_on(page) or (form.password and _may_be_the_form(page, form)):
            return True
        return any(
            each.method == "POST" and (each.status or 0) >= 400 for each in observation.documents
        )

    def _refusal(self, tab: Tab, sent: list[str]) -> Blocked:
        page = tab.snapshot
        quote = f' The page says: "{page.alerts[0]}".' if page.alerts else ""
        advice = {
            "user name": f"Check {self._variables.username}, or {BY_HAND}.",
            "code": f"Check {self._variables.totp_secret}, or {BY_HAND}.",
        }.get(sent[-1], self.advice())
        return Blocked(
            f"The sign-in failed: the {sent[-1]} was not accepted, and was tried only once.{quote} "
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
    """Whether the host is plainly for testing, and so holds no real accounts."""
    try:
        check_host(url, allow_host=False)
    except BadInput:
        return False
    return True


def _consent_to_give(page: Snapshot, firewall: Firewall) -> Control | None:
    """An identity provider remembers consent, so it is given only on a test host."""
    is_provider = origin_of(page.url) in map(origin_of, firewall.policy.providers)
    may_agree = is_provider and is_test_host(page.url) and not offers_sign_out(page)
    return consent_button(page) if may_agree else None


def _may_be_the_form(page: Snapshot, form: LoginForm) -> bool:
    """The password must not be typed into a page's own settings."""
    return is_sign_in_page(page) or (form.submit is not None and lexicon.signs_in(form.submit.name))


async def _settled_page(tab: Tab) -> Snapshot:
    """The page, once it is past a spinner or a "Signing you in" between two steps."""
    deadline = time.monotonic() + _ANSWER_SECONDS * load_factor()
    while not tab.snapshot.controls and time.monotonic() < deadline:
        if not (tab.snapshot.blank or tab.snapshot.busy or is_sign_in_address(tab.snapshot.url)):
            break
        await tab.perform(Step(action="wait"))
    return tab.snapshot


async def _send(tab: Tab, recorder: SignInRecorder, field: Control) -> Observation:
    # Read anew, since the button may come only with the input.
    button = read_form(tab.snapshot).submit
    if button and not (observation := await recorder.click(button)).missed:
        return observation
    observation = await recorder.press_enter(field)
    # Outside a form element only a button sends, and it may say anything.
    for button in plain_buttons(tab.snapshot, field):
        if (
            observation.exchanges
            or observation.stops
            or observation.socket_messages
            or not _still_shows(tab.snapshot, observation, field)
        ):
            break
        observation = await recorder.click(button)
    return observation


def _still_shows(page: Snapshot, observation: Observation, field: Control) -> bool:
    return page.document == observation.before.document and any(
        c.ref == field.ref for c in page.controls
    )


async def _await_answer(tab: Tab, observation: Observation, field: Control) -> None:
    """Some forms stay up for a moment after they have been accepted."""
    deadline = time.monotonic() + _ANSWER_SECONDS * load_factor()
    while not _request_failed(observation) and time.monotonic() < deadline:
        page = tab.snapshot
        if not _still_shows(page, observation, field) or _field_count(page) > _field_count(
            observation.before
        ):
            return
        await tab.perform(Step(action="wait"))


def _field_count(page: Snapshot) -> int:
    return sum(each.gesture == "fill" and not each.disabled for each in page.controls)


def _request_failed(observation: Observation) -> bool:
    posts = {each.url for each in observation.posts_allowed if each.category == "sign-in"}
    answers = [each.status or 0 for each in observation.exchanges if each.url[:500] in posts]
    return answers[-1] >= 400 if answers else bool(observation.stopped)
