"""The host's side of the protocol: what `next` and `submit` do. No flow's logic is here."""

import contextlib
import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from agent_test.agents.jobs import CLOSED, Refused
from agent_test.config import private
from agent_test.hosts import mailbox as files
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.errors import BadInput, Blocked

LEASE_VARIABLE = "AGENT_TEST_LEASE_SECONDS"
_LEASE_SECONDS = 180
_POLL_SECONDS = 0.1
_PATIENCE_SECONDS = 90
_GONE = "The run's engine has ended, so this job is void. End your turn: it will be issued again."

Json = dict[str, Any]


@dataclass(frozen=True)
class HostCall:
    """One `next`. Flags are as JSON has them, and only those that were given."""

    flags: Mapping[str, Any]
    # Flags that say what to begin with, and would begin it again if a later engine got them.
    one_off: Sequence[str]
    engine: Sequence[str]  # the arguments of Python that start an engine; the folder is added
    wait_seconds: float
    reclaim: bool = False
    conversation: str | None = None


def take_next(mailbox: HostMailbox, call: HostCall) -> Json:
    """Waits for something to do. Raises BadInput."""
    give_up = time.monotonic() + call.wait_seconds
    with mailbox.turn():
        _note_call(mailbox, call)
        started = _ensure_engine(mailbox, call)
    while True:
        with mailbox.turn():
            alive = is_alive(mailbox)
            if not alive or mailbox.read(files.OUTCOME):
                return _conclude(mailbox)
            reply = _hand_out(mailbox)
        if reply["jobs"] or time.monotonic() >= give_up:
            ordered = (mailbox.read(files.ORDER) or {}).get("flags", {})
            if not started and any(ordered.get(key) != v for key, v in call.flags.items()):
                reply["notes"].append(
                    "A run is under way here, so the new flags were ignored. To change them, call "
                    "`next --stop` first."
                )
            return reply
        time.sleep(_POLL_SECONDS)


def stop_engine(mailbox: HostMailbox) -> Json:
    with mailbox.turn():
        if not is_alive(mailbox):
            return {"status": "done", "partial": True, "message": "No run is under way."}
        mailbox.write({"at": time.time()}, files.STOP)
        _await_end(mailbox)
        return _conclude(mailbox)


def keep_for_later(mailbox: HostMailbox, flags: Mapping[str, Any]) -> None:
    """Stores the flags of a call that was answered with a question, before any engine started."""
    with mailbox.turn():
        mailbox.write((mailbox.read(files.KEPT) or {}) | dict(flags), files.KEPT)


def has_order(mailbox: HostMailbox) -> bool:
    """Whether an earlier call has named the app."""
    return bool({"url", "start"} & (mailbox.read(files.KEPT) or {}).keys())


def submit(job_id: str, text: str) -> tuple[bool, str]:
    """Whether the result was taken, and what to tell its agent."""
    grant = private.read_private(private.GRANTS, job_id)
    if grant is None:
        return False, CLOSED
    try:
        result = json.loads(text.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        return False, str(Refused(f"Standard input must hold one JSON object: {error}."))
    mailbox, ticket = HostMailbox(Path(str(grant["out"]))), secrets.token_hex(8)
    mailbox.write({"result": result}, files.INBOX, job_id, ticket)
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < give_up:
        # Read before the verdict, since an accepted job's grant goes right after that is written.
        is_open, alive = private.read_private(private.GRANTS, job_id), is_alive(mailbox)
        if verdict := mailbox.read(files.VERDICT, ticket):
            mailbox.remove(files.VERDICT, ticket)
            return verdict["accepted"], verdict["text"]
        if not (is_open and alive):
            mailbox.remove(files.INBOX, job_id, ticket)
            return False, CLOSED if alive else _GONE
        time.sleep(_POLL_SECONDS)
    raise Blocked("The run's engine does not answer. Submit the result again.")


def _note_call(mailbox: HostMailbox, call: HostCall) -> None:
    earlier = (mailbox.read(files.ASKED) or {}).get("conversation")
    conversation = call.conversation or earlier
    mailbox.write({"at": time.time(), "conversation": conversation}, files.ASKED)
    for job_id in mailbox.names(files.TAKEN):
        if earlier and conversation != earlier:
            _give_back(mailbox, job_id, "another conversation has taken over the run", counts=False)
        elif call.reclaim:
            _give_back(mailbox, job_id, "its agent ended without a result", counts=True)


def _give_back(mailbox: HostMailbox, job_id: str, why: str, *, counts: bool) -> None:
    mailbox.write({"why": why, "counts": counts}, files.RETURNED, job_id)


def _ensure_engine(mailbox: HostMailbox, call: HostCall) -> bool:
    """Whether it had to start one."""
    outcome = mailbox.read(files.OUTCOME)
    if outcome is None and is_alive(mailbox):
        return False
    # What an engine concluded while no one was asking is still news, but for an old interruption.
    ordered = (mailbox.read(files.ORDER) or {}).get("flags", {})
    is_repeat = all(ordered.get(key) == value for key, value in call.flags.items())
    if outcome and is_repeat and not outcome.get("interrupted"):
        return False
    if outcome:
        _keep_flags(mailbox, outcome)
        _await_end(mailbox)
    _revoke_leftovers(mailbox)
    mailbox.clear()
    before = mailbox.read(files.KEPT) or {}
    if before.get("url") and call.flags.get("url") not in (None, before["url"]):
        # What was kept for the answer to a question about another app, such as a consent.
        before = {key: value for key, value in before.items() if key not in call.one_off}
    flags = before | dict(call.flags)
    lasting = {key: value for key, value in flags.items() if key not in call.one_off}
    mailbox.write({"flags": flags, "before": before}, files.ORDER)
    mailbox.write(lasting, files.KEPT)
    _start(mailbox, call.engine)
    return True


def _start(mailbox: HostMailbox, arguments: Sequence[str]) -> None:
    """The engine must outlive this call, and hold none of the pipes that the host waits on."""
    detach: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        detach = {
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        }
    with mailbox.log.open("wb") as log:
        command = [sys.executable, "-P", *arguments, str(mailbox.out)]
        child = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **detach)
    mailbox.write({"pid": child.pid, "born": child.create_time()}, files.ENGINE)


