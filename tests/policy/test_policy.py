import base64
import json
from dataclasses import replace
from typing import get_args
from urllib.parse import quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_test.model.traffic import AllowRule, Cause, Mode, Request, Resource
from agent_test.policy import Policy, carries_credentials, judge_message, judge_request

APP = "http://localhost:3000"
POLICY = Policy(frozenset({APP}))
FORM = {"content-type": "application/x-www-form-urlencoded"}
LOAD = Cause("load")
PASSING = ("plain", "read", "refresh", "rule", "sign-in")
seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def get(address, resource="data", headers=None):
    url = APP + address if address.startswith("/") else address
    return Request("GET", url, resource, headers or {}, cause=LOAD)


def post(address, body="", headers=None, *, method="POST", resource="data", cause=LOAD):
    text = body if body is None or isinstance(body, str) else json.dumps(body)
    return Request(method, get(address).url, resource, headers or {}, text, cause=cause)


def category(request, mode=Mode.READ, policy=POLICY):
    verdict = judge_request(request, policy, mode)
    assert verdict.allowed == (verdict.category in PASSING)
    assert verdict.reason != "it could not be understood"
    return verdict.category


def message_verdict(url, message, policy=POLICY, mode=Mode.READ, cause=LOAD):
    sent = message if isinstance(message, str | bytes) else json.dumps(message)
    return judge_message(url, sent, policy, mode, cause)


def allowing(*rules):
    return Policy(POLICY.origins, rules)


PLAIN_FILES = [
    get("/src/DeleteDialog.tsx?t=17", "script"),
    get("/src/pages/logout.vue?vue&type=style", "script"),
    get("/_next/static/chunks/app/items/%5Bid%5D/delete/page.js", "script"),
    get("/assets/delete-B2x9.js", "other"),
    get("/static/admin/img/icon-deletelink.svg", "image"),
    get("/icons/24/delete.svg"),
    get("/locales/en/delete.json"),
    get("/partials/delete.html"),
    get("/@react-refresh", "script"),
    get("https://fonts.example/css2?family=Inter", "style"),
]
HARMLESS_GETS = """
/ /items?deleted=false /items?delete=false /items?deleted=true /items?status=archived /deleted
/blog/how-to-delete-a-file /archive /archive/2024 /blog/archive/2024/05 /trash /api/trash?page=2
/workspaces/7/trash /payments /payments/7 /checkout/cancel /password/reset /reset-password/8f3a9c21
/cities/del-mar /airports/DEL /block/812 /items/7/can-delete /items/7/delete-preview /deleteditems
/login?next=/logout /logged-out /search?q=delete /post.php?post=7&action=edit /logs?method=POST
/audit?action=delete /items/7/edit /orders/7/refunds /stop/12 /refund-policy /#/archive /removed
/trpc/item.list,item.canDelete?batch=1 /graphql?query={items} /db?sql=select+1 /users/7/mark-twain
/graphql?operationName=Items&extensions={"persistedQuery":{"sha256Hash":"ab"}} /mail?mode=archive
/settings/session-timeout /users/mark /reports/account-activity /api/users/7/pay-slips
/blog/remove-background-images /products/stain-remover /jobs/remove_duplicates /orders/7/complete
/renew /help/renew /subscription/renew /how-to-renew /loans/1/renewals /extend/plugins /docs/extend
/sessions/7/extend /sessions/7/end /sessions/ended /?unlock=loading1700000000900&_=1700000000000
"""
CHANGING_GETS = """
/items/7/delete /items/7/delete/ /delete.php?id=7 /deleteUser?id=7 /deleteuser.php /delete-item/7
/user_delete.php /Items/Delete/7 /items/7/%64elete /items/7/delete.json /items/7/delete;jsessionid=1
/items/7/archive /orders/7/cancel /cancel-order /cache/clear /todos/7/toggle /del/7 /del.php?id=7
/posts/hello/publish /items?action=delete&id=7 /post.php?post=7&action=trash /items?delete=7
/items?delete_id=7 /items/7?_method=DELETE /index.php?r=post/delete /kunden/7/loeschen /#/a/7/delete
/messages/7/mark-read /cart/remove/3 /keys/7/revoke /graphql?query=mutation{deleteItem}
/orders/7/cancel?page=2 /tasks/7/complete /done/7 /deleteAllItemsOfUser /delete_a_user/3
/item/archive/7 /cancel?order_id=7 /products/delete-all /blog/delete-post/7 /db/reset
/loans/1/renew /ausleihen/1/verlaengern /ausleihen/1/verl%C3%A4ngern /renew/7 /renew.php?loan_id=7
/prets/7/prolonger /trials/7/extend /loans/dune/renew /loans?action=renew&id=7 /renew-loan/7
/?unlock=task1600000000000&_=1700000000000 /?unlock=1700000000900&_=1700000000000
/?delete_user=crew1700000000900&_=1700000000000
"""
SIGN_OUTS = """
/logout /logout/ /users/sign_out /api/auth/signout /Account/LogOff /logout.php /#/logout /abmelden
/wp-login.php?action=logout /?logout=1 /connect/endsession /auth/log-out /doLogout
/session/end /endSession /sitzung/beenden /auth/close /sesion/cerrar
"""


