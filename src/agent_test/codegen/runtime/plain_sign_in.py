"""How a finding's test signs in if the run recorded no sign-in."""

import contextlib
import os
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import Error

from agent_test.codegen.runtime.app import SIGNS_IN, App
from agent_test.codegen.runtime.placeholders import BASE_URL, SIGN_IN_AT


def sign_in(app: "App") -> None:
    """The run recorded no sign-in, so this looks for a plain form."""
    username, password = (
        os.environ.get("AGENT_TEST_USERNAME", ""),
        os.environ["AGENT_TEST_PASSWORD"],
    )
    page, given = app.page, os.environ.get("AGENT_TEST_LOGIN_URL")
    secret = page.locator("input[type=password]:visible")
    who = page.locator("input:is([type=text], [type=email], :not([type])):visible")
    for address in [given] if given else SIGN_IN_AT:
        app.go(urljoin(BASE_URL, address))
        buttons = " ".join(
            page.locator("form button, form [type=submit]").evaluate_all(
                "(all) => all.map((each) => each.textContent + each.value)"
            )
        )
        is_form = given or SIGNS_IN.search(
            urlsplit(page.url).path + urlsplit(page.url).fragment + buttons
        )
        if not is_form or secret.count() > 1 or not (secret.count() or who.count() == 1):
            continue
        if who.count():
            own = page.locator("form:has(input[type=password])").locator(who)
            (own if own.count() else who).first.fill(username)
        if not secret.count():
            app.typed = username
            who.first.press("Enter")
        secret.fill(password)
        app.typed = password
        secret.press("Enter")
        with contextlib.suppress(Error):
            secret.wait_for(state="hidden")
        app.settle()
        break
