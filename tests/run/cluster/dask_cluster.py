"""A real Dask scheduler and its workers on loopback, each process with a folder of its own."""

import contextlib
import json
import os
import subprocess
import sys
import time

import psutil

from agent_test.browser.launch.finder import find_browser

_PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    """A scheduler, and the workers that a test adds. All are killed when the block ends."""

    def __init__(self, root):
        self.root = root
        self.processes = {}

    def __enter__(self):
        file = self.root / "scheduler" / "address.json"
        self._start("scheduler", "dask_scheduler", "--port", "0", "--scheduler-file", str(file))
        self._wait_for("scheduler", "Scheduler at")
        self.address = json.loads(file.read_bytes())["address"]
        return self

    def __exit__(self, *_):
        for process in self.processes.values():
            with contextlib.suppress(psutil.NoSuchProcess):
                for each in (*process.children(recursive=True), process):
                    each.kill()
            process.wait()

    def add_workers(self, **variables_of):
        for name, variables in variables_of.items():
            options = ("--no-nanny", "--nthreads", "1", "--memory-limit", "0")
            self._start(name, "dask_worker", self.address, *options, **variables)
        for name in variables_of:
            self._wait_for(name, "Registered to")

    def log(self, name):
        return (self.root / name / "log").read_text(errors="replace")

    def children(self):
        living = (each for each in self.processes.values() if each.poll() is None)
        return [child for each in living for child in each.children(recursive=True)]

    def _start(self, name, module, *words, **variables):
        (folder := self.root / name).mkdir(parents=True)
        own = {"HOME": str(folder), "DASK_TEMPORARY_DIRECTORY": str(folder)}
        # A browser that Playwright has downloaded lies under the real home.
        own["AGENT_TEST_BROWSER"] = str(find_browser())
        with (folder / "log").open("wb") as log:
            self.processes[name] = psutil.Popen(
                [sys.executable, "-m", f"distributed.cli.{module}", *words, *_PRIVATE],
                cwd=folder,
                env=os.environ | own | variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _wait_for(self, name, words):
        file = self.root / "scheduler" / "address.json"
        while words not in self.log(name) or not (file.exists() and file.read_bytes()):
            assert self.processes[name].poll() is None, self.log(name)
            time.sleep(0.1)
