"""`agent-test demo`: a whole run against the bundled app."""

from pathlib import Path
from typing import NamedTuple

from agent_test.command.base import DONE, FINDINGS, Context, TerminalCommand
from agent_test.config.config import Config
from agent_test.config.output_folder import OutputFolder, make_ignored_folder
from agent_test.demo import PASSWORD, USERNAME, DemoApp
from agent_test.model.events import Notice
from agent_test.model.identity import Credentials
from agent_test.report.summary import RunSummary
from agent_test.run import pipeline
from agent_test.run.command import exit_code, print_summary
from agent_test.run.folder import archive_run, earlier_state
from agent_test.run.options import DemoOptions, RunOptions
from agent_test.run.questions import Questions

DEFAULT_OUT = Path("agent-test-demo")
PROJECT = "agent-test demo"


class DemoResult(NamedTuple):
    """The run's summary, and how many writes reached the app."""

    summary: RunSummary
    writes: int


class DemoCommand(TerminalCommand[DemoOptions, None, DemoResult]):
    """`agent-test demo`. It uses neither the user's config nor a model."""

    name = "demo"

    def load_config(self, options: DemoOptions) -> Config:
        return Config()

    async def run(self, options: DemoOptions, context: Context[None]) -> DemoResult:
        folder = OutputFolder(options.out or DEFAULT_OUT)
        if options.out is None:
            make_ignored_folder(folder.root)
        # The demo has a new port each time, so its earlier run would count as another app's.
        earlier = earlier_state(folder)
        if earlier and earlier.project == PROJECT:
            with folder.locked():
                archive_run(folder, context.emit)
        with DemoApp(faults=not options.fault_free) as app:
            context.emit(Notice(f"The demo app is running at {app.url}."))
            account = Credentials(USERNAME, PASSWORD)
            summary = await pipeline.run(
                RunOptions(app.url, folder.root, yes=True, browser=options.browser),
                Context[Questions](context.config, context.emit, credentials=account),
                project=PROJECT,
            )
            return DemoResult(summary, app.writes)

    def show(self, result: DemoResult, options: DemoOptions, context: Context[None]) -> int:
        print(f"Writes that reached the app: {result.writes}")
        print_summary(result.summary, again=None)
        return exit_code(result.summary, "never") or (FINDINGS if result.writes else DONE)
