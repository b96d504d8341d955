import pytest

from agent_test.model.errors import BadInput
from agent_test.model.urls import address_of, origin_of, parse_start_url


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTP://LocalHost:80/a?b", "http://localhost"),
        ("https://ann:pw@app.test:8443/", "https://app.test:8443"),
        ("http://[::1]:3000/", "http://[::1]:3000"),
        ("blob:http://localhost:3000/1", "http://localhost:3000"),
        ("https://bücher.test/", "https://xn--bcher-kva.test"),
        ("about:blank", ""),
        ("http://[", ""),
    ],
)
def test_origin(url, origin):
    assert origin_of(url) == origin


def test_address():
    assert address_of("http://app.test/a?b=1#/c") == "/a?b=1#/c"
    assert address_of("http://app.test") == "/"


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("localhost:3000", "http://localhost:3000/"),
        (" 127.0.0.1:8000/admin/ ", "http://127.0.0.1:8000/admin/"),
        (":5173", "http://localhost:5173/"),
        ("[::1]:3000", "http://[::1]:3000/"),
        ("shop.test", "http://shop.test/"),
        ("staging.example.com/#/a", "https://staging.example.com/#/a"),
        ("http://localhost:3000/@ann?to=a@b", "http://localhost:3000/@ann?to=a@b"),
    ],
)
def test_a_typed_url_is_completed(typed, url):
    assert parse_start_url(typed) == url


@pytest.mark.parametrize(
    "typed",
    ["", "file:///a", "javascript:alert(1)", "ftp://a", "http://", "a b", "localhost:99999", "/a"],
)
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(BadInput, match="such as http://localhost:3000"):
        parse_start_url(typed)


@pytest.mark.parametrize(
    "typed", ["http://ann:hunter2@localhost", "ann:hunter2@localhost", "http://ann:hunter2/x@a"]
)
def test_credentials_are_refused_and_not_repeated(typed):
    with pytest.raises(BadInput, match="AGENT_TEST_PASSWORD") as caught:
        parse_start_url(typed)
    assert "hunter2" not in str(caught.value)
