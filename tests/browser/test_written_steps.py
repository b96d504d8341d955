"""Assertions, uploads and locators that a person writes, in the one executor."""

import pytest

from agent_test.model.errors import BadInput
from agent_test.model.steps import Locator, Step, expect, navigate
from tests.site_kit import Reply, as_json, page

ORDERS = page(
    """<h2>Open orders</h2><p id=total>Total: 16</p><p hidden id=secret>Hidden words</p>
    <table><tr><th>Name<th>Status<th></tr>
    <tr><td>Order 1<td>Paid<td><button onclick="say('one')">Open</button></tr>
    <tr><td>Order 12<td>Late<td><button onclick="say('twelve')">Open</button></tr></table>
    <label for=mail>Email:</label><input id=mail value=a@b.test>
    <label>Password <input type=password value=hunter2></label>
    <label>Size <select><option value=s>Small<option value=l>Large</select></label>
    <label><input type=checkbox checked> Gift</label>
    <label><input type=checkbox hidden> Styled</label><button disabled data-cy=ship>Ship</button>
    <input type=file id=file hidden onchange="say(this.files[0].name)">
    <button onclick="file.value = ''; file.click()">Attach</button>
    <p role=status id=said></p><div id=host></div><img src="data:," width=9 height=9>
    <iframe title=Notes srcdoc="<h3>Inner</h3>"></iframe>""",
    """const say = (text) => (said.textContent = text);
    host.attachShadow({mode: "open"}).innerHTML = "<p>In the shade</p>";""",
)


def role(role: str, name: str = "", **more) -> Locator:
    return Locator(role=role, name=name, **more)


def css(selector: str) -> Locator:
    return Locator(selector=selector)


async def test_each_kind_of_assertion_holds_and_fails(serve, visit):
    site = serve({"/orders": ORDERS, "/broken": Reply(page(""), 500)})
    tab = await visit(site, "/orders?page=2")
    recorded = next(each for each in tab.snapshot.controls if each.name == "Password").locator()
    cases = [
        ("text", None, "total: 16", "Total: 1"),
        ("text", None, "In the shade", "Hidden words"),
        ("text", role("row", row="Order 1"), "Paid", "Late"),
        ("text", role("heading", frame="Notes"), "Inner", "Orders"),
        ("no-text", css("#total"), "Paid", "Total"),
        ("url", None, "/orders", "/order"),
        ("title", None, "Harbour", "Port"),
        ("count", role("row"), "3", "at most 2"),
        ("value", Locator(label="Email"), "a@b.test", "a@b"),
        ("value", css("select"), "Small", "Large"),
        ("value", recorded, "hunter2", "hunter"),
        ("state", role("checkbox", "Gift"), "checked", "unchecked"),
        ("state", Locator(test_id="ship"), "disabled", "collapsed"),
        ("aria", css("table"), '- cell "Paid"', '- cell "Void"'),
    ]

    async def holds(kind, expected="", locator=None):
        step = expect(kind, expected, locator).model_copy(update={"timeout": 0})
        checked = (await tab.perform(step)).checked
        assert "hunter2" not in checked.evidence
        return checked.holds

    for kind, locator, right, wrong in cases:
        assert await holds(kind, right, locator) is True, (kind, right)
        assert await holds(kind, wrong, locator) is False, (kind, wrong)
    assert await holds("visible", "", role("heading", "Open orders"))
    assert await holds("visible", "", role("cell", "Order")) is False
    assert await holds("hidden", "", css("#secret"))
    assert await holds("hidden", "", Locator(text="Paid")) is False
    assert await holds("no-text", "Paid", css("#absent")) is False
    assert await holds("axe", "", css("table"))
    assert await holds("axe") is False
    assert await holds("prose", "It looks fine") is None
    assert await holds("no-errors")
    with pytest.raises(BadInput, match="not a selector"):
        await holds("hidden", "", css("p[["))
    await tab.perform(navigate(site.url + "/broken"))
    await tab.perform(navigate(site.url + "/orders"))
    assert await holds("no-errors") is False


async def test_written_locators_are_acted_on(serve, visit, tmp_path):
    tab = await visit(serve({"/": ORDERS}))
    (file := tmp_path / "bill.txt").write_text("due")

    async def do(action, locator, value=None):
        return (
            await tab.perform(Step(action=action, locator=locator, value=value, timeout=0))
        ).missed

    async def shows(kind, expected, locator):
        return (await tab.perform(expect(kind, expected, locator))).checked.holds

    assert await do("click", role("button", "Open")) == "it matches 2 elements"
    assert await do("click", role("button", "Ship")) == "it is disabled"
    assert await do("fill", css("h2"), "x") == "it takes no text"
    assert await do("click", role("button", "Open", row="Order 12")) is None
    assert await shows("text", "twelve", role("status"))
    assert await do("fill", Locator(label="Email"), "c@d.test") is None
    assert await shows("value", "c@d.test", css("#mail"))
    assert await do("click", Locator(label="Styled")) is None
    assert await shows("state", "checked", Locator(label="Styled"))
    assert await do("select", css("select"), "l") is None
    assert await shows("value", "Large", css("select"))
    for field in (css("#file"), role("button", "Attach")):
        await do("click", role("button", "Open", nth=0))
        assert await do("upload", field, str(file)) is None
        assert await shows("text", "bill.txt", role("status"))


async def test_a_written_locator_meets_the_same_guard(serve, visit):
    body = """<button id=bin onclick="fetch('/api/go')">Delete <b id=part>it</b></button>
    <a href=/bye><span id=out>Sign out</span></a><input id=before>
    <button onclick="fetch('/api/go')">Remove</button>
    <div role=dialog aria-label="Delete the order?">
    <i id=yes onclick="fetch('/api/go')">Yes</i></div>"""
    site = serve({"/": page(body), "/api/go": as_json({})})
    tab = await visit(site)
    assert (await tab.perform(Step(action="click", locator=css("#out")))).refused
    for steps in (
        [Step(action="click", locator=css("#part"))],
        [Step(action="click", locator=css("#yes"))],
        [
            Step(action="press", locator=css("#before"), value="Tab"),
            Step(action="press", value="Enter"),
        ],
    ):
        await tab.perform(navigate(site.url))
        seen = [await tab.perform(step) for step in steps]
        assert seen[-1].stopped
    assert not site.got("/api/go")
