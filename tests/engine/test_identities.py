"""One engine, several users: each keeps its own sign-in and renews it by itself."""

import secrets

import pytest

from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.engine.player import Player
from agent_test.model.errors import Blocked
from agent_test.model.identity import Credentials, Identity
from agent_test.model.steps import Locator, Step, navigate
from tests.gated_app import PASSWORD_FIELD, USER_FIELD, form
from tests.site_kit import PATIENT, page, redirect

PASSWORDS = {"ann": "marker-of-ann-1", "bob": "marker-of-bob-2"}
ANN, BOB = (Identity(Credentials(*account)) for account in PASSWORDS.items())
ARCHIVE = Step(action="click", locator=Locator(role="button", name="Archive"))


class Notes:
    """Greets whoever is signed in. Its one button writes."""

    def __init__(self, serve):
        self.sessions = {}
        self.sign_ins = []
        self.site = serve(
            {
                "GET /login": page(form(USER_FIELD + PASSWORD_FIELD)),
                "POST /login": self._sign_in,
                "GET /": self._home,
            }
        )

    def expire(self, user):
        self.sessions = {sid: name for sid, name in self.sessions.items() if name != user}

    def _sign_in(self, call):
        user = call.data["user"]
        if PASSWORDS.get(user) != call.data["pw"]:
            return redirect("/login")
        self.sign_ins.append(user)
        self.sessions[sid := secrets.token_hex(16)] = user
        return redirect("/", f"sid={sid}")

    def _home(self, call):
        if not (user := self.sessions.get(call.cookies.get("sid"))):
            return redirect("/login")
        button = "<button onclick=\"fetch('/notes/1', {method: 'DELETE'})\">Archive</button>"
        return page(f"<a href=/logout>Sign out</a>{button}", title=f"Notes of {user}")


def engine_for(app):
    return open_engine(Settings(app.site.url, ANN, limits=PATIENT), lambda _: None)


async def heading_in(engine, tab):
    return (await Player.on(engine.site, tab).load(navigate("/"))).after.headings[0]


async def test_two_users_have_a_sign_in_each_under_one_policy(serve):
    app = Notes(serve)

    async with (
        engine_for(app) as ann,
        ann.as_identity(BOB) as bob,
        ann.tab() as anns_tab,
        bob.tab() as bobs_tab,
    ):
        assert await heading_in(bob, bobs_tab) == "Notes of bob"
        app.expire("bob")
        assert await heading_in(bob, bobs_tab) == "Notes of bob"
        assert await heading_in(ann, anns_tab) == "Notes of ann"
        assert (await bobs_tab.perform(ARCHIVE)).stopped
        assert ann.masker.text(PASSWORDS["bob"]) == "***"

    assert app.sign_ins == ["ann", "bob", "bob"]
    assert app.site.writes == ["POST /login"] * 3


async def test_a_further_user_never_inherits_the_sign_in_of_the_first(serve):
    app = Notes(serve)

    async with engine_for(app) as ann:
        async with ann.as_identity(BOB.signed_out()) as visitor:
            assert (visitor.signed_in, visitor.home.after.url) == (False, f"{app.site.url}/login")
        with pytest.raises(Blocked, match="asks for a sign-in"):
            async with ann.as_identity(Identity()):
                pass

    assert app.sign_ins == ["ann"]
