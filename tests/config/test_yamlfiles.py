import pytest

from agent_test.config.yamlfiles import read_yaml
from agent_test.model.errors import BadInput

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{level}: &a{level} [*a{level - 1}, *a{level - 1}]\n" for level in range(1, 30)
)


def read(tmp_path, text):
    (tmp_path / "a.yaml").write_text(text, encoding="utf-8")
    return read_yaml(tmp_path / "a.yaml")


def test_an_error_points_at_the_line_of_its_value(tmp_path):
    file = read(tmp_path, "a: &shared 1\nb:\n  - c: *shared\n  - c: 2\n    d: 3\n")
    assert file.data["b"][0] == {"c": 1}
    assert str(file.error(("b", 1, "d"), "wrong")).endswith("a.yaml, line 5: wrong")
    assert "line 4" in str(file.error(("b", 1, "absent"), "wrong"))


def test_indentation_pasted_from_a_web_page_counts(tmp_path):
    assert read(tmp_path, "a:\n\xa0\xa0b:\xa01\n").data == {"a": {"b": 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ALIAS_BOMB, "more than 20,000 values"),
        ("a: &a [*a]", "more than 20,000 values"),
        ("- " * 5000, "nested more than 40 levels"),
        ("#" * 300_000, "larger than 256 KB"),
        ("a: 1\na: 2", 'line 2: duplicate key "a"'),
        ("a:\n\tb: 1", "line 2: YAML does not allow a tab"),
        ("a:\n  - *.example.com", "line 2: a value that starts with \\* needs quotes"),
        ("```yaml\na: 1\n```", "line 1: .* ``` line has to go"),
        ("a: !custom b", "not valid YAML"),
        ("a: 2024-13-45", "not valid YAML"),
        ("a: \x07" + "b" * 300, "not valid YAML"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_bad_yaml_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(BadInput, match=message):
        read(tmp_path, text)
