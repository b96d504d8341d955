import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_test.model.findings import Finding
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Locator, Step, navigate
from agent_test.model.traffic import Request

ENCODERS = [str, quote, quote_plus, html.escape, lambda text: json.dumps(text)[1:-1]]


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8"), max_size=8).map("Zq7-{}x".format))
def test_a_secret_is_masked_in_every_encoding(secret):
    masker = Masker([secret])
    assert {masker.text(f"got {encode(secret)}.") for encode in ENCODERS} == {"got ***."}


@pytest.mark.parametrize("user", ["a", "an", "ann"])
def test_a_secret_is_masked_at_any_offset_in_base64(user):
    encoded = base64.b64encode(f"{user}:hunter2-marker".encode()).decode()
    masked = Masker(["hunter2-marker"]).text(encoded)
    assert "***" in masked
    assert encoded[8:16] not in masked


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("/a?access_token=abc&page=2", "/a?access_token=***&page=2"),
        ("/a#id_token=abc", "/a#id_token=***"),
        ("/a?user%5Bpassword%5D=abc", "/a?user%5Bpassword%5D=***"),
        ("/a?apiKey=abc&key=abc123", "/a?apiKey=***&key=***"),
        ('{"password": "abc", "n": "1"}', '{"password": "***", "n": "1"}'),
        ("Authorization: Bearer abc123def", "Authorization: Bearer ***"),
        ("Authorization: Basic YW5uOnB3MQ==", "Authorization: Basic ***"),
        ("bad eyJhbGciOi.eyJzdWIiOi.c2ln!", "bad ***!"),
        ("http://ann:pw@localhost/", "http://***@localhost/"),
    ],
)
def test_tokens_are_masked_without_being_known(text, masked):
    assert Masker().text(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "/a?sort_key=name&key=name&code=KE&pageToken=abc",
        "Basic information",
        "Basic Authentication",
        "Bearer token missing",
        "http://localhost:3000/@ann",
    ],
)
def test_look_alikes_stay(text):
    assert Masker([""]).text(text) == text


def test_a_common_word_is_masked_only_where_it_stands_alone():
    masker = Masker(["admin"])
    assert masker.text("Wrong password admin.") == "Wrong password ***."
    assert masker.text("/login?password=admin") == "/login?password=***"
    untouched = "GET http://admin.localhost/admin/?role=admin by an administrator"
    assert masker.text(untouched) == untouched


def finding(word):
    return Finding(
        id="js-error-1",
        kind="js-error",
        severity="major",
        title=f"typed {word}",
        detail="",
        route=f"/{word}",
        url=f"http://localhost/{word}/",
        steps=[navigate(f"/{word}"), Step(action="click", locator=Locator(role="link", name=word))],
        screenshot="shots/01.png",
        notes={"seen": [word]},
    )


@pytest.mark.parametrize("word", ["admin", "major", "click", "link", "title"])
def test_a_common_word_leaves_a_record_usable(word):
    original = finding(word)
    masked = Finding.model_validate(Masker([word]).record(original).model_dump())
    assert (masked.title, masked.notes) == ("typed ***", {"seen": ["***"]})
    assert (masked.route, masked.url, masked.severity) == (original.route, original.url, "major")
    assert masked.steps[0] == original.steps[0]
    assert masked.steps[1].locator == original.steps[1].locator
    assert original == finding(word)


def test_a_distinctive_secret_is_masked_throughout_a_record():
    masker = Masker()
    masker.add("hunter2")
    assert "hunter2" not in masker.record(finding("hunter2")).model_dump_json()


@pytest.mark.parametrize(
    "text",
    [
        *["HTTP_X_API_KEY: @", "X-Api-Key:@", "API key: @.", "x-auth-token\t@", "apiKey=@ sent"],
        *["{'HTTP_X_CSRFTOKEN': '@'}", "[HTTP_X_API_KEY] => @", "(b'x-api-key', b'@')"],
        *[r"\"accessToken\":\"@\"", "&quot;token&quot;: &quot;@&quot;", "Authorization: Token @"],
        *["<td>HTTP_X_API_KEY</td>\n<td class=code>@</td>", r"Trace\nPRIVATE-TOKEN: @"],
        *["Cookie: lang=en; app=@", "X-Api-Key:[@]", "/in?kennwort=@", "Error: token: @"],
    ],
)
def test_a_value_after_the_name_of_a_secret_is_masked_in_any_syntax(text):
    assert Masker().text(text.replace("@", "k3y9f8e7d6c")) == text.replace("@", "***")


