"""Runs a generated suite once, under its real runner."""

import asyncio
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import ParamSpec, TypeVar

import psutil

from agent_test.browser.launch.finder import ensure_browser
from agent_test.codegen.dialects import Language
from agent_test.codegen.finding_test import CONSENT
from agent_test.config.processes import kill_tree
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.network import Network
from agent_test.model.queries import escape
from agent_test.model.secrets.masking import Masker
from agent_test.model.urls import origin_of
from agent_test.suite.records import ScenarioResult
from agent_test.suite.runner.install import OWN_PYTEST, node_runner, pytest_runner
from agent_test.suite.runner.results import (
    RunnerReport,
    SpecResult,
    read_playwright_report,
    read_pytest_report,
)
from agent_test.suite.writing.guard import require_guard
from agent_test.suite.writing.manifest import Manifest, current_path, read_manifest, text_of
from agent_test.suite.writing.project import root_of

P = ParamSpec("P")
T = TypeVar("T")

_CANNOT_START = re.compile(r"Cannot start the suite: (.*)")
_MAX_ERROR_CHARACTERS = 2000
# These would let whatever started us steer the runner.
_NOT_INHERITED = ("PYTEST_", "PYTHONPATH", "PLAYWRIGHT_JSON_OUTPUT", "FORCE_COLOR", CONSENT)


@dataclass(frozen=True)
class RunnerOptions:
    """What a run of the generated tests is given: the app, its sign-in, and consent to write."""

    base_url: str | None = None
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    storage_state: Path | None = None  # in place of the suite's own sign-in
    network: Network = field(default_factory=Network)
    writes: bool = False
    headed: bool = False
    masker: Masker = field(default_factory=Masker)
    say: Callable[[str], None] = lambda _: None
    is_api: bool = False  # its tests need pytest alone, and no browser


def run_tests(
    folder: Path, language: Language, options: RunnerOptions, only: Collection[str] | None = None
) -> list[ScenarioResult]:
    """Runs all tests but those in quarantine, or `only` those with these ids.

    A test that the user added has its file and title as its id.
    """
    root = root_of(folder, language).absolute()
    manifest = read_manifest(root)
    require_guard(root, language)
    files = None if only is None else _files_of(only, manifest, root)
    if files == []:
        return []
    report = _run(root, language, options, files or [])
    results: dict[str, ScenarioResult] = {}
    for outcome in report.outcomes:
        result = _result(outcome, manifest, root, report)
        result.error = options.masker.text(result.error)[:_MAX_ERROR_CHARACTERS]
        known = results.get(result.id)  # the user's config may run it in several browsers
        if (only is None or result.id in only) and not (known and known.status == "failed"):
            results[result.id] = result
    return list(results.values())


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """A thread cannot be cancelled, so an interruption kills the test runner that it waits for."""
    ours = set(psutil.Process().children())
    task = asyncio.ensure_future(asyncio.to_thread(work, *args, **kwargs))
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        while not task.done():
            for runner in set(psutil.Process().children()) - ours:
                kill_tree(runner.pid)
            await asyncio.wait([task], timeout=0.2)
        task.exception()
        raise


def _files_of(ids: Collection[str], manifest: Manifest, root: Path) -> list[str]:
    names = {name for name, spec in manifest.specs.items() if spec.id in ids}
    names |= {each.partition("::")[0] for each in ids if "::" in each}
    return sorted(name for name in names if (root / name).is_file())


