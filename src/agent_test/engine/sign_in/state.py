"""The state of one identity's sign-in, and the page loads that show whether it is good."""

import contextlib
import copy
import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from agent_test.browser.guarded import GuardedBrowser
from agent_test.browser.launch.scratch import require_disk_space
from agent_test.browser.network.storage import Storage
from agent_test.config.private import COOKIES, read_private, write_private
from agent_test.engine.sign_in.by_form import FormAuthenticator
from agent_test.engine.sign_in.signs import requires_sign_in
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step, navigate
from agent_test.policy import Policy
from agent_test.policy.login_form import offers_sign_out


@dataclass(frozen=True, repr=False)
class RemoteSignIn:
    """Lets a browser on another machine into the app, under the same policy."""

    policy: Policy
    storage: Storage
    signed_in: bool
    landing: str | None
    needs_http_account: bool


class SignInState:
    """The storage that an identity's new tabs start from, and the app's start page for them.

    A tab is out of date once `storage` is another object than the one that it started from.
    """

    def __init__(self, url: str, browser: GuardedBrowser, masker: Masker) -> None:
        self.url = url  # the start page, after any redirect
        self.browser = browser
        self.storage = Storage()
        self.signed_in = False
        self.landing: str | None = None  # where the last sign-in led
        self.form: FormAuthenticator | None = None  # once there are credentials
        self._masker = masker

    def use(self, storage: Storage) -> None:
        self.storage, self.signed_in = storage, True
        for secret in storage.secrets():
            self._masker.add(secret)

    def use_file(self, path: Path, *, as_saved: bool = False) -> None:
        """Uses a saved sign-in, with the newest cookies of earlier runs unless `as_saved`.

        The file may be another tool's and is never changed, so those are kept in the state folder.
        """
        storage = Storage.read(path)
        name = hashlib.sha256(storage.to_json().encode()).hexdigest()
        if not as_saved and (saved := read_private(COOKIES, name)):
            storage.jar.resume(saved)

        def keep_cookies() -> None:
            with contextlib.suppress(OSError):  # this run has them in memory all the same
                write_private(COOKIES, name, storage.jar.saved())

        storage.jar.on_change = keep_cookies
        self.use(storage)

    def use_remote(self, remote: RemoteSignIn) -> None:
        firewall = self.browser.firewall
        firewall.policy = replace(remote.policy, memory=firewall.policy.memory)
        self.use(remote.storage)
        self.signed_in, self.landing = remote.signed_in, remote.landing

    def outdate_tabs(self) -> None:
        """If a tab that is open now loses its sign-in, it is reset with no further check."""
        self.storage = copy.copy(self.storage)

    async def share_cookies(self) -> bool:
        """True if the app has replaced cookies that the tabs did not share so far."""
        if changed := await self.storage.jar.share_all():
            self.outdate_tabs()
        return changed

    async def load(self, url: str | None = None) -> Observation:
        """Loads `url`, or else the start page, in a new tab that has the sign-in."""
        observation = await self._load(url or self.url, self.storage)
        if requires_sign_in(observation) and await self.share_cookies():
            return await self._load(url or self.url, self.storage)
        return observation

    async def load_signed_out(self, url: str) -> Observation:
        return await self._load(url, Storage())

    async def try_as_start_page(self, url: str) -> Observation | None:
        """Makes `url` the start page, if it opens."""
        observation = await self.load(url)
        failed = any((each.status or 404) >= 400 for each in observation.documents)
        if failed or self.is_locked_out(observation):
            return None
        self.url = url
        return observation

    def is_locked_out(self, observation: Observation) -> bool:
        return requires_sign_in(observation) or self.shows_used_form(observation.after)

    def shows_used_form(self, page: Snapshot) -> bool:
        """Whether it shows the form that took the password, which may not look like a sign-in."""
        is_shown = self.form is not None and self.form.filler.is_shown_on(page)
        return is_shown and not offers_sign_out(page)

    async def _load(self, url: str, storage: Storage) -> Observation:
        async with self.browser.tab(storage) as tab:
            first = await tab.perform(navigate(url), picture=True)
            if first.died == "crashed":
                require_disk_space()
                first = await tab.perform(first.step, picture=True)
            if not first.after.url.startswith("http") or first.after.controls:
                return first
            later = await tab.perform(Step(action="wait", value="0.5"))  # for a late redirect
            return replace(first, after=later.after, stops=first.stops + later.stops)
