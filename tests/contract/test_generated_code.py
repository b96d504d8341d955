"""The code that users commit: a finding's test, and a suite's specs and page objects.

The runtimes that are copied in beside them are run by `tests/codegen` and `tests/suite`. Only the
names of their files are pinned here.
"""

import re

import pytest

from agent_test.codegen.finding_test import function_of, path_of_test, render_test
from agent_test.model.findings import Finding
from agent_test.model.proof import PassedRequest, Proof, Signal
from agent_test.model.sign_in_steps import RecordedSignIn
from agent_test.model.steps import Locator, Step, expect, navigate
from agent_test.suite.records import PlannedScenario, Recording, RequirementLink, SuitePlan
from agent_test.suite.writing.files import write_suite
from agent_test.suite.writing.project import LANGUAGES, SuiteProject, root_of
from tests.suite.harbour import BY_FORM

APP = "http://localhost:3000"
SEARCH = Locator(role="textbox", name="Search")
VIEW = Locator(role="button", name='View "all"', row="Ship 12")
MOORED = Locator(role="checkbox", name="Moored", dialog="Ship")
ACTIONS = [
    Step(action="fill", locator=SEARCH, value="rope"),
    Step(action="press", locator=SEARCH, value="Enter"),
    Step(action="select", locator=Locator(role="combobox", name="Port"), value="Bergen"),
    Step(action="hover", locator=Locator(role="link", name="Help")),
    Step(action="dblclick", locator=Locator(role="button", name="Zoom", frame="Chart")),
    Step(action="scroll", value="down 300"),
    Step(action="wait", value="0.5"),
    Step(action="press", value="Escape"),
    Step(action="back"),
    Step(action="click", locator=VIEW),
]
ASSERTIONS = [
    expect("text", "Ship 12"),
    expect("text", "At anchor", Locator(test_id="state")),
    expect("no-text", "Sunk"),
    expect("url", "/ships/*"),
    expect("title", "Harbour"),
    expect("count", "3", Locator(role="row")),
    expect("count", "at least 1", Locator(selector=".card")),
    expect("value", "Oslo", Locator(label="Home port")),
    expect("state", "checked", MOORED),
    expect("visible", locator=Locator(role="heading", name="Tides")),
    expect("hidden", locator=Locator(text="Loading")),
    expect("aria", '- link "Help"', Locator(role="navigation")),
    expect("no-errors"),
    expect("prose", "The chart looks right"),
]
SIGNALS = [
    Signal(type="request", method="POST", path="/graphql", operation="Ships"),
    Signal(type="slow", method="GET", path="/api/ships", seconds=5),
    Signal(type="reply", method="GET", path="/api/ships", text="No such table"),
    Signal(type="script", text="ship is undefined"),
    Signal(type="screen", text="Something went wrong"),
    Signal(type="loop"),
    Signal(type="frozen"),
    Signal(type="blank"),
]


def finding(*steps, **facts):
    usual = {
        "id": "http-5xx-52da5a80",
        "kind": "http-5xx",
        "severity": "major",
        "title": "GET /api/ships/:id answers 500",
        "detail": "",
        "route": "/ships",
        "url": f"{APP}/ships",
        "steps": [navigate(f"{APP}/ships?page=2"), *steps],
    }
    return Finding(**usual | facts)


def test_finding(snapshot):
    proof = Proof(
        by="check",
        signal=Signal(type="request", method="GET", path="/api/ships/:id"),
        passed=[PassedRequest(method="POST", path="/api/search", shapes=["0123456789ab"])],
        stopped=["/ships/:id/delete"],
        dismissed=[Locator(role="button", name="Reject all")],
    )
    found = finding(*ACTIONS, expected="The ship is shown", proof=proof)
    code = render_test(found, APP, f"{APP}/sign-in")
    # The runtime follows the test and its constants, and the imports are the runtime's.
    start = code.index("def test_")
    own = code[: code.index("\n\n\n", code.index("DEVICE = ", start))]
    own = re.sub(r"(?m)^(?:(?:import|from) .*\n)+\n", "", own)
    assert f"==> {path_of_test(found)}\n{own}\n" == snapshot


def test_finding_sign_in(snapshot):
    sign_in = RecordedSignIn(steps=BY_FORM.steps, sent=[("POST", "/login")])
    code = render_test(finding(), APP, sign_in=sign_in)
    assert code[code.index("def sign_in(") : code.index("\n\nclass App(")] == snapshot


def test_finding_assertions(snapshot):
    click = Step(action="click", locator=VIEW)
    functions = [function_of(finding(proof=Proof(by="check", signal=each))) for each in SIGNALS]
    functions += [
        function_of(finding(click)),
        function_of(finding(click, proof=Proof(by="steps")), "iPhone 13"),
        function_of(finding(click, writes=True, proof=Proof(by="steps", strict_from=1))),
    ]
    assert "\n\n".join(functions) + "\n" == snapshot


def plan():
    browsing = Recording(
        steps=[navigate("/ships"), *ACTIONS, *ASSERTIONS],
        routes=["/ships"] * (1 + len(ACTIONS)) + ["/ships/:id"] * len(ASSERTIONS),
    )
    launching = Recording(
        steps=[
            navigate("/"),
            Step(action="fill", locator=Locator(label="Code"), value="${LAUNCH_CODE}"),
            Step(action="click", locator=Locator(role="button", name="Launch")),
            expect("text", "Launched"),
        ],
        routes=["/"] * 4,
        writes=True,
    )
    scenarios = [
        PlannedScenario(
            id="find-a-ship",
            title="Find a ship",
            description="A ship can be found by its cargo.",
            traces_to=[RequirementLink(kind="requirement", ref="rules.md#REQ-1")],
            recording=browsing,
        ),
        PlannedScenario(id="launch", title="Launch a ship", priority="p0", recording=launching),
    ]
    return SuitePlan(target="harbour", scenarios=scenarios)


@pytest.mark.parametrize("language", LANGUAGES)
def test_suite(language, tmp_path, snapshot):
    project = SuiteProject("harbour", tmp_path, APP, BY_FORM)
    assert not write_suite(plan(), project, language, safe_to_mutate=True).left_out
    root, parts = root_of(tmp_path, language), []
    for name in sorted(p.relative_to(root).as_posix() for p in root.rglob("*") if p.is_file()):
        parts.append(f"==> {name}\n")
        if name.startswith(("pages/", "tests/")):
            parts.append((root / name).read_text(encoding="utf-8") + "\n")
    assert "".join(parts) == snapshot
