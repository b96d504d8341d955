"""Runs one case, alone in a folder of its own."""

import asyncio
import contextlib
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent_test.agents.assignment import Work
from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.browsing.sessions import open_sessions
from agent_test.agents.jobs import Job, LimitReached
from agent_test.agents.scheduler import Scheduler
from agent_test.browser.launch.finder import ensure_browser
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.errors import AgentTestError

from .cases import Case
from .checks import digests, unmet
from .fixtures import apply_overrides, lay_out
from .harness import CaseAgent, Harness
from .isolation import cleared_environment, files_outside
from .scene import Scene
from .site import PATIENT, serving
from .stages import Stage, stage_named


@dataclass
class _Watched:
    """A real run goes on after a failed job, whereas a case must fail."""

    work: Work
    failure: str | None = None

    @property
    def job(self) -> Job:
        return self.work.job

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        self.work.accept(result, record)

    def give_up(self, reason: str) -> None:
        self.failure = reason


def run_case(case: Case, root: Path, harness: Harness, models: Mapping[str, str]) -> list[str]:
    """The reasons for which it fails, if any. `root` is an empty folder."""
    outside = files_outside(case.testdata)
    try:
        stage = stage_named(case.stage)
        lay_out(case, root)
        browser = {"AGENT_TEST_BROWSER": str(ensure_browser(say=print))}
        with (
            tempfile.TemporaryDirectory(prefix="stage-home-", ignore_cleanup_errors=True) as home,
            harness.agent_for(case, root, Path(home)) as agent,
            cleared_environment(Path(home), {**agent.variables, **browser}),
            serving(root / "testdata") as origin,
        ):
            spec, state = (apply_overrides(i, root) for i in (case.project_spec, case.state_block))
            scene = Scene(root, origin, spec, state, case.mock_reviews, lambda _: None)
            problems = asyncio.run(_perform(case, stage, scene, agent, models))
    except (AgentTestError, LimitReached, OSError) as error:
        problems = [str(error)]
    strays = sorted(files_outside(case.testdata) - outside)
    return problems + [f"{path} was created outside the case's folder" for path in strays]


async def _perform(
    case: Case, stage: Stage, scene: Scene, agent: CaseAgent, models: Mapping[str, str]
) -> list[str]:
    work = _Watched(await stage.set_up(scene, case.step))
    before = digests(scene.root)
    async with contextlib.AsyncExitStack() as stack:
        sessions = None
        if stage.start_url:
            settings = Settings(stage.start_url(scene), limits=PATIENT)
            engine = await stack.enter_async_context(open_engine(settings, scene.emit))
            sessions = await stack.enter_async_context(open_sessions(engine))
            stage.equip(work.work, sessions)
        scheduler = Scheduler(agent.dispatcher, OutputFolder(scene.root), scene.emit, models)
        await agent.run_stage(scheduler.run_batch([work], sessions))
    if agent.problems:
        return agent.problems
    if work.failure:
        return [f"the stage gave no result: {work.failure}"]
    return unmet(case.expected, scene.root, before, stage.build)
