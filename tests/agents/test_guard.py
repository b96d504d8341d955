"""The guard's rules, and the hook as Claude Code runs it."""

import ast
import json
import os
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from agent_test.agents import unattended
from agent_test.agents.browsing.verbs import PASSWORD_REFERENCE, VERBS
from agent_test.agents.grants import Grant, revoke_grant, write_grant
from agent_test.agents.guard.command import our_command
from agent_test.agents.guard.hook import decide
from agent_test.agents.guard.rules import check_tool_call
from agent_test.config import private
from agent_test.config.private import GRANTS, read_private

ROOT = Path(__file__).resolve().parents[2]
OURS = our_command(ROOT)
BROWSER = f"{OURS} browser --session s-one"
RESULT = '<<\'EOF\'\n{"notes": "costs $5; `x`"}\nEOF'
TESTER = {"agent_type": "agent-test:page-tester", "agent_id": "a1"}
SH = shutil.which("sh")
POWERSHELL = shutil.which("pwsh") or shutil.which("powershell")

needs_sh = pytest.mark.skipif(SH is None, reason="the hook runs in a POSIX shell")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symlinks and file modes")


def grant_in(out: Path, name: str) -> Grant:
    (out / "reports").mkdir(exist_ok=True)
    grant = Grant(
        job_id=name,
        agent="page-tester",
        session=f"s-{name}",
        out=out,
        prompt_file=out / f"{name}.md",
        readable=[out / "reports"],
    )
    write_grant(grant)
    return grant


@pytest.fixture
def grant(tmp_path: Path) -> Grant:
    return grant_in(tmp_path, "one")


def verdict(grant: Grant | None, tool: str, **given: object) -> str:
    return check_tool_call(tool, given, grant, plugin_root=ROOT).verdict


def hook(tool: str, given: dict[str, Any], env: dict[str, str] | None = None, **caller: str) -> str:
    """What Claude Code makes of the entry in hooks.json: a verdict, "block", or "pass"."""
    (entry,) = json.loads((ROOT / "hooks/hooks.json").read_bytes())["hooks"]["PreToolUse"]
    call = {"session_id": "c", "cwd": str(ROOT), "tool_name": tool, "tool_input": given, **caller}
    done = subprocess.run(
        [str(SH), "-c", entry["hooks"][0]["command"]],
        input=json.dumps(call, separators=(",", ":"), ensure_ascii=False).encode(),
        capture_output=True,
        env={**os.environ, "CLAUDE_PLUGIN_ROOT": ROOT.as_posix(), **(env or {})},
    )
    if done.returncode == 2:
        return "block"
    assert (done.returncode, done.stderr) == (0, b"")
    if not done.stdout:
        return "pass"
    return json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"]


@pytest.fixture
def no_python(tmp_path: Path) -> dict[str, str]:
    """There is no `sh` on this PATH either."""
    (tmp_path / "bin").mkdir()
    return {"PATH": str(tmp_path / "bin")}


@pytest.mark.parametrize(
    "line",
    [
        *(f"{BROWSER} {verb}" for verb in VERBS),
        f"{BROWSER} open '/orders?sort=total&dir=asc'",
        f"{BROWSER} fill @e2 {PASSWORD_REFERENCE} && {BROWSER} press Enter",
        BROWSER.replace("sh", "python3", 1) + " back",
        f"{OURS} submit one {RESULT}",
        f"{BROWSER} close\n{OURS} submit one {RESULT}\n",
    ],
)
def test_an_agent_may_browse_and_submit(grant: Grant, line: str) -> None:
    assert verdict(grant, "Bash", command=line) == "allow"


