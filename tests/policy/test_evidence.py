"""What a POST or a socket message needs in order to pass, by what caused it."""

from dataclasses import replace

import pytest

from agent_test.model.page import Control, FieldInfo, Row
from agent_test.model.steps import Step
from agent_test.model.traffic import Cause, Mode, Request
from agent_test.policy import Policy, judge_request
from agent_test.policy.controls import cause_of
from tests.policy.test_policy import (
    APP,
    FORM,
    POLICY,
    SOCKET,
    allowing,
    category,
    described,
    get,
    message_verdict,
    post,
)

KINDS = ("load", "reading", "choice", "unclear", "command", "submit")  # from the least suspect
GRPC = {"content-type": "application/grpc-web+proto"}
TYPED = "agent test"


def livewire(*, calls=(), **updates):
    called = [{"method": name, "params": []} for name in calls]
    return post("/livewire/update", {"components": [{"calls": called, "updates": updates}]})


def odoo(method):
    params = {"model": "res.partner", "method": method}
    return post("/web/dataset/call_kw", {"jsonrpc": "2.0", "method": "call", "params": params})


# Each under the most suspect cause that still lets it pass.
PASSES_UP_TO = {
    "submit": [
        post("/graphql", {"query": "{items}"}),
        post("/logs/_search", {"query": {"match_all": {}}}),
        post("/Orders.aspx", "__EVENTTARGET=G&__EVENTARGUMENT=Page%242&__VIEWSTATE=a", FORM),
        post("/odata/$batch", "--b\r\n\r\nGET Orders HTTP/1.1\r\n\r\n--b--"),
        odoo("web_read"),
        livewire(calls=["gotoPage"]),
    ],
    "command": [
        post("/api/items/search", {"q": "a", "page": 1}),
        post("/api/ds/query", {"queries": [{"rawSql": "SELECT max(a) FROM t"}]}),
    ],
    "unclear": [
        post("/api/kunden/abrufen", {"q": "a", "page": 1}),
        post("/api/dataset", {"database": 1, "query": {"source-table": 2}}),
        post("/api/sales/stats", {"from": "2024-01-01", "to": "2024-02-01"}),
        post("/Items_Read", "sort=name-asc&page=1&pageSize=20", FORM),
        post("/api/card/7/query", {"parameters": []}),
        post("/wp-admin/admin-ajax.php", "action=load_more_posts&page=2", FORM),
        post("/shop.v1.Items/GetItem", None, GRPC),
        post("/api/orders/list", {"name": "Ann", "pageNum": 1, "pageSize": 20}),
    ],
    "choice": [
        post("/api/getOrders", {}),
        post("/Orders.asmx", "<s:Envelope><s:Body><GetOrders/></s:Body></s:Envelope>"),
    ],
    "reading": [
        post("/api/artiklar/sok", {"id": 3}),
        post("/_dash-update-component", {"output": "sales.figure", "changedPropIds": ["a.value"]}),
        post("/api/OrderList", {}),
        post("/api/orders", {"page": 2}),
        post("/api/products", {"q": "mug"}),
        post("/orders", [{"page": 2, "sort": "name"}], {"next-action": "7f"}),
        livewire(calls=["sortBy"]),
        livewire(search="mug"),
    ],
    "load": [post("/api/loadBoard", {"id": 7})],
}
NEVER = [
    post("/api/TodoList", {"name": "Groceries"}),
    post("/Inventory/StockCount", "sku=A1&quantity=4", FORM),
    post("/rest/v1/rpc/increase_like_count", {"post_id": 5}),
    post("/api/trpc/board.getOrMake", {}),
    post("/presets", {"collection": "a", "filter": {"b": 1}, "page": 1}),
    post("/api/me/table-state", {"sort": "name", "page": 2}),
    post("/api/search-log", {"q": "mug"}),
    post("/api/orders", {"sort": "name"}),
    post("/wizard/details", {"street": "a", "city": "b", "zip": "c", "country": "d"}),
    post("/api/query", {"sql": "select * into copy from t"}),
    post("/odata/$batch", "--b\r\n\r\nGET A HTTP/1.1\r\n\r\n--b\r\n\r\nMERGE A HTTP/1.1\r\n"),
    post("/Orders.aspx", "__EVENTTARGET=G&__EVENTARGUMENT=Update%240&__VIEWSTATE=a", FORM),
    livewire(calls=["gotoPage", "add"]),
    livewire(title="Lunch"),
    odoo("action_confirm"),
    livewire(calls=["marcarCobrada"]),
    post("/api/search/history", {"q": "mug"}),
    post("/messages/7/read", {}),
    post("/_dash-update-component", {"output": "a.figure", "changedPropIds": ["b.n_clicks"]}),
]
CASES = [(each, KINDS[: KINDS.index(k) + 1]) for k, some in PASSES_UP_TO.items() for each in some]


