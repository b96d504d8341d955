"""`next` and `submit` for a host that has neither subagents nor hooks."""

import json
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.plugin.scripted import WRONG_TOTAL, finding, shop

slow = pytest.mark.slow
NOTHING = {"summary": "Fine.", "findings": []}


def next_(machine, *flags, code=0):
    """The first reply that is not `working`."""
    while True:
        got, output = machine.agent_test("next", "--json", *flags)
        assert got == code, output
        if (reply := json.loads(output))["status"] != "working":
            return reply


def submit(machine, job, result):
    done = subprocess.run(
        [sys.executable, "-m", "agent_test", "submit", job["id"]],
        input=result if isinstance(result, str) else json.dumps(result),
        cwd=machine.home,
        env=machine.env,
        text=True,
        capture_output=True,
    )
    return done.returncode, done.stdout + done.stderr


def engine_of(machine):
    [record] = Path(machine.env["AGENT_TEST_STATE_DIR"]).glob("desk-*/engine.json")
    return psutil.Process(json.loads(record.read_text())["pid"])


def wait_for_end(process):
    """An orphan stays a zombie in a container whose first process reaps nothing."""
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        psutil.wait_procs([process], timeout=0.2)


def test_a_host_does_the_jobs_one_by_one(machine, serve):
    machine.env["AGENT_TEST_LEASE_SECONDS"] = "1"
    flags = (serve(shop()).url, "--route", "/orders")
    [lost] = next_(machine, *flags)["jobs"]
    reply = next_(machine, *flags)
    [job] = reply["jobs"]
    assert (reply["phase"], reply["progress"]) == ("testing", "0 of 1 route tested")
    assert (job["agent"], job["id"] != lost["id"]) == ("agent-test:page-tester", True)
    assert "closed" in submit(machine, lost, NOTHING)[1]

    session = re.search(r"--session (\S+)", Path(job["prompt_file"]).read_text())[1]
    assert "Total: 16" in machine.agent_test("browser", "--session", session, "open", "/orders")[1]
    for wrong, problem in (("{", "one JSON object"), (NOTHING, "'checked' is a required")):
        code, said = submit(machine, job, wrong)
        assert (code, problem in said) == (2, True)
    result = {"summary": "Off.", "checked": [], "findings": [finding(WRONG_TOTAL, steps=[1])]}
    assert submit(machine, job, result)[0] == 0
    assert submit(machine, job, result)[0] == 2

    [review] = next_(machine)["jobs"]
    assert submit(machine, review, NOTHING)[0] == 0
    done = next_(machine)
    assert (done["status"], done["phase"], done["partial"]) == ("done", "done", False)
    assert [each["title"] for each in done["findings"]] == machine.titles() == [WRONG_TOTAL]
    assert machine.api.requests == [], "a host's run never uses the key"


@slow
def test_the_scope_question_costs_one_crawl_and_a_wrong_answer_does_not_stick(machine, serve):
    site = serve(shop())
    assert next_(machine, site.url, "--no-model")["question"]["id"] == "scope"
    code, said = machine.agent_test("next", "--category", "Nowhere")
    assert (code, "no category" in said) == (2, True)
    done = next_(machine, "--yes")
    assert "Tested 2 of 2 routes" in done["message"]
    assert len(site.got("/sitemap.xml")) == 1


@slow
def test_a_run_outlives_an_engine_that_is_killed_stopped_or_left_idle(machine, serve):
    [first] = next_(machine, serve(shop()).url, "--route", "/orders")["jobs"]
    engine = engine_of(machine)
    engine.kill()
    wait_for_end(engine)
    assert "engine has ended" in submit(machine, first, NOTHING)[1]

    assert next_(machine)["jobs"][0]["id"] != first["id"]
    assert next_(machine, "--stop")["partial"]

    machine.env["AGENT_TEST_IDLE_SECONDS"] = "1"
    machine.agent_test("next", "--wait", "0")
    wait_for_end(engine_of(machine))
    assert machine.out.state["meta"]["status"] == "partial"

    del machine.env["AGENT_TEST_IDLE_SECONDS"]
    assert next_(machine)["jobs"][0]["title"] == "Test /orders"
