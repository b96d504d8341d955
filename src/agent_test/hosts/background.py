"""The background process, which runs a command's flow and leaves its outcome for the host.

`python -m agent_test.hosts.background MODULE:COMMAND FOLDER`; the flags are in FOLDER's mailbox.
"""

import contextlib
import pkgutil
import sys
import traceback
from pathlib import Path
from typing import Any

from agent_test.command.agent_sources import HostAgents
from agent_test.command.base import Context
from agent_test.command.interrupts import run_cancellable
from agent_test.command.questions import AnswerNeeded
from agent_test.hosts import mailbox as files
from agent_test.hosts.calls import ASKED, Reply
from agent_test.hosts.dispatcher import HostDispatcher
from agent_test.hosts.host import HostedCommand, question_reply
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.events import Event, Notice
from agent_test.model.text import printable


async def serve(command: HostedCommand[Any, Any, Any], mailbox: HostMailbox) -> None:
    """Writes an outcome however the flow ends."""
    dispatcher = HostDispatcher(mailbox)
    outcome: Reply = {
        "status": "done",
        "interrupted": True,
        "partial": True,
        "message": "The run was interrupted.",
    }
    try:
        outcome = await dispatcher.serve(_run(command, mailbox, dispatcher))
    except AnswerNeeded as unanswered:
        outcome = question_reply(unanswered.question)
    except BadInput as error:
        outcome = {"bad_input": str(error)}
    except Blocked as error:
        outcome = {"status": "blocked", "message": str(error)}
    except Exception as error:
        # The frames alone: the error's text may quote a page, or what was typed into one.
        traceback.print_tb(error.__traceback__)
        message = f"Internal error ({type(error).__name__}); {mailbox.log} shows where."
        outcome = {"status": "blocked", "message": message}
    finally:
        mailbox.write(outcome | {"notes": list(dispatcher.notes)}, files.OUTCOME)


async def _run(
    command: HostedCommand[Any, Any, Any], mailbox: HostMailbox, dispatcher: HostDispatcher
) -> Reply:
    def emit(event: Event) -> None:
        if isinstance(event, Notice):
            dispatcher.notes.append(printable(event.text))

    started_with = mailbox.read(files.START_FLAGS) or {}
    flags = started_with["flags"] | started_with["call_flags"]
    options = command.options_type.from_json(flags)
    context = Context(
        command.load_config(options),
        emit,
        command.host_questions(),
        HostAgents(dispatcher),
        answering=flags.get(ASKED),
    )
    return command.last_reply(await command.run(options, context))


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        run_cancellable(serve(pkgutil.resolve_name(sys.argv[1])(), HostMailbox(Path(sys.argv[2]))))
