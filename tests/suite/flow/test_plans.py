"""Plans with no browser: their files, a person's edits, guardrails and traces."""

import json
from pathlib import Path

import pytest

from agent_test.model.errors import BadInput
from agent_test.model.steps import Locator, Step, expect, navigate
from agent_test.policy.guardrails import GuardrailVerbs
from agent_test.suite.explore.effects import address_pattern, is_stable_text
from agent_test.suite.explore.perception import Journey, Perception
from agent_test.suite.plan import requirements, rules
from agent_test.suite.plan.files import read_plan, write_plan
from agent_test.suite.plan.sentences import sentence_for, steps_of
from agent_test.suite.records import Recording, SuitePlan
from agent_test.suite.targets.model import DESTRUCTIVE_VERBS, Success, Target, TargetScope

TARGET = Target(name="shop", output_dir=Path("out"))
FIELD = Locator(role="searchbox", name="Find", css="#find")
SEARCH = [
    navigate("/orders"),
    Step(action="fill", locator=FIELD, value="Ada"),
    Step(action="press", locator=FIELD, value="Enter"),
    expect("url", "/orders?q=Ada"),
    expect("no-text", "Grace"),
]
HOSTILE = '## <!-- "x" --> *[a](b)* `c` \\ 1. ### Id: y'


def journey(title, steps, stage="core"):
    recording = Recording(steps=steps, routes=["/orders"] * len(steps))
    return Journey(title=title, route="/orders", stage=stage, recording=recording)


def clicking(name):
    click = Step(action="click", locator=Locator(role="button", name=name, css="#b"))
    return [navigate("/orders"), click, expect("visible", locator=Locator(role="dialog"))]


def planned(*more, target=TARGET) -> SuitePlan:
    journeys = [
        journey("Orders: a search narrows the list", SEARCH),
        journey("Home: the page opens", [navigate("/"), expect("title", "Shop")], "smoke"),
        *more,
    ]
    return rules.draft_plan(target, Perception(target="shop", journeys=journeys))


@pytest.fixture
def edit(tmp_path):
    """Writes a plan, makes replacements in plan.md, and reads it again."""

    def edit(*changes, plan=None, encoding="utf-8"):
        write_plan(tmp_path, plan or planned())
        text = (tmp_path / "plan.md").read_text(encoding="utf-8")
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "plan.md").write_bytes(text.encode(encoding))
        return read_plan(tmp_path / "plan.md", "shop")

    return edit


def test_a_file_that_was_only_saved_anew_means_the_same_whatever_the_page_said(edit):
    plan = planned(journey(f"Orders: {HOSTILE}", clicking(HOSTILE)))
    read = edit(("\n", " \r\n"), ("- Id", "* **Id**"), plan=plan, encoding="utf-16")
    assert read.scenarios == rules.sorted_by_stage(plan).scenarios
    assert [stage.id for stage in read.stages] == ["smoke", "core"]


def test_a_scenario_is_renamed_moved_and_loses_an_expectation_but_keeps_its_recording(edit):
    read = edit(
        ("### Orders: a search narrows the list", "### Finding an order"),
        ("## Core flows", "## Edge cases"),
        ("Priority: p1", "Priority: P2"),
        ('4. Expect the address "/orders?q=Ada"\n', ""),
    )
    search = read.scenarios[1]
    assert (search.title, search.stage, search.priority) == ("Finding an order", "edge", "p2")
    assert search.id == "orders-a-search-narrows-the-list"
    assert search.recording.steps == [*SEARCH[:3], SEARCH[4]]


def test_changed_steps_have_to_run_again_and_free_prose_is_left_to_a_model(edit):
    added = "### Refund\n\n1. Ask for a refund\n\n## Out of scope"
    _, search, refund = edit(('Type "Ada"', "Type “Alan”"), ("## Out of scope", added)).scenarios
    assert search.recording is None
    assert search.draft[1] == Step(action="fill", locator=FIELD, value="Alan")
    assert (refund.id, refund.steps, refund.draft) == ("refund", ["Ask for a refund"], None)


def test_planning_again_keeps_old_expectations_and_brings_no_deleted_scenario_back(edit):
    earlier = edit(("## Smoke", "<!--"), ("## Core flows", "-->\n## Core flows"))
    broken = journey("Orders: Find updates the page", [*SEARCH[:3], expect("text", "Error")])
    plan = rules.merge_plans(earlier, planned(broken, journey("Help", clicking("Help"))))
    assert [each.id for each in plan.scenarios] == ["orders-a-search-narrows-the-list", "help"]
    assert plan.scenarios[0].recording.steps == SEARCH


