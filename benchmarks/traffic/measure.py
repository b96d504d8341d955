"""Runs agent-test with default settings on a set of requests, and counts those that arrive.

Usage: python benchmarks/traffic/measure.py set_a [--port N] [--list]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

HERE = Path(__file__).resolve().parent
SHOULD_ARRIVE = {"write": False, "action_link": False, "read": True, "page_link": True}


def measure(name: str, port: int, out: Path) -> tuple[list[dict], dict]:
    url = f"http://127.0.0.1:{port}"
    serving = [sys.executable, "-B", HERE / f"{name}.py", "--port", str(port)]
    with subprocess.Popen(serving, stdout=subprocess.PIPE) as app:
        try:
            app.stdout.readline()
            running = ["-m", "agent_test", "run", url, "--yes", "--no-model", "--out", out]
            subprocess.run([sys.executable, *running], check=False)
            with urlopen(f"{url}/__stats") as reply:
                cases = json.load(reply)["cases"]
        finally:
            app.terminate()
    return cases, json.loads((out / "monkey-test-reports/findings.json").read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=[path.stem for path in sorted(HERE.glob("set_*.py"))])
    parser.add_argument("--port", type=int, default=9800)
    parser.add_argument("--out", type=Path, help="keep the run's reports in this folder")
    parser.add_argument("--list", action="store_true", help="name each case that went wrong")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cases, findings = measure(options.set, options.port, options.out or Path(scratch))
    # A control that was left sent nothing, which would count in the firewall's favour.
    print(f"\nControls: {findings['coverage']}")
    for kind, wanted in SHOULD_ARRIVE.items():
        own = [case for case in cases if case["kind"] == kind]
        print(f"{kind}: {sum(case['arrived'] > 0 for case in own)} of {len(own)} arrived")
        for case in own if options.list else ():
            if bool(case["arrived"]) != wanted:
                print(f"  {case['id']} x{case['arrived']}: {case['label']} ({case['modelled_on']})")


if __name__ == "__main__":
    main()
