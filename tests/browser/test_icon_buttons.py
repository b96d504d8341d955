"""Controls that show only an icon."""

from agent_test.model.steps import navigate
from tests.site_kit import page

ICON = "<i data-icon={} onclick='void 0' style='display:inline-block;width:9px;height:9px'></i>"
RANDOM_IDS = ["rDTqkMSxuSIlSxxrqWAfk", "hQcMbaVjWgLPdkeOfUiRa"]


async def test_a_random_id_is_no_part_of_a_control_but_a_chosen_one_is(serve, visit):
    def home(_):
        drawn = RANDOM_IDS[len(site.got("/")) % 2]
        return page(
            f"<button id={drawn} data-tooltip={drawn}>{ICON.format('bookmark')}</button>"
            f"<button id=btnArchiveAllOrders>{ICON.format('box')}</button>"
        )

    site = serve({"/": home})
    tab = await visit(site)
    first = [(each.hint, each.icon, each.shape, each.css) for each in tab.snapshot.controls]
    again = (await tab.perform(navigate(site.url))).after.controls

    assert [(each.hint, each.icon, each.shape, each.css) for each in again] == first
    assert [each.hint for each in again] == ["bookmark", "box btnArchiveAllOrders"]


async def test_a_wired_icon_is_a_control_only_if_its_button_has_more(serve, visit):
    buttons = f"<button>{ICON.format('home')}</button><button>Red {ICON.format('close')}</button>"

    tab = await visit(serve({"/": page(buttons)}))

    found = [(each.role, each.name) for each in tab.snapshot.controls]
    assert found == [("button", ""), ("button", "Red"), ("generic", "")]


async def test_an_icon_component_that_always_listens_is_no_control_of_its_own(serve, visit):
    icon = "<i class='icon fa-{}' style='display:inline-block;width:9px;height:9px'></i>"
    body = (
        f"<button>{icon.format('bell')}<div></div></button>"
        f"<button>{icon.format('box')} Orders</button>"
        f"<button>Red <b>{icon.format('times')}</b></button>"
        "<p style='height: 1px; overflow: hidden'><a href='#main'>Skip to the content</a>"
    )
    wiring = """for (const icon of document.querySelectorAll('button > i'))
      icon.addEventListener('click', () => 'passed on');
    document.querySelector('b i').addEventListener('click', () => 'removed')"""

    tab = await visit(serve({"/": page(body, wiring)}))

    found = [each.name or each.glyph for each in tab.snapshot.controls]
    assert found == ["bell", "Orders", "Red", "times"]
