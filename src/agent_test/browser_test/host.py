"""`agent-test browser-test --json`: the host protocol, with an engine for each run's folder."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

from agent_test.agents.host_command import host_command
from agent_test.browser_test.flags import CaseFlags
from agent_test.browser_test.folder import CaseFolder
from agent_test.browser_test.start import Missing, open_run
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.hosts import calls
from agent_test.hosts.hosting import Background, attending, check_conversation, print_reply
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.questions import Question
from agent_test.model.text import counted
from agent_test.model.urls import origin_of

_ENGINE = Background(
    "agent_test.browser_test.background",
    of_the_call=("words", "out", "run"),
    one_off=("confirm_writes", "cancel"),
)


def next_step(flags: CaseFlags) -> int:
    check_conversation(flags.conversation)
    reply: dict[str, Any] = {}
    try:
        folder, url = open_run(flags)
    except Missing as lack:
        reply |= {"status": "question", "question": asdict(Question("request", str(lack), ()))}
    else:
        command = f"{host_command()} browser-test --json --run {folder.root.name}"
        if flags.out != Path():
            command += f" --out {shlex.quote(str(flags.out.expanduser().absolute()))}"
        mailbox = HostMailbox(folder.root)
        with attending(mailbox, folder.state, command, reply):
            reply |= _step(flags, mailbox, url)
        reply |= _facts(folder) | {"next": command}
        if reply["status"] in ("done", "blocked") and folder.final_report.is_file():
            reply["report"] = folder.final_report.read_text(encoding="utf-8")
    return print_reply(reply)


def _step(flags: CaseFlags, mailbox: HostMailbox, url: str | None) -> dict[str, Any]:
    if flags.stop:
        return calls.stop_engine(mailbox)
    if flags.run and (flags.cancel or flags.read_only):
        calls.stop_engine(mailbox)  # an engine at work takes no new flags, and this cannot wait
    return _ENGINE.take_next(flags, mailbox, **{"url": url} if url else {})


def _facts(folder: CaseFolder) -> dict[str, Any]:
    test = folder.load()
    finished, sign_in = sum(each.finished for each in test.results), saved_sign_in(test.url)
    phase = "testing" if test.answer else "confirming" if test.plan else "planning"
    over = test.answer == "cancel" or (test.answer and finished == len(test.results))
    return {
        "phase": "done" if over else phase,
        "progress": f"{finished} of {counted(len(test.results), 'case')}",
        "run_id": test.run_id,
        "run_dir": str(folder.root),
        "origin": origin_of(test.url),
        "state": str(sign_in),
        "state_exists": sign_in.is_file(),
    }
