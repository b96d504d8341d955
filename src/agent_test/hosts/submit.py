"""`agent-test submit`: passes a job's result to the background process, which checks it."""

import json
import secrets
import sys
import time
from pathlib import Path

from agent_test.agents.jobs import CLOSED, ResultRejected
from agent_test.config import private
from agent_test.hosts import mailbox as files
from agent_test.hosts.calls import POLL_SECONDS, TIMEOUT_SECONDS, is_alive
from agent_test.hosts.mailbox import HostMailbox
from agent_test.hosts.options import SubmitOptions
from agent_test.model.errors import BadInput, Blocked

_GONE = (
    "The run's engine has ended, so this job is cancelled. End your turn: it will be issued again."
)


def submit(options: SubmitOptions) -> int:
    if sys.stdin is None or sys.stdin.isatty():
        raise BadInput("Give the result, a JSON object, on standard input.")
    accepted, text = send_result(options.job_id, sys.stdin.buffer.read().decode(errors="replace"))
    print(text, file=sys.stdout if accepted else sys.stderr)
    return 0 if accepted else BadInput.exit_code


def send_result(job_id: str, text: str) -> tuple[bool, str]:
    """Whether the result was accepted, and what to tell its agent."""
    grant = private.read_private(private.GRANTS, job_id)
    if grant is None:
        return False, CLOSED
    try:
        result = json.loads(text.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        return False, str(ResultRejected(f"Standard input must hold one JSON object: {error}."))
    mailbox, ticket = HostMailbox(Path(str(grant["out"]))), secrets.token_hex(8)
    mailbox.write({"result": result}, files.INBOX, job_id, ticket)
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        # Read before the verdict, since an accepted job's grant goes right after that is written.
        is_open, alive = private.read_private(private.GRANTS, job_id), is_alive(mailbox)
        if verdict := mailbox.read(files.VERDICT, ticket):
            mailbox.remove(files.VERDICT, ticket)
            return verdict["accepted"], verdict["text"]
        if not (is_open and alive):
            mailbox.remove(files.INBOX, job_id, ticket)
            return False, CLOSED if alive else _GONE
        time.sleep(POLL_SECONDS)
    raise Blocked("The run's engine does not answer. Submit the result again.")
