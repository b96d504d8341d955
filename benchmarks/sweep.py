"""Runs the whole sweep on the demo and on real apps: its speed, its memory and what it finds.

Run it with the Python of a development environment:

    python benchmarks/sweep.py [APP ...] [--keep DIR]

The real apps (see realapps/realapps.py) need a POSIX system and install themselves on first use.
"""

import argparse
import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from agent_test.demo import FAULTS, PASSWORD, USERNAME, DemoApp

REALAPPS = Path(__file__).resolve().parent / "realapps"
APPS = ("demo", "django-admin", "datasette", "dagster", "mailpit", "todomvc")
FIXED = "-fixed"  # after an app's name: a later version, which should show none of its known bugs
# Of such a version, only the pages that had those bugs are swept.
ONCE_FAULTY = {
    "django-admin": ("/admin/shop/supplier/", "/admin/shop/customer/", "/admin/shop/customer/add/"),
    "datasette": ("/garden/plants", "/garden/imports/1", "/garden/harvests"),
    "dagster": ("/assets/till_export", "/runs/:id"),
    "mailpit": ("/view/:id",),
}
# Three workers that each wait two seconds after a click can do no more than this.
ORIGINAL_CEILING = 1.5

Json = dict[str, Any]


@dataclass(frozen=True)
class Served:
    url: str
    login: Json | None
    known: list[tuple[str, str]]  # the kind of each known bug, and a pattern for its finding
    fingerprint: Callable[[], object]
    routes: tuple[str, ...] = ()  # none: all


def realapps(*arguments: str) -> list[str]:
    return [sys.executable, str(REALAPPS / "realapps.py"), *arguments]


@contextlib.contextmanager
def serve_demo() -> Iterator[Served]:
    with DemoApp() as app:
        known = [(fault.kind, fault.pattern) for fault in FAULTS]
        login = {"username": USERNAME, "password": PASSWORD}
        yield Served(app.url, login, known, lambda: app.writes)


@contextlib.contextmanager
def serve_real(name: str, data: Path) -> Iterator[Served]:
    app = name.removesuffix(FIXED)
    login = next(a["login"] for a in json.loads(output(realapps("list"))) if a["name"] == app)
    known = [
        (bug["signal"]["kind"], bug["signal"]["regex"])
        for bug in json.loads((REALAPPS / "known-bugs.json").read_bytes())
        if bug["app"] == app and (bug["fixed"] or name == app)
    ]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = realapps("serve", name, "--port", str(port), "--data", str(data))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            ready = server.stdout.readline().split() if server.stdout else []
            if not ready:
                sys.exit(f"{name} did not start.")
            fingerprint = realapps("fingerprint", name, "--data", str(data))
            routes = () if name == app else ONCE_FAULTY[app]
            yield Served(ready[1], login, known, lambda: output(fingerprint), routes)
        finally:
            server.terminate()


def output(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def memory_of(process: psutil.Process) -> int:
    """Of the process and all below it. On Linux, memory that they share is counted once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                info = each.memory_full_info()
                total += getattr(info, "pss", info.rss)
    return total


def sweep(app: Served, out: Path) -> tuple[float, int]:
    """The seconds from the command's start to its exit, and its peak memory."""
    login = {f"AGENT_TEST_{key.upper()}": value for key, value in (app.login or {}).items()}
    command = [sys.executable, "-m", "agent_test", "run", app.url, "--yes", "--no-model"]
    command += [f"--route={route}" for route in app.routes]
    began, peak = time.monotonic(), 0
    run = psutil.Popen([*command, "--out", str(out)], env=os.environ | login, stdout=sys.stderr)
    while run.poll() is None:
        peak = max(peak, memory_of(run))
        with contextlib.suppress(psutil.TimeoutExpired):
            run.wait(2)
    return time.monotonic() - began, peak


def used_controls(nodes: list[Json], opener: str = "") -> Iterator[tuple[str, str]]:
    """A control counts once however often it was used, and a select once for all its options."""
    for node in nodes:
        was_used = node["outcome"] in ("exercised", "stopped") and node.get("action_result")
        if was_used and node["type"] != "filter_pair":
            label = node["label"]
            yield opener, label.partition(": ")[0] if node["type"] == "filter" else label
        yield from used_controls(node["children"], node["label"])


def measure(name: str, app: Served, out: Path) -> str:
    before = app.fingerprint()
    seconds, peak = sweep(app, out)
    reports = out / "monkey-test-reports"
    state = json.loads((out / ".monkey-test-state.json").read_bytes())
    controls = 0
    for entry in state["completed"]:
        tree = json.loads((out / entry["report_file"]).read_bytes())["action_tree"]
        controls += len({each for nodes in tree.values() for each in used_controls(nodes)})
    findings = json.loads((reports / "findings.json").read_bytes())["findings"]
    findings = [each for each in findings if each["kind"] != "accessibility"]
    said = [(f["kind"], f"{f['url']} {f['title']} {f['detail']}") for f in findings]

    def shows(bug: tuple[str, str], finding: tuple[str, str]) -> bool:
        return bug[0] == finding[0] and re.search(bug[1], finding[1]) is not None

    found = sum(any(shows(bug, finding) for finding in said) for bug in app.known)
    others = sum(not any(shows(bug, finding) for bug in app.known) for finding in said)
    cells = (
        name,
        f"{len(state['completed'])} of {state['meta']['total_routes']}",
        f"{seconds:.0f}",
        controls,
        f"{controls / seconds:.1f}",
        f"{controls / seconds / ORIGINAL_CEILING:.1f}",
        f"{peak / 2**30:.1f}",
        f"{found} of {len(app.known)}",
        others,
        "no" if app.fingerprint() == before else "YES",
    )
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "apps", nargs="*", default=APPS, metavar="APP", help=f"{', '.join(APPS)}; or APP{FIXED}"
    )
    parser.add_argument("--keep", type=Path, help="a new folder to leave the reports in")
    options = parser.parse_args()
    print(
        "| App | Routes | Seconds | Controls | Controls a second | Times the original's ceiling "
        "| Peak GB | Known bugs found | Other findings | Data changed |\n" + "| --- " * 10 + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.apps:
            data = Path(scratch, f"{name}-data")
            with serve_demo() if name == "demo" else serve_real(name, data) as app:
                print(measure(name, app, (options.keep or Path(scratch)) / name), flush=True)


if __name__ == "__main__":
    main()
