"""Ends a process of ours together with all that it has started."""

import contextlib

import psutil


def kill_tree(pid: int) -> None:
    """A process that has ended already is skipped."""
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (*root.children(recursive=True), root):
            with contextlib.suppress(psutil.Error):
                process.kill()


def kill_children() -> None:
    """Kills all that this process has started, except `keeper`, which stops its app itself."""
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            if "agent_test.keeper" not in child.cmdline():
                kill_tree(child.pid)
