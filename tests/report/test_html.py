"""report.html in a real browser, opened as a file."""

from dataclasses import replace

from PIL import Image
from playwright.sync_api import sync_playwright

from agent_test.browser.launch.finder import ensure_browser
from agent_test.config.output_folder import OutputFolder
from agent_test.model.results import ActionNode, PageInfo
from agent_test.report.html_report import render_html
from tests.fake_engine import FakeEngine, a_finding, a_result
from tests.run_folder import RunFolder

HOSTILE = "</script><img src=http://127.0.0.1:9/x onerror=document.title=1>\"'<!-- {{7*7}}"


def test_it_filters_and_shows_trees_and_keeps_page_text_as_text(tmp_path):
    summary, folder = RunFolder(tmp_path).run(FakeEngine(), yes=True), OutputFolder(tmp_path)
    (pictures := folder.screenshots / "orders").mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (64, 40)).save(pictures / "02-a #b.png")
    hostile = a_finding(HOSTILE, HOSTILE, "critical")
    hostile.detail, hostile.steps[0].target = HOSTILE, "javascript:document.title=1"
    plain = a_finding("/orders")
    plain.screenshot = "monkey-test-screenshots/orders/02-a #b.png"
    inner = ActionNode(label=HOSTILE, outcome="stopped", note=HOSTILE)
    menu = ActionNode(label="Menu", screenshot="02-a #b.png", children=[inner])
    results = [
        a_result("/orders", actions=[menu], page_info=PageInfo(title=HOSTILE), limits=[HOSTILE]),
        a_result(HOSTILE, status="untested", note=HOSTILE),
        *(a_result(f"/area-{n % 9}/page-{n}", actions=[menu] * 50) for n in range(398)),
    ]
    summary = replace(
        summary,
        project=HOSTILE,
        results=results,
        findings=[hostile, plain],
        leads=[a_finding("/", "Perhaps")],
        picture_folders={each.route: "monkey-test-screenshots/orders" for each in results},
    )
    folder.html_report.write_text(render_html(summary, folder), encoding="utf-8")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=ensure_browser(say=print)).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(folder.html_report.as_uri())
        assert page.locator(".tile").count() == 400
        assert page.evaluate("document.querySelectorAll('*').length") < 5000  # trees come on demand
        titles = page.locator(".severity .title:visible")
        assert titles.all_inner_texts() == [HOSTILE, "Export fails"]
        page.get_by_label("critical").uncheck()
        assert titles.all_inner_texts() == ["Export fails"]
        page.get_by_label("critical").check()
        page.get_by_label("Route", exact=True).first.select_option(HOSTILE)
        assert titles.all_inner_texts() == [HOSTILE]
        page.get_by_label("Search findings").fill("no such words")
        assert page.locator("output").inner_text() == "0 of 2 findings, 0 of 1 leads shown"

        page.get_by_label("Search routes").fill("/orders")
        page.locator(".tile:visible").click()
        assert page.locator("#tree .branch .branch b").inner_text() == HOSTILE
        page.locator("#tree .shot").click()
        assert (
            page.locator("#zoom img").evaluate("(i) => i.decode().then(() => i.naturalWidth)") == 64
        )
        page.keyboard.press("Escape")
        page.locator("#tree").get_by_role("link", name="Export fails").click()
        assert page.locator(f"#{plain.id} img").get_attribute("src").startswith("data:image/")
        assert titles.count() == 2

        shade = "getComputedStyle(document.body).backgroundColor"
        light = page.evaluate(shade)
        page.emulate_media(color_scheme="dark")
        assert page.evaluate(shade) != light
        page.set_viewport_size({"width": 380, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        assert page.title() == f"2 bugs in {HOSTILE} · agent-test"
        assert page.locator("a[href^=javascript]").count() == 0
    assert ([url for url in requests if not url.startswith(("file:", "data:"))], errors) == ([], [])
