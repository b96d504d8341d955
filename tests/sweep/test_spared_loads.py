"""A page that a sweep has seen is not loaded again, unless the way to it may matter."""

from collections import Counter

import pytest

from agent_test.model.observation import Exchange, Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path
from agent_test.model.results import walk_nodes
from agent_test.model.steps import Step, navigate
from agent_test.sweep.page_cache import PageCache, PendingLoad
from tests.site_kit import Reply, as_json, page

pytestmark = pytest.mark.usefixtures("without_axe", "without_minimizing")

BOATS = ("Avocet", "Bittern", "Curlew", "Dunlin")
TO_BOATS = "".join(f'<a href="/boats?name={name}">{name}</a> ' for name in BOATS)


def loads(site, path):
    return Counter(call.query.get("name") for call in site.got(path))


async def test_links_are_clicked_on_one_page_and_their_pages_loaded_once(serve, sweep):
    options = "".join(f"<option>{name}" for name in BOATS)
    choice = f"""<select aria-label=Boat onchange="location = '/boats?name=' + this.value">
        <option value="">Any{options}</select>"""
    site = serve({"/boats": lambda call: page(f"{choice}<p>{TO_BOATS}<p>Boat {call.query}")})
    run = await sweep(site, path="/boats", workers=1)
    nodes = run.nodes("/boats")
    for label in (*BOATS, *(f"Boat: {name}" for name in BOATS)):
        assert nodes[label].action_result == "page_navigated", label
        assert (run.out / "monkey-test-screenshots/boats" / nodes[label].screenshot).is_file()
    # The option leads there first. Only a page's own link to itself may need it again.
    assert loads(site, "/boats")["Dunlin"] <= 2
    first = next(call for call in site.got("/boats") if call.query.get("name") == "Dunlin")
    assert first.headers["referer"] == f"{site.url}/boats"
    assert run.findings == []


async def test_a_fault_is_found_where_the_way_to_a_known_page_matters(serve, sweep):
    def detail(call):
        if call.query.get("name") == "Sunk":
            return Reply("Traceback", 500)
        return page(
            "<p>A boat",
            """if (sessionStorage.picked) throw new Error('picked is not a boat');
            if (localStorage.visited) throw new Error('visited is not a list')""",
        )

    site = serve(
        {
            "/": page('<a href="/boat">Boat</a> <a href="/x">X</a> <a href="/y">Y</a>'),
            "/boat": detail,
            "/x": page(
                """<p><a href="/boat?name=Sunk">Sunk</a>
                <div><button onclick="sessionStorage.picked = 1; location = '/boat'">Pick</button>
                </div>
                <section><button onclick="location = '/boat'; throw new Error('no logger')">
                Log</button></section>"""
            ),
            "/y": page(
                "<button onclick=\"location = '/boat'\">Open</button>", "localStorage.visited = 1"
            ),
        }
    )
    run = await sweep(site, workers=1)
    titles = " ".join(each["title"] for each in run.findings)
    for said in ("returned 500", "picked is not a boat", "no logger", "visited is not a list"):
        assert said in titles
    assert run.findings_json["unconfirmed"] == []


async def test_a_page_that_differs_from_load_to_load_is_never_recalled(serve, sweep):
    def clock(_):
        return page(f"<p>Visit {len(site.got('/clock'))}<p><a href='/clock?zone=utc'>UTC</a>")

    again = "<button onclick=\"location = '/clock'\">Clock</button>"
    home = page("<a href=/clock>Clock</a> <a href=/later>Later</a>")
    site = serve({"/": home, "/clock": clock, "/later": page(again)})
    await sweep(site, workers=1)
    referrers = [call.headers.get("referer", "") for call in site.got("/clock")]
    assert f"{site.url}/later" in referrers


async def test_a_page_that_thinks_it_has_left_is_loaded_anew(serve, sweep):
    go = "if (!window.left) { window.left = true; location = '/boats?name=' + this.name }"
    buttons = "".join(f'<button name={name} onclick="{go}">{name}</button> ' for name in BOATS)
    site = serve({"/boats": lambda call: page(f"<p>Boat {call.query}" if call.query else buttons)})
    run = await sweep(site, path="/boats", workers=1)
    assert set(loads(site, "/boats")) == {None, *BOATS}
    assert (run.findings, run.findings_json["unconfirmed"]) == ([], [])


async def test_an_export_from_the_list_s_own_address_is_still_compared(serve, sweep):
    def boats(call):
        if call.query.get("format"):
            attachment = {"Content-Disposition": "attachment; filename=boats.csv"}
            return Reply("Name,Berth\nAvocet,A1\nBittern,A2\n", type="text/csv", headers=attachment)
        rows = "".join(f"<tr><td>{name}<td>A{n}" for n, name in enumerate(BOATS, 1))
        table = f"<table><thead><tr><th>Name<th>Berth<tbody>{rows}</table>"
        return page(f'<a href="/boats?format=csv">Export CSV</a>{table}')

    site = serve({"/boats": boats})
    run = await sweep(site, path="/boats", workers=1)
    assert run.found == [("wrong-behavior", "/boats")]


