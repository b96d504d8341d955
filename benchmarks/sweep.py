"""Runs the whole sweep on the demo and on real apps: its speed, its memory and what it finds.

Run it with the Python of a development environment:

    python benchmarks/sweep.py [APP ...] [--keep DIR] [--busy N] [FLAGS OF THE RUN]
    python benchmarks/sweep.py [APP ...] --keep DIR --rescore

The real apps (see realapps/README.md) need Linux, and install themselves on first use.
"""

import argparse
import contextlib
import json
import os
import re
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
from realapps import results
from realapps.changes import Changes, changes
from realapps.corpus import read_apps

from agent_test import demo
from agent_test.demo import FAULTS, PASSWORD, USERNAME, DemoApp

REALAPPS = Path(__file__).resolve().parent / "realapps"
CORPUS = read_apps()
APPS = ("demo", *CORPUS)
REPORTS = Path("monkey-test-reports")
FINDINGS = REPORTS / "findings.json"
STATE = ".monkey-test-state.json"
RESULT = "result.json"
# Of the demo app as it was before the sweep was tuned for speed.
FROZEN_DEMO = "1a84aafe735570f587505e96a04c8326d5f89466bd427ec30094e6d80e420db8"

_FINDING_LINE = re.compile(r"(CRITICAL|MAJOR|MINOR) ")

Listener = Callable[[str, float], None]  # of a line of output, and the second at which it came


@dataclass(frozen=True)
class Served:
    url: str
    login: Json | None
    known: list[Bug]
    changes: Callable[[], Changes] = lambda: Changes({}, {})  # since it was started
    routes: Sequence[str] = ()  # none: all
    writes: Callable[[], int] | None = None  # if the server counts them itself


def realapps(*arguments: str) -> list[str]:
    return [sys.executable, str(REALAPPS / "realapps.py"), *arguments]


def known_bugs(name: str) -> list[Json]:
    if name != "demo":
        return CORPUS[name].known_bugs()
    return [
        {"id": fault.pattern, "signal": {"kind": fault.kind, "regex": fault.pattern}}
        for fault in FAULTS
    ]


def signals(name: str) -> list[Bug]:
    return [(bug["signal"].get("kind"), bug["signal"]["regex"]) for bug in known_bugs(name)]


@contextlib.contextmanager
def serve_demo() -> Iterator[Served]:
    if digest_of(Path(demo.__file__).parent) != FROZEN_DEMO:
        sys.exit(
            "The demo app has changed, so its figures cannot be compared with earlier ones. "
            "Restore it, or renew FROZEN_DEMO and every figure of it in docs/benchmarks.md."
        )
    with DemoApp() as app:

        def dump() -> Json:
            return {"shop": {"all": {"state": repr(app._shop)}}}

        before, login = dump(), {"username": USERNAME, "password": PASSWORD}
        yield Served(
            app.url,
            login,
            signals("demo"),
            lambda: changes(before, dump(), {}),
            writes=lambda: app.writes,
        )


@contextlib.contextmanager
def serve_real(name: str, data: Path, *flags: str) -> Iterator[Served]:
    def dump() -> Json:
        return json.loads(output(realapps("dump", name, "--data", str(data))))

    app, command = CORPUS[name], realapps("serve", name, "--data", str(data), *flags)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            ready = server.stdout.readline().split() if server.stdout else []
            if not ready:
                sys.exit(f"{name} did not start.")
            before = dump()
            yield Served(
                ready[1],
                app.login,
                signals(name),
                lambda: changes(before, dump(), app.data),
                app.routes,
            )
        finally:
            server.terminate()


def serve(name: str, data: Path) -> contextlib.AbstractContextManager[Served]:
    """Always with fresh data."""
    return serve_demo() if name == "demo" else serve_real(name, data)


def output(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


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


def stored(path: Path) -> Json:
    """Nothing, if the run ended before it wrote that file."""
    return json.loads(path.read_bytes()) if path.exists() else {}


def findings_in(out: Path) -> list[Json]:
    findings = stored(out / FINDINGS).get("findings", [])
    return [each for each in findings if each["kind"] != "accessibility"]


def measure(
    app: Served, out: Path, *flags: str, module: str = "agent_test", listen: Listener = echo
) -> Outcome:
    announced: list[float] = []

    def note_findings(line: str, second: float) -> None:
        listen(line, second)
        if _FINDING_LINE.match(line):
            announced.append(second)

    seconds, peak = sweep(app, out, *flags, module=module, listen=note_findings)
    routes = stored(out / STATE).get("routes", {}).values()
    opened = controls = 0
    for route in routes:
        if report := stored(out / REPORTS / f"{route['slug']}.json"):
            lists = report["action_tree"].values()
            opened += 1
            controls += len({each for nodes in lists for each in used_controls(nodes)})
    outcome = Outcome(seconds, peak, controls, opened, len(routes), min(announced, default=None))
    sightings = [
        Sighting(f"{each['title']} {each['detail']}", each["url"], each["kind"])
        for each in findings_in(out)
    ]
    outcome.score(sightings, app.known)
    return outcome


@contextlib.contextmanager
def busy(count: int) -> Iterator[None]:
    """Each process spins for as long as this one lives."""
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10**6))"
    processes = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


