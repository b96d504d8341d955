"""An app that names its pages in the query, in a real browser."""

from unittest.mock import AsyncMock, MagicMock

import pytest

from agent_test.model.patterns import RoutePatterns
from agent_test.model.scope import Scope
from agent_test.routes.keys import Keys
from agent_test.routes.query_pages import QueryPages
from agent_test.sweep.links import FoundLink
from tests.site_kit import page

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")

MENU = {"/table/list": "Tables", "/table/sql": "SQL", "/about": "About"}
FRAME = "<nav>{}</nav><main>".format(
    " ".join(f"<a href='/index.php?route={to}&db=shop'>{name}</a>" for to, name in MENU.items())
)


def script(call):
    route = call.query.get("route", "/")
    names = sorted(["boats", "crew", "yards"], reverse=call.query.get("order") == "desc")
    rows = "".join(
        f"<tr><td><a href='/index.php?route=/table/show&db=shop&table={name}'>{name}</a><td>4"
        for name in names
    )
    body = {
        "/": "<p>Welcome",
        "/about": "<p>Made in a harbour",
        "/table/list": "<p><a href='?route=/table/list&db=shop&order=desc'>Other way round</a>"
        f"<table><thead><tr><th>Name<th>Rows<tbody>{rows}</table>",
        "/table/sql": "<label>Query <textarea name=sql></textarea></label>"
        "<button onclick='query.tidy()'>Format</button>",
        "/table/show": "<details><summary>Columns</summary>id</details>",
    }[route]
    return page(body, title=MENU.get(route, route)).replace("<main>", FRAME)


@pytest.mark.slow
async def test_each_page_of_one_script_is_a_route_with_its_own_findings(serve, sweep):
    site = serve({"/index.php": script})

    run = await sweep(site, "/index.php")

    named = {f"/index.php?route={each}" for each in (*MENU, "/table/show")}
    assert set(run.routes) == {"/index.php", *named}
    assert run.found == [("js-error", "/index.php?route=/table/sql")]
    assert len(run.routes["/index.php?route=/table/show"].urls) == 3

    again = await sweep(site, "/index.php", scope=Scope(routes=("/index.php?route=/table/sql",)))
    assert (list(again.routes), again.found) == (["/index.php?route=/table/sql"], run.found)


@pytest.mark.slow
async def test_a_chosen_address_is_named_by_its_query_and_no_page_outside_is_compared(serve, sweep):
    site = serve({"/index.php": script})

    run = await sweep(
        site, "/index.php", scope=Scope(routes=("/index.php?route=/table/list&db=x",))
    )

    assert list(run.routes) == ["/index.php?route=/table/list"]
    assert "table/show" not in (run.out / "ROUTE_MAP.md").read_text()


@pytest.mark.parametrize(
    ("query", "is_compared"), [("back=o%3Dname", False), ("o=2.-1", False), ("do=edit", True)]
)
async def test_numbers_and_a_query_to_go_back_to_are_not_loaded_to_compare(query, is_compared):
    outlines = MagicMock(load=AsyncMock(return_value=None))
    pages = QueryPages(Keys(RoutePatterns(), []), outlines, lambda _: False)
    links = [FoundLink(f"http://localhost/boats{each}") for each in ("", f"?{query}")]

    await pages.learn(links, AsyncMock())

    assert outlines.load.called is is_compared
