"""What the stages of a suite's run share."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from agent_test.config.settings import Settings
from agent_test.engine.sign_in.setup import run_setup
from agent_test.model.events import Listener, Notice
from agent_test.model.identity import Identity
from agent_test.suite.access import identity_of
from agent_test.suite.options import SuiteOptions
from agent_test.suite.targets.model import Target
from agent_test.suite.targets.project import Project


@dataclass
class SuiteContext:
    """The target that one `agent-test suite` command works on, and how."""

    project: Project
    target: Target
    options: SuiteOptions
    settings: Settings  # they have no sign-in before `sign_in`
    emit: Listener
    identity: Identity = field(default_factory=Identity)  # with its setup, which tests repeat

    @property
    def folder(self) -> Path:
        return self.target.output_dir

    def say(self, text: str) -> None:
        self.emit(Notice(text))

    async def sign_in(self) -> None:
        """Does what the target's `auth:` needs before a browser is opened."""
        self.identity = identity_of(
            self.target, self.project.config, self.settings.url, by_hand=self.options.refresh_auth
        )
        ready = await run_setup(self.identity, self.settings, self.emit)
        self.settings = replace(self.settings, identity=ready)
