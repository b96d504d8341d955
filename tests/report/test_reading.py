"""One large report.html, sent on alone, as its reader meets it in a real browser."""

import io
import re
import shutil
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import Browser, Page, expect, sync_playwright

from agent_test.browser.launch.finder import ensure_browser
from agent_test.config.output_folder import OutputFolder
from agent_test.engine.exclusions import NOT_A_PAGE
from agent_test.model.results import ActionNode
from agent_test.model.routes import ExcludedPath
from agent_test.model.steps import Locator, Step
from agent_test.model.traffic import AllowRule, JudgedRequest
from agent_test.report.baseline import Comparison
from agent_test.report.final_report import write_reports
from agent_test.report.merging import merge_leads, merge_results
from agent_test.run.command import print_summary
from tests.fake_engine import FakeEngine, a_finding, a_result
from tests.run_folder import RunFolder

PICTURE = "monkey-test-screenshots/orders/08.png"
LEAD = a_finding("/orders", "Totals may be stale", "minor").model_copy(
    update={"screenshot": PICTURE}
)
TYPO = a_finding("/about", "Typo", "minor")
CRASHES = [
    a_finding("/orders", f"No {name}").model_copy(update={"same_cause": "one line"})
    for name in ("rows", "columns", "cells")
]


def results_in(out: Path):
    def major(route, title, **changes):
        return a_finding(route, title).model_copy(update=changes)

    def stopped(method):
        rule = AllowRule(method=method, path="/api/orders/:id")  # as earlier releases stored it
        url = "http://127.0.0.1:8000/api/orders/7"
        return JudgedRequest(method=method, url=url, category="write", rule=rule)

    blank = major("/zones", "Goes blank", kind="blank-page", screenshot=PICTURE)
    blank.detail = f'File "{out}/views.py", line 7'
    blank.expected = f"{out}/views.py is found"
    blank.steps[1:] = [
        Step(action="hover", locator=Locator(role="generic", name="Shortcuts")),
        Step(action="wait", value="10", until_loaded=True),
    ]
    write = {"outcome": "stopped", "action_result": "write_stopped"}
    orders = [
        ActionNode(label="Sort"),
        *(ActionNode(label=f"Row {n}", outcome="same", count=4) for n in range(3)),
        ActionNode(label="Save", count=5, note="PUT /api/orders/7 was stopped", **write),
        ActionNode(label="Print", outcome="unreachable", count=2, note="the time ran out"),
    ]
    zones = [ActionNode(label="Rename", count=3, note="PUT /api/orders/8 was stopped", **write)]
    many = [major("/about", f"Fault {n}") for n in range(12)]
    return [
        a_result("/about", findings=[*many, TYPO]),
        a_result(
            "/orders",
            findings=[*CRASHES, major("/orders", "Everywhere")],
            leads=[LEAD],
            actions=orders,
            stopped=[stopped(method) for method in ("POST", "PUT", "DELETE")],
        ),
        a_result("/zones", findings=[blank, major("/zones", "Everywhere")], actions=zones),
    ]


@dataclass
class Sent:
    browser: Browser
    file: Path
    out: RunFolder
    terminal: str


@pytest.fixture(scope="module")
def sent(tmp_path_factory) -> Iterator[Sent]:
    out = RunFolder(tmp_path_factory.mktemp("sender") / "shop")
    summary, results = out.run(FakeEngine(), yes=True), results_in(out.root)
    (out.root / PICTURE).parent.mkdir(parents=True, exist_ok=True)
    Image.linear_gradient("L").resize((1280, 800)).save(out.root / PICTURE)
    files = [ExcludedPath(path=f"/export/{n}.csv", reason=NOT_A_PAGE) for n in range(42)]
    summary = replace(
        summary,
        results=results,
        findings=merge_results(results)[0],
        leads=merge_leads(results),
        excluded=[*files, *summary.excluded],
        picture_folders={each.route: "monkey-test-screenshots/orders" for each in results},
        comparison=Comparison(str(out.root.parent / "known.json"), frozenset([TYPO.id]), [], []),
    )
    write_reports(OutputFolder(out.root), summary)
    with redirect_stdout(io.StringIO()) as terminal:
        print_summary(summary, again=None)
    file = Path(shutil.copy(out.reports / "report.html", tmp_path_factory.mktemp("reader")))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=ensure_browser(say=print))
        yield Sent(browser, file, out, terminal.getvalue())


