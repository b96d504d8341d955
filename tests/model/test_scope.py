import pytest

from agent_test.model.errors import BadInput
from agent_test.model.scope import match_route, parse_selection

ROUTES = ["/", "/orders", "/orders/new", "/orders/:id", "/#/reports/:id", "/2024-25"]


@pytest.mark.parametrize(
    ("name", "route"),
    [
        ("orders/", "/orders"),
        ("/orders/new", "/orders/new"),
        ("http://localhost:3000/orders/7?tab=2#top", "/orders/:id"),
        ("/#/reports/3?x=1", "/#/reports/:id"),
        ("http://localhost:3000", "/"),
        ("/orders/7/edit", None),
    ],
)
def test_a_name_finds_its_route(name, route):
    assert match_route(name, ROUTES) == route


@pytest.mark.parametrize(
    ("answer", "numbers"),
    [
        ("1-3", [1, 2, 3]),
        ("5, 1 - 2", [5, 1, 2]),
        ("2 3 2", [2, 3]),
        ("/2024-25, /orders/7", [6, 4]),
    ],
)
def test_a_selection_takes_numbers_ranges_and_names(answer, numbers):
    assert parse_selection(answer, ROUTES) == [ROUTES[number - 1] for number in numbers]


@pytest.mark.parametrize("answer", ["", "0", "2-9", "/nowhere"])
def test_a_bad_selection_is_refused(answer):
    with pytest.raises(BadInput):
        parse_selection(answer, ROUTES)