@pytest.mark.parametrize(
    "line",
    [
        *("ls", "cat .env", OURS, BROWSER, f"{BROWSER} eval 1", f"{BROWSER} --session s-two back"),
        f"{OURS} browser --session s-two snapshot",
        f"{OURS} submit two {RESULT}",
        f"{OURS} submit one --out elsewhere {RESULT}",
        f"{OURS} submit one < .env",
        f"{OURS} submit one",
        f"{OURS} run --safe-to-mutate",
        f"{BROWSER} fill @e1 {RESULT}",
        f'{BROWSER} fill @e1 "$(cat .env)"',
        f"{BROWSER} fill @e1 $AGENT_TEST_PASSWORD",
        *(f"{BROWSER} back{tail}" for tail in ("; ls", " && ls", "\nls", " | sh", " > a", " &")),
        *(f"{head} {BROWSER} back" for head in ("env", "PATH=.", "sudo", "command", "cd x &&")),
        "agent-test browser --session s-one back",
        "python3 scripts/agent-test browser --session s-one back",
        f"{our_command(ROOT / 'copy')} browser --session s-one back",
        BROWSER.replace("sh", "./sh", 1) + " back",
        BROWSER.replace("sh", "sh -c", 1) + " back",
        BROWSER.replace("sh", "python3 -i", 1) + " back",
    ],
)
def test_an_agent_may_run_nothing_else(grant: Grant, line: str) -> None:
    assert verdict(grant, "Bash", command=line) == "deny"


def test_a_refusal_says_what_is_allowed(grant: Grant) -> None:
    reason = check_tool_call("Bash", {"command": "ls"}, grant, plugin_root=ROOT).reason
    assert f"{BROWSER} open|snapshot|" in reason
    assert f"{OURS} submit one <<'EOF'" in reason


def test_a_job_with_no_session_has_no_browser(grant: Grant) -> None:
    reviewer = grant.model_copy(update={"session": None})
    assert verdict(reviewer, "Bash", command=f"{BROWSER} back") == "deny"
    assert verdict(reviewer, "Bash", command=f"{OURS} submit one {RESULT}") == "allow"


@pytest.mark.parametrize("option", ["run_in_background", "dangerouslyDisableSandbox"])
def test_the_shell_is_used_only_as_it_is(grant: Grant, option: str) -> None:
    assert verdict(grant, "Bash", command=f"{BROWSER} back", **{option: True}) == "deny"


@pytest.mark.parametrize("tool", ["Write", "Edit", "Grep", "WebFetch", "Agent", "mcp__x__browser"])
def test_other_tools_are_denied_unless_they_are_the_orchestrators(grant: Grant, tool: str) -> None:
    assert verdict(grant, tool, file_path=str(grant.prompt_file)) == "deny"
    assert check_tool_call(tool, {}, grant, plugin_root=ROOT, own_tools=[tool]).verdict == "allow"


def test_an_agent_reads_only_what_it_was_given(grant: Grant, tmp_path: Path) -> None:
    allowed = [grant.prompt_file, tmp_path / "reports/a/b.png", ROOT / "reference/state-schema.md"]
    denied = [
        *(tmp_path / name for name in (".env", "two.md", "reports-old/a", "reports/../.env")),
        *(ROOT / ".env", ROOT / "reference/../.env", private.state_folder() / "grants/one.json"),
        *("reports/a", "~/reports/a", f"{tmp_path}/reports/.. ", f"{tmp_path}/reports/\0"),
    ]
    verdicts = {path: verdict(grant, "Read", file_path=str(path)) for path in allowed + denied}
    assert verdicts == dict.fromkeys(allowed, "allow") | dict.fromkeys(denied, "deny")


@posix_only
def test_links_are_followed_before_a_read_is_judged(grant: Grant, tmp_path: Path) -> None:
    (tmp_path / "reports/a/b").mkdir(parents=True)
    (tmp_path / "reports/out").symlink_to(tmp_path)
    (tmp_path / "reports/deep").symlink_to(tmp_path / "reports/a/b")
    for path in ("reports/out/.env", "reports/out/../x", "reports/deep/../../.env"):
        assert verdict(grant, "Read", file_path=f"{tmp_path}/{path}") == "deny"


def test_a_grant_locates_its_run_until_it_is_revoked(grant: Grant) -> None:
    assert Grant.model_validate(read_private(GRANTS, "one")) == grant
    assert read_private(GRANTS, "../grants/one") is None
    revoke_grant("one")
    assert read_private(GRANTS, "one") is None


@posix_only
def test_a_grant_is_its_owners_alone(grant: Grant) -> None:
    path = private.state_folder() / "grants/one.json"
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]


