"""`kill -9` in every phase of a run, of the process alone or of its whole group."""

import json
import os
import random
import signal
import sys
import time
from functools import partial

import pytest

from tests.faults.marina import inject, marina
from tests.site_kit import page

pytestmark = pytest.mark.slow
REPORTS = ("findings.json", "tests/", "junit.xml", "findings.sarif", "report.html", "FINAL-REPORT")
# It keeps the first run waiting, in the middle of the sweep.
APP = """
import http.server, pathlib, threading
asked, port = pathlib.Path("asked"), pathlib.Path("port")
class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/last" and not asked.exists():
            asked.touch()
            threading.Event().wait()
        super().do_GET()
address = "127.0.0.1", int(port.read_text()) if port.exists() else 0
server = http.server.ThreadingHTTPServer(address, Handler)
port.write_text(str(server.server_port))
print(f"http://127.0.0.1:{server.server_port}/", flush=True)
server.serve_forever()
"""


def moments(chance):
    """In the order of a run. Each is the n-th request for a path, or the n-th event of a file."""
    yield "start-up", "open .*state", 1
    for _ in range(2):
        yield "start-up", "Popen .*node", 1
    yield "start-up", "/", 1
    for path in sorted(chance.sample(["/boats", "/crews", "/docks"], 2)):
        yield "crawl", path, 1
    yield "crawl", "routes.json", chance.randint(1, 2)
    for name in ("boats", "crews", "docks"):
        yield "sweep", f"screenshots/{name}/", chance.randint(1, 6)
        yield "replay", f"/api/{name}", 2
        yield "filing", rf"\.{name}(\.json|-bugs)", chance.randint(1, 4)
    for index in sorted(chance.sample(range(len(REPORTS)), 4)):
        yield "reports", rf"reports/\.?{REPORTS[index]}", chance.randint(1, 2)


@pytest.mark.timeout(900)
def test_twenty_kills_and_resumes_end_in_the_same_findings(serve, command, undisturbed):
    chance, site = random.Random(9), serve(marina())
    plan, kept = list(moments(chance)), {}
    assert len(plan) == 20

    for phase, where, count in plan:
        whom = chance.choice(["process", "group"])
        kill = os.killpg if whom == "group" else os.kill
        site.routes = marina()
        if where in site.routes:
            end = partial(lambda kill: kill(command.started[-1].pid, signal.SIGKILL), kill)
            inject(site, where, end, nth=count)
            code, output = command.finish(*command.words(site))
        else:
            delay = f"+{chance.uniform(0, 0.6)}" if "Popen" in where else ""
            site.routes["/"] = site.never if delay else site.routes["/"]
            code, output = command.finish_with_fault(
                whom + delay, where, count, *command.words(site)
            )

        assert code == -signal.SIGKILL, (phase, where, output)
        assert command.has_crawled() == (phase not in ("start-up", "crawl"))
        assert command.survivors() == []
        command.whole_files()
        assert len(command.leftover_files()) <= 3, (
            "the browser's folder and drafts, of one run at most"
        )
        if command.has_crawled():
            assert command.completed.items() >= kept.items()
            kept = command.completed
            assert (len(kept) == 4) == (phase == "reports")

    site.routes = marina()
    assert command.finish(*command.words(site))[0] == 1
    assert command.outcome() == undisturbed


def test_a_background_engine_that_is_killed_takes_its_browser_and_its_app_along(command):
    (command.folder / "index.html").write_text(
        page("<button onclick=\"fetch('/last')\">Go</button>")
    )
    (command.folder / "app.py").write_text(APP)
    words = ("next", "--json", "--yes", "--no-model", "--start", f'"{sys.executable}" app.py')

    command.finish(*words, "--wait", "0")
    while not (command.folder / "asked").exists():
        assert command.here(), "the engine has ended by itself"
        time.sleep(0.1)
    [engine] = [each for each in command.here() if "agent_test.hosts.background" in each.cmdline()]
    assert len(engine.children(recursive=True)) > 4
    engine.kill()
    assert command.survivors() == []

    while (reply := json.loads(command.finish(*words)[1]))["status"] == "working":
        pass
    assert (reply["status"], set(command.completed)) == ("done", {"/"})
