"""What the stages of a suite's run share."""

from dataclasses import dataclass
from pathlib import Path

from agent_test.codegen.dialects import Language
from agent_test.config.config import Config
from agent_test.model.events import Listener
from agent_test.suite.targets.model import Target


@dataclass(frozen=True)
class SuiteContext:
    """The target that one `agent-test suite` command works on, and how."""

    target: Target
    config: Config
    url: str
    language: Language
    emit: Listener
    headed: bool = False
    safe_to_mutate: bool = False

    @property
    def folder(self) -> Path:
        return self.target.output_dir
