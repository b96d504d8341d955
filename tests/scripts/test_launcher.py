"""The launchers, in a copy of the checkout whose engine and installer are stand-ins."""

import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are sh scripts")

Process = subprocess.Popen[str]

ROOT = Path(__file__).parents[2]
ENGINE = """\
import json, os, sys

def main():
    print(json.dumps({"arguments": sys.argv, "prefix": sys.prefix, "pid": os.getpid()}))
    return 7
"""


@dataclass
class Checkout:
    base: Path

    @property
    def home(self) -> Path:
        return self.base / "my cache"

    def write(self, path: str, text: str) -> Path:
        file = self.base / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def uv(self, on_install: str = "") -> None:
        """A uv that makes real environments, and logs each install in place of doing it."""
        script = f"""#!/bin/sh
PATH=/usr/bin:/bin
for last; do :; done
[ "$1" = venv ] && exec '{sys.executable}' -m venv --without-pip "$last"
echo installing >> '{self.base}/installs'
echo installing
{on_install}
"""
        self.write("bin/uv", script).chmod(0o755)

    def installs(self) -> int:
        return len((self.base / "installs").read_text().split())

    def start(self, *arguments: str, script: str = "agent-test", before: str = "") -> Process:
        path = str(self.base / "my clone" / "scripts" / script)
        run_script = f"{before}; import runpy; runpy.run_path({path!r}, run_name='__main__')"
        return subprocess.Popen(
            [sys.executable, *(["-P", "-c", run_script] if before else [path]), *arguments],
            cwd=self.base / "project",
            env={
                "PATH": str(self.base / "bin"),
                "AGENT_TEST_HOME": str(self.home),
                "PIP_NO_INDEX": "1",
            },
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(
        self, *arguments: str, script: str = "agent-test", before: str = ""
    ) -> tuple[int, str, str]:
        process = self.start(*arguments, script=script, before=before)
        out, errors = process.communicate()
        return process.returncode, out, errors


def read_until(process: Process, text: str) -> None:
    assert process.stderr
    assert any(text in line for line in process.stderr)


@pytest.fixture
def checkout(tmp_path: Path) -> Checkout:
    checkout = Checkout(tmp_path)
    shutil.copytree(ROOT / "scripts", tmp_path / "my clone" / "scripts")
    checkout.write("my clone/locks/runtime.txt", "")
    checkout.write("my clone/locks/dev.txt", "")
    checkout.write("my clone/src/agent_test/__init__.py", "")
    checkout.write("my clone/src/agent_test/cli/main.py", ENGINE)
    for module in ("agent_test", "json", "venv", "pip"):
        checkout.write(f"project/{module}.py", "raise SystemExit('shadowed')")
    checkout.uv()
    return checkout


def test_the_engine_takes_the_launchers_place(checkout: Checkout) -> None:
    process = checkout.start("run", "two words")
    out, errors = process.communicate()
    engine = json.loads(out)
    assert engine["arguments"] == ["agent-test", "run", "two words"]
    assert (engine["pid"], process.returncode) == (process.pid, 7)
    assert Path(engine["prefix"]).is_relative_to(checkout.home)
    assert "installing" in errors


def test_an_old_python_hands_over_to_a_newer_one(checkout: Checkout) -> None:
    checkout.write("bin/python3.13", "#!/bin/sh\nexit 127").chmod(0o755)  # as an idle pyenv shim
    (checkout.base / "bin/python3.12").symlink_to(sys.executable)
    old = "import sys; sys.version_info = (3, 9); sys.platform = 'linux'"
    code, out, errors = checkout.run("two words", before=old)
    assert code == 7, errors
    assert json.loads(out)["arguments"] == ["agent-test", "two words"]


def test_under_sh_it_passes_over_a_placeholder_for_python(checkout: Checkout) -> None:
    def run() -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["/bin/sh", checkout.base / "my clone/scripts/agent-test", "two words"],
            cwd=checkout.base / "project",
            env={"PATH": str(checkout.base / "bin"), "AGENT_TEST_HOME": str(checkout.home)},
            capture_output=True,
            text=True,
        )

    (checkout.base / "bin/dirname").symlink_to(str(shutil.which("dirname")))
    checkout.write("bin/python3", "#!/bin/sh\necho See the Store; exit 49").chmod(0o755)
    without = run()
    assert (without.returncode, without.stdout, "found none" in without.stderr) == (3, "", True)
    (checkout.base / "bin/python").symlink_to(sys.executable)
    assert json.loads(run().stdout)["arguments"] == ["agent-test", "two words"]


