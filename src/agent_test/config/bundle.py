"""The plugin's own files: agents, prompts and schemas. A wheel carries a copy of them."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PLUGIN = "agent-test"

_PACKAGE = Path(__file__).resolve().parents[1]
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]


@dataclass(frozen=True)
class AgentFile:
    """`agents/NAME.md`, which defines the agent for Claude Code and for the SDK alike."""

    name: str
    model: str
    max_turns: int
    rules: str


def agent_names() -> list[str]:
    return sorted(path.stem for path in (ROOT / "agents").glob("*.md"))


@functools.cache
def read_agent(name: str) -> AgentFile:
    from ruamel.yaml import YAML  # slow to import, and `next` reads no agent

    _, head, body = (ROOT / "agents" / f"{name}.md").read_text(encoding="utf-8").split("---\n", 2)
    keys = YAML(typ="safe").load(head)
    return AgentFile(name, keys["model"], keys["maxTurns"], body.strip())


def read_prompt(name: str) -> str:
    return (ROOT / "prompts" / name).read_text(encoding="utf-8")


def read_schema(name: str) -> dict[str, Any]:
    return dict(json.loads((ROOT / "reference" / name).read_bytes()))