def passes(request, cause, policy=POLICY):
    return category(replace(request, cause=cause), policy=policy) in ("read", "plain")


@pytest.mark.parametrize(("request_", "kinds"), CASES + [(r, ()) for r in NEVER], ids=described)
def test_the_more_suspect_its_cause_the_more_evidence_a_post_needs(request_, kinds):
    assert tuple(kind for kind in KINDS if passes(request_, Cause(kind))) == kinds


@pytest.mark.parametrize(
    ("message", "kinds"),
    [
        ({"command": "subscribe", "identifier": "{}"}, KINDS),
        ({"t": "d", "d": {"r": 2, "a": "q", "b": {"p": "/todos"}}}, KINDS),
        ({"type": "ping"}, KINDS),
        ({"type": "ack", "alert": 7}, KINDS[:4]),
        ({"type": "subscribe", "channel": "prices"}, KINDS[:4]),
        ('42["subscribe",{"list":7}]', KINDS[:3]),
        ('{"type":1,"target":"GetCount","arguments":[]}\x1e', KINDS[:3]),
        (["1", "2", "lv:a", "event", {"type": "click", "event": "next_page"}], KINDS[:2]),
        ('42["subscribe",{"email":"a@example.com"}]', ()),
        ('42["unsubscribe",{"email":"a@example.com"}]', ()),
        (["1", "2", "lv:a", "event", {"type": "click", "event": "increase_count"}], ()),
        ({"t": "d", "d": {"r": 2, "a": "p", "b": {"p": "/todos"}}}, ()),
    ],
)
def test_socket_messages_need_the_same_evidence(message, kinds):
    passed = (k for k in KINDS if message_verdict(SOCKET, message, cause=Cause(k)).allowed)
    assert tuple(passed) == kinds


def test_typed_text_is_sent_only_to_a_search():
    typing = Cause("reading", typed=(TYPED,))
    assert not passes(post("/api/notes/data", {"memo": TYPED}), typing)
    assert passes(post("/api/notes/data", {"memo": "other"}), typing)
    assert passes(post("/api/notes/search", {"memo": TYPED}), typing)


def test_a_command_may_ask_again_for_what_the_page_loads_with():
    policy, listing = Policy(POLICY.origins), post("/api/orders/list", {"shop": 1})
    assert not passes(listing, Cause("command"), policy)

    policy = policy.after(judge_request(listing, policy, Mode.READ))
    assert passes(post("/api/orders/list", {"shop": 2, "page": 3}), Cause("command"), policy)
    assert not passes(post("/api/orders/list", {"shop": 1, "paid": 1}), Cause("command"), policy)
    assert not passes(listing, Cause("submit"), policy)


def test_what_is_posted_to_the_address_of_a_post_form_is_that_form():
    cause = Cause("reading", form=f"{APP}/tasks/list/")
    assert not passes(post("/tasks/list/", "page=2", FORM), cause)
    assert passes(post("/users/list/", "page=2", FORM), cause)