@pytest.fixture
def page(sent) -> Iterator[Page]:
    with sent.browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.goto(sent.file.as_uri())
        yield page
    assert errors == []


@pytest.fixture(autouse=True)
def _patience():
    expect.set_options(timeout=30_000)
    yield
    expect.set_options(timeout=None)


def gap(page, title):
    return page.locator(f'[data-title="{title}"]')


def card(page, title):
    return page.locator(".finding", has=page.get_by_text(title, exact=True))


def copied(page, button):
    page.evaluate("navigator.clipboard.writeText('')")
    button.click()
    for _ in range(300):  # the page's policy forbids wait_for_function
        if text := page.evaluate("navigator.clipboard.readText()"):
            return text.replace("\r\n", "\n")
        page.wait_for_timeout(100)
    return ""


def test_header_tiles_panels_markdown_and_terminal_agree(page, sent):
    for text in (page.inner_text("header"), sent.out.report, sent.terminal):
        assert "Exercised 2 of 24 controls: 12 same, 0 disabled, 8 stopped, 2 left." in text
    assert page.locator(".figures b").all_inner_texts()[:3] == ["0", "15", "1"]
    assert page.locator(".severity .finding").count() == 16
    for text in (sent.out.report, sent.terminal):
        assert "0 critical, 15 major, 1 minor" in text
    for route, controls, bugs in (("/orders", "1 of 20", 2), ("/zones", "0 of 3", 2)):
        tile = page.locator(f'.tile[data-route="{route}"]')
        assert re.search(rf"{controls} exercised\s+{bugs} bugs", tile.inner_text())
        tile.click()
        assert re.search(f"{controls} controls .*; {bugs} bugs found", page.inner_text("#tree p"))
        assert page.locator("#tree .changes li").count() == bugs
        assert route != "/orders" or page.inner_text(".alike summary").startswith("12 more")
        page.keyboard.press("Escape")
        health = re.search(rf"\| {route} \|.* (\d+) \| (\d+) \|\n", sent.out.report)
        assert int(health[1]) + int(health[2]) == bugs
    controls = gap(page, "Controls not tested")
    assert controls.locator(".count").inner_text() == "10"
    assert controls.locator("[data-column=Count]").all_text_contents() == ["2", "8"]
    assert "| PUT /api/orders/:id was stopped | 8 |" in sent.out.report


def test_the_worst_comes_first_and_open_and_in_plain_words(page, sent):
    assert page.locator(".severity .title").all_inner_texts()[:2] == ["Goes blank", "Everywhere"]
    assert "Fix first: Goes blank" in sent.out.report
    opened = page.locator(".severity .finding").evaluate_all("(all) => all.map((c) => c.open)")
    assert opened == [True] * 10 + [False] * 6
    assert "minor" in card(page, "Typo").locator(".tag").all_inner_texts()
    assert card(page, "Goes blank").locator(".steps li").all_inner_texts() == [
        "Open /zones",
        'Point at "Shortcuts"',
        "Wait until the page has loaded, for at most 10 s",
    ]


