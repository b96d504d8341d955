"""The stages of a suite's run that need a model, and where that model comes from."""

import contextlib
import math
import shutil
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from agent_test.agents.api_key import key_variable
from agent_test.agents.assignment import Dispatcher
from agent_test.agents.browsing.sessions import open_sessions
from agent_test.agents.browsing.write_verbs import writing_verbs
from agent_test.agents.cost import CostMeter
from agent_test.agents.jobs import LimitReached
from agent_test.agents.local.command import ModelCommand
from agent_test.agents.local.dispatcher import LocalDispatcher
from agent_test.agents.scheduler import Scheduler
from agent_test.command.agent_sources import AgentSource, SdkAgents, models_by_agent
from agent_test.config.output_folder import make_ignored_folder
from agent_test.engine.engine import Engine
from agent_test.engine.network import header_variables
from agent_test.model.errors import Blocked
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import counted
from agent_test.suite.agents.folder import AgentsFolder
from agent_test.suite.agents.generator import GeneratorJob, GeneratorSetup, NotRecorded
from agent_test.suite.agents.grounding import GroundingDocument
from agent_test.suite.agents.healer import HealerJob
from agent_test.suite.agents.planner import PlannerJob, PlanRequest
from agent_test.suite.context import SuiteContext
from agent_test.suite.healing.repairs import RepairCase, RepairChoice
from agent_test.suite.records import PlannedScenario, Recording, SuitePlan
from agent_test.suite.targets.model import Target
from agent_test.suite.targets.project import Project
from agent_test.sweep.writes.writer import open_writer

_AT_A_TIME = 3


@dataclass(frozen=True)
class LocalAgents:
    """Runs each job with the model command that the config names under `llm:`."""

    command: ModelCommand
    metered = True

    async def check(self) -> None:
        self.command.resolved()

    def dispatcher(self, meter: CostMeter) -> Dispatcher:
        return LocalDispatcher(self.command, meter)


def choose_agents(project: Project, target: Target) -> AgentSource | None:
    """The model to use at a terminal: the config's command, or else an API key, or none."""
    if project.settings.llm:
        auths = (each.auth for each in (target, *project.targets))
        withheld = {name for auth in auths for name in auth.credentials_env}
        withheld |= header_variables(project.config)
        withheld |= {each.variable for each in project.config.sign_in if each.variable}
        return LocalAgents(ModelCommand(project.settings.llm, target.root, withheld))
    return SdkAgents() if key_variable() else None


class SuiteAgents:
    """Runs the planner, the generators and the healer of one target, within one budget.

    Each method may raise Blocked.
    """

    def __init__(self, source: AgentSource, context: SuiteContext) -> None:
        self._context = context
        self._folder = AgentsFolder(context.target)
        options, config = context.options, context.project.config
        max_usd = options.max_usd or context.project.settings.defaults.max_budget_usd
        setting = "--max-usd (or defaults.max_budget_usd)"
        self.meter = CostMeter(max_usd or config.max_usd or math.inf, 0, lambda _: None, setting)
        dispatcher = source.dispatcher(self.meter)
        chosen = models_by_agent(options.model, config)
        self._scheduler = Scheduler(dispatcher, self._folder, context.emit, chosen)

    async def plan(
        self,
        perception: Mapping[str, object],
        documents: Sequence[GroundingDocument],
        draft: SuitePlan,
        masker: Masker,
    ) -> SuitePlan:
        """Adds to `draft`, unless a model has planned from the same inputs before."""
        context, target = self._context, self._context.target
        guardrails, scope = target.guardrails, target.scope
        features = [*filter(None, [scope.feature]), *scope.include]
        if scope.requirement and documents:
            features.append(f"what {documents[0].name} describes")
        planner = PlannerJob(
            PlanRequest(
                draft,
                context.settings.url,
                perception,
                documents,
                features,
                target.surface_guide,
                target.success.min_scenarios,
                context.options.safe_to_mutate,
                guardrails.destructive_verbs if guardrails.on_destructive == "block" else (),
                masker,
            )
        )
        if draft.planned_from == planner.inputs_digest:
            context.say("The documents and routes are unchanged, so the plan is kept.")
            gaps = dict.fromkeys([*draft.planners_gaps, *draft.out_of_scope])
            return draft.model_copy(update={"out_of_scope": list(gaps)})
        context.say(f"Planning with a model, from {counted(len(documents), 'document')}.")
        async with self._within_budget():
            await self._scheduler.run_batch([planner])
        assert planner.plan, "a planner that gives up ends the run"
        return planner.plan

    async def record(
        self, engine: Engine, scenarios: Sequence[PlannedScenario], save: Callable[[], object]
    ) -> dict[str, NotRecorded]:
        """Gives each scenario its recording, calling `save` after each."""
        context, unrecorded = self._context, {}

        def on_end(job: GeneratorJob) -> None:
            name, outcome = job.scenario.id, job.outcome
            if isinstance(outcome, Recording):
                job.scenario.recording = outcome
                save()
                context.say(f"Recorded {name}.")
                if unmet := "; ".join(job.recorder.failures):
                    context.say(f"Review {name}: its agent gave up on {unmet}.")
            elif outcome:
                unrecorded[name] = outcome
                context.say(f"Not recorded ({outcome.cause}): {name}.")

        setup = GeneratorSetup(
            engine.url,
            self._folder.pictures,
            engine.masker,
            context.target.surface_guide,
            context.options.safe_to_mutate,
            on_end,
        )
        if due := [GeneratorJob(each, setup) for each in scenarios]:
            context.say(f"Recording {counted(len(due), 'scenario')} with a model.")
            shutil.rmtree(self._folder.pictures, ignore_errors=True)
            async with self._within_budget():
                await self._run_generators(due, engine)
        return unrecorded

    async def pick_repair(self, masker: Masker, case: RepairCase) -> RepairChoice | None:
        healer = HealerJob(case, masker)
        async with self._within_budget():
            await self._scheduler.run_batch([healer])
        return healer.pick

    async def _run_generators(self, due: Sequence[GeneratorJob], engine: Engine) -> None:
        may_write = self._context.options.safe_to_mutate
        writing = open_writer(engine, self._folder) if may_write else contextlib.nullcontext()
        async with writing as writer, open_sessions(engine) as sessions:
            for job in due:
                verbs, new_tab = None, None
                if writer:
                    log = partial(writer.log, "generator", job.scenario.id)
                    verbs, new_tab = writing_verbs(writer.gate, log), writer.new_tab
                sessions.configure(job.session, job.session_options(verbs, new_tab))
            # One at a time if they write: there is one gate, and each changes what the rest see.
            size = 1 if writer else self._context.project.config.batch_size or _AT_A_TIME
            for first in range(0, len(due), size):
                await self._scheduler.run_batch(due[first : first + size], sessions)

    @contextlib.asynccontextmanager
    async def _within_budget(self) -> AsyncIterator[None]:
        make_ignored_folder(self._folder.root)
        before = self.meter.spent
        try:
            yield
        except LimitReached as error:
            raise Blocked(f"{error} What is planned and recorded so far is kept.") from None
        finally:
            if self.meter.spent > before:
                self._context.say(f"The model has cost ${self.meter.spent:.2f} so far.")
