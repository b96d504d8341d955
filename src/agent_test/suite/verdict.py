"""Whether a target's suites meet its criteria for success."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from agent_test.codegen.dialects import Language
from agent_test.model.text import counted, in_columns, printable
from agent_test.suite.records import ScenarioResult
from agent_test.suite.runner.run import RunnerOptions, run_tests
from agent_test.suite.writing.manifest import current_path, languages_in, read_manifest
from agent_test.suite.writing.project import root_of

ResultsByLanguage = Mapping[Language, Sequence[ScenarioResult]]
MustPass = bool | Collection[str]  # all, none, or those of these titles or ids

_WORST_FIRST = ("failed", "flaky", "skipped", "passed")
_COLUMNS = ("TARGET", "STATUS", "SCN", "OK", "FAIL", "FLAKY", "HEAL", "NOTES")


@dataclass(frozen=True)
class SuiteVerdict:
    """Whether one target has passed, and the counts behind that: a row of the final table."""

    target: str
    status: Literal["pass", "fail"]
    scenarios: int = 0
    passed: int = 0
    failed: int = 0
    flaky: int = 0
    skipped: int = 0
    healed: int = 0
    notes: list[str] = field(default_factory=list)


def judge(
    target: str,
    results: ResultsByLanguage,
    *,
    min_scenarios: int = 3,
    must_pass: MustPass = True,
    titles: Mapping[str, str] = {},
) -> SuiteVerdict:
    """A scenario counts once, by its worst result in any language. `titles` are by id."""
    everything = [each for found in results.values() for each in found]
    best_first = sorted(everything, key=lambda each: -_WORST_FIRST.index(each.status))
    statuses = {each.id: each.status for each in best_first}
    counts = Counter(statuses.values())
    reasons = []
    if counts["passed"] < min_scenarios:
        reasons.append(f"{counts['passed']} passed, and min_scenarios is {min_scenarios}")
    if must_pass is True and counts["failed"]:
        reasons.append(f"{counted(counts['failed'], 'test')} failed")
    for wanted in () if isinstance(must_pass, bool) else must_pass:
        named = [
            status
            for key, status in statuses.items()
            if _normalized(wanted) in (_normalized(key), _normalized(titles.get(key, key)))
        ]
        if set(named) != {"passed"}:
            how = "did not pass" if named else "is not in the suite"
            reasons.append(f'"{wanted}" of must_pass {how}')
    notes = [f"{counts['flaky']} in quarantine"] * bool(counts["flaky"])
    notes += [f"{counts['skipped']} skipped"] * bool(counts["skipped"])
    healed = {each.id for each in everything if each.repairs and statuses[each.id] == "passed"}
    return SuiteVerdict(
        target,
        "fail" if reasons else "pass",
        scenarios=len(statuses),
        passed=counts["passed"],
        failed=counts["failed"],
        flaky=counts["flaky"],
        skipped=counts["skipped"],
        healed=len(healed),
        notes=reasons + notes,
    )


def validate(
    target: str,
    folder: Path,
    options: RunnerOptions,
    *,
    min_scenarios: int = 3,
    must_pass: MustPass = True,
    languages: Sequence[Language] | None = None,
) -> tuple[SuiteVerdict, ResultsByLanguage]:
    """Runs the suites as they are, once. It generates, heals and quarantines nothing."""
    present = [each for each in languages_in(folder) if not languages or each in languages]
    if not present:
        note = f"no suite in {folder}; make one with `agent-test suite run {target}`"
        return SuiteVerdict(target, "fail", notes=[note]), {}
    results: dict[Language, list[ScenarioResult]] = {}
    titles = {}
    for language in present:
        root = root_of(folder, language)
        options.say(f"Running the tests in {root}.")
        results[language] = run_tests(folder, language, options)
        for name, spec in read_manifest(root).specs.items():
            titles[spec.id] = spec.title
            if current_path(root, name) != root / name:
                quarantined = ScenarioResult(
                    id=spec.id, status="flaky", error="It is in quarantine."
                )
                results[language].append(quarantined)
    verdict = judge(
        target, results, min_scenarios=min_scenarios, must_pass=must_pass, titles=titles
    )
    return verdict, results


def verdict_table(verdicts: Sequence[SuiteVerdict]) -> str:
    rows: list[Sequence[str]] = [_COLUMNS]
    for each in verdicts:
        numbers = map(str, (each.scenarios, each.passed, each.failed, each.flaky, each.healed))
        notes = printable("; ".join(each.notes))
        rows.append((printable(each.target), each.status, *numbers, notes))
    return in_columns(rows)


def _normalized(text: str) -> str:
    return " ".join(text.casefold().split())
