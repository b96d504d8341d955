"""How long the commands that do no work take, beside a Python that does nothing.

It is a part of compare.py: python benchmarks/compare.py start-up
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from contenders.scoring import markdown_head, markdown_row
from sweep import python_variables

from agent_test.config.output_folder import OutputFolder

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 11
ROUTES = 400
BARE = "python -c pass"

_STARTS = {
    "agent-test": ["-c", "from agent_test.cli.main import main; main()"],  # as pip writes it
    "python3 scripts/agent-test": [str(ROOT / "scripts" / "agent-test")],
}


def write_finished_run(folder: OutputFolder) -> None:
    completed = [
        {
            "route": f"/page-{number}",
            "status": "partial",
            "report_file": f"monkey-test-reports/page-{number}.json",
            "bug_report_file": f"monkey-test-reports/page-{number}-bugs.md",
            "screenshots_dir": f"monkey-test-screenshots/page-{number}",
            "review_status": "review_complete",
            "findings": {f"{number:012x}": "major"},
        }
        for number in range(ROUTES)
    ]
    folder.reports.mkdir(parents=True)
    folder.final_report.touch()
    state = {"meta": {"base_url": "http://localhost:3000"}, "completed": completed}
    folder.state.write_text(json.dumps(state))


def measure(folder: Path) -> dict[str, float]:
    """The median seconds of each command."""
    write_finished_run(OutputFolder(folder))
    commands = {BARE: ["-c", "pass"]} | {
        f"{name} {word}": [*start, word]
        for name, start in _STARTS.items()
        for word in ("--help", "status")
    }
    variables = python_variables()
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(ROUNDS + 1):  # interleaved, so that a busy spell weighs on all alike
        for name, arguments in commands.items():
            began = time.perf_counter()
            said = subprocess.check_output([sys.executable, *arguments], cwd=folder, env=variables)
            times[name].append(time.perf_counter() - began)
            if "status" in arguments and f"{ROUTES} of {ROUTES} tested" not in said.decode():
                sys.exit(f"{name} did not read the run: {said.decode()}")
    # The first round sets up the launcher's environment, and compiles the modules.
    return {name: statistics.median(warm) for name, (_, *warm) in times.items()}


def table(seconds: dict[str, float]) -> str:
    rows = (
        markdown_row((f"`{name}`", f"{each:.3f}", f"{each / seconds[BARE]:.1f}"))
        for name, each in seconds.items()
    )
    return "\n".join([markdown_head("Command", "Seconds", "Times a bare Python"), *rows])
