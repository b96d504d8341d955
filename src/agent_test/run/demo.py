"""`agent-test demo`: a whole run against the bundled app."""

from pathlib import Path

from agent_test.command.options import EngineOptions
from agent_test.config.config import Config
from agent_test.config.output_folder import OutputFolder, make_ignored_folder
from agent_test.demo import PASSWORD, USERNAME, DemoApp
from agent_test.model.events import Listener, Notice
from agent_test.model.identity import Credentials
from agent_test.report.summary import RunSummary
from agent_test.run.folder import archive_run, earlier_state
from agent_test.run.pipeline import run
from agent_test.run.request import RunRequest

DEFAULT_OUT = Path("agent-test-demo")
PROJECT = "agent-test demo"


async def run_demo(
    out: Path | None, emit: Listener, *, faults: bool, headed: bool
) -> tuple[RunSummary, int]:
    """The run's summary, and how many writes reached the app."""
    folder = OutputFolder(out or DEFAULT_OUT)
    if out is None:
        make_ignored_folder(folder.root)
    # The demo has a new port each time, so its earlier run would count as another app's.
    earlier = earlier_state(folder)
    if earlier and earlier.project == PROJECT:
        with folder.locked():
            archive_run(folder, emit)
    with DemoApp(faults=faults) as app:
        emit(Notice(f"The demo app is running at {app.url}."))
        options = EngineOptions(credentials=Credentials(USERNAME, PASSWORD), headed=headed)
        request = RunRequest(app.url, folder.root, Config(), options, yes=True, project=PROJECT)
        return await run(request, emit), app.writes
