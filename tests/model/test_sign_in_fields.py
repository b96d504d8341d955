"""`sign_in.fields`: from the lines that a run prints, through the config, back to the fields."""

import pytest

from agent_test.config.config import CONFIG_NAME, load_config
from agent_test.engine.identities import sign_in_fields
from agent_test.model.errors import BadInput
from agent_test.model.page import FieldInfo
from agent_test.model.sign_in_fields import SignInField, find_fields, how_to_fill
from tests.pages import control, snapshot


def load(folder, text):
    (folder / CONFIG_NAME).write_text(text, encoding="utf-8")
    return load_config(folder)


@pytest.mark.parametrize(
    "label", ["Company *", "会社", "No", "7", 'a: "b" #c', "- [x]", "Firma\x1b[2J", "${HOME}"]
)
def test_the_lines_that_are_offered_name_the_field_whatever_its_label(tmp_path, label):
    field = control(label, "textbox", gesture="fill", entry=FieldInfo("text"))
    advice, lines = how_to_fill([field]).split("\n", 1)

    [given] = load(tmp_path, lines).sign_in

    assert find_fields(snapshot("/", control(label), field), [given]) == [(field, given)]
    assert given.variable in advice and "\x1b" not in lines


def test_values_come_from_the_env_file_the_environment_or_the_config(tmp_path, monkeypatch):
    config = load(tmp_path, "sign_in:\n  fields:\n    a: ${A}\n    b: ${B}\n    c: 7\n    d: true")
    monkeypatch.setenv("A", "loses")
    monkeypatch.setenv("B", "yes")
    (tmp_path / ".env").write_text("A=blue")

    fields = sign_in_fields(config, tmp_path / ".env")

    assert fields[0] == SignInField("a", "blue", "A")
    assert [(each.value, each.is_secret) for each in fields[1:]] == [
        ("yes", False),
        ("7", False),
        ("true", False),
    ]


@pytest.mark.parametrize("value", ["$MARKER", "MARKER_NAME", "x${MARKER}", "[MARKER]", ""])
def test_a_variable_that_is_miswritten_is_not_typed_into_the_form(tmp_path, value):
    with pytest.raises(BadInput, match=r"line 3: Company must be a variable") as error:
        load(tmp_path, f"sign_in:\n  fields:\n    Company: {value}")
    assert "MARKER" not in str(error.value)