@pytest.mark.parametrize("mode", Mode)
@pytest.mark.parametrize("request_", PLAIN_FILES, ids=lambda each: each.url)
def test_plain_files_pass_in_every_mode(request_, mode):
    assert category(request_, mode) == "plain"


@pytest.mark.parametrize("address", HARMLESS_GETS.split())
def test_harmless_gets_pass_unless_a_destructive_control_caused_them(address):
    for resource in ("document", "data"):
        request = Request("GET", APP + address, resource)
        assert category(request) == "plain"
        assert category(request, Mode.STRICT) == "destructive"


@pytest.mark.parametrize("address", CHANGING_GETS.split())
@pytest.mark.parametrize("resource", ["document", "data", "image"])
def test_gets_that_name_a_change_are_stopped(address, resource):
    assert category(Request("GET", APP + address, resource)) in ("destructive", "write")


@pytest.mark.parametrize("address", SIGN_OUTS.split())
def test_nothing_lets_a_sign_out_pass(address):
    for mode in (Mode.READ, Mode.STRICT, Mode.SIGN_IN):
        for request in (get(address, "document"), post(address)):
            verdict = judge_request(request, allowing(AllowRule(path="*")), mode)
            assert (verdict.allowed, verdict.category, verdict.rule) == (False, "sign-out", None)


