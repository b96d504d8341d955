"""What a copy changes in the firewall and in the checks of writes, with no browser."""

import pytest

from agent_test.checks.tables import Stored, check_created, check_deleted
from agent_test.model.results import ActionNode, RouteResult
from agent_test.model.routes import Route
from agent_test.model.steps import Locator, Step, navigate
from agent_test.model.tables import Table
from agent_test.model.traffic import Cause, Mode, Request, SuspectGet
from agent_test.policy import Policy, judge_request, off_limits
from agent_test.policy.memory import kind_of_request
from agent_test.sweep.writes.on_a_copy import _in_turns
from agent_test.sweep.writes.pending import Home, PendingWrite, home_of

APP = "http://localhost:3000"


def post(path, cause, body="[]", **headers):
    return Request("POST", APP + path, "data", headers, body, cause=cause)


@pytest.mark.parametrize(
    ("path", "cause", "passes"),
    [
        ("/stock", Cause("load"), True),
        ("/stock", Cause("reading", ("Next",)), True),
        ("/stock", Cause("unclear", ("Tidy",)), False),
        ("/stock", Cause("command", ("Save",)), False),
        ("/checkout", Cause("load"), False),
    ],
)
def test_on_a_copy_a_server_action_passes_if_a_reading_gesture_sent_it(path, cause, passes):
    request, origins = post(path, cause, **{"next-action": "ab" * 20}), frozenset([APP])
    assert not judge_request(request, Policy(origins), Mode.READ).allowed
    on_a_copy = Policy(origins, copied_origins=origins)
    assert judge_request(request, on_a_copy, Mode.READ).allowed is passes
    assert not judge_request(request, on_a_copy, Mode.STRICT).allowed


def test_a_read_by_post_that_changed_a_table_is_not_sent_again():
    policy, request = Policy(frozenset([APP])), post("/api/search", Cause("load"), '{"q": "a"}')
    first = judge_request(request, policy, Mode.READ)
    kind = kind_of_request("POST", request.url, first.operation)
    policy.memory.acted[kind] = SuspectGet(method="POST", url=request.url, kind=kind, reason="x")
    assert (first.allowed, judge_request(request, policy, Mode.READ).allowed) == (True, False)


def test_to_check_out_pays_only_where_there_is_a_price():
    assert [off_limits.why_not_label("Check out", priced=each) for each in (True, False)] == [
        off_limits.PAYS,
        None,
    ]
    assert off_limits.why_not_label("Pay now", priced=False) == off_limits.PAYS


def stored(*titles, log=0):
    rows = [(number, title, f"2027-01-01 10:00:0{number}") for number, title in titles]
    tables = {"books": Table(len(rows), repr(rows)), "log": Table(log, log)}
    holding = {"books": [each for each in rows if "Emma" in each[1]], "log": [(1, "Emma")] * log}
    return Stored(tables, {name: its for name, its in holding.items() if its})


def test_a_create_adds_one_row_whatever_its_log_adds():
    assert check_created("Emma", stored((1, "Emma"), log=2)) is None
    assert check_created("Emma", stored((1, "Emma"), (2, "Emma, draft"))) is None
    assert check_created("Emma", stored((1, "Emma"), (2, "Emma"), log=2)).rule == "twice"


@pytest.mark.parametrize(
    ("left", "title"),
    [
        ([(2, "Walden"), (3, "Kim")], None),
        ([(1, "Emma (deleted)"), (2, "Walden"), (3, "Kim")], None),
        ([(1, "Emma"), (2, "Walden"), (3, "Kim")], "does not delete"),
        ([(1, "Emma"), (3, "Kim")], "deletes the wrong record"),
        ([(3, "Kim")], "deletes other records too"),
    ],
)
def test_a_delete_removes_the_chosen_row(left, title):
    fault = check_deleted("Emma", stored((1, "Emma"), (2, "Walden"), (3, "Kim")), stored(*left))
    assert (fault and fault.title) == title


@pytest.mark.parametrize(
    ("route", "address", "home"),
    [
        ("/books/:id/edit", "/books/7/edit", "/books"),
        ("/:owner/issues/new", "/ada/issues/new", "/ada/issues"),
        ("/new-loan", "/new-loan", "/loans"),
        ("/item/:id", "/item/3", "/"),
        ("/books", "/books", None),
    ],
)
def test_a_form_belongs_to_the_list_above_it_or_to_the_page_that_links_there(route, address, home):
    routes = [Route(path=each) for each in ("/", "/books", "/books/:id", "/:owner/issues")]
    routes.append(Route(path="/new-loan", linked_from="/loans"))
    found = home_of(route, (navigate(APP + address),), routes, APP)
    assert (found and found.url) == (home and APP + home)


def write(route, label, request=None):
    path = (navigate(APP), Step(action="click", locator=Locator(role="button", name=label)))
    result = RouteResult(route=route, tested_at="", status="pass")
    return PendingWrite(result, ActionNode(label=label), path, Home(route[:2], APP), request)


def test_the_lists_take_turns_and_each_creates_before_it_deletes():
    labels = ("/a Approve", "/a Delete", "/a Archive", "/a Add", "/b Delete", "/b Create")
    turns = _in_turns(write(*each.split()) for each in labels)
    assert [f"{each.family} {each.label}" for each in turns][:4] == [
        *("/a Add", "/b Create"),
        *("/a Delete", "/b Delete"),
    ]


def test_a_write_is_the_same_from_whichever_page():
    star, other_page = (write(each, "Star", "POST /stars") for each in ("/a", "/b"))
    assert star.identity == other_page.identity != write("/a", "Star", "POST /pins").identity
    assert write("/a", "Save").identity != write("/b", "Save").identity
