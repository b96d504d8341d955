"""`agent-test doctor`: what this machine has, and what it lacks for a run."""

import os
import platform
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Literal

from agent_test.agents.api_key import KEY, key_variable
from agent_test.browser.launch.finder import find_browser
from agent_test.config.config import load_config
from agent_test.config.credentials import load_credentials
from agent_test.config.output_folder import OutputFolder
from agent_test.model.errors import AgentTestError, Blocked
from agent_test.model.text import printable
from agent_test.run.options import DoctorOptions
from agent_test.run.state.file import CorruptState, read_state

Verdict = Literal["ok", "note", "problem"]


@dataclass(frozen=True)
class Diagnosis:
    """One line of the output."""

    subject: str
    verdict: Verdict  # a note does not stand in the way of a run
    text: str


def doctor(options: DoctorOptions) -> int:
    diagnoses = examine(options.out, options.env_file)
    for diagnosis in diagnoses:
        print(f"{diagnosis.verdict:8} {diagnosis.subject}: {printable(diagnosis.text)}")
    return Blocked.exit_code if any(each.verdict == "problem" for each in diagnoses) else 0


def examine(out: Path, env_file: Path | None) -> list[Diagnosis]:
    checks: dict[str, Callable[[], tuple[Verdict, str]]] = {
        "Python": lambda: ("ok", f"{platform.python_version()} at {sys.executable}"),
        "Playwright": lambda: ("ok", metadata.version("playwright")),
        "Browser": _browser,
        "Window": _window,
        "Config": _config,
        "Credentials": lambda: _credentials(env_file),
        "Model": _model,
        "Output": lambda: _output(out),
    }
    diagnoses = []
    for subject, check in checks.items():
        try:
            diagnoses.append(Diagnosis(subject, *check()))
        except AgentTestError as error:
            diagnoses.append(Diagnosis(subject, "problem", str(error)))
    return diagnoses


def _browser() -> tuple[Verdict, str]:
    if path := find_browser():
        return "ok", str(path)
    raise Blocked(
        f'none found. Run "{sys.executable}" -m playwright install chromium, or set '
        "AGENT_TEST_BROWSER to a Chromium, Chrome or Edge."
    )


def _window() -> tuple[Verdict, str]:
    path = find_browser(headed=True)
    if path is None:
        return "note", "no browser with a window, which --headed and `login` need"
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        return "note", "no display, which --headed and `login` need"
    return "ok", str(path)


def _config() -> tuple[Verdict, str]:
    return "ok", str(load_config(Path.cwd()).path or "none, so the defaults apply")


def _credentials(env_file: Path | None) -> tuple[Verdict, str]:
    if load_credentials(env_file, os.environ):
        return "ok", "set"
    return (
        "note",
        "none; for an app with a sign-in, set AGENT_TEST_USERNAME and AGENT_TEST_PASSWORD",
    )


def _model() -> tuple[Verdict, str]:
    if variable := key_variable():
        return "ok", f"{variable} is set, so `run` uses testers and reviewers, unless --no-model"
    return (
        "note",
        f"none, so `run` only sweeps; set {KEY} for testers and reviewers. In Claude Code, "
        "/agent-test needs no key",
    )


def _output(out: Path) -> tuple[Verdict, str]:
    folder = OutputFolder(out)
    nearest = next(path for path in (folder.root, *folder.root.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return "problem", f"cannot write in {nearest}. Choose another folder with --out."
    try:
        state = read_state(folder.state)
    except CorruptState as error:
        return "note", str(error)
    return "ok", f"{folder.root}" + (f", with a run of {state.base_url}" if state else "")