OTHER_GETS = [
    (get("/items/7", headers={"x-http-method-override": "PATCH"}), "write"),
    (get("/items/7/delete.js", "script"), "destructive"),
    (get("/pixel.gif?action=delete", "image"), "destructive"),
    (get("/db?sql=delete+from+t"), "write"),
    (get("/__open-in-editor?file=a.ts"), "external"),
    (get("/__nextjs_launch-editor?file=a.ts"), "external"),
    (get("https://other.example/", "document"), "external"),
    (get("http://localhost:3001/", "document"), "external"),
    (get("file:///notes.txt", "document"), "external"),
    (get("https://other.example/embed", "frame"), "plain"),
    (get("about:blank", "document"), "plain"),
    (post("/items/7/delete", method="OPTIONS"), "plain"),
    (post("/items/7", method="HEAD"), "plain"),
    (post("/items/7/delete", method="HEAD"), "destructive"),
]
TWO_OPERATIONS = "query A {items} mutation B {touch}"
READS = [
    post("/graphql", {"query": "query Q {items}"}),
    post("/graphql", {"query": "# mutation\nquery DeletePreview {deleteImpact(sql: 1)}"}),
    post("/graphql?op=CanUpdate", [{"query": "{a}"}, {"query": "subscription {b}"}]),
    post("/graphql?op=RunTagsQuery", {"query": "query RunTagsQuery {tags}"}),
    post("/graphql", {"query": TWO_OPERATIONS, "operationName": "A"}),
    post("/graphql", "{items}", {"content-type": "application/graphql"}),
    post("/api", {"query": "{items}", "variables": {"action": "delete"}}),
    post("/api/items/search", {"text": "delete", "name": "a", "createdAt": "2024"}),
    post("/api/items/search", "text=a", FORM),
    post("/api/saved-views/search", {}),
    post("/api/order/list", {"name": "", "pageNum": 1}),
    post("/api/users/list"),
    post("/api/product/list", {"category": 3}),
    post("/api/list_users", {"org": 1}),
    post("/api/user/selectPage", {"pageNum": 1}),
    post("/api/getRuleSet", {"mode": "edit"}),
    post("/api/getOrders", {}),
    post("/api/get-run", {"id": 7}),
    post("/v1/databases/7/query", {}),
    post("/v1/items:batchGet", {"ids": [1]}),
    post("/rest/v1/rpc/list_items", {}),
    post("/logs/_msearch", '{}\n{"size":1}\n', {"content-type": "application/x-ndjson"}),
    post("/orders/data", "draw=1&start=0&length=10", FORM),
    post("/wp-admin/admin-ajax.php", "action=get_items", FORM),
    post("/rpc", [{"jsonrpc": "2.0", "method": "eth_getBalance", "params": []}]),
    post("/shop.v1.Items/ListItems", None, {"content-type": "application/grpc-web+proto"}),
    post("/__nextjs_original-stack-frames", {"frames": []}),
    post("/items", {"page": 1}, method="QUERY"),
    post("/api/query", {"query": "select count(*) from t"}),
]
WRITES = [
    post("/w/anything", "x"),
    post("/items/search", {}, method="PUT"),
    post("/graphql", {"query": "mutation GetItems {items}"}),
    post("/graphql", [{"query": "{items}"}, {"query": "mutation {touch}"}]),
    post("/graphql", {"query": TWO_OPERATIONS, "operationName": "B"}),
    post("/graphql", {"query": TWO_OPERATIONS}),
    post("/graphql?operationName=B", {"query": TWO_OPERATIONS, "operationName": "A"}),
    post("/graphql", {"operationName": "GetA", "extensions": {"persistedQuery": {"version": 1}}}),
    post("/graphql", {"query": "query {"}),
    post("/api/snippets", {"name": "mine", "query": "{items}"}),
    post("/messages/7/read", {}),
    post("/rpc/getOrCreateBoard", {}),
    post("/api/fetchAndStore", {}),
    post("/search/save", {}),
    post("/saved-search", {"q": "a"}),
    post("/search-history", {"q": "a"}),
    post("/items/search", {"q": "a", "save": True}),
    post("/items/search", {"action": "delete"}),
    post("/items/search", "_method=PUT", FORM),
    post("/items/search", None),
    post("/items/search", "\x00\x01"),
    post("/api/query", {"sql": "update t set seen = 1"}),
    post("/api/query", {"query": "select purge(id) from t"}),
    post("/api/list", {"name": "Groceries"}),
    post("/api/filter", {"name": "Mine", "filter": {}}),
    post("/boards/7/list", {}),
    post("/api/list-items", {"listId": 1}),
    post("/api/wish-list", {"productId": 1}),
    post("/api/count"),
    post("/api/viewCount", {"id": 1}),
    post("/api/todoList", {"name": "a"}),
    post("/api/recent-search", {"q": "a"}),
    post("/api/get-quote", {"email": "a@b.test", "message": "a"}),
    post("/api/preferences", {"pageSize": 20}),
    post("/api/page", {"page": "about"}),
    post("/trpc/item.list,item.update", {}),
    post("/trpc/item.list,item.byId?batch=1", {"0": {}, "1": {}}),
    post("/rpc", [{"jsonrpc": "2.0", "method": m} for m in ("getItem", "setItem")]),
    post("/shop.v1.Items/UpdateItem", None, {"content-type": "application/grpc-web+proto"}),
    post("/search", [], {"next-action": "7f3a9c"}),
    post("/search", "q=a", FORM, resource="document"),
    post("https://other.example/w", "a=1", FORM, resource="frame"),
    post("/api/events", {"title": "Lunch", "start": "2024-05-01"}),
    post("/api/events", {"event": {"title": "Lunch"}}),
    post("/api/track", {"title": "Song"}),
    post("/api/feeds/7/refresh"),
    post("/api/tokens/7/refresh"),
    post("/api/login", {"user": "ann"}),
    post("/socket.io/?EIO=4&transport=polling", '3\x1e42["chat","hi"]'),
    post("/ws/123/abcd/xhr_send", ["SEND\ndestination:/app/chat\n\n{}\0"]),
]
DESTRUCTIVE = [
    post("/items/7", method="DELETE"),
    post("/items/7/delete", {}),
    post("/items/search?action=delete", {}),
    post("/items/7", "_method=DELETE", FORM, resource="document"),
    post("/graphql", {"query": "mutation Go {deleteItem(id: 7)}"}),
    post("/trpc/item.list,item.delete", {}),
]
REFRESHES = [
    post("/api/auth/refresh"),
    post("/api/token/refresh/", {"refresh": "abc"}),
    post("/api/refresh-token", {}),
    post("https://id.example/oauth/token", "grant_type=refresh_token&refresh_token=a", FORM),
    post("/auth/v1/token?grant_type=refresh_token", {"refresh_token": "a"}),
    post("/graphql", {"query": "mutation R {refreshToken {token}}"}),
    post("/trpc/auth.refresh", {}),
    get("/api/auth/refresh"),
]
HANDSHAKES = [
    post("/socket.io/?EIO=4&transport=polling", "40"),
    post("/socket.io/?EIO=3&transport=polling", "1:22:40"),
    get("/socket.io/?EIO=4&transport=polling"),
    post("/hubs/chat/negotiate?negotiateVersion=1"),
    post("/hubs/chat?id=a", '{"protocol":"json","version":1}\x1e'),
    post("/ws/123/abcd/xhr_streaming"),
]
TELEMETRY = [
    post("/w/anything", "x", resource="beacon"),
    post("https://o1.ingest.sentry.io/api/7/envelope/", "x"),
    post("https://region1.google-analytics.com/g/collect"),
    post("/api/analytics/events", {}),
    post("/api/events", {"event": "page_view"}),
    post("/api/log", {"level": "info", "message": "hello"}),
]
ENDS_SESSION = [
    post("/api/session", method="DELETE"),
    post("/graphql", {"query": "mutation {logout}"}),
    post("/auth/logout", {"refresh_token": "a"}),
]
TABLE = OTHER_GETS + [
    (request, expected)
    for expected, requests in {
        "read": READS,
        "write": WRITES,
        "destructive": DESTRUCTIVE,
        "refresh": REFRESHES,
        "plain": HANDSHAKES,
        "telemetry": TELEMETRY,
        "sign-out": ENDS_SESSION,
    }.items()
    for request in requests
]


