"""A page that logs or serves without end costs little, and the limit is named."""

import itertools

import pytest

from agent_test.model.steps import Locator, Step
from tests.site_kit import Reply, page, script

FLOODS = {
    "console": "console.error('Row ' + i)",
    "cached": "log('Row ' + i)",
    "assert": "console.assert(i < 1000, 'Row ' + i)",
    "uncaught": "reportError(new Error('Row ' + i))",
    "rejected": "Promise.reject(new Error('Row ' + i))",
}


async def test_a_flood_stays_in_the_page_and_hides_no_other_error(serve, visit):
    source = "const log = console.error.bind(console);" + "".join(
        f"{name}_.onclick = () => {{ for (let i = 0; i < 5000; i++) {{ console.log(i); {each} }}"
        " order.total };"
        for name, each in FLOODS.items()
    )
    buttons = "".join(f"<button id={name}_>{name}</button>" for name in FLOODS)
    site = serve({"/": page(f"{buttons}<script src=/app.js></script>"), "/app.js": script(source)})
    tab = await visit(site)
    crossed = []
    for event in ("console", "weberror"):
        tab._window.context.on(event, lambda each: crossed.append(each))

    for name in FLOODS:
        crossed.clear()
        seen = await tab.perform(Step(action="click", locator=Locator(role="button", name=name)))
        assert 50 < len(crossed) < 2500, name
        assert "only 50 errors of one step were read" in seen.left_out
        assert name == "uncaught" or any("order" in each.message for each in seen.complaints)
        assert name == "assert" or all("/app.js" in each.stack for each in seen.complaints)


@pytest.mark.parametrize(
    ("body", "is_cut"), [(lambda: itertools.repeat("x" * 1000), True), (lambda: "x" * 9000, False)]
)
async def test_a_file_without_end_is_read_in_part(serve, visit, body, is_cut):
    site = serve({"/": page("Hello"), "/sitemap.xml": lambda _: Reply(body())})
    text, was_cut = await (await visit(site)).fetch_text(f"{site.url}/sitemap.xml", 10_000, 60)
    assert (text[:9000], was_cut) == ("x" * 9000, is_cut)
