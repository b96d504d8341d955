"""What a generated suite must know about its app, and where its files go."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from agent_test.codegen.dialects import Language
from agent_test.codegen.sign_in import FormSignIn
from agent_test.model.steps import Locator

LANGUAGES: tuple[Language, ...] = ("ts", "python")
TESTS, QUARANTINE = "tests", "quarantine"


@dataclass(frozen=True)
class SuiteSignIn(FormSignIn):
    """How a suite's tests sign in: by the form, a saved sign-in or a command."""

    strategy: Literal["none", "form", "reuse-state", "external"] = "none"
    state_file: Path | None = None
    command: str | Sequence[str] | None = None  # a line for a shell, or a program's arguments
    cwd: Path | None = None


@dataclass(frozen=True)
class SuiteProject:
    """The app that a suite tests, and the folder for the suite's files."""

    target: str
    folder: Path
    base_url: str
    sign_in: SuiteSignIn = SuiteSignIn()
    timeout_ms: int = 30_000
    executable: str | Path | None = None  # of an Electron app
    args: Sequence[str] = ()
    cwd: Path | None = None  # in which it is started; None: the current folder
    insecure: bool = False  # accept a certificate that no authority has signed
    notices: Sequence[Locator] = ()  # the answers to cookie notices and tours


def root_of(folder: Path, language: Language) -> Path:
    """The folder in which the language's runner is started."""
    return folder / "python" if language == "python" else folder


def playwright_release() -> str:
    """The version of Playwright that locators are tried with, such as `1.66`."""
    return ".".join(version("playwright").split(".")[:2])


def python_requirements() -> list[str]:
    return [f"playwright>={playwright_release()}", "pytest>=8", "pytest-playwright>=0.7"]
