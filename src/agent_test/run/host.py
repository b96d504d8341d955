"""`agent-test next` and `agent-test submit`, the commands through which a host drives a run."""

import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent_test.agents.host_command import host_command
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import ROLES
from agent_test.hosts import calls
from agent_test.hosts.hosting import Background, attending, check_conversation, print_reply
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.errors import BadInput
from agent_test.model.questions import Question
from agent_test.run.flags import NextFlags
from agent_test.run.status import read_progress

if TYPE_CHECKING:
    from agent_test.config.config import Config

_ENGINE = Background(
    "agent_test.run.background",
    of_the_call=("out",),
    one_off=(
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
    ),
)
_CONSENTS = ("safe_to_mutate", "allow_host")


def next_step(flags: NextFlags) -> int:
    check_conversation(flags.conversation)
    if flags.role:
        raise BadInput(f"`next` tests one role at a time. Choose it with --out {ROLES}/NAME.")
    folder = OutputFolder(flags.out)
    mailbox = HostMailbox(folder.root)
    command = f"{host_command()} next --json --out {shlex.quote(str(mailbox.out))}"
    reply: dict[str, Any] = {}
    with attending(mailbox, folder.state, command, reply):
        reply |= _step(flags, folder, mailbox)
    phase, progress = read_progress(folder)
    reply = {"phase": phase, "progress": progress} | reply
    return print_reply(reply, indent=None if flags.as_json else 2)


def submit(job_id: str) -> int:
    if sys.stdin is None or sys.stdin.isatty():
        raise BadInput("Give the result, a JSON object, on standard input.")
    taken, text = calls.submit(job_id, sys.stdin.buffer.read().decode(errors="replace"))
    print(text, file=sys.stdout if taken else sys.stderr)
    return 0 if taken else BadInput.exit_code


def _step(flags: NextFlags, folder: OutputFolder, mailbox: HostMailbox) -> dict[str, Any]:
    if flags.stop:
        return calls.stop_engine(mailbox)
    if not calls.is_alive(mailbox) and (question := _first_question(flags, folder, mailbox)):
        kept = _ENGINE.its_flags(flags)
        if question.id == "role":  # its answer is another folder, so the flags go with it
            kept = {key: value for key, value in kept.items() if key not in _CONSENTS}
            for name in _config().roles:
                calls.keep_for_later(HostMailbox(folder.root / ROLES / name), kept)
        else:
            calls.keep_for_later(mailbox, kept)
        return {"status": "question", "question": asdict(question)}
    return _ENGINE.take_next(flags, mailbox)


def _first_question(
    flags: NextFlags, folder: OutputFolder, mailbox: HostMailbox
) -> Question | None:
    """What has to be known before an engine can start."""
    from agent_test.engine.start.locating import offer_for
    from agent_test.run.app_question import which_app, which_role  # slow to import

    config = _config()
    if config.roles and not config.for_folder(folder.root).role:
        return which_role(
            config, flags.out, [f"--{n.replace('_', '-')}" for n in _CONSENTS if getattr(flags, n)]
        )
    named = flags.url or flags.start or config.url or config.start or calls.has_order(mailbox)
    if named or flags.electron or folder.state.exists() or folder.route_details.exists():
        return None
    return which_app(offer_for(Path.cwd()))


def _config() -> "Config":
    from agent_test.config.config import load_config  # slow to import

    return load_config(Path.cwd())
