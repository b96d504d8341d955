"""`kill -9` in every phase of a run, of the process alone or of its whole group."""

import json
import os
import signal
import sys
import time
from functools import partial

import pytest

from tests.faults.marina import inject, marina, outcome
from tests.site_kit import page

pytestmark = pytest.mark.slow
# In the order of a run. Each is the n-th request for a path, or the n-th event of a file.
MOMENTS = [
    ("start-up", "process", "open .*state", 1),
    ("start-up", "process+0.4", "Popen .*node", 1),
    ("crawl", "group", "/boats", 1),
    ("crawl", "process", "routes.json", 2),
    ("sweep", "process", "screenshots/boats/", 2),
    ("replay", "process", "/api/crews", 2),
    ("filing", "group", r"\.docks(\.json|-bugs)", 3),
    ("reports", "group", r"reports/\.?report.html", 2),
]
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


@pytest.mark.timeout(600)
def test_a_kill_and_a_resume_in_each_phase_end_in_the_same_findings(serve, command, undisturbed):
    site, kept = serve(marina()), {}

    for phase, whom, where, count in MOMENTS:
        site.routes = marina()
        if where in site.routes:
            kill = os.killpg if whom == "group" else os.kill
            end = partial(lambda kill: kill(command.started[-1].pid, signal.SIGKILL), kill)
            inject(site, where, end, nth=count)
            code, output = command.finish(*command.words(site))
        else:
            if "+" in whom:  # the run must get no further before the delayed kill
                site.routes["/"] = site.never
            code, output = command.finish_with_fault(whom, where, count, *command.words(site))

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
    assert outcome(command.folder) == undisturbed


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
