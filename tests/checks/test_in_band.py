"""Errors inside replies and socket messages, from their text to a symptom."""

import json
from dataclasses import replace

import pytest

from agent_test.browser.events.reply_errors import ReplyErrors
from agent_test.browser.rpc.http import calls_in, results_in
from agent_test.browser.rpc.sockets import SocketCalls
from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene
from agent_test.config.settings import Limits
from agent_test.engine.sign_in.signs import signs_of_expiry
from agent_test.model.observation import Complaint, Exchange, Observation, StoppedRequest
from agent_test.model.patterns import RoutePatterns
from agent_test.model.steps import Step
from agent_test.model.traffic import JudgedRequest
from tests.pages import ORIGIN, control, snapshot

BROKEN = "rates.convert is not a function"
TRPC_ERROR = {"message": BROKEN, "data": {"httpStatus": 500, "path": "b.get"}}


def answers(path, body, reply):
    calls = calls_in(ORIGIN + path, json.dumps(body) if body else "")
    text = reply if isinstance(reply, str) else json.dumps(reply)
    return tuple(results_in(calls, text)) if calls else ()


def asked(message=None, code=None, *, name="Item", began=10.0, **variables):
    errors = {"errors": [{"message": message, "extensions": {"code": code}}]} if message else {}
    body = {"query": f"query {name} {{item}}", "variables": variables}
    found = answers("/graphql", body, {"data": {"error": "a field"}, **errors})
    return Exchange("POST", f"{ORIGIN}/graphql", "data", began, True, 200, answers=found)


def logged(message, *, uncaught=False):
    return Complaint(uncaught, message, "", True, 10.2)


def observed(*events, typed=False, **shown):
    return Observation(
        Step(action="click", locator=control("Go").locator()),
        before=snapshot(),
        after=snapshot(digest=str(shown or ""), **shown),
        exchanges=[each for each in events if isinstance(each, Exchange)],
        complaints=[each for each in events if isinstance(each, Complaint)],
        stops=[each for each in events if isinstance(each, StoppedRequest)],
        typed=typed,
    )


def symptoms(*events, **shown):
    return examine(Scene(observed(*events, **shown), RoutePatterns().pattern, Limits()))


@pytest.mark.parametrize(
    ("path", "body", "reply", "failed"),
    [
        ("/graphql?query=query+A{a}", None, {"errors": [{"message": BROKEN}]}, ["A"]),
        ("/api", [{"query": "{a}"}, {"query": "{b}"}], [{}, {"errors": [BROKEN]}], ["b"]),
        (
            "/rpc",
            [{"jsonrpc": "2.0", "id": n, "method": f"get{n}"} for n in (1, 2)],
            [{"id": 2, "error": {"code": -32603, "message": BROKEN}}, {"id": 1, "error": None}],
            ["get2"],
        ),
        ("/trpc/a.get,b.get?batch=1", None, [{}, {"error": {"json": TRPC_ERROR}}], ["b.get"]),
        (
            "/trpc/a.get,b.get?batch=1",
            None,
            '{"0":[[0]]}\n' + json.dumps({"json": [1, 0, [[{"error": TRPC_ERROR}]]]}),
            ["b.get"],
        ),
        ("/graphql", {"query": "{a}"}, {"data": {"errors": [BROKEN]}, "errors": []}, []),
        ("/search", {"query": "rope"}, {"errors": [BROKEN]}, []),
        ("/imports/7", None, {"error": BROKEN}, []),
    ],
)
def test_the_errors_of_a_reply_are_named_by_operation(path, body, reply, failed):
    errors = [(each.operation, each.error) for each in answers(path, body, reply) if each.error]
    assert errors == [(name, BROKEN) for name in failed]


SUBSCRIBE = '{"id":"1","type":"subscribe","payload":{"query":"subscription Logs {logs}"}}'