async def test_a_link_is_simply_followed_if_its_page_has_never_met_what_is_stored(serve, sweep):
    home = page('<a href="/boat">Boat</a> <a href="/list">List</a>')
    listed = page("<button onclick=\"location = '/boat'\">Open</button>", "localStorage.open = 1")
    site = serve({"/": home, "/boat": page("<p>A boat"), "/list": listed})
    run = await sweep(site, workers=1)
    referrers = [call.headers.get("referer") for call in site.got("/boat")]
    assert referrers.count(f"{site.url}/list") == 1
    assert run.nodes("/list")["Open"].action_result == "page_navigated"


def test_what_a_route_has_loaded_well_with_needs_no_second_proof():
    def load(url, stored):
        reply = Exchange("GET", url, "document", 0, status=200)
        after = Snapshot(url, document=url, stored=stored)
        return Observation(navigate(url), Snapshot(), after, exchanges=[reply])

    pages = PageCache(route_path)
    pages.remember(load("http://app/boats", "none"))
    pages.remember(load("http://app/boats?p=2", "its own"), brought="the list's")

    def stands_for(url, stored):
        return pages.stands_for(PendingLoad(url, Step(action="click"), Snapshot(stored=stored)))

    assert all(stands_for("http://app/boats?p=3", e) for e in ("none", "its own", "the list's"))
    assert not stands_for("http://app/boats", "another's")
    assert not stands_for("http://app/crew", "none")


async def test_a_button_that_waits_for_a_stopped_write_is_not_a_disabled_control(serve, sweep):
    form = """<form method=post action=/boats
        onsubmit="setTimeout(() => { send.disabled = true; send.value = 'Saving' })">
        <input type=submit id=send value=Save></form>
        <button onclick="more.hidden = false">More</button>
        <p id=more hidden><button disabled>Launch</button>"""
    run = await sweep(serve({"/": page(form)}), workers=1)
    outcomes = {label: node.outcome for label, node in run.nodes().items()}
    assert outcomes == {"Save": "stopped", "More": "exercised", "Launch": "disabled"}


async def test_controls_that_bring_each_other_back_are_tried_once(serve, sweep):
    swap = """let n = 0;
        const swap = (name) => {
          bar.innerHTML = `<div class=turn${'x'.repeat(++n)}
            ><button onclick="swap('${name == 'Undo' ? 'Redo' : 'Undo'}')">${name}</button></div>`;
        }"""
    site = serve(
        {"/": page("<button onclick=\"swap('Undo')\">Type</button><div id=bar></div>", swap)}
    )
    run = await sweep(site, workers=1)
    nodes = [(each.label, each.outcome) for each in walk_nodes(run.routes["/"].actions)]
    assert nodes == [("Type", "exercised"), ("Undo", "exercised"), ("Redo", "exercised")]


async def test_widgets_are_tried_on_the_example_that_has_rows(serve, sweep):
    def yard(call):
        names = BOATS * (call.path == "/yards/2")
        rows = "".join(f"<tr><td>{name}<td>Berth {n}" for n, name in enumerate(names))
        # The search matches only a whole name in lower case, so a shown one is never found.
        search = """for (const row of rows.rows) {
            row.hidden = this.value && row.cells[0].innerText.toLowerCase() != this.value }"""
        return page(
            f"""<input type=search aria-label=Search oninput="{search}">
            <table><thead><tr><th>Name<th>Berth<tbody id=rows>{rows}</table>"""
        )

    home = page("<ul><li><a href=/yards/1>North</a><li><a href=/yards/2>South</a></ul>")
    run = await sweep(serve({"/": home, "/yards/*": yard}), workers=1)
    assert run.routes["/yards/:id"].urls[0].endswith("/yards/1")
    assert run.found == [("wrong-behavior", "/yards/:id")]


async def test_a_form_is_filled_in_once_for_all_its_buttons(serve, sweep):
    form = """<form method=post action=/boats>
        <label>Name <input name=name required onfocus="fetch('/api/names')"></label>
        <label><input type=checkbox name=terms required> Agreed</label>
        <button>Save</button> <button>Save and go on</button> <button>Save as new</button></form>"""
    site = serve({"/": page(form), "/api/names": as_json([])})
    nodes = (await sweep(site, workers=1)).nodes()
    assert [nodes[e].outcome for e in nodes if e.startswith("Save")] == ["stopped"] * 3
    assert len(site.got("/api/names")) == 2  # for the buttons, and as the field's own try
