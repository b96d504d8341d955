"""Finds an app's sign-in form, and goes through it."""

from functools import partial
from urllib.parse import urljoin

from agent_test.browser.firewall import Firewall
from agent_test.browser.guarded import GuardedBrowser
from agent_test.browser.locators.candidates import query_for
from agent_test.browser.locators.choose import query_without
from agent_test.browser.sign_in import SignIn
from agent_test.browser.sign_in_steps import SignInRecorder
from agent_test.browser.storage import Storage
from agent_test.browser.tab import Tab
from agent_test.config.settings import Settings
from agent_test.engine.sign_in.form_search import FormLocation, find_form
from agent_test.model.identity import Credentials
from agent_test.model.secrets.masking import Masker
from agent_test.model.sign_in_steps import SignInStep
from agent_test.model.steps import navigate
from agent_test.policy.login_form import is_wall

_USUAL_FORMS = ("login", "signin", "sign-in", "auth/login", "accounts/login", "users/sign_in")


class FormEntry:
    """Each way of signing in takes a tab of the sign-in's browser, and says if it found a form."""

    def __init__(
        self, credentials: Credentials, settings: Settings, masker: Masker, reader: GuardedBrowser
    ) -> None:
        """`reader` is the read-only browser, in which links and buttons can be tried."""
        fields = settings.identity.fields
        private = [credentials.username, *(each.value for each in fields if each.is_secret)]
        self.form = SignIn(credentials, fields, masker.add, partial(query_without, private))
        self.steps: list[SignInStep] = []  # of the last sign-in
        self.passed: list[tuple[str, str]] = []  # the method and URL of what it sent
        self._login_url = settings.identity.login_url
        self._reader = reader
        self._way: FormLocation | None = None  # to the form, once a search has found it

    async def enter_by_name(self, tab: Tab, firewall: Firewall, url: str) -> bool:
        """By a label or an address that says so. `tab` shows `url`, or else the login URL."""
        if self._way:
            return False
        address, is_sure = urljoin(url, self._login_url or ""), self._login_url is not None
        if await self._note(tab, await self.form.attempt(tab, firewall, address, is_sure=is_sure)):
            return True
        for path in () if is_sure else _USUAL_FORMS:
            address = urljoin(url, path)
            await tab.perform(navigate(address))
            if is_wall(tab.snapshot):
                return await self._note(tab, await self.form.attempt(tab, firewall, address))
        return False

    async def enter_by_search(self, tab: Tab, firewall: Firewall, url: str) -> bool:
        if not self._way:
            async with self._reader.tab(Storage()) as scout:
                self._way = await find_form(scout, urljoin(url, self._login_url or ""))
        if not (way := self._way):
            return False
        await tab.perform(navigate(way.address))
        hands = await self.form.attempt(tab, firewall, way.address, way.doors, is_sure=True)
        return await self._note(tab, hands)

    async def _note(self, tab: Tab, hands: SignInRecorder | None) -> bool:
        if hands:
            self.steps = await hands.finish(list(map(query_for, tab.dismissed)))
        return hands is not None