def test_what_a_killed_run_left_long_ago_is_removed(grant: Grant, tmp_path: Path) -> None:
    os.utime(private.state_folder() / "grants/one.json", (0, 0))
    grant_in(tmp_path, "two")
    assert private.names_in(private.GRANTS) == ["two"]


@needs_sh
def test_an_agent_is_bound_to_the_first_job_that_it_names(grant: Grant, tmp_path: Path) -> None:
    other = grant_in(tmp_path, "two")
    report = {"file_path": str(tmp_path / "reports/a.json")}
    submit_other = {"command": f"{OURS} submit two {RESULT}"}
    assert hook("Read", report, **TESTER) == "deny"
    assert hook("Read", {"file_path": str(grant.prompt_file)}, **TESTER) == "allow"
    assert hook("Read", report, **TESTER) == "allow"
    assert hook("Bash", {"command": f"{BROWSER} fill @e1 Größe"}, **TESTER) == "allow"
    assert hook("Read", {"file_path": str(other.prompt_file)}, **TESTER) == "deny"
    assert hook("Bash", submit_other, **{**TESTER, "agent_id": "a2"}) == "allow"
    revoke_grant("one")
    assert hook("Bash", {"command": f"{BROWSER} back"}, **TESTER) == "deny"
    assert hook("Bash", submit_other, **TESTER) == "deny"


@needs_sh
def test_a_job_is_only_for_its_kind_of_agent(grant: Grant) -> None:
    reviewer = {**TESTER, "agent_type": "agent-test:report-reviewer"}
    assert hook("Bash", {"command": f"{BROWSER} back"}, **reviewer) == "deny"


@posix_only
def test_the_hook_fails_closed_for_our_agents(grant: Grant, no_python: dict[str, str]) -> None:
    call = {"command": f"{BROWSER} back"}
    assert hook("Bash", call, no_python, **TESTER) == "block"
    private.write_private(private.GRANTS, "one", {"agent": "page-tester"})
    assert hook("Bash", call, **TESTER) == "block"


@posix_only
@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Bash", {"command": "rm -rf build && make | tee log"}),
        ("Bash", {"command": f"{OURS} next --json", "description": "no --safe-to-mutate"}),
        ("Bash", {"command": "cd ~/agent-test && grep -r -- --safe-to-mutate docs"}),
        ("Bash", {"command": """echo '{"agent_type":"agent-test:page-tester"}'"""}),
        ("Write", {"content": '{"command":"agent-test run --safe-to-mutate"}'}),
        ("Agent", {"subagent_type": "agent-test:page-tester"}),
    ],
)
def test_the_users_calls_pass_without_python(
    tool: str, given: dict[str, str], no_python: dict[str, str]
) -> None:
    assert hook(tool, given, no_python) == "pass"
    assert hook(tool, given, no_python, agent_type="Explore", agent_id="b") == "pass"


@posix_only
@pytest.mark.parametrize(
    "line",
    [
        f"{OURS} next http://localhost:3000 --json --safe-to-mutate",
        f"{OURS} browser-test --json --run 20260101-120000 --confirm-writes 0f3a",
        f"{OURS} next --json --allow-read 0a158a2b",
        f'{OURS} next --json --start "npm run dev"',
        f"{OURS} next --json --sandbox",
        "cd app && agent-test run \\\n  --safe-to-mutate",
        "python -m agent_test  run '--safe-to'\"-mutate\"",
        "agent-test.exe run --safe-to\\-mutate",
        'A="python3 scripts/agent-test"; $A run --safe-to-mutate',
    ],
)
def test_granting_writes_is_put_to_the_user(line: str, no_python: dict[str, str]) -> None:
    assert hook("Bash", {"command": line}, no_python) == "ask"


@posix_only
def test_our_agents_are_judged_where_python3_is_a_placeholder(
    grant: Grant, no_python: dict[str, str]
) -> None:
    for name, body in {"python3": "exit 49", "py": f'shift; exec "{sys.executable}" "$@"'}.items():
        program = Path(no_python["PATH"], name)
        program.write_text(f"#!/bin/sh\n{body}\n")
        program.chmod(0o755)
    assert hook("Bash", {"command": f"{BROWSER} back"}, no_python, **TESTER) == "allow"
    assert hook("Bash", {"command": "ls"}, no_python, **TESTER) == "deny"


