"""The engine's side of the host protocol: runs any flow, and leaves its last word for `next`."""

import traceback
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict
from typing import Any

from agent_test.agents.host_dispatcher import HostDispatcher
from agent_test.core.errors import BadInput, Blocked
from agent_test.core.escaping import printable
from agent_test.core.events import Event, Listener, Notice
from agent_test.core.questions import Unanswered
from agent_test.flows.crew import AgentSource, HostAgents
from agent_test.store import desk as files
from agent_test.store.desk import Desk

# From the stored flags to the fields of the last reply, `status` among them.
Flow = Callable[[Mapping[str, Any], AgentSource, Listener], Awaitable[dict[str, Any]]]


async def serve_host(desk: Desk, flow: Flow) -> None:
    dispatcher = HostDispatcher(desk)

    def listen(event: Event) -> None:
        if isinstance(event, Notice):
            dispatcher.notes.append(printable(event.text))

    flags = (desk.read(files.ORDER) or {}).get("flags", {})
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
        message = f"Internal error ({type(error).__name__}); {desk.log} shows where."
        outcome = {"status": "blocked", "message": message}
    finally:
        desk.write(outcome | {"notes": list(dispatcher.notes)}, files.OUTCOME)
