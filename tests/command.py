"""The real command, as a process of its own."""

import contextlib
import json
import os
import subprocess
import sys
import time

import psutil

from tests import spared


class Command:
    """Starts `agent-test` in a folder, and reads the files that it leaves there."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            process.kill()
            process.wait()
            process.stdout.close()

    def start(self, *words, program=None, **variables):
        is_lean = spared.VARIABLE in os.environ
        program = program or (("-P", spared.__file__) if is_lean else ("-m", "agent_test"))
        process = subprocess.Popen(
            [sys.executable, *program, *words],
            cwd=self.folder,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self.started.append(process)
        return process

    def finish(self, *words, **variables):
        process = self.start(*words, **variables)
        output = process.communicate()[0]
        assert "Traceback" not in output
        return process.returncode, output

    def run(self, site, **variables):
        return self.finish("run", site.url, "--yes", "--workers", "1", **variables)

    def read(self, name):
        return json.loads((self.folder / name).read_bytes())

    @property
    def completed(self):
        return {each["route"]: each for each in self.read(".monkey-test-state.json")["completed"]}

    @property
    def findings(self):
        document = self.read("monkey-test-reports/findings.json")
        return document["findings"] + document["unconfirmed"]


def still_running(processes):
    """Those that have not ended within a minute."""

    def lives(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    give_up = time.monotonic() + 60
    while any(map(lives, processes)) and time.monotonic() < give_up:
        time.sleep(0.1)
    return list(filter(lives, processes))
