"""Getting into an app and staying in, in a real browser."""

import json
from dataclasses import replace

import pytest

from agent_test.browser.network import refresh
from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.identity import Credentials, CredentialVariables, Identity
from agent_test.routes.search import discover
from tests.gated_app import (
    CREDENTIALS,
    PAGES,
    PASSWORD,
    PASSWORD_FIELD,
    USER,
    USER_FIELD,
    ServerApp,
    TokenApp,
    form,
)
from tests.site_kit import PATIENT, Reply, as_json, page, redirect

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")

slow = pytest.mark.slow
FEW = PAGES[:2]
UP_TO_CREWS = PAGES[:3]  # a sign-in expires at /crews, which no sign-in leads to
WRONG = replace(CREDENTIALS, password="not-the-password")
BOTH_FIELDS = USER_FIELD + PASSWORD_FIELD
ONE_BOX = form("<label>Login code <input name=user_code></label>", "Verify", "/verify")


def engine_for(url, credentials=CREDENTIALS, check_host=None, **more):
    settings = Settings(
        url, Identity(credentials, **more), check_host=check_host, workers=1, limits=PATIENT
    )
    return open_engine(settings, lambda _: None)


async def gets_in(url, **how):
    """Whether the start page is the signed-in one, which is quicker to tell than the routes."""
    async with engine_for(url, **how) as engine:
        return engine.signed_in and "Sign out" in [each.name for each in engine.home.after.controls]


async def routes_of(url, credentials=CREDENTIALS, **how):
    """What the crawl finds once it is in, which is quicker than a whole run."""
    async with engine_for(url, credentials, **how) as engine:
        return {route.path for route in (await discover(engine, open_menus=False)).routes}


def assert_untroubled(run, pages=UP_TO_CREWS):
    assert (run.summary.reason, run.statuses) == (None, dict.fromkeys(pages, "pass"))
    assert (run.findings, run.findings_json["unconfirmed"], run.exit_code) == ([], [], 0)


async def test_a_wrong_password_is_tried_once_and_the_next_run_carries_on(serve, sweep):
    app = ServerApp(serve, FEW)

    run = await sweep(app.site, credentials=WRONG)
    assert (run.exit_code, app.passwords) == (3, [WRONG.password])
    assert "Wrong password" in run.summary.reason

    run = await sweep(app.site, credentials=CREDENTIALS, workers=1)
    assert_untroubled(run, FEW)
    assert app.site.writes == ["POST /login", "POST /login"]
    assert not app.site.got("/logout")
    [session] = app.sessions
    for path in filter(lambda each: each.is_file(), run.out.rglob("*")):
        assert not any(word in path.read_bytes() for word in (b"marker-p", session.encode())), path


@slow
@pytest.mark.parametrize("refusal", ["bare 401", "in a dialog", "single page"])
async def test_a_refusal_is_recognised_in_any_shape(serve, refusal):
    app = TokenApp(serve) if refusal == "single page" else ServerApp(serve, FEW)
    if refusal == "bare 401":
        app.site.routes["POST /login"] = lambda call: app.check_password(call) and Reply("No", 401)
    elif refusal == "in a dialog":
        links = "".join(f"<a href=#{number}>Topic {number}</a>" for number in range(30))
        dialog = f"<header>{form(BOTH_FIELDS)}</header>"
        public = page(links).replace("<main>", f"{dialog}<main>")
        app.site.routes["/"] = public
        app.site.routes["POST /login"] = lambda call: app.check_password(call) and public

    with pytest.raises(Blocked, match="password was not accepted"):
        await routes_of(app.site.url, WRONG)
    assert app.passwords == [WRONG.password]


async def test_a_role_s_wrong_password_names_the_role_s_variables(serve):
    identity = Identity(WRONG, variables=CredentialVariables.of_role("stock-clerk"))
    settings = Settings(ServerApp(serve, FEW).site.url, identity, limits=PATIENT)
    with pytest.raises(Blocked, match="Check AGENT_TEST_STOCK_CLERK_USERNAME and AGENT_TEST_STOCK"):
        async with open_engine(settings, print):
            pass


async def test_without_credentials_the_run_says_how_to_give_them(serve):
    with pytest.raises(Blocked, match="Set AGENT_TEST_USERNAME"):
        await routes_of(ServerApp(serve, FEW).site.url, None)


