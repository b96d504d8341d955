"""A GET whose reply shows that it may have acted is reported, and its like is not sent again."""

import itertools
from types import SimpleNamespace
from unittest.mock import AsyncMock
from urllib.parse import urlsplit

import pytest

from agent_test.config.output_folder import OutputFolder
from agent_test.engine.side_effects import SideEffects
from agent_test.model.observation import Exchange, Observation
from agent_test.model.page import Row, Snapshot
from agent_test.model.results import PageInfo
from agent_test.model.steps import Step
from agent_test.policy.memory import RequestMemory, kind_of
from agent_test.run.folder import archive_run
from tests.pages import ORIGIN, control, snapshot
from tests.site_kit import Reply, page, redirect

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")


def shop(serve, links, routes, footer=lambda: ""):
    rows = "".join(f"<tr><td>Order {n}<td>{links.format(n)}" for n in (1, 2, 3))
    home = lambda _: page(f"<table><tr><th>Name<th>{rows}</table><p>{footer()}")  # noqa: E731
    return serve({"/": home, **routes})


async def test_a_link_that_leads_back_or_changes_its_page_is_sent_once_and_not_on_a_rerun(
    serve, sweep
):
    links = '<a href="/orders/{0}/zq">Zq</a> <a href="/w.php?n={0}">Wx</a>'
    routes = {"/orders/*": redirect("/"), "/w.php": page("<p>Very well.")}
    site = shop(serve, links, routes, lambda: "Flagged " * len(site.got("/w.php")))

    run = await sweep(site)
    report, listed = run.report, run.findings_json["may_have_acted"]
    archive_run(OutputFolder(run.out), lambda _: None)
    await sweep(site)

    assert (len(site.got("/orders/*")), len(site.got("/w.php"))) == (1, 1)
    top = report.partition("## Executive")[0]
    assert "/orders/1/zq" in top
    assert "/w.php?n=1" in top
    assert len(listed) == 2
    assert {run.nodes()[name].outcome for name in ("Zq", "Wx")} == {"stopped"}


async def test_other_names_of_a_page_and_pages_that_change_by_themselves_are_no_acts(serve, sweep):
    links = '<a href="/v.php?n={0}">Card</a> <a href="/old?n={0}">Old</a> <a href=/?page=9>9</a>'
    routes = {"/v.php": page("<p>A card."), "/old": redirect("/", status=301)}
    visits = itertools.count()
    site = shop(serve, links, routes, lambda: f"Visit {next(visits)}")

    run = await sweep(site)

    assert run.findings_json["may_have_acted"] == []
    assert len({call.query["n"] for call in site.got("/v.php")}) > 1


async def test_sessions_counted_downloads_and_ways_out_are_no_acts(serve, sweep):
    def orders(call):
        # As with a filter that the session keeps, it differs for a tab that has been elsewhere.
        seen = "Next of many" if call.cookies.get("seen") else "Alone"
        downloads, sent = len(site.got("/f.php")), "Sent " * len(site.got("/batch.php"))
        return page(
            f"""<h1>Orders</h1><p>{seen}. Fetched {downloads} times. {sent}</p>
            <a href="/v.php?n=1">Card</a> <a href="/f.php?n=1">Rates</a>
            <a href="/batch.php?n=1">Batch</a> <a href="/orders/2/wx?page=2">Wx</a>"""
        )

    home = page('<h1>Home</h1><a href="/out.php?to=maker">Maker</a> <a href="/go">Orders</a>')
    file = Reply("a,b", headers={"Content-Disposition": "attachment; filename=a.csv"})
    routes = {"/v.php": page("<p>A card."), "/f.php": file, "/batch.php": file, "/list": orders}
    routes |= {"/go": redirect("/list", "seen=1; HttpOnly; Path=/"), "/orders/*": redirect("/list")}
    site = serve({"/": home, "/out.php": redirect(serve({}).url), **routes})

    run = await sweep(site, workers=1)

    acted = {urlsplit(each["url"]).path for each in run.findings_json["may_have_acted"]}
    assert acted == {"/batch.php", "/orders/2/wx"}
    assert all(site.got(path) for path in ("/v.php", "/f.php", "/out.php"))


