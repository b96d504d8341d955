"""Filing addresses under routes, with pages built by hand."""

from dataclasses import replace

import pytest

from agent_test.config.settings import Limits
from agent_test.engine.base_path import base_path
from agent_test.engine.site import Site
from agent_test.model.page import Row
from agent_test.model.patterns import RoutePatterns
from agent_test.model.secrets.masking import Masker
from agent_test.routes.index import RouteIndex
from agent_test.sweep.links import FoundLink
from tests.pages import ORIGIN, control, link, row, snapshot

NAMES = ["mug", "cup", "jar", "pot", "pan", "tin"]


async def routes_from(links, build=lambda _: "Details", base="/"):
    async def load(url):
        return snapshot(url.removeprefix(ORIGIN), control(build(url)))

    route_index = RouteIndex(
        Site(
            ORIGIN, base, RoutePatterns(), Limits(), Masker(), print, check_session=None, reset=None
        )
    )
    await route_index.add_links(links, load)
    found = route_index.discovery()
    return {route.path: route for route in found.routes}, found.excluded


def listed(path, *traits):
    return FoundLink(ORIGIN + path, ORIGIN + "/", row(path, *traits))


async def test_many_records_give_a_few_examples_with_the_odd_one_among_the_first():
    links = [listed(f"/orders/{n}", "void" if n == 137 else "paid") for n in range(1, 201)]
    routes, _ = await routes_from([FoundLink(ORIGIN + "/orders"), *links])
    route = routes["/orders/:id"]
    assert route.examples[:3] == ["/orders/1", "/orders/137", "/orders/200"]
    assert (len(route.examples), route.category, route.parent) == (20, "Orders", "/orders")


@pytest.mark.parametrize(
    "lead", [listed, lambda path: FoundLink(ORIGIN + path)], ids=["list", "map"]
)
async def test_siblings_fold_only_if_they_are_built_alike(lead):
    links = [lead(f"/goods/{name}") for name in NAMES]
    assert list((await routes_from(links))[0]) == ["/goods/:id"]
    assert len((await routes_from(links, build=lambda url: url[-3:]))[0]) == len(NAMES)


async def test_a_sitemap_never_folds_the_sections_of_an_app():
    routes, _ = await routes_from(FoundLink(f"{ORIGIN}/{a}{b}") for a in NAMES for b in NAMES)
    assert len(routes) == len(NAMES) ** 2


async def test_queries_are_kept_as_examples_one_for_each_parameter():
    queries = ["", *(f"?page={n}" for n in range(50)), "?sort=name"]
    routes, _ = await routes_from(FoundLink(f"{ORIGIN}/shop{query}", ORIGIN) for query in queries)
    assert routes["/shop"].examples == ["/shop", "/shop?page=0", "/shop?sort=name"]


async def test_what_is_no_route_is_excluded_with_its_reason():
    paths = ["/admin/", "/admin/logout", "/admin/a.csv", "/admin/boats/7/delete", "/shop"]
    routes, excluded = await routes_from((FoundLink(ORIGIN + p) for p in paths), base="/admin/")
    assert list(routes) == ["/admin/"]
    assert {each.path: each.reason for each in excluded} == {
        "/admin/a.csv": "a file or data, not a page",
        "/admin/boats/:id/delete": "may change data when opened",
        "/admin/logout": "signs out",
    }


@pytest.mark.parametrize(
    ("start", "paths", "base"),
    [
        ("/admin/", ["/", "/admin/users/", "/admin/groups/"], "/admin/"),
        ("/app/home", ["/app/boats", "/app/crew"], "/app/"),
        ("/dashboard/", ["/orders/", "/users/"], "/"),
        ("/orders/7", ["/orders", "/users", "/help"], "/"),
    ],
)
def test_the_base_path(start, paths, base):
    assert base_path(ORIGIN + start, snapshot(start, *map(link, paths))) == base


SECTIONS = ["alpha", "billing", "calendar", "devices", "exports", "forms", "groups", "audit-log"]


@pytest.mark.parametrize(
    ("paths", "subheadings", "folded"),
    [
        ([f"/{name}" for name in SECTIONS], [], False),
        ([f"/admin/{name}" for name in SECTIONS], [], False),
        ([f"/{name}" for name in SECTIONS], ["Ingredients", "Method"], True),
        ([f"/news/all-about-{name}" for name in SECTIONS], [], True),
    ],
    ids=["sections", "deeper sections", "one template", "titles"],
)
async def test_pages_with_no_controls_are_not_alike_for_that(paths, subheadings, folded):
    async def load(url):
        return replace(snapshot(url.removeprefix(ORIGIN)), headings=[url, *subheadings])

    items = [Row("menu", n, len(paths), path, False, ()) for n, path in enumerate(paths)]
    route_index = RouteIndex(
        Site(
            ORIGIN, "/", RoutePatterns(), Limits(), Masker(), print, check_session=None, reset=None
        )
    )
    await route_index.add_links(
        (FoundLink(ORIGIN + each.label, ORIGIN + "/", each) for each in items), load
    )
    assert len(route_index.discovery().routes) == (1 if folded else len(paths))
