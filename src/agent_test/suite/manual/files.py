"""The files of a manual exploration: `checkpoints/`, `use-cases/` and a HAR for each use case."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from agent_test.codegen.scenario import RecordedScenario, scenario_text
from agent_test.config.files import make_folder, write_json, write_text, writing
from agent_test.config.output_folder import make_ignored_folder
from agent_test.model.record import CamelRecord
from agent_test.model.recordings import Checkpoint, RecordedPage
from agent_test.model.slugs import slug_for
from agent_test.model.text import markdown
from agent_test.routes.checkpoints import read_recorded
from agent_test.suite.records import PlannedScenario, Recording, RequirementLink

CHECKPOINTS, USE_CASES = "checkpoints", "use-cases"
_REPLAYS = {
    "passed": "It passed in a fresh browser.",
    "failed": "It FAILED in a fresh browser.",
    "not tried": "It has not been replayed.",
}


class RecordedEndpoint(CamelRecord):
    """A request that a use case sent to the app."""

    method: str
    path: str


class UseCase(CamelRecord):
    """Steps that a person recorded under a name. On disk the keys are aidlc-testagent's."""

    name: str
    description: str = ""
    start_url: str
    recording: Recording
    signed_in: bool = False
    secrets: list[str] = Field(default_factory=list, description="The variables that it reads.")
    page_writes: bool = Field(default=False, description="A page of it writes by itself.")
    first_own_step: int = Field(default=1, description="The steps before it lead to its start.")
    stopped_at: int | None = Field(default=None, description="The first step that was stopped.")
    has_written: bool = False
    replay: Literal["passed", "failed", "not tried"] = "not tried"
    notes: list[str] = Field(default_factory=list)
    sights: list[RecordedPage] = Field(default_factory=list)
    endpoints: list[RecordedEndpoint] = Field(default_factory=list)


def file_name(name: str) -> str:
    return slug_for(name.lower().replace("/", " "))


class RecordingFolder:
    """Writes what is recorded by hand into a target's folder."""

    def __init__(self, root: Path, target: str) -> None:
        self.root, self._target = root, target

    def checkpoint_file(self, name: str) -> Path:
        return self.root / CHECKPOINTS / f"{file_name(name)}.json"

    def scenario_file(self, name: str) -> Path:
        return self.root / USE_CASES / f"{file_name(name)}.yaml"

    def has_use_case(self, name: str) -> bool:
        return any((self.root / USE_CASES).glob(f"{file_name(name)}.*"))

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        make_ignored_folder(self.root / CHECKPOINTS)
        write_json(self.checkpoint_file(checkpoint.name), checkpoint.model_dump(mode="json"))

    def save_page(self, name: str, markup: str, picture: bytes | None) -> None:
        path = self.checkpoint_file(name)
        write_text(path.with_suffix(".html"), markup)
        if picture:
            with writing(path):
                path.with_suffix(".png").write_bytes(picture)

    def save_use_case(self, case: UseCase) -> None:
        path = self.scenario_file(case.name)
        make_folder(path.parent)
        scenario = RecordedScenario(
            test_id=path.stem,
            name=case.name,
            description=case.description,
            url=case.start_url,
            steps=case.recording.steps,
            writes=case.recording.writes,
            signed_in=case.signed_in,
            secrets={f"${{{name}}}": name for name in case.secrets},
            notes=[f"Recorded by hand. {_REPLAYS[case.replay]}", *case.notes],
        )
        write_text(path, scenario_text(scenario))
        write_text(path.with_suffix(".md"), _describe(case, path.name))
        write_json(path.with_suffix(".json"), case.model_dump(mode="json"))

    def save_har(self, name: str | None, har: dict[str, Any]) -> None:
        """With no name, that of the whole session."""
        ignore = self.root / ".gitignore"
        make_folder(self.root)
        if not ignore.exists():
            write_text(ignore, "*.har\n")
        write_json(self.root / f"{self._target}-{file_name(name or 'explore')}.har", har)


@dataclass(frozen=True)
class Recordings:
    """The checkpoints and use cases of a target, by their files."""

    checkpoints: dict[Path, Checkpoint]
    use_cases: dict[Path, UseCase]

    def scenarios(self) -> list[PlannedScenario]:
        """A person has shown that each matters, so each is of the first priority."""
        return [
            PlannedScenario(
                id=path.stem.replace("_", "-"),
                title=case.name,
                description=" ".join(filter(None, [case.description, *case.notes])),
                priority="p0",
                traces_to=[RequirementLink(kind="manual_test", ref=f"{USE_CASES}/{path.stem}.md")],
                steps=[step.describe() for step in case.recording.steps],
                recording=_steps_that_ran(case),
            )
            for path, case in self.use_cases.items()
        ]

    def perception(self, first: int = 0) -> dict[str, Any]:
        """Keys of perception.json, for a file that has `first` steps already."""
        steps: list[tuple[str, RecordedPage]] = []
        checkpoints, use_cases = [], []
        for each in self.checkpoints.values():
            kept = each.model_dump(include={"name", "is_common_precondition", "captured_at"})
            checkpoints.append(kept | {"stepIndex": first + len(steps)})
            steps.append((each.name, each.snapshot))
        for case in self.use_cases.values():
            start = first + len(steps)
            steps += [(case.name, page) for page in case.sights]
            ends = {"fromStepIndex": start, "toStepIndex": first + len(steps) - 1}
            use_cases.append({"name": case.name, **ends})
        called = {(e.method, e.path): e for c in self.use_cases.values() for e in c.endpoints}
        return {
            "steps": [page.model_dump(mode="json") for _, page in steps],
            "notes": [f"step {index}: {name}" for index, (name, _) in enumerate(steps, first)],
            "checkpoints": checkpoints,
            "useCases": use_cases,
            "endpoints": [each.model_dump(mode="json") for each in called.values()],
        }


def read_recordings(folder: Path) -> Recordings:
    def files(name: str) -> list[Path]:
        return sorted((folder / name).glob("*.json"))

    return Recordings(
        {path: read_recorded(path, Checkpoint, "checkpoint") for path in files(CHECKPOINTS)},
        {path: read_recorded(path, UseCase, "use case") for path in files(USE_CASES)},
    )


def _steps_that_ran(case: UseCase) -> Recording | None:
    """Nothing is known of what follows a stopped request."""
    if case.replay == "failed":
        return None
    steps, routes = case.recording.steps[: case.stopped_at], case.recording.routes
    writes = case.recording.writes and (case.stopped_at is None or case.has_written)
    return Recording(steps=steps, routes=routes[: len(steps)], writes=writes or case.page_writes)


def _describe(case: UseCase, scenario: str) -> str:
    lines = [f"{n}. {markdown(s.describe())}" for n, s in enumerate(case.recording.steps, 1)]
    consent = " --safe-to-mutate" if case.recording.writes else ""
    facts = [
        "It writes, so it runs only with consent." if consent else "It only reads.",
        _REPLAYS[case.replay],
        *(f"It needs `{name}` in the environment." for name in case.secrets),
        *map(markdown, case.notes),
    ]
    sections = {
        "Getting there": lines[: case.first_own_step],
        "Steps": lines[case.first_own_step :],
        "Calls": [f"- {markdown(f'{each.method} {each.path}')}" for each in case.endpoints],
        "Replay": [f"    agent-test scenario {scenario}{consent}\n", *(f"- {f}" for f in facts)],
    }
    parts = [f"# Use case: {markdown(case.name)}", markdown(case.description)]
    parts += ["\n".join([f"## {title}\n", *body]) for title, body in sections.items() if body]
    return "\n\n".join(filter(None, parts)) + "\n"