SIGN_UP = form(
    "<input name=email aria-label=Email><input type=password name=a aria-label=Password>"
    "<input type=password name=b aria-label=Again>",
    "Create account",
    "/register",
)
BANNER = (
    "<div style='position:fixed;inset:0;background:#fff8'>We use cookies."
    "<button onclick='this.parentNode.remove()'>Reject all</button></div>"
)
IN_GERMAN = form("<input name=user placeholder=Kennung><input name=pw type=password>", "Anmelden")
AMONG_BUTTONS = form(
    f"{BOTH_FIELDS}<button formaction=/peek>Show</button>"
    "<button formaction=/register>Create account</button>"
    "<button formaction=/google>Sign in with Google</button>",
    "Continue",
)
FORMS = {
    "among other buttons, beside a sign-up, under a banner": SIGN_UP + AMONG_BUTTONS + BANNER,
    "without a button": f"<form method=post>{BOTH_FIELDS}<input type=submit hidden></form>",
    "in a frame": "<iframe src=/box title=Form height=200 width=600></iframe>",
    "in German, drawn late": "<p id=p class=spinner>Loading</p><script>let n = 0;"
    f"setInterval(() => {{ if (++n == 8) p.outerHTML = `{IN_GERMAN}` }}, 200)</script>",
}


@slow
@pytest.mark.parametrize("layout", FORMS)
async def test_the_form_is_found_in_any_layout(serve, layout):
    app = ServerApp(serve, FEW)
    app.site.routes["GET /login"] = page(FORMS[layout])
    app.site.routes["/box"] = form(BOTH_FIELDS, action="/login target=_top")

    assert await gets_in(app.site.url)
    assert app.site.writes == ["POST /login"]


@slow
async def test_a_server_rendered_form_in_two_steps_and_a_code_in_one_box(serve):
    app = ServerApp(serve, FEW)
    app.code_form = ONE_BOX
    app.site.routes["GET /login"] = page(form(USER_FIELD, "Next", "/who"))
    app.site.routes["POST /who"] = lambda call: page(
        form(f"<input type=hidden name=user value={call.data['user']}>{PASSWORD_FIELD}")
    )

    assert await gets_in(app.site.url)
    assert app.site.writes == ["POST /who", "POST /login", "POST /verify"]


DIGITS = "".join(f"<input name=d{number} maxlength=1 size=1>" for number in range(6))
SENDS_ITSELF = """<script>oninput = ({target}) =>
  target.nextElementSibling ? target.nextElementSibling.focus() : target.form.submit()</script>"""
CODE_FORMS = {
    "masked": form("<input name=otp type=password aria-label=Code>", "Verify", "/verify"),
    "six boxes": form(DIGITS, "Verify", "/verify"),
    "six boxes, no button": f"<form method=post action=/verify>{DIGITS}</form>{SENDS_ITSELF}",
}


@pytest.mark.parametrize(
    "boxes",
    [each if each == "six boxes" else pytest.param(each, marks=slow) for each in CODE_FORMS],
)
async def test_a_one_time_code_is_entered(serve, boxes):
    app = ServerApp(serve, FEW)
    app.code_form = CODE_FORMS[boxes]

    assert await gets_in(app.site.url)
    assert app.site.writes == ["POST /login", "POST /verify"]


@slow
@pytest.mark.parametrize(
    ("secret", "complaint", "tries"),
    [(None, "Set AGENT_TEST_TOTP_SECRET", 0), ("A" * 32, "code was not accepted", 1)],
)
async def test_a_missing_or_wrong_totp_secret_is_named(serve, secret, complaint, tries):
    app = ServerApp(serve, FEW)
    app.code_form = ONE_BOX

    with pytest.raises(Blocked, match=complaint):
        await routes_of(app.site.url, Credentials(USER, PASSWORD, secret))
    assert len(app.site.got("POST /verify")) == tries


def behind_a_public_page(serve, sign_in_link="<a href=/login>Log in</a>", pages=FEW):
    app = ServerApp(serve, pages)
    inside = app.content("/")
    app.landing = "/boats"
    app.site.routes["/"] = lambda call: (
        inside if app.knows(call) else page(f"<p>Hello{sign_in_link}")
    )
    return app


@slow
@pytest.mark.parametrize(
    "sign_in_link", ["<a href=/login>Log in</a>", "<a href=/login target=_blank>Members</a>", ""]
)
async def test_a_form_behind_a_public_page_is_found(serve, sign_in_link):
    assert await gets_in(behind_a_public_page(serve, sign_in_link).site.url)


@slow
async def test_login_url_names_a_form_that_nothing_leads_to(serve):
    app = behind_a_public_page(serve, "")
    app.site.routes["/side-door"] = app.site.routes.pop("GET /login")

    assert await gets_in(app.site.url, login_url=f"{app.site.url}/side-door")


@slow
@pytest.mark.parametrize("start", ["/login", "/front"])
async def test_the_start_url_may_always_show_the_form(serve, start):
    app = ServerApp(serve, FEW)
    app.site.routes["/front"] = app.site.routes["GET /login"]

    assert await routes_of(app.site.url + start) == set(FEW)
    assert app.passwords == [PASSWORD]


