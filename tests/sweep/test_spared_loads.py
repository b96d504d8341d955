"""A page that a sweep has seen is not loaded again, unless the way to it may matter."""

from collections import Counter

import pytest

from tests.site_kit import Reply, page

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