def test_the_set_up_is_repeated_only_for_a_changed_lock(checkout: Checkout) -> None:
    checkout.run()
    assert checkout.run()[2] == ""
    assert checkout.installs() == 1
    checkout.write("my clone/locks/runtime.txt", "# changed")
    checkout.run()
    assert checkout.installs() == 2


def test_bytecode_that_may_not_lie_beside_the_source_is_kept_elsewhere(checkout: Checkout) -> None:
    code, _, _ = checkout.run(before="import os; os.environ['PYTHONDONTWRITEBYTECODE'] = '1'")
    assert code == 7
    assert list(checkout.home.rglob("agent_test/cli/main.*.pyc"))
    assert not list((checkout.base / "my clone" / "src").rglob("*.pyc"))


def test_two_at_once_share_one_set_up(checkout: Checkout) -> None:
    checkout.uv(f"until [ -e '{checkout.base}/go' ]; do sleep 0.05; done")
    first = checkout.start()
    try:
        read_until(first, "installing")
        second = checkout.start()
        read_until(second, "Waiting")
    finally:
        checkout.write("go", "")
    assert (first.wait(), second.wait(), checkout.installs()) == (7, 7, 1)


def test_a_killed_set_up_is_started_afresh(checkout: Checkout) -> None:
    checkout.uv("sleep 60")
    killed = checkout.start()
    read_until(killed, "installing")
    os.killpg(killed.pid, signal.SIGKILL)
    killed.wait()
    checkout.uv()
    assert (checkout.run()[0], checkout.installs()) == (7, 2)


@pytest.mark.slow
def test_pip_takes_over_from_a_failing_uv(checkout: Checkout) -> None:
    checkout.uv("exit 1")
    code, out, errors = checkout.run()
    assert (code, json.loads(out)["arguments"]) == (7, ["agent-test"])
    assert "Trying pip" in errors


@pytest.mark.slow
def test_a_failed_install_blocks_and_leaves_nothing_ready(checkout: Checkout) -> None:
    (checkout.base / "bin" / "uv").unlink()
    checkout.write("my clone/locks/runtime.txt", "./no-such-folder")
    code, out, errors = checkout.run()
    assert (code, out) == (3, "")
    assert "could not be installed" in errors
    assert not list(checkout.home.glob("*/*/ready"))


@pytest.mark.parametrize(
    ("before", "advice"),
    [
        (
            "import sys; sys.version_info = (3, 10); sys.platform = 'linux'",
            "needs Python 3.11 or newer",
        ),
        ("import sys; sys.modules['ensurepip'] = None", "-venv"),
        ("import os; os.environ['AGENT_TEST_HOME'] = 'json.py'", "set AGENT_TEST_HOME"),
    ],
)
def test_what_is_missing_is_named(checkout: Checkout, before: str, advice: str) -> None:
    (checkout.base / "bin" / "uv").unlink()
    code, out, errors = checkout.run(before=before)
    assert (code, out) == (3, "")
    assert advice in errors
    assert "Traceback" not in errors


@pytest.mark.parametrize(
    ("flags", "selection", "mypy_code", "verdict"),
    [([], "-m not slow ", 1, "Failed: mypy."), (["--all"], "", 0, "All checks passed.")],
)
def test_check_runs_every_tool_and_fails_if_one_did(
    checkout: Checkout, flags: list[str], selection: str, mypy_code: int, verdict: str
) -> None:
    linter = checkout.write("lint-imports", "#!/bin/sh\necho layers kept")
    linter.chmod(0o755)
    checkout.uv(f'cp \'{linter}\' "$(dirname "$5")"')
    source = "my clone/src"
    checkout.write(
        f"{source}/agent_test/browser/launch/finder.py", "def ensure_browser(say): return 1"
    )
    checkout.write(f"{source}/agent_test/model/errors.py", "AgentTestError = OSError")
    for tool, code in {"ruff": 0, "mypy": mypy_code, "pytest": 0}.items():
        checkout.write(f"{source}/{tool}.py", f"import sys; print(*sys.argv); sys.exit({code})")
    code, out, _ = checkout.run(*flags, "-x", script="check")
    assert code == mypy_code
    assert "layers kept" in out
    assert f"junit.xml {selection}-x" in out
    assert out.strip().endswith(verdict)

    code, out, _ = checkout.run(*flags, "-k", "word", script="check")
    assert (code, "layers kept" in out) == (0, False)
    assert f"junit.xml {selection}-k word" in out
    assert out.strip().endswith("The linters did not run.")
