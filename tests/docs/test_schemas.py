from jsonschema import Draft7Validator

from tests.docs import schemas


def test_the_schemas_are_those_of_the_models():
    for path, text in schemas.render().items():
        assert path.read_text(encoding="utf-8") == text, "Run: python3 scripts/schemas"


def test_an_editor_accepts_the_short_forms_and_marks_mistakes():
    config, target = map(Draft7Validator, (schemas.config_schema(), schemas.target_schema()))
    config.validate({"allow": {"path": "/a"}, "origins": "a:1", "roles": ["a"], "targets": ["x"]})
    config.validate({"roles": {"a": None}, "llm": {"command": ["a", 2], "timeout_ms": "1m"}})
    target.validate({"name": "a", "auth": "form", "successCriteria": {"mustPass": ["pay"]}})
    for wrong in ({"workers": 0}, {"path": "a"}, {"limits": {"rutes": 1}}, {"ignore": {"id": "a"}}):
        assert not config.is_valid(wrong), wrong
    for wrong in ({"adapter": "rest-api"}, {"auth": {"cwd": "a"}}, {"root": "a"}, {"name": "a/b"}):
        assert not target.is_valid({"name": "a"} | wrong), wrong
