"""The stages of `agent-test browser-test`: its planner, a worker, and the judge of screenshots."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from agent_test.agents.assignment import Work
from agent_test.agents.browsing.sessions import SessionOptions, Sessions
from agent_test.browser_test.agents.planner import PlanningJob
from agent_test.browser_test.agents.progress import BrowserTestRun, CaseProgress
from agent_test.browser_test.agents.screenshot_judge import ScreenshotJudgeJob
from agent_test.browser_test.agents.worker import CaseJob
from agent_test.browser_test.folder import BrowserTestFolder
from agent_test.browser_test.phases import reading_verbs
from agent_test.browser_test.plans import Case, Plan
from agent_test.browser_test.results import BrowserTest, CaseResult, CheckResult
from agent_test.model.errors import BadInput

from .scene import Scene, validated
from .site import photograph
from .suite_stages import require_one_job

_FOLDER = "browser-test"


class _Spec(BaseModel):
    model_config = ConfigDict(extra="forbid")

    route: str = Field(pattern="^/")
    request: str


def start_url(scene: Scene) -> str:
    return scene.origin + validated(_Spec, scene.project_spec, "project_spec").route


def _run(scene: Scene, step: int) -> BrowserTestRun:
    require_one_job(step)
    request = validated(_Spec, scene.project_spec, "project_spec").request
    test = BrowserTest(run_id="stage", url=start_url(scene), request=request)
    (scene.root / _FOLDER).mkdir()
    return BrowserTestRun(BrowserTestFolder(scene.root / _FOLDER), test)


def _planned(scene: Scene, step: int) -> CaseProgress:
    run = _run(scene, step)
    run.test.plan = Plan(cases=[validated(Case, scene.state_block, "state_block")])
    run.test.results = [CaseResult()]
    return run.cases()[0]


async def planner(scene: Scene, step: int) -> Work:
    return PlanningJob(_run(scene, step), start_url(scene))


async def worker(scene: Scene, step: int) -> Work:
    return CaseJob(_planned(scene, step), scene.origin)


def equip_worker(work: Work, sessions: Sessions) -> None:
    assert isinstance(work, CaseJob)
    sessions.configure(work.session, SessionOptions(reading_verbs(work), None, work.start_attempt))


async def judge(scene: Scene, step: int) -> Work:
    """Each check of the case is undecided, and has a picture of the case's start page."""
    progress = _planned(scene, step)
    await photograph(scene.origin, {progress.run.folder.root / "page.png": progress.case.start})
    for number, check in enumerate(progress.case.checks, 1):
        progress.result.checks[number] = CheckResult(
            check=check,
            steps_before=0,
            url=start_url(scene),
            verdict="UNSURE",
            evidence="It takes a look.",
            screenshot="page.png",
        )
    return ScreenshotJudgeJob(progress)


def read_back(root: Path) -> list[str]:
    try:
        BrowserTestFolder(root / _FOLDER).load()
    except BadInput as error:
        return [str(error)]
    return []
