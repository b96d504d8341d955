"""`scripts/stage-tests` as a developer runs it, with the real Claude Code CLI and Chromium."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from agent_test.browser.launch.finder import ensure_browser
from tests.stages.conftest import NOTHING, REPORT
from tests.stages.runner.cases import read_cases
from tests.stages.runner.cli import main
from tests.standin import DUMMY_KEY, StandIn, call, steps

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
FILES = sorted(HERE.glob("workflow_stage_*_tests.json"))


class Shell:
    """It has nothing of the developer's, and the launcher's environment is already in place."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.env = {
            "PATH": f"{root / 'bin'}{os.pathsep}{os.defpath}",
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "t"),
            "AGENT_TEST_BROWSER": str(ensure_browser(say=print)),
            "AGENT_TEST_HOME": str(root / "cache"),
        }
        if cache := os.environ.get("NODE_COMPILE_CACHE"):  # Playwright's driver starts sooner
            self.env["NODE_COMPILE_CACHE"] = cache
        key = runpy.run_path(str(ROOT / "scripts/environment.py"))["_key"]
        built = root / "cache/environments" / f"runtime-{key(ROOT / 'locks/runtime.txt')}"
        for python in (root / "bin/python3", built / "bin/python"):
            python.parent.mkdir(parents=True)
            python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
            python.chmod(0o755)
        (built / "ready").touch()
        for name in ("home", "t"):
            (root / name).mkdir()

    def start(self, *command: object) -> subprocess.Popen[str]:
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *command: object) -> tuple[int, str]:
        with self.start(*command) as process:
            try:
                output = process.communicate()[0]
            finally:
                process.kill()
        return process.returncode, output

    def stage_tests(self, file: Path, *flags: str) -> tuple[int, str]:
        return self.run(ROOT / "scripts/stage-tests", "--tests", file, *flags)


@pytest.fixture
def shell(tmp_path_factory):
    # Chromium's socket lies in TMPDIR, and a socket's path must be short.
    return Shell(tmp_path_factory.mktemp("s"))


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_our_cases_pass_against_the_scripted_api(shell, file, capsys):
    if "suite_generator" in file.name:
        code, output = shell.stage_tests(file)
        assert not list((shell.root / "t").glob("stage-*"))
        assert not list((shell.root / "home").iterdir())
    else:  # in this process, which imports the SDK only once
        code, output = main(["--tests", str(file)]), capsys.readouterr().out
    names = [case.name for case in read_cases(file)]
    banner, *lines = output.splitlines()
    assert lines == [*(f"PASS: {n}" for n in names), f"Summary: {len(names)} passed, 0 failed."]
    assert banner.startswith("Harness: scripted")
    assert code == 0


@pytest.mark.slow
def test_a_failing_case_stops_no_other_and_exits_with_1(suite, capsys):
    file = suite.write(
        {"name": "Refused", "script": [{"submit": NOTHING | {"disputes": "none"}}]},
        {"name": "Unseen", "script": [{"sees": ["a unicorn"], "submit": NOTHING}]},
        {"name": "Sound"},
    )
    code, output = main(["--tests", str(file), "--harness", "MOCK"]), capsys.readouterr().out
    assert "\nFAIL: Refused: script[0] was answered: " in output
    assert output.splitlines()[-3:] == [
        'FAIL: Unseen: script[0] was not shown "a unicorn"',
        "PASS: Sound",
        "Summary: 1 passed, 2 failed.",
    ]
    assert code == 1


@pytest.mark.slow
def test_a_key_selects_the_model_which_never_sees_the_script(shell, suite):
    file = suite.write(
        {
            "name": "Telltale",
            "script": [{"submit": {"summary": "Telltale"}}],
            "expected_outputs": {"content_patterns": {REPORT: "The model's own"}},
        }
    )
    answer = call("mcp__job__submit", summary="The model's own", findings=[])
    with StandIn(steps(answer)) as api:
        shell.env |= api.cli_env(shell.root / "home")
        code, output = shell.stage_tests(file, "--model", "haiku")
    assert output.startswith("Harness: model")
    assert code == 0, output
    assert "haiku" in api.messages[0].model
    assert "Telltale" not in json.dumps([request.body for request in api.requests])


def test_a_developers_key_is_never_used_under_pytest(suite, monkeypatch, capsys):
    arguments = ["--tests", str(suite.write({}))]
    with StandIn() as developers_api:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", developers_api.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", f"not-{DUMMY_KEY}")
        assert main([*arguments, "--harness", "model"]) == 1
        assert main(arguments) == 0
    assert capsys.readouterr().out.startswith("Harness: scripted")
    assert developers_api.requests == []


@pytest.mark.slow
@pytest.mark.parametrize("finds", [True, False])
def test_any_agent_can_do_a_printed_prompt_and_is_then_checked(shell, finds):
    file = HERE / "workflow_stage_tester_tests.json"
    case = read_cases(file)[0]
    result = case.script[-1]["submit"] | ({} if finds else {"findings": []})
    flags = ("--tests", file, "--harness", "manual", "--case", case.name)
    with shell.start(ROOT / "scripts/stage-tests", *flags) as runner:
        try:
            prompt = ""
            while "----- Waiting" not in prompt and (line := runner.stdout.readline()):
                prompt += line
            browser = re.search(r"(?m)^ +(.* browser --session \S+) VERB", prompt)
            submit = re.search(r"(?m)^.* submit \S+ <<'EOF'$", prompt)
            assert browser and submit, prompt
            start = re.search(r"Start at (\S+)", prompt)[1]
            assert "93.00" in shell.run("sh", "-c", f"{browser[1]} open {start}")[1]
            [page] = (shell.root / "t").glob("stage-case-*/testdata/invoice*")
            assert page.name == "invoice.html"
            assert "WORKFLOW" not in page.read_text() + prompt

            code, reply = shell.run("sh", "-c", f"{submit[0]}\n{json.dumps(result)}\nEOF")
            assert code == 0, reply
            output = runner.stdout.read()
            runner.wait()
        finally:
            runner.kill()
    assert output.startswith(f"{'PASS' if finds else 'FAIL'}: {case.name}")
    assert runner.returncode == (0 if finds else 1)