def test_filters_survive_back_and_reload_and_give_way_to_a_link(page, sent):
    titles, search = page.locator("#findings .title:visible"), page.get_by_label("Search findings")
    search.fill("minor")
    page.reload()
    expect(search).to_have_value("minor")
    assert titles.all_inner_texts() == ["Typo", LEAD.title]
    assert page.inner_text("output") == "1 of 16 findings, 1 of 1 leads shown"
    card(page, LEAD.title).locator("summary").click()
    link = copied(page, card(page, LEAD.title).get_by_text("Copy link"))
    assert link == f"{sent.file.as_uri()}#{LEAD.id}"

    page.get_by_label("minor").uncheck()
    page.locator("#baseline").get_by_text("Fault 11").click()
    expect(card(page, "Fault 11").locator(".detail")).to_be_in_viewport()
    expect(search).to_have_value("")
    page.go_back()
    expect(search).to_have_value("minor")
    assert (page.get_by_label("minor").is_checked(), titles.count()) == (False, 0)

    joined = max(each.id for each in CRASHES)
    page.evaluate("(id) => { location.hash = id }", joined)
    expect(page.locator(".detail", has_text=joined)).to_be_in_viewport()
    page.get_by_label("only new").check()
    assert page.inner_text("output") == "15 of 16 findings, 0 of 1 leads shown"
    page.get_by_text("Clear filters").click()
    assert ("?" in page.evaluate("location.href"), page.inner_text("output")) == (False, "")
    page.goto("about:blank")
    page.goto(link)
    expect(card(page, LEAD.title).locator(".detail")).to_be_in_viewport()


def test_what_was_not_tested_narrows_to_a_route_and_says_what_to_do(page, sent):
    assert gap(page, "Routes left out").locator("td").first.text_content() == "/logout"
    assert gap(page, "Files or data, not pages").locator(".count").inner_text() == "42"
    assert sent.out.report.count(".csv") == 3
    requests = gap(page, "Requests stopped")
    assert requests.locator("[data-column=Request]").all_text_contents() == [
        f"{method} http://127.0.0.1:8000/api/orders/:id" for method in ("DELETE", "POST", "PUT")
    ]
    rule = '{method: "POST", path: "/api/orders/:id"}'
    assert requests.locator("[data-column=Rule]").all_text_contents() == ["", rule, ""]
    assert re.findall(r"\{method.*", sent.out.report) == [rule]

    page.click('.tile[data-route="/zones"]')
    page.get_by_text("What was not tested here").click()
    page.reload()
    assert page.locator("#gaps summary:visible").all_inner_texts() == ["Controls not tested 3"]
    labels, routes, _, count, remedy = page.locator("#gaps td:visible").all_inner_texts()
    assert (labels, routes, count, "--sandbox" in remedy) == ("Rename", "/zones", "3", True)
    page.get_by_label("Not tested on").select_option("")
    assert gap(page, "Controls not tested").locator(".count").inner_text() == "10"


def test_alone_it_has_pictures_and_whole_tests_and_no_path_of_the_sender(page, sent):
    assert str(sent.out.root.parent) not in sent.file.read_text(encoding="utf-8")
    blank = card(page, "Goes blank")
    assert blank.locator(".detail").inner_text() == 'File "shop/views.py", line 7'
    assert card(page, LEAD.title).locator("img").get_attribute("src").startswith("data:image/")
    blank.get_by_text("Playwright test").click()
    with page.expect_download() as saving:
        blank.get_by_text("Save it").click()
    test = (sent.out.reports / "tests" / saving.value.suggested_filename).read_text("utf-8")
    test = test.replace(f"{sent.out.root}/views.py", "***/views.py")
    assert saving.value.path().read_text("utf-8") == test and "***/views.py" in test
    assert copied(page, blank.get_by_text("Copy the whole file")) == test


def test_on_a_phone_all_fits_and_a_picture_opens_at_full_size(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("details").evaluate_all("(all) => all.forEach((each) => (each.open = true))")
    too_wide = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
    assert page.locator("html, nav > div, .scroll").evaluate_all(too_wide) == 0
    page.locator(".shot").first.click()
    assert page.locator("#zoom img").evaluate("(i) => i.decode().then(() => i.width)") == 1280
    page.locator("#zoom div").evaluate("(area) => area.scrollTo(900, 100)")
    close = page.locator("#zoom").get_by_text("Close")
    expect(close).to_be_in_viewport(ratio=1)
    close.click()
    expect(page.locator("#zoom")).to_be_hidden()
