"""Whether a finding is old: the base has it too."""

import asyncio
from collections.abc import Sequence

from agent_test.compare.viewer import Side
from agent_test.config.output_folder import OutputFolder
from agent_test.model.findings import Finding
from agent_test.model.routes import Route
from agent_test.model.secrets.masking import loads_masked_path
from agent_test.model.steps import Steps
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sweep.journeys.proving import judge_journey
from agent_test.sweep.replay.playback import replay_steps
from agent_test.sweep.replay.verdict import judge
from agent_test.sweep.step_log import key_of_way
from agent_test.sweep.writes.attempts import replay_write


class Ages:
    """Steps that write are taken only if the base has a `sandbox` of its own."""

    def __init__(
        self, base: Side, sandbox: Sandbox | None, folder: OutputFolder, routes: Sequence[Route]
    ) -> None:
        self._base, self._sandbox, self._folder, self._routes = base, sandbox, folder, routes
        self._audits: dict[str, set[str]] = {}  # the ids that each way has shown
        self._auditing = asyncio.Lock()

    async def is_old(self, finding: Finding) -> bool:
        """False also where code cannot tell."""
        base, sandbox = self._base, self._sandbox
        if not finding.steps or loads_masked_path(finding.steps):
            return False
        if finding.writes and (finding.way or not finding.proof):
            if sandbox is None:
                return False
            if await sandbox.reset():
                await base.engine.check()
            verdict = await replay_write(finding, base.engine, self._folder, self._routes, sandbox)
            return verdict.code == "present"
        steps = list(map(base.here, finding.steps))
        if finding.kind == "accessibility":
            return finding.id in await self._audit(tuple(steps))
        direct = finding.direct and list(map(base.here, finding.direct))
        there = finding.model_copy(update={"steps": steps, "direct": direct})
        async with base.engine.tab() as tab:
            verdict, _ = await (judge if direct is None else judge_journey)(there, tab, base.site)
        return verdict.code in ("present", "only-a-lead")

    async def _audit(self, steps: Steps) -> set[str]:
        async with self._auditing:
            if (key := key_of_way(steps)) not in self._audits:
                async with self._base.engine.tab() as tab:
                    site = self._base.site
                    replay = await replay_steps(steps, lambda _: False, tab, site, audits=True)
                self._audits[key] = {each.id for each in replay.others}
        return self._audits[key]
