"""Plain fields and an app's frame are tried and counted once, but not what only looks like them."""

import pytest

from agent_test.engine.site import Site
from agent_test.model.events import RoutePaused
from agent_test.model.results import walk_nodes
from agent_test.run.status import read_status
from tests.planted import bare, last_steps, links

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures(
        "without_axe", "without_pictures", "without_minimizing", "without_widget_trials"
    ),
]

WORDS = ("Anchor", "Bilge", "Cleat", "Davit", "Ensign")
OPTIONS = "".join(f"<option>{each}" for each in WORDS)
FIELDS = "".join(
    f"""<label><input type=checkbox name=has{each}>Has {each}</label>
    <label>{each} name <input name=name{each}></label>
    <select name=kind{each} aria-label="{each} kind">{OPTIONS}</select><br>"""
    for each in WORDS
)
SETTINGS = bare(
    f"""<main><form method=post action=/settings>{FIELDS}
    <label><input type=checkbox id=own>Own</label>
    <label><input type=checkbox name=named>Named</label>
    <p><label><input type=checkbox name=marked data-remote>Marked</label></p>
    <select id=rig aria-label=Rig onchange="value == 'Bilge' && boom('option')">{OPTIONS}</select>
    <span id=part><label><input type=checkbox name=inner>Inner</label></span>
    <button>Save</button></form></main>""",
    """$('own').addEventListener('change', () => boom('own handler'));
    $('part').addEventListener('change', () => boom('handler around it'));
    document.addEventListener('change', ({ target }) => {
      if (target.name == 'named') boom('by its name');
      if ('remote' in target.dataset) boom('by its markup');
    })""",
)


async def test_one_plain_field_stands_for_its_like_and_none_for_one_with_a_handler(serve, sweep):
    run = await sweep(serve({"/": SETTINGS}), workers=1)

    planted = {"own handler", "handler around it", "by its name", "by its markup", "option"}
    assert last_steps(run).keys() == planted
    nodes = list(walk_nodes(run.routes["/"].actions))
    plain = [each for each in nodes if "Has " in each.label or " kind: " in each.label]
    assert 2 <= sum(each.outcome == "exercised" for each in plain) <= 4
    assert {each.outcome for each in plain} == {"exercised", "same"}
    assert {each.outcome for each in nodes if each.label.endswith(" name")} == {"stopped"}
    assert run.summary.coverage.left == 0


def framed(word: str) -> str:
    """Its search of the whole site is in no landmark. Its own search is built just like that."""
    return bare(
        f"""<div><form action=/search><input name=q aria-label=Everywhere></form>
        <button onclick="this.after('Ahoy')">Hail</button></div>
        <main><h1>{word}</h1><form><input name=q aria-label=Here></form></main>""",
        "if (location.search && location.pathname == '/ensign') boom('own search')",
    )


PAGES = {f"/{each.lower()}": framed(each) for each in WORDS}


async def test_a_search_of_the_whole_site_is_not_tried_from_every_page(serve, sweep):
    site = serve({"/": bare(links(PAGES)), "/search": bare("<main>Nothing found</main>"), **PAGES})
    run = await sweep(site, workers=1)

    outcomes = [run.nodes(path)["Everywhere"].outcome for path in PAGES]
    assert sorted(outcomes) == ["exercised"] * 3 + ["same"] * 2
    assert "own search" in last_steps(run)


async def test_a_capped_run_counts_what_waits_on_many_routes_once(serve, sweep, monkeypatch):
    monkeypatch.setattr("agent_test.sweep.all_routes._FEW_ROUTES", 0)
    monkeypatch.setattr("agent_test.sweep.route._FEW_MOVES", 0)
    site = serve({"/": bare(links(PAGES)), **PAGES})
    paused = []
    monkeypatch.setattr(
        "agent_test.sweep.all_routes.RoutePaused",
        lambda path: paused.append(path) or RoutePaused(path),
    )
    monkeypatch.setattr(Site, "is_out_of_time", property(lambda _: len(paused) >= 4))
    run = await sweep(site, workers=1)

    begun = [each for each in run.routes.values() if each.bookmark]
    hails = [n for each in begun for n in each.actions if n.label == "Hail"]
    assert len(hails) >= 3 and {each.outcome for each in hails} == {"unreachable"}
    assert run.summary.coverage.left == 3
    assert {each.status for each in begun} == {"incomplete"}
    assert read_status(run.out)["coverage"] == run.summary.coverage.figures()
    assert run.summary.routes_sentence().startswith(
        f"Finished {len(run.routes) - len(begun)} of 6 routes ({len(begun)} only begun"
    )


async def test_a_tree_is_tried_until_its_nodes_run_dry(serve, sweep):
    source = """
    function grow(parent, path) {
      for (const word of WORDS) {
        const node = parent.appendChild(document.createElement('div'));
        const text = node.appendChild(document.createElement('span'));
        Object.assign(text, {textContent: path + word, style: 'cursor: pointer'});
        text.onclick = () => node.children[1] || path.length > 11 || grow(node, path + word);
      }
    }
    grow($('tree'), '')"""
    body = "<main><div id=tree></div><button onclick=\"boom('beside it')\">Count</button></main>"
    run = await sweep(serve({"/": bare(body, f"const WORDS = {list(WORDS)};{source}")}), workers=1)

    coverage = run.summary.coverage
    assert (list(last_steps(run)), coverage.left) == (["beside it"], 0)
    assert 16 < coverage.exercised < 40


@pytest.mark.parametrize("sign", ["localStorage.tongue", "document.querySelector('nav a').text"])
async def test_controls_that_a_language_renames_are_no_new_ones(serve, sweep, sign):
    source = f"""
    const say = (tongue) => {{
      {sign} = tongue;
      document.querySelectorAll('button').forEach((each) => each.textContent = each.id + tongue);
    }}"""
    body = "".join(f"<button id={e} onclick=\"say('{e[:3]}')\">{e}</button>" for e in WORDS)
    body = f"<nav><a href=/>Home</a></nav><main><div role=toolbar>{body}</div></main>"
    run = await sweep(serve({"/": bare(body, source)}), workers=1)

    assert set(run.nodes()) == {*WORDS, "Home"}
    assert run.summary.coverage.left == 0


async def test_a_page_for_a_popup_is_not_tested_without_its_opener(serve, sweep):
    opens = "window.open(href + '?popup=1'); return false"
    picks = "if (location.search) pick.onclick = () => opener.focus()"
    site = serve(
        {
            "/": bare(f'<main><a href=/boats onclick="{opens}">Boats</a> Harbour</main>'),
            "/boats": bare(
                "<main><button id=pick onclick=\"this.after('.')\">Marlin</button>", picks
            ),
        }
    )
    run = await sweep(site, workers=1)

    assert any(each.query for each in site.got("/boats"))
    assert (run.routes["/boats"].urls, run.findings) == ([f"{site.url}/boats"], [])
