"""The verbs of a tester under `--safe-to-mutate`. Writes may pass while each action settles."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from agent_test.agents.browsing.replies import CommandRefused, Reply
from agent_test.agents.browsing.session import Session
from agent_test.agents.browsing.sessions import HANDLERS, Handler, SessionOptions, Sessions
from agent_test.agents.jobs import Job
from agent_test.browser import reading
from agent_test.checks.acceptance import was_taken
from agent_test.model.page import Control
from agent_test.model.steps import POINTER_ACTIONS
from agent_test.model.traffic import SentWrite
from agent_test.policy import off_limits
from agent_test.policy.gate import WriteGate
from agent_test.sweep.writes.write_tab import written_on_load
from agent_test.sweep.writes.writer import Writer

Log = Callable[[str, SentWrite], None]  # is given the action, in words


def with_writes(job: Job, route: str, writer: Writer, sessions: Sessions) -> Job:
    """Returns the tester's job with a browser session that may write."""
    session = f"tester-{secrets.token_hex(5)}"
    verbs = writing_verbs(writer.gate, partial(writer.log, "tester", route))
    sessions.configure(session, SessionOptions(verbs, writer.new_tab))
    return replace(job, session=session, inputs={**job.inputs, "SAFE_TO_MUTATE": True})


def writing_verbs(gate: WriteGate, log: Log) -> dict[str, Handler]:
    verbs = ("click", "dblclick", "rightclick", "drag", "upload", "fill", "select", "press")
    return {verb: partial(_through_the_gate, verb, gate, log) for verb in verbs}


async def _through_the_gate(
    verb: str, gate: WriteGate, log: Log, session: Session, words: list[str]
) -> Reply:
    control = None
    if words and verb == "press":
        await session.scan()
        control = await reading.focused_control(session.tab)
    elif words and (verb == "drag" or (verb in POINTER_ACTIONS and words[1:])):
        target = await session.element(words[0])
        control = target if isinstance(target, Control) else None
    elif words:
        control = await session.control(words[0])
    sends = control and verb != "fill" and not control.href
    if control and sends and (reason := off_limits.why_not_control(control, session.tab.snapshot)):
        raise CommandRefused(f"That stays untested, as {reason}.")
    action = f"{verb} {control.locator().describe() if control else ''}".strip()
    sent: list[SentWrite] = []

    def note(passage: SentWrite) -> None:
        log(action, passage)
        sent.append(passage)

    steps = len(session.record.steps)
    with gate.opened(note, written_on_load(session.tab)):
        reply = await HANDLERS[verb](session, words)
    for step in session.record.steps[steps:]:
        step.wrote = bool(sent)
    if not sent:
        return reply
    is_seen = len(session.record.steps) > steps
    if is_seen and was_taken(sent, session.observed[-1]):
        return Reply(reply.ok, f"This changed data:\n{reply.text}")
    return Reply(reply.ok, f"A write was sent, but the app did not accept it:\n{reply.text}")
