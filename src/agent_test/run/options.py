"""The options of `run` and `next`, and of the commands around a run.

To add a flag, add a field: `command/options.py` explains the marks.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from agent_test.command import flags
from agent_test.command.flags import BrowserOptions, NetworkOptions, SignInOptions, StartOptions
from agent_test.command.options import (
    ONE_OFF,
    REMEMBERED,
    REMEMBERED_UNTIL_RESTART,
    THIS_CALL,
    Only,
    Options,
    Remembered,
)
from agent_test.config.output_folder import API_FOLDER
from agent_test.hosts.options import ForHost, HostedOptions


class FailOn(StrEnum):
    """The values of `--fail-on`."""

    critical = "critical"
    major = "major"
    minor = "minor"
    never = "never"


class Testers(StrEnum):
    """The values of `--testers`."""

    all = "all"
    gaps = "gaps"


def _percent(number: float | None) -> float | None:
    if number is not None and not 0 <= number <= 100:
        raise BadParameter("give a number from 0 to 100.")
    return number


def _shard(text: str | None) -> str | None:
    from agent_test.model.shards import parse_shard  # slow to import

    return None if text is None else str(parse_shard(text))


def _ref(text: str | None) -> str | None:
    if text is not None and not text.strip():
        raise BadParameter("give a branch, tag or commit, such as origin/main.")
    return text and text.strip()


def _base(text: str | None) -> str | None:
    if text is not None and not text.strip():
        raise BadParameter("give a URL, a git ref, or the folder of a run with --record.")
    return text and text.strip()


def _without_secrets(text: str) -> str:
    from agent_test.model.secrets.masking import without_secrets  # slow to import

    return without_secrets(text)


_Url = Annotated[
    str | None,
    Argument(metavar="URL", help="The app. Default: that of the earlier run, or the config's."),
]
_RoutesFile = Annotated[
    Path | None,
    Option("--routes-file", metavar="FILE", help="Take the routes from a list; do not crawl."),
    ONE_OFF,
]
_Source = Annotated[
    Path | None,
    Option("--source", metavar="DIR", help="Also take routes from the app's code in this folder."),
    REMEMBERED,
]
_Schema = Annotated[
    str | None,
    Option(
        "--schema",
        metavar="FILE|URL",
        help="The API's OpenAPI or GraphQL schema, or a HAR file. Default: it is looked for.",
    ),
]
_Rate = Annotated[
    float | None,
    Option(
        "--rate",
        metavar="N",
        callback=flags.positive,
        help="Send the app at most this many requests a second, on average.",
    ),
    REMEMBERED,
]


@dataclass(frozen=True)
class AgentOptions(Options):
    """How a run uses testers and reviewers."""

    no_model: Annotated[bool, Option("--no-model", help="Skip the tester and review phases.")] = (
        False
    )
    testers: Annotated[
        Testers | None,
        Option(
            "--testers", help="A tester for each route (the default), or only for the sweep's gaps."
        ),
        REMEMBERED_UNTIL_RESTART,
    ] = None
    model: flags.Models = None
    batch_size: Annotated[
        int | None,
        Option("--batch-size", metavar="N", min=1, help="Testers at a time. Default: 3."),
        REMEMBERED_UNTIL_RESTART,
    ] = None
    review_batch_size: Annotated[
        int | None,
        Option(
            "--review-batch-size", metavar="N", min=1, help="Routes reviewed at once. Default: 5."
        ),
        REMEMBERED_UNTIL_RESTART,
    ] = None
    max_batches: Annotated[
        int | None,
        Option("--max-batches", metavar="N", min=1, help="Stop after this many batches of agents."),
    ] = None
    max_usd: flags.MaxUsd = None


@dataclass(frozen=True)
class FailOptions(Options):
    """What makes a run exit with 1."""

    fail_on: Annotated[
        FailOn | None,
        Option("--fail-on", help="The least severity that gives exit code 1. Default: major."),
    ] = None
    min_coverage: Annotated[
        float | None,
        Option(
            "--min-coverage",
            metavar="PERCENT",
            callback=_percent,
            help="Exit with 1 if exercised / (exercised + left) controls is under this.",
        ),
    ] = None
    baseline: Annotated[
        Path | None,
        Option(
            "--baseline", metavar="FILE", help="An earlier findings.json: only new findings fail."
        ),
    ] = None
    fail_on_change: Annotated[
        bool,
        Option("--fail-on-change", help="With --against: exit with 1 if anything has changed."),
    ] = False


@dataclass(frozen=True)
class RunOptions(Options):
    """Test an app and write the report. Run it again to resume."""

    url: _Url = None
    out: flags.Out = Path()
    yes: Annotated[
        bool,
        Option(
            "--yes", "-y", help="All routes, no questions. Archives a finished run to start anew."
        ),
        ONE_OFF,
    ] = False
    route: Annotated[flags.Routes, ONE_OFF] = None
    category: Annotated[
        list[str] | None,
        Option(
            "--category", metavar="NAME", help="Test this category of the route map. Repeatable."
        ),
        ONE_OFF,
    ] = None
    routes_file: _RoutesFile = None
    checkpoint: Annotated[
        list[Path] | None,
        Option(
            "--checkpoint",
            metavar="FILE",
            help="Sweep from a checkpoint that you recorded. Repeatable.",
        ),
        ONE_OFF,
    ] = None
    source: _Source = None
    diff: Annotated[
        str | None,
        Option(
            "--diff",
            metavar="REF",
            callback=_ref,
            help="Test only the routes that the changes since this git ref can affect.",
        ),
        ONE_OFF,
    ] = None
    against: Annotated[
        str | None,
        Option(
            "--against",
            metavar="URL|REF|DIR",
            callback=_base,
            help="Compare with another version: a running one, a git ref, or a recorded run.",
        ),
        Remembered(after_restart=False, store=_without_secrets),
    ] = None
    record: Annotated[
        bool,
        Option("--record", help="Keep what each step shows, for a later run's --against."),
        REMEMBERED_UNTIL_RESTART,
    ] = False
    retest: Annotated[
        list[str] | None,
        Option(
            "--retest",
            metavar="failed|incomplete|all|ROUTE",
            help="Test finished routes again. Repeatable.",
        ),
        ONE_OFF,
    ] = None
    sign_in: SignInOptions = field(default_factory=SignInOptions)
    role: Annotated[
        list[str] | None,
        Option("--role", metavar="NAME", help="A role of the config. Repeatable. Default: all."),
    ] = None
    app: StartOptions = field(default_factory=StartOptions)
    network: NetworkOptions = field(default_factory=NetworkOptions)
    allow_host: flags.AllowHost = False
    allow_read: Annotated[
        list[str] | None,
        Option(
            "--allow-read", metavar="KEY", help="Save a rule that the run offered, and re-test."
        ),
        ONE_OFF,
    ] = None
    safe_to_mutate: flags.SafeToMutate = False
    no_journeys: Annotated[
        bool, Option("--no-journeys", help="Use each control once, and play no sequences.")
    ] = False
    api: Annotated[
        bool,
        Option("--api", help="Also test the API that the pages use."),
        REMEMBERED_UNTIL_RESTART,
    ] = False
    schema: _Schema = None
    agents: AgentOptions = field(default_factory=AgentOptions)
    workers: flags.Workers = None
    rate: _Rate = None
    shard: Annotated[
        str | None,
        Option(
            "--shard",
            metavar="I/N",
            callback=_shard,
            help="Test part I of N of the routes. `merge` joins the parts.",
        ),
    ] = None
    cluster: Annotated[
        str | None,
        Option("--cluster", metavar="ADDRESS", help="Sweep on the workers of this Dask scheduler."),
    ] = None
    max_minutes: flags.MaxMinutes = None
    fail: FailOptions = field(default_factory=FailOptions)
    browser: BrowserOptions = field(default_factory=BrowserOptions)


@dataclass(frozen=True)
class NextOptions(RunOptions, HostedOptions):
    """For a host such as Claude Code: start or resume a run, and say what to do next."""

    sign_in_by_hand: Annotated[
        bool,
        Option("--sign-in-by-hand", help="First open a window for the user to sign in."),
        ONE_OFF,
    ] = False
    as_json: flags.Json = False


@dataclass(frozen=True)
class ApiOptions(HostedOptions):
    """Test a REST or GraphQL API, and write the report. AGENT_TEST_TOKEN signs it in."""

    url: Annotated[str | None, Argument(metavar="URL", help="The API.")] = None
    schema: _Schema = None
    out: Annotated[
        Path,
        Option("--out", metavar="DIR", help="Where the files go. Default: monkey-test-api."),
        THIS_CALL,
    ] = Path(API_FOLDER)
    sign_in: SignInOptions = field(default_factory=SignInOptions)
    role: Annotated[
        str | None,
        Option("--role", metavar="NAME", help="The role to test as. Default: the config's first."),
    ] = None
    app: StartOptions = field(default_factory=StartOptions)
    network: NetworkOptions = field(default_factory=NetworkOptions)
    allow_host: flags.AllowHost = False
    safe_to_mutate: flags.SafeToMutate = False
    rate: _Rate = None
    max_minutes: flags.MaxMinutes = None
    fail: Annotated[FailOptions, Only("fail_on", "baseline")] = field(default_factory=FailOptions)
    browser: Annotated[BrowserOptions, Only()] = field(default_factory=BrowserOptions)
    as_json: ForHost = False


@dataclass(frozen=True)
class ReplayOptions(Options):
    """Take a finding's steps again. Exits 1 while the bug is there, and 0 once it is fixed."""

    finding: Annotated[str, Argument(metavar="ID", help="A finding's id, or the start of it.")]
    out: Annotated[Path, Option("--out", metavar="DIR", help="The run's folder.")] = Path()
    url: Annotated[
        str | None, Option("--url", metavar="BASE", help="The app, if it is elsewhere now.")
    ] = None
    sign_in: SignInOptions = field(default_factory=SignInOptions)
    network: NetworkOptions = field(default_factory=NetworkOptions)
    rate: _Rate = None
    allow_host: flags.AllowHost = False
    safe_to_mutate: Annotated[
        bool, Option("--safe-to-mutate", help="For a finding whose steps change data."), ONE_OFF
    ] = False
    app: StartOptions = field(default_factory=StartOptions)
    trace: Annotated[
        bool, Option("--trace", help="Write a Playwright trace of the steps, with secrets masked.")
    ] = False
    browser: Annotated[BrowserOptions, Only("electron", "headed")] = field(
        default_factory=BrowserOptions
    )


