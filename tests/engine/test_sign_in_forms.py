"""Sign-ins that no wording gives away, and those that have not worked, in a real browser."""

import json

import pytest

from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.identity import Identity
from agent_test.model.sign_in_fields import SignInField
from tests.engine.test_sign_in import (
    BOTH_FIELDS,
    FEW,
    UP_TO_CREWS,
    WRONG,
    assert_outlasts,
    behind_a_public_page,
    gets_in,
    routes_of,
)
from tests.gated_app import CLUB_FIELDS, CREDENTIALS, PASSWORD, ServerApp, club, form, with_a_popup
from tests.site_kit import PATIENT, page, redirect

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")

slow = pytest.mark.slow
ODD_FIELDS = "<input name=user aria-label=Tunnus><input name=pw type=password aria-label=Avain>"
ODD_FORM = form(ODD_FIELDS, "Astu sisään")
CLUTTER = "".join(f"<a href=#{number}>Aihe {number}</a> " for number in range(9))


@pytest.mark.parametrize("label", ["My account", pytest.param("Log in", marks=slow)])
async def test_a_refusal_that_leads_to_the_public_page_is_no_sign_in(serve, label):
    app = ServerApp(serve, FEW)

    def home(call):
        extra = "<a href=#help>Unohtuiko?</a>" if call.cookies else ""
        public = page(f"<a href=/login>{label}</a> {extra}")
        return app.content("/") if app.knows(call) else public

    app.site.routes["/"] = home
    app.site.routes["POST /login"] = lambda call: app.check_password(call) and redirect("/", "n=1")

    with pytest.raises(Blocked, match=r"same as to a visitor.*unset AGENT_TEST_USERNAME"):
        await routes_of(app.site.url, WRONG)
    assert app.passwords == [WRONG.password]


@slow
@pytest.mark.parametrize("kind", ["changes at each load", "leads back"])
async def test_a_page_that_differs_after_a_refusal_is_no_proof(serve, kind):
    app, lots = ServerApp(serve, FEW), iter(range(1000))
    refused = page("<p>Liian monta yritystä.</p><a href=/login>Uudelleen</a>")
    app.site.routes["POST /login"] = redirect("/", "tries=1")
    if kind == "leads back":
        app.when_signed_out = lambda call: refused if call.cookies else redirect("/login")
    else:
        app.when_signed_out = lambda _: page(f"<button>Offer {next(lots)}</button>")

    with pytest.raises(Blocked, match="The sign-in failed"):
        await routes_of(app.site.url)


@slow
@pytest.mark.parametrize("query", ["?takaisin=/", ""])
async def test_a_first_step_in_any_wording_is_known_by_the_way_back(serve, query):
    app = ServerApp(serve, FEW)
    app.when_signed_out = lambda _: redirect(f"/ovi{query}")
    app.site.routes["/ovi"] = page(form("<input name=t aria-label=Tunnus>", "Jatka", "/kuka"))
    app.site.routes["POST /kuka"] = app.site.routes.pop("GET /login")

    if query:
        assert await gets_in(app.site.url)
    else:  # it may as well be a newsletter's
        with pytest.raises(Blocked, match="credentials were not used"):
            await routes_of(app.site.url)
    assert app.site.writes == (["POST /kuka", "POST /login"] if query else [])


@slow
async def test_a_page_behind_an_unchanging_start_page_is_proof(serve):
    app = ServerApp(serve, FEW)
    app.site.routes["/"] = page("<a href=/boats>Boats</a> <a href=/login>Log in</a>")

    assert await routes_of(app.site.url) == set(FEW)


@pytest.mark.parametrize("everywhere", [True, pytest.param(False, marks=slow)])
async def test_an_account_that_gets_one_notice_at_every_address_is_not_in(serve, everywhere):
    app = ServerApp(serve, ("/",))
    app.site.routes["/"] = notice = app.private(page("<p>Tarkista sähköpostisi.</p>"))
    if not everywhere:
        assert await routes_of(app.site.url) == {"/"}
        return
    app.site.routes["*"] = notice

    with pytest.raises(Blocked, match=r"every address shows only .*Tarkista"):
        await routes_of(app.site.url)


async def test_credentials_that_nothing_asks_for_end_the_run_and_go_into_no_other_form(serve):
    mail = "<input name=user value=mailer aria-label=Tili><input type=password aria-label=Avain>"
    joins = ODD_FIELDS.replace("type=password", "type=password autocomplete=new-password")
    links = f"<a href=/posti>Posti</a> <a href=/liity>Liity</a>{form('', 'Tilaa', '/tilaa')}"
    site = serve(
        {
            "/": page(links),
            "/posti": page(CLUTTER + form(mail, "Tallenna", "/posti")),
            "/liity": page(CLUTTER + form(joins, "Liity", "/liity")),
        }
    )

    with pytest.raises(Blocked, match=r"credentials were not used.*unset AGENT_TEST_USERNAME"):
        await routes_of(site.url)
    assert not site.writes


@slow
async def test_a_saved_sign_in_that_makes_no_difference_gives_way_to_credentials(serve, tmp_path):
    app = behind_a_public_page(serve)
    saved = tmp_path / "state.json"
    cookie = {"name": "sid", "value": "expired", "url": app.site.url}
    saved.write_text(json.dumps({"cookies": [cookie], "origins": []}))

    with pytest.raises(Blocked, match="no longer works"):
        await routes_of(app.site.url, None, storage_state=saved)
    assert await gets_in(app.site.url, storage_state=saved)


