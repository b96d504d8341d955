"""The process that `scenario --json` starts, given the folder of the evidence."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from agent_test.command.agent_pool import AgentSource
from agent_test.command.consent import CANCEL_LABEL, READ_ONLY_LABEL, WRITE_LABEL
from agent_test.hosts.serving import serve
from agent_test.model.errors import Blocked
from agent_test.model.events import Listener
from agent_test.model.questions import Choice, Question, Unanswered
from agent_test.scenarios.evidence import EvidenceFolder
from agent_test.scenarios.flags import ScenarioFlags
from agent_test.scenarios.run import load, run_scenarios


async def _flow(
    root: Path, given: Mapping[str, Any], agents: AgentSource, emit: Listener
) -> dict[str, Any]:
    evidence = EvidenceFolder(root)
    if evidence.final_report.exists():
        return {"status": "done"}
    if evidence.state.exists():  # to go on would make its writes a second time
        raise Blocked("This run was cut short. Start a new one, without --run.")
    flags = ScenarioFlags.from_given({**given, "out": evidence.project})
    request = flags.request(agents, _ask)
    reason = (await run_scenarios(request, load(request), evidence, emit)).cut_short
    return {"status": "blocked", "message": reason} if reason else {"status": "done"}


def _ask(writes: Sequence[str], token: str) -> NoReturn:
    options = (
        Choice(WRITE_LABEL, f"--confirm-writes {token}"),
        Choice(READ_ONLY_LABEL, "--read-only", "Those that need to write are left out."),
        Choice(CANCEL_LABEL, "--cancel", "Nothing is run."),
    )
    text = "\n".join(["These scenarios may change data in the app:", *writes])
    raise Unanswered(Question("writes", text, options))


if __name__ == "__main__":
    serve(_flow)
