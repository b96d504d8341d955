"""`agent-test browser`: hands a command to the engine that holds the session.

An agent pays for this module's imports at every step, so it keeps to the standard library.
"""

import io
import json
import socket
import sys

from agent_test.agents.browsing.verbs import verb_help
from agent_test.config import private

HOST = "127.0.0.1"
DONE, NOT_DONE, BAD_INPUT, NO_SESSION = 0, 1, 2, 3
_USAGE = "Usage: agent-test browser --session SESSION VERB ..."
_TIMEOUT_SECONDS = 300  # a command may have to wait for a new sign-in


def no_session(name: str) -> str:
    return (
        f"There is no browser session {name[:150]!r}. A session belongs to one job, whose prompt "
        "names it. It ends with that job or its run, or after a long time unused."
    )


def main(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows has a legacy code page
            stream.reconfigure(encoding="utf-8", errors="replace")
    match arguments:
        case ["--help" | "-h" | "help"] | ["--session", _, "--help" | "-h"]:
            print(_USAGE, verb_help(), sep="\n\n")
            return DONE
        case ["--session", name, *argv] if argv:
            return _send(name, argv)
        case [option, *argv] if option.startswith("--session=") and argv:
            return _send(option.partition("=")[2], argv)
    print(_USAGE, verb_help(), sep="\n\n", file=sys.stderr)
    return BAD_INPUT


def _send(name: str, argv: list[str]) -> int:
    match exchange(name, argv):
        case {"ok": bool(ok), "text": str(text)} if text != no_session(name):
            print(text)
            return DONE if ok else NOT_DONE
    print(no_session(name), file=sys.stderr)
    return NO_SESSION


def exchange(name: str, argv: list[str]) -> object:
    """The engine's answer, with `ok`, `text` and perhaps `image`. None if there is none."""
    server = private.read_private(private.SESSIONS, name)
    if server is None:
        return None
    request = {"session": name, "secret": server.get("secret"), "argv": argv}
    try:
        with socket.socket() as connection:
            connection.settimeout(_TIMEOUT_SECONDS)
            connection.connect((HOST, server.get("port")))
            connection.sendall(json.dumps(request).encode() + b"\n")
            with connection.makefile("rb") as answer:
                return json.loads(answer.readline())
    except (OSError, TypeError, ValueError):
        return None
