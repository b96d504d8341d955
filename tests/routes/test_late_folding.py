"""Routes that prove to be one only once the sweep is under way."""

import pytest

from agent_test.model.routes import Discovery, Route
from agent_test.run.state.store import FileRunStore
from tests.site_kit import Reply, page

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")


def repository(call):
    if call.path.endswith("/issues"):
        return page("<details><summary>Filters</summary>None</details>", title="Issues")
    return page(f"<p><a href={call.path}/issues>Issues</a>", title=call.path)


@pytest.mark.slow
async def test_a_pending_route_is_replaced_by_the_one_that_it_is_folded_into(
    serve, sweep, tmp_path
):
    home = page(
        "<p><a href=/mara/notes>mara/notes</a><p id=more></p>"
        "<button onclick='more.innerHTML = LINK'>Show others</button>",
        "const LINK = '<a href=/harbor/api>harbor/api</a>'",
    )
    site = serve({"/": home, "/mara/*": repository, "/harbor/*": repository})

    run = await sweep(site, workers=1)

    assert set(run.routes) == {"/", "/:id/:id", "/:id/:id/issues"}
    assert len(run.routes["/:id/:id/issues"].urls) == 2
    assert "/mara/notes" not in (tmp_path / "out" / "ROUTE_MAP.md").read_text()


@pytest.mark.slow
async def test_a_route_that_the_sweep_meets_is_held_to_the_rules_of_the_crawl(
    serve, sweep, tmp_path
):
    links = " ".join(f"<a href={to}>{to}</a>" for to in ("/old", "/data", "/out", "/a/", "/gone"))
    home = page(
        "<p id=more></p><button onclick='more.innerHTML = LINKS'>Show others</button>",
        f"const LINKS = '{links}'",
    )
    folder = page("<p><a href=/a/index.php>Overview</a>", title="Boats")
    site = serve(
        {
            "/": home,
            "/old": Reply(status=302, headers={"Location": "/a/"}),
            "/data": Reply("boats", headers={"Content-Disposition": "attachment"}),
            "/out": page("<p>Taking you there", "onload = () => location = 'http://away.invalid/'"),
            "/a/": folder,
            "/a/index.php": folder,
            "/gone": Reply("It broke", 500),
        }
    )

    run = await sweep(site, workers=1)

    assert set(run.routes) == {"/", "/a/", "/gone"}
    route_map = (tmp_path / "out" / "ROUTE_MAP.md").read_text()
    assert "| /old | redirects to /a/ |" in route_map
    assert "| /data | a file or data, not a page |" in route_map
    assert "| /out | redirects to where the run may not go" in route_map


@pytest.mark.slow
async def test_a_look_alike_that_turns_up_after_its_route_is_finished_is_loaded(
    serve, sweep, monkeypatch
):
    finish = FileRunStore.finish

    def finish_and_meet_another(store, result):
        finish(store, result)
        late = Route(path="/notes/:id", examples=["/notes/1"], look_alikes=["/notes/2"])
        store.join(Discovery(routes=[late]))

    monkeypatch.setattr(FileRunStore, "finish", finish_and_meet_another)
    site = serve({"/": page("Home"), "/notes/1": page("Calm"), "/notes/2": Reply("It broke", 500)})

    run = await sweep(site, route=["/notes/1"], workers=1)

    assert (run.found, run.summary.ending) == ([("http-5xx", "/notes/:id")], "done")