@pytest.mark.parametrize(
    ("address", "expected"),
    [("/x.php?id=5", False), ("/api/users?page=1", True), ("/api/invoices/5", True)],
)
def test_a_command_sends_only_the_gets_that_ask_for_records(address, expected):
    assert passes(get(address), Cause("command", ("Approve",), page=APP)) is expected
    assert passes(get(address), Cause("unclear", ("Invoice",), page=APP))


@pytest.mark.parametrize(
    ("request_", "cause", "offered"),
    [
        (post("/api/board", {"id": 7}), Cause("load"), True),
        (post("/api/getOrders", {}), Cause("command"), True),
        (post("/search", "q=a", FORM, resource="document"), Cause("submit", searches=True), True),
        (post("/orders", "q=a", FORM, resource="document"), Cause("submit", searches=True), False),
        (post("/orders", "a=1", FORM, resource="document"), Cause("submit"), False),
        (post("/api/board", {"id": 7}), Cause("command"), False),
        (post("/presets", {"layout": "cards"}), Cause("load"), False),
        (post("/api/tasks", {"title": "a"}), Cause("unclear"), False),
        (post("/api/tasks/7/zap"), Cause("unclear"), False),
        (post("/users/me", {}, method="PATCH"), Cause("load"), False),
        (post("/api/getOrders", {}, method="PUT"), Cause("load"), False),
        (post("/api/getOrders", {}, method="DELETE"), Cause("load"), False),
        (post("/graphql", {"query": "mutation Seen {touch}"}), Cause("load"), False),
        (get("/items/7/delete"), Cause("load"), False),
    ],
    ids=described,
)
def test_no_rule_is_offered_for_what_is_plainly_a_write(request_, cause, offered):
    request: Request = replace(request_, cause=cause)
    verdict = judge_request(request, POLICY, Mode.READ)
    assert (verdict.allowed, verdict.rule is not None) == (False, offered)
    assert not offered or category(request, policy=allowing(verdict.rule)) == "rule"


def control(name, role="button", gesture="click", **more):
    return Control(1, role, name, gesture, "", "", **more)


IN_A_TABLE = Row("list", 0, 3, "Mug", tabular=True, traits=())


