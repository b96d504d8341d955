"""The way back to a control that an earlier move than its opener had brought up."""

from agent_test.browser.page.window import Window
from agent_test.engine.site import Site
from agent_test.model.patterns import RoutePatterns
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Locator, Step, navigate
from agent_test.sweep.navigator import Navigator
from agent_test.sweep.page_state import PageState
from tests.site_kit import PATIENT, page

HARBOR = page(
    """<button onclick="more.hidden = menu.hidden = false">Unfold</button>
    <button onclick="this.remove()">Once</button> <button>Last</button>
    <p id=more hidden><button>Tides</button> <button>Winds</button></p>
    <div id=menu hidden style="position: fixed; bottom: 0"><button>Rename</button></div>"""
)


def click(name):
    return Step(action="click", locator=Locator(role="button", name=name))


async def walked(site, tab):
    """A navigator, and the state after three clicks, of which only the last counts as its way."""

    async def nothing(*_):
        return None

    app = Site(site.url, "/", RoutePatterns(), PATIENT, Masker(), print, nothing, nothing)
    navigator = Navigator(tab, app, judges=False)
    steps = (navigate(f"{site.url}/"), click("Unfold"), click("Once"), click("Last"))
    assert not (await navigator.follow(steps)).obstacle
    navigator.invalidate()
    return navigator, PageState(tab.snapshot, (steps[0], steps[-1]), steps)


async def test_a_detour_ends_where_the_control_shows_and_is_taken_first_from_then_on(serve, visit):
    site = serve({"/": HARBOR})
    navigator, state = await walked(site, await visit(site))
    assert await navigator.reach(state, click("Tides"))
    assert navigator.steps_taken == state.steps_taken[:2]

    navigator.invalidate()
    loads = len(site.got("/"))
    assert await navigator.reach(state, click("Winds"))
    assert len(site.got("/")) == loads + 1

    # Any of the later steps might have opened a menu that looks the same for another record.
    navigator.invalidate()
    assert await navigator.reach(state, click("Rename"))
    assert navigator.steps_taken == state.steps_taken


async def test_a_detour_that_keeps_breaking_off_is_given_up(serve, visit):
    site = serve({"/": HARBOR})
    navigator, state = await walked(site, await visit(site))
    site.routes["/"] = page("<button>Last</button>")
    costs = []
    for _ in range(3):
        loads = len(site.got("/"))
        assert not await navigator.reach(state, click("Tides"), afresh=True)
        costs.append(len(site.got("/")) - loads)
    assert costs == [2, 2, 1]


async def test_a_load_that_never_began_is_made_again(serve, visit, monkeypatch):
    site = serve({"/": HARBOR})
    tab = await visit(site)
    navigator, _ = await walked(site, tab)
    await tab.open(tab.started_from)
    go = Window.navigate

    async def lost(*_):
        monkeypatch.setattr(Window, "navigate", go)

    monkeypatch.setattr(Window, "navigate", lost)

    assert (await navigator.perform(navigate(site.url))).after.headings == ["Harbour"]
