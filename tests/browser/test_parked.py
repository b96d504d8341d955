"""Controls that wait outside the window, and menus that a resting pointer would open."""

from agent_test.model.steps import Step, navigate
from tests.site_kit import page, use

PARKED = """<style>
  .flyout { position: absolute; top: -1000em; left: 90px } nav li:hover .flyout { top: 0 }
  .actions { position: relative; left: -9999em } p:hover .actions { position: static }
</style>
<nav><ul><li style="position: relative; width: 90px">Tools
  <ul class=flyout><li><a href=/import>Import</a></ul></ul></nav>
<p>Marlin <span class=actions><button>Rename</button></span></p>
<div style="position: fixed; bottom: 0; left: 0; width: 100%; height: 0">
  <button style="margin-top: 5px">Below the bar</button>
  <div style="position: absolute; bottom: 0; height: 60px; overflow: auto">
    <p style="height: 900px"></p><button>End of the chat</button></div>
  <div style="position: absolute; left: 100%; bottom: 0"><button>Next panel</button></div>
</div>
<div id=box style="position: relative; height: 50px; overflow: auto">
  <button style="position: absolute">Scrolled past</button><p style="height: 3000px"></div>
<button style="position: absolute; top: 2000px">Far down</button>"""
MENU = """<style>li a + a { display: none } li:hover a + a { display: inline }</style>
<ul><li><a href="/?again">Name</a> <a href=/unsorted>Unsort</a></ul>"""


def clickable(snapshot):
    return [each.name for each in snapshot.controls if each.gesture == "click"]


async def test_what_is_parked_is_a_control_only_once_a_hover_brings_it_in(serve, visit):
    site = serve({"/": page(PARKED, "box.scrollTop = 2000")})
    tab = await visit(site)
    first = tab.snapshot
    in_reach = ["End of the chat", "Scrolled past", "Far down"]

    assert clickable(first) == in_reach
    assert list(first.hidden_links) == [f"{site.url}/import"]
    triggers = [each for each in first.controls if each.gesture == "hover"]
    for trigger, name in zip(triggers, ("Import", "Rename"), strict=True):
        hovered = await tab.perform(Step(action="hover", locator=trigger.locator()))
        assert clickable(hovered.after) == [name, *in_reach]


async def test_an_entry_of_a_fixed_bar_is_hovered_if_it_holds_a_closed_menu(serve, visit):
    bar = """<ul style="position: fixed">
      <li class=menu onmouseenter="this.lastChild.hidden = false"><a href=/posts>Posts</a>
        <ul hidden><li><a href=/tags>Tags</a></ul></li>
      <li onmouseenter="void 0"><a href=/help>Help</a></ul>"""

    tab = await visit(serve({"/": page(bar)}))

    assert [each.name for each in tab.snapshot.controls if each.gesture == "hover"] == ["Posts"]


async def test_the_pointer_opens_no_menu_of_the_next_page(serve, visit):
    site = serve({"/": page(MENU)})
    tab = await visit(site)
    hover = Step(action="hover", locator=tab.snapshot.controls[0].locator())

    assert clickable((await tab.perform(hover)).after) == ["Name", "Unsort"]
    assert clickable((await tab.perform(navigate(site.url))).after) == ["Name"]
    link = next(each for each in tab.snapshot.controls if each.href)
    clicked = await tab.perform(Step(action="click", locator=link.locator()))
    assert (clicked.arrived, clickable(clicked.after)) == (True, ["Name"])


async def test_a_button_for_screen_readers_is_none_and_one_beneath_its_file_input_works(
    serve, visit
):
    body = """<style>.sr { position: absolute; width: 1px; height: 1px; overflow: hidden }</style>
    <form><div class=sr><input type=submit value=Search></div>
      <label><span class=sr><input type=checkbox></span>Late</label></form>
    <div style="position: relative"><button>Choose a file</button>
      <input type=file aria-label=File onclick="document.title = 'Asked'; return false"
        style="position: absolute; inset: 0; width: 100%; opacity: 0"></div>"""
    tab = await visit(serve({"/": page(body)}))

    assert {"Search", "Late"} & {*clickable(tab.snapshot)} == {"Late"}
    assert (await use(tab, "Choose a file")).after.info.title == "Asked"


async def test_an_item_around_a_disabled_link_is_disabled(serve, visit):
    body = """<ul role=menubar><li role=menuitem><a href=# class=disabled>Delete</a>
      <li role=menuitem>Sort <button disabled>Reset</button></ul>"""

    tab = await visit(serve({"/": page(body)}))

    assert [each.disabled for each in tab.snapshot.controls if each.role == "menuitem"] == [
        True,
        False,
    ]


async def test_no_option_is_chosen_in_a_select_that_has_been_put_away(serve, visit):
    body = (
        """<select aria-label=Month style="position: relative"><option>May<option>June</select>"""
    )
    tab = await visit(serve({"/": page(body)}))
    await tab.evaluate("() => document.querySelector('select').style.top = '-900px'", None)

    assert (await use(tab, "Month", "June")).obstacle
