"""The stages that a case can name. Each sets up the same work that a real run gives its agents."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent_test.agents.assignment import Work, validate_result
from agent_test.agents.browsing.sessions import Sessions
from agent_test.agents.jobs import ResultRejected
from agent_test.model.errors import BadInput
from agent_test.model.scope import suggestion
from agent_test.model.text import counted
from agent_test.run.agents.pictures import distinct_images
from agent_test.run.agents.route_jobs import RouteReview, RouteTest

from . import browser_test_stages as plain
from . import suite_stages as suite
from .building import build_reports
from .jsonfiles import Json
from .prose_stage import judge
from .scene import Scene
from .swept_route import requirements, start_url, swept_route, username


@dataclass(frozen=True)
class Stage:
    """How to set up one kind of agent's work, and how to check its files."""

    # Gives the work of the case's `step`, with the rest of the stage already done.
    set_up: Callable[[Scene, int], Awaitable[Work]]
    # Makes what follows from the stage's files, and lists what is wrong with that.
    build: Callable[[Path], list[str]]
    # Where the agent's browser starts; None for an agent that has none.
    start_url: Callable[[Scene], str] | None = None
    # Gives the work's session its own verbs.
    equip: Callable[[Work, Sessions], None] = lambda *_: None


async def _tester(scene: Scene, step: int) -> Work:
    if scene.mock_reviews:
        raise BadInput("A tester has no use for mock_reviews. Remove them, or override with [].")
    return _chosen(
        [RouteTest(await swept_route(scene), username(scene), requirements(scene))], step
    )


async def _reviewer(scene: Scene, step: int) -> Work:
    on = await swept_route(scene)
    pictures = distinct_images(on.files.screenshots, on.run_store.folder.jobs / on.route.slug)
    if not pictures:
        raise BadInput('A reviewer needs pictures. Add "screenshots" to the project_spec.')
    slices = RouteReview(on, pictures).slices
    own = _chosen(slices, step)
    others = [each for each in slices if each is not own]
    if len(scene.mock_reviews) > len(others):
        raise BadInput(
            f"There are more mock_reviews than other slices ({len(others)}). Remove some, or add "
            "screenshots."
        )
    mocks = iter(scene.mock_reviews)
    for other in others:
        mock = next(mocks, {"persona": "Another reviewer", "verdict": "ACCEPT"})
        try:
            other.accept(validate_result(_as_result(mock), other.job), None)
        except ResultRejected as refusal:
            problems = " ".join(refusal.problems)
            raise BadInput(f'Correct the mock review of "{other.job.title}": {problems}') from None
    return own


STAGES = {
    "tester": Stage(_tester, build_reports, start_url),
    "reviewer": Stage(_reviewer, build_reports),
    "browser-qa": Stage(judge, suite.build_nothing),
    "browser-test-planner": Stage(plain.planner, plain.read_back, plain.start_url),
    "browser-worker": Stage(plain.worker, plain.read_back, plain.start_url, plain.equip_worker),
    "screenshot-judge": Stage(plain.judge, plain.read_back),
    "suite-planner": Stage(suite.planner, suite.build_suite),
    "suite-generator": Stage(
        suite.generator, suite.build_suite, suite.generator_url, suite.equip_generator
    ),
    "suite-healer": Stage(suite.healer, suite.build_nothing),
}


def stage_named(name: str) -> Stage:
    if name.casefold() not in STAGES:
        raise BadInput(
            f'There is no stage "{name}".{suggestion(name, STAGES)} Set "stage" to one of: '
            f"{', '.join(STAGES)}."
        )
    return STAGES[name.casefold()]


def _chosen(works: Sequence[Work], step: int) -> Work:
    if not 1 <= step <= len(works):
        raise BadInput(f'"step" is {step}, but the stage has {counted(len(works), "job")}.')
    return works[step - 1]


def _as_result(mock: Json) -> Json:
    checks = (f"{name}: {'yes' if ok else 'no'}." for name, ok in mock.get("checklist", {}).items())
    findings = [
        {
            "title": comment["comment"],
            "kind": "visual",
            "severity": "major" if mock["verdict"] == "REJECT" else "minor",
            "location": comment["file"],
            "expected": "No such fault",
            "actual": comment["comment"],
            "screenshot": comment["file"],
        }
        for comment in mock.get("comments", [])
    ]
    summary = " ".join([f"{mock['persona']}: {mock['verdict']}.", *checks])
    return {"summary": summary, "findings": findings}
