"""Finding routes, in a real browser."""

import pytest

from agent_test.command.base import Context
from agent_test.config.config import Config
from agent_test.model.scope import Scope
from agent_test.routes import crawl
from agent_test.run.list_routes import list_routes
from agent_test.run.options import RoutesOptions
from tests.planted import bare, last_steps, links
from tests.site_kit import PATIENT, Reply, page

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")

SLUGS = [f"{a}-{b}" for a in ("blue", "red", "tall", "old") for b in ("mug", "cup", "jar")]


@pytest.fixture
def routes_of(tmp_path):
    async def routes_of(url, routes_file=None):
        options = RoutesOptions(url, tmp_path / "out", routes_file, workers=2)
        found = await list_routes(options, Context(Config(limits=PATIENT), print))
        return {route.path: route for route in found.routes}, found.excluded

    return routes_of


def record(call):
    return page(
        "<button onclick=this.dataset.used=1>Details</button>", title=call.path.rpartition("/")[2]
    )


def sitemap(paths):
    entries = "".join(f"<url><loc>https://shop.example{path}</loc></url>" for path in paths)
    return Reply(f"<urlset>{entries}</urlset>", type="text/xml")


@pytest.mark.slow
async def test_script_navigation_menus_and_the_sitemap(serve, routes_of):
    rows = "".join(f"<tr onclick=\"location = '/goods/{slug}'\"><td>{slug}<td>4" for slug in SLUGS)
    home = bare(
        f"""<button onclick="location = '/by-button'">Fleet</button>
        <span class=hand onclick="history.pushState(null, '', '/pushed')">Crew</span>
        <button onclick="$('m').innerHTML = MENU">More</button><div id=m></div>
        {links(["/goods", "/logout", "/prices.csv"])}""",
        """const MENU = `<div class=pop><a href=/in-menu>Fuel</a>
          <div class=hand onclick="window.open('/in-popup')">Tides</div></div>`""",
    )
    own = ["/by-button", "/pushed", "/in-menu", "/in-popup", "/unlinked"]
    sections = [f"/tools/{name}" for name in ("ruler", "clock", "scales", "compass", "lamp")]
    site = serve(
        {
            "/": home,
            **{path: page("<p>Here") for path in own},
            **{path: page(f"<button>Use {path}</button>") for path in sections},
            "/goods": bare(f"<table><tbody>{rows}</table>"),
            "/goods/*": record,
            "/blog/*": record,
            "/sitemap.xml": sitemap(["/unlinked", *sections, *(f"/blog/{s}" for s in SLUGS)]),
        }
    )
    routes, excluded = await routes_of(site.url)
    assert set(routes) == {"/", *own, *sections, "/goods", "/goods/:id", "/blog/:id"}
    assert len(routes["/goods/:id"].examples) >= 3
    assert len(routes["/blog/:id"].examples) == len(SLUGS)
    assert {each.path for each in excluded} == {"/logout", "/prices.csv"}
    assert site.got("/logout") == []


@pytest.mark.slow
async def test_hash_routes_under_a_base_path(serve, sweep):
    app = bare(
        f"""<nav>{links(["#/", "#/boats", "#/reports"])} <a href=/>Public site</a></nav>
        <a href=#top>Top</a><div id=view></div>""",
        """(onhashchange = () => {
          const [, section, id] = location.hash.split('/');
          $('view').innerHTML = id ? `<p>Boat ${id}` : section == 'boats'
            ? [1, 2, 3].map((n) => `<p><a href="#/boats/${n}">Boat ${n}</a>`).join('')
            : section == 'reports' ? `<button onclick="boom('report')">Draw</button>` : 'Welcome';
          if (id == 2) boom('one boat');
        })()""",
    )
    site = serve({"/office/": app, "/": page("<p>Public")})
    run = await sweep(site, "/office/")
    assert set(run.routes) == {"/office/"} | {
        f"/office/#/{each}" for each in ("boats", "boats/:id", "reports")
    }
    assert run.found == [("js-error", "/office/#/boats/:id"), ("js-error", "/office/#/reports")]
    assert site.got("/") == []


def calendar(call):
    year, month = map(int, call.path.split("/")[2:])
    after, before = (divmod(year * 12 + month - 1 + by, 12) for by in (1, -1))
    return page(
        f"<a href=/calendar/{before[0]}/{before[1] + 1}>Earlier</a> "
        f"<a href=/calendar/{after[0]}/{after[1] + 1}>Later</a>"
    )


def shop(call):
    query = call.query
    if query.get("sort") == "price" and query.get("view") == "grid":
        return Reply(page("<p>Sorry", title="Server error"), 500)

    def link(name, value):
        address = "&".join(f"{k}={v}" for k, v in {**query, name: value}.items())
        return f"<a href='?{address}'>{name} {value}</a> "

    facets = "".join(link("tag", query.get("tag", "") + letter) for letter in "abc")
    more = link("page", int(query.get("page", 1)) + 1)
    return page(f"<p>{facets}<p>{link('sort', 'price')}<p>{link('view', 'grid')}<p>{more}")


@pytest.mark.slow
async def test_endless_spaces_end_and_a_pair_of_parameters_is_tried(serve, sweep):
    site = serve(
        {"/": page(links(["/calendar/2024/5", "/shop"])), "/calendar/*": calendar, "/shop": shop}
    )
    run = await sweep(site)
    assert set(run.routes) == {"/", "/calendar/:id/:id", "/shop"}
    assert list(last_steps(run)) == ["/shop with sort,view returned 500"]
    assert all(result.limits == [] for result in run.routes.values())
    assert {name for call in site.got("/shop") for name in call.query} == {
        "tag",
        "sort",
        "view",
        "page",
    }
    assert len(site.got("/calendar/*")) < 30 and len(site.got("/shop")) < 120


def goods():
    items = "".join(f"<li><a href=/goods/{slug}>{slug}</a>" for slug in SLUGS[:4])
    return {
        "/": page(links(["/goods", "/about"])),
        "/about": page("<p>Us"),
        "/goods": page(f"<ul>{items}</ul>"),
        "/goods/*": record,
        f"/goods/{SLUGS[2]}": Reply("Internal Server Error", 500),
    }


async def test_a_route_list_with_patterns(serve, routes_of, tmp_path):
    listed = tmp_path / "routes.txt"
    listed.write_text("/about\n/goods/:slug\n/nowhere/[id]\n")
    routes, _ = await routes_of(serve(goods()).url, listed)
    assert {path: len(route.examples) for path, route in routes.items()} == {
        "/about": 1,
        "/goods/:slug": 4,
        "/nowhere/:id": 0,
    }


@pytest.mark.slow
async def test_one_pattern_as_the_scope_loads_several_records(serve, sweep):
    run = await sweep(serve(goods()), scope=Scope(routes=("/goods/:id",)))
    assert list(run.routes) == ["/goods/:id"]
    assert run.found == [("http-5xx", "/goods/:id")]


async def test_pages_are_not_loaded_for_comparing_long_after_max_minutes(serve, sweep, monkeypatch):
    monkeypatch.setattr(crawl, "OVERTIME_SECONDS", 0)
    paths = [f"/goods/{slug}" for slug in SLUGS]
    rows = "".join(f"<li>{links([path])}" for path in paths)
    site = serve({"/": page(f"<ul>{rows}</ul>"), "/goods/*": record})

    cut = await sweep(site, max_minutes=0.0001)

    assert (cut.exit_code, [path for path in paths if site.got(path)]) == (3, [])
    route_map = (cut.out / "ROUTE_MAP.md").read_text()
    assert [path for path in paths if path not in route_map] == []
