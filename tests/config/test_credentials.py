import pytest

from agent_test.config.credentials import PASSWORD, TOTP_SECRET, USERNAME, load_credentials
from agent_test.model.errors import BadInput
from agent_test.model.identity import Credentials

PAIR = {USERNAME: "ann", PASSWORD: "marker-1"}
KEY = "JBSWY3DPEHPK3PXP"


def from_file(tmp_path, text, environ=None):
    (tmp_path / ".env").write_text(text, encoding="utf-8")
    return load_credentials(tmp_path / ".env", environ or {})


def test_the_environment_is_read():
    assert load_credentials(None, PAIR) == Credentials("ann", "marker-1")
    assert load_credentials(None, {USERNAME: "", PASSWORD: ""}) is None


def test_the_file_wins_and_nothing_in_it_is_expanded(tmp_path):
    text = f"not a setting\nexport {PASSWORD}=a${{HOME}}#b # remark\n"
    assert from_file(tmp_path, text, PAIR) == Credentials("ann", "a${HOME}#b")


@pytest.mark.parametrize(
    "given", [KEY, "jbsw y3dp ehpk 3pxp", f"otpauth://totp/Shop:ann?secret={KEY}&digits=6"]
)
def test_a_totp_secret_is_taken_as_apps_show_it(given):
    assert load_credentials(None, PAIR | {TOTP_SECRET: given}).totp_secret == KEY


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{PASSWORD}=marker-1", f"{USERNAME} is not set"),
        ("PASSWORD=marker-1", f"{USERNAME} and {PASSWORD} are not set"),
        (f"{USERNAME}=ann\n\n{PASSWORD}='marker-1", f"line 3: cannot read {PASSWORD}"),
        (f"{USERNAME}=ann\n{PASSWORD}=“marker-1”", "line 2: .* curly quotes"),
        (f'{USERNAME}=ann\n{PASSWORD}="marker\\\\1"', "line 2: .* Use single quotes"),
        (f"{USERNAME}=ann\n{PASSWORD}=marker # 42", "line 2: .* in single quotes"),
        (f"{USERNAME}=a\n{PASSWORD}=b\n{TOTP_SECRET}=marker-1", "not a TOTP secret"),
        (f"{USERNAME}=a\n{PASSWORD}=b\n{TOTP_SECRET}=otpauth://totp/marker?digits=8", "6 digits"),
    ],
)
def test_a_mistake_is_named_without_any_value(tmp_path, text, message):
    with pytest.raises(BadInput, match=message) as caught:
        from_file(tmp_path, text)
    assert "marker" not in str(caught.value).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *[(r'"CORP\ann"', r"CORP\ann"), (r'"x\tea9"', r"x\tea9"), (r"'a\\b'", r"a\\b")],
        *[("blue #42", "blue #42"), (" #42", "#42"), ("a\\", "a\\"), (r'"a\"b"', 'a"b')],
        *[("'pa$$ # word' # remark", "pa$$ # word"), ("blue sky  # for staging", "blue sky")],
        ('"a\nb"', "a\nb"),
    ],
)
def test_a_value_arrives_as_typed(tmp_path, typed, value):
    assert from_file(tmp_path, f"{PASSWORD}={typed}\n{USERNAME}=ann").password == value