@pytest.mark.parametrize(
    ("sent", "received", "failed"),
    [
        (SUBSCRIBE, '{"id":"1","type":"error","payload":[{"message":"boom"}]}', ["Logs"]),
        (SUBSCRIBE, '{"id":"1","type":"data","payload":{"errors":["boom"]}}', ["Logs"]),
        (SUBSCRIBE, '{"id":"2","type":"error","payload":[{"message":"boom"}]}', []),
        (SUBSCRIBE, '{"id":"1","type":"next","payload":{"data":{"error":"boom"}}}', []),
        ('{"jsonrpc":"2.0","id":1,"method":"a"}', '{"id":1,"error":{"message":"boom"}}', ["a"]),
        ('{"id":1,"method":"query","params":{"path":"a"}}', '{"id":1,"error":"boom"}', ["a"]),
        ('427["rooms"]', '437[{"error":"boom"}]', ["rooms"]),
        ('42/chat,7["rooms"]', '43/chat,7[{"status":"error","message":"boom"}]', ["rooms"]),
        ('42/chat,7["rooms"]', '437[{"error":"boom"}]', []),
        ('427["job"]', '437[{"id":3,"status":"error","error":"boom"}]', []),
        ('427["isFree"]', '437[{"ok":false}]', []),
        ('42["rooms"]', '42["exception",{"message":"boom"}]', ["exception"]),
    ],
)
def test_the_errors_on_a_socket_are_named_by_operation(sent, received, failed):
    conversation = SocketCalls("ws://localhost/live" + ("?EIO=4" if sent[0] == "4" else ""))
    conversation.sent(sent)
    found = [each for heard in conversation.received(received) for each in heard.answers]
    assert [(e.operation, e.error) for e in found if e.error] == [(n, "boom") for n in failed]


@pytest.mark.parametrize(
    ("events", "shown"),
    [
        ([asked("PersistedQueryNotFound"), logged("Error: PersistedQueryNotFound")], {}),
        ([asked("jwt expired", "INTERNAL_SERVER_ERROR"), asked(began=11)], {}),
        ([asked("For managers", "FORBIDDEN"), logged("[GraphQL error]: For managers")], {}),
        ([asked("Too odd", "BAD_USER_INPUT")], {"typed": True, "text": "Too odd"}),
        ([asked("Syntax error at 1", "BAD_USER_INPUT")], {"typed": True, "text": "Try again"}),
        ([asked("A code is like B1")], {"typed": True, "text": "A code is like B1"}),
        ([asked("Item not found")], {"text": "There is no item yet"}),
        ([asked(BROKEN), asked(began=11)], {}),
        (
            [
                StoppedRequest(JudgedRequest(method="POST", url=ORIGIN, category="write"), 9),
                asked(BROKEN),
            ],
            {},
        ),
    ],
)
def test_errors_that_the_app_expects_are_no_findings(events, shown):
    assert symptoms(*events, **shown) == []


@pytest.mark.parametrize(
    ("events", "shown"),
    [
        ([asked(BROKEN), asked(BROKEN, name="Other")], {}),
        ([asked(BROKEN, id=1), asked(began=11, id=2)], {}),
        ([asked(BROKEN), logged(f"ApolloError: {BROKEN}", uncaught=True)], {}),
        ([asked(BROKEN)], {"typed": True, "text": BROKEN}),
        ([asked('Cannot query field "x"', "BAD_REQUEST")], {"typed": True, "text": "None"}),
        ([asked("Item not found")], {"alerts": ["Failed to load the item"]}),
        ([asked("id is required", "BAD_USER_INPUT")], {"text": "Items"}),
    ],
)
def test_other_errors_are_one_finding_for_each_cause(events, shown):
    [symptom] = symptoms(*events, **shown)
    assert symptom.kind == "request-failed"
    assert symptom.title.startswith("Item failed: ")


@pytest.mark.parametrize("line", [f"Oh no: {BROKEN}", "[Graphql error] {path: Array(1)}"])
def test_an_error_that_is_also_logged_stays_a_console_error(line):
    [symptom] = symptoms(asked(BROKEN), logged(line))
    assert (symptom.kind, symptom.severity) == ("console-error", "major")
    assert f"(Item) got an error in a 200 reply: {BROKEN}" in symptom.detail


def test_an_error_that_is_logged_twice_is_one_finding():
    lines = [logged(f"[Item] {BROKEN}"), replace(logged(f"[toast] {BROKEN}"), at=11)]
    assert len(symptoms(asked(BROKEN), asked(BROKEN, name="Other"), *lines)) == 1


def test_a_call_that_is_taken_back_is_awaited_no_longer():
    url = "ws://localhost/graphql"
    in_band = ReplyErrors(lambda _: True, lambda _: None, Limits())
    in_band.message(url, SUBSCRIBE, sent=True)
    assert [each.operation for each in in_band.awaited] == ["Logs"]
    in_band.message(url, '{"id":"1","type":"complete"}', sent=True)
    assert in_band.awaited == []


def test_an_expiry_in_a_reply_is_noticed_unless_it_was_renewed():
    expired = asked("Sign in first", "UNAUTHENTICATED")
    assert signs_of_expiry(observed(expired)) == {"call of Item"}
    assert signs_of_expiry(observed(expired, asked(began=11))) == set()
    assert signs_of_expiry(observed(asked("For managers", "FORBIDDEN"))) == set()
