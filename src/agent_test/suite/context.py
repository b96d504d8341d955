"""What the stages of a suite's run share."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from agent_test.browser.tab import Tab
from agent_test.codegen.dialects import Language
from agent_test.config.config import Config
from agent_test.engine.site import Site
from agent_test.model.events import Listener
from agent_test.model.secrets.masking import Masker
from agent_test.suite.targets.model import Target


class App(Protocol):
    """The app under test: signed in, and behind the firewall and the target's guardrails."""

    @property
    def url(self) -> str: ...

    @property
    def site(self) -> Site: ...

    @property
    def masker(self) -> Masker: ...

    def tab(self) -> AbstractAsyncContextManager[Tab]: ...


@dataclass(frozen=True)
class SuiteContext:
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
