"""The keys of the config that only `suite` uses: `llm`, `defaults` and `targets`.

They are read apart from the rest, so that a mistake in them does not stop `run`.
"""

import re
from pathlib import Path
from typing import get_args

from agent_test.config.config import Config
from agent_test.config.sections import Readers, globs, milliseconds, section, word, words
from agent_test.config.yaml_values import Value
from agent_test.config.yamlfiles import read_yaml
from agent_test.suite.targets.model import (
    Approval,
    Defaults,
    Llm,
    Provider,
    Stability,
    SuiteSettings,
)


def read_settings(config: Config, start: Path) -> SuiteSettings:
    """With no config file, paths start at `start`."""
    if config.path is None:
        return SuiteSettings(root=start.resolve())
    file = read_yaml(config.path)
    llm, defaults, targets = (
        Value(file, (key,), (file.data or {}).get(key) or empty)
        for key, empty in (("llm", dict[str, str]()), ("defaults", {}), ("targets", []))
    )
    return SuiteSettings(
        root=config.path.resolve().parent,
        llm=_llm(llm),
        defaults=Defaults(**section(defaults, DEFAULTS)),
        includes=tuple(glob for each in targets.each(_include) for glob in each),
    )


def _llm(value: Value) -> Llm:
    llm = Llm(**section(value, LLM))
    if llm.provider == "custom" and not llm.command:
        message = "the provider custom needs a command, as in command: [my-model, --quiet]."
        raise value.file.error(value.place, message)
    return llm


def _command(value: Value) -> tuple[str, ...]:
    if isinstance(value.data, str) and " " in value.text():
        raise value.wrong("a list of the program and its arguments", " As in [my-model, --quiet].")
    return words(value)


def _budget(value: Value) -> float:
    amount = re.fullmatch(r"\$?\s*(\d{1,9}(?:\.\d*)?|\.\d+)\s*(?:usd)?", str(value.data).lower())
    if not amount:
        raise value.wrong("a number of US dollars such as 2.50, or 0 for no limit")
    return float(amount[1])


def _include(value: Value) -> tuple[str, ...]:
    if isinstance(value.data, str):
        return globs(value)
    patterns: tuple[str, ...] | None = section(value, {"include": globs}).get("include")
    if not patterns:
        raise value.file.error(value.place, "this entry needs include: with a pattern of files.")
    return patterns


LLM: Readers = {
    "provider": lambda value: value.choice(get_args(Provider)),
    "model": word,
    "bare": Value.switch,
    "max_turns": Value.count,
    "timeout_ms": milliseconds,
    "command": _command,
    "prompt_via": lambda value: value.choice(("stdin", "arg")),
    "output": lambda value: value.choice(("text", "json")),
    "json_path": Value.text,
}
STABILITY: Readers = {"runs": Value.count, "quarantine": Value.switch}
DEFAULTS: Readers = {
    "max_heal_attempts": lambda value: value.count(0),
    "timeout_ms": milliseconds,
    "approval": lambda value: value.choice(get_args(Approval)),
    "max_budget_usd": _budget,
    "stability": lambda value: Stability(**section(value, STABILITY)),
}
