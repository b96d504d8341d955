"""Where the agents of a suite's target keep their prompts and pictures. Git ignores it."""

from agent_test.config.output_folder import OutputFolder
from agent_test.suite.targets.model import Target


class AgentsFolder(OutputFolder):
    """The folder `.agent-test` in a target's output folder."""

    def __init__(self, target: Target) -> None:
        super().__init__(target.output_dir / ".agent-test")
        self.reports = self.root
        self.jobs = self.root / "jobs"
        self.pictures = self.root / "pictures"
