"""One field gives a flag at the terminal, in the background process and on resume."""

import pkgutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import pytest
from typer import Option

from agent_test.cli import commands
from agent_test.cli.main import main
from agent_test.command.options import ONE_OFF, REMEMBERED, Options
from agent_test.hosts import calls
from agent_test.hosts.background import serve
from agent_test.run import hosted_run
from agent_test.run.next import NextCommand
from agent_test.run.options import NextOptions, RunOptions
from tests.fake_engine import URL


def entries(table=commands.COMMANDS):
    for entry in table.values():
        yield entry
        yield from entries(entry.subcommands or {})


@pytest.mark.parametrize("entry", list(entries()), ids=lambda entry: entry.options.__name__)
def test_each_command_exists_and_never_keeps_consent(entry):
    assert not entry.target or callable(pkgutil.resolve_name(f"agent_test.{entry.target}"))
    for flag in entry.options.flags():
        if flag.name in ("safe_to_mutate", "allow_host", "confirm_writes"):
            assert (flag.lifetime, flag.remembered) == (ONE_OFF, None)


def test_a_run_stores_these_names_and_a_restart_forgets_some(tmp_path):
    paths = dict.fromkeys(("storage_state", "env_file", "source"), tmp_path)
    lasting = {"login_url": "/in", "insecure": True, "proxy": "http://localhost:1", "rate": 2.0}
    others = {"device": "Pixel 7", "testers": "gaps", "batch_size": 1, "review_batch_size": 2}
    others |= {"max_usd": 3.0}
    kept = paths | lasting | others | {"model": ["page-tester=opus"]}
    stored = RunOptions.of(**kept, safe_to_mutate=True, workers=2).to_remember({"unknown": 1})

    inherited = dict.fromkeys(paths, str(tmp_path.resolve())) | lasting | {"unknown": 1}
    assert stored == inherited | others | {"models": {"page-tester": "opus"}}
    assert RunOptions.kept_after_restart(stored) == inherited
    assert RunOptions().with_remembered(stored) == RunOptions.of(**kept)
    assert RunOptions(rate=9).with_remembered(stored).rate == 9


def test_a_remembered_file_that_is_gone_is_left_out(tmp_path):
    warnings = []
    resumed = RunOptions().with_remembered({"env_file": str(tmp_path / "gone")}, warnings.append)
    assert (resumed.sign_in.env_file, "--env-file" in warnings[0]) == (None, True)


def test_a_field_with_no_flag_is_refused():
    @dataclass(frozen=True)
    class Forgetful(Options):
        quick: bool = False

    with pytest.raises(TypeError, match=r"Forgetful\.quick"):
        Forgetful.flags()


@dataclass(frozen=True)
class WithNotes(NextOptions):
    notes: Annotated[Path | None, Option("--notes"), REMEMBERED] = None


async def test_a_new_flag_reaches_the_background_process_and_consent_only_the_first(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_state_path", lambda *_, **__: tmp_path / "user state")
    monkeypatch.setitem(
        commands.COMMANDS, "next", commands.Entry(WithNotes, "run.next:NextCommand")
    )
    monkeypatch.setattr(NextCommand, "options_type", WithNotes)
    started, received = [], []
    monkeypatch.setattr(calls, "_start", lambda mailbox, _: started.append(mailbox))

    async def flow(options, _context):
        received.append((options.notes, options.fail.min_coverage, options.safe_to_mutate))
        return {"status": "done", "interrupted": True}

    monkeypatch.setattr(hosted_run, "run_for_host", flow)
    for flags in ([URL, "--notes", "a.md", "--min-coverage", "0", "--safe-to-mutate"], []):
        monkeypatch.setattr(sys, "argv", ["agent-test", "next", *flags])
        with pytest.raises(SystemExit):
            main()
        await serve(NextCommand(), started.pop())
    assert received == [(Path.cwd() / "a.md", 0, True), (Path.cwd() / "a.md", 0, False)]
