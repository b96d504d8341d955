"""The flags of `scenario`, and the request that they make."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from typer import Argument, Option

from agent_test.command import consent_flags, flags
from agent_test.command.flag_set import HostFlags
from agent_test.model.electron import parse_desktop
from agent_test.model.errors import BadInput

if TYPE_CHECKING:
    from agent_test.command.agent_pool import AgentSource
    from agent_test.command.consent import Ask
    from agent_test.scenarios.run import ScenarioRequest

Paths = Annotated[
    list[str] | None,
    Argument(metavar="PATH...", help="Files or folders. Default: AgileFlow's usual folders."),
]
Base = Annotated[
    str | None, Option("--url", metavar="BASE", help="The app, in place of the files' own.")
]
Story = Annotated[
    str | None, Option("--story", metavar="ID", help="Only the scenarios of this story.")
]
Runs = Annotated[
    int, Option("--runs", metavar="N", min=1, help="Run each this often, for its pass rate.")
]
Retries = Annotated[
    int | None,
    Option(
        "--retries", metavar="N", min=0, help="Retries after a timeout. Default: the file's, or 2."
    ),
]
UpdateBaselines = Annotated[
    bool, Option("--update-baselines", help="Save what is shown now as the visual baselines.")
]
NoModel = Annotated[bool, Option("--no-model", help="Leave assertions in prose not judged.")]
NoQuestions = Annotated[bool, Option("--yes", "-y", help="Ask nothing. This allows no write.")]
SafeToMutate = Annotated[
    bool, Option("--safe-to-mutate", help="Let scenarios write, unless they have mode: read.")
]
ReadOnly = Annotated[bool, Option("--read-only", help="Let no scenario write, whoever wrote it.")]
Cancel = Annotated[bool, Option("--cancel", help="Run nothing.")]
EnvFile = Annotated[
    Path | None,
    Option("--env-file", metavar="FILE", help="A file with the sign-in and any ${NAME}."),
]

_ARGUMENT = re.compile(r"(SCENARIO|URL|STORY|RETRIES)=(.+)")


@dataclass(frozen=True)
class ScenarioFlags(HostFlags):
    paths: Paths = None
    url: Base = None
    out: flags.Out = Path()
    story: Story = None
    runs: Runs = 1
    retries: Retries = None
    update_baselines: UpdateBaselines = False
    yes: NoQuestions = False
    safe_to_mutate: SafeToMutate = False
    read_only: ReadOnly = False
    allow_host: consent_flags.AllowWritesToHost = False
    login_url: flags.LoginUrl = None
    storage_state: flags.StorageState = None
    env_file: EnvFile = None
    insecure: flags.Insecure = False
    proxy: flags.Proxy = None
    no_model: NoModel = False
    model: flags.Models = None
    max_usd: flags.MaxUsd = None
    device: flags.Device = None
    electron: flags.Electron = None
    headed: flags.Headed = False
    as_json: flags.ForHost = False
    run: consent_flags.RunId = None
    confirm_writes: consent_flags.ConfirmWrites = None
    cancel: Cancel = False

    def with_arguments(self) -> Self:
        """Takes AgileFlow's SCENARIO=, URL=, STORY= and RETRIES= for the flags that they mean."""
        paths: list[str] = []
        named: dict[str, Any] = {}
        for word in self.paths or ():
            found = _ARGUMENT.fullmatch(word)
            if found and found[1] != "SCENARIO":
                named[found[1].lower()] = found[2]
            elif word.lower().startswith(("http://", "https://")):
                named["url"] = word
            else:
                paths.append(found[2] if found else word)
        if retries := named.get("retries"):
            if not re.fullmatch("[0-9]{1,3}", retries):
                raise BadInput("RETRIES must be a whole number, such as 2.")
            named["retries"] = int(retries)
        if self.electron and not (self.url or self.run or "url" in named):
            from agent_test.command.interrupts import run_cancellable
            from agent_test.engine.electron import first_window

            named["url"] = run_cancellable(first_window(parse_desktop(self.electron)))
        return replace(self, paths=paths, **named)

    def request(self, agents: "AgentSource | None", ask: "Ask | None") -> "ScenarioRequest":
        from agent_test.command.agent_pool import parse_models
        from agent_test.command.options import EngineOptions
        from agent_test.config.config import load_config
        from agent_test.scenarios.run import ScenarioRequest

        return ScenarioRequest(
            self.paths or (),
            self.out,
            load_config(Path.cwd()),
            url=self.url,
            story=self.story,
            runs=self.runs,
            retries=self.retries,
            update_baselines=self.update_baselines,
            options=EngineOptions(
                self.login_url,
                self.storage_state,
                self.env_file,
                headed=self.headed,
                insecure=self.insecure,
                proxy=self.proxy,
                device=self.device,
                desktop=parse_desktop(self.electron) if self.electron else None,
            ),
            consent=consent_flags.consent_of(self, ask),
            allow_host=self.allow_host,
            agents=None if self.no_model else agents,
            models=parse_models(self.model or ()),
            max_usd=self.max_usd,
        )
