"""A GET whose reply shows that it may have acted is reported, and its like is not sent again."""

import itertools

import pytest

from agent_test.config.output_folder import OutputFolder
from agent_test.run.folder import archive_run
from tests.site_kit import page, redirect

pytestmark = pytest.mark.usefixtures("without_axe")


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
