"""The entry point: hands the arguments to a command, and turns an error into an exit code."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path

from agent_test.cli.git_bash import as_typed
from agent_test.model.errors import INTERRUPTED, AgentTestError, Blocked
from agent_test.model.text import printable


def main() -> None:
    atexit.register(gc.freeze)  # or at exit Python searches all that was imported for cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows has a legacy code page, which most page text does not fit.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(_dispatch(as_typed(sys.argv[1:])))
    except AgentTestError as error:
        print(*map(printable, str(error).splitlines()), sep="\n", file=sys.stderr)
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if os.environ.get("AGENT_TEST_DEBUG"):
            raise
        cause = printable(f"{type(error).__name__}: {error}")
        print(f"Internal error ({cause}). AGENT_TEST_DEBUG=1 shows where.", file=sys.stderr)
        # Not Python's own 1, which a CI job would read as findings.
        sys.exit(Blocked.exit_code)


def _dispatch(arguments: list[str]) -> int:
    """`browser` and the usual spellings of `status` are called so often that they bypass typer.

    To convert any flag it loads pydantic, which would treble their time.
    """
    if arguments[:1] == ["browser"]:
        from agent_test.agents.browsing import client

        return client.main(arguments[1:])
    as_json = "--json" in arguments[1:]
    match arguments[:1] + [word for word in arguments[1:] if word != "--json"]:
        case ["status"]:
            return _status(Path(), as_json)
        case ["status", "--out", out]:
            return _status(Path(out), as_json)
        case ["status", flag] if flag.startswith("--out="):
            return _status(Path(flag.removeprefix("--out=")), as_json)
    from agent_test.cli.commands import build_app

    name = next((word for word in arguments if not word.startswith("-")), "")
    build_app(only=name)(arguments, prog_name="agent-test")
    return 0


def _status(out: Path, as_json: bool) -> int:
    from agent_test.run.options import StatusOptions
    from agent_test.run.status import show_status

    return show_status(StatusOptions(out, as_json))
