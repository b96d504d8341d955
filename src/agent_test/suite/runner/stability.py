"""The stability gate: a test is accepted once it has passed several times in a row."""

from collections.abc import Collection, Sequence
from pathlib import Path

from agent_test.codegen.dialects import Language
from agent_test.config.files import writing
from agent_test.suite.records import ScenarioResult
from agent_test.suite.runner.run import RunnerOptions, run_tests
from agent_test.suite.writing.manifest import current_path, is_user_file, quarantined, read_manifest
from agent_test.suite.writing.project import root_of


def stabilise(
    folder: Path,
    language: Language,
    options: RunnerOptions,
    *,
    runs: int = 3,
    quarantine: bool = True,
    only: Collection[str] | None = None,
) -> list[ScenarioResult]:
    """Runs the tests `runs` times, those in quarantine too, and quarantines the flaky ones.

    A flaky test that cannot be moved there counts as failed.
    """
    root = root_of(folder, language)
    manifest = read_manifest(root)
    ours = {
        spec.id: name
        for name, spec in manifest.specs.items()
        if (only is None or spec.id in only) and not is_user_file(root, name, manifest)
    }
    released = [name for name in ours.values() if current_path(root, name) != root / name]
    history: dict[str, list[ScenarioResult]] = {}
    try:
        for name in released:
            _move(quarantined(root, name), root / name)
        for number in range(1, max(runs, 1) + 1):
            options.say(f"Running the tests in {root}: run {number} of {max(runs, 1)}.")
            for result in run_tests(folder, language, options, only):
                history.setdefault(result.id, []).append(result)
    except BaseException:
        for name in released:
            _move(root / name, quarantined(root, name))
        raise

    results = [_over_all_runs(each) for each in history.values()]
    for result in results:
        if result.status != "flaky":
            continue
        spec = ours.get(result.id)
        if quarantine and spec and not quarantined(root, spec).exists():
            _move(root / spec, quarantined(root, spec))
        else:
            result.status = "failed"
    return results


def _over_all_runs(results: Sequence[ScenarioResult]) -> ScenarioResult:
    failures = [each for each in results if each.status == "failed"]
    if not failures:
        return results[-1]
    if not any(each.status == "passed" for each in results):
        return failures[0]
    error = f"Flaky: it failed {len(failures)} of {len(results)} runs. {failures[0].error}"
    return failures[0].model_copy(update={"status": "flaky", "error": error})


def _move(source: Path, destination: Path) -> None:
    with writing(destination):
        destination.parent.mkdir(exist_ok=True)
        source.rename(destination)
