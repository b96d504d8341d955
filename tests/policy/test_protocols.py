"""The policy for persisted queries, Streamlit and identity providers."""

import hashlib
import json
from dataclasses import replace
from urllib.parse import urlencode

import pytest

from agent_test.model.traffic import AllowRule, Mode
from agent_test.policy import judge_request
from tests.policy.test_policy import POLICY, allowing, category, get, message_verdict, post

QUERY, MUTATION = "query Items {items}", "mutation Items {touch}"
STREAMLIT = "ws://localhost:3000/_stcore/stream"
AUTHORIZE = "http://localhost:9000/authorize"


def persisted(text, *, shown=None):
    extensions = {"persistedQuery": {"sha256Hash": hashlib.sha256(text.encode()).hexdigest()}}
    return {"operationName": "Items", "extensions": extensions} | (
        {"query": shown} if shown else {}
    )


def by_get(payload):
    return get(f"/graphql?{urlencode(payload | {'extensions': json.dumps(payload['extensions'])})}")


def after(payload):
    return POLICY.after(judge_request(post("/graphql", payload), POLICY, Mode.READ))


@pytest.mark.parametrize("batched", [False, True])
def test_an_unknown_hash_is_stopped_and_its_client_is_asked_for_the_text(batched):
    body = [persisted(QUERY)] * 2 if batched else persisted(QUERY)
    verdict = judge_request(post("/graphql", body), POLICY, Mode.READ)

    assert not verdict.allowed
    assert verdict.reply.count("PersistedQueryNotFound") == 1 + batched
    assert isinstance(json.loads(verdict.reply), list) == batched


@pytest.mark.parametrize(
    ("text", "shown", "passes"),
    [(QUERY, QUERY, True), (MUTATION, MUTATION, False), (MUTATION, QUERY, False)],
)
def test_a_hash_passes_only_if_it_is_that_of_a_query_that_was_seen(text, shown, passes):
    policy = after(persisted(text, shown=shown))
    for request in (post("/graphql", persisted(text)), by_get(persisted(text))):
        assert judge_request(request, policy, Mode.READ).allowed == passes
        assert not judge_request(request, policy, Mode.STRICT).allowed


def test_a_known_hash_takes_no_other_through_in_its_batch():
    policy = after(persisted(QUERY, shown=QUERY))
    batch = [persisted(QUERY), persisted(MUTATION)]
    assert category(post("/graphql", batch), policy=policy) == "write"


def test_a_hash_by_get_is_stopped_if_it_is_named_as_a_write():
    assert category(by_get(persisted(QUERY))) == "plain"
    assert category(by_get(persisted(QUERY) | {"operationName": "UpdateItem"})) == "write"


def part(number, *contents):
    body = b"".join(contents)
    return bytes([number << 3 | 2, len(body)]) + body


def rerun(*widgets):
    return part(11, part(2, *(part(1, part(1, name), value) for name, value in widgets)))


TICKED = (b"$$ID-0123456789abcdef-None", b"\x18\x01")


@pytest.mark.parametrize(
    ("message", "expected", "event"),
    [
        (rerun(), "read", "load"),
        (b"\x88\x01\x01", "plain", None),
        (rerun(TICKED), "rule", "rerun"),
        (rerun((b"$$ID-ab-save", b"\x10\x00")), "rule", "rerun"),
        (rerun(TICKED, (b"$$ID-ab-save", b"\x10\x01")), "write", "button:save"),
        (rerun((TICKED[0], b"\x10\x01")), "write", "button:01234567"),
        (rerun((b"$$ID-ab-chat", part(15, part(1, b"hi")))), "write", "button:chat"),
        (rerun((b"$$ID-ab-*", b"\xa0\x01\x01")), "write", "button:_"),
        (b"\x28\x01", "external", None),
        (rerun(TICKED)[:-1], "write", "binary"),
    ],
)
def test_the_rule_for_streamlit_reruns_presses_no_button(message, expected, event):
    policy = allowing(AllowRule(socket_event="rerun"))
    verdict = message_verdict(STREAMLIT, message, policy, Mode.READ)
    assert (verdict.category, verdict.operation) == (expected, event)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        (f"{AUTHORIZE}?client_id=a&response_type=code", "plain"),
        (f"{AUTHORIZE}?client_id=a&response_type=code&prompt=login", "external"),
        (f"{AUTHORIZE}?client_id=a&response_type=code&kc_action=UPDATE_PASSWORD", "external"),
        (AUTHORIZE, "external"),
        ("http://localhost:9001/authorize?client_id=a&response_type=code", "external"),
    ],
)
def test_a_tab_may_pass_only_through_the_provider_that_signed_it_in(address, expected):
    policy = replace(POLICY, providers=frozenset({AUTHORIZE}))
    assert category(get(address, "document"), policy=policy) == expected


def test_a_destructive_control_does_not_hinder_a_renewal_in_a_frame():
    for address in (f"{AUTHORIZE}?client_id=a&prompt=none", "/silent?code=1&state=2"):
        assert category(get(address, "frame"), Mode.STRICT) == "plain"
    assert category(get("/items/7/delete?code=1&state=2", "frame")) == "destructive"
