"""Saves each finished case of a `browser-test` run as a scenario, which needs no model."""

from collections.abc import Iterator
from pathlib import Path

from agent_test.agents.browsing.verbs import PASSWORD_REFERENCE
from agent_test.browser_test.plans import Case
from agent_test.browser_test.results import BrowserTest, CaseResult
from agent_test.codegen.scenario import RecordedScenario, scenario_text
from agent_test.config.credentials import PASSWORD
from agent_test.config.files import make_folder, write_text
from agent_test.model.secrets.masking import MASK
from agent_test.model.steps import Step


def save_cases(test: BrowserTest, folder: Path) -> list[int]:
    """The numbers of those that are saved. A file that is there already may have been edited."""
    saved = []
    cases = zip(test.plan.cases if test.plan else (), test.results, strict=True)
    for number, (case, result) in enumerate(cases, 1):
        is_whole = result.finished and not result.incomplete
        if (is_whole or result.ended_before_write) and result.checks:
            suffix = "-until-write" if result.ended_before_write else ""
            path = folder / f"case-{number}{suffix}.yaml"
            if not path.exists():
                make_folder(folder)
                write_text(path, scenario_text(_scenario(test, path.stem, case, result)))
            saved.append(number)
    return saved


def _scenario(test: BrowserTest, name: str, case: Case, result: CaseResult) -> RecordedScenario:
    steps = list(_steps(result))
    notes = [f"Recorded by browser-test {test.run_id}, with the verdict {result.verdict}."]
    if result.ended_before_write:
        notes.append("It ends before the write, which was not confirmed.")
    if any(MASK in f"{step.target}{step.value}" for step in steps):
        notes.append(f"A secret in its steps is masked as {MASK}. Name a variable there.")
    return RecordedScenario(
        test_id=f"bt-{test.run_id}-{name}",
        name=case.title,
        url=test.url,
        steps=steps,
        writes=bool(result.writes),
        signed_in=test.signed_in,
        secrets={PASSWORD_REFERENCE: PASSWORD},
        notes=notes,
    )


def _steps(result: CaseResult) -> Iterator[Step]:
    """A step that was held back stays out, or consent to the case's own write would let it pass."""
    checks = [made for _, made in sorted(result.checks.items())]
    writes = [number for log in result.writes.values() for number in log.steps]
    last = max(*writes, *(made.steps_before for made in checks), 0)
    for number, step in enumerate(result.steps[:last], 1):
        if number in writes or number not in result.held_back or step.action == "navigate":
            yield step
        yield from (
            made.check.as_step(made.locator) for made in checks if made.steps_before == number
        )