UUID = "3f2a9b8c-7d6e-4f4a-9b3c-2d1e0f9a8b7c"
RANDOM = "Zk8Qw2Lp0Xv7Bn4Mc9Rt5Yh3Jd6Fg1Sa"


@pytest.mark.parametrize(
    ("path", "token"),
    [
        *[("/share/@", UUID), ("/reset-password/@/done", "9f8e7d6c5b4a3f2e1d0c"), ("/d/@", RANDOM)],
        *[("/#/invite/@", "V1StGXR8_Z5jdHi6B-myT"), ("/reset/Mg/@/", "c5b4a3-9f8e7d6c5b4a3f2e")],
        ("/hooks/@", "Zk8Qw2Lp0Xv7Bn4Mc9Rt"),
        ("GET http://shop.test/invitations/@ failed", RANDOM),
    ],
)
def test_a_token_in_a_path_is_masked(path, token):
    assert Masker().address(path.replace("@", token)) == path.replace("@", "***")


@pytest.mark.parametrize(
    "text",
    [
        *[f"/orders/{UUID}", f"/webhooks/{UUID}", f"/documents/{RANDOM}", "/share/42"],
        *["/commit/9f8e7d6c5b4a3f2e1d0c9b8a7f6e5d4c3b2a1f0e", "/auth/chunk-9f8e7d6c5b4a3f2e.js"],
        "/order/" + base64.b64encode(f"Order:{UUID}".encode()).decode(),
        *["/shared/plans-for-the-q3report2024-party", "/user/01ARZ3NDEKTSV4RRFFQ69G5FAV"],
        *["Invalid token: expired", "Unexpected token: '<'", "key: order12345", "code: E11000"],
        *["at http://shop.test/auth/token:120:3456", "Password: 8 characters or more"],
    ],
)
def test_ids_and_prose_stay(text):
    assert Masker().text(text) == text


def having_sent(headers, url="http://shop.test/", body=""):
    masker = Masker()
    masker.learn_sent(Request("POST", url, "data", headers, body))
    return masker


@pytest.mark.parametrize(
    "masker",
    [
        having_sent({"x-api-key": RANDOM}),
        having_sent({"x-zugang": RANDOM}),
        having_sent({"authorization": f"Token {RANDOM}"}),
        having_sent({"cookie": f"lang=en; connect.sid=s%3A{RANDOM}.c2lnbmVk"}),
        having_sent({}, url=f"http://shop.test/?access_token={RANDOM}"),
        having_sent({}, body=json.dumps({"apiKey": RANDOM})),
    ],
)
def test_what_was_sent_as_a_credential_is_masked_wherever_it_returns(masker):
    escaped = "".join(f"%{byte:02X}" for byte in RANDOM.encode())
    for form in (RANDOM, RANDOM.upper(), escaped, base64.b64encode(RANDOM.encode()).decode()[:-1]):
        assert masker.text(f"no /files/{form} here") == "no /files/*** here"
    assert masker.text(f"Cannot use {RANDOM[:9]}…") == "Cannot use ***…"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("token", UUID),
        ("persist:root", json.dumps({"auth": json.dumps({"accessToken": UUID})})),
        ("settings 1", json.dumps({"key": "refresh_token", "value": UUID})),
    ],
)
def test_a_stored_token_is_masked(name, value):
    masker = Masker()
    masker.learn_stored([(name, value)])
    assert masker.address(f"/files/{UUID}") == "/files/***"


def test_the_id_of_a_record_stays_in_addresses_though_the_browser_keeps_it():
    masker = having_sent({"cookie": f"workspace={UUID}; auth_team=acme-corp", "x-team-id": RANDOM})
    user = {"user": {"id": UUID, "name": "acme-corp"}, "token_type": "Bearer"}
    masker.learn_stored([("auth", json.dumps(user)), ("orders 1", json.dumps({"ref": RANDOM}))])
    text = f"Bearer of /acme-corp/teams/{RANDOM}/boards/{UUID}?in={UUID}"
    assert masker.text(text) == text


def test_a_password_of_one_word_is_masked_in_addresses_too():
    masker = Masker(["Sunflower", "grafana"])
    for text in ("/report?user=ann&p=@", "/in/ann/@", "/go?to=%2Fa%3Fp%3D@", "ann-@ is wrong"):
        assert masker.address(text.replace("@", "Sunflower")) == text.replace("@", "***")
    untouched = "http://grafana.test/grafana/Sunflowers"
    assert masker.text(untouched) == untouched
    assert Masker(["admin"]).text("/admin/users?pw=admin") == "/admin/users?pw=***"
