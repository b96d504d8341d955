"""Measures what the launcher, the client and the hook add to one command of an agent.

Run it with the Python of a development environment: python benchmarks/browser_command.py
"""

import asyncio
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from agent_test.agents.browsing.sessions import open_sessions
from agent_test.agents.grants import Grant, write_grant
from agent_test.agents.guard.command import launcher_of, our_command
from agent_test.config.private import STATE_VARIABLE
from agent_test.config.settings import Settings
from agent_test.demo import PASSWORD, USERNAME, DemoApp
from agent_test.engine.engine import open_engine
from agent_test.model.identity import Credentials, Identity

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 30
SESSION = "benchmark"


async def execute(*command: str, given: str = "") -> None:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    output, _ = await process.communicate(given.encode())
    if process.returncode or b'"deny"' in output:
        sys.exit(f"{' '.join(command)} failed: {output.decode()}")


def hook(command: str, **caller: str) -> Callable[[], Awaitable[None]]:
    call = json.dumps({"tool_name": "Bash", "tool_input": {"command": command}, **caller})
    return partial(execute, "sh", str(ROOT / "hooks" / "guard.sh"), given=call)


async def measure(url: str, folder: Path) -> None:
    settings = Settings(url, Identity(Credentials(USERNAME, PASSWORD)))
    async with open_engine(settings, lambda _: None) as engine, open_sessions(engine) as sessions:
        sessions.grant(SESSION, folder)
        write_grant(Grant(job_id="job", agent="a", session=SESSION, out=folder, prompt_file=folder))
        await sessions.run(SESSION, ["open", "/"])
        words = ["browser", "--session", SESSION, "get", "url"]
        subjects: dict[str, Callable[[], Awaitable[object]]] = {
            "`get url` in process": partial(sessions.run, SESSION, words[3:]),
            "`get url` by the launcher": partial(execute, "python3", launcher_of(ROOT), *words),
            "the hook, for our agent": hook(
                " ".join([our_command(ROOT), *words]), agent_type="agent-test:a", agent_id="1"
            ),
            "the hook, for the user": hook("git status"),
        }
        times: dict[str, list[float]] = {name: [] for name in subjects}
        for _ in range(ROUNDS + 1):  # interleaved, so that a busy spell weighs on all alike
            for name, subject in subjects.items():
                began = time.perf_counter()
                await subject()
                times[name].append(1000 * (time.perf_counter() - began))
    for name, (_, *warm) in times.items():  # the first round compiles the modules
        print(f"{name:28} median {statistics.median(warm):4.0f} ms, worst {max(warm):4.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, DemoApp() as app:
        os.environ[STATE_VARIABLE] = folder
        asyncio.run(measure(app.url, Path(folder)))


if __name__ == "__main__":
    main()
