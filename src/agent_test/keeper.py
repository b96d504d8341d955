"""Runs the user's command, and ends all that it started once standard input closes.

It is a process of its own, so that the app is stopped even when the run is killed:
`python -m agent_test.keeper COMMAND` for a shell, or `... -- PROGRAM ARGUMENT...`.
With `--alone` first, it ends when the command does, and leaves running what that has started.
"""

import contextlib
import os
import subprocess
import sys
import threading

import psutil

_GRACE_SECONDS = 3


def main(command: str | list[str], *, alone: bool) -> int:
    released = threading.Event()

    def await_release() -> None:
        os.read(0, 1)
        released.set()

    threading.Thread(target=await_release, daemon=True).start()
    # Its input stays open, since some dev servers take the end of that for an order to stop.
    app = psutil.Popen(command, shell=isinstance(command, str), stdin=subprocess.PIPE)
    # A process whose parent ends is no longer found below us, so each is noted while it is.
    ours: set[psutil.Process] = {app}
    while not released.wait(0.2):
        ours = _with_descendants(ours)
        if app.poll() is not None and (alone or not ours - {app}):
            return int(app.returncode)
    _stop(_held(ours))
    return 0


def _with_descendants(processes: set[psutil.Process]) -> set[psutil.Process]:
    children: dict[int, list[psutil.Process]] = {}
    for each in psutil.process_iter(["ppid"]):
        children.setdefault(each.info["ppid"], []).append(each)
    found: set[psutil.Process] = set()
    waiting = list(processes)
    while waiting:
        process = waiting.pop()
        with contextlib.suppress(psutil.Error):
            alive = process.is_running() and process.status() != psutil.STATUS_ZOMBIE
            if alive and process not in found:
                found.add(process)
                waiting += children.get(process.pid, [])
    return found


def _held(processes: set[psutil.Process]) -> set[psutil.Process]:
    """Suspends them and all below them, so that none starts another after the list is made."""
    held: set[psutil.Process] = set()
    while new := processes - held:
        for process in new:
            with contextlib.suppress(psutil.Error):
                process.suspend()
        held |= new
        processes = _with_descendants(held)
    return held


def _stop(processes: set[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.terminate()
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.resume()
    for process in psutil.wait_procs(processes, _GRACE_SECONDS)[1]:
        with contextlib.suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    is_alone = sys.argv[1] == "--alone"
    words = sys.argv[1 + is_alone :]
    sys.exit(main(words[1:] if words[0] == "--" else words[0], alone=is_alone))