@dataclass(frozen=True)
class AcceptOptions(Options):
    """Accept intended changes of a run with --against, in a file to commit."""

    changes: Annotated[
        list[str], Argument(metavar="ID...", help="Their ids, or the starts of those.")
    ]
    out: Annotated[Path, Option("--out", metavar="DIR", help="The run's folder.")] = Path()


@dataclass(frozen=True)
class MergeOptions(Options):
    """Join the folders of `run --shard` into one run, with one report."""

    folders: Annotated[list[Path], Argument(metavar="DIR...", help="The --out of each shard.")]
    out: Annotated[Path, Option("--out", metavar="DIR", help="Where the whole run's files go.")]
    url: Annotated[
        str | None,
        Option("--url", metavar="BASE", help="Where the app is now. Default: the first shard's."),
    ] = None
    fail: FailOptions = field(default_factory=FailOptions)


@dataclass(frozen=True)
class RoutesOptions(Options):
    """Find the app's routes and write ROUTE_MAP.md."""

    url: _Url = None
    out: flags.Out = Path()
    routes_file: _RoutesFile = None
    source: _Source = None
    as_json: flags.Json = False
    sign_in: SignInOptions = field(default_factory=SignInOptions)
    network: NetworkOptions = field(default_factory=NetworkOptions)
    workers: flags.Workers = None
    rate: _Rate = None
    browser: Annotated[BrowserOptions, Only("headed")] = field(default_factory=BrowserOptions)


@dataclass(frozen=True)
class StatusOptions(Options):
    """Show how far the run in a folder has come."""

    out: flags.Out = Path()
    as_json: flags.Json = False


@dataclass(frozen=True)
class LoginOptions(Options):
    """Sign in by hand, in a window. Later runs use that sign-in."""

    url: Annotated[str, Argument(metavar="URL", help="The app.")]
    role: Annotated[str | None, Option("--role", metavar="NAME", help="Save it for this role.")] = (
        None
    )
    network: NetworkOptions = field(default_factory=NetworkOptions)


@dataclass(frozen=True)
class DoctorOptions(Options):
    """Say what this machine lacks for a run."""

    out: flags.Out = Path()
    env_file: flags.EnvFile = None


@dataclass(frozen=True)
class DemoOptions(Options):
    """Test the bundled faulty app."""

    out: Annotated[
        Path | None,
        Option("--out", metavar="DIR", help="Where the files go. Default: agent-test-demo."),
    ] = None
    fault_free: Annotated[bool, Option("--fault-free", help="Run the app without its bugs.")] = (
        False
    )
    browser: Annotated[BrowserOptions, Only("headed")] = field(default_factory=BrowserOptions)
