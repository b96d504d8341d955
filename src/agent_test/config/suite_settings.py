"""The keys of the config that only `suite` uses: `llm`, `defaults` and `targets`.

They are read apart from the rest, so that a wrong value inside them does not stop `run`.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field

from agent_test.config import values
from agent_test.config.fields import (
    AnyCaseSection,
    Count,
    CountOrZero,
    Glob,
    Many,
    Milliseconds,
    NotAKey,
    OneOf,
    Section,
    Switch,
    Text,
    Word,
    read_by,
)
from agent_test.config.values import InvalidValue, must_be
from agent_test.config.yamlfiles import read_yaml

Provider = Literal["claude-cli", "gemini-cli", "codex-cli", "ollama", "custom"]
Approval = Literal["prompt", "auto", "manual-edit"]


def _command(data: object) -> object:
    if isinstance(data, str) and " " in data.strip():
        raise must_be(
            "a list of the program and its arguments", data, " As in [my-model, --quiet]."
        )
    return data


def _budget(data: object) -> float:
    amount = re.fullmatch(r"\$?\s*(\d{1,9}(?:\.\d*)?|\.\d+)\s*(?:usd)?", str(data).lower())
    if not amount:
        raise must_be("a number of US dollars such as 2.50, or 0 for no limit", data)
    return float(amount[1])


class Llm(AnyCaseSection):
    """A local command that stands in as the model of `suite`."""

    provider: OneOf[Provider] = Field("claude-cli", description="Which command.")
    model: Word | None = Field(None, description="The model that it is asked for.")
    bare: Switch = Field(False, description="Passes --bare to claude.")
    max_turns: Count = Field(1, description="Passed to claude.")
    timeout_ms: Milliseconds | None = Field(
        None, description="The limit for one call. Milliseconds, or a time such as 30s or 1m."
    )
    command: Annotated[Many[Word], read_by(_command)] = Field(
        (), description="For custom: the program and its arguments."
    )
    prompt_via: OneOf[Literal["stdin", "arg"]] = Field(
        "stdin", description="For custom: how it gets the prompt."
    )
    output: OneOf[Literal["text", "json"]] = Field(
        "text", description="For custom: what it prints."
    )
    json_path: Text = Field("result", description="For custom: where the answer is in its JSON.")

    def checked(self) -> Self:
        if self.provider == "custom" and not self.command:
            raise InvalidValue(
                "the provider custom needs a command, as in command: [my-model, --quiet]."
            )
        return self


class Stability(AnyCaseSection):
    """What a new test has to pass before it joins the suite."""

    runs: Count = Field(3, description="Runs in a row.")
    quarantine: Switch = Field(True, description="Move flaky tests out of the suite.")


class Defaults(AnyCaseSection):
    """Settings for every target."""

    max_heal_attempts: CountOrZero = Field(
        2, description="How many repairs a failing test gets. 0 turns healing off."
    )
    timeout_ms: Milliseconds = Field(
        30_000, description="The limit for one test. Milliseconds, or a time such as 30s or 1m."
    )
    approval: OneOf[Approval] = Field("prompt", description="How a plan is approved.")
    max_budget_usd: Annotated[float, read_by(_budget, Annotated[float, Field(ge=0)])] = Field(
        0, description="For one run of one target. 0 is no limit."
    )
    stability: Stability = Field(default_factory=Stability)


class TargetFiles(AnyCaseSection):
    """An entry of `targets:`."""

    include: Many[Glob] = Field(description="Patterns of files, from the config's folder.")

    @classmethod
    def check_keys(cls, given: Mapping[str, object]) -> None:
        if given.get("include") in (None, []):
            raise InvalidValue("this entry needs include: with a pattern of files.")


def as_include(data: object) -> object:
    """An entry of `targets:` may be a pattern alone."""
    return {"include": data} if isinstance(data, str) else data


class SuiteSettings(Section):
    """The part of the config that only `suite` reads."""

    root: NotAKey[Path] = Path()  # the config's folder, where the paths of targets start
    llm: Llm | None = None
    defaults: Defaults = Field(default_factory=Defaults)
    targets: Many[Annotated[TargetFiles, read_by(as_include, str | TargetFiles)]] = Field(
        (), description="Where the targets' files are."
    )

    @property
    def includes(self) -> list[str]:
        return [pattern for entry in self.targets for pattern in entry.include]


def read_suite_settings(config_file: Path | None, start: Path) -> SuiteSettings:
    """With no config file, paths start at `start`."""
    if config_file is None:
        return SuiteSettings(root=start.resolve())
    file, root = read_yaml(config_file), config_file.resolve().parent
    with file.reporting_mistakes():
        given = values.mapping(file.data or {})
        own = {key: given.get(key) for key in SuiteSettings.file_keys() if given.get(key) != {}}
        return SuiteSettings.read(own, root).with_defaults(root=root)
