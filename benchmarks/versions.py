"""Measures `--against`, and the check across roles, on the real apps.

Run it with the Python of a development environment:

    python benchmarks/versions.py MODE APP... [--keep DIR] [--patch ID] [--config YAML] [FLAG ...]

twins        two copies of one version, which should give no change
cost         the same, after a plain run; prints the ratio of their times
fixed        APP against APP-fixed, on the routes that have the known bugs
regressions  each one-line regression against the app as it is, on the page where it begins
roles        the app's admin and its restricted user; with --patch, a permission fault is planted
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from contenders.scoring import Json
from sweep import CORPUS, FINDINGS, Served, echo, serve_real, stored, sweep, watch

_SHOWN = 12


def lines_of(document: Json) -> list[str]:
    bugs = [each for each in document.get("findings", []) if each["kind"] != "accessibility"]
    changes, fixed = document.get("changes", []), document.get("baseline", {}).get("fixed", [])
    return [
        f"  {len(changes)} changes; {json.dumps(document.get('against'))}",
        *(f"  {'new' if each.get('new') else 'old'} finding: {each['title']}" for each in bugs),
        *(f"  fixed finding: {each['title']}" for each in fixed),
        *(
            f"  {rank}. {each['route']}: {each['title']} "
            f"[{each['before']!r:.90} -> {each['after']!r:.90}]"
            for rank, each in enumerate(changes[:_SHOWN], 1)
        ),
    ]


def against(head: Served, base: Served, out: Path, flags: Sequence[str]) -> float:
    seconds, peak = sweep(head, out, f"--against={base.url}", *flags)
    print(f"{out.name}: {seconds:.0f} s, {peak / 2**20:.0f} MB")
    print(*lines_of(stored(out / FINDINGS)), sep="\n", flush=True)
    return seconds


def two_versions(name: str, data: Path, options: argparse.Namespace) -> None:
    mode, keep, flags = options.mode, options.keep, options.flags
    with serve_real(f"{name}-fixed" if mode == "fixed" else name, data / "base") as base:
        if mode != "regressions":
            with serve_real(name, data / "head") as head:
                head = replace(head, routes=base.routes)
                plain = sweep(head, keep / f"{name}-plain", *flags)[0] if mode == "cost" else None
                seconds = against(head, base, keep / f"{name}-{mode}", flags)
            if plain:
                print(f"  {seconds / plain:.2f} times the plain run's {plain:.0f} s")
            return
        for patch in (each for each in CORPUS[name].patches() if each["kind"] == "regression"):
            if not options.patch or patch["id"] in options.patch.split(","):
                with serve_real(name, data / "head", "--patch", patch["id"]) as head:
                    out = keep / f"{name}-{patch['id']}"
                    against(replace(head, routes=[patch["page"]]), base, out, flags)
                print(f"  Seeded: {patch['what']}", flush=True)


def two_roles(name: str, data: Path, options: argparse.Namespace) -> None:
    app, out = CORPUS[name], options.keep / f"{name}-roles-{options.patch or 'plain'}"
    accounts = {"ADMIN": app.login or {}, "RESTRICTED": app.restricted or {}}
    variables = {
        f"AGENT_TEST_{role}_{key.upper()}": value
        for role, account in accounts.items()
        for key, value in account.items()
    }
    out.mkdir(parents=True, exist_ok=True)
    (out / "testagent.config.yaml").write_text(f"roles: [admin, restricted]\n{options.config}")
    with serve_real(name, data, *(["--patch", options.patch] if options.patch else [])) as served:
        command = ["-m", "agent_test", "run", served.url, "--yes", "--no-model", *options.flags]
        seconds, _ = watch(command, out, variables, echo)
    record = stored(out / "monkey-test-roles/_all/findings.json")
    print(f"{out.name}: {seconds:.0f} s, {len(record['table'])} lines. {record['reason'] or ''}")
    print(*(f"  {e['title']}. {e['detail']}" for e in record["findings"]), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("mode", choices=("twins", "cost", "fixed", "regressions", "roles"))
    parser.add_argument("apps", nargs="+", choices=CORPUS, metavar="APP")
    parser.add_argument("--keep", type=Path, help="a folder for the reports")
    parser.add_argument("--config", default="", metavar="YAML", help="such as limits, for all runs")
    parser.add_argument(
        "--patch", metavar="ID", help="of the app's patches.json; regressions: ID,ID"
    )
    options, flags = parser.parse_known_args()
    options.flags = flags
    options.keep = (options.keep or Path(tempfile.mkdtemp(prefix="versions-"))).resolve()
    options.keep.mkdir(parents=True, exist_ok=True)
    (options.keep / "testagent.config.yaml").write_text(options.config)
    for name in options.apps:
        with tempfile.TemporaryDirectory() as data:
            (two_roles if options.mode == "roles" else two_versions)(name, Path(data), options)
    print(f"Reports: {options.keep}")


if __name__ == "__main__":
    main()
