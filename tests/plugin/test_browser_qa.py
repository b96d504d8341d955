"""`/browser-qa` in the real Claude Code CLI, and `agent-test scenario` through the SDK."""

import json
import re

import pytest

from tests.plugin.scripted_cases import CaseModel
from tests.scenarios.test_running import ADD, NOTES
from tests.site_kit import page, redirect
from tests.standin import call, say

pytestmark = pytest.mark.slow


class Judge(CaseModel):
    """Passes a claim whose last word is in the tree that it was given."""

    def _as_agent(self, agent):
        self.agents.append(agent)
        tree = agent.prompt.partition("as its accessibility tree")[2].partition("</app-data>")[0]
        judgments = [
            {"claim": int(n), "verdict": "PASS" if word in tree else "FAIL", "evidence": "Seen"}
            for n, word in re.findall(r"(?m)^Claim (\d): .* (\w+)$", agent.prompt)
        ]
        return agent.submit(judgments=judgments) if agent.turn == 0 else say("Done.")

    def _as_host(self, request):
        if request.turn:
            return super()._as_host(request)
        command = re.search(r"(?m)^(sh .* scenario .*) ARGUMENTS$", request.prompt)[1]
        words = re.search(r"The user's arguments: ?(.*)", request.prompt)[1]
        return call("Bash", command=f"{command} {words}", timeout=600_000)


@pytest.fixture
def machine(machine):
    machine.model = machine.api.script = Judge()
    yield machine
    for run in machine.out.root.glob(".agileflow/ui-review/runs/2*"):
        if not (run / "report.md").exists():
            machine.agent_test("scenario", "--json", "--stop", "--run", run.name)


def test_the_skill_asks_about_a_recorded_write_and_has_prose_judged(machine, serve):
    site = serve({"/": NOTES, "POST /notes": redirect("/done"), "/done": page("Saved")})
    (machine.out.root / "add.yaml").write_text(
        f"mode: write\n{ADD}- {{action: assert, assertion: It says Saved}}"
    )
    machine.copy_plugin()

    prompt = f"/browser-qa SCENARIO=add.yaml URL={site.url}"
    said = machine.interactively(prompt, approving="--confirm-writes")

    [question] = [reply["question"] for reply in machine.model.replies if reply["question"]]
    assert '- click button "Add"' in question["text"]
    assert "| add | none | 100% (1 of 1 run) | validated |" in said
    last = machine.model.replies[-1]
    _, again = machine.agent_test("scenario", "--json", "--run", last["run_id"])
    assert json.loads(again)["report"] == last["report"]
    assert site.writes == ["POST /notes"]


def test_from_a_terminal_a_false_claim_fails_and_no_secret_is_sent(machine, serve):
    site = serve({"/": page("<input aria-label=Key><input type=password value=s3cr3t-9>Rope")})
    machine.env["KEY"] = "k3y-marker-77"
    (machine.out.root / "key.yaml").write_text(
        "steps:\n- {action: fill, label: Key, value: '${KEY}'}\n"
        "- {name: One, action: assert, assertion: It lists Rope}\n"
        "- {name: Two, action: assert, assertion: It lists Anchors}"
    )

    code, said = machine.agent_test("scenario", "key.yaml", "--url", site.url)

    assert code == 1, said
    [folder] = machine.out.root.glob(".agileflow/ui-review/runs/*/key")
    steps = json.loads((folder / "results.json").read_bytes())["steps"]
    assert [step["status"] for step in steps] == ["passed", "passed", "failed"]
    assert (folder / "step-3-two_FAILED.png").is_file()
    assert '"type": "image"' in machine.sent()
    assert not [word for word in ("k3y-marker", "s3cr3t") if word in machine.sent()]
