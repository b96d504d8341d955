import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_test.core.findings import Finding
from agent_test.core.masking import Masker
from agent_test.core.steps import Locator, Step, navigate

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