@pytest.mark.parametrize(
    ("used", "action", "kind"),
    [
        (control("Next"), "click", "reading"),
        (control("Далее", language="ru"), "click", "reading"),
        (control("3"), "click", "reading"),
        (control("Total", heading=True), "click", "reading"),
        (control("Approve", "tab"), "click", "reading"),
        (control("Load more"), "click", "reading"),
        (control("Followers", "link", href=f"{APP}/users/5/followers"), "click", "reading"),
        (control("Suche", "textbox", "fill", entry=FieldInfo("text")), "fill", "reading"),
        (control("Sort by", "combobox", "select", entry=FieldInfo("select")), "select", "reading"),
        (control("Title", "textbox", "fill", entry=FieldInfo("text")), "fill", "choice"),
        (control("Add list", "link", href=f"{APP}/#new"), "click", "unclear"),
        (control("Sales"), "click", "unclear"),
        (control("Get coupon"), "click", "unclear"),
        (control("Apply filters"), "click", "unclear"),
        (control("Next", submits=True), "click", "unclear"),
        (control("Save filter"), "click", "command"),
        (control("Title", "textbox", "fill", entry=FieldInfo("text")), "press", "command"),
        (control("Alerts", "switch"), "click", "command"),
        (
            control("Mug", "checkbox", entry=FieldInfo("checkbox"), row=IN_A_TABLE),
            "click",
            "command",
        ),
        (control("Approve", "link", href=f"{APP}/x.php?id=5"), "click", "command"),
        (control("Search", submits=True, posts_to=APP), "click", "submit"),
        (
            control("Title", "textbox", "fill", entry=FieldInfo("text"), posts_to=APP),
            "press",
            "submit",
        ),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_a_control_is_a_reading_gesture_a_command_or_neither(used, action, kind):
    labels = [used.name] if used.gesture == "click" else []
    step = Step(action=action, value="Enter" if action == "press" else TYPED)
    assert cause_of(step, used, labels, APP, Cause("load")).kind == kind


@pytest.mark.parametrize(
    ("label", "name", "expected"),
    [
        ("History", "history/history_of_day", True),
        ("Unread", "readMessages", False),
        ("Next", "playback.next", False),
    ],
)
def test_a_tab_may_call_for_the_thing_that_it_names(label, name, expected):
    cause = Cause("reading", (label,))
    assert message_verdict(SOCKET, {"type": name}, cause=cause).allowed is expected


@pytest.mark.parametrize(
    ("label", "address", "accept", "expected"),
    [
        ("Got it", "/notices/4/seen", "*/*", False),
        ("Got it", "/notices/4/seen", "text/html", True),
        ("Show details", "/notices/4/card", "*/*", True),
        ("Holiday hours", "/notices/4", "*/*", True),
    ],
)
def test_a_link_that_a_script_calls_must_show_that_it_reads(label, address, accept, expected):
    cause = Cause("reading", (label,), page=APP, link=APP + address)
    assert passes(get(address, headers={"accept": accept}), cause) is expected


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (post("/api/files/metadata", {"file": "a.txt"}), True),
        (post("/work/assigned.json", "project=3", FORM), True),
        (post("/rpc", {"jsonrpc": "2.0", "method": "openRoom", "params": [7]}), False),
        (post("/ubus", {"session": "a", "call": ["uci", "set"]}), False),
        (post("/posts/7/impressions", {}), False),
        (post("/api/ui", {"key": "tab", "value": "a"}), False),
        (post("/api/ui", {"sort": "name"}), False),
        (post("/soap/GetMsg", {"m": {"id": 7, "read": 1}}), False),
    ],
    ids=described,
)
def test_a_tab_or_a_sort_is_evidence_by_itself_unless_something_speaks_against_it(
    request_, expected
):
    assert passes(request_, Cause("reading", browses=True)) is expected
    assert not passes(request_, Cause("reading"))


@pytest.mark.parametrize(
    ("kind", "label", "query", "passes"),
    [
        ("unclear", "Apply", "_nonce=f3&action=-1&action2=trash&post[]=5", False),
        ("unclear", "Apply", "_nonce=f3&action=edit&post[]=5", False),
        ("reading", "Search", "s=a&_nonce=f3&bulk_action=onhold&n=5&n=6", False),
        ("unclear", "Go", "op=onhold&n[]=5", False),
        ("command", "Apply", "action=onhold&n[]=5&note=agent+test", False),
        ("command", "Add", "name=agent+test", False),
        ("command", "Apply", "name=agent+test", True),
        ("reading", "Search", "s=a&_nonce=f3&action=-1&post[]=5", True),
        ("reading", "Filter", "_nonce=f3&filter_action=Filter&tag[]=5", True),
        ("unclear", "Apply", "_nonce=f3&action=export&post[]=5", True),
        ("unclear", "Apply", "action=people&tag[]=5", True),
    ],
)
def test_a_get_form_may_filter_but_not_act_on_ticked_records(kind, label, query, passes):
    cause = Cause(kind, (label,), page=f"{APP}/l.php?action=people", typed=(TYPED,))
    request = replace(get(f"/l.php?{query}", "document"), cause=cause)
    assert judge_request(request, POLICY, Mode.READ).allowed is passes


@pytest.mark.parametrize(
    ("route", "body", "passes"),
    [
        ("/config/get", "key=Console", True),
        ("/config/set", "key=Console&value=1", False),
        ("/config/save/get", "key=Console", False),
        ("/table/search", "sql_query=DELETE+FROM+t", False),
        ("/sql", "sql_query=FLUSH+TABLES&pos=0", False),
    ],
)
def test_a_route_in_the_query_names_the_call_only_if_it_is_a_read(route, body, passes):
    request = post(f"/index.php?route={route}", body, FORM)
    assert judge_request(request, POLICY, Mode.READ).allowed is passes
