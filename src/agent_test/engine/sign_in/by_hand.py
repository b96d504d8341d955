"""Opens a window for the user to sign in, as single sign-on needs, and saves the result."""

from pathlib import Path

from agent_test.browser.guarded import open_launcher
from agent_test.browser.launch.finder import ensure_browser
from agent_test.browser.network.storage import Storage
from agent_test.engine.sign_in.files import save_sign_in
from agent_test.model.errors import Blocked
from agent_test.model.events import Listener, Notice
from agent_test.model.network import Network
from agent_test.model.steps import navigate
from agent_test.model.traffic import Mode
from agent_test.model.urls import origin_of
from agent_test.policy import Policy
from agent_test.policy.login_form import asks_for_code, is_sign_in_page, is_sign_in_path

_STEADY_SECONDS = 2  # signed in for this long, so that the app has stored all it needs


async def sign_in_by_hand(
    url: str, save_to: Path, emit: Listener, network: Network | None = None
) -> None:
    executable = ensure_browser(headed=True, say=lambda text: emit(Notice(text)))
    origin = origin_of(url)
    saved: Storage | None = None
    was_outside = False
    steady = 0
    async with (
        open_launcher(
            executable, headed=True, network=network, say=lambda text: emit(Notice(text))
        ) as launcher,
        launcher.browser(Policy(frozenset({origin})), Mode.BY_HAND) as browser,
        browser.tab() as tab,
    ):
        observation = await tab.perform(navigate(url))
        if not observation.after.url.startswith("http"):
            raise Blocked(f"{url} does not answer. Start the app or correct the address.")
        emit(Notice("Sign in in the window. It closes when you are in; or close it yourself then."))

        async def signed_in() -> bool:
            nonlocal saved, was_outside, steady
            page = await tab.scan()
            outside = is_sign_in_page(page) or is_sign_in_path(page.url) or asks_for_code(page)
            if outside or origin_of(page.url) != origin:
                saved, was_outside, steady = None, True, 0
                return False
            # A closed window can be asked nothing, so its storage is read while it is open.
            saved, steady = await tab.storage(), steady + 1
            return was_outside and steady >= _STEADY_SECONDS

        await signed_in()
        await tab.until_closed(signed_in)
    if saved is None:
        raise Blocked("The window was closed before the sign-in was done. Nothing was saved.")
    save_sign_in(saved.to_json(), save_to, emit)
