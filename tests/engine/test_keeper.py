"""The process that ends the user's app when the run ends."""

import contextlib
import os
import subprocess
import sys
import uuid

import psutil
import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="the command is for a POSIX shell")
def test_an_app_that_is_still_starting_leaves_no_process():
    mark = uuid.uuid4().hex
    command = "for each in $(seq 300); do sleep 60 & [ $each = 3 ] && echo begun; done; wait"
    with subprocess.Popen(
        [sys.executable, "-m", "agent_test.keeper", command],
        env={**os.environ, "MARK": mark},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as keeper:
        assert keeper.stdout.readline() == b"begun\n"

    marked = psutil.process_iter(["environ"])
    left = [each for each in marked if (each.info["environ"] or {}).get("MARK") == mark]
    for each in left:
        with contextlib.suppress(psutil.NoSuchProcess):
            each.kill()
    assert not left
