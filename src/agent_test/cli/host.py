"""`agent-test next` and `agent-test submit`, the commands through which a host drives a run."""

import contextlib
import json
import shlex
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent_test.agents import unattended
from agent_test.agents.host_command import host_command
from agent_test.cli.run_flags import NextFlags
from agent_test.core.errors import BadInput, Blocked
from agent_test.core.questions import Question
from agent_test.core.settings import ROLES
from agent_test.flows import host_calls
from agent_test.flows.status import read_progress
from agent_test.store import desk as files
from agent_test.store import private
from agent_test.store.desk import Desk
from agent_test.store.folder import OutputFolder

if TYPE_CHECKING:
    from agent_test.store.config import Config

_OF_THE_CALL = ("out", "as_json", "reclaim", "stop", "wait", "conversation")
_ONE_OFF = (
    "yes",
    "route",
    "category",
    "routes_file",
    "checkpoint",
    "diff",
    "retest",
    "allow_read",
    "safe_to_mutate",
    "allow_host",
    "sign_in_by_hand",
    "asked",
)
_CONSENTS = ("safe_to_mutate", "allow_host")
_ENGINE = ("-m", "agent_test.cli.background")


def next_step(flags: NextFlags) -> int:
    check_conversation(flags.conversation)
    if flags.role:
        raise BadInput(f"`next` tests one role at a time. Choose it with --out {ROLES}/NAME.")
    folder = OutputFolder(flags.out)
    desk = Desk(folder.root)
    command = f"{host_command()} next --json --out {shlex.quote(str(desk.out))}"
    reply: dict[str, Any] = {}
    with attending(desk, folder.state, command, reply):
        reply |= _step(flags, folder, desk)
    phase, progress = read_progress(folder)
    usual: dict[str, Any] = {"status": None, "phase": phase, "progress": progress}
    usual |= {"question": None, "jobs": []}
    print(json.dumps(usual | reply, indent=None if flags.as_json else 2, ensure_ascii=False))
    return Blocked.exit_code if reply["status"] == "blocked" else 0


def submit(job_id: str) -> int:
    if sys.stdin is None or sys.stdin.isatty():
        raise BadInput("Give the result, a JSON object, on standard input.")
    taken, text = host_calls.submit(job_id, sys.stdin.buffer.read().decode(errors="replace"))
    print(text, file=sys.stdout if taken else sys.stderr)
    return 0 if taken else BadInput.exit_code


def _step(flags: NextFlags, folder: OutputFolder, desk: Desk) -> dict[str, Any]:
    if flags.stop:
        return host_calls.stop_engine(desk)
    if not host_calls.is_alive(desk) and (question := _first_question(flags, folder, desk)):
        kept = _for_the_engine(flags)
        if question.id == "role":  # its answer is another folder, so the flags go with it
            kept = {key: value for key, value in kept.items() if key not in _CONSENTS}
            for name in _config().roles:
                host_calls.keep_for_later(Desk(folder.root / ROLES / name), kept)
        else:
            host_calls.keep_for_later(desk, kept)
        return {"status": "question", "question": asdict(question)}
    call = host_calls.Call(
        _for_the_engine(flags), _ONE_OFF, _ENGINE, flags.wait, flags.reclaim, flags.conversation
    )
    return host_calls.take_next(desk, call)


def _for_the_engine(flags: NextFlags) -> dict[str, Any]:
    return {name: value for name, value in flags.given().items() if name not in _OF_THE_CALL}


def _first_question(flags: NextFlags, folder: OutputFolder, desk: Desk) -> Question | None:
    """What has to be known before an engine can start."""
    from agent_test.flows.app_question import which_app, which_role  # slow to import
    from agent_test.flows.locating import offer_for

    config = _config()
    if config.roles and not config.for_folder(folder.root).role:
        return which_role(
            config, flags.out, [f"--{n.replace('_', '-')}" for n in _CONSENTS if getattr(flags, n)]
        )
    named = flags.url or flags.start or config.url or config.start or host_calls.has_order(desk)
    if named or flags.electron or folder.state.exists() or folder.route_details.exists():
        return None
    return which_app(offer_for(Path.cwd()))


def _config() -> "Config":
    from agent_test.store.config import load_config  # slow to import

    return load_config(Path.cwd())


def _conversation(desk: Desk) -> str | None:
    return (desk.read(files.ASKED) or {}).get("conversation")


def check_conversation(conversation: str | None) -> None:
    if conversation and not private.is_name(conversation):
        raise BadInput("--conversation needs the host's id of this conversation, or leave it out.")


@contextlib.contextmanager
def attending(desk: Desk, state: Path, command: str, reply: dict[str, Any]) -> Iterator[None]:
    """Tells the Stop hook which conversation, if any, has a run to see through.

    The block fills in `reply`, and `command` is the call that carries on.
    """
    earlier = _conversation(desk)
    try:
        yield
    finally:
        conversation, going = _conversation(desk), reply.get("status") in ("working", "jobs")
        if earlier and not (going and earlier == conversation):
            unattended.unmark(earlier)
        if conversation and going:
            unattended.mark(conversation, state, command)
