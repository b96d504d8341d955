"""What a host's call does to the background process: starts it, waits for it, or stops it."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import psutil

from agent_test.agents import at_work
from agent_test.config import private
from agent_test.hosts import mailbox as files
from agent_test.hosts.mailbox import HostMailbox
from agent_test.hosts.options import HostOptions
from agent_test.model.errors import BadInput

Reply = dict[str, Any]

ASKED = "asked"  # among the kept flags: the id of the question that is open
LEASE_VARIABLE = "AGENT_TEST_LEASE_SECONDS"
POLL_SECONDS = 0.1
TIMEOUT_SECONDS = 90
UNFINISHED = ("working", "jobs")  # the statuses of a run whose background process goes on
_LEASE_SECONDS = 180  # how long a job's agent may be silent before the job is issued again
_LEASE_AT_WORK_SECONDS = 30 * 60  # the same, while the host says that agents are at work


@dataclass(frozen=True)
class HostCall:
    """One call of a host. Flags are JSON values, and only those that were given."""

    command: str  # MODULE:CLASS of the `HostedCommand`
    flags: Mapping[str, Any]
    one_off: Sequence[str]  # the names of those that a later background process must not get
    call_flags: Mapping[str, Any]  # those marked THIS_CALL, which are never kept or compared
    host: HostOptions
    has_shell: bool = True  # False: its agents have the tools `browser` and `submit` instead


def next_reply(mailbox: HostMailbox, call: HostCall) -> Reply:
    """Waits for jobs, a question or the end of the run. Raises BadInput."""
    with mailbox.locked():
        _record_call(mailbox, call.host)
        started = _start_if_needed(mailbox, call)
        reclaimed = mailbox.names(files.ISSUED) if call.host.reclaim else []
    reply = wait_for_reply(mailbox, call.host.wait, reclaimed)
    if reply["status"] in UNFINISHED and not started and _has_new_flags(mailbox, call):
        reply["notes"].append(
            "A run is under way here, so the new flags were ignored. To change them, call "
            "`next --stop` first."
        )
    if reply["status"] == "working" and reply["waiting_for"] and _has_agents_at_work(mailbox):
        reply["notes"].append("Agents are still at work. End your turn: their end will wake you.")
    return reply


def wait_for_reply(mailbox: HostMailbox, seconds: float, reclaimed: Collection[str] = ()) -> Reply:
    """As `next_reply`, but it starts nothing."""
    deadline = time.monotonic() + seconds
    while True:
        with mailbox.locked():
            if not is_alive(mailbox) or mailbox.read(files.OUTCOME):
                return _collect_outcome(mailbox)
            reply = _issue_jobs(mailbox, reclaimed)
        if reply["jobs"] or time.monotonic() >= deadline:
            return reply
        time.sleep(POLL_SECONDS)


def stop_background(mailbox: HostMailbox) -> Reply:
    with mailbox.locked():
        if not is_alive(mailbox):
            return {"status": "done", "partial": True, "message": "No run is under way."}
        mailbox.write({"at": time.time()}, files.STOP)
        _wait_for_exit(mailbox)
        return _collect_outcome(mailbox)


def kept_flags(mailbox: HostMailbox) -> dict[str, Any]:
    """The flags of earlier calls, which the next background process will start from."""
    return mailbox.read(files.KEPT_FLAGS) or {}


def keep_flags(mailbox: HostMailbox, flags: Mapping[str, Any]) -> None:
    """For a call that is answered with a question before any background process has started."""
    with mailbox.locked():
        mailbox.write(kept_flags(mailbox) | dict(flags), files.KEPT_FLAGS)


def forget(mailbox: HostMailbox) -> bool:
    """Has the next call inherit no flag and no outcome. False if a run is under way."""
    with mailbox.locked():
        if is_alive(mailbox):
            return False
        mailbox.remove(files.KEPT_FLAGS)
        mailbox.remove(files.OUTCOME)
        return True


def is_alive(mailbox: HostMailbox) -> bool:
    known = mailbox.read(files.PROCESS)
    with contextlib.suppress(psutil.Error):
        if known and (process := psutil.Process(known["pid"])).status() != psutil.STATUS_ZOMBIE:
            return bool(abs(process.create_time() - known["born"]) < 5)  # ids are used again
    return False


def _record_call(mailbox: HostMailbox, host: HostOptions) -> None:
    earlier = (mailbox.read(files.LAST_CALL) or {}).get("conversation")
    conversation = host.conversation or earlier
    mailbox.write({"at": time.time(), "conversation": conversation}, files.LAST_CALL)
    if earlier and conversation != earlier:
        for job_id in mailbox.names(files.ISSUED):
            _recall_job(
                mailbox, job_id, "another conversation has taken over the run", failed=False
            )


def _has_agents_at_work(mailbox: HostMailbox) -> bool:
    conversation = (mailbox.read(files.LAST_CALL) or {}).get("conversation")
    return bool(conversation and at_work.agents_of(conversation))


def _recall_job(mailbox: HostMailbox, job_id: str, why: str, *, failed: bool) -> None:
    """Has the job issued again. If it `failed`, that uses up one of its attempts."""
    mailbox.write({"why": why, "counts": failed}, files.RECALLED, job_id)


def _has_new_flags(mailbox: HostMailbox, call: HostCall) -> bool:
    started_with = (mailbox.read(files.START_FLAGS) or {}).get("flags", {})
    return any(started_with.get(name) != value for name, value in call.flags.items())


def _start_if_needed(mailbox: HostMailbox, call: HostCall) -> bool:
    """Whether it started a background process."""
    outcome = mailbox.read(files.OUTCOME)
    if outcome is None and is_alive(mailbox):
        return False
    # An outcome that no call has collected is the answer to this one, unless it is an interruption.
    if outcome and not _has_new_flags(mailbox, call) and not outcome.get("interrupted"):
        return False
    if outcome:
        _update_kept_flags(mailbox, outcome)
        _wait_for_exit(mailbox)
    _revoke_grants(mailbox)
    mailbox.clear()
    before = kept_flags(mailbox)
    if before.get("url") and call.flags.get("url") not in (None, before["url"]):
        # They were kept for a question about another app, and may hold a consent.
        before = _without_one_offs(before, call)
    flags = before | dict(call.flags)
    started_with = {"flags": flags, "call_flags": dict(call.call_flags), "before": before}
    mailbox.write(started_with | {"has_shell": call.has_shell}, files.START_FLAGS)
    mailbox.write(_without_one_offs(flags, call), files.KEPT_FLAGS)
    _start(mailbox, call.command)
    return True


def _without_one_offs(flags: Mapping[str, Any], call: HostCall) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if name not in (*call.one_off, ASKED)}


def _start(mailbox: HostMailbox, command: str) -> None:
    """The process must outlive this call, and hold none of the pipes that the host waits on."""
    detach: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        detach = {
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        }
    words = [sys.executable, "-P", "-m", "agent_test.hosts.background", command, str(mailbox.out)]
    with mailbox.log.open("wb") as log:
        child = psutil.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **detach)
    mailbox.write({"pid": child.pid, "born": child.create_time()}, files.PROCESS)


def _wait_for_exit(mailbox: HostMailbox) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while is_alive(mailbox) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def _revoke_grants(mailbox: HostMailbox) -> None:
    """A process that was killed leaves the grants of its jobs behind."""
    for listed in (mailbox.read(files.OPEN_JOBS) or {}).get("jobs", []):
        private.remove_private(private.GRANTS, listed["job"]["id"])


def _issue_jobs(mailbox: HostMailbox, reclaimed: Collection[str]) -> Reply:
    """Leases run out only here, so an agent may take its time while its host waits for it."""
    open_jobs = mailbox.read(files.OPEN_JOBS) or {"jobs": [], "notes": []}
    lease = float(os.environ.get(LEASE_VARIABLE) or _LEASE_SECONDS)
    if _has_agents_at_work(mailbox):
        lease, reclaimed = max(lease, _LEASE_AT_WORK_SECONDS), ()
    jobs, awaited = [], []
    for listed in open_jobs["jobs"]:
        job = listed["job"]
        if (issued := mailbox.read(files.ISSUED, job["id"])) is None:
            mailbox.write({"at": time.time()}, files.ISSUED, job["id"])
            jobs.append(job)
        elif job["id"] in reclaimed:
            if mailbox.read(files.RECALLED, job["id"]) is None:
                _recall_job(mailbox, job["id"], "its agent ended without a result", failed=True)
        elif time.time() - max(issued["at"], listed["alive_at"]) < lease:
            awaited.append(job["id"])
        elif mailbox.read(files.RECALLED, job["id"]) is None:
            _recall_job(mailbox, job["id"], "its agent fell silent", failed=True)
    status = "jobs" if jobs else "working"
    return {"status": status, "jobs": jobs, "waiting_for": awaited, "notes": open_jobs["notes"]}


def _collect_outcome(mailbox: HostMailbox) -> Reply:
    outcome = mailbox.read(files.OUTCOME)
    if outcome is None:
        message = f"The engine ended unexpectedly; see {mailbox.log}. Call `next` again to resume."
        return {"status": "blocked", "message": message}
    _wait_for_exit(mailbox)
    _update_kept_flags(mailbox, outcome)
    mailbox.remove(files.OUTCOME)
    if "bad_input" in outcome:
        raise BadInput(outcome["bad_input"])
    return {key: value for key, value in outcome.items() if key != "interrupted"}


def _update_kept_flags(mailbox: HostMailbox, outcome: Reply) -> None:
    """Bad flags are forgotten. Across a question even one-off flags are kept."""
    started_with = mailbox.read(files.START_FLAGS) or {}
    if "bad_input" in outcome:
        mailbox.write(started_with.get("before", {}), files.KEPT_FLAGS)
    elif outcome["status"] == "question":
        asked = {ASKED: outcome["question"]["id"]}
        mailbox.write(started_with.get("flags", {}) | asked, files.KEPT_FLAGS)
    elif outcome["status"] == "done" and not outcome.get("interrupted"):
        mailbox.remove(files.KEPT_FLAGS)
