"""A run's questions as forms. The replies of the background process are given, and none starts."""

from dataclasses import asdict

import pytest

from agent_test.command.questions import Choice, Question
from agent_test.engine.start.locating import StartOffer
from agent_test.hosts.host import question_reply
from agent_test.run.questions import how_to_sign_in, which_app
from tests.mcp_server.conftest import User

URL = "http://localhost:3000"
DONE = {"status": "done", "report": "FINAL-REPORT.md"}
RULES = (Choice("POST /search", "--allow-read 0a15"), Choice("POST /zap", "--allow-read 7b2c"))
OFFERED = DONE | {"offer": asdict(Question("allow", "Which only read?", RULES))}


@pytest.fixture
def replying(monkeypatch):
    """`calls = replying(first, second)`: the flags of each call, which gets the next reply."""

    def replying(*replies):
        calls = []

        def call_command(_command, options, _mailbox, **_):
            calls.append(options.given())
            return replies[len(calls) - 1]

        monkeypatch.setattr("agent_test.mcp_server.runs.call_command", call_command)
        return calls

    return replying


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_user_chooses_the_start_command_and_names_the_env_file(connect, replying, mode):
    questions = which_app(StartOffer("npm run dev", None)), how_to_sign_in(URL)
    calls = replying(*map(question_reply, questions), DONE, DONE)
    env_file = {"choice": "Name an env file", "value": "my file --sandbox"}
    async with connect(User({"choice": "Start it with npm run dev"}, env_file), mode) as call:
        assert (await call("test")).text.startswith("Done.")
        await call("test")
    assert [each.get("start") for each in calls] == [None, *["npm run dev"] * 3]
    assert calls[2]["env_file"].name == env_file["value"] and "sandbox" not in calls[2]


async def test_a_sign_in_that_no_one_answers_names_the_flag(connect, replying):
    calls = replying(question_reply(how_to_sign_in(URL)))
    async with connect() as call:
        said = await call("test", url=URL)
    assert said.failed and "starts the server with --env-file" in said.text
    assert len(calls) == 1


async def test_only_the_rules_that_the_user_ticks_are_saved_and_they_are_asked_once(
    connect, replying
):
    calls = replying(OFFERED, OFFERED)
    async with connect(user := User({"0a15": True, "7b2c": False})) as call:
        await call("test", url=URL)
        await call("status")
    assert [each.get("allow_read") for each in calls] == [None, ["0a15"]]
    assert user.asked == ["Which only read?"]


async def test_with_no_one_to_ask_the_rules_are_only_listed(connect, replying):
    calls = replying(OFFERED)
    async with connect() as call:
        assert "| --allow-read 0a15: POST /search" in (await call("test", url=URL)).text
    assert len(calls) == 1
