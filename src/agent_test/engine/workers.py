"""How many tabs suit this machine and this app."""

import os

import psutil

_MEMORY_PER_WORKER = 500 * 2**20
_MOST = 8
_MANY_ROUTES = 8


def workers_for_this_machine(routes: int, *, is_heavy: bool) -> int:
    """A tab often waits for its page, the more so the less script that has to run."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for_a_core = 1.5 if is_heavy else 3 if routes >= _MANY_ROUTES else 2
    room = psutil.virtual_memory().available // _MEMORY_PER_WORKER
    return max(1, min(round(for_a_core * (cores or 1)), _MOST, room))
