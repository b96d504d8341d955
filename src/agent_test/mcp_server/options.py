"""The options of `mcp`. They are the user's word: no argument of a tool can stand in for one."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from typer import Option

from agent_test.command.flags import NetworkOptions, SignInOptions, StartOptions
from agent_test.command.options import ONE_OFF, Options


@dataclass(frozen=True)
class McpOptions(Options):
    """Serve agent-test to an MCP client, on standard input and output."""

    project: Annotated[
        Path | None,
        Option("--project", metavar="DIR", help="The app's folder. Default: the current one."),
    ] = None
    sign_in: SignInOptions = field(default_factory=SignInOptions)
    app: StartOptions = field(default_factory=StartOptions)
    network: NetworkOptions = field(default_factory=NetworkOptions)
    allow_host: Annotated[
        list[str] | None,
        Option("--allow-host", metavar="HOST", help="Tools may test this host. Repeatable."),
        ONE_OFF,
    ] = None
    safe_to_mutate: Annotated[
        bool,
        Option("--safe-to-mutate", help="Tools may change data. Use it on test data only."),
        ONE_OFF,
    ] = False
    wait: Annotated[
        float,
        Option("--wait", metavar="SECONDS", min=0, help="How long a tool waits for a result."),
    ] = 45.0
