"""The stages of `agent-test suite`. Each leaves its outcome in a file, for the case to check."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from agent_test.agents.assignment import Work
from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.browsing.sessions import Sessions
from agent_test.agents.jobs import Job
from agent_test.config.files import write_json
from agent_test.model.errors import AgentTestError, BadInput
from agent_test.model.secrets.masking import Masker
from agent_test.suite.agents.generator import GeneratorJob, GeneratorSetup, NotRecorded
from agent_test.suite.agents.grounding import read_grounding
from agent_test.suite.agents.healer import HealerJob
from agent_test.suite.agents.planner import PlannerJob, PlanRequest
from agent_test.suite.healing.repairs import RepairCase
from agent_test.suite.plan.files import read_plan
from agent_test.suite.records import PlannedScenario, Recording, SuitePlan
from agent_test.suite.targets.model import Grounding, Target
from agent_test.suite.writing.files import write_suite
from agent_test.suite.writing.project import LANGUAGES, SuiteProject

from .scene import Scene, validated

_TARGET = "stage"
_FOLDER = "generated"


class _Spec(BaseModel):
    model_config = ConfigDict(extra="forbid")

    context: Grounding = Field(default_factory=Grounding)
    min_scenarios: int = 1


class _Failure(BaseModel):
    case: RepairCase


@dataclass
class Saved:
    """A work whose outcome is kept in memory in a real run."""

    work: Work
    save: Callable[[], None]

    @property
    def job(self) -> Job:
        return self.work.job

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        self.work.accept(result, record)
        self.save()

    def give_up(self, reason: str) -> None:
        self.work.give_up(reason)


async def planner(scene: Scene, step: int) -> Work:
    require_one_job(step)
    spec, root = validated(_Spec, scene.project_spec, "project_spec"), scene.root
    target = Target(name=_TARGET, root=root, output_dir=root / _FOLDER, context=spec.context)
    documents = read_grounding(target, scene.emit)
    work = PlannerJob(
        PlanRequest(
            SuitePlan(target=_TARGET),
            scene.origin,
            scene.state_block,
            documents,
            min_scenarios=spec.min_scenarios,
        )
    )
    return Saved(work, lambda: _save(scene, work.plan))


async def generator(scene: Scene, step: int) -> Work:
    require_one_job(step)
    scenario = validated(PlannedScenario, scene.state_block, "state_block")

    def save(work: GeneratorJob) -> None:
        if isinstance(work.outcome, Recording):
            scenario.recording = work.outcome
            _save(scene, SuitePlan(target=_TARGET, scenarios=[scenario]))
        elif isinstance(work.outcome, NotRecorded):
            _write(scene, "unrecorded.json", asdict(work.outcome))

    return GeneratorJob(
        scenario, GeneratorSetup(scene.origin, scene.root / "pictures", Masker(), on_end=save)
    )


def generator_url(scene: Scene) -> str:
    return scene.origin + str(scene.project_spec.get("route", "/"))


def equip_generator(work: Work, sessions: Sessions) -> None:
    assert isinstance(work, GeneratorJob)
    sessions.configure(work.session, work.session_options())


async def healer(scene: Scene, step: int) -> Work:
    require_one_job(step)
    case = validated(_Failure, {"case": scene.state_block}, "state_block").case
    work = HealerJob(case, Masker())

    def save() -> None:
        assert work.pick
        index = work.pick.control
        control = None if index is None else case.candidates[index].name
        _write(scene, "pick.json", asdict(work.pick) | {"control": control})

    return Saved(work, save)


def build_suite(root: Path) -> list[str]:
    """The plan can be read back, and each recording becomes a test in both languages."""
    try:
        plan = read_plan(root / _FOLDER / "plan.json", _TARGET)
        project = SuiteProject(_TARGET, root / _FOLDER, "http://localhost")
        recorded = {each.id for each in plan.scenarios if each.recording}
        return [
            f"{name} has no test in {language}: {why}"
            for language in LANGUAGES
            for name, why in write_suite(plan, project, language).left_out.items()
            if name in recorded
        ]
    except AgentTestError as error:
        return [str(error)]


def build_nothing(root: Path) -> list[str]:
    return ["nothing is built from this stage's files. Set it to false"]


def _save(scene: Scene, plan: SuitePlan | None) -> None:
    assert plan
    _write(scene, "plan.json", plan.model_dump(mode="json", exclude_none=True))


def _write(scene: Scene, name: str, value: dict[str, Any]) -> None:
    (scene.root / _FOLDER).mkdir(exist_ok=True)
    write_json(scene.root / _FOLDER / name, value)


def require_one_job(step: int) -> None:
    if step != 1:
        raise BadInput(f'"step" is {step}, but the stage has 1 job.')
