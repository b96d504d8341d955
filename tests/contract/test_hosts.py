"""The host protocol: each flow's calls and replies, through the real command.

A snapshot is the transcript of one conversation. What differs between two runs is replaced by a
name in capitals, and `working` replies, whose number depends on the machine, are left out.
"""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from agent_test.hosts.host import host_command
from tests.site_kit import page, redirect

slow = pytest.mark.slow
SHOP = {
    "/": page("<p>Total: 16", title="Shop"),
    "/notes": page("<form method=post><button>Add</button></form>", title="Notes"),
    "POST /notes": redirect("/"),
}
VOLATILE = {
    r"http://127\.0\.0\.1:\d+": "APP",
    r"127\.0\.0\.1[-_:]\d+": "HOST",
    r"\d{4}-?\d\d-?\d\d[-T_ ]\d\d[-:]?\d\d[\w:.+-]*": "TIME",
    r"(?<=[a-z]-)[0-9a-f]{10}\b": "ID",
    r"(?<=--confirm-writes )\w+": "TOKEN",
    r"about \d+ minutes?": "about DURATION",
    r"\b(\d+ ?m(in)? )?\d+(\.\d+)? ?m?s\b": "DURATION",
}


class Host:
    def __init__(self, folder):
        self.folder = folder
        self.entries = []

    def _call(self, words, given=""):
        command = [sys.executable, "-m", "agent_test", *words]
        return subprocess.run(
            command, input=given, cwd=self.folder, capture_output=True, encoding="utf-8"
        )

    def _note(self, words, done, shown):
        errors = "".join(f"stderr: {line}\n" for line in done.stderr.splitlines())
        self.entries.append(f"$ {shlex.join(words)}\n{shown}{errors}exit {done.returncode}\n")

    def ask(self, *words):
        """The first reply that is not `working`, or None for bad input."""
        done = self._call(words)
        while (reply := json.loads(done.stdout or "null")) and reply["status"] == "working":
            done = self._call(carrying_on(reply))
        if reply and isinstance(reply.get("notes"), list):
            reply["notes"] = ["NOTES"]  # a log of progress, whose lines depend on timing
        shown = json.dumps(reply, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
        self._note(words, done, shown if reply else "")
        return reply

    def go_on(self, reply, flags=""):
        return self.ask(*carrying_on(reply), *shlex.split(flags))

    def submit(self, job, result):
        words, given = ["submit", job["id"]], json.dumps(result)
        done = self._call(words, given)
        self._note(words, done, f"stdin: {given}\n{done.stdout}")

    def browse(self, job, *commands):
        prompt = Path(job["prompt_file"]).read_text(encoding="utf-8")
        session = re.search(r"--session (\S+)", prompt)[1]
        for command in commands:
            done = self._call(["browser", "--session", session, *shlex.split(command)])
            assert done.returncode == 0, done.stdout + done.stderr

    @property
    def transcript(self):
        text = "\n".join(self.entries)
        text = text.replace(json.dumps(host_command(), ensure_ascii=False)[1:-1], "agent-test")
        text = text.replace(str(self.folder.parent), "TMP")
        for pattern, name in VOLATILE.items():
            text = re.sub(pattern, name, text)
        return text


def carrying_on(reply):
    if "next" not in reply:
        return ["next", "--json"]
    return shlex.split(reply["next"].removeprefix(host_command()))


@pytest.fixture
def host(tmp_path, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("the transcripts have POSIX paths")
    # An engine that a failed test leaves behind ends by itself.
    monkeypatch.setenv("AGENT_TEST_IDLE_SECONDS", "120")
    (folder := tmp_path.resolve() / "project").mkdir()
    return Host(folder)


def test_before_any_engine(host, snapshot):
    host.ask("next", "--json")
    host.ask("next", "--json", "--stop")
    host.ask("next", "--json", "--conversation", "../up")
    host.ask("browser-test", "--json")
    host.ask("scenario", "--json", "missing.yaml")
    host.ask("suite", "run", "--json", "--resume", "http://localhost:1")
    host.submit({"id": "tester-0123456789"}, {})
    (host.folder / "testagent.config.yaml").write_text("roles: [admin, guest]")
    host.ask("next", "--json")
    assert host.transcript == snapshot


@slow
def test_run(host, serve, snapshot):
    site = serve(SHOP | {"/": page("<p>Total: 16 <a href=/help>Help</a>"), "/help": page("Ask")})
    asked = host.ask("next", "--json", site.url)
    [tester] = host.go_on(asked, "--route /")["jobs"]
    host.browse(tester, "open /")
    host.submit(tester, {"summary": "Fine.", "findings": []})
    found = {"kind": "wrong-behavior", "severity": "major", "title": "The total is wrong"}
    found |= {"location": "The total", "expected": "15", "actual": "16", "steps": [1]}
    host.submit(tester, {"summary": "Off.", "checked": ["The total"], "findings": [found]})
    [reviewer] = host.ask("next", "--json")["jobs"]
    host.submit(reviewer, {"summary": "Seen.", "findings": []})
    host.ask("next", "--json")
    site.stop()
    host.ask("next", "--json", site.url, "--yes", "--out", "down")
    assert host.transcript == snapshot


@slow
def test_browser_test(host, serve, snapshot):
    reply = host.ask("browser-test", "--json", f"{serve(SHOP).url} add a note")
    [planner] = reply["jobs"]
    host.browse(planner, "open /notes")
    total = {"says": "The total is 16", "kind": "text", "expected": "Total: 16", "after": 0}
    looking = {"title": "Total", "mode": "read", "start": "/", "steps": [], "checks": [total]}
    adding = {"title": "Add", "mode": "write", "start": "/notes", "steps": ['Click "Add"']}
    adding["writes"] = [{"step": 1, "page": "/notes", "control": "Add", "what": "add a note"}]
    adding["checks"] = [total | {"after": 1}]
    host.submit(planner, {"cases": [looking, adding]})
    host.go_on(reply)
    [tester] = host.go_on(reply, "--read-only")["jobs"]
    host.browse(tester, "open /", "snapshot", "get url", "check 1", "errors")
    host.submit(tester, {"judgments": []})
    host.go_on(reply)
    assert host.transcript == snapshot


@slow
def test_scenario(host, serve, snapshot):
    (host.folder / "add.yaml").write_text(
        "mode: write\nsteps:\n- {action: navigate, url: /notes}\n"
        "- {action: click, role: button, name: Add}\n"
        "- {action: assert, assertion: It shows a total}"
    )
    reply = host.ask("scenario", "--json", "add.yaml", "--url", serve(SHOP).url)
    [judge] = host.go_on(reply, reply["question"]["options"][0]["flags"])["jobs"]
    host.submit(judge, {"judgments": [{"claim": 1, "verdict": "PASS", "evidence": "Total: 16"}]})
    host.go_on(reply)
    assert host.transcript == snapshot


@slow
def test_suite(host, serve, snapshot):
    url = serve(SHOP).url
    (host.folder / "rules.md").write_text("- REQ-1: The total is shown.\n")
    (host.folder / "shop.target.yaml").write_text(
        f"name: shop\nurl: {url}\ncontext: {{requirements: rules.md}}\n"
        "success: {min_scenarios: 1}"
    )
    (generated := host.folder / "generated/shop").mkdir(parents=True)
    (generated / "perception.json").write_text(json.dumps({"target": "shop", "url": url}))
    reply = host.ask("suite", "run", "--json", "shop", "--reuse-perception", "--dry-run")
    [planner] = reply["jobs"]
    total = {"id": "total", "title": "Total", "stage": "core", "priority": "p1"}
    total["tracesTo"] = [{"kind": "requirement", "ref": "rules.md#REQ-1"}]
    total["steps"] = ["Open /", "Expect the total"]
    host.submit(planner, {"summary": "The total.", "scenarios": [total]})
    question = host.go_on(reply)["question"]
    [generator] = host.go_on(reply, question["options"][0]["flags"])["jobs"]
    host.browse(generator, "start /", "expect text 'Total: 16'")
    host.submit(generator, {"outcome": "recorded"})
    host.go_on(reply)
    assert host.transcript == snapshot