@pytest.mark.parametrize(
    ("door", "saved"),
    [
        ("/login", False),
        pytest.param("/tor", False, marks=slow),
        pytest.param("/login", True, marks=slow),
    ],
)
async def test_a_start_page_that_only_offers_to_continue_is_passed(serve, tmp_path, door, saved):
    app = ServerApp(serve, ("/boats", "/crews"))
    asks = app.site.routes.pop("GET /login")
    goes_on = page("<p>Ann ist schon da.</p><button onclick=\"location='/boats'\">Los</button>")
    app.landing = "/boats"
    app.site.routes["/"] = redirect(door)
    app.site.routes[f"GET {door}"] = lambda call: goes_on if app.knows(call) else asks
    state = tmp_path / "state.json"
    cookie = {"name": "sid", "value": app.new_session(), "url": app.site.url}
    state.write_text(json.dumps({"cookies": [cookie], "origins": []}))

    found = await routes_of(app.site.url, storage_state=state if saved else None)

    assert found == {"/boats", "/crews"}


@slow
@pytest.mark.parametrize("start", ["/", "/login"])
async def test_a_storage_state_stands_in_for_credentials_while_it_lasts(serve, tmp_path, start):
    app = ServerApp(serve, FEW)
    cookie = {"name": "sid", "value": app.new_session(), "url": app.site.url}
    saved = tmp_path / "state.json"
    saved.write_text(json.dumps({"cookies": [cookie], "origins": []}))

    assert await routes_of(app.site.url + start, None, storage_state=saved) == set(FEW)
    app.sessions.clear()
    with pytest.raises(Blocked, match="no longer works"):
        await routes_of(app.site.url + start, None, storage_state=saved)
    assert not app.site.writes


@slow
async def test_the_app_is_where_the_start_url_redirects_if_that_host_may_be_tested(serve):
    app = ServerApp(serve, FEW)
    old = serve({"*": redirect(app.site.url)})
    assert await routes_of(old.url) == set(FEW)

    def refuse(url):
        raise BadInput(f"Not {url}")

    with pytest.raises(BadInput, match=f"Not {app.site.url}"):
        await routes_of(old.url, check_host=refuse)


def with_a_provider(serve, *, consent=False):
    app = ServerApp(serve, UP_TO_CREWS)
    back = f"<form method=post action={app.site.url}/callback><input type=hidden name=code value=7>"
    after = page(form("", "Allow", "/consent")) if consent else page(back, "forms[0].submit()")
    provider = serve(
        {
            "GET /authorize": page(form(BOTH_FIELDS, action="/authorize")),
            "POST /authorize": after.replace("forms[0]", "document.forms[0]"),
        }
    )
    app.when_signed_out = lambda _: redirect(f"{provider.url}/authorize?client_id=harbour")
    app.site.routes["POST /callback"] = lambda _: app.admit()
    return app, provider


@slow
async def test_a_sign_in_at_a_provider_that_wants_consent_is_left_to_the_user(serve):
    app, provider = with_a_provider(serve, consent=True)

    with pytest.raises(Blocked, match="agent-test login"):
        await routes_of(app.site.url)
    assert provider.writes == ["POST /authorize"]


async def test_what_the_landing_page_writes_is_stopped_and_its_fields_are_left_alone(serve):
    app = ServerApp(serve, FEW)
    writes = f"""for (const path of ['/api/visits', '/api/sessions', '/api/auth/activity'])
      fetch(path, {{method: 'POST', body: JSON.stringify({{by: '{USER}'}})}})"""
    voucher = form("<input name=code aria-label='Voucher code'>", "Apply", "/vouchers")
    app.site.routes["/"] = app.private(app.content("/", voucher, writes))

    assert await routes_of(app.site.url) == set(FEW)
    assert app.site.writes == ["POST /login"]


@slow
async def test_a_settings_page_with_a_password_field_is_no_wall(serve, sweep):
    app, paths = ServerApp(serve, ("/",)), ("/account", "/settings/sso")
    links = "".join(f"<p><a href={path}>Open {path}</a>" for path in paths)
    app.site.routes["/"] = app.private(app.content("/", links))
    for path in paths:
        app.site.routes[path] = app.private(page(form(BOTH_FIELDS, "Save", path), title="Settings"))

    run = await sweep(app.site, credentials=CREDENTIALS, workers=1)

    assert run.statuses == dict.fromkeys(("/", *paths), "pass")
    assert app.site.writes == ["POST /login"]


@pytest.mark.parametrize(
    ("keeper", "steps"), [("localStorage", 1), ("sessionStorage", 2), ("IndexedDB", 1)]
)
@slow
async def test_a_single_page_app_keeps_its_token_and_owns_its_api(serve, sweep, keeper, steps):
    app = TokenApp(serve, keeper, steps, pages=FEW)
    app.extra = "<button onclick=\"api('/data/broken')\">Show totals</button>"

    run = await sweep(app.site, credentials=CREDENTIALS, route=["/boats"], workers=1)

    assert [finding["title"] for finding in run.findings] == ["GET /data/broken returned 500"]
    assert set(run.statuses) == {"/boats"}
    assert app.api.writes == ["POST /sessions"]


