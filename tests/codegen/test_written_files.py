"""What a finding's test is made of, without running it."""

import subprocess
import sys

import pytest

from agent_test.codegen.finding_test import function_of, render_test
from agent_test.model.findings import Expectation
from agent_test.model.proof import Proof, Signal
from agent_test.model.sign_in_steps import RecordedSignIn
from agent_test.model.steps import Locator, Step, expect
from agent_test.suite.writing.files import write_suite
from agent_test.suite.writing.project import SuiteProject
from tests.contract.test_generated_code import APP, ASSERTIONS, finding, plan
from tests.suite.harbour import BY_FORM

OF_A_CHECK = Proof(by="check", check="has_prices")


def asserting(*steps):
    return finding(proof=OF_A_CHECK, expectation=Expectation(rule="", assertions=steps))


def test_the_copied_code_finds_every_name_that_it_uses(tmp_path):
    in_a_row = expect("visible", locator=Locator(role="button", name="View", row="Ship 12"))
    tests = {
        "plain": render_test(finding(), APP),
        "signed_in": render_test(finding(), APP, sign_in=RecordedSignIn(steps=BY_FORM.steps)),
        "asserting": render_test(asserting(*ASSERTIONS[:-2], in_a_row), APP),
        "replaying": render_test(finding(proof=OF_A_CHECK, title='"""\n\\'), APP),
    }
    assert ["def expect_text" in each for each in tests.values()] == [False, False, True, False]
    for name, text in tests.items():
        (tmp_path / f"test_{name}.py").write_text(text, encoding="utf-8")
    write_suite(plan(), SuiteProject("harbour", tmp_path, APP, BY_FORM), "python")
    ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F", "--ignore=F401"]
    done = subprocess.run([*ruff, "--no-respect-gitignore"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()


@pytest.mark.parametrize(
    "found",
    [
        finding(proof=Proof(by="check")),
        finding(proof=OF_A_CHECK, kind="covered-control"),
        finding(proof=OF_A_CHECK.model_copy(update={"signal": Signal(type="blank")})),
        asserting(expect("text", "Ship"), expect("axe")),
        asserting(expect("no-errors")),
        asserting(expect("no-text", "Key ***")),
    ],
)
def test_what_playwright_alone_could_miss_is_left_to_the_check_itself(found):
    assert "problem = replay(tmp_path)" in function_of(found)


def test_steps_through_the_history():
    steps = [Step(action=each) for each in ("back", "forward", "reload")]
    assert "app.back()\n    app.forward()\n    app.reload()\n" in function_of(finding(*steps))
