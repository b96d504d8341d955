"""Measures how a whole run grows with the app: from 40 routes to 400, and on three giant pages.

Run it with the Python of a development environment:

    python benchmarks/scale.py [CASE ...] [--routes SMALL LARGE] [--keep DIR]

It exits with 1 if a target is missed, or a route or a planted bug is not found.
"""

import argparse
import json
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import large_apps
from sweep import Served, sweep

GIANTS = {
    "table": ("5,000 rows", large_apps.long_table),
    "tall": ("20,000 px", large_apps.tall_page),
    "controls": ("2,000 controls", large_apps.many_controls),
}
TIME_OVER_LINEAR = 1.1
MEMORY_RATIO = 1.5
GIGABYTES = 2


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float
    routes: int
    missed: int


def measure(name: str, app: large_apps.App, out: Path) -> Measured:
    with large_apps.serving(app) as url:
        seconds, peak = sweep(Served(url, None, []), out)
    routes = len(json.loads((out / ".monkey-test-state.json").read_bytes())["completed"])
    report = json.loads((out / "monkey-test-reports" / "findings.json").read_bytes())
    findings = [each for each in report["findings"] if each["kind"] != "accessibility"]
    found = sum(
        any(f["kind"] == kind and re.search(text, f["title"] + f["detail"]) for f in findings)
        for kind, text in app.bugs
    )
    limits = "; ".join(each["limit"] for each in report["limits"]) or "none"
    print(
        f"| {name} | {routes} | {seconds:.0f} | {peak / 2**30:.2f} | {found} of {len(app.bugs)} "
        f"| {len(findings) - found} | {limits} |",
        flush=True,
    )
    return Measured(seconds, peak / 2**30, routes, len(app.bugs) - found)


def grows_gently(counts: list[int], out: Path) -> bool:
    small, large = (
        measure(f"{n} routes", large_apps.many_routes(n), out / f"routes-{n}") for n in counts
    )
    time, memory = large.seconds / small.seconds, large.gigabytes / small.gigabytes
    most_time = TIME_OVER_LINEAR * counts[1] / counts[0]
    print(
        f"\nTime grew {time:.1f} times (target: {most_time:.3g}), and memory {memory:.2f} times "
        f"(target: {MEMORY_RATIO}), to {large.gigabytes:.2f} GB (target: under {GIGABYTES})."
    )
    is_whole = [small.routes, large.routes] == counts and not small.missed + large.missed
    return is_whole and time <= most_time and memory <= MEMORY_RATIO and large.gigabytes < GIGABYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"routes, {', '.join(GIANTS)}")
    parser.add_argument(
        "--routes", nargs=2, type=int, default=[40, 400], metavar="N", help="multiples of 20"
    )
    parser.add_argument("--keep", type=Path, help="a new folder to leave the reports in")
    options = parser.parse_args()
    cases = options.cases or [*GIANTS, "routes"]
    if unknown := set(cases) - {*GIANTS, "routes"}:
        parser.error(f"there is no case {min(unknown)}")
    print(
        "| App | Routes | Seconds | Peak GB | Planted bugs found | Other findings | Limits hit |\n"
        + "| --- " * 7
        + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        out = options.keep or Path(scratch)
        giants = [
            measure(n, app(), out / case) for case, (n, app) in GIANTS.items() if case in cases
        ]
        met = "routes" not in cases or grows_gently(options.routes, out)
    sys.exit(not met or any(each.missed or each.gigabytes >= GIGABYTES for each in giants))


if __name__ == "__main__":
    main()