@pytest.mark.slow
@pytest.mark.skipif(POWERSHELL is None, reason="needs PowerShell")
@pytest.mark.parametrize(
    ("event", "caller", "code"), [("PreToolUse", {}, 0), ("PreToolUse", TESTER, 2), ("Stop", {}, 0)]
)
def test_in_powershell_only_our_agents_are_blocked(
    event: str, caller: dict[str, str], code: int
) -> None:
    (entry,) = json.loads((ROOT / "hooks/hooks.json").read_bytes())["hooks"][event]
    as_on_windows = "Remove-Item Function:exec, Alias:exec -ErrorAction Ignore\n"
    done = subprocess.run(
        [str(POWERSHELL), "-NoProfile", "-Command", as_on_windows + entry["hooks"][0]["command"]],
        input=json.dumps({"tool_input": {"content": json.dumps(TESTER)}, **caller}).encode(),
        capture_output=True,
        env=os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"},
    )
    assert (done.returncode, done.stdout) == (code, b""), done.stderr


NEXT = f"{OURS} next --json"


@pytest.fixture
def run_under_way(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.chdir(ROOT)
    unattended.mark("c", tmp_path / "state.json", f"{NEXT} --out {shlex.quote(str(ROOT))}")


def is_approved(line: str, given: dict[str, bool] | None = None, **call: str) -> bool:
    usual = {"session_id": "c", "cwd": str(ROOT), "tool_name": "Bash"}
    tool_input = {"command": line, **(given or {})}
    return decide({**usual, "tool_input": tool_input, **call}, ROOT) is not None


@needs_sh
@pytest.mark.usefixtures("run_under_way")
def test_the_command_that_continues_a_run_is_approved_until_the_run_ends() -> None:
    for flags in ("", "--stop", "--out . --wait 5", f"--out {shlex.quote(str(ROOT))} --reclaim"):
        assert is_approved(f"{NEXT} {flags}")
    call = {"command": f"{NEXT} --reclaim --conversation c"}
    assert hook("Bash", call) == "allow"
    assert hook("Bash", {"command": f"{NEXT} --safe-to-mutate"}) == "ask"
    unattended.unmark("c")
    assert hook("Bash", call) == "pass"


@pytest.mark.usefixtures("run_under_way")
def test_nothing_but_that_command_is_approved(tmp_path: Path) -> None:
    tails = [
        *("--safe-to-mutate", "--sandbox", "--confirm-writes 0f3a", "--allow-read 0a15", "--yes"),
        *("--allow-host localhost", "--start make", "--config a.yaml", "http://localhost:3000"),
        *("--out ..", "--out=..", "--conversation other", "--wait --sandbox", "--wait $(ls)"),
        *("; ls", "&& ls", "\nls", "| sh", "> a", "&", RESULT, f"; {NEXT}"),
    ]
    others = [f"{OURS} run --json", f"X=1 {NEXT}", f"{our_command(ROOT / 'copy')} next --json"]
    assert not list(filter(is_approved, [*others, *(f"{NEXT} {tail}" for tail in tails)]))
    assert not is_approved(NEXT, {"dangerouslyDisableSandbox": True})
    assert not is_approved(NEXT, session_id="other")
    assert not is_approved(NEXT, agent_type="Explore", agent_id="b")
    assert not is_approved(NEXT, tool_name="PowerShell")
    assert not is_approved(f"{NEXT} --out {shlex.quote(str(ROOT))}", cwd=str(tmp_path))


def test_the_hook_needs_only_the_standard_library_of_python_3_9() -> None:
    listing = (
        f"import sys; sys.path.insert(0, {str(ROOT / 'src')!r})"
        "\nimport agent_test.agents.guard.hook, agent_test.agents.guard.turn_hook"
        "\nfor name, module in sys.modules.items():"
        "\n    if name.startswith('agent_test'): print(module.__file__)"
    )
    files = subprocess.check_output([sys.executable, "-I", "-S", "-c", listing], text=True)
    assert "rules.py" in files
    for file in [*files.splitlines(), ROOT / "hooks/guard.py"]:
        ast.parse(Path(file).read_bytes(), feature_version=(3, 9))
