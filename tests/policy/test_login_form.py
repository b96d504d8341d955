"""Sign-in and consent pages, on snapshots built by hand."""

import pytest

from agent_test.model.page import FieldInfo
from agent_test.policy.login_form import (
    SignInLikelihood,
    consent_button,
    continue_button,
    is_sign_in_page,
    is_sign_in_path,
    sign_in_likelihood,
)
from tests.pages import ORIGIN, control, link, snapshot

SIGN_IN_PATHS = """/anmelden /konto/einloggen/ /connexion /se-connecter /iniciar-sesion /entrar.php
/iniciar-sessao /accedi /inloggen /logowanie /giris /#/anmelden /Anmelden?weiter=/"""
OTHER_PATHS = """/anmelden/kurs /connexions /kurs-anmelden /entrar/7 /settings/connexion
/suche?q=/anmelden"""


def field(name, role="textbox"):
    return control(name, role, gesture="fill", entry=FieldInfo(type="text"))


@pytest.mark.parametrize("path", (SIGN_IN_PATHS + " " + OTHER_PATHS).split())
def test_sign_in_paths_in_other_languages(path):
    assert is_sign_in_path(ORIGIN + path) == (path in SIGN_IN_PATHS.split())


@pytest.mark.parametrize(
    ("heading", "controls", "expected"),
    [
        ("Anmeldung", [field("E-Mail"), control("Weiter")], True),
        ("Inicio de sesión", [field("Usuario"), control("Siguiente")], True),
        ("Bibliothek", [field("Benutzername"), control("Weiter")], True),
        ("Newsletter", [field("E-Mail"), control("Weiter")], False),
        ("Anmeldung zum Kurs", [field("E-Mail"), control("Weiter")], False),
        ("Users", [field("User name", "searchbox"), control("Go")], False),
        ("Users", [field("User name"), control("Go"), link("/", shared=True)], False),
    ],
)
def test_a_page_that_asks_only_for_the_account_is_a_wall(heading, controls, expected):
    assert is_sign_in_page(snapshot("/start", *controls, headings=[heading])) == expected


@pytest.mark.parametrize(
    ("heading", "controls", "expected"),
    [
        ("Authorize", [link("/abort"), control("Continue")], "Continue"),
        ("Grant access to Harbour", [control("No"), control("Yes")], "Yes"),
        ("Harbour wants to access your account", [control("Deny"), control("Allow")], "Allow"),
        ("New terms of service", [control("Accept")], None),
        ("Authorize", [field("Phone"), control("Continue")], None),
        ("Authorize", [control("Accept", floating=True)], None),
    ],
)
def test_only_a_consent_page_has_a_way_to_consent(heading, controls, expected):
    button = consent_button(snapshot("/step", *controls, headings=[heading]))
    assert (button and button.name) == expected


def box(kind="text", **entry):
    return control(f"{kind} {entry}", "textbox", gesture="fill", entry=FieldInfo(kind, **entry))


@pytest.mark.parametrize(
    ("fields", "button", "expected"),
    [
        ([box(), box("password")], "Astu", SignInLikelihood.LIKELY),
        (
            [box(), box("password", autocomplete="current-password")],
            "Astu",
            SignInLikelihood.CERTAIN,
        ),
        ([box(key="org"), box(), box("password")], "Astu", SignInLikelihood.POSSIBLE),
        ([box(), box("password", min_length=8)], "Liity", SignInLikelihood.POSSIBLE),
        ([box(), box("password", autocomplete="new-password")], "Liity", SignInLikelihood.NONE),
        ([box(), box("password"), box("password", key="again")], "Liity", SignInLikelihood.NONE),
        ([box(value="smtp.example"), box("password")], "Tallenna", SignInLikelihood.NONE),
        ([box(), box("password")], "Create account", SignInLikelihood.NONE),
        ([box("password")], "Poista", SignInLikelihood.NONE),
    ],
)
def test_a_sign_in_is_told_from_other_forms_by_its_markup(fields, button, expected):
    assert sign_in_likelihood(snapshot("/x", *fields, control(button, submits=True))) == expected


@pytest.mark.parametrize(
    ("controls", "expected"),
    [
        ([control("Jatka"), control("Sign out")], "Jatka"),
        ([link("/boats")], "/boats"),
        ([control("Jatka"), control("Poista")], None),
        ([field("Haku"), control("Jatka")], None),
    ],
)
def test_only_a_bare_page_has_one_way_onward(controls, expected):
    button = continue_button(snapshot("/login", *controls))
    assert (button and button.name) == expected
