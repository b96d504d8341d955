"""Faults that only another language has, and the link that leads to a missing page."""

import pytest

from agent_test.config.config import Config
from agent_test.engine.site import Site
from agent_test.model.languages import language_after
from agent_test.model.page import Snapshot
from agent_test.model.scope import Scope
from agent_test.model.steps import Step
from tests.flows import replay_flow
from tests.site_kit import PATIENT, Reply, page

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures(
        "without_axe", "without_pictures", "without_widget_trials", "with_other_languages"
    ),
]

WORDS = {"en": ("Boats", "Tides"), "de": ("Boote", "Gezeiten"), "fr": ("Bateaux", "Marées")}


def language_of(call):
    """French is offered by a switch, and German only to a browser that asks for it."""
    asks = call.headers.get("accept-language", "").startswith("de")
    return call.cookies.get("lang") or ("de" if asks else "en")


def translated(**bodies):
    def answer(call):
        language = language_of(call)
        boats, tides = WORDS[language]
        nav = f"<nav><a href=/boats>{boats}</a> <a href=/tides>{tides}</a></nav>"
        html = page(nav + bodies.get(language, bodies["en"]))
        return Reply(html.replace("lang=en", f"lang={language}"))

    return answer


async def test_a_fault_of_one_language_is_found_with_the_way_into_it(serve, sweep):
    always = "<script>console.error('No weather')</script><p>Calm."
    site = serve(
        {
            "/": translated(
                en="<button onclick=\"document.cookie='lang=fr';location.reload()\">"
                "Français</button>"
            ),
            "/boats": translated(en="<p>Four boats.", de="<script>plural(4)</script><p>Vier."),
            "/tides": translated(en=always, fr=f"{always}<h2>tides.table.title</h2>"),
        }
    )
    run = await sweep(site)

    by_kind = {each["kind"]: each for each in run.findings}
    assert run.found == [
        ("bad-text", "/tides"),
        ("console-error", "/tides"),
        ("js-error", "/boats"),
    ]
    assert by_kind["console-error"]["title"] == "Console error: No weather"
    german, french = by_kind["js-error"], by_kind["bad-text"]
    assert german["title"].endswith("plural is not defined (in de)")
    assert [(each["action"], each["language"]) for each in german["steps"]] == [("navigate", "de")]
    assert french["title"].endswith("(in fr)")
    assert [each["target"] for each in french["steps"]][1:] == [
        'button "Français"',
        f"{site.url}/tides",
    ]
    assert (await replay_flow(german["id"], run.out, Config(limits=PATIENT))).state == "present"


async def test_a_resumed_run_loads_the_languages_that_a_capped_one_did_not(
    serve, sweep, monkeypatch
):
    switch = "<button onclick=\"document.cookie='lang=fr';location.reload()\">Français</button>"
    more = "<details><summary>Fleet</summary>Four</details>"
    site = serve({"/": translated(en="Welcome"), "/boats": translated(en=switch + more)})
    with monkeypatch.context() as patch:

        async def run_out_of_time(*_, **__):
            patch.setattr(Site, "is_out_of_time", True)

        patch.setattr("agent_test.sweep.all_routes.close_sweep", run_out_of_time)
        cut = await sweep(site, route=["/boats"], workers=1)
    assert cut.summary.ending == "capped"
    assert [each.name for each in cut.routes["/boats"].closing.languages] == ["fr"]

    whole = await sweep(site, route=["/boats"], workers=1)
    assert (whole.summary.ending, whole.routes["/boats"].closing) == ("done", None)
    assert "Loading 1 pages in fr, de." in whole.notices


async def test_a_missing_page_names_the_link_that_no_walk_clicked(serve, sweep):
    home = page("<a href=/fleet/old>Old fleet</a> <a href=/fleet/new>New fleet</a>")
    site = serve({"/": home, "/fleet/new": page("<a href=/>Home</a>")})
    run = await sweep(site, scope=Scope(categories=("fleet",)))

    [finding] = run.findings
    assert [each["target"] for each in finding["steps"]] == [f"{site.url}/", 'link "Old fleet"']
    assert 'The link "Old fleet" on / leads there.' in finding["detail"]


async def test_a_language_that_the_server_keeps_is_set_back(serve, sweep):
    chosen = ["en"]

    def home(call):
        chosen.extend(filter(None, [call.query.get("lang")]))
        options = "".join(
            f"<option {'selected' * (each == chosen[-1])}>{each}" for each in ("en", "fr")
        )
        html = page(
            f"""<select id=choice aria-label=Language
            onchange="location.search = 'lang=' + value">{options}</select>""",
            title=WORDS[chosen[-1]][0],
        )
        return Reply(html.replace("lang=en", f"lang={chosen[-1]}"))

    await sweep(serve({"/": home}), workers=1)

    assert chosen.count("fr") > 1
    assert chosen[-1] == "en"


def test_a_token_beside_the_language_is_neither_stored_nor_added_to_other_addresses():
    before = Snapshot("http://localhost/", language="en", digest="a")
    after = Snapshot("http://localhost/?lang=de&token=abc&_n=f3a9c2d1", language="de", digest="b")

    language = language_after((Step(action="click"),), before, after)

    assert language.query == (("lang", "de"),)
