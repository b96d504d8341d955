"""`suite list` and `suite config`, and the schemas of the files that they write."""

import json

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML
from typer.testing import CliRunner

from agent_test.cli.commands import build_app
from agent_test.config.bundle import ROOT
from agent_test.model.errors import BadInput
from agent_test.suite.targets.project import load_project


@pytest.fixture
def suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        done = CliRunner().invoke(build_app("suite"), ["suite", *words], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    return run


def schema(name):
    return json.loads((ROOT / "reference" / f"{name}.schema.json").read_bytes())


def test_a_project_is_set_up_from_nothing_and_fits_the_schemas(suite, tmp_path):
    assert "suite config add" in suite("list")
    suite("config")
    suite("config", "add", "shop", "--url", "localhost:3000", "--credentials-env", "U,P")
    suite("config", "add", "desk", "--executable", "bin/desk", "--set", "args=[a, -b]", "--private")

    listed = json.loads(suite("list", "--json"))["targets"]
    assert [(each["name"], each["app"], each["auth"], each["private"]) for each in listed] == [
        ("desk", "bin/desk", "none", True),
        ("shop", "http://localhost:3000/", "form", False),
    ]
    assert (tmp_path / "targets/private/.gitignore").read_text() == "*\n"
    assert 'args: ["a", "-b"]' in suite("config", "target", "desk")
    assert "max_budget_usd: 5" in suite("config", "show")
    for file in tmp_path.rglob("*.yaml"):
        Draft7Validator(schema(file.suffixes[0][1:])).validate(YAML(typ="safe").load(file))
    assert not Draft7Validator(schema("target")).is_valid({"name": "a", "adapter": "rest-api"})


def test_a_change_keeps_the_rest_of_a_file_and_a_bad_one_changes_nothing(suite, tmp_path):
    before = (
        b"# ours\r\nname: a\r\nurl: localhost:1 # dev\r\nsuccessCriteria:\r\n  minScenarios: 5\r\n"
    )
    (path := tmp_path / "a.target.yaml").write_bytes(before)

    with pytest.raises(BadInput, match=r'Nothing was saved: .* Did you mean "form"'):
        suite("config", "target", "a", "--auth", "from")
    with pytest.raises(BadInput, match="exists already"):
        suite("config", "add", "A", "--url", "localhost:2")
    with pytest.raises(BadInput, match="names a folder"):
        suite("config", "add", "../a", "--url", "localhost:2")
    assert [*tmp_path.iterdir()] == [path]

    suite("config", "target", "a", "--set", "success.min_scenarios=7")
    assert path.read_bytes() == before.replace(b"5", b"7")


def test_an_added_target_is_included_in_the_config_that_is_named(suite, tmp_path):
    (tmp_path / "ci").mkdir()
    (path := tmp_path / "ci/other.yaml").write_text("targets:\n  - include: apps/*.yaml # ours\n")

    suite("config", "-c", str(path), "add", "shop", "--url", "localhost:3000")

    assert "# ours" in path.read_text()
    assert [each.name for each in load_project(tmp_path, path).targets] == ["shop"]
    path.write_text("# mine\n")
    suite("config", "-c", str(path))
    assert path.read_text() == "# mine\n"