@contextlib.contextmanager
def awaiting(file: Path) -> Iterator[list[float]]:
    """The list gets the second at which the file appears."""
    began, ended, seconds = time.monotonic(), threading.Event(), list[float]()

    def look() -> None:
        while not file.exists() and not ended.wait(0.25):
            pass
        if file.exists():
            seconds.append(time.monotonic() - began)

    thread = threading.Thread(target=look)
    thread.start()
    try:
        yield seconds
    finally:
        ended.set()
        thread.join()


def record(name: str, data: Path, out: Path, load: int, flags: Sequence[str]) -> Json:
    """Runs the sweep, and gives all that is measured of it."""
    with serve(name, data) as app:
        with busy(load), awaiting(out / REPORTS / "report.html") as first_report:
            run = measure(app, out, *flags)
        changed, counted_writes = app.changes(), app.writes() if app.writes else None
    state = stored(out / STATE)
    return {
        "app": name,
        "version": CORPUS[name].version if name in CORPUS else None,
        "flags": flags,
        "busy": load,
        "status": state.get("meta", {}).get("status", "not started"),
        "signed_in": bool(state.get("sign_in")) if app.login else None,
        "routes": run.routes,
        "total_routes": run.total_routes,
        "coverage": stored(out / FINDINGS).get("coverage", {}),
        "distinct_controls": run.controls,
        "first_report": min(first_report, default=None),
        "seconds": run.seconds,
        "peak_bytes": run.peak_bytes,
        **changed._asdict(),
        "counted_writes": counted_writes,
        "findings": [
            {key: each[key] for key in ("id", "kind", "severity", "title", "detail", "url")}
            | {"screenshot": each["screenshot"] and str(out / each["screenshot"])}
            for each in findings_in(out)
        ],
    }


def details(result: Json) -> str:
    missed = [name for name, is_found in result["known_bugs"].items() if not is_found]
    app = CORPUS.get(result["app"])
    lines = (
        f"\n## {result['app']}: {result['status']}",
        str(Changes(result["written"], result["viewed"])),
        f"Known bugs not found: {', '.join(missed) or 'none'}",
        *(f"Comes from the set-up: {each}" for each in (app.unavoidable if app else ())),
        *results.finding_lines(result),
    )
    return "\n".join(lines)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__.splitlines()[0],
        epilog="The first other flag, and all after it, go to `agent-test run`.",
        allow_abbrev=False,
    )
    usual = [name for name in APPS if name == "demo" or not CORPUS[name].is_fixed]
    parser.add_argument("apps", nargs="*", metavar="APP", help=", ".join(APPS))
    parser.add_argument("--keep", type=Path, help=f"a folder for each app's reports and {RESULT}")
    parser.add_argument("--busy", type=int, default=0, metavar="N", help="busy processes beside it")
    parser.add_argument("--rescore", action="store_true", help="apply today's labels to --keep")
    words = sys.argv[1:]
    others = [word for word in parser.parse_known_args()[1] if word.startswith("-")]
    split = words.index(others[0]) if others else len(words)
    options = parser.parse_intermixed_args(words[:split])
    options.flags = words[split:]
    if unknown := {*options.apps} - {*APPS}:
        parser.error(f"there is no app {', '.join(sorted(unknown))}")
    if late := {"--keep", "--busy", "--rescore"} & {w.partition("=")[0] for w in options.flags}:
        parser.error(f"put {', '.join(sorted(late))} before {options.flags[0]}")
    if options.rescore:
        kept = [name for name in APPS if options.keep and (options.keep / name / RESULT).exists()]
        if not kept or {*options.apps} - {*kept}:
            parser.error(f"--rescore needs a --keep folder with APP/{RESULT} from an earlier run")
        options.apps = options.apps or kept
    else:
        options.apps = options.apps or usual
        if options.keep and any((options.keep / name).exists() for name in options.apps):
            parser.error(f"{options.keep} holds an earlier run; choose another folder")
    return options


def main() -> None:
    options, done = read_options(), []
    keep = (options.keep or Path(tempfile.mkdtemp(prefix="sweep-"))).resolve()
    for name in options.apps:
        out = keep / name
        if options.rescore:
            measured = stored(out / RESULT)
        else:
            with tempfile.TemporaryDirectory() as data:
                measured = record(name, Path(data), out, options.busy, options.flags)
        labels = stored(CORPUS[name].folder / "labels.json") if name in CORPUS else {}
        done.append(results.scored(measured, known_bugs(name), labels))
        (out / RESULT).write_text(json.dumps(done[-1], indent=2))
        print(details(done[-1]), flush=True)
    print(f"\n{markdown_head(*results.TITLES)}")
    print(*(markdown_row(results.cells(result)) for result in done), sep="\n")
    findings = [finding for result in done for finding in result["findings"]]
    print(f"\nReal, of the labelled findings: {results.share_real(findings)}. Reports: {keep}")


if __name__ == "__main__":
    main()
