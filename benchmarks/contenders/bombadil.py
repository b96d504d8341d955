"""Runs Bombadil with its default properties and actions, and passes on what its trace shows.

If it ends or stalls before its time is up, it is started again.
"""

import contextlib
import itertools
import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from contenders.outsider import WINDOW, Task
from contenders.scoring import Json

_STALL_SECONDS = 30


def errors_in(step: Json) -> list[str]:
    """All that breaks a default property in this state, also if it was broken before."""
    values = {each["name"]: each["value"] for each in step["snapshots"]}
    status = values.get("responseStatus") or 0
    return [
        *([f"{status} {step['state']['url']}"] if status >= 400 else []),
        *values.get("uncaughtExceptions", []),
        *(" ".join(map(str, entry["args"])) for entry in values.get("consoleErrors", [])),
    ]


def control_of(step: Json) -> str | None:
    action = step.get("action")
    details = next(iter(action.values())) if isinstance(action, dict) else None
    fingerprint = details.get("fingerprint") if isinstance(details, dict) else None
    return json.dumps(fingerprint, sort_keys=True) if fingerprint else None


@contextlib.contextmanager
def running(command: list[str], log: Path) -> Iterator[psutil.Popen]:
    with log.open("wb") as output:
        process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        yield process
    finally:
        with contextlib.suppress(psutil.Error):
            for each in (*process.children(recursive=True), process):
                with contextlib.suppress(psutil.Error):
                    each.kill()
        process.wait()


def steps_of(trace: Path, tool: psutil.Popen, task: Task) -> Iterator[Json]:
    """As they are written."""
    read, news, is_over = 0, time.monotonic(), False
    while not is_over:
        time.sleep(0.25)
        stalled = time.monotonic() - news > _STALL_SECONDS
        is_over = tool.poll() is not None or task.left <= 0 or stalled
        with contextlib.suppress(FileNotFoundError), trace.open("rb") as file:
            file.seek(read)
            while (line := file.readline()).endswith(b"\n"):
                read, news = read + len(line), time.monotonic()
                yield json.loads(line)


def debugger_of(profile: Path, browser: psutil.Popen) -> str:
    file = profile / "DevToolsActivePort"
    while not (file.exists() and file.read_text()):
        if browser.poll() is not None:
            sys.exit(f"Chromium did not start; see {profile.parent}.")
        time.sleep(0.05)
    return f"http://127.0.0.1:{file.read_text().split()[0]}"


def run_once(task: Task, folder: Path) -> None:
    folder.mkdir()
    profile = folder / "profile"
    chromium = [task.browser, "--headless", "--remote-debugging-port=0"]
    chromium += ["--no-sandbox"] if os.geteuid() == 0 else []
    chromium += [f"--user-data-dir={profile}", *task.browser_flags, "about:blank"]
    with running(chromium, folder / "chromium.log") as browser:
        command = [str(Path(task.modules, ".bin", "bombadil")), "browser", "test-external"]
        command += ["--remote-debugger", debugger_of(profile, browser), "--create-target"]
        command += [f"--time-limit={max(1, math.ceil(task.left))}s", f"--output-path={folder}"]
        command += [f"--{side}={pixels}" for side, pixels in WINDOW.items()]
        command += [f"--cookie={each['name']}={each['value']}; Path=/" for each in task.cookies]
        with running([*command, task.url], folder / "bombadil.log") as tool:
            url = task.url
            for step in steps_of(folder / "trace.jsonl", tool, task):
                if control := control_of(step):
                    task.use(url, control)
                url = step["state"]["url"]
                for error in errors_in(step):
                    task.report(url, error)


def run(task: Task) -> None:
    for number in itertools.count(1):
        if task.left < 1:
            return
        run_once(task, Path(task.folder, f"attempt-{number}"))


if __name__ == "__main__":
    run(Task.given())
