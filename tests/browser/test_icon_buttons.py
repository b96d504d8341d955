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
