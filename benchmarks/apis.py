"""Holds `agent-test api` against plain schemathesis, on the API in `planted_api/`.

Each fault is switched on alone. A tool has found it if it reports something that it does not
report of the sound API; schemathesis must also name the fault's operation. It gets as many seconds
as agent-test took for the sound API, all its default checks, and leave to write.

    python benchmarks/apis.py
"""

import argparse
import contextlib
import json
import math
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from agent_test.browser.network.connection import free_port

API = Path(__file__).parent / "planted_api"
TOKEN = "demo-token-1234"


@contextlib.contextmanager
def served(*flags: str) -> Iterator[str]:
    port = free_port()
    with subprocess.Popen(
        [sys.executable, "server.py", "--port", str(port), *flags],
        cwd=API,
        stdout=subprocess.DEVNULL,
    ) as server:
        try:
            while server.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def by_agent_test(*flags: str) -> set[str]:
    with served(*flags) as url, tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "agent_test", "api", url, "--out", folder]
        subprocess.run(command, env=os.environ | {"AGENT_TEST_TOKEN": TOKEN}, capture_output=True)
        report = json.loads(Path(folder, "monkey-test-reports/findings.json").read_bytes())
        return {f"{each['route']}: {each['title']}" for each in report["findings"]}


def by_schemathesis(seconds: int, more: list[str], *flags: str) -> set[tuple[str, str]]:
    with served(*flags) as url, tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", *more]
        command += ["-H", f"Authorization: Bearer {TOKEN}", f"--max-time={seconds}", "--seed=1"]
        command += ["--report=junit", "--report-junit-path=junit.xml", "--continue-on-failure"]
        subprocess.run(command, cwd=folder, capture_output=True)
        return {
            (case.attrib["name"], check)
            for case in ElementTree.parse(Path(folder, "junit.xml")).iter("testcase")
            for failure in case.iter("failure")
            for check in re.findall(r"(?m)^- (.+)$", failure.text or failure.get("message", ""))
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.epilog = "Other arguments go to schemathesis."
    _, more = parser.parse_known_args()
    began = time.monotonic()
    our_alarms = by_agent_test("--sound")
    seconds = math.ceil(time.monotonic() - began)
    their_alarms = by_schemathesis(seconds, more, "--sound")
    print(f"{seconds} s each. On the sound API: {sorted(our_alarms)}, and {sorted(their_alarms)}")
    faults, ours, theirs = json.loads((API / "faults.json").read_bytes()), 0, 0
    for fault in faults:
        only = ("--only", fault["id"])
        found = by_agent_test(*only) - our_alarms
        checks = by_schemathesis(seconds, more, *only) - their_alarms
        named = {check for operation, check in checks if operation == fault["operation"]}
        ours, theirs = ours + bool(found), theirs + bool(named)
        print(fault["id"], sorted(found), sorted(named), flush=True)
    print(f"Of {len(faults)} faults, agent-test found {ours} and schemathesis {theirs}.")


if __name__ == "__main__":
    main()