@slow
@pytest.mark.parametrize("cookie", [False, True], ids=["in storage", "in a cookie"])
@pytest.mark.parametrize("replies", ["recent", "old"])
async def test_parallel_workers_never_use_a_refresh_token_twice(
    serve, sweep, monkeypatch, cookie, replies
):
    app = TokenApp(serve, cookie=cookie, pages=UP_TO_CREWS)
    # Each tab comes to differ from the others in a cookie that is no token.
    app.extra = "<img src=data:, alt='' onerror='document.cookie = `seen=${Math.random()}`'>"
    monkeypatch.setattr(refresh, "_RECENT_SECONDS", 0 if replies == "old" else 600)
    if replies == "old":
        app.lifetime = 2
    else:
        expiring(app.site, "/boats", app.access.clear)

    run = await sweep(app.site, credentials=CREDENTIALS, workers=3)

    renewals = len(app.api.got("POST /auth/refresh"))
    assert renewals > 3 if replies == "old" else renewals == 1
    assert (app.reused, app.passwords) == (0, [PASSWORD])
    assert_untroubled(run)


def expiring(site, path, expire, load=2):
    """Calls `expire` once, as `path` is loaded for the sweep. A crawl makes the first load."""
    usual = site.routes[path]

    def answer(call):
        if len(site.got(path)) == load:
            expire()
        return usual(call) if callable(usual) else usual

    site.routes[path] = answer


async def assert_outlasts(expire, site, sweep):
    """Sweeps only /crews, at whose load the sign-in expires."""
    expiring(site, "/crews", expire, load=1)
    run = await sweep(site, credentials=CREDENTIALS, route=["/crews"], workers=1)
    assert_untroubled(run, ["/crews"])


async def test_an_expired_session_is_renewed_once_for_all_workers(serve, sweep):
    app = ServerApp(serve, UP_TO_CREWS)
    expiring(app.site, "/crews", app.sessions.clear)

    assert_untroubled(await sweep(app.site, credentials=CREDENTIALS))
    assert app.passwords == [PASSWORD] * 2


@slow
@pytest.mark.parametrize("shape", ["public start", "403"])
async def test_an_expired_session_is_renewed_in_any_shape(serve, sweep, shape):
    app = (behind_a_public_page if shape == "public start" else ServerApp)(serve, pages=UP_TO_CREWS)
    if shape == "403":
        app.when_signed_out = lambda _: Reply(page("<a href=/login>Log in</a>"), 403)

    await assert_outlasts(app.sessions.clear, app.site, sweep)
    assert app.passwords == [PASSWORD] * 2


@slow
async def test_an_expiry_that_shows_only_as_401_is_renewed(serve, sweep):
    app = TokenApp(serve, pages=UP_TO_CREWS)

    await assert_outlasts(app.expire, app.site, sweep)
    assert app.passwords == [PASSWORD] * 2


@slow
async def test_an_expiry_that_shows_only_inside_a_200_reply_is_renewed(serve, sweep):
    app = TokenApp(serve, pages=UP_TO_CREWS)
    ask = "api('/graphql?query={me}').then((reply) => reply.json())"
    app.extra = f'<img src=data:, alt="" onerror="{ask}">'
    stranger = {"errors": [{"message": "Who is it?", "extensions": {"code": "UNAUTHENTICATED"}}]}
    lost = []
    app.api.routes["GET /graphql"] = lambda _: replace(
        as_json(stranger if lost and len(app.passwords) == 1 else {"data": {"me": "Ann"}}),
        headers={"Access-Control-Allow-Origin": app.site.url},
    )

    await assert_outlasts(lambda: lost.append(True), app.site, sweep)
    assert app.passwords == [PASSWORD] * 2


@slow
async def test_a_provider_is_visited_to_sign_in_and_again_on_expiry(serve, sweep):
    app, provider = with_a_provider(serve)

    await assert_outlasts(app.sessions.clear, app.site, sweep)
    assert provider.writes == ["POST /authorize"] * 2


@slow
async def test_a_password_that_stops_working_mid_run_is_tried_once(serve, sweep):
    app = ServerApp(serve, UP_TO_CREWS)

    def lock_out():
        app.sessions.clear()
        app.site.routes["POST /login"] = app.site.routes["GET /login"]

    expiring(app.site, "/crews", lock_out)

    run = await sweep(app.site, credentials=CREDENTIALS, workers=3)
    assert (run.exit_code, run.findings) == (3, [])
    assert app.site.writes == ["POST /login"] * 2
