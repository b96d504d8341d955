"""The report of healing, and the lines that tell the user of each repair and each bug."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from agent_test.config.files import write_text, writing
from agent_test.config.output_folder import make_ignored_folder
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import indented, markdown
from agent_test.report.markdown import bullets, document, fenced, section
from agent_test.suite.context import SuiteContext
from agent_test.suite.healing.repairs import FailingTest
from agent_test.suite.records import ScenarioResult

FOLDER = ".healing"  # kept out of git, as its pictures show real data
REPORT = "report.md"


def clear_report(folder: Path) -> None:
    """An earlier run's report would be taken for this one's."""
    for path in [folder / FOLDER / REPORT, *(folder / FOLDER).glob("*.png")]:
        with contextlib.suppress(OSError):
            path.unlink()


def result_of(test: FailingTest, masker: Masker) -> ScenarioResult:
    if test.repair:
        return ScenarioResult(id=test.result.id, status="passed", repairs=test.diffs)
    error = f"{masker.text(_verdict(test))}\n{test.result.error}"
    return test.result.model_copy(update={"error": error})


def write_report(context: SuiteContext, masker: Masker, tests: Sequence[FailingTest]) -> None:
    folder = context.folder / FOLDER
    make_ignored_folder(folder)
    groups: dict[str, list[str]] = {"Bugs": [], "Not healed": [], "Healed": []}
    for test in tests:
        name = test.scenario.id
        if test.repair:
            line = f"Healed {name}. {' '.join(test.repair.changes)}"
            groups["Healed"].append(_healed(test))
        else:
            line = f"{name} stays red. {_verdict(test)}"
            groups["Bugs" if _is_bug(test) else "Not healed"].append(_not_healed(test))
            if test.picture:
                with writing(picture := folder / f"{name}.png"):
                    picture.write_bytes(test.picture)
        context.say(masker.text(line))
    sections = (section(f"## {title}", *blocks) for title, blocks in groups.items())
    text = document(f"# Healing: {markdown(context.target.name)}", *sections)
    write_text(folder / REPORT, masker.text(text))
    context.say(f"Repairs and bugs: {folder / REPORT}")


def _is_bug(test: FailingTest) -> bool:
    return test.not_healed is not None and test.not_healed.bug


def _verdict(test: FailingTest) -> str:
    not_healed = test.not_healed
    step = not_healed.step if not_healed else None
    where = "" if step is None else f" at step {step + 1}, {test.recording.steps[step].describe()}"
    return f"{'Bug' if _is_bug(test) else 'Not healed'}{where}: {not_healed}"


def _title(test: FailingTest) -> str:
    return f"### {markdown(test.scenario.title)} ({markdown(test.scenario.id)})"


def _healed(test: FailingTest) -> str:
    assert test.repair is not None
    diff = _fenced("".join(test.diffs), "diff")
    return section(_title(test), bullets(test.repair.changes), diff)


def _not_healed(test: FailingTest) -> str:
    last = test.not_healed.step if test.not_healed else None
    steps = test.recording.steps[: None if last is None else last + 1]
    return section(
        _title(test),
        markdown(_verdict(test)),
        "\n".join(f"{at}. {markdown(step.describe())}" for at, step in enumerate(steps, 1)),
        section("Tried, and not kept:", bullets(dict.fromkeys(test.tried))),
        section("The runner said:", _fenced(test.result.error, "text")),
        f"![The page at that step]({test.scenario.id}.png)" if test.picture else "",
    )


def _fenced(text: str, language: str) -> str:
    return fenced(language, "\n".join(map(indented, text.splitlines()))) if text.strip() else ""
