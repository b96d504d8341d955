"""Runs the command of `llm:` once: a prompt in, its answer and its cost out."""

import asyncio
import errno
import json
import math
import os
import re
import shutil
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agent_test.agents.jobs import JobFailed
from agent_test.config.processes import kill_tree
from agent_test.config.suite_settings import Llm
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import printable

_SECONDS = 10 * 60
_MAX_BYTES = 8 * 2**20
_SYSTEM = "You do one job for a tool that tests web apps. Answer only as the job says."
_GEMINI_POLICY = "no-tools.toml"
_NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


@dataclass(frozen=True)
class ModelAnswer:
    """What one call of the model command returned and cost."""

    text: str
    usd: float = 0.0
    failure: str | None = None  # a call can cost money and still give nothing


@dataclass(frozen=True)
class ModelCommand:
    """The program that `llm:` names, which is run once for each prompt."""

    llm: Llm
    base: Path  # where a relative path in the command starts
    withheld: Collection[str] = ()  # variables that hold the app's secrets

    def resolved(self, model: str | None = None) -> Llm:
        """Returns the settings as a custom command, with the program's absolute path."""
        llm = _as_custom(self.llm, model or self.llm.model)
        if not llm.command:
            raise BadInput("llm.provider is custom, so llm.command must name a program.")
        name, *rest = llm.command
        program = shutil.which(str(self.base / name) if Path(name).name != name else name)
        if program is None:
            raise Blocked(
                f'The model command "{name}" (llm.provider: {self.llm.provider}) was not found. '
                "Install it, correct `llm:` in the config, or run with --no-model."
            )
        if self.llm.provider == "custom":
            # It runs in an empty folder, where `python3 tools/model.py` would find nothing.
            rest = [str(self.base / w) if _is_file(self.base / w) else w for w in rest]
        if llm.prompt_via == "arg" and program.lower().endswith((".bat", ".cmd")):
            raise BadInput("A batch file would run its prompt as commands. Use prompt_via: stdin.")
        return llm.model_copy(update={"command": (str(Path(program).absolute()), *rest)})

    async def ask(self, prompt: str, model: str | None = None) -> ModelAnswer:
        llm = self.resolved(model)
        seconds = llm.timeout_ms / 1000 if llm.timeout_ms else _SECONDS
        # These programs read the file that `@path` names, and a page can say "@/etc/passwd".
        prompt = prompt.replace("@", "\uff20")
        try:
            async with asyncio.timeout(seconds):
                code, output, errors = await self._run(llm, prompt)
        except TimeoutError:
            raise JobFailed(
                f"the model command gave no answer within {seconds:g} s (llm.timeout_ms)"
            ) from None
        except OSError as error:
            too_long = error.errno in (errno.E2BIG, errno.ENAMETOOLONG)
            fix = "Use prompt_via: stdin." if too_long else "Correct `llm:` in the config."
            raise Blocked(f"The model command cannot be started: {error.strerror}. {fix}") from None
        answer = _read(output, llm)
        if code:
            output_end = printable(Masker().text(errors.strip() or answer.text or output))[-300:]
            return replace(answer, failure=f"the model command exited with {code} ({output_end})")
        return replace(answer, text=re.sub(r"(?i)\uff20|\\uff20", "@", answer.text))

    async def _run(self, llm: Llm, prompt: str) -> tuple[int, str, str]:
        """Runs the command, and returns its exit code, output and error output.

        With files for its streams, no child that it leaves behind can keep us waiting.
        """
        by_argument = llm.prompt_via == "arg"
        environment = {
            name: value
            for name, value in os.environ.items()
            if name not in self.withheld and not name.startswith("AGENT_TEST_")
        }
        with (
            tempfile.TemporaryDirectory(prefix="agent-test-", ignore_cleanup_errors=True) as empty,
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
        ):
            if self.llm.provider == "gemini-cli":
                Path(empty, _GEMINI_POLICY).write_text(_NO_TOOLS, encoding="utf-8")
            given.write(b"" if by_argument else prompt.encode(errors="replace"))
            given.seek(0)
            process = await asyncio.create_subprocess_exec(
                *llm.command,
                *([prompt] if by_argument else []),
                stdin=given,
                stdout=output,
                stderr=errors,
                cwd=empty,
                env=environment,
            )
            try:
                code = await process.wait()
            finally:
                if process.returncode is None:
                    kill_tree(process.pid)
                    await process.wait()
            texts = []
            for stream in (output, errors):
                stream.seek(0)
                texts.append(stream.read(_MAX_BYTES).decode("utf-8-sig", errors="replace"))
            return code, texts[0], texts[1]


def _as_custom(llm: Llm, model: str | None) -> Llm:
    """Returns the command line for a known provider, with the program's own tools switched off."""
    named = ("--model", model) if model else ()

    def running(*command: str, output: str = "text") -> Llm:
        return Llm(provider=llm.provider, timeout_ms=llm.timeout_ms, command=command, output=output)

    match llm.provider:
        case "claude-cli":
            words = (
                *("claude", "--print", "--output-format", "json", "--tools", ""),
                *("--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
                *("--system-prompt", _SYSTEM, "--max-turns", str(llm.max_turns), *named),
                *(["--bare"] if llm.bare else []),
            )
            return running(*words, output="json")
        case "gemini-cli":
            return running("gemini", "--policy", _GEMINI_POLICY, *named)
        case "codex-cli":
            words = (
                *("codex", "exec", "--sandbox", "read-only", "--skip-git-repo-check"),
                *("--ephemeral", "-c", "features.shell_tool=false", "-c", "web_search=disabled"),
                *(*named, "-"),
            )
            return running(*words)
        case "ollama":
            return running("ollama", "run", "--nowordwrap", model or "llama3")
        case "custom":
            return llm


def _read(output: str, llm: Llm) -> ModelAnswer:
    if llm.output == "text":
        return ModelAnswer(output)
    try:
        value: Any = json.loads(output)
    except (ValueError, RecursionError):
        return ModelAnswer(
            "", failure="the model command printed no JSON, though llm.output is json"
        )
    if isinstance(value, list) and value and llm.provider == "claude-cli":
        value = value[-1]  # with its `verbose` setting it prints every message
    cost = value.get("total_cost_usd") if isinstance(value, dict) else None
    usd = float(cost) if isinstance(cost, int | float) and 0 < cost < math.inf else 0.0
    try:
        for key in filter(None, llm.json_path.split(".")):
            value = value[int(key)] if isinstance(value, list) else value[key]
    except (LookupError, TypeError, ValueError):
        failure = f'the JSON of the model command has no "{llm.json_path}" (llm.json_path)'
        return ModelAnswer("", usd, failure)
    return ModelAnswer(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), usd
    )


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # an argument can be too long for a name
        return False
