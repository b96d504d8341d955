"""The commands that open a browser: their progress, their last lines and their exit codes."""

import json
import sys
from collections.abc import Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from agent_test.command.interrupts import run_cancellable
from agent_test.command.options import EngineOptions
from agent_test.command.progress import PlainProgress, progress_on
from agent_test.config.config import load_config
from agent_test.config.output_folder import OutputFolder
from agent_test.engine.network import build_network
from agent_test.engine.roles import role_named
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.model.errors import INTERRUPTED
from agent_test.model.findings import SEVERITIES
from agent_test.model.text import counted, printable
from agent_test.report.coverage import limit_lines
from agent_test.report.summary import RunSummary
from agent_test.run import allow_rules
from agent_test.run.folder import known_url, start_url
from agent_test.run.list_routes import list_file_routes, list_routes, list_source_routes
from agent_test.run.pipeline import RoleRun, run_roles
from agent_test.run.request import RunRequest
from agent_test.run.terminal_questions import TerminalQuestions, at_terminal

T = TypeVar("T")

DONE, FINDINGS, INCOMPLETE = 0, 1, 3
_LIMITS_SHOWN = 12
_REMARKS = {"unlinked": "No link was seen to", "unfilled": "No address is known for"}


def run(request: RunRequest, fail_on: str | None) -> int:
    progress = progress_on(sys.stdout)
    ask = TerminalQuestions(progress.pause) if at_terminal() else None
    if ask:
        request = replace(request, options=_asking(request.options, ask))
    runs = _wait(run_roles(request, progress, ask), progress)
    for each in runs:
        if each.request.config.role:
            print(f"\nRole: {each.request.config.role_name}", end="", flush=True)
        if request.yes or ask is None:
            _print_offers(each)
        print_summary(each.summary, again=resume_command(request))
    fail_on = fail_on or request.config.fail_on or "major"
    return max(exit_code(each.summary, fail_on) for each in runs)


def routes(
    url: str | None, out: Path, routes_file: Path | None, options: EngineOptions, *, as_json: bool
) -> None:
    progress = progress_on(sys.stderr)
    if at_terminal():
        options = _asking(options, TerminalQuestions(progress.pause))
    config = load_config(Path.cwd()).for_folder(out)
    if options.source and not (url or routes_file):
        found = list_source_routes(options.source, out, config, progress)
        progress.pause()
    elif routes_file and not known_url(url, OutputFolder(out), config):
        found = list_file_routes(routes_file, out, config, progress)
        progress.pause()
    else:
        work = list_routes(url, out, routes_file, options, config, progress)
        found = _wait(work, progress)
    remarks = {"unlinked": found.unlinked(), "unfilled": found.unfilled()}
    if as_json:
        print(json.dumps(found.model_dump() | remarks, indent=2))
        return
    for category in dict.fromkeys(route.category for route in found.routes):
        paths = [printable(route.path) for route in found.routes if route.category == category]
        print(printable(category), *paths, sep="\n  ")
    for key, title in _REMARKS.items():
        if remarks[key]:
            print(title, *map(printable, remarks[key]), sep="\n  ")
    if found.excluded:
        lines = (printable(f"{item.path} ({item.reason})") for item in found.excluded)
        print("Excluded", *lines, sep="\n  ")
    print(f"{counted(len(found.routes), 'route')}, {len(found.excluded)} excluded.")


def login(given_url: str, role: str | None, *, insecure: bool, proxy: str | None) -> None:
    from agent_test.engine.sign_in.by_hand import sign_in_by_hand

    config = load_config(Path.cwd())
    url = start_url(given_url, OutputFolder(Path()), config)
    network = build_network(url, config, None, insecure=insecure, proxy=proxy)
    path = saved_sign_in(url, role_named(role, config).name if role else "")
    progress = progress_on(sys.stdout)
    _wait(sign_in_by_hand(url, path, progress, network), progress)
    print(f"The sign-in is saved in {path}. `agent-test run` will use it for this host and port.")


def demo(out: Path | None, *, faults: bool, headed: bool) -> int:
    from agent_test.run.demo import run_demo

    progress = progress_on(sys.stdout)
    work = run_demo(out, progress, faults=faults, headed=headed)
    summary, writes = _wait(work, progress)
    print(f"Writes that reached the app: {writes}")
    print_summary(summary, again=None)
    return exit_code(summary, "never") or (FINDINGS if writes else DONE)


def exit_code(summary: RunSummary, fail_on: str) -> int:
    if summary.ending == "interrupted":
        return INTERRUPTED
    if summary.ending != "done":
        return INCOMPLETE
    failing = SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on in SEVERITIES else ()
    if summary.shortfall or any(finding.severity in failing for finding in summary.failing):
        return FINDINGS
    nothing_was_due = (summary.diff or summary.share) and not summary.total_routes
    return DONE if (summary.tested and not summary.too_little) or nothing_was_due else INCOMPLETE


def _wait(work: Coroutine[Any, Any, T], progress: PlainProgress) -> T:
    try:
        return run_cancellable(work)
    finally:
        progress.pause()


def _asking(options: EngineOptions, ask: TerminalQuestions) -> EngineOptions:
    return replace(options, ask_credentials=ask.credentials)


def _print_offers(done: RoleRun) -> None:
    if offers := done.offers:
        lines = (f"  --allow-read {offer.key}  {printable(offer.describe())}" for offer in offers)
        print("", allow_rules.introduction(offers), *lines, sep="\n", file=sys.stderr, flush=True)


def print_summary(summary: RunSummary, *, again: str | None) -> None:
    if summary.reason:
        lines = f"{'Blocked: ' if summary.ending == 'blocked' else ''}{summary.reason}".splitlines()
        lines += [f"Finished routes are kept. To resume: {again}"] if again else []
        print("", *map(printable, lines), sep="\n", file=sys.stderr, flush=True)
    if summary.too_little:
        print(f"\n{printable(summary.too_little)}", file=sys.stderr, flush=True)
    if limits := limit_lines(summary.limits_hit):
        more = len(limits) - _LIMITS_SHOWN
        limits[_LIMITS_SHOWN:] = [f"and {more} more, in the report"] if more > 0 else []
        print("\nLimits hit:", *map(printable, limits), sep="\n  ")
    print(f"\nTo read in a browser: {summary.report.with_name('report.html')}")
    print(*summary.sentences(), sep="\n")
    print(f"{'Report' if summary.ending == 'done' else 'Partial report'}: {summary.report}")


def resume_command(request: RunRequest) -> str:
    out = str(request.out)
    words = ["agent-test run"]
    if out != ".":
        words.append(f'--out "{out}"' if " " in out else f"--out {out}")
    words += [f"--role {name}" for name in request.roles]
    if request.start:
        words.append(f"--start {json.dumps(request.start, ensure_ascii=False)}")
    if request.cluster:
        words.append(f"--cluster {request.cluster}")
    if request.options.safe_to_mutate:
        words.append("--safe-to-mutate")
    if request.allow_host:
        words.append("--allow-host")
    return " ".join(words)
