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


class Testers(StrEnum):
    all = "all"
    gaps = "gaps"


def _positive(number: float | None) -> float | None:
    if number is not None and not 0 < number < float("inf"):
        raise BadParameter("give a number above 0.")
    return number


def _percent(number: float | None) -> float | None:
    if number is not None and not 0 <= number <= 100:
        raise BadParameter("give a number from 0 to 100.")
    return number


def _proxy(text: str | None) -> str | None:
    from agent_test.model.network import proxy_address

    return text and proxy_address(text, "--proxy")


def _shard(text: str | None) -> str | None:
    from agent_test.model.shards import parse_shard

    return None if text is None else str(parse_shard(text))


def _ref(text: str | None) -> str | None:
    if text is not None and not text.strip():
        raise BadParameter("give a branch, tag or commit, such as origin/main.")
    return text and text.strip()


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
TestersFlag = Annotated[
    Testers | None,
    Option(
        "--testers", help="A tester for each route (the default), or only for the sweep's gaps."
    ),
]
Models = Annotated[
    list[str] | None,
    Option(
        "--model", metavar="[AGENT=]MODEL", help="The model of all agents, or of one. Repeatable."
    ),
]
BatchSize = Annotated[
    int | None, Option("--batch-size", metavar="N", min=1, help="Testers at a time. Default: 3.")
]
ReviewBatchSize = Annotated[
    int | None,
    Option("--review-batch-size", metavar="N", min=1, help="Routes reviewed at once. Default: 5."),
]
MaxBatches = Annotated[
    int | None,
    Option("--max-batches", metavar="N", min=1, help="Stop after this many batches of agents."),
]
MaxUsd = Annotated[
    float | None,
    Option(
        "--max-usd",
        metavar="N",
        callback=_positive,
        help="Stop when the run has cost this much, over all resumes. Default: 5.",
    ),
]
SignInByHand = Annotated[
    bool, Option("--sign-in-by-hand", help="First open a window for the user to sign in.")
]
ForHost = Annotated[
    bool, Option("--json", help="For a host such as Claude Code: reply as `next` does.")
]
Reclaim = Annotated[
    bool,
    Option("--reclaim", help="No agent is at work: issue unsubmitted jobs again without waiting."),
]
Stop = Annotated[bool, Option("--stop", help="End the engine, with a partial report.")]
Wait = Annotated[
    float, Option("--wait", metavar="SECONDS", min=0, help="How long to wait for something to do.")
]
Conversation = Annotated[
    str | None,
    Option("--conversation", metavar="ID", help="The conversation that the Stop hook keeps going."),
]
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
Checkpoints = Annotated[
    list[Path] | None,
    Option(
        "--checkpoint",
        metavar="FILE",
        help="Sweep from a checkpoint that you recorded. Repeatable.",
    ),
]
Source = Annotated[
    Path | None,
    Option("--source", metavar="DIR", help="Also take routes from the app's code in this folder."),
]
Diff = Annotated[
    str | None,
    Option(
        "--diff",
        metavar="REF",
        callback=_ref,
        help="Test only the routes that the changes since this git ref can affect.",
    ),
]
Retest = Annotated[
    list[str] | None,
    Option(
        "--retest",
        metavar="failed|incomplete|all|ROUTE",
        help="Test finished routes again. Repeatable.",
    ),
]
AllowHost = Annotated[
    bool, Option("--allow-host", help="Test a host that is not plainly local or staging.")
]
Workers = Annotated[
    int | None,
    Option("--workers", metavar="N", min=1, help="Routes at a time. Default: fits the machine."),
]
Rate = Annotated[
    float | None,
    Option(
        "--rate",
        metavar="N",
        callback=_positive,
        help="Send the app at most this many requests a second, on average.",
    ),
]
Shard = Annotated[
    str | None,
    Option(
        "--shard",
        metavar="I/N",
        callback=_shard,
        help="Test part I of N of the routes. `merge` joins the parts.",
    ),
]
Cluster = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="Sweep on the workers of this Dask scheduler."),
]
MaxMinutes = Annotated[
    float | None,
    Option(
        "--max-minutes",
        metavar="N",
        callback=_positive,
        help="Stop with a partial report after this long.",
    ),
]
FailOnFlag = Annotated[
    FailOn | None,
    Option("--fail-on", help="The least severity that gives exit code 1. Default: major."),
]
MinCoverage = Annotated[
    float | None,
    Option(
        "--min-coverage",
        metavar="PERCENT",
        callback=_percent,
        help="Exit with 1 if exercised / (exercised + left) controls is under this.",
    ),
]
Start = Annotated[
    str | None,
    Option("--start", metavar="COMMAND", help="Start the app with this, and stop it afterwards."),
]
Roles = Annotated[
    list[str] | None,
    Option("--role", metavar="NAME", help="A role of the config. Repeatable. Default: all."),
]
AllowRead = Annotated[
    list[str] | None,
    Option("--allow-read", metavar="KEY", help="Save a rule that the run offered, and re-test."),
]
Insecure = Annotated[bool, Option("--insecure", help="Accept a self-signed certificate.")]
Proxy = Annotated[
    str | None,
    Option(
        "--proxy",
        metavar="URL",
        callback=_proxy,
        help="The proxy to use. Default: HTTPS_PROXY or HTTP_PROXY.",
    ),
]
SafeToMutate = Annotated[
    bool, Option("--safe-to-mutate", help="Also test what changes data. Use it on test data only.")
]
BaselineFile = Annotated[
    Path | None,
    Option("--baseline", metavar="FILE", help="An earlier findings.json: only new findings fail."),
]
Headed = Annotated[bool, Option("--headed", help="Show the browser's window.")]
Device = Annotated[
    str | None,
    Option("--device", metavar="NAME", help='Test as a phone or tablet, such as "Pixel 7".'),
]
Electron = Annotated[
    str | None,
    Option("--electron", metavar="COMMAND", help="Test this Electron app, in place of a URL."),
]
