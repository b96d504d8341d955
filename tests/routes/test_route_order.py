"""The order in which routes are listed and swept."""

from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.routes import Route
from agent_test.routes.prominence import most_prominent_first
from agent_test.routes.search import discover
from agent_test.sweep.route_order import free_routes
from tests.site_kit import PATIENT, page, redirect


async def test_the_main_navigation_comes_first_and_the_footer_last(serve):
    frame = (
        "<nav><a href=/work>Work</a></nav><footer><a href=/about>About</a></footer>"
        "<div hidden><a href=/billing>Billing</a></div><main>"
    )
    shell = page("<p>See the <a href=/news>news</a>.").replace("<main>", frame)
    site = serve({"*": shell, "/work": redirect("/work/tasks")})

    async with open_engine(Settings(site.url, limits=PATIENT), lambda _: None) as engine:
        found = await discover(engine, open_menus=False)

    paths = [route.path for route in found.routes]
    assert paths == ["/", "/work/tasks", "/news", "/billing", "/about"]


def test_a_long_menu_and_pages_of_the_same_name_make_room_for_others():
    menu = {("admin", f"page{number:02}"): 3 for number in range(30)}
    ann, ben, wiki = ("ann", "notes", "issues"), ("ben", "blog", "issues"), ("ben", "blog", "wiki")

    order = most_prominent_first({**menu, ann: 3, ben: 3, wiki: 4}, {}, {})

    assert order.index(ann) < order.index(wiki) < order.index(ben) < order.index(max(menu))


def test_tabs_that_many_routes_show_come_before_their_neighbours():
    forks, wiki = ("repos", ":id", "forks"), ("repos", ":id", "wiki")

    assert most_prominent_first({forks: 4, wiki: 4}, {forks: 1, wiki: 12}, {}) == [wiki, forks]


def test_a_record_that_was_found_last_is_swept_right_after_its_list():
    orders, about = Route(path="/orders"), Route(path="/about")
    order = Route(path="/orders/:id", parent="/orders")

    assert list(free_routes([orders, about, order], ())) == [orders, about]
    assert list(free_routes([about, order], ())) == [order, about]
