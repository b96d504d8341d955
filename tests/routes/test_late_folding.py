"""Routes that prove to be one only once the sweep is under way."""

import pytest

from tests.site_kit import page

pytestmark = pytest.mark.usefixtures("without_axe")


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