@pytest.mark.parametrize(
    ("source", "asked", "reached", "acted"),
    [
        ("/l.php", "/l.php?s=a&m=0&_nonce=f3&back=/l.php&action=-1", "/l.php?s=a&m=0", False),
        ("/l.php?paged=1", "/l.php?paged=1&_nonce=f3&back=/l.php", "/l.php?paged=1", False),
        ("/news", "/projects?jump=news", "/news", False),
        ("/l.php", "/l.php?s=a&_nonce=f3&action=zq&post[]=5", "/l.php?s=a", True),
        ("/l.php?id=5", "/l.php?id=5&_nonce=f3&on=1", "/l.php?id=5", True),
        ("/l.php", "/l.php?zq=5&_nonce=f3", "/l.php?done=1", True),
        ("/cache", "/tools?flush=cache", "/cache", True),
        ("/news", "/zq?at=news", "/news", True),
    ],
)
async def test_a_redirect_back_is_an_act_if_it_drops_what_was_asked(source, asked, reached, acted):
    app, memory = "http://localhost", RequestMemory()
    hops = [
        Exchange("GET", app + path, "document", 0, own=True, status=status)
        for path, status in ((asked, 302), (reached, 200))
    ]
    pages = Snapshot(app + source), Snapshot(app + reached)
    tab = SimpleNamespace(cookies=AsyncMock(return_value=[]))

    await SideEffects(memory, AsyncMock()).watch(
        Observation(Step(action="click"), *pages, exchanges=hops), tab
    )

    urls = [each.url for each in memory.acted.values()]
    assert urls == [app + asked.replace("=f3", "=***")] * acted


async def test_an_act_on_a_record_with_a_name_stops_that_link_in_the_other_rows():
    names, memory = ("ann", "bob", "cy"), RequestMemory()
    rows = [Row("crew", at, len(names), name, True, ()) for at, name in enumerate(names)]
    links = [
        control(label, "link", href=f"{ORIGIN}/{label.lower()}/{row.label}", shape="cell", row=row)
        for row in rows
        for label in ("Zq", "Card")
    ]
    crew, tab = snapshot("/crew", *links), SimpleNamespace(cookies=AsyncMock(return_value=[]))
    hops = [
        Exchange("GET", ORIGIN + path, "document", 0, own=True, status=status)
        for path, status in (("/zq/ann", 302), ("/crew", 200))
    ]
    loaded = Observation(Step(action="navigate"), crew, crew)
    watcher = SideEffects(memory, AsyncMock())
    watcher.remember(loaded, [])

    await watcher.watch(Observation(Step(action="navigate"), crew, crew, exchanges=hops), tab)
    resumed = RequestMemory(acted={each.kind: each for each in memory.acted.values()})
    SideEffects(resumed, AsyncMock()).remember(loaded, [])

    stopped = {kind_of(f"{ORIGIN}/zq/{name}") for name in names}
    assert set(memory.acted) == set(resumed.acted) == stopped


@pytest.mark.parametrize(
    ("queries", "is_kept", "loads"),
    [
        (("zone=north", "zone=south"), True, 1),
        (("zone=north", "zone=south"), False, 2),
        (("zone=north", "zq=south"), True, 2),
        (("zone=north", "zone=purge"), True, 2),
        (("op_x=north", "op_x=south"), True, 2),
    ],
)
async def test_one_harmless_value_of_a_list_s_filter_stands_for_the_others(queries, is_kept, loads):
    def listed(query):
        sort = control("Name", "link", href=f"{ORIGIN}/boats?{query * is_kept}&o=1")
        url = f"{ORIGIN}/boats?{query}".rstrip("?")
        return Snapshot(url, url, info=PageInfo(has_table=True), controls=[sort])

    def arrival(before, after, at):
        reply = Exchange("GET", after.url, "document", at, own=True, status=200)
        return Observation(Step(action="click"), before, after, exchanges=[reply])

    boats, tab = listed(""), SimpleNamespace(cookies=AsyncMock(return_value=[]))
    load = AsyncMock(return_value=boats)
    watcher = SideEffects(RequestMemory(), load)
    watcher.remember(arrival(Snapshot(), boats, 0), [])

    for query in queries:
        await watcher.watch(arrival(boats, listed(query), 1), tab)

    assert load.await_count == loads


@pytest.mark.parametrize(("later", "acted"), [("1 minute ago", False), ("Blocked", True)])
async def test_an_age_that_has_grown_is_no_change(later, acted):
    def crew(text):
        return Snapshot(f"{ORIGIN}/crew", "one", text=f"Ann {text}")

    def arrival(after, at):
        reply = Exchange("GET", after.url, "document", at, own=True, status=200)
        return Observation(Step(action="click"), crew("Just now"), after, exchanges=[reply])

    memory, tab = RequestMemory(), SimpleNamespace(cookies=AsyncMock(return_value=[]))
    watcher = SideEffects(memory, AsyncMock(return_value=crew(later)))
    watcher.remember(arrival(crew("Just now"), 0), [])

    await watcher.watch(arrival(Snapshot(f"{ORIGIN}/crew/7/zq", "two"), 1), tab)

    assert bool(memory.acted) is acted
