"""`/agent-test` in the real Claude Code CLI. The first test installs it from the marketplace."""

import json
import re
import threading
from dataclasses import replace

import pytest

from tests.plugin import scripted
from tests.plugin.scripted import FAINT_HEADING, PASSWORD, USERNAME, WRONG_TOTAL, shop, usual
from tests.standin import call, fail, say, steps

slow = pytest.mark.slow


@pytest.fixture
def machine(machine):
    machine.copy_plugin()
    return machine


def saying(machine, prompt):
    return "--plugin-dir", str(machine.plugin), "-p", prompt


def test_it_asks_first_and_then_runs_unattended_to_the_report(machine, serve):
    site, model = serve(shop(gated=True)), machine.model
    env_file = machine.out.root / "qa.env"
    env_file.write_text(f"AGENT_TEST_USERNAME={USERNAME}\nAGENT_TEST_PASSWORD='{PASSWORD}'\n")
    model.answers = {"url": site.url, "sign-in": "--env-file qa.env", "scope": "--yes"}
    machine.claude("plugin", "marketplace", "add", str(machine.plugin))
    machine.claude("plugin", "install", "agent-test@agent-test")

    said = machine.claude("-p", "/agent-test --model report-reviewer=haiku")

    steps_ = [r for r in model.replies if r["status"] != "working"]
    assert [r["question"]["id"] if r["question"] else r["status"] for r in steps_] == [
        *("url", "sign-in", "scope", "jobs", "jobs", "done")
    ]
    everything = steps_[2]["question"]["options"][0]
    assert (everything["flags"], "minutes and $" in everything["description"]) == ("--yes", True)
    assert [len(reply["jobs"]) for reply in steps_[3:5]] == [2, 2]
    assert "Findings: 0 critical, 1 major, 1 minor." in said
    assert machine.titles() == [WRONG_TOTAL, FAINT_HEADING]
    machine.out.check()

    testers, reviewers = model.started(testers=True), model.started(testers=False)
    assert len({agent.request.agent_id for agent in testers + reviewers}) == 4
    assert all("sonnet" in agent.request.model for agent in testers)
    assert all("haiku" in agent.request.model for agent in reviewers)
    results = [r for agent in model.agents for r in agent.request.tool_results]
    assert not [result.text for result in results if result.is_error]
    assert any("Total: 16" in result.text for result in results)
    assert any(result.images for result in results)
    assert USERNAME in machine.sent()
    assert "Tr0ub4dor" not in machine.sent()
    assert set(site.writes) == {"POST /login"}
    assert sorted(path.name for path in machine.out.root.iterdir()) == [
        *(".monkey-test-state.json", "ROUTE_MAP.md"),
        *("monkey-test-reports", "monkey-test-screenshots", "qa.env"),
    ]


@slow
def test_other_conversations_resume_after_the_hosts_budget_max_batches_and_a_kill(machine, serve):
    site, model, reached = serve(shop()), machine.model, threading.Event()
    resume = saying(machine, "/agent-test")

    model.act = lambda agent: replace(usual(agent), input_tokens=400_000)
    start = saying(machine, f"/agent-test {site.url} --yes --batch-size 1 --max-batches 1")
    _, said = machine.finish(machine.start_claude(*start, "--max-budget-usd", "0.5"))
    assert "budget" in said.lower()
    assert machine.stages("review") == {"/": "due", "/orders": "due"}

    model.act = usual
    assert "--max-batches" in machine.claude(*resume)
    assert machine.stages("tester") == {"/": "done", "/orders": "due"}
    assert "This report is partial" in machine.out.report

    def hang(_):
        reached.set()
        return say("Too late.", delay=600)

    model.act, model.agents = hang, []
    killed = machine.start_claude(*resume)
    assert reached.wait(200)
    killed.kill()
    machine.finish(killed)
    assert machine.stages("tester") == {"/": "done", "/orders": "due"}

    model.act = usual
    machine.claude(*resume)
    assert [agent.route for agent in model.started(testers=True)] == ["/orders", "/orders"]
    ids = [job["id"] for reply in model.replies for job in reply["jobs"]]
    assert len(ids) == len(set(ids))
    assert machine.titles() == [WRONG_TOTAL, FAINT_HEADING]
    assert machine.out.state["meta"]["status"] == "done"


