"""Targets, and the keys of the config that only `suite` reads."""

import dataclasses

import pytest

from agent_test.config.config import load_config
from agent_test.config.suite_settings import Llm, Stability
from agent_test.model.errors import BadInput
from agent_test.suite.targets import model
from agent_test.suite.targets.project import load_project

CONFIG = """\
version: 1
llm: {provider: custom, command: [think, --level, 2], output: json, timeout_ms: 2m}
defaults:
  max_heal_attempts: 4
  approval: manual-edit
  max_budget_usd: 0
  stability: {runs: 5, quarantine: no}
targets:
  - include: apps/*.target.yaml
  - include: apps/private/*.target.yaml
"""
SHOP = """\
name: shop
adapter: playwright-web
url: localhost:3000/store
auth:
  strategy: form
  credentials_env: SHOP_USER, SHOP_PASS
context:
  requirements: [docs/**/*.md]
  manual_tests: [cases/cart.md]
scope: {feature: cart, requirement: docs/cart.md}
success:
  min_scenarios: 2
guardrails: {on_destructive: block, destructive_verbs: [Refund]}
"""
WEB = "name: a\nurl: http://localhost:1\n"


@pytest.fixture
def write(tmp_path):
    def write(name, text, **how):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, **how)
        return tmp_path / name

    return write


def test_a_project_is_read_from_a_folder_below_its_config(tmp_path, write):
    write("testagent.config.yaml", CONFIG)
    path = write("apps/shop.target.yaml", SHOP)
    write("apps/private/desk.target.yaml", "name: desk\nexecutable: bin\\desk\nargs: [main.js, 2]")

    project = load_project(tmp_path / "apps")

    assert project.settings.llm == Llm(
        provider="custom", command=("think", "--level", "2"), output="json", timeout_ms=120_000
    )
    assert project.settings.defaults.stability == Stability(runs=5, quarantine=False)
    shop, desk = project.targets
    assert shop == model.Target(
        name="shop",
        root=tmp_path,
        path=path,
        output_dir=tmp_path / "generated/shop",
        url="http://localhost:3000/store",
        approval="manual-edit",
        auth=model.Auth(
            store_state=tmp_path / ".auth/shop.json",
            strategy="form",
            credentials_env=("SHOP_USER", "SHOP_PASS"),
        ),
        context=model.Grounding(requirements=("docs/**/*.md",), manual_tests=("cases/cart.md",)),
        scope=model.TargetScope(feature="cart", requirement=tmp_path / "docs/cart.md"),
        success=model.Success(min_scenarios=2, max_heal_attempts=4),
        guardrails=model.Guardrails(on_destructive="block", destructive_verbs=("refund",)),
    )
    assert (desk.adapter, desk.private) == ("playwright-electron", True)
    assert (desk.executable, desk.args) == (tmp_path / "bin/desk", ("main.js", "2"))


def test_the_dialect_of_the_published_example_is_read(tmp_path, write):
    write(
        ".targets/private/a.target.yaml",
        WEB + "grounding: {requirements: r.md, manualTests: m.md}\nscope: {include: [cart]}\n"
        "successCriteria: {minScenarios: 5, mustPass: [pay]}\n"
        "autoApprove: true\nmaxHealAttempts: 0\n",
    )
    (target,) = load_project(tmp_path).targets
    assert target.context == model.Grounding(requirements=("r.md",), manual_tests=("m.md",))
    assert target.success == model.Success(min_scenarios=5, must_pass=("pay",), max_heal_attempts=0)
    assert (target.approval, target.scope.include, target.private) == ("auto", ("cart",), True)


def test_a_target_reads_alike_however_it_was_saved(tmp_path, write):
    write("shop.target.yaml", SHOP)
    plain = load_project(tmp_path).target("shop")
    shouted = SHOP.replace("min_scenarios", "Min-Scenarios").replace("url:", "URL:")
    write("shop.target.yaml", shouted, encoding="utf-16", newline="\r\n")
    assert load_project(tmp_path).target("SHOP") == plain


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (WEB + "sucess: {}", 'line 3: unknown key "sucess". Did you mean "success"?'),
        (WEB + "success:\n  min_scenario: 1", 'line 4: .* Did you mean "min_scenarios"?'),
        (WEB + "context: {}\ngrounding: {}", "line 4: .* mean the same"),
        (WEB + "auth: {strategy: from}", 'line 3: .* Did you mean "form"?'),
        (WEB + "auth: {strategy: external}", "line 3: .* needs the command"),
        (WEB + "auth: {credentials_env: [A, B]}", "line 3: auth needs a strategy"),
        (WEB + "auth:\n  password: s3cret!", "line 4: credentials stay out"),
        (WEB + "auth:\n  credentials_env: ann, s3cret!", "line 4: .* names of variables"),
        (WEB + "args: [x]", "line 3: only a playwright-electron"),
        (WEB + "explore: {idle_timeout_ms: soon}", "line 3: .* milliseconds"),
        (WEB + "scope: " + "[" * 5000, "line 3: it is nested more than"),
        ("name: ../up\nurl: localhost:1", "line 1: name must be"),
        ("name: a\nadapter: rest-api\nspec: x", "line 2: a rest-api target needs base_url"),
        ("", "line 1: a target needs a name"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_is_told_with_its_file_and_line(tmp_path, write, text, said):
    write("a.target.yaml", text)
    with pytest.raises(BadInput, match=f"a.target.yaml, {said}") as caught:
        load_project(tmp_path)
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("llm:\n  provder: ollama", 'line 2: .* Did you mean "provider"?'),
        ("llm: {provider: custom}", "line 1: .* needs a command"),
        ("defaults:\n  max_budget_usd: -1", "line 2: .* US dollars"),
        ("targets:\n  - inclde: x", 'line 2: .* Did you mean "include"?'),
    ],
)
def test_a_mistake_in_the_keys_of_suite_does_not_stop_run(tmp_path, write, text, said):
    path = write("testagent.config.yaml", text)
    assert load_config(tmp_path).path == path
    with pytest.raises(BadInput, match=said):
        load_project(tmp_path)


def test_a_target_is_named_by_its_name_its_file_or_its_url(tmp_path, write):
    config = write("ci/other.yaml", "targets: [{include: '*.target.yaml'}, {include: shop.*}]")
    path = write("ci/shop.target.yaml", SHOP)
    project = load_project(tmp_path, config)

    assert project.targets == (project.target(str(path)),)
    assert project.target("localhost:81/x").output_dir == tmp_path / "ci/generated/localhost-81"
    with pytest.raises(BadInput, match='Did you mean "shop"'):
        project.target("shp")
    with pytest.raises(BadInput, match="suite config add"):
        dataclasses.replace(project, targets=()).target("shp")
    write("ci/twin.target.yaml", SHOP.replace("shop", "Shop"))
    with pytest.raises(BadInput, match="both named"):
        load_project(tmp_path, config)


def test_a_pattern_of_targets_needs_no_include(tmp_path, write):
    write("testagent.config.yaml", "targets: [apps/*.yaml]")
    write("apps/a.yaml", WEB)
    assert [target.name for target in load_project(tmp_path).targets] == ["a"]
