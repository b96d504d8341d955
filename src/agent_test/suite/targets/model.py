"""An app that a suite is made for, and the settings of the config that all such apps share."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Provider = Literal["claude-cli", "gemini-cli", "codex-cli", "ollama", "custom"]
Approval = Literal["prompt", "auto", "manual-edit"]
Adapter = Literal["playwright-web", "playwright-electron", "rest-api", "appium-ios"]
AuthStrategy = Literal["none", "form", "reuse-state", "external", "api"]
ExploreStrategy = Literal["auto", "manual", "mcp"]
OnDestructive = Literal["confirm", "block", "allow"]

DESTRUCTIVE_VERBS = (
    "delete",
    "remove",
    "destroy",
    "pay",
    "purchase",
    "checkout",
    "send",
    "submit payment",
    "transfer",
    "cancel subscription",
    "deactivate",
    "wipe",
)


@dataclass(frozen=True)
class Llm:
    provider: Provider = "claude-cli"
    model: str | None = None
    bare: bool = False
    max_turns: int = 1
    timeout_ms: int | None = None
    command: tuple[str, ...] = ()
    prompt_via: Literal["stdin", "arg"] = "stdin"
    output: Literal["text", "json"] = "text"
    json_path: str = "result"


@dataclass(frozen=True)
class Stability:
    runs: int = 3
    quarantine: bool = True


@dataclass(frozen=True)
class Defaults:
    max_heal_attempts: int = 2
    timeout_ms: int = 30_000
    approval: Approval = "prompt"
    max_budget_usd: float = 0  # 0: no limit
    stability: Stability = field(default_factory=Stability)


@dataclass(frozen=True)
class Auth:
    store_state: Path
    strategy: AuthStrategy = "none"
    credentials_env: tuple[str, ...] = ()  # names of variables: the user's, then the password's
    command: str | tuple[str, ...] | None = None  # a line for a shell, or a program's arguments
    cwd: Path | None = None
    steps_from: str | None = None


@dataclass(frozen=True)
class Grounding:
    """Globs that start at the project's root, the most trusted kind first."""

    requirements: tuple[str, ...] = ()
    manual_tests: tuple[str, ...] = ()
    business: tuple[str, ...] = ()
    source: tuple[str, ...] = ()


@dataclass(frozen=True)
class TargetScope:
    feature: str | None = None
    requirement: Path | None = None
    diff: str | None = None
    include: tuple[str, ...] = ()  # features, in words


@dataclass(frozen=True)
class Explore:
    strategy: ExploreStrategy = "auto"
    idle_timeout_ms: int = 2000


@dataclass(frozen=True)
class Success:
    min_scenarios: int = 3
    must_pass: bool | tuple[str, ...] = True  # all, none, or the scenarios of these titles
    max_heal_attempts: int = 2


@dataclass(frozen=True)
class Guardrails:
    on_destructive: OnDestructive = "confirm"
    destructive_verbs: tuple[str, ...] = DESTRUCTIVE_VERBS


@dataclass(frozen=True)
class Target:
    """Its paths are absolute, and what its file leaves out is filled in from `defaults`."""

    name: str
    root: Path  # the config's folder, where relative paths start
    output_dir: Path
    auth: Auth
    path: Path | None = None  # of its file
    private: bool = False
    adapter: Adapter = "playwright-web"
    url: str | None = None
    executable: Path | None = None
    args: tuple[str, ...] = ()
    spec: str | None = None
    base_url: str | None = None
    app: str | None = None
    platform: str | None = None
    device: str | None = None
    perception: Literal["dom", "accessibility", "schema"] | None = None
    surface_guide: str = ""
    approval: Approval = "prompt"
    context: Grounding = field(default_factory=Grounding)
    scope: TargetScope = field(default_factory=TargetScope)
    explore: Explore = field(default_factory=Explore)
    success: Success = field(default_factory=Success)
    guardrails: Guardrails = field(default_factory=Guardrails)


@dataclass(frozen=True)
class SuiteSettings:
    root: Path
    llm: Llm = field(default_factory=Llm)
    defaults: Defaults = field(default_factory=Defaults)
    includes: tuple[str, ...] = ()  # globs of target files
