"""The crawl loads addresses without clicking them, and must be as careful as a click is."""

from tests.site_kit import page

HOME = page(
    """
    <a href=/guide>Guide</a>
    <a href=/act/a onclick="return confirm('Sure?')">Process</a>
    <a href=/act/b data-method=post onclick="return false">Send on</a>
    <details><summary>More</summary><a href=/act/c>Delete</a> <a href=/tips>Tips</a></details>
    <button onclick="ask.hidden = false">Remove</button>
    <div id=ask hidden class=modal><a href=/act/d>Yes</a></div>
    <button onclick="spot.innerHTML = '<a href=/act/e>Go ahead</a>'">Erase</button><p id=spot></p>
    """
)


async def test_no_link_is_loaded_that_a_click_would_not_follow(serve, sweep):
    other = page("<p>Some advice.")
    site = serve({"/": HOME, "/guide": other, "/tips": other, "/act/*": other})
    run = await sweep(site)
    assert site.got("/act/*") == []
    assert set(run.routes) == {"/", "/guide", "/tips"}
    nodes = run.nodes()
    assert nodes["Process"].action_result == "confirmation_dialog"
    assert [nodes[name].outcome for name in ("Delete", "Yes", "Go ahead")] == ["stopped"] * 3
