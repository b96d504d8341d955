"""What the links of a route cost when the routes that they lead to will not be tested."""

from types import SimpleNamespace

import pytest

from agent_test.config.settings import Limits
from agent_test.engine.site import Site
from agent_test.model.patterns import RoutePatterns
from agent_test.model.routes import Discovery, Route
from agent_test.model.secrets.masking import Masker
from agent_test.routes import search
from agent_test.sweep.links import FoundLink
from agent_test.sweep.route import Swept
from tests.fake_engine import a_result
from tests.pages import ORIGIN, control, row, snapshot


@pytest.mark.parametrize(
    ("scope", "met"),
    [(None, {"/about", "/goods/:id", "/orders/:id"}), ({"/shop"}, {"/about", "/orders/:id"})],
)
async def test_only_a_run_of_all_routes_loads_pages_to_compare_them(monkeypatch, scope, met):
    loaded, joined = [], []

    async def load_page(site, tab, url):
        loaded.append(url)
        return snapshot(url.removeprefix(ORIGIN), control("Details"))

    monkeypatch.setattr(search, "load_page", load_page)
    site = Site(ORIGIN, "/", RoutePatterns(), Limits(), Masker(), print, None, None)
    known = Discovery(routes=[Route(path="/shop")])
    store = SimpleNamespace(known=lambda: known, join=joined.append)
    paths = ["/orders/7", *(f"/goods/{each}" for each in ("mug", "cup", "jar", "pot", "pan"))]
    links = [FoundLink(ORIGIN + each, ORIGIN + "/shop", row(each)) for each in paths]
    links.append(FoundLink(ORIGIN + "/about", ORIGIN + "/shop"))

    collect = search.route_collector(site, store, (), scope=scope)
    await collect(Swept(a_result("/shop"), links), None)

    assert {route.path for route in joined[0].routes} == met
    assert bool(loaded) is (scope is None)
