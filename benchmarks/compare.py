"""Measures our run beside the original's method, the bare floor, Bombadil and gremlins.js.

Run it with the Python of a development environment, on an idle machine:

    python benchmarks/compare.py [APP ...] [--only CONTENDER,...] [--json FILE]

One contender runs at a time, each on fresh data. docs/benchmarks.md gives the method.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import start_up
from contenders import original, table
from contenders.relay import relay_to
from contenders.scoring import Json, Outcome, Sighting
from playwright.sync_api import sync_playwright
from sweep import APPS, Served, echo, measure, serve, watch

from agent_test.browser.launch.finder import ensure_browser

START_UP = "start-up"
USUAL = (START_UP, "demo", "django-admin", "dagster")
PEERS = ("@antithesishq/bombadil@0.7.0", "gremlins.js@2.2.0")
FLOOR_SECONDS = 20

_NO_HURRY = "limits:\n  route_seconds: 3600\n"  # or the waits would make it leave controls out


def run_ours(app: Served, folder: Path, seconds: float) -> Outcome:
    return measure(app, folder, *([f"--max-minutes={seconds / 60}"] if seconds else []))


def run_original(app: Served, folder: Path, seconds: float, *, to_its_end: bool = False) -> Outcome:
    waits = 0

    def count_waits(line: str, second: float) -> None:
        nonlocal waits
        if line == original.WAITED:
            waits += 1
        else:
            echo(line, second)

    (folder / "testagent.config.yaml").write_text(_NO_HURRY)
    flags = [f"--workers={original.WORKERS}"]
    flags += [] if to_its_end else [f"--max-minutes={seconds / 60}"]
    outcome = measure(app, folder, *flags, module=original.__name__, listen=count_waits)
    if waits < 0.9 * outcome.controls:
        outcome.warning = f"it waited only {waits} times; see contenders/original.py"
    return outcome


def run_outsider(name: str, app: Served, folder: Path, seconds: float) -> Outcome:
    browser = str(ensure_browser(say=partial(print, file=sys.stderr)))
    task = {
        "url": app.url,
        "seconds": FLOOR_SECONDS if name == "floor" else seconds,
        "cookies": sign_in(app, browser),
        "browser": browser,
        "modules": "" if name == "floor" else str(install_peers()),
        "folder": str(folder),
    }
    (folder / "task.json").write_text(json.dumps(task))
    controls: list[Json] = []
    sightings: dict[Sighting, float] = {}

    def listen(line: str, second: float) -> None:
        said = json.loads(line)
        if "control" in said:
            controls.append(said)
        else:
            sightings[Sighting(**said)] = second

    took, peak = watch(["-m", f"contenders.{name}", "task.json"], folder, {}, listen)
    outcome = Outcome(took, peak, len(controls))
    if name != "floor":
        outcome.first_finding = min(sightings.values(), default=None)
        outcome.score(list(sightings), app.known)
    if not controls or took < task["seconds"] - 1:
        outcome.warning = "it used no control, or ended early"
    return outcome


CONTENDERS: dict[str, Callable[[Served, Path, float], Outcome]] = {
    "ours": run_ours,
    "floor": partial(run_outsider, "floor"),
    "bombadil": partial(run_outsider, "bombadil"),
    "gremlins": partial(run_outsider, "gremlins"),
    "original": run_original,
    "original-whole": partial(run_original, to_its_end=True),
}
GIVEN_OUR_TIME = {"bombadil", "gremlins", "original"}


def sign_in(app: Served, browser: str) -> list[Json]:
    """The cookies of a session, which costs a contender none of its time."""
    if app.login is None:
        return []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page()
        page.goto(app.url)
        password = page.locator("[type=password]")
        page.locator("input:visible").first.fill(app.login["username"])
        password.fill(app.login["password"])
        password.press("Enter")
        password.wait_for(state="detached")
        return [dict(cookie) for cookie in page.context.cookies()]


def install_peers() -> Path:
    home = Path(os.environ.get("REALAPPS_CACHE") or "~/.cache/realapps").expanduser() / "peers"
    stamp = home / ".installed"
    if not (stamp.exists() and stamp.read_text() == " ".join(PEERS)):
        npm = shutil.which("npm") or sys.exit("Bombadil and gremlins.js need npm on PATH.")
        home.mkdir(parents=True, exist_ok=True)
        quietly = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock")
        command = [npm, "install", "--prefix", str(home), *quietly, *PEERS]
        subprocess.run(command, check=True, stdout=sys.stderr)
        stamp.write_text(" ".join(PEERS))
    return home.resolve() / "node_modules"


def contend(name: str, contender: str, folder: Path, seconds: float) -> Outcome:
    (folder / contender).mkdir(parents=True)
    with serve(name, folder / "data") as app, relay_to(app.url) as relay:
        outcome = CONTENDERS[contender](replace(app, url=relay.url), folder / contender, seconds)
        outcome.writes = app.writes() if app.writes else len(relay.writes)
        outcome.relayed_writes = [] if app.writes else sorted({*relay.writes})
        outcome.data_changed = bool(app.changes().written)
    return outcome


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    known = (START_UP, *APPS)
    parser.add_argument("apps", nargs="*", default=USUAL, metavar="APP", help=", ".join(known))
    parser.add_argument("--only", default=",".join(CONTENDERS), help="default: %(default)s")
    parser.add_argument("--seconds", type=float, help="for each; default: what our whole run takes")
    parser.add_argument("--json", type=Path, help="a file for the figures and the findings")
    parser.add_argument("--keep", type=Path, help="a new folder to leave reports and logs in")
    options = parser.parse_args()
    chosen = set(options.only.split(","))
    if unknown := (chosen - {*CONTENDERS}) | ({*options.apps} - {*known}):
        parser.error(f"there is no app or contender {', '.join(sorted(unknown))}")
    if chosen & GIVEN_OUR_TIME and "ours" not in chosen and not options.seconds:
        parser.error("without ours, give --seconds")
    if options.keep and any((options.keep / name).exists() for name in options.apps):
        parser.error(f"{options.keep} holds an earlier run; choose another folder")
    options.contenders = [each for each in CONTENDERS if each in chosen]
    return options


def main() -> None:
    options = read_options()
    figures: Json = {}

    def save() -> None:
        if options.json:
            options.json.write_text(json.dumps(figures, indent=2, default=asdict))

    with tempfile.TemporaryDirectory() as scratch:
        for name in options.apps:
            folder = (options.keep or Path(scratch)).resolve() / name
            if name == START_UP:
                figures[name] = start_up.measure(folder)
                print(start_up.table(figures[name]), end="\n\n", flush=True)
                save()
                continue
            runs = figures[name] = {}
            for contender in options.contenders:
                seconds = options.seconds or (runs["ours"].seconds if "ours" in runs else 0)
                runs[contender] = contend(name, contender, folder, seconds)
                print(table.row(contender, runs), file=sys.stderr)
                save()
            print(table.table(name, runs), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