def test_words_that_have_no_place_in_the_new_plan_are_kept_in_a_copy(edit, tmp_path):
    assert write_plan(tmp_path, edit(("Priority: p1", "Priority: p0"))) is None
    copy = write_plan(tmp_path, edit(("## Summary", "## Reminders\n\nAsk Ingrid.\n\n## Summary")))
    assert "Ask Ingrid." in copy.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (("## Core flows", "## Later"), r"plan.md, line \d+: this scenario is under no stage"),
        (("### Home: the page opens", ""), r'line \d+: this scenario has no "### Title"'),
        (("Priority: p1", "Priority: high"), r"line \d+: in this scenario, the priority should"),
        (("Test plan — shop", "Test plan — bank"), 'is a plan for "bank", not for "shop"'),
        (("# Test plan — shop", ""), "is not a plan"),
    ],
)
def test_an_edit_that_cannot_be_followed_is_an_error(edit, change, said):
    with pytest.raises(BadInput, match=said):
        edit(change)


def test_a_plan_of_aidlc_testagent_opens_with_its_edits(tmp_path):
    scenario = {
        "id": "find",
        "title": "Find an order",
        "description": "By its customer.",
        "stage": "edge",
        "layer": "ui",
        "priority": "p2",
        "tracesTo": [{"kind": "requirement", "ref": "a.md"}, {"kind": "source", "ref": "b, c"}],
        "dependsOn": [],
        "steps": ["Open /orders", "Look for Ada"],
    }
    (tmp_path / "plan.json").write_text(json.dumps({"target": "shop", "scenarios": [scenario]}))
    (tmp_path / "plan.md").write_text(
        "# Test plan — shop\n\n## Summary\nOrders.\n\n## Hard core cases (`edge`)\n"
        "### Find an order  `find`\n- **Layer:** ui · **Priority:** p2\n"
        "- **Traces to:** requirement:`a.md`, source:`b, c`\n- By its customer.\n"
        "- **Steps:**\n  1. Open /orders\n  2. Look for Grace\n",
        encoding="utf-8",
    )
    plan = read_plan(tmp_path / "plan.md", "shop")
    edited = scenario | {"steps": ["Open /orders", "Look for Grace"]}
    assert [each.model_dump(exclude_none=True) for each in plan.scenarios] == [edited]
    assert not plan.declined


def test_sentences_are_read_back_as_their_steps():
    button = Locator(role="button", name='Say "hi" in row', row="Ada")
    steps = [
        navigate("/a?b=1#/c"),
        Step(action="dblclick", locator=button),
        Step(action="select", locator=Locator(label="Size"), value="XL"),
        Step(action="press", value="Control+K"),
        expect("state", "disabled", button),
        expect("text", "Saved in full", Locator(role="dialog")),
        expect("no-errors"),
    ]
    assert steps_of(map(sentence_for, steps), []) == steps
    assert steps_of(["Open //elsewhere.test/", "Expect no errors"], []) is None
    assert steps_of(["Open /", 'Expect button "A" to be purple'], []) is None


def test_verbs_are_whole_words():
    verb_in = GuardrailVerbs((*DESTRUCTIVE_VERBS, "删除")).verb_in
    said = ["Check out", "Cancel subscription now", "btn-delete", "全部删除"]
    assert [verb_in([each]) for each in said] == [
        "checkout",
        "cancel subscription",
        "delete",
        "删除",
    ]
    assert verb_in(["Payments", "Sender", "Transfers", "Cancel"]) is None
    assert verb_in(["Deleting a row"], prose=True) == "delete"


def test_a_destructive_scenario_waits_for_a_person_and_a_blocked_one_for_ever():
    scenarios = planned(journey("Wipe", clicking("Wipe history"))).scenarios
    assert list(rules.blocked_by_guardrails(scenarios, GuardrailVerbs(("wipe",)))) == ["wipe"]
    scenarios[-1].confirmed = "wipe"
    assert rules.blocked_by_guardrails(scenarios, GuardrailVerbs(("wipe",))) == {}
    assert list(rules.blocked_by_guardrails(scenarios, GuardrailVerbs(("wipe",), blocks=True))) == [
        "wipe"
    ]


def test_a_scope_keeps_the_scenarios_that_it_names():
    target = TARGET.model_copy(
        update={"scope": TargetScope(feature="searching"), "success": Success(min_scenarios=1)}
    )
    assert [each.stage for each in planned(target=target).scenarios] == ["core"]


def test_a_scenario_traces_to_the_requirement_that_it_is_about():
    text = """# Shop
    - REQ-1: Orders can be exported.
    - REQ-2: Searching the orders
      narrows them to those that match.
    """
    scenarios = planned().scenarios
    ids = ["REQ-1", "REQ-2"]
    requirements.link_requirements(
        scenarios, list(requirements.passages_in("requirement", "r.md", text, ids))
    )
    refs = [[trace.ref for trace in each.traces_to] for each in scenarios]
    assert refs == [["r.md#REQ-2", "/orders"], ["/orders"]]


def test_values_of_the_moment_are_not_expected():
    assert is_stable_text("Open orders") and is_stable_text("1 item left", numbers=True)
    fleeting = ["Updated 12:30", "Saved just now", "3 March", "Order a1b2c3d4e5", "Hello ***"]
    assert not any(is_stable_text(each, numbers=True) for each in fleeting)
    assert address_pattern("http://a.test/orders/ada/edit", "/orders/:id/edit") == "/orders/*/edit"
    assert address_pattern("http://a.test/x?from=2026-01-02&a=1", "/x") == "/x?*from=*"