BY_SCRIPT = """<button>Näytä</button> <button onclick="fetch('/login', {method: 'POST', body:
  new URLSearchParams([...document.querySelectorAll('input')].map((it) => [it.name, it.value]))})
  .then(() => location.reload())">Astu sisään</button>"""
LINKS_TO_THE_FORM = {
    "on the start page": ODD_FORM,
    "with no form element": ODD_FIELDS + BY_SCRIPT,
    "behind a link, beside a sign-up": "<a href=/liity>Liity</a> <a href=/ovi>Jäsenille</a>",
    "behind a button": f"<button onclick=d.showModal()>Ovi</button><dialog id=d>{ODD_FORM}",
    "in a menu": "<button onclick='m.hidden = false'>Lisää</button>"
    "<button id=m hidden onclick=\"location = '/ovi'\">Jäsenille</button>",
}


@pytest.mark.parametrize(
    "way",
    [
        each if each == "behind a button" else pytest.param(each, marks=slow)
        for each in LINKS_TO_THE_FORM
    ],
)
async def test_a_form_in_any_wording_is_found(serve, way):
    app = behind_a_public_page(serve, CLUTTER + LINKS_TO_THE_FORM[way])
    del app.site.routes["GET /login"]
    app.site.routes["/ovi"] = page(CLUTTER + ODD_FORM)
    app.site.routes["/liity"] = page(CLUTTER + form(f"<input>{ODD_FIELDS}", "Liity", "/liity"))

    assert await gets_in(app.site.url)
    assert app.site.writes == ["POST /login"]


@slow
async def test_of_two_forms_that_look_alike_neither_is_guessed(serve):
    app = behind_a_public_page(serve, "<a href=/liity>Liity</a> <a href=/ovi>Jäsenille</a>")
    del app.site.routes["GET /login"]
    app.site.routes["/ovi"] = page(CLUTTER + ODD_FORM)
    app.site.routes["/liity"] = page(CLUTTER + form(ODD_FIELDS, "Liity", "/liity"))

    with pytest.raises(Blocked, match="both look like the sign-in"):
        await routes_of(app.site.url)
    assert not app.site.writes
    assert await gets_in(app.site.url, login_url=f"{app.site.url}/ovi")


@slow
async def test_a_form_in_any_wording_that_comes_back_is_an_expiry(serve, sweep):
    app = ServerApp(serve, UP_TO_CREWS)
    del app.site.routes["GET /login"]
    app.when_signed_out = lambda _: page(CLUTTER + ODD_FORM)

    await assert_outlasts(app.sessions.clear, app.site, sweep)
    assert app.passwords == [PASSWORD] * 2


@slow
async def test_fields_that_are_readonly_until_they_are_clicked_are_filled(serve):
    app = ServerApp(serve, FEW)
    fields = BOTH_FIELDS.replace("<input", "<input readonly onclick='this.readOnly = false'")
    app.site.routes["GET /login"] = page(form(fields))

    assert await gets_in(app.site.url)


@slow
async def test_a_popup_hands_the_sign_in_to_its_opener(serve):
    app = with_a_popup(ServerApp(serve, FEW))

    assert await gets_in(app.site.url)


async def test_further_fields_are_asked_for_filled_and_masked(serve):
    app = club(ServerApp(serve, FEW))

    with pytest.raises(Blocked) as refusal:
        await routes_of(app.site.url)
    assert str(refusal.value).splitlines()[-1] == (
        "sign_in: {fields: {\"Club\": '${AGENT_TEST_FIELD_CLUB}', "
        '"Port": \'${AGENT_TEST_FIELD_PORT}\', "I am on duty": true}}'
    )
    assert not app.passwords

    settings = Settings(app.site.url, Identity(CREDENTIALS, fields=CLUB_FIELDS), limits=PATIENT)
    async with open_engine(settings, lambda _: None) as engine:
        assert engine.masker.text("true in marker-club-7") == "true in ***"
    assert app.passwords == [PASSWORD]


@slow
@pytest.mark.parametrize(
    ("field", "complaint"),
    [
        (SignInField("Port", "Lima", "PORT"), "no such option. Check PORT"),
        (SignInField("Port", "", "PORT"), "needs PORT"),
        (SignInField("I am on duty", "maybe", "DUTY"), "DUTY must be true or false"),
    ],
)
async def test_a_value_that_does_not_fit_its_field_is_named(serve, field, complaint):
    app = club(ServerApp(serve, FEW))

    with pytest.raises(BadInput, match=complaint):
        await routes_of(app.site.url, fields=(*CLUB_FIELDS, field))
    assert not app.passwords


@slow
async def test_a_workspace_is_a_step_of_its_own_and_stays_in_the_routes(serve):
    app = ServerApp(serve, ("/blue-7/boats",))
    app.landing = "/blue-7/boats"
    asks = (
        "<button role=combobox aria-label=Työtila onclick='l.hidden = false' type=button>?</button>"
    )
    asks += "<input type=hidden name=w id=w><div role=listbox id=l hidden>"
    asks += (
        "<div role=option onclick='w.value = this.textContent; l.hidden = true'>blue-7</div></div>"
    )
    app.site.routes["POST /first"] = app.site.routes["GET /login"]
    app.site.routes["GET /login"] = page(form(asks, "Jatka", "/first"))
    fields = (SignInField("Työtila", "blue-7", "WORKSPACE"),)

    settings = Settings(app.site.url + app.landing, Identity(CREDENTIALS, fields=fields))
    async with open_engine(settings, lambda _: None) as engine:
        assert engine.masker.text(app.landing) == app.landing
    assert app.site.got("POST /first")[0].data == {"w": "blue-7"}