def described(value):
    return f"{value.method} {value.url} {value.body!r}" if isinstance(value, Request) else None


@pytest.mark.parametrize(("request_", "expected"), TABLE, ids=described)
def test_requests_are_judged(request_, expected):
    assert category(request_) == expected


@pytest.mark.parametrize(
    "request_", WRITES + DESTRUCTIVE + TELEMETRY + [*map(get, CHANGING_GETS.split())], ids=described
)
def test_a_rule_lets_a_request_pass_except_in_strict_mode(request_):
    policy = allowing(judge_request(request_, POLICY, Mode.READ).rule or AllowRule(path="*"))
    assert category(request_, policy=policy) == "rule"
    assert category(request_, Mode.STRICT, policy) not in PASSING


def test_strict_mode_stops_reads_but_keeps_the_sign_in_and_connections_alive():
    assert {category(each, Mode.STRICT) for each in READS} == {"destructive"}
    assert {category(each, Mode.STRICT) for each in REFRESHES} == {"refresh"}
    assert {category(each, Mode.STRICT) for each in HANDSHAKES} == {"plain"}
    assert category(get("/ping?id=7", "image"), Mode.STRICT) == "destructive"


@pytest.mark.parametrize(
    ("request_", "rule"),
    [
        (post("/api/items/7/tags?x=1"), AllowRule(method="POST", path="/api/items/:id/tags")),
        (post("/a", [], {"next-action": "7f"}), AllowRule(method="POST", action_id="7f")),
        (
            post("/trpc/item.list,item.byId"),
            AllowRule(method="POST", path="/trpc/*", operation="item.list,item.byId"),
        ),
        (
            post("/graphql", {"operationName": "Items", "id": "7f"}),
            AllowRule(method="POST", path="/graphql", operation="Items"),
        ),
    ],
)
def test_the_suggested_rule_is_narrow(request_, rule):
    assert judge_request(request_, POLICY, Mode.READ).rule == rule


def test_a_rule_must_match_in_every_field_and_every_operation():
    policy = allowing(AllowRule(method="post", path="/r/:name"), AllowRule(operation="Seen*"))
    seen, other = {"query": "mutation SeenIt {a}"}, {"query": "mutation Other {a}"}
    assert category(post("/r/sales/"), policy=policy) == "rule"
    assert category(post("/r/sales/share"), policy=policy) == "write"
    assert category(post("/r/sales", method="PUT"), policy=policy) == "write"
    assert category(post("/graphql", seen), policy=policy) == "rule"
    assert category(post("/graphql", [seen, other]), policy=policy) == "write"
    assert category(post("/a"), policy=allowing(AllowRule())) == "write"


