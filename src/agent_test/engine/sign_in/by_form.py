"""Finds an app's sign-in form, fills it in, and records how."""

from dataclasses import replace
from functools import partial
from urllib.parse import urljoin, urlsplit

from agent_test.browser.guarded import GuardedBrowser
from agent_test.browser.locators.candidates import query_for
from agent_test.browser.locators.choose import query_without_secrets
from agent_test.browser.network.firewall import Firewall
from agent_test.browser.network.storage import Storage
from agent_test.browser.tab import Tab
from agent_test.engine.sign_in.form_filler import FormFiller
from agent_test.engine.sign_in.form_search import FormLocation, find_form
from agent_test.engine.sign_in.recorder import SignInRecorder
from agent_test.model.identity import Credentials, Identity
from agent_test.model.patterns import fold_ids
from agent_test.model.proof import harmless_among
from agent_test.model.secrets.masking import Masker
from agent_test.model.sign_in_fields import SignInField
from agent_test.model.sign_in_steps import RecordedSignIn, SignInStep
from agent_test.model.steps import navigate
from agent_test.model.urls import address_in_tests
from agent_test.policy.lexicon import action_pattern
from agent_test.policy.login_form import is_sign_in_page

_USUAL_PATHS = ("login", "signin", "sign-in", "auth/login", "accounts/login", "users/sign_in")


class FormAuthenticator:
    """Signs in by the app's form, and remembers where that is for the next time.

    The two methods that sign in take a tab of the sign-in's browser, that browser's firewall and
    the app's start page. They return False if they find no form.
    """

    def __init__(
        self, credentials: Credentials, identity: Identity, masker: Masker, browser: GuardedBrowser
    ) -> None:
        """`browser` is the read-only one, in which links and buttons can be tried."""
        fields = identity.fields
        private = [credentials.username, *(each.value for each in fields if each.is_secret)]
        self.filler = FormFiller(
            credentials,
            identity.variables,
            fields,
            masker.add,
            partial(query_without_secrets, private),
        )
        self.steps: list[SignInStep] = []  # of the last sign-in
        self.requests: list[tuple[str, str]] = []  # the method and URL of each that it sent
        self._login_url = identity.login_url
        self._masker = masker
        self._browser = browser
        self._location: FormLocation | None = None  # once a search has found the form

    async def try_obvious_form(self, tab: Tab, firewall: Firewall, url: str) -> bool:
        """Goes by a label or an address that says "sign in". `tab` shows the login URL or `url`."""
        if self._location:
            return False
        address, is_sure = urljoin(url, self._login_url or ""), self._login_url is not None
        recorder = await self.filler.attempt(tab, firewall, address, is_sure=is_sure)
        for path in () if recorder or is_sure else _USUAL_PATHS:
            address = urljoin(url, path)
            await tab.perform(navigate(address))
            if is_sign_in_page(tab.snapshot):
                recorder = await self.filler.attempt(tab, firewall, address)
                break
        return await self._keep_steps(tab, recorder)

    async def search_for_form(self, tab: Tab, firewall: Firewall, url: str) -> bool:
        """Goes by the form's structure, wherever the app's links and buttons lead."""
        if not self._location:
            async with self._browser.tab(Storage()) as read_only:
                self._location = await find_form(read_only, urljoin(url, self._login_url or ""))
        if not (found := self._location):
            return False
        await tab.perform(navigate(found.url))
        recorder = await self.filler.attempt(tab, firewall, found.url, found.clicks, is_sure=True)
        return await self._keep_steps(tab, recorder)

    def record(self, origin: str) -> RecordedSignIn | None:
        """The last sign-in as a run stores it for the tests of its findings.

        None if there was none, or if a step needs a secret, such as a token in its address.
        """
        steps, mask = [_as_stored(step, origin) for step in self.steps], self._masker.address
        hops = [hop for step in steps if step.query for hop in step.query.hops]
        texts = [*(step.address for step in steps), *(t for h in hops for t in (h.text, h.value))]
        if not steps or any(mask(text) != text for text in texts):
            return None
        gets = (url for method, url in self.requests if method == "GET")
        return RecordedSignIn(
            steps=steps,
            sent=[
                (method, mask(fold_ids(urlsplit(url).path or "/")))
                for method, url in self.requests
                if method not in ("GET", "HEAD", "OPTIONS")
            ],
            addresses=list(map(mask, harmless_among(gets, action_pattern()))),
        )

    async def _keep_steps(self, tab: Tab, recorder: SignInRecorder | None) -> bool:
        if recorder:
            self.steps = await recorder.finish(list(map(query_for, tab.dismissed)))
        return recorder is not None


def _as_stored(step: SignInStep, origin: str) -> SignInStep:
    source = step.source
    if isinstance(source, SignInField) and source.variable:
        source = replace(source, value="")
    return replace(
        step, source=source, address=step.address and address_in_tests(step.address, origin)
    )