def _run(root: Path, language: Language, options: RunnerOptions, files: list[str]) -> RunnerReport:
    find_runner = pytest_runner if language == "python" else node_runner
    runner = OWN_PYTEST if options.is_api else find_runner(root, options.say)
    with tempfile.TemporaryDirectory(prefix="agent-test-suite-") as scratch:
        path = Path(scratch, "report")
        env = {**_environment(options), **runner.env, "PLAYWRIGHT_JSON_OUTPUT_FILE": str(path)}
        if language == "python":
            flags = [f"--junitxml={path}", "-o", "junit_family=xunit1", "--tb=short", "-q"]
            flags += ["-p", "no:cacheprovider", *files]
        else:
            flags = ["--reporter=json", "--retries=0", "--forbid-only", "--pass-with-no-tests"]
            flags += [re.sub(r"\\/", ".", escape(f"/{name}")) + "$" for name in files]
        command = [*runner.command, *flags, *["--headed"] * options.headed]
        code, output = _call(command, root, env)
        report = RunnerReport([], [output or f"It ended with exit code {code}."])
        if path.is_file():
            is_python = language == "python"
            report = read_pytest_report(path) if is_python else read_playwright_report(path, root)
    explained = any(each.status == "failed" for each in report.outcomes) and code == 1
    if report.errors or not (code in (0, 5) or explained):  # 5: pytest found no test
        printed = options.masker.text("\n".join(report.errors) or output)
        if reason := _CANNOT_START.search(printed):
            raise Blocked(f"The suite in {root} cannot start. {reason[1].strip(' !')}")
        raise BadInput(
            f"The runner could not run the suite in {root}:\n{printed[-_MAX_ERROR_CHARACTERS:]}\n"
            "Correct the file that it names. If you delete a generated one, it is written anew."
        )
    return report


def _environment(options: RunnerOptions) -> dict[str, str]:
    env = {key: value for key, value in os.environ.items() if not key.startswith(_NOT_INHERITED)}
    env |= {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1", **options.env}
    if not options.is_api:
        env["AGENT_TEST_BROWSER"] = str(ensure_browser(headed=options.headed, say=options.say))
    env[CONSENT] = "1" if options.writes else ""
    if options.base_url:
        env["AGENT_TEST_URL"] = options.base_url
        if network_options := _network_options(options.base_url, options.network):
            env["AGENT_TEST_NETWORK"] = json.dumps(network_options)
    if options.storage_state:
        env["AGENT_TEST_STORAGE_STATE"] = str(options.storage_state.absolute())
    return env


def _network_options(url: str, network: Network) -> dict[str, object]:
    """As a suite's `support/network` reads it. It holds secrets, and so goes into no file."""
    network_options: dict[str, object] = {}
    if (proxy := network.proxy) and proxy.serves(url):
        account = asdict(proxy.account) if proxy.account else {}
        bypass = ",".join(f"[{host}]" if ":" in host else host for host in proxy.exempt)
        network_options["proxy"] = {"server": proxy.origin, "bypass": bypass, **account}
    if network.http_account:
        network_options["httpCredentials"] = {
            **asdict(network.http_account),
            "origin": origin_of(url),
        }
    if network.headers:
        network_options |= {"headers": dict(network.headers), "hosts": sorted(network.hosts)}
    return network_options


def _call(command: list[str], root: Path, env: Mapping[str, str]) -> tuple[int, str]:
    # A file, since a pipe would stay open as long as anything that the tests started.
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command, cwd=root, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        try:
            code = process.wait()
        except BaseException:
            kill_tree(process.pid)
            raise
        output.seek(0)
        return code, output.read().decode(errors="replace").strip()


def _result(
    outcome: SpecResult, manifest: Manifest, root: Path, report: RunnerReport
) -> ScenarioResult:
    spec = manifest.specs.get(outcome.file)
    first = next(each.title for each in report.outcomes if each.file == outcome.file)
    result = ScenarioResult(id="", status=outcome.status, error=outcome.error)
    if not spec or outcome.title != first:
        result.id = f"{outcome.file}::{outcome.title}"
        return result
    result.id = spec.id
    if outcome.line:
        lines = (text_of(current_path(root, outcome.file)) or "").split("\n")
        result.failed_step = _step_at([each.strip() for each in lines[: outcome.line]], spec.steps)
    return result


def _step_at(lines: list[str], statements: list[str]) -> int | None:
    """Which step the last of `lines` is. It goes by the text, as the user may have added lines."""
    alike = [index for index, statement in enumerate(statements) if statement == lines[-1]]
    earlier = lines[:-1].count(lines[-1])
    return alike[earlier] if earlier < len(alike) else None
