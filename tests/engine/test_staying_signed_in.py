"""Apps that replace their session cookie, and tabs that must stay signed in all the same."""

import asyncio
import json
import secrets
import threading

import pytest

from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.identity import Identity
from agent_test.model.steps import navigate
from tests.gated_app import CREDENTIALS, PAGES, ServerApp
from tests.site_kit import PATIENT, Reply, as_json, page, redirect

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")

LINKS = "".join(f"<p><a href={path}>Go to {path}</a>" for path in PAGES)
OPENS_WITH_A_REFRESH = """
  (async () => {
    await fetch('/api/settings');
    await fetch('/auth/refresh', {method: 'POST'});
    if ((await fetch('/api/me')).ok) document.querySelector('h1').append(' for Ann');
  })()"""


class RotatingApp:
    """Each page load replaces the cookie, by its own reply or by a refresh. An old one is dead."""

    def __init__(self, serve, by="page", new_value=lambda: secrets.token_hex(16)):
        self.new_value = new_value
        self.first = self.live = new_value()
        self.refused = 0
        self._lock = threading.Lock()
        shell = Reply(page(LINKS, OPENS_WITH_A_REFRESH))
        by_page = {"*": self.private(Reply(page(LINKS, title="Harbour for Ann")), True)}
        by_refresh = {
            "*": shell,
            "/api/*": self.private(as_json({})),
            "POST /auth/refresh": self.private(as_json({}), True),
        }
        self.site = serve(by_page if by == "page" else by_refresh)

    def private(self, reply, replaces=False):
        def answer(call):
            with self._lock:
                if call.cookies.get("rs") != self.live:
                    self.refused += "rs" in call.cookies  # the run also looks as a stranger
                    return Reply(page("<p>Who are you?"), 401)
                if not replaces:
                    return reply
                self.live = self.new_value()
                cookie = {"Set-Cookie": f"rs={self.live}; Path=/; HttpOnly"}
                return Reply(reply.body, type=reply.type, headers=cookie)

        return answer


def engine_for(site, folder, value):
    """It starts from a saved sign-in, and so cannot sign in again."""
    cookie = {"name": "rs", "value": value, "domain": site.address, "path": "/", "httpOnly": True}
    (path := folder / "state.json").write_text(json.dumps({"cookies": [cookie]}))
    return open_engine(
        Settings(site.url, Identity(storage_state=path), limits=PATIENT), lambda _: None
    )


async def headings(new_tab, url, loads=3):
    tab = await new_tab()
    seen = [await tab.perform(navigate(f"{url}/{number}")) for number in range(loads)]
    await tab.close()
    return {heading for each in seen for heading in each.after.headings}


@pytest.mark.parametrize("by", ["page", "refresh"])
async def test_tabs_of_two_browsers_never_send_a_replaced_cookie(serve, tmp_path, by):
    app = RotatingApp(serve, by)

    async with (
        engine_for(app.site, tmp_path, app.first) as engine,
        engine.own_browser(None, None) as one,
        engine.own_browser(None, None) as other,
    ):
        seen = await asyncio.gather(*(headings(new, app.site.url) for new in (one, one, other)))

    assert (seen, app.refused) == ([{"Harbour for Ann"}] * 3, 0)


async def test_a_later_run_carries_on_from_the_newest_cookie_or_else_the_saved_one(serve, tmp_path):
    app = RotatingApp(serve)

    for _ in range(2):
        async with engine_for(app.site, tmp_path, app.first):
            assert app.refused == 0
    assert app.live not in (tmp_path / "state.json").read_text()

    app.live = app.first  # its database is put back
    async with engine_for(app.site, tmp_path, app.first):
        assert app.live != app.first


async def test_a_cookie_that_may_hold_data_is_shared_once_an_old_one_is_refused(serve, tmp_path):
    app = RotatingApp(serve, new_value=lambda: f"{secrets.token_urlsafe(150)}--signed")

    async with engine_for(app.site, tmp_path, app.first) as engine:
        await engine.user.check()
        async with engine.own_browser(None, None) as new:
            seen = await asyncio.gather(*(headings(new, app.site.url) for _ in range(2)))

    assert (seen, app.refused) == ([{"Harbour for Ann"}] * 2, 1)


async def test_what_one_tab_keeps_in_its_session_cookie_stays_out_of_the_next(serve, tmp_path):
    def count(call):
        if "rs" not in call.cookies:
            return Reply(page("<p>Who are you?"), 401)
        visits = int(call.cookies["rs"].rpartition(".")[2]) + 1
        cookie = {"Set-Cookie": f"rs=eyJ2aXNpdHMiOjF9.signed.{visits}; Path=/; HttpOnly"}
        return Reply(page(LINKS, title=f"Visit {visits}"), headers=cookie)

    site = serve({"*": count})

    async with (
        engine_for(site, tmp_path, "eyJ2aXNpdHMiOjF9.signed.0") as engine,
        engine.own_browser(None, None) as new,
    ):
        seen = [await headings(new, site.url, loads=2) for _ in range(2)]

    assert seen == [{"Visit 1", "Visit 2"}] * 2


@pytest.mark.slow
async def test_a_page_that_ends_the_sign_in_at_each_load_does_not_end_the_run(serve, sweep):
    app = ServerApp(serve, ("/", "/crews"))
    app.site.routes["/crews"] = lambda _: app.sessions.clear() or redirect("/login")

    run = await sweep(app.site, credentials=CREDENTIALS, workers=1)

    assert run.routes["/"].actions
    assert "/crews could not be tested: The sign-in or the app was lost at each try." in run.notices
    assert "Interrupted" not in run.report + "".join(run.notices)