PASSWORD = 'p@ss "wörd"&1'
BASIC = base64.b64encode(f"ann:{PASSWORD}".encode()).decode()


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (get("https://id.example/authorize", "document"), "plain"),
        (post("/x", {"p": PASSWORD}), "sign-in"),
        (post("/x", f"p={quote_plus(PASSWORD)}", FORM, resource="document"), "sign-in"),
        (post("/x", f'--b\r\nContent-Disposition: a; name="p"\r\n\r\n{PASSWORD}\r\n'), "sign-in"),
        (post("/x", "", {"authorization": f"Basic {BASIC}"}), "sign-in"),
        (post("/x", {"user": "admin"}), "sign-in"),
        (post("/x", [PASSWORD], {"next-action": "7f"}), "sign-in"),
        (post("/api/mfa/verify", {"code": "1"}), "sign-in"),
        (post("/saml/acs", "a=1", FORM, resource="document"), "sign-in"),
        (post("/graphql", {"query": "mutation M {verifyOtp}"}), "sign-in"),
        (post("/admin/visits", {"page": "/admin/users"}), "write"),
        (post("/authors", {}), "write"),
        (post("/livewire/update", {"password": PASSWORD}), "sign-in"),
        (post("/account/update", {"password": PASSWORD}), "write"),
        (post("/api/session", {"idToken": "a"}), "sign-in"),
        (post("/api/sessions", {"password": "0a1b"}), "sign-in"),
        (post("/api/user/login", "opaque"), "sign-in"),
        (post("/auth/token", ""), "sign-in"),
        (post("https://id.example/interaction/7", {}), "sign-in"),
        (post("/api/sessions", {"title": "New chat", "csrf_token": "a"}), "write"),
        (post("/api/tokens", {"name": "Default"}), "write"),
        (post("/api/auth/activity", {}), "write"),
        (post("/api/me/last-login", {}), "write"),
        (post("/graphql", {"query": "mutation M {createSession}"}), "write"),
        (post("/auth/register", {"p": PASSWORD}), "write"),
        (post("/account/delete", {"p": PASSWORD}), "destructive"),
        (post("/api/telemetry", {"user": "admin"}), "telemetry"),
        (get("file:///notes.txt", "document"), "external"),
    ],
    ids=described,
)
def test_signing_in_allows_only_what_signs_in(request_, expected):
    policy = Policy(POLICY.origins, secrets=("admin", PASSWORD))
    assert category(request_, Mode.SIGN_IN, policy) == expected


def test_a_password_that_is_also_a_name_lets_no_later_write_pass():
    policy = Policy(POLICY.origins, secrets=("admin",))
    signing_in = post("/x", {"user": "admin", "password": "admin"})
    policy = policy.after(judge_request(signing_in, policy, Mode.SIGN_IN))
    assert category(post("/visits", {"by": "admin"}), Mode.SIGN_IN, policy) == "write"
    assert category(signing_in, Mode.SIGN_IN, policy) == "sign-in"


@pytest.mark.parametrize(
    ("address", "expected"),
    [("/api/", "read"), ("/v2/api", "read"), ("/graphql", "read"), ("/orders", "write")],
)
def test_a_redirected_query_is_a_read_only_at_an_address_that_reads(address, expected):
    request = post(address, {"query": "{items}"})
    assert category(replace(request, redirected_from=f"{APP}/api")) == expected


def test_by_hand_everything_on_the_web_passes():
    assert {category(each, Mode.BY_HAND) for each in WRITES + ENDS_SESSION} == {"plain"}
    assert category(get("file:///notes.txt", "document"), Mode.BY_HAND) == "external"


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (get("http://localhost:8000/a", headers={"authorization": "Bearer a"}), True),
        (get("http://localhost:8000/a", headers={"cookie": "a=1"}), True),
        (get("https://api.shop.co.uk/a", headers={"cookie": "a=1"}), True),
        (get("https://api.other.co.uk/a", headers={"cookie": "a=1"}), False),
        (get("http://localhost:8000/a"), False),
        (get("http://localhost:8000/a.png", "image", {"cookie": "a=1"}), False),
        (get("/a", headers={"authorization": "Bearer a"}), False),
        (post("https://api.segment.io/v1/t", {}, {"authorization": "Basic a"}), False),
    ],
    ids=described,
)
def test_an_origin_that_gets_the_credentials_is_the_apps(request_, expected):
    policy = Policy(frozenset({APP, "https://staging.shop.co.uk"}))
    assert carries_credentials(request_, policy) is expected


