"""The report of healing, and the lines that tell the user of each repair and each bug."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from agent_test.core.escaping import indented, markdown
from agent_test.core.events import Notice
from agent_test.core.masking import Masker
from agent_test.core.suites import ScenarioResult
from agent_test.report.markdown import bullets, document, fenced, section
from agent_test.store.files import write_text, writing
from agent_test.store.folder import make_ignored_folder
from agent_test.suite.context import SuiteContext
from agent_test.suite.healing.patient import Patient

FOLDER = ".healing"  # kept out of git, as its pictures show real data
REPORT = "report.md"


def clear_report(folder: Path) -> None:
    """An earlier run's report would be taken for this one's."""
    for path in [folder / FOLDER / REPORT, *(folder / FOLDER).glob("*.png")]:
        with contextlib.suppress(OSError):
            path.unlink()


def result_of(patient: Patient, masker: Masker) -> ScenarioResult:
    if patient.repair:
        return ScenarioResult(id=patient.result.id, status="passed", repairs=patient.diffs)
    error = f"{masker.text(_verdict(patient))}\n{patient.result.error}"
    return patient.result.model_copy(update={"error": error})


def tell(ctx: SuiteContext, masker: Masker, patients: Sequence[Patient]) -> None:
    folder = ctx.folder / FOLDER
    make_ignored_folder(folder)
    groups: dict[str, list[str]] = {"Bugs": [], "Not healed": [], "Healed": []}
    for patient in patients:
        name = patient.scenario.id
        if patient.repair:
            line = f"Healed {name}. {' '.join(patient.repair.changes)}"
            groups["Healed"].append(_healed(patient))
        else:
            line = f"{name} stays red. {_verdict(patient)}"
            groups["Bugs" if _is_bug(patient) else "Not healed"].append(_red(patient))
            if patient.picture:
                with writing(picture := folder / f"{name}.png"):
                    picture.write_bytes(patient.picture)
        ctx.emit(Notice(masker.text(line)))
    sections = (section(f"## {title}", *blocks) for title, blocks in groups.items())
    text = document(f"# Healing: {markdown(ctx.target.name)}", *sections)
    write_text(folder / REPORT, masker.text(text))
    ctx.emit(Notice(f"Repairs and bugs: {folder / REPORT}"))


def _is_bug(patient: Patient) -> bool:
    return patient.stuck is not None and patient.stuck.bug


def _verdict(patient: Patient) -> str:
    stuck = patient.stuck
    step = stuck.step if stuck else None
    where = (
        "" if step is None else f" at step {step + 1}, {patient.recording.steps[step].describe()}"
    )
    return f"{'Bug' if _is_bug(patient) else 'Not healed'}{where}: {stuck}"


def _title(patient: Patient) -> str:
    return f"### {markdown(patient.scenario.title)} ({markdown(patient.scenario.id)})"


def _healed(patient: Patient) -> str:
    assert patient.repair is not None
    diff = _fenced("".join(patient.diffs), "diff")
    return section(_title(patient), bullets(patient.repair.changes), diff)


def _red(patient: Patient) -> str:
    last = patient.stuck.step if patient.stuck else None
    steps = patient.recording.steps[: None if last is None else last + 1]
    return section(
        _title(patient),
        markdown(_verdict(patient)),
        "\n".join(f"{at}. {markdown(step.describe())}" for at, step in enumerate(steps, 1)),
        section("Tried, and not kept:", bullets(dict.fromkeys(patient.tried))),
        section("The runner said:", _fenced(patient.result.error, "text")),
        f"![The page at that step]({patient.scenario.id}.png)" if patient.picture else "",
    )


def _fenced(text: str, language: str) -> str:
    return fenced(language, "\n".join(map(indented, text.splitlines()))) if text.strip() else ""
