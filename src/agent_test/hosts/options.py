"""The flags of every command that a host can drive, and the options of `submit`."""

from dataclasses import dataclass, field
from typing import Annotated

from typer import Argument, Option

from agent_test.command.options import THIS_CALL, Options

ForHost = Annotated[
    bool, Option("--json", help="For a host such as Claude Code: reply as `next` does."), THIS_CALL
]


@dataclass(frozen=True)
class HostOptions(Options):
    """What one call of a host wants of the background process."""

    reclaim: Annotated[
        bool,
        Option(
            "--reclaim", help="No agent is at work: issue unsubmitted jobs again without waiting."
        ),
        THIS_CALL,
    ] = False
    stop: Annotated[
        bool, Option("--stop", help="End the engine, with a partial report."), THIS_CALL
    ] = False
    wait: Annotated[
        float,
        Option("--wait", metavar="SECONDS", min=0, help="How long to wait for something to do."),
        THIS_CALL,
    ] = 90.0
    conversation: Annotated[
        str | None,
        Option(
            "--conversation", metavar="ID", help="The conversation that the Stop hook keeps going."
        ),
        THIS_CALL,
    ] = None


@dataclass(frozen=True)
class HostedOptions(Options):
    """The base of the options of a `HostedCommand`. Each subclass adds an `as_json` flag."""

    host: HostOptions = field(default_factory=HostOptions, kw_only=True)

    @property
    def wants_json(self) -> bool:
        return bool(self.values()["as_json"])


@dataclass(frozen=True)
class SubmitOptions(Options):
    """For an agent: hand in a job's result, as JSON on standard input."""

    job_id: Annotated[str, Argument(metavar="JOB_ID")]
