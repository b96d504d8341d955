"""A limit that is hit is named in the terminal and in every report."""

import html

import pytest

from agent_test.config.settings import Limits, Settings
from agent_test.engine.engine import open_engine
from agent_test.model.scope import Scope
from agent_test.model.steps import navigate
from agent_test.model.text import markdown
from agent_test.routes.source.reading import read_source
from agent_test.routes.source.tree import SourceTree
from agent_test.run.command import print_summary
from agent_test.sweep.navigator import Navigator
from tests.site_kit import PATIENT, Reply, Run, as_json, page

pytestmark = pytest.mark.slow

PATIENCE = {"hang_seconds": 30, "slow_seconds": 60, "route_seconds": 240}
WORDS = ("alder", "birch", "cedar", "elm", "fir")


def hits(run: Run, capsys: pytest.CaptureFixture[str]) -> str:
    """Those of findings.json, after a check that the other three say the same."""
    print_summary(run.summary, again=None)
    terminal = capsys.readouterr().out
    web = html.unescape(run.summary.report.with_name("report.html").read_text(encoding="utf-8"))
    limits = run.findings_json["limits"]
    for limit in (each["limit"] for each in limits):
        assert markdown(limit) in run.report
        assert limit in web
        assert limit in terminal
    return "\n".join(f"{' '.join(each['routes'])}: {each['limit']}" for each in limits)


def assert_named(said: str, *starts: str) -> None:
    missing = [s for s in starts if not any(line.startswith(s) for line in said.splitlines())]
    assert not missing, said


async def test_the_limits_of_the_config(serve, sweep, capsys):
    def links(*paths: str) -> str:
        return " or ".join(f"<a href={each}>Go to {each}</a>" for each in paths)

    query = "fetch('/graphql', {method: 'POST', body: JSON.stringify({query: '{ trees }'})})"
    site = serve(
        {
            "/": page(
                f"<p>{links('/lots/1', '/lots/2', '/lots/3')}"
                "<details><summary>More</summary><button>Inner</button></details>"
                f"<p>{links(*(f'/trees/{each}' for each in WORDS[:3]), '/zoo')}"
                "<div><a href=?sort=name>By name</a> <b><a href=?view=map>As a map</a></b></div>"
                "<a href=/trees.csv download>Export</a>",
                query,
            ),
            "/lots/*": page("A lot"),
            "/trees/*": page("A tree"),
            "/zoo": page("Animals"),
            "/graphql": as_json({"data": {"trees": WORDS * 50}}),
            "/trees.csv": Reply("name\n" + "alder\n" * 400, type="text/csv"),
        }
    )
    limits = Limits(
        routes=4,
        sibling_routes=1,
        depth=1,
        examples_per_route=2,
        query_pairs_per_route=0,
        response_megabytes=0.001,
        download_megabytes=0.001,
        **PATIENCE,
    )
    site.routes["/zoo"] = page(links("/beyond"))
    assert_named(
        hits(await sweep(site, limits=limits), capsys),
        ": the limit of 4 routes was reached",
        ": over 1 pages below /trees were taken for records",
        "/: controls over 1 deep",
        "/lots/:id: at most 2 of its addresses",
        "/: some pairs of parameters",
        "/: a reply of over 0.001 MB",
        "/: a file of over 0.001 MB",
    )


async def test_the_limits_of_time_of_sitemaps_and_of_errors(serve, sweep, capsys, monkeypatch):
    monkeypatch.setattr("agent_test.routes.sitemap._MAX_FILES", 1)
    monkeypatch.setattr("agent_test.routes.sitemap._MAX_ADDRESSES", 1)
    site = serve(
        {
            "/": page("<button>Tides</button><a href=/berths>Berths</a>"),
            "/berths": page("Hi", "for (let i = 0; i < 60; i++) console.error('The tide is late')"),
            "/robots.txt": "Sitemap: /first.xml",
            "/first.xml": "<urlset><loc>/</loc><loc>/berths</loc></urlset>",
        }
    )
    limits = Limits(**PATIENCE | {"route_seconds": 0.001, "crawl_seconds": 0.000001})
    run = await sweep(site, limits=limits, scope=Scope(categories=("General",)))
    assert_named(
        hits(run, capsys),
        ": the crawl stopped after",
        ": only 1 sitemap files",
        ": only 1 addresses",
        "/berths: only 50 errors",
        "/: the route's time ran out, with 2 controls left",
    )


async def test_a_giant_page_says_what_was_left_out_and_its_last_rows_are_read(serve, sweep, capsys):
    rows = [f"<tr><td>Berth {n}<td>{n} m<td>Free<td><button>Look</button>" for n in range(1700)]
    rows[-5] = rows[-5].replace("Free", "NaN")
    head = "<thead><tr><th>Berth<th>Length<th>State<th>Action</thead>"
    options = "".join(f"<option>{n} knots" for n in range(15))
    body = f"<select aria-label=Wind>{options}</select>{'<iframe srcdoc=Hi></iframe>' * 7}"
    site = serve({"/": page(f"{body}<table>{head}{''.join(rows)}</table>")})
    run = await sweep(site, limits=Limits(actions_per_route=1, **PATIENCE), workers=1)
    assert run.found == [("bad-text", "/")]
    assert_named(
        hits(run, capsys),
        "/: the limit of 1 actions",
        "/: past a list's first 60 rows",
        "/: sorts and filters were judged on a list's first 150 rows",
        "/: layout was checked on its first",
        "/: accessibility was checked only",
        "/: it is over 10 windows tall",
        "/: only its first 6 frames",
        "/: only 10 options",
    )


async def test_a_context_is_replaced_after_many_loads_or_a_huge_page(serve, monkeypatch):
    monkeypatch.setattr("agent_test.browser.events.page_history._MAX_LOADS", 3)
    site = serve({"/": page("<button>Tides</button>"), "/huge": page("<p>High water</p>" * 10_000)})
    contexts = []
    settings = Settings(site.url, limits=PATIENT)
    async with open_engine(settings, lambda _: None) as engine, engine.tab() as tab:
        navigator = Navigator(tab, engine.site, judges=False)
        for path in ("/", "/", "/", "/huge", "/", "/"):
            assert (await navigator.perform(navigate(site.url + path))).after.headings == [
                "Harbour"
            ]
            contexts.append(tab.elements.window.context)
    assert [contexts.index(each) for each in contexts] == [0, 0, 0, 3, 4, 4]


def test_a_huge_source_file_is_named(tmp_path):
    (tmp_path / "requirements.txt").write_text("flask")
    (tmp_path / "app.py").write_text("import flask\n" + "# generated\n" * 200_000)
    assert "app.py: it has over 2,000,000 bytes" in str(read_source(SourceTree(tmp_path)).gaps)
