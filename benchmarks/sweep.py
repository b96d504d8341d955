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
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil
from contenders.scoring import (
    Bug,
    Json,
    Outcome,
    Sighting,
    digest_of,
    markdown_head,
    markdown_row,
    used_controls,
)

from agent_test import demo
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
# Of the demo app as it was before the sweep was tuned for speed.
FROZEN_DEMO = "1a84aafe735570f587505e96a04c8326d5f89466bd427ec30094e6d80e420db8"

_FINDING_LINE = re.compile(r"(CRITICAL|MAJOR|MINOR) ")

Listener = Callable[[str, float], None]  # of a line of output, and the second at which it came


@dataclass(frozen=True)
class Served:
    url: str
    login: Json | None
    known: list[Bug]
    fingerprint: Callable[[], object]
    routes: tuple[str, ...] = ()  # none: all
    writes: Callable[[], int] | None = None  # if the server counts them itself


def realapps(*arguments: str) -> list[str]:
    return [sys.executable, str(REALAPPS / "realapps.py"), *arguments]


@contextlib.contextmanager
def serve_demo() -> Iterator[Served]:
    if digest_of(Path(demo.__file__).parent) != FROZEN_DEMO:
        sys.exit(
            "The demo app has changed, so its figures cannot be compared with earlier ones. "
            "Restore it, or renew FROZEN_DEMO and every figure of it in docs/benchmarks.md."
        )
    with DemoApp() as app:
        known = [(fault.kind, fault.pattern) for fault in FAULTS]
        login = {"username": USERNAME, "password": PASSWORD}
        yield Served(app.url, login, known, lambda: repr(app._shop), writes=lambda: app.writes)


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


def serve(name: str, data: Path) -> contextlib.AbstractContextManager[Served]:
    """Always with fresh data."""
    return serve_demo() if name == "demo" else serve_real(name, data)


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


def echo(line: str, _: float) -> None:
    print(line, file=sys.stderr)


def python_variables() -> dict[str, str]:
    """For a Python that imports what this one does, and keeps bytecode as an installed one has."""
    paths = os.pathsep.join(map(str, (Path(demo.__file__).parents[2], Path(__file__).parent)))
    return os.environ | {"PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": ""}


def watch(
    arguments: Sequence[str], folder: Path, variables: Mapping[str, str], listen: Listener
) -> tuple[float, int]:
    """Runs Python in `folder`. Gives the seconds from its start to its exit, and peak memory."""
    folder.mkdir(parents=True, exist_ok=True)
    began, peak, ended = time.monotonic(), 0, threading.Event()
    run = psutil.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=python_variables() | dict(variables),
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )

    def weigh() -> None:
        nonlocal peak
        while not ended.wait(2):
            peak = max(peak, memory_of(run))

    threading.Thread(target=weigh, daemon=True).start()
    with run:
        for line in run.stdout:
            listen(line.rstrip(), time.monotonic() - began)
    ended.set()
    return time.monotonic() - began, peak


def sweep(
    app: Served,
    out: Path,
    *flags: str,
    module: str = "agent_test",
    listen: Listener = echo,
) -> tuple[float, int]:
    login = {f"AGENT_TEST_{key.upper()}": value for key, value in (app.login or {}).items()}
    command = ["-m", module, "run", app.url, "--yes", "--no-model", *flags]
    return watch([*command, *(f"--route={route}" for route in app.routes)], out, login, listen)


def measure(
    app: Served, out: Path, *flags: str, module: str = "agent_test", listen: Listener = echo
) -> Outcome:
    announced: list[float] = []

    def note_findings(line: str, second: float) -> None:
        listen(line, second)
        if _FINDING_LINE.match(line):
            announced.append(second)

    seconds, peak = sweep(app, out, *flags, module=module, listen=note_findings)
    state = json.loads((out / ".monkey-test-state.json").read_bytes())
    controls = 0
    for entry in state["completed"]:
        tree = json.loads((out / entry["report_file"]).read_bytes())["action_tree"]
        controls += len({each for nodes in tree.values() for each in used_controls(nodes)})
    routes, total = len(state["completed"]), state["meta"]["total_routes"]
    outcome = Outcome(seconds, peak, controls, routes, total, min(announced, default=None))
    findings = json.loads((out / "monkey-test-reports" / "findings.json").read_bytes())["findings"]
    sightings = [
        Sighting(f"{each['title']} {each['detail']}", each["url"], each["kind"])
        for each in findings
        if each["kind"] != "accessibility"
    ]
    outcome.score(sightings, app.known)
    return outcome


def row(name: str, app: Served, out: Path) -> str:
    before = app.fingerprint()
    run = measure(app, out)
    changed = app.fingerprint() != before or (app.writes and app.writes())
    cells = (
        name,
        f"{run.routes} of {run.total_routes}",
        f"{run.seconds:.0f}",
        run.controls,
        f"{run.speed:.1f}",
        f"{run.speed / ORIGINAL_CEILING:.1f}",
        f"{run.peak_bytes / 2**30:.1f}",
        f"{len(app.known) - len(run.missed)} of {len(app.known)}",
        len(run.false),
        "YES" if changed else "no",
    )
    return markdown_row(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "apps", nargs="*", default=APPS, metavar="APP", help=f"{', '.join(APPS)}; or APP{FIXED}"
    )
    parser.add_argument("--keep", type=Path, help="a new folder to leave the reports in")
    options = parser.parse_args()
    print(
        markdown_head(
            *("App", "Routes", "Seconds", "Controls", "Controls a second"),
            *("Times the original's ceiling", "Peak GB", "Known bugs found", "Other findings"),
            "Data changed",
        )
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.apps:
            with serve(name, Path(scratch, f"{name}-data")) as app:
                print(row(name, app, (options.keep or Path(scratch)) / name), flush=True)


if __name__ == "__main__":
    main()
