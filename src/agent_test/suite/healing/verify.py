"""Carries repairs into the suite's files, and has the real runner judge them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent_test.browser.locators.candidates import query_for
from agent_test.codegen.dialects import Dialect, Language
from agent_test.codegen.page_objects import PageObject, PageObjects, routes_of
from agent_test.model.queries import Query
from agent_test.model.steps import Step
from agent_test.suite.healing.repairs import FailingTest
from agent_test.suite.records import Recording, ScenarioResult, SuitePlan
from agent_test.suite.runner.run import RunnerOptions, in_thread
from agent_test.suite.runner.stability import stabilise
from agent_test.suite.writing.files import write_suite
from agent_test.suite.writing.manifest import (
    current_path,
    is_user_file,
    languages_in,
    read_manifest,
    text_of,
)
from agent_test.suite.writing.project import SuiteProject, root_of


@dataclass(frozen=True)
class RepairVerifier:
    """Writes a plan's tests, and runs them under the real runner."""

    project: SuiteProject
    language: Language
    options: RunnerOptions
    runs: int = 3  # in a row, that a repaired test has to pass

    @property
    def root(self) -> Path:
        return root_of(self.project.folder, self.language)

    def write(self, plan: SuitePlan) -> None:
        """In each language that has a suite, and only the tests that it has."""
        for language in languages_in(self.project.folder):
            specs = read_manifest(root_of(self.project.folder, language)).specs
            own = _only(plan, {spec.id for spec in specs.values()})
            if len(own.scenarios) == len(specs):  # otherwise it is another plan's, and is left
                write_suite(own, self.project, language, masker=self.options.masker)

    def is_made_from(self, plan: SuitePlan) -> bool:
        """Whether writing `plan` would keep every test."""
        made = {spec.id for spec in read_manifest(self.root).specs.values()}
        return made == {each.id for each in _only(plan, made).scenarios}

    async def run(self, ids: Collection[str], runs: int) -> dict[str, ScenarioResult]:
        done = await in_thread(
            stabilise,
            self.project.folder,
            self.language,
            self.options,
            runs=runs,
            quarantine=False,
            only=ids,
        )
        return {each.id: each for each in done}

    def texts(self) -> dict[str, str]:
        names = read_manifest(self.root).files
        return {name: text_of(current_path(self.root, name)) or "" for name in names}

    def files_of(self, failing_test: FailingTest) -> list[str]:
        """Its spec, and the page objects of the steps that its repair changes."""
        assert failing_test.repair is not None
        manifest, repaired = read_manifest(self.root), failing_test.repair.recording
        routes = {
            route
            for route, step in zip(routes_of(repaired), repaired.steps, strict=True)
            if step.locator and step not in failing_test.recording.steps
        }
        pages = (PageObject(each, manifest.pages[each]) for each in routes & manifest.pages.keys())
        specs = [
            name for name, spec in manifest.specs.items() if spec.id == failing_test.scenario.id
        ]
        return [*sorted(each.path(Dialect(self.language)) for each in pages), *specs]

    def is_user_file(self, name: str) -> bool:
        return is_user_file(self.root, name, read_manifest(self.root))


def with_repairs(plan: SuitePlan, failing_tests: Sequence[FailingTest]) -> SuitePlan:
    """The plan with each test's repair.

    A page object's member keeps its name if all that use it agree on its new locator. Otherwise
    it splits in two, so that no test changes but by a repair of its own.
    """
    repairs = {each.scenario.id: each.repair for each in failing_tests if each.repair}
    page_objects = PageObjects(each.recording for each in plan.scenarios if each.recording)
    plan = plan.model_copy(deep=True)
    uses: dict[tuple[str, str], list[tuple[Step, Step]]] = defaultdict(list)
    for scenario in plan.scenarios:
        if (old := scenario.recording) is None:
            continue
        steps = old.steps
        if repair := repairs.get(scenario.id):
            scenario.recording = new = _deep_copy(repair.recording)
            steps = [step for at, step in enumerate(new.steps) if at != repair.waited_at]
        for route, was, now in zip(routes_of(old), old.steps, steps, strict=True):
            if was.locator:
                uses[route, page_objects.member(route, was)[1]].append((was, now))
    for (_, name), pairs in uses.items():
        queries = [_query(now) for _, now in pairs]
        if any(was != now for was, now in pairs) and all(
            e.hops == queries[0].hops for e in queries
        ):
            for (_, now), query in zip(pairs, queries, strict=True):
                assert now.locator is not None
                now.locator.query = query.model_copy(update={"member": name})
    return plan


def _query(step: Step) -> Query:
    assert step.locator is not None
    return query_for(step.locator)


def _deep_copy(recording: Recording) -> Recording:
    return Recording.model_validate(recording.model_dump())


def _only(plan: SuitePlan, ids: Collection[str]) -> SuitePlan:
    scenarios = [each for each in plan.scenarios if each.id in ids and each.recording]
    return plan.model_copy(update={"scenarios": scenarios})
