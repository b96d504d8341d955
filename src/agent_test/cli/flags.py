"""The flags that commands share, each spelled once."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option


class FailOn(StrEnum):
    critical = "critical"
    major = "major"
    minor = "minor"
    never = "never"


def _positive(minutes: float | None) -> float | None:
    if minutes is not None and not 0 < minutes < float("inf"):
        raise BadParameter("give a number above 0.")
    return minutes


Url = Annotated[
    str | None,
    Argument(metavar="URL", help="The app. Default: that of the earlier run, or the config's."),
]
Out = Annotated[Path, Option("--out", metavar="DIR", help="Where the run's files go.")]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
Yes = Annotated[
    bool,
    Option("--yes", "-y", help="All routes, no questions. Archives a finished run to start anew."),
]
NoModel = Annotated[bool, Option("--no-model", help="Skip the tester and review stages.")]
LoginUrl = Annotated[
    str | None, Option("--login-url", metavar="URL", help="The sign-in page, if it is not found.")
]
StorageState = Annotated[
    Path | None,
    Option("--storage-state", metavar="FILE", help="A saved sign-in (Playwright storage state)."),
]
EnvFile = Annotated[
    Path | None,
    Option(
        "--env-file",
        metavar="FILE",
        help="A file with AGENT_TEST_USERNAME and AGENT_TEST_PASSWORD.",
    ),
]
Routes = Annotated[
    list[str] | None,
    Option("--route", metavar="PATH", help="Test this pattern or address. Repeatable."),
]
Categories = Annotated[
    list[str] | None,
    Option("--category", metavar="NAME", help="Test this category of the route map. Repeatable."),
]
RoutesFile = Annotated[
    Path | None,
    Option("--routes-file", metavar="FILE", help="Take the routes from a list; do not crawl."),
]
Retest = Annotated[
    list[str] | None,
    Option("--retest", metavar="failed|all|ROUTE", help="Test finished routes again. Repeatable."),
]
AllowHost = Annotated[
    bool, Option("--allow-host", help="Test a host that is not plainly local or staging.")
]
Workers = Annotated[
    int | None,
    Option("--workers", metavar="N", min=1, help="Routes at a time. Default: fits the machine."),
]
MaxMinutes = Annotated[
    float | None,
    Option("--max-minutes", metavar="N", callback=_positive, help="Stop with a partial report."),
]
FailOnFlag = Annotated[
    FailOn | None,
    Option("--fail-on", help="The least severity that gives exit code 1. Default: major."),
]
Headed = Annotated[bool, Option("--headed", help="Show the browser's window.")]
