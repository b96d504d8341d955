"""The user's own model command, with the healer's job, which needs no browser."""

import json
import os
import sys
from dataclasses import replace

import psutil
import pytest

from agent_test.agents.jobs import JobFailed
from agent_test.agents.local.command import ModelCommand
from agent_test.command.agent_sources import SdkAgents
from agent_test.config.suite_settings import Llm
from agent_test.model.errors import Blocked
from agent_test.model.secrets.masking import Masker
from agent_test.suite.agents.stages import choose_agents
from agent_test.suite.healing.repairs import RepairChoice
from tests.plugin.conftest import CLAUDE
from tests.standin import StandIn, say, steps
from tests.suite.agents.kit import BROKEN, RENAMED

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
PICK = RepairChoice(1, None, "Renamed.")


def python(source, **llm):
    return Llm(provider="custom", command=(sys.executable, "-S", "-c", source), **llm)


@pytest.mark.parametrize(
    ("llm", "answer"),
    [
        ({}, f'<think>{{"answer": "wait"</think>Here:\n```json\n{json.dumps(RENAMED)}\n```'),
        ({"prompt_via": "arg"}, RENAMED),
        ({"output": "json"}, {"result": json.dumps(RENAMED)}),
        ({"output": "json", "json_path": "choices.0.value"}, {"choices": [{"value": RENAMED}]}),
    ],
)
async def test_an_answer_is_found_however_it_is_wrapped(scripted, llm, answer):
    scripted.play({"": [answer]})
    assert await scripted.agents(**llm).pick_repair(Masker(), BROKEN) == PICK
    assert '2. click button "Search"   <= FAILS\n' in scripted.last_prompt()


async def test_the_healer_can_give_nothing_but_a_listed_control_or_a_wait(scripted):
    weakening = RENAMED | {"steps": []}
    scripted.play({"": [weakening, RENAMED | {"control": 3}, RENAMED | {"control": 1}, RENAMED]})
    case = replace(BROKEN, check=lambda pick: "it was there before" if pick.control == 0 else None)
    assert await scripted.agents().pick_repair(Masker(), case) == PICK
    for refusal in ("'steps' was unexpected", "no control 3", "it was there before"):
        assert refusal in scripted.last_prompt()


async def test_a_command_that_never_gives_a_result_is_given_up(scripted):
    scripted.play({"": ["I think so.", '{"answer": "control", "reason": {"a": 1}']})
    assert await scripted.agents().pick_repair(Masker(), BROKEN) is None
    assert len(scripted.calls) == 8
    assert "holds no JSON" in scripted.last_prompt()
    assert "not valid JSON" in scripted.notices[0]


async def test_the_command_gets_no_secret_and_no_file(scripted, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "Tr0ub4dor&3")
    monkeypatch.setenv("AGENT_TEST_ADMIN_PASSWORD", "Tr0ub4dor&3")
    monkeypatch.setenv("GATE", "Tr0ub4dor&3")
    monkeypatch.setenv("MODEL_KEY", "its own")
    scripted.play({"": [{"answer": "regression", "reason": "ada\uff20example.com is gone"}]})
    case = replace(BROKEN, page=["Password: Tr0ub4dor&3", "See @notes.txt"])
    pick = await scripted.agents().pick_repair(Masker(["Tr0ub4dor&3"]), case)
    [call] = scripted.calls
    assert "Tr0ub4dor" not in json.dumps(call)
    assert (call["environment"]["MODEL_KEY"], call["files"]) == ("its own", [])
    assert "@" not in call["prompt"]
    assert pick == RepairChoice(reason="ada@example.com is gone")


async def test_no_call_is_made_once_the_budget_is_spent(scripted):
    scripted.play({"": [{"result": "Hm.", "total_cost_usd": 0.3}]})
    with pytest.raises(Blocked, match=r"cost \$0.60.*max_budget_usd\) 0.5"):
        await scripted.agents(output="json", max_usd=0.5).pick_repair(Masker(), BROKEN)
    assert len(scripted.calls) == 2


@pytest.mark.parametrize(
    ("llm", "failure"),
    [
        (python("import sys; sys.exit('Please log in')"), "exited with 1 (Please log in)"),
        (python("print('hello')", output="json"), "printed no JSON"),
        (python("print('{}')", output="json"), 'has no "result" (llm.json_path)'),
    ],
)
async def test_a_failing_command_says_why(tmp_path, llm, failure):
    assert failure in (await ModelCommand(llm, tmp_path).ask("?")).failure


async def test_a_command_that_hangs_is_ended(tmp_path):
    before = set(psutil.Process().children())
    with pytest.raises(JobFailed, match="timeout_ms"):
        await ModelCommand(python("import time; time.sleep(99)", timeout_ms=50), tmp_path).ask("?")
    assert set(psutil.Process().children()) <= before


async def test_the_config_outranks_a_key_and_a_missing_program_blocks(scripted, monkeypatch):
    assert choose_agents(scripted.project(None), scripted.target) is None
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    assert isinstance(choose_agents(scripted.project(None), scripted.target), SdkAgents)
    monkeypatch.setenv("PATH", str(scripted.root))
    with pytest.raises(Blocked, match=r'"ollama".*was not found.*--no-model'):
        await choose_agents(scripted.project(Llm(provider="ollama")), scripted.target).check()


@posix
@pytest.mark.parametrize(
    ("provider", "words"),
    [
        ("gemini-cli", "--policy no-tools.toml --model m"),
        ("codex-cli", "features.shell_tool=false"),
        ("ollama", "run --nowordwrap m"),
    ],
)
async def test_a_known_program_gets_its_prompt_on_standard_input(
    tmp_path, monkeypatch, provider, words
):
    program = tmp_path / provider.removesuffix("-cli")
    program.write_text('#!/bin/sh\necho "$@"; cat\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    answer = await ModelCommand(Llm(provider=provider, model="m"), tmp_path).ask("The prompt")
    assert words in answer.text
    assert answer.text.endswith("\nThe prompt")


@posix
@pytest.mark.slow
@pytest.mark.parametrize("bare", [False, True])
async def test_the_real_claude_command_has_no_tools_and_reads_no_file(scripted, monkeypatch, bare):
    (scripted.root / "claude").symlink_to(CLAUDE)
    (scripted.root / "home").mkdir()
    (private := scripted.root / "private.txt").write_text("the private words")
    with StandIn(steps(say(json.dumps(RENAMED)))) as api:
        for name in list(os.environ):
            monkeypatch.delenv(name)
        path = {"PATH": f"{scripted.root}{os.pathsep}{os.defpath}"}
        for name, value in (api.cli_env(scripted.root / "home") | path).items():
            monkeypatch.setenv(name, value)
        agents = scripted.agents(provider="claude-cli", model="haiku", bare=bare)
        pick = await agents.pick_repair(Masker(), replace(BROKEN, page=[f"See @{private}"]))
    [request] = api.messages
    assert (pick, list(request.tools)) == (PICK, [])
    assert "haiku" in request.model
    assert "the private words" not in json.dumps(request.body)
    assert agents.meter.spent > 0
