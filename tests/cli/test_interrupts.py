"""A signal ends the program even if its work never gives way."""

import os
import signal

import psutil
import pytest

from tests.command import still_running

PROGRAM = """
import asyncio, subprocess, sys, threading
from agent_test.command.interrupts import run_cancellable

async def busy():
    while True:
        pass

async def deaf():
    while True:
        try:
            await asyncio.sleep(1000)
        except asyncio.CancelledError:
            pass

async def threaded():
    await asyncio.to_thread(threading.Event().wait)

async def work():
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(1000)"])
    await asyncio.sleep(0.1)
    print("ready", flush=True)
    await globals()[sys.argv[1]]()

run_cancellable(work())
"""


@pytest.mark.skipif(os.name == "nt", reason="it sends POSIX signals")
def test_work_that_does_not_end_is_ended_with_all_that_it_started(command):
    ends = {"busy": signal.SIGTERM, "deaf": signal.SIGINT, "threaded": signal.SIGTERM}
    processes = [command.start(name, program=("-c", PROGRAM)) for name in ends]
    children = []
    for process, number in zip(processes, ends.values(), strict=True):
        assert process.stdout.readline() == "ready\n"
        children += psutil.Process(process.pid).children()
        process.send_signal(number)

    assert [process.wait(120) for process in processes] == [130] * 3
    assert (len(children), still_running(children)) == (3, [])