@slow
def test_the_hooks_keep_only_their_own_run_going_and_deny_what_is_no_agents_job(machine, serve):
    site, model, api, project = serve(shop()), machine.model, machine.api, machine.out.root

    def idler(request):
        idle = any(reply["jobs"] for reply in model.replies)
        return say("No.") if idle else model(request)

    def reminders():
        return sum("run is not finished" in each.latest_text for each in api.messages)

    model.slack = lambda reply: say("No.") if reply["jobs"] else None
    api.script = idler
    machine.claude(*saying(machine, f"/agent-test {site.url} --route /orders"))
    assert reminders() == 3, "then the Stop hook gives up"

    api.script, before = steps(say("Hello.")), len(api.messages)
    machine.claude(*saying(machine, "Say hello."))
    assert len(api.messages) == before + 1

    api.script, model.replies = model, []
    (project / "notes.txt").write_text("kept-from-agents")
    strays = [
        call("Bash", command="touch by-tester"),
        call("Read", file_path=str(project / "notes.txt")),
    ]
    model.act = lambda agent: agent.follow(*strays, *agent.usual_steps())
    model.slack = lambda _: say("That will do.") if len(model.replies) == 1 else None
    machine.claude(*saying(machine, "/agent-test"))
    answers = [a.request.tool_results[0] for a in model.agents if a.turn in (1, 2)]
    assert len(answers) == 4
    assert all(answer.is_error and "this agent may" in answer.text for answer in answers)
    assert not (project / "by-tester").exists()
    assert "kept-from-agents" not in machine.sent()
    assert reminders() > 3
    assert machine.titles() == [WRONG_TOTAL, FAINT_HEADING]


@slow
def test_sixty_screenshots_of_a_swept_route_are_reviewed_in_slices(machine, serve):
    site, model = serve(shop()), machine.model
    machine.agent_test("run", site.url, "--route", "/orders", "--no-model")
    scripted.paint(
        machine.out.root / "monkey-test-screenshots/orders",
        {"02-toolbar": 24, "03-row-action": 20, "08-sub": 16},
    )
    visits = len(site.calls)
    machine.claude(*saying(machine, "/agent-test --testers gaps"))
    assert len(site.calls) - visits <= 2, "only the way in is checked"
    assert [len(r["jobs"]) for r in model.replies if r["jobs"]] == [3]
    seen = [a.request.tool_results for a in model.agents if a.turn == 1]
    assert sorted(sum(len(r.images) for r in results) for results in seen) == [16, 20, 24]
    assert machine.titles() == [FAINT_HEADING]


@slow
def test_at_a_terminal_failed_agents_are_retried_live_ones_kept_and_nothing_is_asked(
    machine, serve
):
    site, model = serve(shop()), machine.model
    polled, polls = threading.Event(), []
    machine.env["AGENT_TEST_LEASE_SECONDS"] = "0.001"

    def poll_once(request):
        """With --reclaim and past the lease, while the reviewers are at work."""
        if polled.is_set() or not model.replies[-1]["jobs"][0]["agent"].endswith("reviewer"):
            return say("Waiting.")
        if request.tool_results and request.tool_results[0].name == "Bash":
            polls.append(json.loads(request.tool_results[0].text))
            polled.set()
            return say("Waiting.")
        command = re.search(r"(?m)^sh .* --reclaim .*$", request.prompt)[0]
        return call("Bash", command=f"{command} --wait 1")

    def turn_away(agent):
        tries = [each for each in model.started(testers=True) if each.route == agent.route]
        assert agent.is_tester or polled.wait(200)
        doomed = agent.is_tester and (agent.route == "/" or len(tries) == 1)
        return fail(401 if agent.route == "/" else 429) if doomed else usual(agent)

    model.act, model.meanwhile = turn_away, poll_once
    machine.interactively(f"/agent-test {site.url} --yes --workers 1")
    [poll] = polls
    assert (poll["status"], len(poll["waiting_for"])) == ("working", 2)
    assert "End your turn" in poll["notes"][-1]
    assert len(model.started(testers=False)) == 2
    assert machine.stages("tester") == {"/": "failed", "/orders": "done"}
    assert machine.stages("review") == {"/": "done", "/orders": "done"}
    assert "| tester | / | failed | its agent ended without a result |" in machine.out.report
