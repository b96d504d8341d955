"""How lists are read and which rules they get, for conventions that the harbour's API lacks."""

import json
from urllib.parse import parse_qs

import pytest

from agent_test.codegen.runtime.api_lists import CannotTell, Reply, rows_in, whole_list
from agent_test.codegen.runtime.api_rules import RULES
from agent_test.rest.operations import Call, Operation, Parameter
from agent_test.rest.planning import list_trials

ROWS = [
    {
        "id": at,
        "sha": f"{at:07x}",
        "level": ("low", "normal", "high")[at // 4],
        "state": ("open", "shut", "lost")[at % 3],
        "seen": f"2024-03-01T{at + 6:02}:00:00Z",
        "team": {"id": at % 2 + 1, "name": ("Red", "Blue")[at % 2]},
    }
    for at in range(1, 12)
]


def api_of(answer):
    """`answer` is given the query, as a list of values for each name."""

    def send(address, *_, **__):
        body, headers = answer(parse_qs(address.partition("?")[2])), {}
        if isinstance(body, tuple):
            body, headers = body
        return Reply(f"GET {address}", 200, headers, json.dumps(body))

    return send


def broken(parameter, answer):
    send, found = api_of(answer), []
    for trial in list_trials(Operation("GET", "/a", query=[parameter]), Call(), send("/a"), ROWS):
        try:
            found += [aspect for aspect, _ in RULES[trial.rule](send, **trial.given)]
        except CannotTell:
            continue
    return sorted(set(found))


@pytest.mark.parametrize(
    "body",
    [
        ROWS,
        {"results": ROWS, "facets": [{"name": "state"}]},
        {"data": {"items": ROWS}},
        {"_embedded": {"tickets": ROWS}},
        {"tickets": ROWS, "errors": []},
    ],
)
def test_rows_are_found_in_any_envelope(body):
    assert rows_in(body) == ROWS


def test_a_record_that_holds_a_list_is_no_list():
    assert rows_in({"id": 1, "items": ROWS}) is None


def test_cursors_and_link_headers_are_followed():
    def by_cursor(query):
        at = int(query.get("after", ["0"])[0])
        return {
            "items": ROWS[at : at + 4],
            "meta": {"next_cursor": str(at + 4) if at < 7 else None},
        }

    def by_link(query):
        at = int(query.get("at", ["0"])[0])
        link = f'<https://elsewhere.example/a?at={at + 4}>; rel="next"' if at < 7 else ""
        return ROWS[at : at + 4], {"link": link}

    assert whole_list(api_of(by_cursor), "/a", {"cursor": "after"}) == (ROWS, True)
    assert whole_list(api_of(by_link), "/a", {"links": True}) == (ROWS, True)


STATES = Parameter("state", {"enum": ["open", "shut", "lost"]}, repeats=True)
SINCE = Parameter("since", {"type": "string", "format": "date-time"})


def where(name, keeps):
    return lambda query: [row for row in ROWS if name not in query or keeps(row, query[name])]


@pytest.mark.parametrize(
    ("parameter", "answer", "aspects"),
    [
        (STATES, where("state", lambda row, given: row["state"] in given), []),
        (STATES, where("state", lambda row, given: row["state"] == given[-1]), ["loss"]),
        (SINCE, where("since", lambda row, given: row["seen"][:19] >= given[0][:19]), ["loss"]),
        (Parameter("sha", about="The commit to start from."), lambda _: ROWS, []),
        (Parameter("sha"), lambda _: ROWS, ["extra"]),
        (Parameter("teams"), where("teams", lambda row, given: False), []),
        (Parameter("teams"), where("teams", lambda row, given: row["id"] < 4), ["extra"]),
        (Parameter("sort", {"enum": ["level"]}), lambda _: ROWS, []),
        (Parameter("sort", {"enum": ["state"]}), lambda _: ROWS, ["order"]),
        (Parameter("sort"), lambda _: ROWS, []),
    ],
)
def test_a_parameter_is_held_only_to_what_it_promises(parameter, answer, aspects):
    assert broken(parameter, answer) == aspects


def test_two_records_may_share_an_id_but_one_is_not_listed_twice():
    tags = [{"id": "c0ffee", "name": name} for name in ("v1", "latest")]
    check = RULES["pages_add_up"]
    assert [*check(api_of(lambda _: (tags, {"x-total-count": "2"})), "/a", {})] == []
    assert [aspect for aspect, _ in check(api_of(lambda _: tags * 2), "/a", {})] == ["repeat"]