def is_alive(mailbox: HostMailbox) -> bool:
    engine = mailbox.read(files.ENGINE)
    with contextlib.suppress(psutil.Error):
        if engine and (process := psutil.Process(engine["pid"])).status() != psutil.STATUS_ZOMBIE:
            return bool(abs(process.create_time() - engine["born"]) < 5)  # ids are used again
    return False


def _await_end(mailbox: HostMailbox) -> None:
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while is_alive(mailbox) and time.monotonic() < give_up:
        time.sleep(_POLL_SECONDS)


def _revoke_leftovers(mailbox: HostMailbox) -> None:
    """An engine that was killed leaves the grants of its jobs behind."""
    for listed in (mailbox.read(files.BOARD) or {}).get("jobs", []):
        private.remove_private(private.GRANTS, listed["job"]["id"])


def _hand_out(mailbox: HostMailbox) -> Json:
    """Leases run out only here, so an agent may take its time while its host waits for it."""
    board = mailbox.read(files.BOARD) or {"jobs": [], "notes": []}
    lease = float(os.environ.get(LEASE_VARIABLE) or _LEASE_SECONDS)
    jobs, awaited = [], []
    for listed in board["jobs"]:
        job = listed["job"]
        if (taken := mailbox.read(files.TAKEN, job["id"])) is None:
            mailbox.write({"at": time.time()}, files.TAKEN, job["id"])
            jobs.append(job)
        elif time.time() - max(taken["at"], listed["alive_at"]) < lease:
            awaited.append(job["id"])
        elif mailbox.read(files.RETURNED, job["id"]) is None:
            _give_back(mailbox, job["id"], "its agent fell silent", counts=True)
    status = "jobs" if jobs else "working"
    return {"status": status, "jobs": jobs, "waiting_for": awaited, "notes": board["notes"]}


def _conclude(mailbox: HostMailbox) -> Json:
    outcome = mailbox.read(files.OUTCOME)
    if outcome is None:
        message = f"The engine ended unexpectedly; see {mailbox.log}. Call `next` again to resume."
        return {"status": "blocked", "message": message}
    _await_end(mailbox)
    _keep_flags(mailbox, outcome)
    mailbox.remove(files.OUTCOME)
    if "bad_input" in outcome:
        raise BadInput(outcome["bad_input"])
    return {key: value for key, value in outcome.items() if key not in ("interrupted", "learnt")}


def _keep_flags(mailbox: HostMailbox, outcome: Json) -> None:
    order = mailbox.read(files.ORDER) or {}
    if "bad_input" in outcome:
        mailbox.write(order.get("before", {}), files.KEPT)
    elif outcome["status"] == "question":
        mailbox.write(order.get("flags", {}) | outcome.get("learnt", {}), files.KEPT)
    elif outcome["status"] == "done" and not outcome.get("interrupted"):
        mailbox.remove(files.KEPT)
