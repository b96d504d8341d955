"""No room for a file. A limit on the size of files cuts a write short as a full disk does."""

import errno
import shutil
import tempfile
from pathlib import Path

import pytest

from agent_test.browser.launch.scratch import scratch_folder
from agent_test.config.output_folder import OutputFolder
from agent_test.model.errors import Blocked
from tests.faults.marina import marina, outcome


@pytest.mark.slow
def test_a_full_disk_blocks_the_run_and_spoils_no_file(serve, command, undisturbed):
    site, kept = serve(marina()), set()

    for where in ("state", "screenshots/crews/", r"\.docks\.json", "report.html"):
        code, output = command.finish_with_fault("full", where, 1, *command.words(site))
        assert (code, "Free some space, then run again." in output) == (3, True), output
        assert command.leftover_files() == []
        assert command.whole_files() >= kept
        kept = {path for path in command.whole_files() if path.suffix != ".png"}

    assert command.finish(*command.words(site))[0] == 1
    assert outcome(command.folder) == undisturbed


def test_no_room_for_the_output_folder_is_no_bad_input(tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "mkdir", full)
    with pytest.raises(Blocked, match="Free some space"), OutputFolder(tmp_path).locked():
        pass


def test_no_room_for_the_browser_is_named(monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(Blocked, match="too full for the browser"), scratch_folder():
        pass


def test_a_scratch_folder_goes_only_once_it_is_abandoned(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with scratch_folder() as live:
        shutil.copytree(live, live.with_name(f"{live.name}-killed"))
        (unlocked := live.with_name(f"{live.name}-not-locked-yet")).mkdir()
        with scratch_folder() as later:
            assert set(tmp_path.iterdir()) == {live, unlocked, later}
    assert set(tmp_path.iterdir()) == {unlocked}
