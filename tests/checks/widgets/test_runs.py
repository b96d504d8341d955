"""Whole runs: the trials' steps are replayed, live data is excused, and libraries are read."""

import itertools
import mimetypes
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.checks.widgets.look_alikes import NAMES, table
from tests.checks.widgets.second_reasons import boats, branches
from tests.planted import links
from tests.site_kit import PATIENT, Reply, Run, as_json, page
from tests.stacks.kit import APPS, npm_app

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")


def broken(run: Run, route: str) -> list[str]:
    found = run.routes[route].findings
    return sorted(each.title for each in found if each.kind == "wrong-behavior")


@pytest.mark.slow
async def test_a_contract_is_proved_across_page_loads_unless_the_data_is_live(serve, sweep):
    def fleet(call):
        start = int(call.query.get("page", 0)) * 3
        rows = [(name, f"Pier {name[0]}") for name in NAMES][start : start + 3]
        onward = "" if start else "<a href='?page=1'>Next</a>"
        plain = re.sub(r"</?a[^>]*>", "", table("Boat Berth", rows))
        return page(f"{plain}<p>Page {start // 3 + 1} of 2</p><p>7 boats</p>{onward}")

    loads = itertools.count()

    def radar(_):
        rows = [(name, f"{next(loads)} miles") for name in NAMES]
        return page("<p>4 results</p>" + re.sub(r"</?a[^>]*>", "", table("Boat Range", rows)))

    home = page("<a href=/fleet>Fleet</a> <a href=/radar>Radar</a>")
    run = await sweep(serve({"/": home, "/fleet": fleet, "/radar": radar}))
    assert broken(run, "/fleet") == ["Turning the pages does not reach every row"]
    assert broken(run, "/radar") == broken(run, "/") == []
    assert '"4 results" stands by a list of 7 rows' in [e.title for e in run.routes["/radar"].leads]


@pytest.mark.slow
@pytest.mark.usefixtures("without_minimizing")
async def test_a_box_a_sort_by_no_column_and_an_export_of_a_filtered_list(serve, sweep):
    bar = """<label><input type=checkbox id=few> Few berths only</label>
    <label>Sort by <select id=by><option>Featured<option>Draught</select></label>
    <select id=pier aria-label=Pier><option value="">All piers<option>North<option>South</select>
    <button id=save>Export this list</button><div id=list class=cards></div>"""
    script = (
        f"const names = {NAMES!r};"
        + """
    const all = names.map((name, i) => [name, i % 2 ? 'North' : 'South', `${i} berths`]);
    let kept = all;
    const rows = () => kept.filter((row) => row[1].includes(pier.value))
      .filter((row) => by.value == 'Featured' || !FAULTY || row != all[0]);
    const draw = () => { list.innerHTML = rows().map(([name, ...rest]) =>
      `<article><h3>${name}</h3><p>${rest.join('<p>')}</article>`).join('') };
    few.onchange = () => { kept = (FAULTY ? kept : all).slice(0, few.checked ? 3 : 99); draw() };
    by.onchange = pier.onchange = draw;
    save.onclick = () => Object.assign(document.createElement('a'), {download: 'boats.csv',
      href: URL.createObjectURL(
        new Blob([['Boat,Pier,Size', ...FAULTY ? all : rows()].join('\\n')]))
    }).click();
    draw()"""
    )
    routes = {
        f"/{faulty}": page(bar, f"const FAULTY = {faulty};{script}") for faulty in ("true", "false")
    }
    run = await sweep(serve(routes | {"/": page(links(routes))}))
    assert broken(run, "/false") == []
    assert [title.split()[0] for title in broken(run, "/true")] == [
        '"Export',
        "Clearing",
        "Sorting",
    ]


@pytest.mark.slow
@pytest.mark.usefixtures("without_minimizing")
async def test_the_trials_reach_sorts_and_boxes_and_a_wrong_count_is_one_finding(serve, sweep):
    bar = """<p>Sort by <button onclick="draw(fleet.toSorted(byText(0)))">Name</button>
    <button onclick="draw(fleet.toSorted(byText(2)))">Fee</button></p>
    <label><input type=checkbox> Only open boats</label>"""
    link, target, _ = branches(["vat", "rounding"])
    routes = {"/": page(f"{link} <a href=/boats>Boats</a>"), "/to": page(target)}
    site = serve(routes | {"/boats": boats(bar) + link})
    run = await sweep(site, limits=PATIENT.model_copy(update={"actions_per_route": 1}))
    assert sorted(each["title"] for each in run.findings) == [
        '"3 Branches" leads to a list of 2 rows',
        'Sorting by "Fee" orders its numbers as text',
        'The filter "Only open boats" shows rows that do not match it',
    ]


@pytest.mark.slow
@pytest.mark.usefixtures("without_minimizing")
async def test_pairs_of_filters_go_on_to_further_values(serve, sweep):
    def rooms(call):
        if call.query == {"status": "late", "room": "B"}:
            return Reply("It broke", 500)
        choices = [("status", s) for s in ("due", "paid", "late")] + [("room", r) for r in "AB"]
        queries = [({**call.query, name: value}, value) for name, value in choices]
        links = (("&".join(map("=".join, query.items())), value) for query, value in queries)
        return page(" ".join(f"<a href='?{query}'>{value}</a>" for query, value in links))

    run = await sweep(serve({"/": rooms}), workers=1)
    (failure,) = [each for each in run.findings if each["kind"] == "http-5xx"]
    assert "status=late" in failure["url"] and "room=B" in failure["url"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("app", "source"), [("vite-react", "planted-mui.jsx"), ("vite-vue", "planted-element.js")]
)
@pytest.mark.usefixtures("without_minimizing")
async def test_contracts_planted_in_a_component_library_are_found(serve, sweep, app, source):
    with npm_app(APPS / app) as folder:
        shutil.copy(Path(__file__).parent / source, folder)
        html = (
            page("").partition("<main>")[0]
            + f"<div id=app></div><script type=module src=/{source}></script>"
        )
        (folder / "index.html").write_text(html)
        vite = folder.parent / "node_modules/vite/bin/vite.js"
        subprocess.run(["node", vite, "build", "--logLevel", "error"], cwd=folder, check=True)
        built = (folder / "dist/index.html").read_text()
        assets = {
            f"/assets/{each.name}": Reply(
                each.read_text("utf-8"), type=mimetypes.types_map[each.suffix]
            )
            for each in (folder / "dist/assets").iterdir()
        }
    boats = [
        {"name": f"{kind} {name}", "status": "Active" if i % 3 else "Inactive", "fee": 7 + i**3}
        for i, (name, kind) in enumerate(itertools.product(NAMES, ("Red", "Grey", "Little")))
    ]
    home = page("<a href=/faulty>Faulty</a> <a href=/correct>Correct</a>")
    routes = {"/": home, "/faulty": built, "/correct": built, "/api/boats": as_json(boats[:20])}
    # The trials use every widget. tests/stacks/ has the walk through these libraries' controls.
    limits = PATIENT.model_copy(update={"actions_per_route": 1})
    run = await sweep(serve({**routes, **assets}), limits=limits)
    found = "\n".join(broken(run, "/faulty"))
    planted = (
        "as text",
        "do not match",
        "does not find",
        "rows again",
        "another row",
        "same panel",
    )
    assert [each for each in planted if each not in found] == [], found
    assert len(found.splitlines()) == len(planted), found
    assert broken(run, "/correct") == []
