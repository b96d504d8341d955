"""A small app that is hard to write locators for, and recordings of steps on it."""

from pathlib import Path

from agent_test.browser.locators.choose import with_verified_query
from agent_test.browser.tab import Tab
from agent_test.model.queries import LocatorCall, Query
from agent_test.model.sign_in_steps import SignInStep
from agent_test.model.steps import Locator, Step, expect, navigate
from agent_test.suite.records import PlannedScenario, Recording, SuitePlan
from agent_test.suite.writing.project import SuiteProject, SuiteSignIn
from tests.site_kit import Reply, Site, page, redirect

ODD = """Say "hi" \\ `${x}` */ '</b> >> \U0001f6a2"""
QUOTED = "\"a\" \\ 'b'"
PASSWORD = "tide-table-77"

SHIPS = page(
    """<nav aria-label=Top><a href=#a onclick="say('top')">Help</a></nav>
    <a href=#b onclick="say('body')">Help</a> <p id=said>Nothing yet</p>
    <button onclick="say('inbox')">Inbox (<span id=n></span>)</button>
    <button class=icon-gear onclick="say('gear')"><svg width=9 height=9></svg></button>
    <button onclick="say('odd')" id=odd></button>
    <span style="cursor:pointer" onclick="say('span')">More</span>
    <details><summary>Notes</summary>Calm sea</details>
    <label>Port: <select><option value=1>Oslo<option value=2>Bergen</select></label>
    <input type=password placeholder=Code>
    <label style="display:block"><input type=checkbox hidden onchange="say('ticked')">Moored</label>
    <div id=docks></div>
    <table><tbody id=ships></table>
    <button onclick="box.showModal()">Ask</button> <button>Close</button>
    <dialog id=box><h2>Tides</h2><button onclick="box.close()">Close</button></dialog>
    <iframe title=Chart src=/chart></iframe>
    <form method=post action=/launch><button>Launch</button></form>""",
    """const say = (what) => (said.textContent = `Used ${what}`);
    n.textContent = 1 + Math.floor(Math.random() * 9999);
    docks.innerHTML = ["North", "East", "West"].map((name) =>
      `<div class=card><b>${name}</b> <button onclick="say('${name}')">Pick</button></div>`
    ).join("");
    odd.textContent = ODD;
    ships.innerHTML = ["Ship 1", "Ship 12", "Ship 3"].map((name) =>
      `<tr><td>${name}<td>At anchor since noon<td><button onclick="say('${name}')">View</button>`
    ).join("");
    ships.lastChild.onclick = () => say("its row");""".replace(
        "ODD", ascii(ODD).replace("\\U0001f6a2", "\\u{1f6a2}").replace("</", "<\\/")
    ),
)
CHART = page("<button onclick=\"this.after('Zoomed')\">Zoom</button>", title="Chart")
_FORM = page("<form method=post><input name=user><input name=pw type=password><button>Go</button>")
_SECRET = Query(hops=[LocatorCall(by="css", value="[name=pw]")])
BY_FORM = SuiteSignIn(
    strategy="form",
    steps=[
        SignInStep("open", address="/login"),
        SignInStep("fill", Query(hops=[LocatorCall(by="css", value="[name=user]")]), "user name"),
        SignInStep("fill", _SECRET, "password"),
        SignInStep("press", _SECRET),
        SignInStep("gone", _SECRET),
    ],
)


def routes(ships=lambda: SHIPS):
    def sign_in(call):
        return redirect("/ships", "key=1") if call.data["pw"] == PASSWORD else Reply(_FORM)

    return {
        "POST /login": sign_in,
        "/login": _FORM,
        "/ships": lambda call: ships() if call.cookies.get("key") else redirect("/login"),
        "/enter": redirect("/ships", "key=1"),
        "/chart": CHART,
        "POST /launch": page("Launched"),
    }


def project(folder: Path, url: str = "http://localhost:1") -> SuiteProject:
    return SuiteProject("harbour", folder, url, BY_FORM, timeout_ms=20_000)


def scenario(name: str, *steps: Step, writes: bool = False, **facts) -> PlannedScenario:
    steps = (navigate("/ships"), *steps)
    recording = Recording(steps=list(steps), routes=["/ships"] * len(steps), writes=writes)
    return PlannedScenario(**{"id": name, "title": name, "recording": recording, **facts})


def plan_of(*scenarios: PlannedScenario) -> SuitePlan:
    return SuitePlan(target="harbour", scenarios=list(scenarios))


def click(name: str, role: str = "button") -> Step:
    return Step(action="click", locator=Locator(role=role, name=name))


async def tour(tab: Tab, site: Site) -> list[Step]:
    """Uses each kind of control, as the scanner names it, and checks that it was the one."""
    steps = []

    async def do(step):
        steps.append(await with_verified_query(tab, step))
        seen = await tab.perform(step)
        assert not seen.missed and (seen.checked is None or seen.checked.holds), step

    async def use(fits, said=None, value=None):
        control = next(filter(fits, tab.snapshot.controls))
        await do(Step(action=control.gesture, locator=control.locator(), value=value))
        if said:
            await do(expect("text", f"Used {said}"))
        return control.locator()

    await use(lambda c: c.href.endswith("#a"), "top")
    await use(lambda c: c.href.endswith("#b"), "body")
    await do(expect("url", "/ships#b"))
    await use(lambda c: c.name.startswith("Inbox"), "inbox")
    await use(lambda c: c.role == "button" and not c.name, "gear")
    await use(lambda c: c.name == ODD, "odd")
    await use(lambda c: c.name == "More", "span")
    await do(expect("state", "expanded", await use(lambda c: c.name == "Notes")))
    await do(expect("value", "Bergen", await use(lambda c: c.name == "Port:", value="Bergen")))
    await do(expect("value", QUOTED, await use(lambda c: c.name == "Code", value=QUOTED)))
    await do(expect("state", "checked", await use(lambda c: c.name == "Moored", "ticked")))
    await use(lambda c: c.row and c.row.label == "East", "East")
    await use(lambda c: c.row and c.row.label == "Ship 12", "Ship 12")
    await do(expect("no-text", "Used Ship 1"))
    await use(lambda c: c.row and c.row.label == "Ship 1", "Ship 1")
    await use(lambda c: c.role == "row" and c.row.label == "Ship 3", "its row")
    await do(expect("count", "3", Locator(role="row")))
    await do(expect("count", "at most 3", Locator(role="row")))
    await do(expect("text", "ship 3", Locator(role="row")))
    await use(lambda c: c.name == "Ask")
    await do(expect("visible", locator=Locator(role="heading", name="Tides")))
    await use(lambda c: c.name == "Close" and c.dialog)
    await do(expect("hidden", locator=Locator(role="heading", name="Tides")))
    await use(lambda c: c.name == "Zoom")
    await do(expect("text", "Zoomed", Locator(selector="main", frame="Chart")))
    await do(expect("aria", '- link "Help"', Locator(role="navigation")))
    await do(expect("title", "Harbour"))
    await do(expect("no-text", "Ship 4", Locator(role="row")))
    await do(expect("no-errors"))
    return steps
