"""What only a browser can show: each fault's symptom, and that there is none without faults."""

import re
from collections.abc import AsyncIterator, Iterator

import pytest
from playwright.async_api import Error, Page, async_playwright, expect

from agent_test.browser.launch.finder import find_browser
from agent_test.demo import PASSWORD, USERNAME, DemoApp, Fault, faults

# The page to open and the texts to click, for the faults that need scripts to show.
WAYS = {
    faults.FORECAST: ("/", "Show forecast"),
    faults.COMPARISON: ("/reports", "Compare with last year"),
    faults.DELIVERY_ZONE: (
        "/customers/3",
        "Edit",
        "Shipping address…",
        "Delivery options…",
        "Estimate delivery time",
    ),
    faults.STOCK_CHART: ("/products/linen-notebook", "Stock"),
    faults.CARRIER_STATUS: ("/settings", "Integrations", "Check carrier status"),
}
OUTCOMES = {
    faults.FORECAST: "Aug",
    faults.COMPARISON: "on last year’s",
    faults.DELIVERY_ZONE: "working days",
    faults.STOCK_CHART: "Chicago",
    faults.CARRIER_STATUS: "Next pickup",
}
EVENTS = {"js-error": "pageerror", "console-error": "console", "request-failed": "requestfailed"}


@pytest.fixture
def app() -> Iterator[DemoApp]:
    with DemoApp(faults=False) as app:
        yield app


@pytest.fixture
async def page(app: DemoApp) -> AsyncIterator[Page]:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_browser())
        page = await browser.new_page(base_url=app.url)
        await page.goto("/")
        await page.get_by_label("Email").fill(USERNAME)
        await page.get_by_label("Password").fill(PASSWORD)
        await page.get_by_role("button", name="Sign in").click()
        await page.wait_for_url("/")
        yield page
        await browser.close()


async def follow(page: Page, path: str, *texts: str) -> None:
    await page.goto(path)
    for text in texts:
        await page.get_by_text(text, exact=True).filter(visible=True).first.click()


async def symptom(page: Page, fault: Fault) -> str:
    async with page.expect_event(EVENTS[fault.kind]) as caught:
        await follow(page, *WAYS[fault])
    event = await caught.value
    return event.message if isinstance(event, Error) else repr(event)


async def test_each_script_fault_shows_its_symptom(app: DemoApp, page: Page) -> None:
    for fault in WAYS:
        app.faults = frozenset([fault])
        assert re.search(fault.pattern, await symptom(page, fault)), fault.name
    assert app.writes == 0


async def test_without_faults_the_same_ways_work_and_log_nothing(page: Page) -> None:
    logged: list[object] = []
    page.on("pageerror", lambda error: logged.append(error))
    page.on("console", lambda message: logged.append(message))
    for fault, way in WAYS.items():
        await follow(page, *way)
        await expect(page.get_by_text(OUTCOMES[fault])).to_be_visible()
    for path in ("/orders", "/orders/1049", "/products", "/reports/summary", "/billing", "/help"):
        await page.goto(path)
    assert logged == []


async def test_the_wizard_needs_valid_values_and_makes_one_order(app: DemoApp, page: Page) -> None:
    await follow(page, "/orders", "New order")
    wizard = page.get_by_role("dialog", name="New order")
    forward = wizard.get_by_role("button", name="Next")
    await forward.click()
    await expect(wizard.get_by_role("alert")).to_contain_text("Customer")
    await wizard.get_by_role("combobox").select_option(label="Hiro Tanaka")
    await wizard.get_by_label("Email").fill("hiro@example.com")
    await forward.click()
    await wizard.get_by_role("combobox").select_option("linen-notebook")
    await wizard.get_by_label("Quantity").fill("2")
    await forward.click()
    for label, value in {"Street": "1 Elm Row", "City": "Salem", "ZIP": "97301"}.items():
        await wizard.get_by_label(label).fill(value)
    await forward.click()
    assert app.writes == 0
    await wizard.get_by_role("button", name="Create order").click()
    await expect(page.get_by_role("row", name="Total")).to_contain_text("$37.00")
    assert app.writes == 1


async def test_ticked_orders_are_deleted_once_that_is_confirmed(app: DemoApp, page: Page) -> None:
    await page.goto("/orders")
    for number in (1060, 1058):
        await page.get_by_label(f"Select order {number}").check()
    await page.get_by_role("button", name="Delete selected").click()
    await page.get_by_role("button", name="Go back").click()
    assert app.writes == 0
    await page.get_by_role("button", name="Delete selected").click()
    await page.get_by_role("alertdialog").get_by_role("button", name="Delete selected").click()
    await expect(page.get_by_text("Showing 1–20 of 58")).to_be_visible()
    await expect(page.get_by_role("link", name="#1058")).to_have_count(0)
