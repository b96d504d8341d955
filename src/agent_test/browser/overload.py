"""How much longer than usual a sound page may take, because the machine is busy.

It is measured with a control: a fixed piece of work, timed by the clock and by its CPU time. Unlike
the load average, that has no lag, and it sees a container's CPU quota.
"""

import hashlib
import threading
import time
from collections import deque
from statistics import fmean

from agent_test.model.load import patience

_WORK_SECONDS = 0.03  # of CPU time; a scheduler lets less than this jump the queue
_PAUSE_SECONDS = 2.0
_RECENT_SECONDS = 6.0
_UNASKED_SECONDS = 90.0  # after which it stops measuring


class _Gauge:
    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque(maxlen=100)
        self._asked = 0.0
        self._thread: threading.Thread | None = None

    def since(self, began: float) -> float:
        self._asked = time.monotonic()
        if not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._measure, name="load gauge", daemon=True)
            self._thread.start()
        # The latest two stand for a span that has none of its own.
        samples = self._samples.copy()
        within = [ratio for at, ratio in samples if at >= began]
        latest = [ratio for at, ratio in samples if at >= began - _UNASKED_SECONDS][-2:]
        return max(1.0, fmean(within or latest or [1.0]))

    def _measure(self) -> None:
        rounds = 20_000
        while time.monotonic() - self._asked < _UNASKED_SECONDS:
            began, used = time.monotonic(), time.thread_time()
            hashlib.pbkdf2_hmac("sha256", b"", b"", rounds)  # it runs without the interpreter lock
            took, used = time.monotonic() - began, max(time.thread_time() - used, 0.001)
            if used >= _WORK_SECONDS / 2:
                self._samples.append((time.monotonic(), took / used))
                # A busy machine has less to spare.
                time.sleep(_PAUSE_SECONDS * patience(took / used))
            rounds = max(1000, int(rounds * min(_WORK_SECONDS / used, 4)))


_gauge = _Gauge()


def slowdown_since(began: float) -> float:
    """Returns how many times as long work has taken as on an idle machine, since that moment."""
    return _gauge.since(began)


def load_factor() -> float:
    """Returns the factor by which to stretch a timeout under the current load."""
    return patience(slowdown_since(time.monotonic() - _RECENT_SECONDS))
