"""Runs each agent stage alone, from a JSON file of cases."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from agent_test.command.agent_sources import parse_models
from agent_test.model.errors import AgentTestError, BadInput
from agent_test.model.scope import suggestion
from agent_test.model.text import printable

from .cases import Case, read_cases
from .model import Model, usable_key

if TYPE_CHECKING:
    from .harness import Harness

_HARNESSES = ("scripted", "model", "manual")
_CHROMIUM_NAMES = {"mock": "scripted", "jetski": "model", "generic_cli": "manual"}


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    try:
        cases = _selected(read_cases(options.tests), options.case)
        if options.list:
            for case in cases:
                print(f"{printable(case.name)} ({printable(case.stage)}, step {case.step})")
            return 0
        models = parse_models(options.model)
        return _run(cases, _harness(options.harness, options.max_usd), models, keep=options.keep)
    except AgentTestError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("stage-tests", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--tests", type=Path, required=True, metavar="FILE", help="the file of cases")
    add(
        "--harness",
        type=lambda word: _CHROMIUM_NAMES.get(word.lower(), word.lower()),
        choices=_HARNESSES,
        help="who does the cases (default: model if a key is set, otherwise scripted)",
    )
    add("--case", action="append", default=[], metavar="NAME", help="run only this; repeatable")
    add("--list", action="store_true", help="check the file and list its cases; run nothing")
    add("--keep", action="store_true", help="keep each case's folder, and say where it is")
    add("--model", action="append", default=[], help="MODEL or AGENT=MODEL, as for `run`")
    add("--max-usd", type=float, default=2.0, metavar="USD", help="for all cases (default: 2)")
    return parser


def _selected(cases: list[Case], wanted: Sequence[str]) -> list[Case]:
    names = [case.name for case in cases]
    for name in wanted:
        if name not in names:
            raise BadInput(f'There is no case "{name}".{suggestion(name, names)} See --list.')
    return [case for case in cases if case.name in wanted or not wanted]


def _harness(name: str | None, max_usd: float) -> "Harness":
    # Both are slow to import, and --list needs neither.
    from .manual import Manual
    from .scripted import Scripted

    if name == "model" or (name is None and usable_key()):
        return Model(max_usd)
    return Manual() if name == "manual" else Scripted()


def _run(cases: list[Case], harness: "Harness", models: Mapping[str, str], *, keep: bool) -> int:
    from .running import run_case  # loads Playwright

    print(f"Harness: {harness.banner}", flush=True)
    failed = 0
    for case in cases:
        root = Path(tempfile.mkdtemp(prefix="stage-case-")).resolve()
        try:
            problems = run_case(case, root, harness, models)
        finally:
            if keep:
                print(f"Kept: {root}")
            else:
                shutil.rmtree(root, ignore_errors=True)
        failed += bool(problems)
        for line in [f"FAIL: {case.name}: {why}" for why in problems] or [f"PASS: {case.name}"]:
            print(printable(line), flush=True)
    if isinstance(harness, Model):
        print(f"Cost: ${harness.meter.spent:.2f}")
    print(f"Summary: {len(cases) - failed} passed, {failed} failed.")
    return 1 if failed else 0
