"""Measures healing on the demo app: harmless changes should heal, and regressions stay red.

Run it with the Python of a development environment:

    python benchmarks/healing/measure.py DIR [--language ts|python] [--minutes N]

It makes one suite with `suite run --no-model --yes`. For each change of changes.py it serves a
changed copy of the app, and runs `suite run --reuse` on a copy of the tests that visit the changed
page. DIR keeps the suite and each outcome, so running it again carries on.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import changes
from changes import Edit

from agent_test import demo

COUNTED = 10
ROUTES = {
    changes.DASHBOARD: "/",
    changes.ORDERS: "/orders",
    changes.CUSTOMERS: "/customers",
    changes.PRODUCTS: "/products",
    changes.PRODUCT: "/products/:id",
    changes.REPORTS: "/reports",
    changes.SETTINGS: "/settings",
    changes.HELP: "/help",
}
CONFIG = "defaults: {timeout_ms: 15000, stability: {runs: 1}}\n"
TARGET = "name: demo\nurl: {url}\nauth: form\nsuccess: {{min_scenarios: 1}}\n"
SUITE = Path("generated/demo")


@contextlib.contextmanager
def serving(project: Path, edits: Sequence[Edit]) -> Iterator[None]:
    folder = project / "app"
    copy = folder / "agent_test/demo"
    shutil.copytree(Path(demo.__file__).parent, copy, dirs_exist_ok=True)
    (copy.parent / "__init__.py").touch()
    for name, old, new in edits:
        text = (copy / name).read_text(encoding="utf-8")
        if old not in text:
            sys.exit(f"{name} no longer holds {old}")
        (copy / name).write_text(text.replace(old, new), encoding="utf-8")
    command = [sys.executable, "-m", "agent_test.demo", "--fault-free"]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as app:
        try:
            if not (url := app.stdout and app.stdout.readline().decode().strip()):
                sys.exit("The demo app did not start.")
            (project / "demo.target.yaml").write_text(TARGET.format(url=url))
            yield
        finally:
            app.terminate()


def suite_run(project: Path, *flags: str) -> int:
    env = os.environ | {"AGENT_TEST_USERNAME": demo.USERNAME, "AGENT_TEST_PASSWORD": demo.PASSWORD}
    command = [sys.executable, "-m", "agent_test", "suite", "run", "demo", "--no-model", "--yes"]
    with (project / "log.txt").open("w") as log:
        done = subprocess.run([*command, *flags], cwd=project, env=env, stdout=log, stderr=log)
    if done.returncode not in (0, 1):
        sys.exit(f"suite run ended with {done.returncode}: see {project / 'log.txt'}")
    return done.returncode


def make_suite(folder: Path, language: str) -> None:
    project, done = folder / "project", folder / "made"
    if not done.exists():
        project.mkdir(parents=True, exist_ok=True)
        (project / "testagent.config.yaml").write_text(CONFIG)
        routes = [word for route in ROUTES.values() for word in ("--route", route)]
        with serving(project, []):
            if suite_run(project, "--language", language, *routes):
                sys.exit(f"The suite fails on the unchanged app: see {project / 'log.txt'}")
        done.touch()


def try_change(folder: Path, project: Path, edits: Sequence[Edit]) -> dict[str, int]:
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(folder / "project", project, symlinks=True)
    plan = json.loads((project / SUITE / "plan.json").read_bytes())
    pages = {ROUTES[name] for name, _, _ in edits}
    near = {
        e["id"] for e in plan["scenarios"] if pages & {*e.get("recording", {}).get("routes", ())}
    }
    for manifest in (project / SUITE).glob("**/.suite-manifest.json"):
        for name, spec in json.loads(manifest.read_bytes())["specs"].items():
            if spec["id"] not in near:
                (manifest.parent / name).unlink()
    with serving(project, edits):
        code = suite_run(project, "--reuse")
    lines = (project / "log.txt").read_text().splitlines()
    return {
        "exit": code,
        "healed": sum(line.startswith("Healed ") for line in lines),
        "red": sum(" stays red. " in line for line in lines),
        "bugs": sum(" stays red. Bug" in line for line in lines),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--language", choices=("ts", "python"), default="python")
    parser.add_argument("--minutes", type=float, default=600, help="start no change after this")
    parser.add_argument("--only", choices=("harmless", "regression"))
    options = parser.parse_args()
    folder, stop = options.folder.absolute(), time.monotonic() + 60 * options.minutes
    make_suite(folder, options.language)
    for kind, listed in (("harmless", changes.HARMLESS), ("regression", changes.REGRESSIONS)):
        if options.only not in (None, kind):
            continue
        counted = good = 0
        for number, (name, edits) in enumerate(listed.items(), 1):
            if counted == COUNTED:
                break
            project = folder / f"{kind}-{number}"
            if not (saved := project / "outcome.json").exists():
                if time.monotonic() > stop:
                    sys.exit("Time is up. Run it again to carry on.")
                saved.write_text(json.dumps(try_change(folder, project, edits)))
            got = json.loads(saved.read_text())
            if not (got["healed"] or got["exit"]):
                print(f"{kind} {number}, {name}: breaks no test, so it does not count", flush=True)
                continue
            # A regression must have no test healed, even while another stays red.
            right = not got["exit"] if kind == "harmless" else not got["healed"]
            counted, good = counted + 1, good + right
            print(f"{kind} {number}, {name}: {'right' if right else 'WRONG'} {got}", flush=True)
        print(f"{kind}: {good} of {counted} {'healed' if kind == 'harmless' else 'stayed red'}\n")


if __name__ == "__main__":
    main()
