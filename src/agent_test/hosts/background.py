"""The engine's side of the host protocol: runs any flow, and leaves its last word for `next`."""

import traceback
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict
from typing import Any

from agent_test.command.agent_pool import AgentSource, HostAgents
from agent_test.hosts import mailbox as files
from agent_test.hosts.dispatcher import HostDispatcher
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.events import Event, Listener, Notice
from agent_test.model.questions import Unanswered
from agent_test.model.text import printable

# From the stored flags to the fields of the last reply, `status` among them.
Flow = Callable[[Mapping[str, Any], AgentSource, Listener], Awaitable[dict[str, Any]]]


async def serve_host(mailbox: HostMailbox, flow: Flow) -> None:
    dispatcher = HostDispatcher(mailbox)

    def listen(event: Event) -> None:
        if isinstance(event, Notice):
            dispatcher.notes.append(printable(event.text))

    flags = (mailbox.read(files.ORDER) or {}).get("flags", {})
    outcome: dict[str, Any] = {
        "status": "done",
        "interrupted": True,
        "partial": True,
        "message": "The run was interrupted.",
    }
    try:
        outcome = await dispatcher.serve(flow(flags, HostAgents(dispatcher), listen))
    except Unanswered as open_:
        question = open_.question
        learnt = {"asked": question.id}
        outcome = {"status": "question", "question": asdict(question), "learnt": learnt}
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
