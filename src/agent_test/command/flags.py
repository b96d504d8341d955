"""The flags and groups of flags that several features share. All others are in their feature."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from agent_test.command.options import (
    ONE_OFF,
    REMEMBERED,
    REMEMBERED_UNTIL_RESTART,
    THIS_CALL,
    Options,
    Remembered,
)


def positive(number: float | None) -> float | None:
    if number is not None and not 0 < number < float("inf"):
        raise BadParameter("give a number above 0.")
    return number


# These import when they are called, so that `--help` does not wait for it.
def _proxy(text: str | None) -> str | None:
    from agent_test.model.network import proxy_address

    return text and proxy_address(text, "--proxy")


def _without_secrets(url: str) -> str:
    from agent_test.model.secrets.masking import without_secrets

    return without_secrets(url)


def _models_by_agent(words: list[str]) -> dict[str, str]:
    from agent_test.command.agent_sources import parse_models

    return parse_models(words)


def _model_words(models: dict[str, str]) -> list[str]:
    return [f"{agent}={model}" for agent, model in models.items()]


Out = Annotated[Path, Option("--out", metavar="DIR", help="Where the run's files go."), THIS_CALL]
Json = Annotated[
    bool, Option("--json", help="Print JSON, and nothing else, on standard output."), THIS_CALL
]
EnvFile = Annotated[
    Path | None,
    Option(
        "--env-file",
        metavar="FILE",
        help="A file with AGENT_TEST_USERNAME and AGENT_TEST_PASSWORD.",
    ),
    REMEMBERED,
]
Routes = Annotated[
    list[str] | None,
    Option("--route", metavar="PATH", help="Test this pattern or address. Repeatable."),
]
AllowHost = Annotated[
    bool, Option("--allow-host", help="Test a host that is not plainly local or staging."), ONE_OFF
]
SafeToMutate = Annotated[
    bool,
    Option("--safe-to-mutate", help="Also test what changes data. Use it on test data only."),
    ONE_OFF,
]
Workers = Annotated[
    int | None,
    Option("--workers", metavar="N", min=1, help="Routes at a time. Default: fits the machine."),
]
MaxMinutes = Annotated[
    float | None,
    Option(
        "--max-minutes",
        metavar="N",
        callback=positive,
        help="Stop with a partial report after this long.",
    ),
]
Models = Annotated[
    list[str] | None,
    Option(
        "--model", metavar="[AGENT=]MODEL", help="The model of all agents, or of one. Repeatable."
    ),
    Remembered(after_restart=False, key="models", store=_models_by_agent, restore=_model_words),
]
MaxUsd = Annotated[
    float | None,
    Option(
        "--max-usd",
        metavar="N",
        callback=positive,
        help="Stop when the run has cost this much, over all resumes. Default: 5.",
    ),
    REMEMBERED_UNTIL_RESTART,
]


@dataclass(frozen=True)
class SignInOptions(Options):
    """How to sign in to the app."""

    login_url: Annotated[
        str | None,
        Option("--login-url", metavar="URL", help="The sign-in page, if it is not found."),
        Remembered(store=_without_secrets),
    ] = None
    storage_state: Annotated[
        Path | None,
        Option(
            "--storage-state", metavar="FILE", help="A saved sign-in (Playwright storage state)."
        ),
        REMEMBERED,
    ] = None
    env_file: EnvFile = None


@dataclass(frozen=True)
class StartOptions(Options):
    """How to start the app, and on which data."""

    start: Annotated[
        str | None,
        Option(
            "--start", metavar="COMMAND", help="Start the app with this, and stop it afterwards."
        ),
    ] = None
    sandbox: Annotated[
        bool,
        Option("--sandbox", help="Start the app on a copy of its database, and test writes too."),
        ONE_OFF,
    ] = False
    no_sandbox: Annotated[
        bool, Option("--no-sandbox", help="Start the app on its own database, not on a copy.")
    ] = False
    database: Annotated[
        str | None,
        Option(
            "--database",
            metavar="URL",
            help="The app's database: a URL, an SQLite file, or the name of a variable.",
        ),
    ] = None


@dataclass(frozen=True)
class NetworkOptions(Options):
    """How to reach the app."""

    insecure: Annotated[
        bool, Option("--insecure", help="Accept a self-signed certificate."), REMEMBERED
    ] = False
    proxy: Annotated[
        str | None,
        Option(
            "--proxy",
            metavar="URL",
            callback=_proxy,
            help="The proxy to use. Default: HTTPS_PROXY or HTTP_PROXY.",
        ),
        REMEMBERED,
    ] = None


@dataclass(frozen=True)
class BrowserOptions(Options):
    """Which browser to test in."""

    device: Annotated[
        str | None,
        Option("--device", metavar="NAME", help='Test as a phone or tablet, such as "Pixel 7".'),
        REMEMBERED_UNTIL_RESTART,
    ] = None
    electron: Annotated[
        str | None,
        Option("--electron", metavar="COMMAND", help="Test this Electron app, in place of a URL."),
    ] = None
    headed: Annotated[bool, Option("--headed", help="Show the browser's window.")] = False


@dataclass(frozen=True)
class ModelOptions(Options):
    """Which model the agents use, and what they may cost."""

    model: Models = None
    max_usd: MaxUsd = None
