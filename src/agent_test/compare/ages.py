"""Whether a finding is old: the base has it too."""

from collections.abc import Iterable

from agent_test.compare.viewer import Side
from agent_test.config.output_folder import OutputFolder
from agent_test.model.findings import Finding
from agent_test.model.routes import Route
from agent_test.model.secrets.masking import loads_masked_path
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sweep.journeys.proving import judge_journey
from agent_test.sweep.replay.verdict import judge
from agent_test.sweep.writes.attempts import replay_write


async def is_on_base(
    finding: Finding,
    base: Side,
    sandbox: Sandbox | None,
    folder: OutputFolder,
    routes: Iterable[Route],
) -> bool:
    """False also where code cannot tell. Steps that write are taken only on the base's own copy."""
    if not finding.steps or loads_masked_path(finding.steps):
        return False
    if finding.writes and (finding.way or not finding.proof):
        if sandbox is None:
            return False
        if await sandbox.reset():
            await base.engine.check()
        return (await replay_write(finding, base.engine, folder, routes, sandbox)).code == "present"
    direct = finding.direct and list(map(base.here, finding.direct))
    steps = list(map(base.here, finding.steps))
    there = finding.model_copy(update={"steps": steps, "direct": direct})
    async with base.engine.tab() as tab:
        verdict, _ = await (judge if direct is None else judge_journey)(there, tab, base.site)
    return verdict.code in ("present", "only-a-lead")