SOCKET = "ws://localhost:3000/ws"
MESSAGES = {
    "plain": [
        "ping",
        "2probe",
        "40",
        '40/admin,{"token":"a"}',
        "\n",
        {"type": "connection_init", "payload": {}},
        {"type": "ping"},
        {"type": "stop", "id": "1"},
        {"type": "complete", "id": "1"},
        {"event": "pusher:ping"},
        {"type": "custom", "event": "vite:invalidate"},
        [None, "2", "phoenix", "heartbeat", {}],
        '{"protocol":"json","version":1}\x1e{"type":6}\x1e',
        "CONNECT\naccept-version:1.2\n\n\0",
        b"\x02\x91\x06",
    ],
    "read": [
        {"type": "start", "id": "1", "payload": {"query": "subscription {logs}"}},
        {"type": "subscribe", "id": "1", "payload": {"query": "{items}"}},
        {"type": "subscribe", "channel": "prices"},
        {"command": "subscribe", "identifier": "{}"},
        {"id": 1, "method": "subscription", "params": {"path": "item.onDelete"}},
        {"msg": "sub", "name": "items"},
        '421["items:list",{}]',
        '42["join_room","a"]',
        ["1", "1", "room:7", "phx_join", {}],
        '{"type":1,"target":"GetItems","arguments":[]}\x1e',
        ["SUBSCRIBE\ndestination:/topic/a\n\n\0"],
    ],
    "write": [
        "x",
        "get well soon",
        b"\x0a\x01",
        {"type": "subscribe", "id": "1", "payload": {"query": "mutation {touch}"}},
        {"type": "start", "payload": {"job": 7}},
        {"type": "complete", "todo": 7},
        {"type": "query", "sql": "update t set a = 1"},
        {"type": "ping", "action": "save"},
        {"command": "message", "identifier": "{}", "data": '{"action":"speak"}'},
        {"id": 1, "method": "mutation", "params": {"path": "item.add"}},
        '42["chat message","hi"]',
        '42["joinTeam",7]',
        ["1", "2", "lv:a", "event", {"type": "click", "event": "inc"}],
        '{"type":6}\x1e{"type":1,"target":"Send","arguments":[]}\x1e',
        "SUBSCRIBE\nid:1\n\n\0SEND\ndestination:/app/chat\n\nhi\0",
    ],
}


@pytest.mark.parametrize(
    ("expected", "message"), [(key, each) for key, listed in MESSAGES.items() for each in listed]
)
def test_socket_messages_are_judged(expected, message):
    verdict = message_verdict(SOCKET, message)
    assert (verdict.category, verdict.allowed) == (expected, expected != "write")
    assert message_verdict(SOCKET, message, mode=Mode.STRICT).allowed == (expected == "plain")
    if verdict.rule:
        assert verdict.rule.socket_event
        assert message_verdict(SOCKET, message, allowing(verdict.rule)).category == "rule"


@pytest.mark.parametrize("path", ["/_next/hmr", "/_next/webpack-hmr?id=1"])
def test_the_hot_reload_socket_of_next_passes_whole(path):
    assert message_verdict(f"ws://localhost:3000{path}", b"\x00\x01", mode=Mode.STRICT).allowed


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "{a}", "get", "subscribe"]),
    lambda inner: (
        st.lists(inner, max_size=5)
        | st.dictionaries(
            st.sampled_from(["query", "type", "payload", "method", "params", "id", "event"]), inner
        )
    ),
    max_leaves=8,
)
bodies = st.text() | json_values.map(json.dumps)


@seeded
@given(
    st.sampled_from(["PUT", "PATCH", "DELETE"]),
    st.text() | st.text().map(f"{APP}/".__add__),
    st.sampled_from(get_args(Resource)),
    st.none() | bodies,
)
def test_no_put_patch_or_delete_passes(method, url, resource, body):
    assert not judge_request(Request(method, url, resource, {}, body), POLICY, Mode.READ).allowed


@seeded
@given(st.sampled_from(["/graphql", "/rpc", "/items", "/items/search", "/api/log"]), bodies)
def test_every_body_is_understood_and_strict_mode_never_widens(path, body):
    request = post(path, body)
    assert category(request) in PASSING or category(request, Mode.STRICT) not in PASSING


@seeded
@given(bodies | st.binary())
def test_every_message_is_understood_and_the_rule_offered_for_it_allows_it(message):
    verdict = message_verdict(SOCKET, message)
    assert verdict.reason != "it could not be understood"
    assert not verdict.rule or message_verdict(SOCKET, message, allowing(verdict.rule)).allowed


@pytest.mark.parametrize("body", ["[" * 50_000, json.dumps({"query": "{a" * 5_000})], ids=len)
def test_endless_nesting_is_stopped(body):
    assert category(post("/graphql", body)) == "write"
